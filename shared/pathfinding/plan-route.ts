import type { Grid } from "../map/grid.js";
import { type Directions, Ground } from "../map/ground.js";
import { checkSteps } from "../map/steps.js";
import { type Cell, cellCenter, cellOf, GRID_SIZE, samePlace } from "../math/geometry.js";
import { Budget } from "./budget.js";
import { groundOf, isFreeCell, isWholeCell, type PathFailure, type TerrainOptions } from "./find-path.js";
import { plainRoute, type Route } from "./plain-route.js";
import { planWalk } from "./plan-walk.js";
import { routeCost } from "./walk-search.js";

/** Keeps the centre of the farthest target a finite number of units. */
const MAX_TARGET_CELLS = Number.MAX_VALUE / (2 * GRID_SIZE);

export interface RouteOptions extends TerrainOptions, Directions {}

export type { Route };
export type RouteResult = Route | PathFailure;

/**
 * A smoothed route to `to`, or to the reachable cell nearest to it. `NoPath` means that `from` is not a
 * free cell or that `to` is not a whole one.
 */
export function planRoute(grid: Grid, from: Cell, to: Cell, options?: RouteOptions): RouteResult {
  checkSteps(options?.steps, "steps");
  const profile = { radius: 0, terrainSpeeds: options?.terrainSpeeds ?? {} };
  const ground =
    options?.steps || options?.sides
      ? new Ground(grid, options.terrain, profile, options)
      : groundOf(grid, options);
  if (!isFreeCell(ground ?? grid, from) || !isWholeCell(to)) return { ok: false, reason: "NoPath" };
  const maxExpansions = options?.maxExpansions;
  if (!ground) return plainRoute(grid, from, to, new Budget(maxExpansions));

  const near = (cells: number): number => Math.min(Math.max(cells, -MAX_TARGET_CELLS), MAX_TARGET_CELLS);
  const start = cellCenter(from.x, from.y);
  const walk = planWalk(ground, start, cellCenter(near(to.x), near(to.y)), { maxExpansions });
  if (!walk.ok) return { ok: false, reason: walk.reason };
  const points = samePlace(start, walk.corners[0]) ? walk.corners : [start, ...walk.corners];
  return { ok: true, corners: points.map(cellOf), cost: routeCost(ground, start, walk.corners) / GRID_SIZE };
}
