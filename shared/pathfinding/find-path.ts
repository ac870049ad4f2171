import type { Cell } from "../geometry.js";
import type { Grid } from "../grid.js";
import { type Frontier, NO_NODE } from "./frontier.js";
import { JumpSearch, LIMIT_REACHED, NO_PATH } from "./jump-search.js";
import { packedGridOf } from "./packed-grid.js";

export const DEFAULT_MAX_EXPANSIONS = 500_000;

export interface PathOptions {
  /** Bounds the work. An expansion is one cell from which the search scans along its row or column. */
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
  try {
    const goalNode = search.run(
      packedGridOf(grid),
      (from.x - origin.x) | 0,
      (from.y - origin.y) | 0,
      (to.x - origin.x) | 0,
      (to.y - origin.y) | 0,
      options?.maxExpansions ?? DEFAULT_MAX_EXPANSIONS,
    );
    if (goalNode === NO_PATH) return { ok: false, reason: "NoPath" };
    if (goalNode === LIMIT_REACHED) return { ok: false, reason: "SearchLimit" };
    return tracePath(search.frontier, goalNode, origin);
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

/** From a node's parent, the path runs diagonally and then straight. This walks it backwards. */
function tracePath(frontier: Frontier, goalNode: number, origin: Cell): FoundPath {
  const { x: nodeX, y: nodeY, parent } = frontier;
  let steps = 0;
  let diagonalSteps = 0;
  for (let node = goalNode; parent[node] !== NO_NODE; node = parent[node]) {
    const across = Math.abs(nodeX[node] - nodeX[parent[node]]);
    const down = Math.abs(nodeY[node] - nodeY[parent[node]]);
    steps += Math.max(across, down);
    diagonalSteps += Math.min(across, down);
  }

  const cells = new Array<Cell>(steps + 1);
  const { x: originX, y: originY } = origin;
  let index = steps;
  let x = nodeX[goalNode];
  let y = nodeY[goalNode];
  for (let node = parent[goalNode]; node !== NO_NODE; node = parent[node]) {
    const stepX = nodeX[node] < x ? -1 : 1;
    const stepY = nodeY[node] < y ? -1 : 1;
    let across = Math.abs(nodeX[node] - x);
    let down = Math.abs(nodeY[node] - y);
    for (; across > down; across--, x += stepX) cells[index--] = { x: originX + x, y: originY + y };
    for (; down > across; down--, y += stepY) cells[index--] = { x: originX + x, y: originY + y };
    for (; down > 0; down--, x += stepX, y += stepY) cells[index--] = { x: originX + x, y: originY + y };
  }
  cells[0] = { x: originX + x, y: originY + y };
  return { ok: true, cells, length: steps - diagonalSteps + diagonalSteps * Math.SQRT2 };
}
