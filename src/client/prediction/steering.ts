import type { Blocker } from "../../../shared/map/grid.js";
import type { Ground } from "../../../shared/map/ground.js";
import { type HeldTest, heldWalls } from "../../../shared/map/held-cells.js";
import { canWalk, pointBlocked } from "../../../shared/map/line.js";
import { along, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { clearUnits } from "../../../shared/movement/dash-or-push.js";
import { type CellRectangle, entersAny } from "../../../shared/pathfinding/avoid.js";

const MAX_CLEARANCE_UNITS = 2;
const SHORTEST_STEP_UNITS = 0.25;
const SHORTEST_SIDESTEP_UNITS = 1e-3;
/** A direction this close to square against a wall does not slide along it. */
const LEAST_SLIDE_SHARE = 0.2;
/** A corner that is caught by no more than this is slid round. */
const CORNER_ASSIST_UNITS = GRID_SIZE / 3;

export interface Steering {
  readonly ground: Ground;
  readonly from: Point;
  /** A unit vector. */
  readonly direction: Point;
  readonly unitsPerTick: number;
  /** How far ahead to aim. */
  readonly reachUnits: number;
  /** Cells to stay out of, as if they were walls. */
  readonly avoid: readonly CellRectangle[];
  readonly isHeld?: HeldTest;
}

type CanGo = (from: Point, to: Point) => boolean;

/** The goal of the next MoveReq for a held direction: straight on, along a wall, or round a corner. */
export function steerGoal(steering: Steering): Point | undefined {
  const { ground, from, direction, unitsPerTick, reachUnits, avoid, isHeld } = steering;
  const held = isHeld && heldWalls(isHeld, ground.bodyRadius, from);
  // Some clearance is kept, so that a late request, which starts a little off, is not refused. The
  // smaller ones are for walking away from a place that is already tighter.
  const usual = clearanceOf(ground);
  const walls =
    [usual, usual / 4]
      .map((units) => widened(ground, held, units))
      .find((body) => !pointBlocked(body, from)) ?? widened(ground, held, 0);
  const canGo: CanGo = (start, end) => canWalk(walls, start, end) && !entersAny(avoid, start, end);

  const fullStep = Math.max(SHORTEST_STEP_UNITS, Math.min(unitsPerTick, GRID_SIZE / 2));
  const alongX = { x: Math.sign(direction.x), y: 0 };
  const alongY = { x: 0, y: Math.sign(direction.y) };
  const [main, cross] = Math.abs(direction.x) >= Math.abs(direction.y) ? [alongX, alongY] : [alongY, alongX];
  const slides = Math.min(Math.abs(direction.x), Math.abs(direction.y)) >= LEAST_SLIDE_SHARE;

  let best = { heading: direction, units: 0 };
  for (const heading of slides ? [direction, main, cross] : [direction, main]) {
    const units = clearUnits((to) => canGo(from, to), from, heading, reachUnits);
    if (units >= fullStep) return along(from, heading, units);
    if (units > best.units) best = { heading, units };
  }
  return (
    sidestep(ground, from, main, canGo) ??
    (best.units >= SHORTEST_STEP_UNITS ? along(from, best.heading, best.units) : undefined)
  );
}

/** At most half of what the body has to spare on each side in the narrowest gap that it fits. */
function clearanceOf({ bodyCells, bodyRadius }: Ground): number {
  return Math.min(MAX_CLEARANCE_UNITS, ((bodyCells * GRID_SIZE) / 2 - bodyRadius) / 2);
}

function widened(ground: Ground, held: Blocker | undefined, units: number): Blocker {
  const blocked = (x: number, y: number): boolean => ground.blocked(x, y) || held?.blocked(x, y) === true;
  return { blocked, bodyRadius: ground.bodyRadius + units, sides: ground.sides };
}

/** The shorter step to either side that gets the body past the edge that it has caught on. Edges lie on the grid's lines. */
function sidestep(ground: Ground, from: Point, heading: Point, canGo: CanGo): Point | undefined {
  const clearance = clearanceOf(ground);
  const steps = [-1, 1].flatMap((sign) => {
    const side = heading.x === 0 ? { x: sign, y: 0 } : { x: 0, y: sign };
    const flank = from.x * side.x + from.y * side.y - ground.bodyRadius;
    const caughtUnits = Math.ceil((flank - clearance) / GRID_SIZE) * GRID_SIZE - flank;
    const units = caughtUnits + 1.25 * clearance;
    const goal = along(from, side, units);
    const helps =
      caughtUnits <= CORNER_ASSIST_UNITS &&
      units > SHORTEST_SIDESTEP_UNITS &&
      canGo(from, goal) &&
      canGo(goal, along(goal, heading, GRID_SIZE));
    return helps ? [{ goal, units }] : [];
  });
  return steps.sort((a, b) => a.units - b.units)[0]?.goal;
}
