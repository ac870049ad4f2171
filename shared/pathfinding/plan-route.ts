import type { Grid } from "../map/grid.js";
import { cellLineBlocked } from "../map/line.js";
import { type Cell, samePlace } from "../math/geometry.js";
import {
  DEFAULT_MAX_EXPANSIONS,
  findPath,
  isFreeCell,
  isWholeCell,
  type PathFailure,
  type PathOptions,
} from "./find-path.js";
import { nearestCell } from "./nearest-cell.js";
import { packedGridOf } from "./packed-grid.js";
import { knownRegionAround, regionAround } from "./region.js";
import { smoothPath } from "./smooth.js";

/** Enough for most clicks on a screen, and far cheaper than flooding a large map. */
const TRIAL_EXPANSIONS = 5_000;

export interface Route {
  readonly ok: true;
  /** Begins with the start, and is only that when there is nowhere nearer to go. */
  readonly corners: Cell[];
}

export type RouteResult = Route | PathFailure;

/**
 * A smoothed route to `to`, or to the reachable cell nearest to it. `NoPath` means that `from` is not a
 * free cell or that `to` is not a whole one.
 */
export function planRoute(grid: Grid, from: Cell, to: Cell, options?: PathOptions): RouteResult {
  if (!isFreeCell(grid, from) || !isWholeCell(to)) return { ok: false, reason: "NoPath" };
  const direct = straightRoute(grid, from, to);
  if (direct) return direct;

  const maxExpansions = options?.maxExpansions ?? DEFAULT_MAX_EXPANSIONS;
  const { origin } = grid;
  const packed = packedGridOf(grid);
  const walker = { x: from.x - origin.x, y: from.y - origin.y };
  const target = { x: to.x - origin.x, y: to.y - origin.y };

  const routeToNearest = (rows: Int32Array, bound: number): RouteResult => {
    const nearest = nearestCell(packed, rows, target, walker);
    const goal = { x: nearest.x + origin.x, y: nearest.y + origin.y };
    const straight = samePlace(goal, to) ? undefined : straightRoute(grid, from, goal);
    if (straight) return straight;
    const path = findPath(grid, from, goal, { maxExpansions: bound });
    return path.ok ? { ok: true, corners: smoothPath(grid, path.cells) } : path;
  };

  if (!knownRegionAround(packed, walker.x, walker.y)) {
    // The nearest free cell is usually reachable, and then it is the answer.
    const trial = routeToNearest(packed.words, Math.min(TRIAL_EXPANSIONS, maxExpansions));
    if (trial.ok) return trial;
  }
  return routeToNearest(regionAround(packed, walker.x, walker.y), maxExpansions);
}

function straightRoute(grid: Grid, from: Cell, to: Cell): Route | undefined {
  if (grid.blocked(to.x, to.y) || cellLineBlocked(grid, from, to)) return undefined;
  const ends = samePlace(from, to) ? [from] : [from, to];
  return { ok: true, corners: ends.map(({ x, y }: Cell): Cell => ({ x, y })) };
}
