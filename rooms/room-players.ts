import { randomUUID } from "node:crypto";
import { type Client, CloseCode, Deferred, type Room, ServerError } from "@colyseus/core";
import type { GameMap } from "../shared/map/game-map.js";
import { pointBlocked } from "../shared/map/line.js";
import type { Point } from "../shared/math/geometry.js";
import { allowanceCap } from "../shared/movement/track.js";
import { JoinErrorCode, LeaveCode, MessageType } from "../shared/protocol/messages.js";
import { TICK_MS } from "../shared/time/ticks.js";
import type { WorldHost } from "./host.js";
import { REPLACED_MESSAGE, replaced, type Stay } from "./players/leases.js";
import type { PlayerRecord } from "./players/player-store.js";
import type { Destination, Ticket } from "./players/ticket.js";
import { messageFrame } from "./session/frames.js";
import type { Doorman } from "./session/sessions.js";
import type { Zone } from "./zone/zone.js";
import type { Occupant } from "./zone/zone-actor.js";

/** Closes after which the client may come back. Colyseus uses WITH_ERROR for a socket that a reconnect replaces. */
const DROP_CODES: ReadonlySet<number | undefined> = new Set([
  CloseCode.NORMAL_CLOSURE,
  CloseCode.GOING_AWAY,
  CloseCode.NO_STATUS_RECEIVED,
  CloseCode.ABNORMAL_CLOSURE,
  CloseCode.MAY_TRY_RECONNECT,
  CloseCode.WITH_ERROR,
]);
/** Leaving just after a tick and joining just before the next loses no time, so this much is never credited. */
const UNCREDITED_ABSENCE_MS = 2 * TICK_MS;

interface Transfer {
  readonly id: string;
  /** The message with the seat, once there is one. */
  offer?: Uint8Array;
  finish(arrived: boolean): void;
}

interface Player {
  readonly occupant: Occupant;
  readonly ticket: Ticket;
  readonly stay: Stay;
  transfer?: Transfer;
  reconnection?: Deferred<Client>;
}

export interface PlayersOptions {
  readonly room: Room;
  readonly map: GameMap;
  readonly host: WorldHost;
  readonly zone: Zone;
  readonly doorman: Doorman;
  /** Called while the occupant is still on the map. */
  readonly onExit: (occupant: Occupant) => void;
}

/** The comings and goings of one room's players: joins, drops, takeovers and transfers. */
export class Players {
  readonly #options: PlayersOptions;
  readonly #bySession = new Map<string, Player>();

  constructor(options: PlayersOptions) {
    this.#options = options;
  }

  async join(client: Client, ticket: Ticket, isOpen: () => boolean): Promise<Occupant> {
    const { host, zone, doorman, map } = this.#options;
    const stay = await host.roster.begin(client.sessionId, ticket);
    try {
      if (stay.overtaken) throw replaced();
      if (!isOpen()) throw new ServerError(JoinErrorCode.TryAgain, "the room is closing");
      const occupant = zone.add({
        key: client.sessionId,
        name: ticket.name,
        playerId: ticket.playerId,
        isPlayer: true,
        at: this.#startingPoint(ticket, stay.lastRecord),
        speed: host.speed,
        allowance: startingAllowance(stay.lastRecord, host.speed),
      });
      const player: Player = { occupant, ticket, stay };
      this.#bySession.set(client.sessionId, player);
      client.auth = ticket.auth;
      client.view = occupant.replica.view;
      doorman.connect(occupant, client);
      host.roster.settle(stay, {
        record: () => {
          const { x, y, allowance } = occupant.body.now(zone.simulation.tick);
          return { map: map.name, x, y, allowance, savedAtMs: Date.now() };
        },
        get transferId(): string | undefined {
          return player.transfer?.id;
        },
        dismiss: (why) => {
          if (why === "Transferred") player.transfer?.finish(true);
          this.expel(
            occupant,
            LeaveCode[why],
            why === "Replaced" ? REPLACED_MESSAGE : "moved to another map",
          );
        },
      });
      return occupant;
    } catch (error) {
      host.roster.end(stay);
      throw error;
    }
  }

  drop(client: Client, code: number | undefined): void {
    const { room, host, doorman } = this.#options;
    const player = this.#bySession.get(client.sessionId);
    if (player?.occupant.client !== client) return;
    doorman.disconnect(player.occupant);
    if (!DROP_CODES.has(code) || host.limits.reconnectSeconds === 0) return;
    const reconnection = room.allowReconnection(client, host.limits.reconnectSeconds);
    // When it fails, Colyseus goes on to onLeave.
    reconnection.catch(() => {});
    if (reconnection instanceof Deferred) player.reconnection = reconnection;
  }

  reconnect(client: Client): void {
    const player = this.#bySession.get(client.sessionId);
    if (!player) throw new ServerError(JoinErrorCode.TryAgain, "this session is over; join again");
    player.reconnection = undefined;
    this.#options.doorman.connect(player.occupant, client);
    if (player.transfer?.offer) player.occupant.replica.link?.queueUrgent(player.transfer.offer);
  }

  leave(client: Client): void {
    const player = this.#bySession.get(client.sessionId);
    // The close of a socket that has been replaced says nothing about the player.
    if (player?.occupant.client === client) this.#remove(player);
  }

  expel(occupant: Occupant, code: number, reason: string): void {
    const player = this.#bySession.get(occupant.id);
    if (!player) return;
    this.#remove(player);
    player.reconnection?.reject(false);
    this.#options.room.kickClient(occupant.id, code, reason);
  }

  removeAll(): void {
    for (const player of this.#bySession.values()) this.#remove(player);
  }

  /**
   * Offers the player a seat on another map. They stay here, held still, until the other room asks
   * for them, so a transfer that fails at any step leaves them where they were.
   */
  transfer(occupant: Occupant, to: Destination): Promise<boolean> {
    const player = this.#bySession.get(occupant.id);
    if (!player || player.transfer) return Promise.resolve(false);
    return new Promise((resolve) => {
      const timer = setTimeout(
        () => transfer.finish(false),
        this.#options.host.limits.transferSeconds * 1000,
      );
      const transfer: Transfer = {
        id: randomUUID(),
        finish: (arrived) => {
          if (player.transfer !== transfer) return;
          player.transfer = undefined;
          clearTimeout(timer);
          if (!arrived) occupant.hold(false);
          resolve(arrived);
        },
      };
      player.transfer = transfer;
      occupant.hold(true);
      this.#offerSeat(player, transfer, to).catch((err) => {
        this.#options.host.log.warn({ err, map: to.map }, "a transfer failed; the player stays");
        transfer.finish(false);
      });
    });
  }

  async #offerSeat(player: Player, transfer: Transfer, { map, cell, spawn }: Destination): Promise<void> {
    const { roster, channels } = this.#options.host;
    if (player.stay.saveable) {
      if (!(await roster.saver.saveNow(player.stay.saveable))) throw new Error("the player store is failing");
    }
    const ticket = {
      ...player.ticket,
      transfer: { id: transfer.id, fromHolder: player.stay.holder, to: { map, cell, spawn } },
    };
    const seat = await channels.reserve(map, ticket);
    if (player.transfer !== transfer) return;
    transfer.offer = messageFrame(MessageType.Transfer, Buffer.from(JSON.stringify(seat)));
    player.occupant.replica.link?.queueUrgent(transfer.offer);
  }

  #startingPoint({ transfer }: Ticket, record: PlayerRecord | undefined): Point {
    const { zone, map, host } = this.#options;
    if (transfer) return zone.placeFor(transfer.to);
    if (record?.map === map.name) {
      return pointBlocked(zone.simulation.grid, record) ? zone.placeFor({}) : { x: record.x, y: record.y };
    }
    // The seat was reserved by an older record, so coming in here would be a way to travel.
    if (record ? host.maps.has(record.map) : !host.entries.includes(map.name)) {
      throw new ServerError(JoinErrorCode.TryAgain, "this player is on another map; join again");
    }
    return zone.placeFor({});
  }

  #remove(player: Player): void {
    const { host, zone, doorman, onExit } = this.#options;
    const { occupant } = player;
    if (!this.#bySession.delete(occupant.id)) return;
    player.transfer?.finish(false);
    onExit(occupant);
    host.roster.end(player.stay);
    doorman.disconnect(occupant);
    zone.remove(occupant);
  }
}

function startingAllowance(record: PlayerRecord | undefined, speed: number): number {
  if (!record) return allowanceCap(speed);
  return (
    record.allowance + (speed * Math.max(0, Date.now() - record.savedAtMs - UNCREDITED_ABSENCE_MS)) / 1000
  );
}
