import { type Client, ClientState, CloseCode, Deferred, type Room, ServerError } from "@colyseus/core";
import type { GameMap } from "../shared/map/game-map.js";
import { cellOf } from "../shared/math/geometry.js";
import { JoinErrorCode, LeaveCode, MessageType } from "../shared/protocol/messages.js";
import type { CancelTimer } from "../shared/time/clock.js";
import { messageFrame } from "./colyseus/frames.js";
import { type Entrance, recordOf, startOf } from "./entrance.js";
import type { WorldHost } from "./host.js";
import type { Lease, LeasedEntity } from "./players/lease.js";
import { REPLACED_MESSAGE, replaced } from "./players/leases.js";
import type { PlayerRecord } from "./players/player-store.js";
import type { Destination, Ticket } from "./players/ticket.js";
import type { ClientGuard } from "./session/client-guard.js";
import type { ServedZone } from "./session/served-zone.js";
import type { ZoneActor } from "./zone/zone-actor.js";

/** Closes after which the client may come back. Colyseus uses WITH_ERROR for a socket that a reconnect replaces. */
const DROP_CODES: ReadonlySet<number | undefined> = new Set([
  CloseCode.NORMAL_CLOSURE,
  CloseCode.GOING_AWAY,
  CloseCode.NO_STATUS_RECEIVED,
  CloseCode.ABNORMAL_CLOSURE,
  CloseCode.MAY_TRY_RECONNECT,
  CloseCode.WITH_ERROR,
]);

interface Player {
  readonly actor: ZoneActor;
  readonly ticket: Ticket;
  readonly lease: Lease;
  /** The latest Transfer message, to be sent again if the client reconnects while it is open. */
  offer?: { readonly transferId: string; readonly frame: Uint8Array };
  /** While the connection is away. */
  grace?: { readonly reconnection: Deferred<Client>; readonly cancelTimeout: CancelTimer };
}

export interface RoomPlayersOptions {
  readonly room: Room;
  readonly map: GameMap;
  readonly host: WorldHost;
  readonly served: ServedZone;
  readonly guard: ClientGuard;
  /** Called while the player is still on the map. */
  readonly onExit: (actor: ZoneActor) => void;
}

/** Ties each of a room's players to its lease, its actor and its connection, through joins, drops and transfers. */
export class RoomPlayers {
  readonly #options: RoomPlayersOptions;
  readonly #bySession = new Map<string, Player>();

  constructor(options: RoomPlayersOptions) {
    this.#options = options;
  }

  async join(client: Client, ticket: Ticket, isOpen: () => boolean): Promise<ZoneActor> {
    const { host, served, guard } = this.#options;
    const lease = await host.leases.acquire(
      client.sessionId,
      ticket,
      () => client.state !== ClientState.LEAVING,
    );
    try {
      if (lease.state === "superseded") throw replaced();
      if (!isOpen()) throw new ServerError(JoinErrorCode.TryAgain, "the room is closing");
      const actor = served.zone.add({
        key: client.sessionId,
        name: ticket.name,
        playerId: ticket.playerId,
        isPlayer: true,
        ...startOf(served.zone, host, this.#entranceOf(ticket, lease.record), lease.record),
      });
      this.#bySession.set(client.sessionId, { actor, ticket, lease });
      client.auth = ticket.auth;
      client.view = actor.replica.view;
      guard.connect(actor, client);
      host.leases.activate(lease, this.#leasedEntity(actor));
      return actor;
    } catch (error) {
      host.leases.release(lease);
      throw error;
    }
  }

  drop(client: Client, code: number | undefined): void {
    const { room, host, served } = this.#options;
    const player = this.#bySession.get(client.sessionId);
    if (player?.actor.client !== client) return;
    served.closeSession(player.actor);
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
    this.#options.guard.connect(player.actor, client);
    this.#sendOffer(player);
  }

  leave(client: Client): void {
    const player = this.#bySession.get(client.sessionId);
    // The close of a socket that has been replaced says nothing about the player.
    if (player?.actor.client === client) this.#remove(player);
  }

  kick(actor: ZoneActor, code: number, reason: string): void {
    const player = this.#bySession.get(actor.id);
    if (!player) return;
    this.#remove(player);
    this.#options.room.kickClient(actor.id, code, reason);
  }

  removeAll(): void {
    for (const player of this.#bySession.values()) this.#remove(player);
  }

  /** Offers everyone who has no offer yet their own spot in another room of this map. */
  moveAllTo(roomId: string): void {
    for (const { actor, grace } of [...this.#bySession.values()]) {
      // The cell is for a process of a release that does not know `inPlace`.
      if (!grace)
        void this.transfer(actor, { map: this.#options.map.name, cell: cellOf(actor.position) }, roomId);
    }
  }

  /** Offers the player a seat on another map. Resolves to true once they are that map's, and else they stay. */
  async transfer(actor: ZoneActor, to: Destination, twinRoomId?: string): Promise<boolean> {
    const { clock, limits, log } = this.#options.host;
    const player = this.#bySession.get(actor.id);
    const transfer = player?.lease.offerTransfer(clock, limits.transferSeconds * 1000);
    if (!player || !transfer) return false;
    this.#offerSeat(player, transfer.id, to, twinRoomId).catch((err) => {
      log.warn({ err, map: to.map }, "a transfer failed; the player stays");
      player.lease.callOff(transfer.id);
    });
    return transfer.result;
  }

  async #offerSeat(
    player: Player,
    transferId: string,
    { map, cell, spawn }: Destination,
    twinRoomId?: string,
  ): Promise<void> {
    const { leases, channels } = this.#options.host;
    const { lease, ticket } = player;
    const storedAtMs = lease.record?.savedAtMs;
    if (lease.claimed && !(await leases.saver.saveNow(lease))) throw new Error("the player store is failing");
    const transfer = {
      id: transferId,
      fromHolder: lease.holder,
      to: { map, cell, spawn },
      claimsForSuccessor: true,
      storedAtMs,
      inPlace: twinRoomId !== undefined,
    };
    const seat = await channels.reserve(map, { ...ticket, transfer }, twinRoomId);
    if (!lease.isOffering(transferId)) return;
    player.offer = {
      transferId,
      frame: messageFrame(MessageType.Transfer, Buffer.from(JSON.stringify(seat))),
    };
    this.#sendOffer(player);
  }

  #sendOffer({ actor, lease, offer }: Player): void {
    if (offer && lease.isOffering(offer.transferId))
      this.#options.served.sessionOf(actor)?.queue.push(offer.frame);
  }

  #leasedEntity(actor: ZoneActor): LeasedEntity {
    const { map, host, served } = this.#options;
    return {
      record: () => recordOf(actor, map.name, served.zone.simulation.tick, host.clock.unixMs()),
      hold: (held) => actor.hold(held),
      remove: (why) =>
        this.kick(actor, LeaveCode[why], why === "Replaced" ? REPLACED_MESSAGE : "moved to another map"),
    };
  }

  #entranceOf({ transfer }: Ticket, record: PlayerRecord | undefined): Entrance {
    const { map, host } = this.#options;
    if (transfer && !transfer.inPlace) return transfer.to;
    if (record?.map === map.name) return record;
    // The seat was reserved by an older record, so coming in here would be a way to travel.
    const { directory } = host.membership;
    if (record ? !directory.isGone(record.map) : !directory.isEntry(map.name)) {
      throw new ServerError(JoinErrorCode.TryAgain, "this player is on another map; join again");
    }
    return {};
  }

  #remove({ actor, lease, grace }: Player): void {
    const { host, served, onExit } = this.#options;
    if (!this.#bySession.delete(actor.id)) return;
    grace?.cancelTimeout();
    grace?.reconnection.reject(false);
    onExit(actor);
    host.leases.release(lease);
    served.closeSession(actor);
    served.zone.remove(actor);
  }
}
