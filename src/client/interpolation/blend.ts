import type { Blocker } from "../../../shared/map/grid.js";
import { lineBlocked } from "../../../shared/map/line.js";
import { distance, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";

const SHORTEST_MS = 100;
const LONGEST_MS = 400;
const MS_PER_UNIT = 40;
/** Beyond this a glide would look stranger than a jump. */
const SNAP_UNITS = 16 * GRID_SIZE;
const SHRINK_STEPS = 8;

/** Hides a jump in a position by fading out an offset. The fade goes by the time, not by frames. */
export class Blend {
  #offset: Point = { x: 0, y: 0 };
  #startMs = 0;
  #endMs = Number.NEGATIVE_INFINITY;

  /** Keeps the drawn position at `drawn` for now, although the true one is `truth`. The fade begins after `waitMs`. */
  absorb(drawn: Point, truth: Point, nowMs: number, { waitMs = 0, mostMs = LONGEST_MS } = {}): void {
    const units = distance(drawn, truth);
    this.#offset = { x: drawn.x - truth.x, y: drawn.y - truth.y };
    this.#startMs = nowMs + waitMs;
    const fadeMs = Math.min(LONGEST_MS, mostMs, SHORTEST_MS + units * MS_PER_UNIT);
    this.#endMs = units > SNAP_UNITS ? nowMs : this.#startMs + fadeMs;
  }

  isActive(nowMs: number): boolean {
    return nowMs < this.#endMs;
  }

  clear(): void {
    this.#endMs = Number.NEGATIVE_INFINITY;
  }

  /** Where to draw. As much of the offset is given up as would reach into a wall, for good, or it would jump back. */
  apply(walls: Blocker, truth: Point, nowMs: number): Point {
    if (this.isActive(nowMs)) {
      const left = Math.min(1, (this.#endMs - nowMs) / (this.#endMs - this.#startMs));
      for (let step = SHRINK_STEPS; step > 0; step--) {
        const kept = { x: (this.#offset.x * step) / SHRINK_STEPS, y: (this.#offset.y * step) / SHRINK_STEPS };
        const drawn = { x: truth.x + kept.x * left, y: truth.y + kept.y * left };
        if (lineBlocked(walls, truth, drawn)) continue;
        this.#offset = kept;
        return drawn;
      }
      this.clear();
    }
    return { x: truth.x, y: truth.y };
  }
}
