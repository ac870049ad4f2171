import type { CancelTimer, Clock } from "../../shared/time/clock.js";

interface Batch {
  readonly runs: ((() => void) | undefined)[];
  readonly cancel: CancelTimer;
  waitingCount: number;
}

/** Gives all that falls due at the same moment one timer. A timer each would cost more than an idle room's tick. */
export class SharedTimers {
  readonly #clock: Clock;
  readonly #nowMs: () => number;
  readonly #byDueMs = new Map<number, Batch>();

  constructor(clock: Clock, nowMs: () => number) {
    this.#clock = clock;
    this.#nowMs = nowMs;
  }

  /** `dueMs` is by `nowMs`. `run` must not throw, or the rest of its batch is lost. */
  at(dueMs: number, run: () => void): CancelTimer {
    const batch = this.#byDueMs.get(dueMs) ?? this.#newBatch(dueMs);
    const index = batch.runs.push(run) - 1;
    batch.waitingCount++;
    return () => {
      if (!batch.runs[index]) return;
      batch.runs[index] = undefined;
      if (--batch.waitingCount > 0) return;
      batch.cancel();
      if (this.#byDueMs.get(dueMs) === batch) this.#byDueMs.delete(dueMs);
    };
  }

  #newBatch(dueMs: number): Batch {
    const runs: Batch["runs"] = [];
    const cancel = this.#clock.after(Math.max(1, Math.ceil(dueMs - this.#nowMs())), () => {
      this.#byDueMs.delete(dueMs);
      for (const run of runs) run?.();
    });
    const batch = { runs, cancel, waitingCount: 0 };
    this.#byDueMs.set(dueMs, batch);
    return batch;
  }
}
