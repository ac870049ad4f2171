import { type Client, ClientState, CloseCode, Deferred, type Room, ServerError } from "@colyseus/core";
import { cellOf } from "../../shared/math/geometry.js";
import { JoinErrorCode, LeaveCode, MessageType } from "../../shared/protocol/messages.js";
import { type CancelTimer, withDeadline } from "../../shared/time/clock.js";
import type { Seat } from "../colyseus/seats.js";
import { seatInRoom } from "../matchmaking/listing.js";
import type { RoomAddress } from "../matchmaking/local-rooms.js";
import type { Lease, LeasedEntity, Ousting } from "../players/lease.js";
import { REPLACED_MESSAGE, replaced } from "../players/leases.js";
import type { PlayerRecord } from "../players/player-store.js";
import { DELETED_MESSAGE } from "../players/removal.js";
import { SessionData } from "../players/session-data.js";
import type { Destination, Ticket } from "../players/ticket.js";
import type { ClientGuard } from "../session/client-guard.js";
import type { Sessions } from "../session/sessions.js";
import { entranceOf, recordInInstance, recordOf, startOf } from "../travel/entrance.js";
import { messageFrame } from "../wire/frames.js";
import type { WorldHost } from "../world/host.js";
import type { ExitReason } from "../zone/actor.js";
import type { ZoneActor } from "../zone/zone-actor.js";

/** Closes after which the client may come back. Colyseus uses WITH_ERROR for a socket that a reconnect replaces. */
const DROP_CODES: ReadonlySet<number | undefined> = new Set([
  CloseCode.NORMAL_CLOSURE,
  CloseCode.GOING_AWAY,
  CloseCode.NO_STATUS_RECEIVED,
  CloseCode.ABNORMAL_CLOSURE,
  CloseCode.MAY_TRY_RECONNECT,
  CloseCode.WITH_ERROR,
]);

const OUSTINGS: Readonly<Record<Ousting, [code: number, reason: string, why: ExitReason]>> = {
  Replaced: [LeaveCode.Replaced, REPLACED_MESSAGE, "replaced"],
  Transferred: [LeaveCode.Transferred, "moved to another map", "travel"],
  Deleted: [LeaveCode.Kicked, DELETED_MESSAGE, "kicked"],
};

interface Player {
  readonly actor: ZoneActor;
  ticket: Ticket;
  readonly lease: Lease;
  readonly roomIsOpen: () => boolean;
  /** Why the connection has closed, unless the player asked for that. */
  closedBecause?: "kicked" | "lost";
  /** The latest Transfer message, to be sent again if the client reconnects while it is open. */
  offer?: { readonly transferId: string; readonly frame: Uint8Array };
  /** While the connection is away. */
  grace?: { readonly reconnection: Deferred<Client>; readonly cancelTimeout: CancelTimer };
}

/** The one room that a transfer is for: a friend's, or the twin of this one. */
interface TargetRoom {
  readonly roomId: string;
  readonly inPlace?: boolean;
}

export interface RoomPlayersOptions {
  readonly room: Room;
  readonly instance: string | undefined;
  readonly host: WorldHost;
  readonly sessions: Sessions;
  readonly guard: ClientGuard;
  /** Called while the player is still on the map. */
  readonly onExit: (actor: ZoneActor, why: ExitReason) => void;
}

/** Ties each of a room's players to its lease, its actor and its connection, through joins, drops and transfers. */
export class RoomPlayers {
  readonly #options: RoomPlayersOptions;
  readonly #bySession = new Map<string, Player>();

  constructor(options: RoomPlayersOptions) {
    this.#options = options;
  }

  async join(client: Client, ticket: Ticket, isOpen: () => boolean): Promise<ZoneActor> {
    const { host, sessions, guard } = this.#options;
    const lease = await host.leases.acquire(
      client.sessionId,
      ticket,
      () => client.state !== ClientState.LEAVING,
    );
    try {
      if (lease.state === "superseded") throw replaced();
      if (!isOpen()) throw new ServerError(JoinErrorCode.TryAgain, "the room is closing");
      const actor = sessions.zone.add({
        key: client.sessionId,
        name: ticket.name,
        playerId: ticket.playerId,
        isPlayer: true,
        dataKeeper: new SessionData(lease, host.leases.saver, host.log),
        ...startOf(sessions.zone, host, entranceOf(host, this.#address, ticket, lease.record), lease.record),
      });
      this.#bySession.set(client.sessionId, { actor, ticket, lease, roomIsOpen: isOpen });
      client.auth = ticket.auth;
      client.view = actor.replica.view;
      guard.connect(actor, client);
      host.leases.activate(lease, this.#leasedEntity(actor, lease.record));
      return actor;
    } catch (error) {
      host.leases.release(lease);
      throw error;
    }
  }

  drop(client: Client, code: number | undefined): void {
    const { room, host, sessions } = this.#options;
    const player = this.#bySession.get(client.sessionId);
    if (player?.actor.client !== client) return;
    sessions.closeSession(player.actor);
    player.closedBecause ??= DROP_CODES.has(code) ? "lost" : "kicked";
    if (!DROP_CODES.has(code) || host.limits.reconnectSeconds === 0) return;
    const reconnection = room.allowReconnection(client, "manual");
    // When it fails, Colyseus goes on to onLeave.
    reconnection.catch(() => {});
    if (!(reconnection instanceof Deferred)) return;
    const cancelTimeout = host.clock.after(host.limits.reconnectSeconds * 1000, () =>
      reconnection.reject(false),
    );
    player.grace = { reconnection, cancelTimeout };
  }

  reconnect(client: Client): void {
    const player = this.#bySession.get(client.sessionId);
    if (!player) throw new ServerError(JoinErrorCode.TryAgain, "this session is over; join again");
    player.grace?.cancelTimeout();
    player.grace = undefined;
    player.closedBecause = undefined;
    this.#options.guard.connect(player.actor, client);
    this.#sendOffer(player);
  }

  leave(client: Client): void {
    const player = this.#bySession.get(client.sessionId);
    // The close of a socket that has been replaced says nothing about the player.
    if (player?.actor.client !== client) return;
    this.#remove(player, player.roomIsOpen() ? (player.closedBecause ?? "left") : "closing");
  }

  /** The name also goes with the player to other maps. */
  rename(sessionId: string, name: string): void {
    const player = this.#bySession.get(sessionId);
    if (!player) return;
    player.ticket = { ...player.ticket, name };
    player.actor.entity.name = name;
  }

  /** Colyseus makes the game's `kickClient` look like the player's own wish. */
  noteKick(sessionId: string): void {
    const player = this.#bySession.get(sessionId);
    if (player) player.closedBecause ??= "kicked";
  }

  kick(actor: ZoneActor, code: number, reason: string, why: ExitReason = "kicked"): void {
    const player = this.#bySession.get(actor.id);
    if (!player) return;
    this.#remove(player, why);
    this.#options.room.kickClient(actor.id, code, reason);
  }

  removeAll(): void {
    for (const player of this.#bySession.values()) this.#remove(player, "closing");
  }

  /** Offers everyone who has no offer yet their own spot in another room of this map. */
  moveAllTo(roomId: string): void {
    const { map, instance } = this.#address;
    for (const { actor, grace } of [...this.#bySession.values()]) {
      // The cell is for a process of a release that does not know `inPlace`.
      if (!grace)
        void this.transfer(actor, { map, instance, cell: cellOf(actor.position) }, { roomId, inPlace: true });
    }
  }

  /** Offers the player a seat on another map. Resolves to true once they are that map's, and else they stay. */
  async transfer(actor: ZoneActor, to: Destination, target?: TargetRoom): Promise<boolean> {
    const { clock, limits, log } = this.#options.host;
    const player = this.#bySession.get(actor.id);
    const transfer = player?.lease.offerTransfer(clock, limits.transferSeconds * 1000);
    if (!player || !transfer) return false;
    const offering = this.#offerSeat(player, transfer.id, to, target);
    withDeadline(clock, offering, limits.transferSeconds * 1000, "the destination").catch((err) => {
      log.warn({ err, map: to.map, instance: to.instance }, "a transfer failed; the player stays");
      player.lease.callOff(transfer.id);
    });
    return transfer.result;
  }

  async #offerSeat(
    player: Player,
    transferId: string,
    { map, instance, cell, spawn }: Destination,
    target?: TargetRoom,
  ): Promise<void> {
    const { leases } = this.#options.host;
    const { lease, ticket } = player;
    const storedAtMs = lease.record?.savedAtMs;
    if (lease.claimed && !(await leases.saver.saveNow(lease))) throw new Error("the player store is failing");
    const transfer = {
      id: transferId,
      fromHolder: lease.holder,
      to: { map, instance, cell, spawn },
      claimsForSuccessor: true,
      storedAtMs,
      inPlace: target?.inPlace === true,
    };
    const reserved = await this.#reserve(transfer.to, { ...ticket, transfer }, target);
    const seat: Seat = { ...reserved, transfer: transfer.inPlace ? "inPlace" : "travel" };
    if (!lease.isOffering(transferId)) return;
    player.offer = {
      transferId,
      frame: messageFrame(MessageType.Transfer, Buffer.from(JSON.stringify(seat))),
    };
    this.#sendOffer(player);
  }

  async #reserve({ map, instance }: Destination, ticket: Ticket, target?: TargetRoom): Promise<Seat> {
    const { channels, instances } = this.#options.host;
    // Any channel will do for the players of a duplicate.
    if (instance === undefined && (!target || target.inPlace))
      return channels.reserve(map, ticket, target?.roomId);
    if (!target) return instances.reserve(map, instance as string, ticket);
    const seat = await seatInRoom(target.roomId, ticket);
    if (!seat) throw new Error("that room is full, locked or closed");
    return seat;
  }

  #sendOffer({ actor, lease, offer }: Player): void {
    if (offer && lease.isOffering(offer.transferId))
      this.#options.sessions.sessionOf(actor)?.queue.push(offer.frame);
  }

  #leasedEntity(actor: ZoneActor, enteredFrom: PlayerRecord | undefined): LeasedEntity {
    const { host, sessions } = this.#options;
    return {
      record: () =>
        recordInInstance(
          recordOf(actor, sessions.zone.map.name, sessions.zone.simulation.tick, host.clock.unixMs()),
          this.#address,
          enteredFrom,
        ),
      hold: (held) => actor.hold(held),
      remove: (why) => this.kick(actor, ...OUSTINGS[why]),
    };
  }

  get #address(): RoomAddress {
    const { sessions, instance, room } = this.#options;
    return { map: sessions.zone.map.name, instance, roomId: room.roomId };
  }

  #remove({ actor, lease, grace }: Player, why: ExitReason): void {
    const { host, sessions, onExit } = this.#options;
    if (!this.#bySession.delete(actor.id)) return;
    grace?.cancelTimeout();
    grace?.reconnection.reject(false);
    sessions.zone.leaveAreas(actor);
    onExit(actor, why);
    host.leases.release(lease);
    sessions.closeSession(actor);
    sessions.zone.remove(actor);
  }
}
