import type { Blocker } from "../../../shared/map/grid.js";
import { lineBlocked } from "../../../shared/map/line.js";
import { cellCenter, cellOf, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { MAX_REQUEST_DISTANCE } from "../../../shared/movement/mover.js";

/** Short of the limit, so that a request that arrives two ticks late is still within it. */
export const REACH_UNITS = MAX_REQUEST_DISTANCE - 4;
/**
 * Half the side of the box that is kept clear of walls, so that a late request, which starts a little
 * off, is not refused. The smaller ones are for walking away from a place that is already tighter.
 */
const CLEARANCES_UNITS = [2, 0.5, 0];
const SHORTEST_STEP_UNITS = 0.25;
/** A direction this close to square against a wall does not slide along it. */
const LEAST_SLIDE_SHARE = 0.2;
const BISECTIONS = 8;

/** The goal of the next MoveReq for a held unit direction: straight on, along a wall, or into a doorway. */
export function steerGoal(
  walls: Blocker,
  from: Point,
  direction: Point,
  unitsPerTick: number,
): Point | undefined {
  const clearance = CLEARANCES_UNITS.find((units) => !boxBlocked(walls, from, from, units)) ?? 0;
  const fullStep = Math.max(SHORTEST_STEP_UNITS, Math.min(unitsPerTick, GRID_SIZE / 2));
  const alongX = { x: Math.sign(direction.x), y: 0 };
  const alongY = { x: 0, y: Math.sign(direction.y) };
  const [main, cross] = Math.abs(direction.x) >= Math.abs(direction.y) ? [alongX, alongY] : [alongY, alongX];
  const slides = Math.min(Math.abs(direction.x), Math.abs(direction.y)) >= LEAST_SLIDE_SHARE;

  let best = { heading: direction, units: 0 };
  for (const heading of slides ? [direction, main, cross] : [direction, main]) {
    const units = clearDistance(walls, from, heading, clearance);
    if (units >= fullStep) return along(from, heading, units);
    if (units > best.units) best = { heading, units };
  }
  return (
    lineUpWithOpening(walls, from, main) ??
    (best.units >= SHORTEST_STEP_UNITS ? along(from, best.heading, best.units) : undefined)
  );
}

/** When only the box catches on a doorway's edge, a sidestep to the middle of the cell lets it through. */
function lineUpWithOpening(walls: Blocker, from: Point, heading: Point): Point | undefined {
  const cell = cellOf(from);
  if (walls.blocked(cell.x + heading.x, cell.y + heading.y)) return undefined;
  const center = cellCenter(cell.x, cell.y);
  const goal = heading.x === 0 ? { x: center.x, y: from.y } : { x: from.x, y: center.y };
  return Math.abs(goal.x - from.x + goal.y - from.y) >= SHORTEST_STEP_UNITS ? goal : undefined;
}

function clearDistance(walls: Blocker, from: Point, heading: Point, clearance: number): number {
  if (!boxBlocked(walls, from, along(from, heading, REACH_UNITS), clearance)) return REACH_UNITS;
  let clear = 0;
  for (let step = REACH_UNITS / 2, count = 0; count < BISECTIONS; step /= 2, count++) {
    if (!boxBlocked(walls, from, along(from, heading, clear + step), clearance)) clear += step;
  }
  // Stopping a little short keeps rounding from putting the box on the wall.
  return Math.max(0, clear - SHORTEST_STEP_UNITS / 4);
}

/** The box is smaller than a cell, so a wall that it meets is met by one of its corners. */
function boxBlocked(walls: Blocker, from: Point, to: Point, halfSide: number): boolean {
  return [-halfSide, halfSide].some((dx) =>
    [-halfSide, halfSide].some((dy) =>
      lineBlocked(walls, { x: from.x + dx, y: from.y + dy }, { x: to.x + dx, y: to.y + dy }),
    ),
  );
}

export function along(from: Point, heading: Point, units: number): Point {
  return { x: from.x + heading.x * units, y: from.y + heading.y * units };
}
