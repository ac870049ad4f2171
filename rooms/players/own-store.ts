import type { Clock } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import { type PlayerStore, type PlayerWrite, withinStoreTimeout } from "./player-store.js";

// A game's own store has to have only four methods, and to keep only a record's position.

export const DROPS_DATA_MESSAGE =
  "the player store does not keep the game's data: have it store each record's data and dataVersion";

export function checkIsStore(store: PlayerStore): void {
  if (store instanceof Promise) throw new TypeError("the option store is a promise: await it first");
  const missing = (["load", "claim", "save"] as const).find((name) => typeof store[name] !== "function");
  if (missing)
    throw new TypeError(
      `the option store has no ${missing} method: pass a store such as await openPostgresStore(url)`,
    );
}

export function warnOfMissingGuarantees(store: PlayerStore, log: Log): void {
  if (store.savesGroups) return;
  log.warn(
    {},
    "this player store lacks savesGroups, so a trade may be stored in part, and travel, roots and cooldowns may not outlast a logout: see docs/reference/store-api.md",
  );
}

/** Saves to a store that may fail on a field that it does not know. Nothing but `extra` is ever left out. */
export function savingTo(store: PlayerStore): PlayerStore["save"] {
  let takesExtra = store.savesGroups === true;
  return async (writes) => {
    try {
      const applied = await store.save(writes);
      takesExtra ||= applied.includes(true);
      return applied;
    } catch (error) {
      if (takesExtra || writes.every(({ record }) => record.extra === undefined)) throw error;
      return store.save(
        writes.map(({ record: { extra: _, ...record }, ...write }) => ({ ...write, record })),
      );
    }
  };
}

/** Reads data back until the store has once been seen to keep it. */
export class DataCheck {
  dropsData = false;
  readonly #store: Pick<PlayerStore, "load">;
  readonly #clock: Clock;
  #keepsData = false;

  constructor(store: Pick<PlayerStore, "load">, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  /** Whether the data of these writes, which the store has accepted, is really there. */
  async hasKept(writes: readonly PlayerWrite[]): Promise<boolean> {
    const sample = this.#keepsData ? undefined : writes.find(({ record }) => record.data !== undefined);
    if (!sample) return true;
    const { record } = await withinStoreTimeout(this.#clock, this.#store.load(sample.playerId));
    const hasLater =
      record?.data !== undefined && (record.dataVersion ?? "") > (sample.record.dataVersion ?? "");
    this.#keepsData = hasLater || record?.data === sample.record.data;
    // A player who has just been deleted has no record at all.
    this.dropsData = !this.#keepsData && record !== undefined;
    return !this.dropsData;
  }
}
