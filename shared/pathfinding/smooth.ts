import type { Blocker } from "../map/grid.js";
import { cellLineBlocked } from "../map/line.js";
import type { Cell, Point } from "../math/geometry.js";

/** Costs whose ratio is below this differ only by rounding. */
export const COST_SLACK = 1 + 1e-11;

/**
 * Reduces a walkable path to the corners of an any-angle route with the same ends. It uses the validator's
 * own line test, so no shortcut is ever refused.
 */
export function smoothPath(blocker: Blocker, cells: readonly Cell[]): Cell[] {
  const corners = cells.slice(0, 1);
  const inSight = (from: number, to: number): boolean => !cellLineBlocked(blocker, cells[from], cells[to]);
  for (let index = 0; index < cells.length - 1; ) {
    index = farthestShortcut(index, cells.length, inSight);
    const next = cells[index];
    // A path can leave a corner's sight and come back into it, which makes the corner after it needless.
    while (corners.length > 1 && !cellLineBlocked(blocker, corners[corners.length - 2], next)) corners.pop();
    corners.push(next);
  }
  return corners;
}

/** The same for ground whose cells differ in cost: it takes no shortcut that costs more than what it skips. */
export function smoothByCost(
  points: readonly Point[],
  costOf: (from: Point, to: Point) => number,
  isOpen: (from: Point, to: Point) => boolean,
): Point[] {
  const saves = (from: Point, to: Point, skippedCost: number): boolean =>
    isOpen(from, to) && costOf(from, to) <= skippedCost * COST_SLACK;
  const costTo = [0];
  for (let index = 1; index < points.length; index++) {
    costTo.push(costTo[index - 1] + costOf(points[index - 1], points[index]));
  }
  const isShortcut = (from: number, to: number): boolean =>
    saves(points[from], points[to], costTo[to] - costTo[from]);

  const corners = points.slice(0, 1);
  for (let index = 0; index < points.length - 1; ) {
    index = farthestShortcut(index, points.length, isShortcut);
    const next = points[index];
    while (corners.length > 1) {
      const [before, last] = corners.slice(-2);
      if (!saves(before, next, costOf(before, last) + costOf(last, next))) break;
      corners.pop();
    }
    corners.push(next);
  }
  return corners;
}

/** Doubles the reach, then halves the gap: testing every cell in turn would be quadratic on long legs. */
function farthestShortcut(
  start: number,
  count: number,
  isShortcut: (from: number, to: number) => boolean,
): number {
  let good = start + 1;
  let bad = count;
  while (bad - good > 1) {
    const probe = bad === count ? Math.min(2 * good - start, bad - 1) : (good + bad) >> 1;
    if (isShortcut(start, probe)) good = probe;
    else bad = probe;
  }
  return good;
}
