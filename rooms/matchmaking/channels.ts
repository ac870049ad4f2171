import { type IRoomCache, matchMaker, ServerError } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import type { Clock } from "../../shared/time/clock.js";
import type { Limits } from "../base/limits.js";
import type { Log } from "../base/log.js";
import type { Membership } from "../cluster/membership.js";
import type { Seat } from "../colyseus/seats.js";
import type { Ticket } from "../players/ticket.js";
import { channelOf, seatIn } from "./listing.js";
import { OpeningFailures } from "./opening-failures.js";
import { withOpeningLock } from "./opening-lock.js";
import type { RoomOpener } from "./room-opener.js";

const SPARE_SEAT_ATTEMPTS = 6;

/** Finds a seat on a map: in its first channel with room, or in a new one when all are full. */
export class Channels {
  readonly failures: OpeningFailures;
  readonly #membership: Membership;
  readonly #opener: RoomOpener;
  readonly #maxChannels: number;
  readonly #clock: Clock;
  readonly #opening = new Map<string, Promise<void>>();

  constructor(membership: Membership, opener: RoomOpener, limits: Limits, clock: Clock, log: Log) {
    this.#membership = membership;
    this.#opener = opener;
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
      const open = (await this.#opener.roomsOf(map)).filter(({ locked }) => !locked);
      const room = open.find(({ roomId }) => roomId === preferredRoomId) ?? open[0];
      if (!room) {
        await this.open(map);
        continue;
      }
      const seat = await seatIn(room, ticket);
      if (seat) return seat;
    }
    throw new ServerError(JoinErrorCode.TryAgain, `no seat could be had on "${map}"; try again shortly`);
  }

  /** Makes sure that the map has a room with a free seat. */
  open(map: string): Promise<void> {
    let opening = this.#opening.get(map);
    if (!opening) {
      const isDone = async (): Promise<boolean> =>
        (await this.#opener.roomsOf(map)).some(({ locked }) => !locked);
      opening = withOpeningLock(this.#clock, { key: map, run: () => this.#openChannel(map), isDone })
        .then(() => this.failures.clear(map))
        .finally(() => this.#opening.delete(map));
      this.#opening.set(map, opening);
    }
    return opening;
  }

  async #openChannel(map: string): Promise<void> {
    const rooms = await this.#membership.whileRestored(async () => {
      await Promise.all([this.#opener.relist(map), unlistIfDead(await this.#opener.roomsOf(map))]);
      return this.#opener.roomsOf(map);
    });
    if (rooms.some(({ locked }) => !locked)) return;
    const taken = new Set(rooms.map(channelOf));
    if (taken.size >= this.#maxChannels) throw this.#refusal(map, `"${map}" is full`);
    let channel = 1;
    while (taken.has(channel)) channel++;
    const outcome = await this.#opener.open(map, { channel, readyMs: this.failures.readyMs(map) });
    if (outcome === "declined")
      throw this.#refusal(map, `no process serves "${map}" just now; try again shortly`);
    if (outcome !== "open") throw this.failures.note(map, new Error(outcome.failure));
  }

  /** There is no room to open, so an earlier failure to open one is over. */
  #refusal(map: string, message: string): ServerError {
    this.failures.clear(map);
    return new ServerError(JoinErrorCode.TryAgain, message);
  }
}

/** Colyseus notices a dead process only when asking it for a seat, and nobody asks a full room. */
async function unlistIfDead(rooms: readonly IRoomCache[]): Promise<void> {
  const others = new Set(rooms.map(({ processId }) => processId));
  others.delete(matchMaker.processId);
  await Promise.all([...others].map((processId) => matchMaker.healthCheckProcessId(processId)));
}
