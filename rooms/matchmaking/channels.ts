import { setTimeout as sleep } from "node:timers/promises";
import { type IRoomCache, matchMaker, ServerError } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import type { Ticket } from "../players/ticket.js";

export type Seat = matchMaker.ISeatReservation;

const SPARE_SEAT_ATTEMPTS = 6;
const LOCK_POLL_MS = 50;
/** Longer than Colyseus takes to create a room, so whoever holds the lock for this long has died. */
const LOCK_TIMEOUT_MS = 6000;

/** Finds a seat on a map: in its first channel with room, or in a new one when all are full. */
export class Channels {
  readonly #maxChannels: number;
  readonly #opening = new Map<string, Promise<void>>();

  constructor(maxChannels: number) {
    this.#maxChannels = maxChannels;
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
      opening = this.#openLocked(map).finally(() => this.#opening.delete(map));
      this.#opening.set(map, opening);
    }
    return opening;
  }

  /** Colyseus's own lock gives up after half a second, and two rooms would split a map's players. */
  async #openLocked(map: string): Promise<void> {
    const { presence } = matchMaker;
    const lock = `truestep:opening:${map}`;
    for (let waitedMs = 0; (await presence.incr(lock)) !== 1; waitedMs += LOCK_POLL_MS) {
      await sleep(LOCK_POLL_MS);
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
      await matchMaker.createRoom(map, { channel });
    } finally {
      await presence.del(lock);
    }
  }
}

/** Colyseus counts characters for its answer's Content-Length, which cuts off a name that is not ASCII. */
export function withAsciiName(seat: Seat): Seat {
  return /^[ -~]*$/.test(seat.name) ? seat : { ...seat, name: encodeURIComponent(seat.name) };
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
