import type { Blocker } from "../map/grid.js";
import { lineBlocked } from "../map/line.js";
import { along, GRID_SIZE, type Point } from "../math/geometry.js";

/** Walls are this much larger to a shot, so that rounding never lets one through where two corners meet. */
const WALL_SLACK_UNITS = 1e-10;
const PAST_WALL_UNITS = 1e-6;

/** The straight way of a shot. Places on it are in units from `from`. */
export interface Ray {
  readonly from: Point;
  /** A unit vector. */
  readonly direction: Point;
}

/**
 * The least share of a move, from 0 to 1, at which a point is within `reach` of the origin on both axes, or Infinity.
 * For two squares that both move, the point is the one's place relative to the other, and `reach` their two radii.
 */
export function firstTouch(x: number, y: number, moveX: number, moveY: number, reach: number): number {
  const enter = Math.max(0, enterAt(x, moveX, reach), enterAt(y, moveY, reach));
  const leave = Math.min(1, leaveAt(x, moveX, reach), leaveAt(y, moveY, reach));
  return enter <= leave ? enter : Number.POSITIVE_INFINITY;
}

function enterAt(offset: number, move: number, reach: number): number {
  if (move === 0) return Math.abs(offset) <= reach ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  return ((move > 0 ? -reach : reach) - offset) / move;
}

function leaveAt(offset: number, move: number, reach: number): number {
  return -enterAt(offset, -move, reach);
}

/**
 * Where a square first touches a wall between two places on a ray, or Infinity. One that starts on a wall, as when its
 * shooter leans on it, is stopped only by its centre until it has come clear.
 */
export function unitsToWall(walls: Blocker, ray: Ray, radius: number, start: number, end: number): number {
  let clear = start;
  let touch = firstWall(walls, ray, radius, clear, end);
  for (; touch?.enter === clear; touch = firstWall(walls, ray, radius, clear, end))
    clear = touch.leave + PAST_WALL_UNITS;
  const byCentre = clear > start ? firstWall(walls, ray, 0, start, Math.min(clear, end)) : undefined;
  return (byCentre ?? touch)?.enter ?? Number.POSITIVE_INFINITY;
}

/** A shot that started on a wall may jut through it, and must not hit whom it touches on the other side. */
export function isWalledOff(walls: Blocker, { from, direction }: Ray, units: number, target: Point): boolean {
  return lineBlocked(walls, along(from, direction, units), target);
}

function firstWall(
  walls: Blocker,
  { from, direction }: Ray,
  radius: number,
  start: number,
  end: number,
): { enter: number; leave: number } | undefined {
  const reach = GRID_SIZE / 2 + radius + WALL_SLACK_UNITS;
  const margin = radius + PAST_WALL_UNITS;
  for (let near = start; near <= end; near += GRID_SIZE) {
    const far = Math.min(near + GRID_SIZE, end);
    const nearX = from.x + direction.x * near;
    const nearY = from.y + direction.y * near;
    const farX = from.x + direction.x * far;
    const farY = from.y + direction.y * far;
    const left = Math.floor((Math.min(nearX, farX) - margin) / GRID_SIZE);
    const right = Math.floor((Math.max(nearX, farX) + margin) / GRID_SIZE);
    const top = Math.floor((Math.min(nearY, farY) - margin) / GRID_SIZE);
    const bottom = Math.floor((Math.max(nearY, farY) + margin) / GRID_SIZE);
    let first: { enter: number; leave: number } | undefined;
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        if (!walls.blocked(column, row)) continue;
        const x = from.x - (column + 0.5) * GRID_SIZE;
        const y = from.y - (row + 0.5) * GRID_SIZE;
        const enter = Math.max(start, enterAt(x, direction.x, reach), enterAt(y, direction.y, reach));
        const leave = Math.min(leaveAt(x, direction.x, reach), leaveAt(y, direction.y, reach));
        if (enter <= Math.min(leave, first?.enter ?? far)) first = { enter, leave };
      }
    }
    if (first) return first;
  }
  return undefined;
}
