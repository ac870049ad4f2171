import type { Ground } from "../../../shared/map/ground.js";
import { canWalk, lineBlocked } from "../../../shared/map/line.js";
import { afterSteps, stepsBetween, stepTowards } from "../../../shared/map/steps.js";
import { along, directionOf, distance, type Point } from "../../../shared/math/geometry.js";

/** A route ends this far into the range, and is planned again when the target has used most of that up. */
const STOP_SHARE = 0.7;
const REPLAN_SHARE = 0.9;
const REPLAN_TICKS = 4;
const STEP_UNITS = 1;

/** One `follow`: when the target counts as reached, when to plan again, and where a route may end. */
export class Pursuit {
  readonly id: string;
  readonly #range: number;
  /** Where the target was last drawn. */
  target: Point;
  #inRange = false;
  #planned: { readonly target: Point; readonly tick: number } | undefined;

  constructor(id: string, range: number, target: Point) {
    this.id = id;
    this.#range = range;
    this.target = target;
  }

  get inRange(): boolean {
    return this.#inRange;
  }

  isAfter(id: string, range: number): boolean {
    return id === this.id && range === this.#range;
  }

  /** Whether the avatar has just come within range. It has to be a little inside, so that a hit sent now lands. */
  arrives(ground: Ground, drawn: Point, moving: boolean): boolean {
    const before = this.#inRange;
    this.#inRange = this.#reaches(ground, drawn, before || !moving ? 1 : REPLAN_SHARE);
    return this.#inRange && !before;
  }

  /** Whether a route that ends at `end` has to be replaced. */
  needsPlan(ground: Ground, end: Point, tick: number): boolean {
    if (!this.#planned) return true;
    if (this.#reaches(ground, end, ground.steps ? 1 : REPLAN_SHARE)) return false;
    return (
      tick >= this.#planned.tick + REPLAN_TICKS && distance(this.#planned.target, this.target) > STEP_UNITS
    );
  }

  /** The part of a route to the target that is needed to get well within range. */
  shorten(ground: Ground, start: Point & { readonly tick: number }, corners: readonly Point[]): Point[] {
    this.#planned = { target: this.target, tick: start.tick };
    for (const [index, corner] of corners.entries()) {
      const from = corners[index - 1] ?? start;
      for (let count = 0; ground.steps && count < stepsBetween(from, corner); count++) {
        const center = afterSteps(from, stepTowards(from, corner), count);
        if (this.#reaches(ground, center, 1)) return [...corners.slice(0, index), center];
      }
      for (let units = 0; !ground.steps && units < distance(from, corner); ) {
        const point = along(from, directionOf(from, corner), units);
        if (this.#reaches(ground, point, STOP_SHARE) && canWalk(ground, from, point))
          return [...corners.slice(0, index), point];
        units += Math.max(STEP_UNITS, distance(point, this.target) - this.#range * STOP_SHARE);
      }
    }
    return [...corners];
  }

  /** Terrain that cannot be walked, such as water, does not block the line. */
  #reaches({ grid }: Ground, from: Point, share: number): boolean {
    return distance(from, this.target) <= this.#range * share && !lineBlocked(grid, from, this.target);
  }
}
