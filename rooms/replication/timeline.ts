/** Something that is on or off, with the recent ticks at which clients were told that it had changed. */
export class Timeline {
  #on = false;
  readonly #changes: number[] = [];

  get on(): boolean {
    return this.#on;
  }

  /** Changes before `oldestTick` are forgotten. */
  set(on: boolean, tick: number, oldestTick: number): void {
    if (on === this.#on) return;
    this.#on = on;
    const changes = this.#changes;
    // Two changes in one patch reach nobody.
    if (changes.at(-1) === tick) changes.pop();
    else changes.push(tick);
    while (changes[0] < oldestTick) changes.shift();
  }

  /** Whether it had this value at any time between two ticks. */
  was(on: boolean, fromTick: number, toTick: number): boolean {
    const later = this.#changes.filter((tick) => tick > fromTick);
    const onAtFirst = this.#on === (later.length % 2 === 0);
    return onAtFirst === on || later[0] <= toTick;
  }
}
