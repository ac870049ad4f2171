import type { Room } from "@colyseus/core";

/**
 * Lets a room's `clock` go without ticks for a while, unnoticed. Colyseus tells nobody of a new timer, and
 * keeps its times in plain fields, so those become accessors that call `wake` before any use.
 * Without it, a thousand idle maps take about twice the CPU.
 */
export class SleepingClock {
  readonly #room: Room;
  readonly #wake: () => void;
  readonly #watched = new WeakSet<object>();

  constructor(room: Room, wake: () => void) {
    this.#room = room;
    this.#wake = wake;
  }

  /** By the clock's latest tick. */
  msUntilNextTimer(): number {
    let soonestMs = Number.POSITIVE_INFINITY;
    for (const { active, paused, time, elapsedTime } of this.#room.clock.delayed)
      if (active && !paused) soonestMs = Math.min(soonestMs, time - elapsedTime);
    return soonestMs;
  }

  /** Call just before each sleep. A game may also give its room an `onTick` at any time. */
  watch(): void {
    const { clock } = this.#room;
    this.#watchFields(this.#room, ["onTick"]);
    this.#watchFields(clock, ["currentTime", "elapsedTime", "delayed"]);
    for (const timer of clock.delayed) this.#watchFields(timer, ["elapsedTime", "paused", "time"]);
  }

  /** Moves the clock on by less than `msUntilNextTimer`, so nothing fires. */
  skip(dueMs: number): void {
    const { clock } = this.#room;
    const ms = Math.min(dueMs, (clock as unknown as { now(): number }).now() - clock.currentTime);
    clock.currentTime += ms;
    clock.elapsedTime += ms;
    for (const timer of clock.delayed) if (timer.active && !timer.paused) timer.elapsedTime += ms;
  }

  #watchFields(target: object, names: readonly string[]): void {
    if (this.#watched.has(target)) return;
    this.#watched.add(target);
    const wake = this.#wake;
    for (const name of names) {
      let value: unknown = Reflect.get(target, name);
      Object.defineProperty(target, name, {
        configurable: true,
        get() {
          wake();
          return value;
        },
        set(next) {
          wake();
          value = next;
        },
      });
    }
  }
}
