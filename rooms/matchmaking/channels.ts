import { type IRoomCache, matchMaker, ServerError } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { type Clock, sleep } from "../../shared/time/clock.js";
import type { Limits } from "../base/limits.js";
import type { Log } from "../base/log.js";
import { type Seat, withAsciiName } from "../colyseus/seats.js";
import type { Ticket } from "../players/ticket.js";
import { OpeningFailures } from "./opening-failures.js";

const SPARE_SEAT_ATTEMPTS = 6;
const LOCK_POLL_MS = 50;
/** Longer than Colyseus takes to create a room, so whoever holds the lock for this long has died. */
const LOCK_TIMEOUT_MS = 6000;

/** What a map's room is created with. It may travel to another process, as JSON. */
export interface CreateOptions {
  readonly channel: number;
  /** How long `onReady` may take. */
  readonly readyMs: number;
}

/** Finds a seat on a map: in its first channel with room, or in a new one when all are full. */
export class Channels {
  readonly failures: OpeningFailures;
  readonly #maxChannels: number;
  readonly #clock: Clock;
  readonly #opening = new Map<string, Promise<void>>();

  constructor(limits: Limits, clock: Clock, log: Log) {
    this.#maxChannels = limits.maxChannels;
    this.#clock = clock;
    this.failures = new OpeningFailures({ limits, clock, log, tryAgain: (map) => this.open(map) });
  }

  get isOpening(): boolean {
    return this.#opening.size > 0;
  }

  async reserve(map: string, ticket: Ticket, preferredRoomId?: string): Promise<Seat> {
    // In a rush, each channel in turn may have to be opened and then fill before this client's turn.
    for (let left = 2 * this.#maxChannels + SPARE_SEAT_ATTEMPTS; left > 0; left--) {
      const open = (await roomsOf(map)).filter(({ locked }) => !locked);
      const room = open.find(({ roomId }) => roomId === preferredRoomId) ?? open[0];
      if (!room) {
        await this.open(map);
        continue;
      }
      // This fails when the room has just filled, or its process has died; then Colyseus unlists it.
      const seat = await matchMaker.reserveSeatFor(room, { ticket }).catch(() => undefined);
      if (seat) return withAsciiName(seat);
    }
    throw new ServerError(JoinErrorCode.TryAgain, `no seat could be had on "${map}"; try again shortly`);
  }

  /** Makes sure that the map has a room with a free seat. */
  open(map: string): Promise<void> {
    let opening = this.#opening.get(map);
    if (!opening) {
      opening = this.#openLocked(map)
        .then(() => this.failures.clear(map))
        .finally(() => this.#opening.delete(map));
      this.#opening.set(map, opening);
    }
    return opening;
  }

  /** Colyseus's own lock gives up after half a second, and two rooms would split a map's players. */
  async #openLocked(map: string): Promise<void> {
    const { presence } = matchMaker;
    const lock = `truestep:opening:${map}`;
    for (let waitedMs = 0; (await presence.incr(lock)) !== 1; waitedMs += LOCK_POLL_MS) {
      await sleep(this.#clock, LOCK_POLL_MS);
      if ((await roomsOf(map)).some(({ locked }) => !locked)) return;
      if (waitedMs > 0 && waitedMs % LOCK_TIMEOUT_MS === 0) await presence.del(lock);
    }
    try {
      await unlistIfDead(await roomsOf(map));
      const rooms = await roomsOf(map);
      if (rooms.some(({ locked }) => !locked)) return;
      if (rooms.length >= this.#maxChannels)
        throw new ServerError(JoinErrorCode.TryAgain, `"${map}" is full`);
      let channel = 1;
      while (rooms.some((room) => channelOf(room) === channel)) channel++;
      const options: CreateOptions = { channel, readyMs: this.failures.readyMs(map) };
      await matchMaker.createRoom(map, options).catch((error) => {
        throw this.failures.note(map, error);
      });
    } finally {
      await presence.del(lock);
    }
  }
}

/** Colyseus notices a dead process only when asking it for a seat, and nobody asks a full room. */
async function unlistIfDead(rooms: readonly IRoomCache[]): Promise<void> {
  const others = new Set(rooms.map(({ processId }) => processId));
  others.delete(matchMaker.processId);
  await Promise.all([...others].map((processId) => matchMaker.healthCheckProcessId(processId)));
}

async function roomsOf(map: string): Promise<IRoomCache[]> {
  // The Redis driver looks for the name in each room's JSON text, unescaped; this compares properly.
  const rooms = (await matchMaker.query({})).filter(({ name }) => name === map);
  // A channel is there twice once a process that was taken for dead wakes up, and then the fuller one wins.
  return rooms.sort((a, b) => channelOf(a) - channelOf(b) || b.clients - a.clients);
}

function channelOf(room: IRoomCache): number {
  return room.metadata?.channel ?? 1;
}
