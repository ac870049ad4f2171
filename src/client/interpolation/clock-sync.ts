import type { Pong } from "../../../shared/protocol/control.js";
import { highestUsual, JITTER_CAP_TICKS, lowerMedian, viewMarginTicks } from "../../../shared/time/delay.js";
import { TICK_MS } from "../../../shared/time/ticks.js";

const SAMPLE_COUNT = 11;
const CALM_PING_MS = 2000;
const EAGER_PING_MS = 100;
/** Covers jitter that the samples happened to miss. */
const LEAD_MARGIN_TICKS = 0.5;
/** Clocks run this much faster or slower to catch up: unnoticeably, unless they are over a tick off. */
const SLEW_RATE = 0.03;
const HURRIED_SLEW_RATE = 0.1;
const JUMP_TICKS = 5;
/** A patch may come this much quicker than any pong did. */
const QUICK_PATCH_TICKS = 0.4;

/** A tick offset from the local clock that moves to a new value gradually. */
class SlewedOffset {
  #from = Number.NaN;
  #target = Number.NaN;
  #sinceMs = 0;

  aim(target: number, nowMs: number): void {
    const current = this.#offsetAt(nowMs);
    this.#from = Math.abs(target - current) < JUMP_TICKS ? current : target;
    this.#target = target;
    this.#sinceMs = nowMs;
  }

  shift(ticks: number): void {
    this.#from += ticks;
    this.#target += ticks;
  }

  tickAt(nowMs: number): number {
    return Math.max(0, nowMs / TICK_MS + this.#offsetAt(nowMs));
  }

  #offsetAt(nowMs: number): number {
    const gap = this.#target - this.#from;
    const most = ((nowMs - this.#sinceMs) / TICK_MS) * (Math.abs(gap) > 1 ? HURRIED_SLEW_RATE : SLEW_RATE);
    return this.#from + Math.max(-most, Math.min(most, gap));
  }
}

interface Sample {
  /** The room's tick when the ping arrived, less the local tick when it left. */
  up: number;
  /** The same, less the local tick when the pong arrived. */
  down: number;
}

/**
 * Two clocks from pings. The player's own runs ahead of the room, so that a request arrives before
 * the tick at which it starts. Others are drawn on one that runs behind, so that a leg arrives before it starts.
 */
export class ClockSync {
  patchIntervalTicks = 1;
  /** Whether the room has found the clock too far ahead, and no pong has set it since. */
  doubted = false;
  readonly #samples: Sample[] = [];
  readonly #own = new SlewedOffset();
  readonly #view = new SlewedOffset();
  #pingId = 0;
  #sentAtMs: number | undefined;
  /** Whether the delay changed while the latest ping was under way, so that it measures neither the old nor the new. */
  #pingIsSpoiled = false;
  #nextPingMs = Number.NEGATIVE_INFINITY;
  #eagerPings = SAMPLE_COUNT;

  get synced(): boolean {
    return this.#samples.length > 0;
  }

  get roundTripMs(): number {
    return lowerMedian(this.#samples.map(({ up, down }) => (up - down) * TICK_MS));
  }

  ownTick(nowMs: number): number {
    return this.#own.tickAt(nowMs);
  }

  viewTick(nowMs: number): number {
    return this.#view.tickAt(nowMs);
  }

  /** The latest tick that a patch which arrives now can be of. */
  heardTick(nowMs: number): number {
    return Math.floor(
      nowMs / TICK_MS + Math.max(...this.#samples.map(({ down }) => down)) + QUICK_PATCH_TICKS,
    );
  }

  /** How long the latest ping has gone unanswered. */
  silenceMs(nowMs: number): number {
    return nowMs - (this.#sentAtMs ?? nowMs);
  }

  doubt(): void {
    this.doubted = true;
    this.pingSoon();
  }

  pingSoon(): void {
    this.#nextPingMs = Number.NEGATIVE_INFINITY;
  }

  /** Takes up a known change of the round trip at once. Pings would need seconds to outvote the old samples. */
  shift(roundTripMs: number): void {
    const oneWayTicks = roundTripMs / 2 / TICK_MS;
    for (const sample of this.#samples) {
      sample.up += oneWayTicks;
      sample.down -= oneWayTicks;
    }
    this.#own.shift(oneWayTicks);
    this.#view.shift(-oneWayTicks);
    this.#pingIsSpoiled = this.#sentAtMs !== undefined;
    this.#eagerPings = SAMPLE_COUNT;
    this.pingSoon();
  }

  /** The id of a ping to send now, if one is due. One at a time, so that a stall spoils only one sample. */
  takePing(nowMs: number): number | undefined {
    if (this.#sentAtMs === undefined && nowMs >= this.#nextPingMs) {
      this.#sentAtMs = nowMs;
      return ++this.#pingId;
    }
    return undefined;
  }

  receive({ echo, tick, patchIntervalTicks }: Pong, nowMs: number): void {
    if (echo !== this.#pingId || this.#sentAtMs === undefined) return;
    if (this.#pingIsSpoiled) {
      this.#pingIsSpoiled = false;
      this.#sentAtMs = undefined;
      return;
    }
    const sample = { up: tick - this.#sentAtMs / TICK_MS, down: tick - nowMs / TICK_MS };
    const samples = this.#samples;
    // The route may have changed, and then the old samples should be outvoted soon.
    if (samples.length > 0 && samples.every(({ up }) => Math.abs(up - sample.up) > 1))
      this.#eagerPings = SAMPLE_COUNT;
    // Delay only ever raises this, so a fall means that the room has paused, and lost time for good.
    if (samples.every(({ up }) => up - sample.up > JITTER_CAP_TICKS)) samples.length = 0;
    this.doubted = false;
    if (samples.push(sample) > SAMPLE_COUNT) samples.shift();
    this.#sentAtMs = undefined;
    this.#nextPingMs = nowMs + (this.#eagerPings-- > 0 ? EAGER_PING_MS : CALM_PING_MS);
    this.patchIntervalTicks = patchIntervalTicks;

    const doubtTicks = samples.length < 4 ? 1 : 0;
    const slowestUp = highestUsual(samples.map(({ up }) => up));
    const slowestDown = -highestUsual(samples.map(({ down }) => -down));
    this.#own.aim(slowestUp + LEAD_MARGIN_TICKS + doubtTicks, nowMs);
    this.#view.aim(slowestDown - viewMarginTicks(patchIntervalTicks), nowMs);
  }
}
