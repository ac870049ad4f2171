import { cellCenter, GRID_SIZE, type Point } from "../math/geometry.js";

/** The directions in which everyone walks between the centres of cells: along the axes, or the diagonals too. */
export type Steps = 4 | 8;

/** One cell's move: each of x and y is -1, 0 or 1. */
export type Step = Point;

/** More than rounding can put a walker off a centre, on any map. */
export const CENTER_SLACK_UNITS = 1e-7;
/** The tangent of 22.5°, where a diagonal becomes nearer than an axis. */
const DIAGONAL_SLOPE = Math.SQRT2 - 1;

/** `what` says where the value is from. */
export function checkSteps(steps: unknown, what: string): asserts steps is Steps | undefined {
  if (steps === undefined || steps === 4 || steps === 8) return;
  const got = typeof steps === "string" ? `the text "${steps}"` : String(steps);
  throw new RangeError(`${what} must be 4 or 8; got ${got}`);
}

/** The centre of the cell that holds the point. */
export function centerOf({ x, y }: Point): Point {
  return cellCenter(Math.floor(x / GRID_SIZE), Math.floor(y / GRID_SIZE));
}

export function atCenter(point: Point): boolean {
  return stepsBetween(point, centerOf(point)) <= CENTER_SLACK_UNITS / GRID_SIZE;
}

/** For two points in line. */
export function stepsBetween(from: Point, to: Point): number {
  return Math.max(Math.abs(to.x - from.x), Math.abs(to.y - from.y)) / GRID_SIZE;
}

/** For two centres. */
export function inLine(steps: Steps, from: Point, to: Point): boolean {
  const across = Math.abs(to.x - from.x);
  const down = Math.abs(to.y - from.y);
  return across === 0 || down === 0 || (steps === 8 && across === down);
}

/** The step that is nearest to a direction. With four, the horizontal one wins a tie. */
export function nearestStep(steps: Steps, { x, y }: Point): Step {
  const [across, down] = [Math.abs(x), Math.abs(y)];
  const isDiagonal = steps === 8 && Math.min(across, down) > DIAGONAL_SLOPE * Math.max(across, down);
  // Adding 0 turns -0 into 0.
  return {
    x: isDiagonal || across >= down ? Math.sign(x) + 0 : 0,
    y: isDiagonal || down > across ? Math.sign(y) + 0 : 0,
  };
}

/** For two points in line. */
export function stepTowards(from: Point, to: Point): Step {
  return nearestStep(8, { x: to.x - from.x, y: to.y - from.y });
}

export function afterSteps(from: Point, step: Step, count = 1): Point {
  return { x: from.x + step.x * count * GRID_SIZE, y: from.y + step.y * count * GRID_SIZE };
}

export function unitsOf({ x, y }: Step): number {
  return x !== 0 && y !== 0 ? Math.SQRT2 * GRID_SIZE : GRID_SIZE;
}

/** How many steps in a row `allows` accepts, up to `most`. */
export function countSteps(
  from: Point,
  step: Step,
  most: number,
  allows: (from: Point, to: Point) => boolean,
): number {
  let count = 0;
  while (count < most && allows(afterSteps(from, step, count), afterSteps(from, step, count + 1))) count++;
  return count;
}
