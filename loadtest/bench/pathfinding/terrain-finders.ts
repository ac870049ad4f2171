import EasyStar from "easystarjs";
import type { Grid } from "../../../shared/map/grid.js";
import { Ground } from "../../../shared/map/ground.js";
import { type Cell, cellCenter, GRID_SIZE } from "../../../shared/math/geometry.js";
import { findPath } from "../../../shared/pathfinding/find-path.js";
import { routeCost } from "../../../shared/pathfinding/walk-search.js";
import type { TimedSearch } from "./finders.js";
import type { Scenario } from "./scenario-files.js";
import { scatterTerrain } from "./terrain.js";

export const OUR_TERRAIN_FINDER = "findPath with terrain";

/**
 * What easystarjs is told that the fastest terrain costs; the others keep their ratios to it. It estimates a
 * diagonal step at 2.4 and charges 1.4 times the cost, so below 2.4 / 1.4 it settles for dearer paths sooner.
 */
const LEAST_COSTS: Record<string, number> = { "easystarjs, exact": 2.4 / 1.4, "easystarjs, greedy": 1 };
const WALL_TILE = -1;

export const TERRAIN_RIVALS = Object.keys(LEAST_COSTS);

/** In the result, `lengthCells` is the path's cost by the rule of `findPath`. */
export function timedTerrainFinder(name: string, grid: Grid): (scenario: Scenario) => TimedSearch {
  const terrain = scatterTerrain(grid);
  const ground = new Ground(grid, terrain);
  const search =
    name === OUR_TERRAIN_FINDER
      ? (from: Cell, to: Cell): Cell[] | null => {
          const path = findPath(grid, from, to, { terrain });
          return path.ok ? path.cells : null;
        }
      : easyStarSearch(ground, LEAST_COSTS[name]);

  return ({ from, to }: Scenario): TimedSearch => {
    const startMs = performance.now();
    const cells = search(from, to);
    const elapsedMs = performance.now() - startMs;
    const points = cells?.map(({ x, y }) => cellCenter(x, y));
    const cost = points ? routeCost(ground, cellCenter(from.x, from.y), points) : Number.NaN;
    return { elapsedMs, lengthCells: cost / GRID_SIZE };
  };
}

function easyStarSearch(ground: Ground, leastCost: number): (from: Cell, to: Cell) => Cell[] | null {
  const { grid, terrain, factors, maxFactor } = ground;
  const tileAt = (x: number, y: number): number =>
    grid.blocked(x, y) ? WALL_TILE : (terrain?.numberAt(x, y) ?? 0);
  const finder = new EasyStar.js();
  finder.setGrid(
    Array.from({ length: grid.height }, (_, y) => Array.from({ length: grid.width }, (_, x) => tileAt(x, y))),
  );
  finder.setAcceptableTiles([...factors.keys()]);
  for (const [tile, factor] of factors.entries()) finder.setTileCost(tile, (leastCost * maxFactor) / factor);
  finder.enableSync();
  finder.enableDiagonals();
  finder.disableCornerCutting();

  return (from, to) => {
    let found: Cell[] | null = null;
    finder.findPath(from.x, from.y, to.x, to.y, (cells) => {
      found = cells;
    });
    finder.calculate();
    return found;
  };
}
