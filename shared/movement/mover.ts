import type { Blocker } from "../map/grid.js";
import { lineBlocked, nudgeOffWall } from "../map/line.js";
import { distance, GRID_SIZE, isFinitePoint, type Point } from "../math/geometry.js";
import type { Reason } from "./reasons.js";

/** The farthest that one request may reach, in units. */
export const MAX_REQUEST_DISTANCE = 3 * GRID_SIZE;
/** A goal this close, in units, means "stop". */
export const ARRIVED_DISTANCE = 1e-9;

// A mover's numbers lie side by side in a typed array, which a World shares among all its movers.
export const X = 0;
export const Y = 1;
const GOAL_X = 2;
const GOAL_Y = 3;
/** Units a second towards the goal; 0 when idle. */
const UNITS_PER_SECOND = 4;
export const MOVER_STRIDE = 5;

/** The verdict on a straight move. A goal too far is never clamped: the two sides would drift apart. */
export function checkMove(
  from: Point,
  goal: Point,
  speed: number,
  blocker?: Blocker,
  reachUnits = MAX_REQUEST_DISTANCE,
): Reason {
  if (!isFinitePoint(goal)) return "NotFinite";
  if (!(speed > 0)) return "BadSpeed";
  if (distance(from, goal) > reachUnits) return "GoalTooFar";
  if (blocker && lineBlocked(blocker, from, goal)) return "ThroughWall";
  return "Ok";
}

/** Steps the mover whose numbers start at `at`, and returns whether its position changed. */
export function advance(numbers: Float64Array, at: number, dtSeconds: number): boolean {
  const unitsPerSecond = numbers[at + UNITS_PER_SECOND];
  if (unitsPerSecond === 0) return false;
  const x = numbers[at + X];
  const y = numbers[at + Y];
  const dx = numbers[at + GOAL_X] - x;
  const dy = numbers[at + GOAL_Y] - y;
  const remaining = Math.sqrt(dx * dx + dy * dy);
  const reach = unitsPerSecond * dtSeconds;
  if (reach >= remaining) {
    numbers[at + X] = numbers[at + GOAL_X];
    numbers[at + Y] = numbers[at + GOAL_Y];
    numbers[at + UNITS_PER_SECOND] = 0;
    return remaining > 0;
  }
  const nextX = x + (dx / remaining) * reach;
  const nextY = y + (dy / remaining) * reach;
  numbers[at + X] = nextX;
  numbers[at + Y] = nextY;
  return nextX !== x || nextY !== y;
}

/** Walks in a straight line towards the last goal that it accepted. */
export class Mover {
  /** Units a second, for the requests that follow. */
  speed: number;
  #blocker: Blocker | undefined;
  #numbers: Float64Array = new Float64Array(MOVER_STRIDE);
  #at = 0;

  constructor(pos: Point, speed: number, blocker?: Blocker) {
    if (!isFinitePoint(pos)) throw new RangeError(`a mover cannot stand at (${pos.x}, ${pos.y})`);
    this.speed = speed;
    this.#blocker = blocker;
    this.glide(pos, pos, 0);
  }

  get pos(): Point {
    const point = { x: this.rawX, y: this.rawY };
    return this.#blocker ? nudgeOffWall(this.#blocker, point) : point;
  }

  get moving(): boolean {
    return this.#numbers[this.#at + UNITS_PER_SECOND] !== 0;
  }

  /** A refusal leaves the current move untouched. */
  request(goal: Point): Reason {
    const from = this.pos;
    const verdict = checkMove(from, goal, this.speed, this.#blocker);
    if (verdict === "Ok") this.glide(from, goal, distance(from, goal) <= ARRIVED_DISTANCE ? 0 : this.speed);
    return verdict;
  }

  /** Returns the displacement. */
  step(dtSeconds: number): Point {
    const { rawX, rawY } = this;
    if (dtSeconds > 0) advance(this.#numbers, this.#at, dtSeconds);
    return { x: this.rawX - rawX, y: this.rawY - rawY };
  }

  /** @internal Like `pos.x`, for loops that must not allocate. */
  get rawX(): number {
    return this.#numbers[this.#at + X];
  }

  /** @internal */
  get rawY(): number {
    return this.#numbers[this.#at + Y];
  }

  /** @internal Starts a move that the caller has already checked. */
  glide(from: Point, goal: Point, unitsPerSecond: number): void {
    const numbers = this.#numbers;
    const at = this.#at;
    numbers[at + X] = from.x;
    numbers[at + Y] = from.y;
    numbers[at + GOAL_X] = goal.x;
    numbers[at + GOAL_Y] = goal.y;
    numbers[at + UNITS_PER_SECOND] = unitsPerSecond;
  }

  /** @internal */
  setBlocker(blocker: Blocker): void {
    this.#blocker = blocker;
  }

  /** @internal Everything that decides the next steps. */
  copyNumbers(): Float64Array {
    return this.#numbers.slice(this.#at, this.#at + MOVER_STRIDE);
  }

  /** @internal Points the mover at numbers that already hold its state. */
  bind(numbers: Float64Array, at: number): void {
    this.#numbers = numbers;
    this.#at = at;
  }
}
