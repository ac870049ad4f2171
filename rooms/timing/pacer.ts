import { TICK_HZ, TICK_MS } from "../../shared/time/ticks.js";

/** After a longer hitch the rest is dropped: the world pauses rather than spirals. */
export const MAX_CATCH_UP_TICKS = 5;
/** Ticks fall due on multiples of this, so that rooms without players can share a few timers. */
const PHASE_MS = 10;
const MAX_PATCH_INTERVAL_TICKS = 4;
/** Late full ticks in a second that mean overload and not a stray pause. */
const OVERRUNS_TO_BACK_OFF = 4;
/** Seconds of room to spare before patches are sent more often again. */
const CALM_SECONDS_TO_RECOVER = 3;
/** A room that may or may not bear more patches tries after this many seconds without an overrun. */
const STEADY_SECONDS_TO_TRY = 30;
/** The share of a tick that the work may be expected to fill after recovering. */
const RECOVERED_LOAD = 0.75;

/** What a Pong reports. */
export interface RoomTime {
  /** The tick, with the fraction of it that has passed. */
  exactTick(): number;
  readonly patchIntervalTicks: number;
}

/**
 * Counts due ticks on a monotonic clock, and thins out patches while ticks overrun. A full tick is one run of
 * the simulation interval: the ticks that are due, usually one, and then one patch.
 */
export class Pacer implements RoomTime {
  patchIntervalTicks = 1;
  /** Without any, there are no patches to thin out. */
  hasClients = true;
  readonly #nowMs: () => number;
  readonly #adapts: boolean;
  /** When tick 0 was due. */
  #originMs: number;
  #tick = 0;
  #window = { ticks: 0, overruns: 0, busyMs: 0 };
  #backedOff = false;
  #calmSeconds = 0;
  #steadySeconds = 0;

  constructor(nowMs: () => number, adapts: boolean) {
    this.#nowMs = nowMs;
    this.#adapts = adapts;
    this.#originMs = nowMs();
  }

  /** Makes the next tick due a tick from now, or up to `PHASE_MS` sooner. */
  restart(): void {
    this.#originMs = Math.floor(this.#nowMs() / PHASE_MS) * PHASE_MS - this.#tick * TICK_MS;
  }

  exactTick(): number {
    return Math.min((this.#nowMs() - this.#originMs) / TICK_MS, this.#tick + MAX_CATCH_UP_TICKS + 1);
  }

  /** How many ticks to run now. They count as run. */
  takeDueTicks(nowMs = this.#nowMs()): number {
    const due = Math.floor((nowMs - this.#originMs) / TICK_MS) - this.#tick;
    // Rounding can make it negative just after the origin has moved.
    if (due <= 0) return 0;
    const taken = Math.min(due, MAX_CATCH_UP_TICKS);
    this.#originMs += (due - taken) * TICK_MS;
    this.#tick += taken;
    return taken;
  }

  /** For a room that has slept: counts up to `most` due ticks as run, leaves the last `spared`, and drops none. */
  skipDueTicks(most: number, spared: number): number {
    const due = Math.floor((this.#nowMs() - this.#originMs) / TICK_MS) - this.#tick;
    const skipped = Math.max(0, Math.min(due - spared, most));
    this.#tick += skipped;
    return skipped;
  }

  get nextTickAtMs(): number {
    return this.#originMs + (this.#tick + 1) * TICK_MS;
  }

  msUntilNextTick(): number {
    return this.nextTickAtMs - this.#nowMs();
  }

  /** Call when the work for `ticks` due ticks is done. Returns whether it overran. */
  finishTicks(ticks: number, nowMs = this.#nowMs()): boolean {
    // Counted from when the first of them was due, so time taken by sockets and other rooms counts too.
    const busyMs = ticks * TICK_MS - (this.nextTickAtMs - nowMs);
    const overran = busyMs > TICK_MS;
    const window = this.#window;
    window.ticks += ticks;
    window.busyMs += busyMs;
    if (overran) window.overruns++;
    if (window.ticks >= TICK_HZ) {
      if (this.#adapts && this.hasClients)
        this.#adapt(window.overruns, window.busyMs / (window.ticks * TICK_MS), overran);
      this.#window = { ticks: 0, overruns: 0, busyMs: 0 };
    }
    return overran;
  }

  #adapt(overruns: number, load: number, stillLate: boolean): void {
    const interval = this.patchIntervalTicks;
    const steady = interval > 1 && overruns === 0 && load < RECOVERED_LOAD;
    // Assumes the worst, that all the work grows with the rate of patches, so that it does not flap.
    const calm = steady && (load * interval) / (interval - 1) < RECOVERED_LOAD;
    this.#steadySeconds = steady ? this.#steadySeconds + 1 : 0;
    this.#calmSeconds = calm ? this.#calmSeconds + 1 : 0;
    // The second after backing off begins late, which says nothing of the new interval.
    this.#backedOff = overruns >= OVERRUNS_TO_BACK_OFF && (stillLate || !this.#backedOff);
    if (this.#backedOff) {
      this.patchIntervalTicks = Math.min(interval + 1, MAX_PATCH_INTERVAL_TICKS);
    } else if (this.#calmSeconds >= CALM_SECONDS_TO_RECOVER || this.#steadySeconds >= STEADY_SECONDS_TO_TRY) {
      this.patchIntervalTicks--;
      this.#calmSeconds = 0;
      this.#steadySeconds = 0;
    }
  }
}
