import { openSync, readSync } from "node:fs";
import { quantile } from "simple-statistics";

/** The median of repeated runs, and how far they spread. */
export interface Spread {
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

/** Leaves out the values that are NaN; with none left, so is the result. */
export function spreadOf(values: readonly number[]): Spread {
  const known = values.filter((value) => !Number.isNaN(value));
  return { median: percentile(known, 50), min: percentile(known, 0), max: percentile(known, 100) };
}

/** NaN if there are no values. */
export function percentile(values: number[], percent: number): number {
  return values.length > 0 ? quantile(values, percent / 100) : Number.NaN;
}

/** A least-squares line. As a rate, its slope does not hang on how late the first and last points were. */
export class Trend {
  #count = 0;
  #meanX = 0;
  #meanY = 0;
  #sumXX = 0;
  #sumXY = 0;

  add(x: number, y: number): void {
    const dx = x - this.#meanX;
    this.#count++;
    this.#meanX += dx / this.#count;
    this.#meanY += (y - this.#meanY) / this.#count;
    this.#sumXX += dx * (x - this.#meanX);
    this.#sumXY += dx * (y - this.#meanY);
  }

  /** NaN with fewer than two points. */
  get slope(): number {
    return this.#sumXY / this.#sumXX;
  }
}

/** Of all this process's threads, in user and kernel mode. */
export function cpuMsSince(start: NodeJS.CpuUsage): number {
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

let schedulerFigures: number | undefined;

/** Of the calling thread alone, since it began. Node 20 has no call for this, so it is NaN but on Linux. */
export function threadCpuMs(): number {
  if (process.platform !== "linux") return Number.NaN;
  schedulerFigures ??= openSync("/proc/thread-self/schedstat", "r");
  const text = Buffer.alloc(32);
  readSync(schedulerFigures, text, { position: 0 });
  return Number.parseInt(`${text}`, 10) / 1e6;
}
