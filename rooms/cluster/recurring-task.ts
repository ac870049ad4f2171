import { matchMaker } from "@colyseus/core";
import { type CancelTimer, type Clock, repeat } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";

export const TASK_INTERVAL_MS = 1000;
/** A run that has taken this many intervals counts as failed. Redis commands wait out an outage, and never reject. */
const MAX_OVERDUE_INTERVALS = 2;
/** How many intervals without trouble make it steady again. */
const STEADY_INTERVALS = 5;

/** Work on the cluster's shared state that runs every second, never twice at once, and knows whether it is failing. */
export class RecurringTask {
  failing = false;
  failureCount = 0;
  readonly #name: string;
  readonly #work: () => Promise<void>;
  readonly #log: Log;
  #running: Promise<void> | undefined;
  #overdueIntervals = 0;
  #calmIntervals = STEADY_INTERVALS;
  #cancel: CancelTimer | undefined;

  constructor(name: string, work: () => Promise<void>, log: Log) {
    this.#name = name;
    this.#work = work;
    this.#log = log;
  }

  /** Whether the latest runs have all worked, and in good time. */
  get steady(): boolean {
    return this.#calmIntervals >= STEADY_INTERVALS;
  }

  start(clock: Clock): void {
    this.#cancel = repeat(clock, TASK_INTERVAL_MS, () => this.#tick(), { background: true });
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  /** Resolves when the run has ended, or the one that was under way in its place. */
  async runNow(): Promise<void> {
    if (this.#running || !this.#active) return this.#running;
    this.#overdueIntervals = 0;
    this.#running = this.#work()
      .then(
        () => this.#succeeded(),
        (err) => this.#failed(err),
      )
      .finally(() => {
        this.#running = undefined;
      });
    return this.#running;
  }

  get #active(): boolean {
    return this.#cancel !== undefined && matchMaker.state !== matchMaker.MatchMakerState.SHUTTING_DOWN;
  }

  #tick(): void {
    this.#calmIntervals = this.#running ? 0 : this.#calmIntervals + 1;
    if (!this.#running) void this.runNow();
    else if (++this.#overdueIntervals === MAX_OVERDUE_INTERVALS)
      this.#failed(new Error("Redis did not answer"));
  }

  #succeeded(): void {
    if (this.failing) this.#log.info({ task: this.#name }, "matchmaking works again");
    this.failing = false;
  }

  #failed(err: unknown): void {
    if (!this.#active) return;
    if (!this.failing) this.#log.error({ err, task: this.#name }, "matchmaking is failing; trying again");
    this.failing = true;
    this.failureCount++;
    this.#calmIntervals = 0;
  }
}
