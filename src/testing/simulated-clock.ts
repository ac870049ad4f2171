import { setImmediate, setTimeout } from "node:timers/promises";
import type { CancelTimer, Clock } from "../../shared/time/clock.js";

/** Real time for which the clock stands still for outside work. Past that, the work counts as hanging. */
const PATIENCE_MS = 2000;

interface Timer {
  readonly dueMs: number;
  run: (() => void) | undefined;
}

/** A clock that moves only when told to, in whole milliseconds, and lets all promises settle between timers. */
export class SimulatedClock implements Clock {
  /** Further work that time has to wait for, where there is no promise to pass to `waitFor`. */
  isBusy: () => boolean = () => false;
  #nowMs = 0;
  readonly #unixAtStartMs = Date.now();
  /** The next to fire is last. */
  readonly #timers: Timer[] = [];
  #pendingCount = 0;
  #waitedMs = 0;

  nowMs(): number {
    return this.#nowMs;
  }

  unixMs(): number {
    return this.#unixAtStartMs + this.#nowMs;
  }

  after(delayMs: number, run: () => void): CancelTimer {
    const timer: Timer = { dueMs: this.#nowMs + Math.max(0, Math.ceil(delayMs)), run };
    const lastLater = this.#timers.findLastIndex(({ dueMs }) => dueMs > timer.dueMs);
    this.#timers.splice(lastLater + 1, 0, timer);
    return () => {
      timer.run = undefined;
    };
  }

  /** Work that takes real time, such as a database's. Simulated time would otherwise race past its deadline. */
  async waitFor<T>(work: Promise<T>): Promise<T> {
    this.#pendingCount++;
    try {
      return await work;
    } finally {
      this.#pendingCount--;
    }
  }

  async advance(ms: number): Promise<void> {
    const endMs = this.#nowMs + Math.round(ms);
    do await this.#settle();
    while (this.#fireNext(endMs));
    this.#nowMs = Math.max(this.#nowMs, endMs);
  }

  /** Lets as much time pass as `work` needs. */
  async advanceUntil<T>(work: Promise<T>): Promise<T> {
    let settled = false;
    const done = (): void => {
      settled = true;
    };
    work.then(done, done);
    do await this.#settle();
    while (!settled && this.#fireNext(Number.POSITIVE_INFINITY));
    return work;
  }

  /** Moves the time on without firing what falls due, as when a process is frozen. */
  skip(ms: number): void {
    this.#nowMs += ms;
  }

  #fireNext(endMs: number): boolean {
    for (let timer = this.#timers.at(-1); timer && timer.dueMs <= endMs; timer = this.#timers.at(-1)) {
      this.#timers.pop();
      if (!timer.run) continue;
      this.#nowMs = Math.max(this.#nowMs, timer.dueMs);
      timer.run();
      return true;
    }
    return false;
  }

  async #settle(): Promise<void> {
    await setImmediate();
    while (this.#pendingCount > 0 || this.isBusy()) {
      if (this.#waitedMs >= PATIENCE_MS) return;
      const startedMs = performance.now();
      await setTimeout(1);
      this.#waitedMs += performance.now() - startedMs;
    }
    this.#waitedMs = 0;
  }
}
