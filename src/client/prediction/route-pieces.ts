import type { Ground } from "../../../shared/map/ground.js";
import { canWalk } from "../../../shared/map/line.js";
import { afterSteps, stepTowards, unitsOf } from "../../../shared/map/steps.js";
import { along, directionOf, distance, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { MAX_ROUTE_CORNERS, MAX_ROUTE_UNITS } from "../../../shared/movement/route-rule.js";

/** Short of the limit, since a late claim is measured from somewhere else. */
const PIECE_UNITS = 0.75 * MAX_ROUTE_UNITS;

/** As much of a route as one RouteClaim holds. */
export function firstPiece(ground: Ground, start: Point, corners: readonly Point[]): Point[] {
  const piece: Point[] = [];
  let unitsLeft = PIECE_UNITS;
  for (const corner of corners.slice(0, MAX_ROUTE_CORNERS)) {
    const from = piece.at(-1) ?? start;
    if (distance(from, corner) > unitsLeft) {
      const step = stepTowards(from, corner);
      if (ground.steps) return [...piece, afterSteps(from, step, Math.floor(unitsLeft / unitsOf(step)))];
      // A point of a clear line is rounded, so the line to it has to be tested anew.
      for (let units = unitsLeft; units > 0; units -= GRID_SIZE) {
        const cut = along(from, directionOf(from, corner), units);
        if (canWalk(ground, from, cut)) return [...piece, cut];
      }
      break;
    }
    unitsLeft -= distance(from, corner);
    piece.push(corner);
  }
  return piece;
}
