import type { Ground } from "../map/ground.js";
import { heldWalls } from "../map/held-cells.js";
import { canWalk, lineBlocked, pointBlocked } from "../map/line.js";
import { centerOf } from "../map/steps.js";
import {
  type Cell,
  cellCenter,
  cellOf,
  distance,
  GRID_SIZE,
  isFinitePoint,
  type Point,
  samePlace,
} from "../math/geometry.js";
import { type CellRectangle, entersAny, holds, withoutNodes } from "./avoid.js";
import { Budget } from "./budget.js";
import { CellRouter, type HeldUp, type Obstacles } from "./cell-route.js";
import { type CellPath, pointOfCell, searchCells } from "./cell-search.js";
import type { PathOptions } from "./find-path.js";
import { freeNodesOf, nearestNode, nodePoint } from "./lattice.js";
import { plainRoute } from "./plain-route.js";
import { type PathFailure, routeToNearest } from "./search.js";
import { type Corners, routeCost, WalkSearch } from "./walk-search.js";

/** What a search for another, equally near end may use beyond twice what the first one took. */
const RIVAL_EXPANSIONS = 64;
/** The squares of distances to a target further off the map would lose their differences. */
const MAX_AIM_CELLS = 2 ** 20;

export interface WalkOptions extends PathOptions, Obstacles {
  /** Ends on the point itself, and not on its cell's centre, if the body fits there. */
  readonly exact?: boolean;
}

export interface Walk extends Corners {
  /** Whether it ends at the place asked for, and not only as near as it can. */
  readonly reached: boolean;
  /** If it leads through a held cell. */
  readonly heldUp?: HeldUp;
}

/** `expansions` is the work done by all the steps of the plan, each of which `maxExpansions` bounds. */
export type WalkResult = (Walk | PathFailure) & { readonly expansions: number };

/**
 * A route in units to the centre of the cell of `to`, or to the nearest place that the body can reach. Every
 * leg passes `canWalk`. `NoPath` means that the body does not fit at `from`, or that `to` is not finite.
 * With steps, `from` counts as its cell's centre.
 */
export function planWalk(ground: Ground, from: Point, to: Point, options: WalkOptions = {}): WalkResult {
  if (pointBlocked(ground, from) || !isFinitePoint(to)) return { ok: false, reason: "NoPath", expansions: 0 };
  const budget = new Budget(options.maxExpansions);
  const cell = cellOf(to);
  const center = cellCenter(cell.x, cell.y);
  if (ground.steps) return walkByCells(ground, centerOf(from), center, options, budget);
  const asked = options.exact ? { x: to.x, y: to.y } : center;
  const end = [asked, center].find((point) => !pointBlocked(ground, point));

  const plain = ground.bodyRadius === 0 && ground.uniform && !ground.hasTerrainWalls;
  const route = (plain ? walkPlainGround : walkLattice)(ground, from, cell, end, budget);
  if (!route.ok) return { ...route, expansions: budget.expansions };

  const last = route.corners[route.corners.length - 1];
  const kept = [cellOf(from), cell, cellOf(last)];
  const avoid = (options.avoid ?? []).filter((area) => !kept.some((at) => holds(area, at)));
  const corners = detour(ground, from, route.corners, avoid, budget) ?? route.corners;
  const { sides } = ground;
  const { held } = options;
  const holders = held && heldWalls((x, y) => held(x, y) > 0, ground.bodyRadius, from);
  const isStopped = (corner: Point, index: number): boolean | undefined => {
    const before = corners[index - 1] ?? from;
    return sides?.stop(before, corner) || (holders && lineBlocked(holders, before, corner));
  };
  // The fast searches know neither. Both only take ways away, so a route that meets none is still the best.
  if ((sides || holders) && corners.some(isStopped)) return walkByCells(ground, from, asked, options, budget);
  return { ok: true, corners, reached: samePlace(last, asked), expansions: budget.expansions };
}

function walkByCells(
  ground: Ground,
  from: Point,
  asked: Point,
  obstacles: Obstacles,
  budget: Budget,
): WalkResult {
  const router = new CellRouter(ground, from, obstacles);
  const { origin } = ground.grid;
  const nodeOf = ({ x, y }: Cell): Cell => ({ x: x - origin.x, y: y - origin.y });
  const target = cellOf(asked);
  const search = (nodes: readonly Cell[], maxExpansions: number): (CellPath & { ok: true }) | PathFailure => {
    const goals = nodes.map(({ x, y }) => ({ x: x + origin.x, y: y + origin.y }));
    const [towards] = goals;
    const near = distance(towards, target) < MAX_AIM_CELLS ? target : towards;
    const miss = (x: number, y: number): number =>
      goals.some((goal) => goal.x === x && goal.y === y) ? 0 : (x - near.x) ** 2 + (y - near.y) ** 2;
    const path = searchCells({ ground, from: router.start, towards, miss, maxExpansions });
    budget.expansions += path.expansions;
    return path.outcome === "limit" ? { ok: false, reason: "SearchLimit" } : { ok: true, ...path };
  };
  const path = routeToNearest(freeNodesOf(ground), nodeOf(router.start), nodeOf(target), budget, search);
  if (!path.ok) return { ...path, expansions: budget.expansions };
  const cells = router.goRound(path, budget);
  const isThere = distance(pointOfCell(ground, cells[cells.length - 1]), asked) < GRID_SIZE;
  const corners = router.cornersOf(cells, isThere ? asked : undefined);
  const reached = samePlace(corners[corners.length - 1], asked);
  return { ok: true, corners, reached, heldUp: router.heldUp(cells), expansions: budget.expansions };
}

/** `end` is where to stop if `cell` can be reached. */
function walkPlainGround(
  ground: Ground,
  from: Point,
  cell: Cell,
  end: Point | undefined,
  budget: Budget,
): Corners | PathFailure {
  const route = plainRoute(ground.grid, cellOf(from), cell, budget);
  if (!route.ok) return route;
  const corners = route.corners.map(({ x, y }) => cellCenter(x, y));
  if (corners.length > 1 && canWalk(ground, from, corners[1])) corners.shift();
  const last = corners[corners.length - 1];
  if (end && samePlace(cellOf(last), cell) && !samePlace(last, end)) {
    if (canWalk(ground, corners[corners.length - 2] ?? from, end)) corners.pop();
    corners.push(end);
  }
  return { ok: true, corners };
}

function walkLattice(
  ground: Ground,
  from: Point,
  cell: Cell,
  end: Point | undefined,
  budget: Budget,
): Corners | PathFailure {
  const nodes = freeNodesOf(ground);
  const search = new WalkSearch(ground, nodes, budget);
  const { origin } = ground.grid;
  // A cell's centre lies halfway between the nodes on its corners.
  const shift = ground.bodyCells % 2 === 1 ? 0 : 0.5;
  const exactNode = end && !samePlace(end, cellCenter(cell.x, cell.y)) ? nearestNode(ground, end) : undefined;
  const target = exactNode ?? { x: cell.x - origin.x + shift, y: cell.y - origin.y + shift };

  return routeToNearest<Corners>(nodes, nearestNode(ground, from), target, budget, (goals, maxExpansions) => {
    if (end && distance(goals[0], target) < 1) return search.between(from, end, maxExpansions);

    // Of equally near ends the quickest to reach wins, since that stays the quickest along the way.
    const spentBefore = budget.expansions;
    const first = search.between(from, nodePoint(ground, goals[0]), maxExpansions);
    if (!first.ok) return first;
    const rivalExpansions = 2 * (budget.expansions - spentBefore) + RIVAL_EXPANSIONS;
    let best = first;
    let bestCost = routeCost(ground, from, best.corners);
    for (const rival of goals.slice(1).map((goal) => nodePoint(ground, goal))) {
      if (distance(from, rival) / ground.maxFactor >= bestCost) continue;
      const left = maxExpansions - (budget.expansions - spentBefore);
      const route = search.between(from, rival, Math.min(rivalExpansions, left));
      const cost = route.ok ? routeCost(ground, from, route.corners) : Infinity;
      if (route.ok && cost < bestCost) [best, bestCost] = [route, cost];
    }
    return best;
  });
}

/** Another route to the same end, if this one enters a rectangle and there is a way that enters none. */
export function detour(
  ground: Ground,
  from: Point,
  corners: readonly Point[],
  avoid: readonly CellRectangle[],
  budget: Budget,
): Point[] | undefined {
  if (!corners.some((corner, index) => entersAny(avoid, corners[index - 1] ?? from, corner)))
    return undefined;
  const nodes = freeNodesOf(ground);
  const route = withoutNodes(nodes, ground.grid.origin, avoid, () =>
    new WalkSearch(ground, nodes, budget, avoid).between(
      from,
      corners[corners.length - 1],
      budget.maxExpansions,
    ),
  );
  return route.ok ? route.corners : undefined;
}
