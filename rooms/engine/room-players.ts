import { type Client, ClientState, CloseCode, Deferred, type Room, ServerError } from "@colyseus/core";
import { LeaveCode } from "../../shared/protocol/messages.js";
import type { CancelTimer } from "../../shared/time/clock.js";
import type { RoomAddress } from "../matchmaking/local-rooms.js";
import type { Leased, RemovalReason } from "../players/lease.js";
import { LeasedData } from "../players/leased-data.js";
import type { LiveRecord } from "../players/live-record.js";
import { DELETED_MESSAGE } from "../players/removal.js";
import { REPLACED_MESSAGE, replaced, tryAgain } from "../players/takeover.js";
import type { Ticket, TravelTarget } from "../players/ticket.js";
import type { ClientGuard } from "../session/client-guard.js";
import type { Sessions } from "../session/sessions.js";
import { entranceOf, rootedMsOf, shotCooldownsOf, startOf } from "../travel/arrival.js";
import { Departures, type Traveller } from "../travel/departures.js";
import { recordInInstance, recordOf } from "../travel/record.js";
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

const REMOVALS: Readonly<Record<RemovalReason, [code: number, reason: string, why: ExitReason]>> = {
  replaced: [LeaveCode.Replaced, REPLACED_MESSAGE, "replaced"],
  transferred: [LeaveCode.Transferred, "moved to another map", "travel"],
  deleted: [LeaveCode.Kicked, DELETED_MESSAGE, "kicked"],
  rolledBack: [CloseCode.SERVER_SHUTDOWN, "the saved data has to be read again", "closing"],
};

interface Player extends Traveller {
  ticket: Ticket;
  readonly roomIsOpen: () => boolean;
  /** Why the connection has closed, unless the player asked for that. */
  closedBecause?: "kicked" | "lost";
  /** During `onExit`, in which the game may still send them somewhere. */
  isLeaving?: true;
  /** While the connection is away. */
  grace?: { readonly reconnection: Deferred<Client>; readonly cancelTimeout: CancelTimer };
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
  readonly address: RoomAddress;
  readonly #options: RoomPlayersOptions;
  readonly #departures: Departures;
  readonly #bySession = new Map<string, Player>();
  readonly #kicks = new WeakMap<Client, { readonly code: number; readonly reason: string }>();

  constructor(options: RoomPlayersOptions) {
    const { host, sessions, instance, room } = options;
    this.#options = options;
    this.address = { map: sessions.zone.map.name, instance, roomId: room.roomId };
    this.#departures = new Departures({
      host,
      address: this.address,
      sessions,
      sendAway: (actor) => this.kick(actor, ...REMOVALS.transferred),
    });
  }

  async join(client: Client, ticket: Ticket, isOpen: () => boolean): Promise<ZoneActor> {
    const { host, sessions, guard } = this.#options;
    const lease = await host.leases.acquire(
      client.sessionId,
      ticket,
      () => client.state !== ClientState.LEAVING,
    );
    try {
      if (lease.ended) throw replaced();
      if (!isOpen()) throw tryAgain("the room is closing");
      const { record } = lease;
      const actor = sessions.zone.add({
        key: client.sessionId,
        name: ticket.name,
        playerId: ticket.playerId,
        isPlayer: true,
        dataKeeper: new LeasedData(lease, host.leases.saver, host.log),
        ...startOf(sessions.zone, host, entranceOf(host, this.address, ticket, record), record),
      });
      this.#bySession.set(client.sessionId, { actor, ticket, lease, roomIsOpen: isOpen });
      client.auth = ticket.auth;
      guard.connect(actor, client);
      const rootedMs = rootedMsOf(host, record);
      if (rootedMs > 0) actor.root(rootedMs);
      actor.resumeShotCooldowns(shotCooldownsOf(host, record));
      host.leases.activate(lease, this.#leased(actor, record));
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
    if (!player) throw tryAgain("this session is over; join again");
    player.grace?.cancelTimeout();
    player.grace = undefined;
    player.closedBecause = undefined;
    this.#options.guard.connect(player.actor, client);
    this.#departures.reconnected(player.actor);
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
  noteKick(sessionId: string, code: number, reason = "kicked"): void {
    const player = this.#bySession.get(sessionId);
    if (player) player.closedBecause ??= "kicked";
    if (player?.actor.client) this.#kicks.set(player.actor.client, { code, reason });
  }

  /** For a kick in `onEnter`. Colyseus would tell the client only "early_leave", which is worth trying again. */
  throwIfKicked(client: Client): void {
    const kick = this.#kicks.get(client);
    if (kick)
      throw new ServerError(kick.code > CloseCode.CONSENTED ? kick.code : LeaveCode.Kicked, kick.reason);
  }

  kick(actor: ZoneActor, code: number, reason: string, why: ExitReason = "kicked"): void {
    const player = this.#bySession.get(actor.id);
    if (!player || player.isLeaving) return;
    this.#remove(player, why);
    this.#options.room.kickClient(actor.id, code, reason);
  }

  removeAll(): void {
    for (const player of this.#bySession.values()) this.#remove(player, "closing");
  }

  /** Resolves to whether the player has gone there. */
  travel(actor: ZoneActor, to: TravelTarget): Promise<boolean> {
    const player = this.#bySession.get(actor.id);
    return player ? this.#departures.travel(player, to) : Promise.resolve(false);
  }

  /** Offers everyone who has no offer yet their own spot in another room of this map. */
  moveAllTo(roomId: string): void {
    for (const player of this.#bySession.values())
      if (!player.grace) this.#departures.moveToTwin(player, roomId);
  }

  #leased(actor: ZoneActor, enteredFrom: LiveRecord | undefined): Leased {
    const { host, sessions } = this.#options;
    return {
      record: () => {
        const travel = this.#departures.boundTravelOf(actor);
        return recordInInstance(
          recordOf(sessions.zone, actor, host.clock.unixMs(), travel),
          this.address,
          enteredFrom,
        );
      },
      remove: (why) => this.kick(actor, ...REMOVALS[why]),
    };
  }

  #remove(player: Player, why: ExitReason): void {
    const { host, sessions, onExit } = this.#options;
    const { actor, lease, grace } = player;
    if (player.isLeaving) return;
    player.isLeaving = true;
    grace?.cancelTimeout();
    grace?.reconnection.reject(false);
    sessions.zone.leaveAreas(actor);
    onExit(actor, why);
    this.#bySession.delete(actor.id);
    host.leases.release(lease);
    sessions.closeSession(actor);
    sessions.zone.remove(actor);
    this.#departures.removed(player);
  }
}
