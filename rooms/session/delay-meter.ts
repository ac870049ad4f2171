import type { ViewTime } from "../../shared/protocol/control.js";
import { highestUsual, lowerMedian, viewMarginTicks } from "../../shared/time/delay.js";

const SAMPLE_COUNT = 11;
/** Covers jitter that the samples happened to miss. */
const SLACK_TICKS = 1;
/** A client's own clock is ahead of the room by its jitter and half a tick, when its message arrives. */
const MAX_OWN_LEAD_TICKS = 3;

/** A connection's round trip as the room itself measures it, and what that says of the client's screen. */
export class DelayMeter {
  /** When the latest probe left. */
  probedAtTick = Number.NEGATIVE_INFINITY;
  readonly #roundTripTicks: number[] = [];
  #awaited: number | undefined;

  /** `id` is what the answer will carry. */
  probeSent(id: number, exactTick: number): void {
    this.#awaited = id;
    this.probedAtTick = exactTick;
  }

  probeAnswered(id: number, exactTick: number): void {
    if (id !== this.#awaited) return;
    this.#awaited = undefined;
    if (this.#roundTripTicks.push(exactTick - this.probedAtTick) > SAMPLE_COUNT) this.#roundTripTicks.shift();
  }

  /** The longest that is usual, once any has been measured. */
  get roundTripTicks(): number | undefined {
    return this.#roundTripTicks.length > 0 ? highestUsual(this.#roundTripTicks) : undefined;
  }

  get awaitsAnswer(): boolean {
    return this.#awaited !== undefined;
  }

  oldestViewTick(exactTick: number, patchIntervalTicks: number): number {
    return exactTick - viewMarginTicks(patchIntervalTicks) - highestUsual(this.#roundTripTicks) - SLACK_TICKS;
  }

  /** The times on the screen of a client whose message arrives now. What it says counts only as far as its delay explains. */
  viewTime(said: ViewTime | undefined, exactTick: number, patchIntervalTicks: number): ViewTime {
    const newestTick = exactTick - viewMarginTicks(patchIntervalTicks);
    if (!said) return { othersTick: newestTick - lowerMedian(this.#roundTripTicks), ownTick: exactTick };
    const oldestTick = this.oldestViewTick(exactTick, patchIntervalTicks);
    return {
      othersTick: Math.min(Math.max(said.othersTick, oldestTick), exactTick),
      ownTick: Math.min(said.ownTick, exactTick + MAX_OWN_LEAD_TICKS),
    };
  }
}
