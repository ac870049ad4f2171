/** A value, with what it was at the recent ticks, as clients were told of it. */
export class Timeline<T> {
  #now: T;
  /** The ticks at which it changed, and what it was until each. */
  readonly #ticks: number[] = [];
  readonly #until: T[] = [];

  constructor(first: T) {
    this.#now = first;
  }

  get now(): T {
    return this.#now;
  }

  /** Changes before `oldestTick` are forgotten. */
  set(value: T, tick: number, oldestTick: number): void {
    if (value === this.#now) return;
    while (this.#ticks[0] < oldestTick) {
      this.#ticks.shift();
      this.#until.shift();
    }
    // Of several changes in one patch, only the last reaches anybody.
    if (this.#ticks.at(-1) !== tick) {
      this.#ticks.push(tick);
      this.#until.push(this.#now);
    }
    this.#now = value;
  }

  wasAlways(value: T, sinceTick: number): boolean {
    return this.#now === value && !(this.#ticks[this.#ticks.length - 1] > sinceTick);
  }

  at(tick: number): T {
    const next = this.#ticks.findIndex((changedAt) => changedAt > tick);
    return next < 0 ? this.#now : this.#until[next];
  }
}
