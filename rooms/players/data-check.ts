import type { Clock } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import type { SettleSave } from "./lease.js";
import { type PlayerStore, type PlayerWrite, withinStoreTimeout } from "./player-store.js";

const DROPS_DATA_MESSAGE =
  "the player store does not keep the game's data: have it store each record's data and dataVersion";

export interface SaveResult {
  readonly applied: boolean[];
  /** As they went to the store. */
  readonly writes: readonly PlayerWrite[];
}

interface AcceptedWrite {
  readonly write: PlayerWrite;
  /** Those that were waiting when it was made. */
  readonly saves: readonly SettleSave[];
}

/**
 * A game's own store may know only a record's first five fields, and drop the others or fail on them.
 * Until it has given data back once, nothing is taken on trust.
 */
export class DataCheck {
  readonly #store: Pick<PlayerStore, "load" | "save">;
  readonly #clock: Clock;
  readonly #log: Log;
  #keepsData = false;

  constructor(store: Pick<PlayerStore, "load" | "save">, clock: Clock, log: Log) {
    this.#store = store;
    this.#clock = clock;
    this.#log = log;
  }

  /** Saves the positions even in a store that fails on the rest. */
  async save(writes: readonly PlayerWrite[]): Promise<SaveResult> {
    try {
      return { applied: await this.#store.save(writes), writes };
    } catch (error) {
      const extended = writes.filter(({ record }) => record.data !== undefined || record.instance);
      if (this.#keepsData || extended.length === 0) throw error;
      // A store that keeps whole records, and has only failed once, would lose what it has.
      const stored = await Promise.all(extended.map(({ playerId }) => this.#store.load(playerId)));
      if (stored.some(({ record }) => record?.data !== undefined)) throw error;
      // It answers again, so what failed may have been its connection.
      const applied = await this.#store.save(writes).catch(() => undefined);
      if (applied) return { applied, writes };
      const bare = writes.map(withPositionOnly);
      return { applied: await this.#store.save(bare), writes: bare };
    }
  }

  /** Ends the `save()` calls of a batch, by whether the store has really kept its data. */
  async settle(accepted: readonly AcceptedWrite[], dataLeftOut: boolean): Promise<void> {
    const sample = accepted.find(
      ({ write, saves }) => write.record.data !== undefined && (saves.length > 0 || !write.dataUnchanged),
    );
    const kept = !sample || (!dataLeftOut && (await this.#hasKept(sample.write)));
    if (!kept) this.#log.error({}, DROPS_DATA_MESSAGE);
    for (const { write, saves } of accepted) {
      const lost = !kept && write.record.data !== undefined;
      for (const settle of saves) settle(lost ? new Error(DROPS_DATA_MESSAGE) : undefined);
    }
  }

  async #hasKept({ playerId, record: written }: PlayerWrite): Promise<boolean> {
    if (this.#keepsData) return true;
    const { record } = await withinStoreTimeout(this.#clock, this.#store.load(playerId));
    const hasLater = record?.data !== undefined && (record.dataVersion ?? "") > (written.dataVersion ?? "");
    this.#keepsData ||= hasLater || record?.data === written.data;
    return this.#keepsData;
  }
}

function withPositionOnly({ playerId, holder, release, record }: PlayerWrite): PlayerWrite {
  const { map, x, y, allowance, savedAtMs } = record;
  return { playerId, holder, release, record: { map, x, y, allowance, savedAtMs } };
}
