import type { Grid } from "../map/grid.js";
import type { Cell } from "../math/geometry.js";
import { JumpSearch, LIMIT_REACHED, NO_PATH } from "./jump-search.js";
import { packedGridOf } from "./packed-grid.js";
import { tracePath } from "./trace-path.js";

export const DEFAULT_MAX_EXPANSIONS = 500_000;

export interface PathOptions {
  /** Bounds the work. An expansion is one cell from which the search scans, or eight cells of a corridor. */
  readonly maxExpansions?: number;
}

export interface FoundPath {
  readonly ok: true;
  /** Every cell of the path, both ends included. */
  readonly cells: Cell[];
  /** In cells, a diagonal step being √2. */
  readonly length: number;
}

export interface PathFailure {
  readonly ok: false;
  readonly reason: "NoPath" | "SearchLimit";
}

export type PathResult = FoundPath | PathFailure;

/** A search never yields, so one set of arrays serves every grid in the process. */
const search = new JumpSearch();

/**
 * The shortest 8-direction path that cuts no corner. An end that is blocked, outside the map or not a
 * whole cell gives `NoPath`.
 */
export function findPath(grid: Grid, from: Cell, to: Cell, options?: PathOptions): PathResult {
  if (!isFreeCell(grid, from) || !isFreeCell(grid, to)) return { ok: false, reason: "NoPath" };
  const { origin } = grid;
  const packed = packedGridOf(grid);
  try {
    const goalNode = search.run(
      packed,
      (from.x - origin.x) | 0,
      (from.y - origin.y) | 0,
      (to.x - origin.x) | 0,
      (to.y - origin.y) | 0,
      options?.maxExpansions ?? DEFAULT_MAX_EXPANSIONS,
    );
    if (goalNode === NO_PATH) return { ok: false, reason: "NoPath" };
    if (goalNode === LIMIT_REACHED) return { ok: false, reason: "SearchLimit" };
    const { cells, length } = tracePath(search.frontier, goalNode, packed, origin);
    return { ok: true, cells, length };
  } finally {
    search.clear();
  }
}

export function isWholeCell(cell: Cell): boolean {
  return Number.isInteger(cell.x) && Number.isInteger(cell.y);
}

export function isFreeCell(grid: Grid, cell: Cell): boolean {
  return isWholeCell(cell) && !grid.blocked(cell.x, cell.y);
}
