import PF from "pathfinding";
import type { Grid } from "../../../shared/map/grid.js";
import { findPath } from "../../../shared/pathfinding/find-path.js";
import type { Scenario } from "./scenario-files.js";

export const OUR_FINDER = "findPath";

const OPTIONS = { diagonalMovement: PF.DiagonalMovement.OnlyWhenNoObstacles, heuristic: PF.Heuristic.octile };

const PACKAGE_FINDERS: Record<string, () => PF.Finder> = {
  JumpPoint: () => PF.JumpPointFinder(OPTIONS),
  AStar: () => new PF.AStarFinder(OPTIONS),
  Dijkstra: () => new PF.DijkstraFinder(OPTIONS),
  BiAStar: () => new PF.BiAStarFinder(OPTIONS),
  BiDijkstra: () => new PF.BiDijkstraFinder(OPTIONS),
};

export const PACKAGE_FINDER_NAMES = Object.keys(PACKAGE_FINDERS);

export interface TimedSearch {
  readonly elapsedMs: number;
  /** NaN when no path was found. */
  readonly lengthCells: number;
}

/** The marks that the package's finders leave on a grid, which is why its users clone one for each search. */
const UNVISITED = { g: 0, h: 0, f: 0, opened: false, closed: false, parent: null };
type MarkedNode = PF.Node & typeof UNVISITED;

/** Times only the search, which for every finder ends in a list of all the path's cells. */
export function timedFinder(name: string, grid: Grid): (scenario: Scenario) => TimedSearch {
  const packageGrid = new PF.Grid(grid.width, grid.height);
  const freeNodes: MarkedNode[] = [];
  grid.cells.forEach((blocked: number, index: number): void => {
    const node = Object.assign(
      packageGrid.getNodeAt(index % grid.width, Math.floor(index / grid.width)),
      UNVISITED,
    );
    if (blocked) node.walkable = false;
    else freeNodes.push(node);
  });
  const finder = name === OUR_FINDER ? undefined : PACKAGE_FINDERS[name]();

  return ({ from, to }: Scenario): TimedSearch => {
    // Wiping leaves no garbage to collect on the package's time, as cloning would. It also cools the
    // processor's caches, so it comes before our searches too.
    wipeMarks(freeNodes);
    const startMs = performance.now();
    if (!finder) {
      const path = findPath(grid, from, to);
      return { elapsedMs: performance.now() - startMs, lengthCells: path.ok ? path.length : Number.NaN };
    }
    const points = finder.findPath(from.x, from.y, to.x, to.y, packageGrid);
    return { elapsedMs: performance.now() - startMs, lengthCells: lengthOf(points) };
  };
}

function wipeMarks(nodes: readonly MarkedNode[]): void {
  for (const node of nodes) {
    node.g = node.h = node.f = 0;
    node.opened = node.closed = false;
    node.parent = null;
  }
}

function lengthOf(points: readonly number[][]): number {
  let total = points.length > 0 ? 0 : Number.NaN;
  for (let index = 1; index < points.length; index++) {
    const [x, y] = points[index];
    const [lastX, lastY] = points[index - 1];
    total += Math.sqrt((x - lastX) ** 2 + (y - lastY) ** 2);
  }
  return total;
}
