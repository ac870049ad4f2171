import { createHash } from "node:crypto";
import type { Clock } from "../../shared/time/clock.js";
import type { Counters } from "../base/counters.js";
import type { Limits } from "../base/limits.js";
import type { Membership } from "../cluster/membership.js";
import { placeOf } from "../cluster/room-index.js";
import type { Seat } from "../colyseus/seats.js";
import type { Ticket } from "../players/ticket.js";
import { INSTANCE_CHANNEL, seatIn } from "./listing.js";
import { withOpeningLock } from "./opening-lock.js";
import type { RoomOpener } from "./room-opener.js";

/** A room that refuses a seat may be closing, or on a process that has died. Then the next try opens another. */
const SEAT_ATTEMPTS = 3;

export interface InstancesOptions {
  readonly membership: Membership;
  readonly opener: RoomOpener;
  readonly counters: ReadonlyMap<string, Counters>;
  readonly limits: Limits;
  readonly clock: Clock;
}

/** Finds a seat in an instance, on whichever process it is, and opens it for the first to come. */
export class Instances {
  readonly #options: InstancesOptions;
  readonly #opening = new Map<string, Promise<void>>();

  constructor(options: InstancesOptions) {
    this.#options = options;
  }

  get isOpening(): boolean {
    return this.#opening.size > 0;
  }

  async reserve(map: string, instance: string, ticket: Ticket): Promise<Seat> {
    const { opener } = this.#options;
    for (let left = SEAT_ATTEMPTS; left > 0; left--) {
      let [room] = await opener.roomsOf(map, instance);
      if (!room) {
        await this.open(map, instance);
        [room] = await opener.roomsOf(map, instance);
      }
      const seat = room && (await seatIn(room, ticket));
      if (seat) return seat;
    }
    throw new Error("the instance is full or locked");
  }

  /** Makes sure that the instance has a room. */
  open(map: string, instance: string): Promise<void> {
    const key = placeOf(map, instance);
    let opening = this.#opening.get(key);
    if (!opening) {
      opening = withOpeningLock(this.#options.clock, {
        // The text may be a player's own, so it is kept out of Redis's keys.
        key: `instance:${createHash("sha256").update(key).digest("hex")}`,
        run: () => this.#openRoom(map, instance),
        isDone: async () => (await this.#options.opener.roomsOf(map, instance)).length > 0,
      }).finally(() => this.#opening.delete(key));
      this.#opening.set(key, opening);
    }
    return opening;
  }

  async #openRoom(map: string, instance: string): Promise<void> {
    const { membership, opener, counters, limits } = this.#options;
    const rooms = await membership.whileRestored(async () => {
      // A room whose listing was lost is still the party's room.
      await opener.relist(map, instance);
      return opener.roomsOf(map, instance);
    });
    if (rooms.length > 0) return;
    const readyMs = limits.readySeconds * 1000;
    const outcome = await opener.open(map, { channel: INSTANCE_CHANNEL, instance, readyMs });
    if (outcome === "open") return;
    const ofMap = counters.get(map);
    if (ofMap) ofMap.instanceFailures++;
    throw new Error(
      outcome === "declined"
        ? "no process can take another instance: each has limits.maxInstances open, or is stopping"
        : `the instance could not be opened: ${outcome.failure}`,
    );
  }
}
