/** The median of repeated runs, and how far they spread. */
export interface Spread {
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

/** Leaves out the values that are NaN; with none left, so is the result. */
export function spreadOf(values: readonly number[]): Spread {
  const sorted = values.filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return {
    median: (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2,
    min: sorted[0] ?? Number.NaN,
    max: sorted.at(-1) ?? Number.NaN,
  };
}

/** By nearest rank: the least value that `percent` of the values do not exceed. */
export function percentile(values: readonly number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? Number.NaN;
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
