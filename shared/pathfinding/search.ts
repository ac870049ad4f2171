import type { Ground } from "../map/ground.js";
import type { Cell } from "../math/geometry.js";
import type { Budget } from "./budget.js";
import { JumpSearch, LIMIT_REACHED, NO_PATH } from "./jump-search.js";
import { nearestCells } from "./nearest-cell.js";
import type { PackedGrid } from "./packed-grid.js";
import { type CellSet, freeCellsOf, knownRegionAround, regionAround } from "./region.js";
import { tracePath } from "./trace-path.js";
import { WeightedSearch } from "./weighted-search.js";

/** Enough for most clicks on a screen, and far cheaper than flooding a large map. */
const TRIAL_EXPANSIONS = 5_000;
const TOP_LEFT: Cell = { x: 0, y: 0 };

export interface PathFailure {
  readonly ok: false;
  readonly reason: "NoPath" | "SearchLimit";
}

/** A search never yields, so one set of arrays serves every grid in the process. */
const jumpSearch = new JumpSearch();
const weightedSearch = new WeightedSearch();

/** The shortest path between two free cells, where `origin` is what the top-left cell is called. */
export function shortestPath(
  packed: PackedGrid,
  origin: Cell,
  from: Cell,
  to: Cell,
  maxExpansions: number,
  budget?: Budget,
): { ok: true; cells: Cell[]; length: number } | PathFailure {
  try {
    const goalNode = jumpSearch.run(
      packed,
      (from.x - origin.x) | 0,
      (from.y - origin.y) | 0,
      (to.x - origin.x) | 0,
      (to.y - origin.y) | 0,
      maxExpansions,
    );
    if (budget) budget.expansions += jumpSearch.expansions;
    if (goalNode === NO_PATH || goalNode === LIMIT_REACHED) return failureOf(goalNode);
    const { cells, length } = tracePath(jumpSearch.frontier, goalNode, packed, origin);
    return { ok: true, cells, length };
  } finally {
    jumpSearch.clear();
  }
}

/** The path that takes the least time between two of the ground's free nodes. */
export function cheapestPath(
  ground: Ground,
  nodes: PackedGrid,
  from: Cell,
  to: Cell,
  maxExpansions: number,
  budget?: Budget,
): { ok: true; cells: Cell[] } | PathFailure {
  if (ground.uniform || !ground.terrain)
    return shortestPath(nodes, TOP_LEFT, from, to, maxExpansions, budget);
  const cells = weightedSearch.run(ground, ground.terrain, nodes, from, to, maxExpansions);
  if (budget) budget.expansions += weightedSearch.expansions;
  return typeof cells === "number" ? failureOf(cells) : { ok: true, cells };
}

/**
 * Finds the reachable cells nearest to `target`, and gives what `routeTo` makes of them. That must fail if it
 * cannot reach the first. Cells count from the top-left one.
 */
export function routeToNearest<Found extends { readonly ok: true }>(
  packed: PackedGrid,
  walker: Cell,
  target: Cell,
  budget: Budget,
  routeTo: (goals: readonly Cell[], maxExpansions: number) => Found | PathFailure,
): Found | PathFailure {
  const attempt = (set: CellSet | undefined, maxExpansions: number): Found | PathFailure => {
    const goals = set ? nearestCells(packed, set, target, walker, budget) : [];
    return goals.length > 0 ? routeTo(goals, maxExpansions) : failureOf(LIMIT_REACHED);
  };
  if (!knownRegionAround(packed, walker)) {
    // The nearest free cell is usually reachable, and then it is the answer.
    const trial = attempt(freeCellsOf(packed), Math.min(TRIAL_EXPANSIONS, budget.maxExpansions));
    if (trial.ok) return trial;
  }
  return attempt(regionAround(packed, walker, budget), budget.maxExpansions);
}

function failureOf(code: number): PathFailure {
  return { ok: false, reason: code === NO_PATH ? "NoPath" : "SearchLimit" };
}
