import { orient2d } from "robust-predicates";
import { type Cell, distance, GRID_SIZE, type Point } from "../math/geometry.js";
import type { Blocker } from "./grid.js";

/** Widens the rounded search for candidate cells; the verdict on each candidate is exact. */
const CANDIDATE_SLACK_CELLS = 1e-6;
/** No map reaches this far, and beyond it a loop over cells might not advance. */
const MAX_COORDINATE_UNITS = 2 ** 50;

/** Whether the segment between two positions, in units, touches the closed square of a blocked cell. */
export function lineBlocked(blocker: Blocker, from: Point, to: Point): boolean {
  const radius = blocker.bodyRadius;
  if (radius) return bodyTouchesWall(blocker, radius, from, to);
  return touchesWall(blocker, from.x / GRID_SIZE, from.y / GRID_SIZE, to.x / GRID_SIZE, to.y / GRID_SIZE);
}

/** The same test between the centres of two cells, for a point whatever the blocker's body. */
export function cellLineBlocked(blocker: Blocker, from: Cell, to: Cell): boolean {
  return touchesWall(blocker, from.x + 0.5, from.y + 0.5, to.x + 0.5, to.y + 0.5);
}

/** Whether a position, in units, lies in or on the edge of a blocked cell. */
export function pointBlocked(blocker: Blocker, point: Point): boolean {
  if (blocker.bodyRadius) return standingBodyTouchesWall(blocker, blocker.bodyRadius, point);
  const x = Math.floor(point.x / GRID_SIZE);
  const y = Math.floor(point.y / GRID_SIZE);
  // Off the grid's lines, only the position's own cell can touch it.
  const inside = x * GRID_SIZE < point.x && y * GRID_SIZE < point.y;
  return inside ? blocker.blocked(x, y) : lineBlocked(blocker, point, point);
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
      if (!blocker.blocked(column, row)) continue;
      if (lineMeetsBox(ax, ay, bx, by, column, row, column + 1, row + 1)) return true;
    }
  }
  return false;
}

/** A square body touches a wall exactly when its centre touches the wall grown by the radius. In units. */
function bodyTouchesWall(blocker: Blocker, radius: number, from: Point, to: Point): boolean {
  if (from.x > to.x) return bodyTouchesWall(blocker, radius, to, from);
  const { x: ax, y: ay } = from;
  const { x: bx, y: by } = to;
  if (!(Math.abs(ax) + Math.abs(bx) + (Math.abs(ay) + Math.abs(by)) < MAX_COORDINATE_UNITS)) return true;

  const minY = Math.min(ay, by);
  const maxY = Math.max(ay, by);
  const reach = radius + CANDIDATE_SLACK_CELLS * GRID_SIZE;
  for (let column = Math.floor((ax - reach) / GRID_SIZE); column * GRID_SIZE - radius <= bx; column++) {
    const left = column * GRID_SIZE - radius;
    const right = (column + 1) * GRID_SIZE + radius;
    if (right < ax) continue;
    const enterY = left > ax ? ay + (by - ay) * ((left - ax) / (bx - ax)) : ay;
    const leaveY = right < bx ? ay + (by - ay) * ((right - ax) / (bx - ax)) : by;
    const lastRow = Math.floor((Math.max(enterY, leaveY) + reach) / GRID_SIZE);
    for (let row = Math.floor((Math.min(enterY, leaveY) - reach) / GRID_SIZE); row <= lastRow; row++) {
      if (!blocker.blocked(column, row)) continue;
      const top = row * GRID_SIZE - radius;
      const bottom = (row + 1) * GRID_SIZE + radius;
      if (top <= maxY && bottom >= minY && lineMeetsBox(ax, ay, bx, by, left, top, right, bottom))
        return true;
    }
  }
  return false;
}

/** What `bodyTouchesWall` says of a line without a length. Every read of a body's position asks it. */
function standingBodyTouchesWall(blocker: Blocker, radius: number, { x, y }: Point): boolean {
  if (!(2 * (Math.abs(x) + Math.abs(y)) < MAX_COORDINATE_UNITS)) return true;
  const reach = radius + CANDIDATE_SLACK_CELLS * GRID_SIZE;
  const firstRow = Math.floor((y - reach) / GRID_SIZE);
  for (let column = Math.floor((x - reach) / GRID_SIZE); column * GRID_SIZE - radius <= x; column++) {
    if ((column + 1) * GRID_SIZE + radius < x) continue;
    for (let row = firstRow; row * GRID_SIZE - radius <= y; row++)
      if ((row + 1) * GRID_SIZE + radius >= y && blocker.blocked(column, row)) return true;
  }
  return false;
}

/** For a box that meets the segment's bounding box, and `ax <= bx`: its two extreme corners straddle the line. */
function lineMeetsBox(
  ax: number,
  ay: number,
  bx: number,
  by: number,
  left: number,
  top: number,
  right: number,
  bottom: number,
): boolean {
  const descends = by >= ay;
  const one = orient2d(ax, ay, bx, by, left, descends ? bottom : top);
  const other = orient2d(ax, ay, bx, by, right, descends ? top : bottom);
  return !((one > 0 && other > 0) || (one < 0 && other < 0));
}

/** Far more than rounding can move a position off its line, on any map, and far less than can be seen. */
const GRAZE_UNITS = 1e-7;
const GRAZE_END_UNITS = 1e-4;

/**
 * Whether a line misses a wall by so little that its rounded steps might touch it. Its ends do not
 * count, so that anyone can still walk right up to a wall and away from it.
 */
export function lineGrazes(blocker: Blocker, from: Point, to: Point): boolean {
  const units = distance(from, to);
  // Along an axis, the other coordinate is never rounded.
  if (from.x === to.x || from.y === to.y || units < 4 * GRAZE_END_UNITS) return false;
  const alongX = (to.x - from.x) / units;
  const alongY = (to.y - from.y) / units;
  for (let side = -GRAZE_UNITS; side <= GRAZE_UNITS; side += 2 * GRAZE_UNITS) {
    const start = {
      x: from.x + alongX * GRAZE_END_UNITS - alongY * side,
      y: from.y + alongY * GRAZE_END_UNITS + alongX * side,
    };
    const end = {
      x: to.x - alongX * GRAZE_END_UNITS - alongY * side,
      y: to.y - alongY * GRAZE_END_UNITS + alongX * side,
    };
    if (lineBlocked(blocker, start, end)) return true;
  }
  return false;
}

/** Whether a room would walk an entity along this line. */
export function canWalk(blocker: Blocker, from: Point, to: Point): boolean {
  return !lineBlocked(blocker, from, to) && !lineGrazes(blocker, from, to) && !blocker.sides?.stop(from, to);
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
      if (!pointBlocked(blocker, nudged) && !blocker.sides?.stop(point, nudged)) return nudged;
    }
  }
  return point;
}
