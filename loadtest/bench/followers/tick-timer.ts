import { existsSync, readFileSync } from "node:fs";
import { type PerformanceEntry, PerformanceObserver } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";

/** Linux's second figure here is the nanoseconds for which the thread could have run, and had no core. */
const SCHEDULER_FILE = "/proc/thread-self/schedstat";

export interface TickTime {
  /** By the clock. */
  readonly ms: number;
  readonly collectingMs: number;
  /** The engine's own compiling and collecting threads take cores too. Only Linux tells. */
  readonly waitingMs: number | undefined;
}

/** Times ticks, and notes what held each one up. */
export class TickTimer {
  readonly #ticks: { startMs: number; ms: number; waitingMs: number | undefined }[] = [];
  readonly #collections: PerformanceEntry[] = [];
  readonly #observer = new PerformanceObserver((list) => this.#collections.push(...list.getEntries()));
  readonly #knowsWaits = existsSync(SCHEDULER_FILE);

  constructor() {
    this.#observer.observe({ entryTypes: ["gc"] });
  }

  time(tick: () => void): void {
    const waitedMs = this.#waitedMs();
    const startMs = performance.now();
    tick();
    const ms = performance.now() - startMs;
    this.#ticks.push({ startMs, ms, waitingMs: this.#knowsWaits ? this.#waitedMs() - waitedMs : undefined });
  }

  async finish(): Promise<TickTime[]> {
    // Collections are reported only once the event loop turns.
    await setImmediate();
    const collections = [...this.#collections, ...this.#observer.takeRecords()];
    this.#observer.disconnect();
    return this.#ticks.map(({ startMs, ms, waitingMs }) => ({
      ms,
      waitingMs,
      collectingMs: collections
        .filter(({ startTime }) => startTime >= startMs && startTime < startMs + ms)
        .reduce((sum, { duration }) => sum + duration, 0),
    }));
  }

  #waitedMs(): number {
    return this.#knowsWaits ? Number(readFileSync(SCHEDULER_FILE, "latin1").split(" ")[1]) / 1e6 : 0;
  }
}
