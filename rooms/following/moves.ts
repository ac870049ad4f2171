import { length, type Point } from "../../shared/math/geometry.js";
import { type PlanningBudget, WORK } from "./budget.js";

/** Followers choose nearest first, so those who may cross have chosen lately. */
const REMEMBERED_MOVES = 16;

/** The straight moves of one round. They begin together and end together, so two of them meet only if they cross. */
export class Moves {
  /** Four numbers each: from and to. */
  readonly #ends: number[] = [];
  /** The move that the latest candidate crossed. The next one lies beside it, and mostly crosses the same. */
  #crossedAt = -1;

  add(from: Point, to: Point): void {
    this.#ends.push(from.x, from.y, to.x, to.y);
  }

  /** Whether this move would bring its walker nearer than `gapUnits` to another, and nearer than they are now. */
  crosses(fromX: number, fromY: number, toX: number, toY: number, gapUnits: number): boolean {
    const ends = this.#ends;
    const first = Math.max(0, ends.length - 4 * REMEMBERED_MOVES);
    let at = Math.max(this.#crossedAt, first);
    for (let left = ends.length - first; left > 0; left -= 4, at = at + 4 < ends.length ? at + 4 : first) {
      const startX = fromX - ends[at];
      const startY = fromY - ends[at + 1];
      const changeX = toX - ends[at + 2] - startX;
      const changeY = toY - ends[at + 3] - startY;
      const closing = -(startX * changeX + startY * changeY);
      if (closing <= 0) continue;
      const share = Math.min(closing / (changeX * changeX + changeY * changeY), 1);
      const x = startX + changeX * share;
      const y = startY + changeY * share;
      if (!(x * x + y * y < gapUnits * gapUnits)) continue;
      this.#crossedAt = at;
      return true;
    }
    return false;
  }
}

/** The points that a follower can get to in time, and without crossing anyone. */
export class Reach {
  readonly #budget: PlanningBudget;
  readonly #moves: Moves;
  readonly #from: Point;
  readonly #units: number;
  readonly #gapUnits: number;

  constructor(budget: PlanningBudget, moves: Moves, from: Point, units: number, gapUnits: number) {
    this.#budget = budget;
    this.#moves = moves;
    this.#from = from;
    this.#units = units;
    this.#gapUnits = gapUnits;
  }

  /** It takes no point, since it turns most candidates down before one has to be made. */
  includes(x: number, y: number): boolean {
    const { x: fromX, y: fromY } = this.#from;
    this.#budget.spend(WORK.look / 4);
    return (
      length(x - fromX, y - fromY) <= this.#units && !this.#moves.crosses(fromX, fromY, x, y, this.#gapUnits)
    );
  }
}
