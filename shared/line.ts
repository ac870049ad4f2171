import { orient2d } from "robust-predicates";
import { type Cell, GRID_SIZE, type Point } from "./geometry.js";
import type { Blocker } from "./grid.js";

/** Widens the rounded search for candidate cells; the verdict on each candidate is exact. */
const CANDIDATE_SLACK_CELLS = 1e-6;

/** Whether the segment between two positions, in units, touches the closed square of a blocked cell. */
export function lineBlocked(blocker: Blocker, from: Point, to: Point): boolean {
  return touchesWall(blocker, from.x / GRID_SIZE, from.y / GRID_SIZE, to.x / GRID_SIZE, to.y / GRID_SIZE);
}

/** The same test between the centres of two cells. */
export function cellLineBlocked(blocker: Blocker, from: Cell, to: Cell): boolean {
  return touchesWall(blocker, from.x + 0.5, from.y + 0.5, to.x + 0.5, to.y + 0.5);
}

/** Whether a position, in units, lies in or on the edge of a blocked cell. */
export function pointBlocked(blocker: Blocker, point: Point): boolean {
  return lineBlocked(blocker, point, point);
}

/** The one line test, in cell space. Being exact makes it symmetric. */
function touchesWall(blocker: Blocker, ax: number, ay: number, bx: number, by: number): boolean {
  if (!Number.isFinite(ax + ay + bx + by)) return true;
  if (ax > bx) return touchesWall(blocker, bx, by, ax, ay);

  const topRow = Math.ceil(Math.min(ay, by)) - 1;
  const bottomRow = Math.floor(Math.max(ay, by));
  const spanX = bx - ax;
  for (let column = Math.ceil(ax) - 1; column <= bx; column++) {
    const enterY = column > ax ? ay + (by - ay) * ((column - ax) / spanX) : ay;
    const leaveY = column + 1 < bx ? ay + (by - ay) * ((column + 1 - ax) / spanX) : by;
    const firstRow = Math.max(topRow, Math.floor(Math.min(enterY, leaveY) - CANDIDATE_SLACK_CELLS));
    const lastRow = Math.min(bottomRow, Math.floor(Math.max(enterY, leaveY) + CANDIDATE_SLACK_CELLS));
    for (let row = firstRow; row <= lastRow; row++) {
      if (blocker.blocked(column, row) && lineMeetsSquare(ax, ay, bx, by, column, row)) return true;
    }
  }
  return false;
}

/** For a square within the segment's bounding box and `ax <= bx`: its two extreme corners straddle the line. */
function lineMeetsSquare(ax: number, ay: number, bx: number, by: number, left: number, top: number): boolean {
  const descends = by >= ay;
  const one = orient2d(ax, ay, bx, by, left, descends ? top + 1 : top);
  const other = orient2d(ax, ay, bx, by, left + 1, descends ? top : top + 1);
  return !((one > 0 && other > 0) || (one < 0 && other < 0));
}

const NUDGE_UNITS = 1e-9;

/**
 * Rounding can put a point of a clear line on a wall that the line only just misses, and no line
 * from there would be clear. This moves such a point off the wall, so that no position is a trap.
 */
export function nudgeOffWall(blocker: Blocker, point: Point): Point {
  if (!pointBlocked(blocker, point)) return point;
  for (const dy of [0, -NUDGE_UNITS, NUDGE_UNITS]) {
    for (const dx of [0, -NUDGE_UNITS, NUDGE_UNITS]) {
      const nudged = { x: point.x + dx, y: point.y + dy };
      if (!pointBlocked(blocker, nudged)) return nudged;
    }
  }
  return point;
}
