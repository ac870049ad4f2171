import type { Grid } from "../map/grid.js";
import { cellLineBlocked } from "../map/line.js";
import { type Cell, samePlace } from "../math/geometry.js";
import type { Budget } from "./budget.js";
import { packedGridOf } from "./packed-grid.js";
import { type PathFailure, routeToNearest, shortestPath } from "./search.js";
import { smoothPath } from "./smooth.js";

export interface Route {
  readonly ok: true;
  /** Begins with the start, and is only that when there is nowhere nearer to go. */
  readonly corners: Cell[];
  /** With `terrain`: the length on plain ground, in cells, that takes as long. */
  readonly cost?: number;
}

/** The route of a point over a grid without terrain, from a free cell towards a whole one. */
export function plainRoute(grid: Grid, from: Cell, to: Cell, budget: Budget): Route | PathFailure {
  const direct = straightRoute(grid, from, to);
  if (direct) return direct;

  const { origin } = grid;
  const packed = packedGridOf(grid);
  const walker = { x: from.x - origin.x, y: from.y - origin.y };
  const target = { x: to.x - origin.x, y: to.y - origin.y };
  return routeToNearest<Route>(packed, walker, target, budget, ([nearest], maxExpansions) => {
    const goal = { x: nearest.x + origin.x, y: nearest.y + origin.y };
    const straight = samePlace(goal, to) ? undefined : straightRoute(grid, from, goal);
    if (straight) return straight;
    const path = shortestPath(packed, origin, from, goal, maxExpansions, budget);
    return path.ok ? { ok: true, corners: smoothPath(grid, path.cells) } : path;
  });
}

function straightRoute(grid: Grid, from: Cell, to: Cell): Route | undefined {
  if (grid.blocked(to.x, to.y) || cellLineBlocked(grid, from, to)) return undefined;
  const ends = samePlace(from, to) ? [from] : [from, to];
  return { ok: true, corners: ends.map(({ x, y }: Cell): Cell => ({ x, y })) };
}
