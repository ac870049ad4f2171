import type { Ground } from "../map/ground.js";
import { canWalk } from "../map/line.js";
import { type Cell, GRID_SIZE, type Point } from "../math/geometry.js";
import { Frontier, NO_CORRIDOR, NO_NODE } from "./frontier.js";
import { FIRST_DIAGONAL, STEP_X, STEP_Y } from "./moves.js";

/** Of equally good cells the one nearer the goal goes first, which keeps the search narrow on open ground. */
const GREED = 1 + 1e-5;
/** Decides only between routes of one length. A left turn costs double, so two who meet both keep to the right. */
const TURN_COST = 1e-7;
/** How long the search goes on for a better end, once it has been where it was heading. */
const EXPANSIONS_PAST_GOAL = 300;
const CLOSED = -1;

export interface CellSearch {
  readonly ground: Ground;
  readonly from: Cell;
  readonly towards: Cell;
  /** How badly a cell would do as the end. The first with 0 ends the search, and infinity is never taken. */
  miss(x: number, y: number): number;
  /** What entering a cell costs besides, in cells. No diagonal step passes beside one that has any. */
  readonly toll?: (x: number, y: number) => number;
  readonly maxExpansions: number;
}

export interface CellPath {
  /** From the start to the best end. */
  readonly cells: Cell[];
  /** `near`: it got to `towards`, but found no perfect end round it. `apart`: it has been everywhere that it can go. */
  readonly outcome: "found" | "near" | "apart" | "limit";
  readonly expansions: number;
}

/** A search never yields, so one set of arrays serves them all. */
const frontier = new Frontier();

/** Without steps, a body an even number of cells wide walks on their top-left corners, as on the lattice. */
export function pointOfCell({ steps, bodyCells }: Ground, { x, y }: Cell): Point {
  const offset = steps || bodyCells % 2 === 1 ? GRID_SIZE / 2 : 0;
  return { x: x * GRID_SIZE + offset, y: y * GRID_SIZE + offset };
}

/** A* from cell to cell. Unlike the faster searches it knows of steps, one-way sides and tolls. */
export function searchCells(search: CellSearch): CellPath {
  const { from, towards, miss } = search;
  let { maxExpansions } = search;
  let outcome: CellPath["outcome"] = "apart";
  let [best, leastMiss] = [0, Number.POSITIVE_INFINITY];
  let expansions = 0;
  const [across, down] = [towards.x - from.x, towards.y - from.y];
  const heading = Math.abs(across) >= Math.abs(down) ? (across >= 0 ? 0 : 2) : down > 0 ? 1 : 3;
  try {
    frontier.offer(from.x, from.y, NO_NODE, 0, heading, NO_CORRIDOR, 0);
    for (let node = frontier.takeBest(); node !== NO_NODE; node = frontier.takeBest()) {
      const [x, y] = [frontier.x[node], frontier.y[node]];
      const missed = miss(x, y);
      if (missed < leastMiss) [best, leastMiss] = [node, missed];
      if (missed === 0) {
        outcome = "found";
        break;
      }
      if (x === towards.x && y === towards.y) {
        outcome = "near";
        maxExpansions = expansions + EXPANSIONS_PAST_GOAL;
      }
      if (expansions >= maxExpansions) {
        if (outcome === "apart") outcome = "limit";
        break;
      }
      expansions++;
      expand(search, node);
    }
    const cells: Cell[] = [];
    for (let node = best; node !== NO_NODE; node = frontier.parent[node])
      cells.push({ x: frontier.x[node], y: frontier.y[node] });
    return { cells: cells.reverse(), outcome, expansions };
  } finally {
    frontier.clear();
  }
}

function expand({ ground, towards, toll }: CellSearch, node: number): void {
  const x = frontier.x[node];
  const y = frontier.y[node];
  const cost = frontier.cost[node];
  const before = frontier.exits[node];
  // A cell is expanded once, even if a way to it with fewer turns is found later.
  frontier.cost[node] = CLOSED;
  const directions = ground.steps === 4 ? FIRST_DIAGONAL : STEP_X.length;
  const ownCost = 1 / (ground.factorAt(x, y) || 1);
  for (let direction = 0; direction < directions; direction++) {
    const nextX = x + STEP_X[direction];
    const nextY = y + STEP_Y[direction];
    const isDiagonal = direction >= FIRST_DIAGONAL;
    if (!canStep(ground, x, y, nextX, nextY)) continue;
    const extra = toll?.(nextX, nextY) ?? 0;
    if (extra === Number.POSITIVE_INFINITY || (isDiagonal && toll && toll(nextX, y) + toll(x, nextY) > 0))
      continue;
    const isLeft = STEP_X[before] * STEP_Y[direction] < STEP_Y[before] * STEP_X[direction];
    const turn = direction === before ? 0 : isLeft ? 2 * TURN_COST : TURN_COST;
    const walk = ((isDiagonal ? Math.SQRT2 : 1) * (ownCost + 1 / ground.factorAt(nextX, nextY))) / 2;
    const nextCost = cost + walk + extra + turn;
    const across = Math.abs(towards.x - nextX);
    const down = Math.abs(towards.y - nextY);
    const least = across + down + (ground.steps === 4 ? 0 : Math.min(across, down) * (Math.SQRT2 - 2));
    const key = nextCost + (least * GREED) / ground.maxFactor;
    frontier.offer(nextX, nextY, node, nextCost, direction, NO_CORRIDOR, key);
  }
}

function canStep(ground: Ground, x: number, y: number, nextX: number, nextY: number): boolean {
  if (ground.blocked(nextX, nextY)) return false;
  if (x !== nextX && y !== nextY && (ground.blocked(nextX, y) || ground.blocked(x, nextY))) return false;
  if (ground.bodyCells === 1 && !ground.sides) return true;
  const [from, to] = [pointOfCell(ground, { x, y }), pointOfCell(ground, { x: nextX, y: nextY })];
  return ground.bodyCells === 1 ? !ground.sides?.stop(from, to) : canWalk(ground, from, to);
}
