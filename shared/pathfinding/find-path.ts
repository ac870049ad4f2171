import type { Blocker, Grid } from "../map/grid.js";
import { Ground } from "../map/ground.js";
import type { TerrainSpeeds } from "../map/profile.js";
import type { Terrain } from "../map/terrain.js";
import { type Cell, distance } from "../math/geometry.js";
import { DEFAULT_MAX_EXPANSIONS } from "./budget.js";
import { freeNodesOf } from "./lattice.js";
import { packedGridOf } from "./packed-grid.js";
import { cheapestPath, type PathFailure, shortestPath } from "./search.js";

export type { PathFailure };

export interface PathOptions {
  /** Bounds the work. An expansion is one cell from which the search scans, or eight that it steps through. */
  readonly maxExpansions?: number;
}

export interface TerrainOptions extends PathOptions {
  /** Makes the search find the quickest way over this terrain, in place of the shortest. */
  readonly terrain?: Terrain;
  /** The walker's own factors, by the terrain's name. */
  readonly terrainSpeeds?: TerrainSpeeds;
}

export interface FoundPath {
  readonly ok: true;
  /** Every cell of the path, both ends included. */
  readonly cells: Cell[];
  /** In cells, a diagonal step being √2. */
  readonly length: number;
  /** With `terrain`: the length on plain ground that takes as long. */
  readonly cost?: number;
}

export type PathResult = FoundPath | PathFailure;

/**
 * The shortest 8-direction path that cuts no corner, or with terrain the cheapest. An end that is blocked,
 * outside the map or not a whole cell gives `NoPath`.
 */
export function findPath(grid: Grid, from: Cell, to: Cell, options?: TerrainOptions): PathResult {
  const maxExpansions = options?.maxExpansions ?? DEFAULT_MAX_EXPANSIONS;
  const ground = groundOf(grid, options);
  if (!isFreeCell(ground ?? grid, from) || !isFreeCell(ground ?? grid, to))
    return { ok: false, reason: "NoPath" };
  if (ground) return findWeightedPath(ground, from, to, maxExpansions);
  return shortestPath(packedGridOf(grid), grid.origin, from, to, maxExpansions);
}

function findWeightedPath(ground: Ground, from: Cell, to: Cell, maxExpansions: number): PathResult {
  const { origin } = ground.grid;
  const nodeOf = ({ x, y }: Cell): Cell => ({ x: x - origin.x, y: y - origin.y });
  const path = cheapestPath(ground, freeNodesOf(ground), nodeOf(from), nodeOf(to), maxExpansions);
  if (!path.ok) return path;
  const cells = path.cells.map(({ x, y }) => ({ x: x + origin.x, y: y + origin.y }));
  let length = 0;
  let cost = 0;
  for (let index = 1; index < cells.length; index++) {
    const before = cells[index - 1];
    const after = cells[index];
    const step = distance(before, after);
    length += step;
    cost += (step / ground.factorAt(before.x, before.y) + step / ground.factorAt(after.x, after.y)) / 2;
  }
  return { ok: true, cells, length, cost };
}

/** The ground that the options describe, if they have terrain. */
export function groundOf(grid: Grid, options?: TerrainOptions): Ground | undefined {
  if (!options?.terrain) return undefined;
  return new Ground(grid, options.terrain, { radius: 0, terrainSpeeds: options.terrainSpeeds ?? {} });
}

export function isWholeCell(cell: Cell): boolean {
  return Number.isInteger(cell.x) && Number.isInteger(cell.y);
}

export function isFreeCell(blocker: Blocker, cell: Cell): boolean {
  return isWholeCell(cell) && !blocker.blocked(cell.x, cell.y);
}
