import type { Ground } from "../../shared/map/ground.js";
import { canWalk, lineBlocked, pointBlocked } from "../../shared/map/line.js";
import { type Cell, distance, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import { type CellRectangle, entersAny, withoutNodes } from "../../shared/pathfinding/avoid.js";
import { Budget } from "../../shared/pathfinding/budget.js";
import { type Lattice, latticeOf, nearestNode } from "../../shared/pathfinding/lattice.js";
import { allFree, type PackedGrid, packedGridOf } from "../../shared/pathfinding/packed-grid.js";
import { detour } from "../../shared/pathfinding/plan-walk.js";
import { type Region, RegionGraph } from "../../shared/pathfinding/region-graph.js";
import { WalkSearch } from "../../shared/pathfinding/walk-search.js";
import { type Job, type PlanningBudget, WORK } from "./budget.js";

/** A longer path is walked in pieces, which bounds the work of smoothing it. */
const MAX_ROUTE_NODES = 192;
export const MAX_ROUTE_UNITS = MAX_ROUTE_NODES * GRID_SIZE;
/** On a hop this short, looking for a road to the side is not worth a search. */
const SHORT_HOP_UNITS = 8 * GRID_SIZE;
/** More than the distance at which a line grazes a wall. */
const CLEARANCE_UNITS = 1e-3;
const DETOUR_EXPANSIONS = 4_000;
/** An expansion scans to the next wall, so on a larger map it takes longer. */
const CELLS_PER_EXTRA_WORK = 1024;
/** The first rows of blocks are packed by code that may not be compiled yet. */
const SLOW_FIRST_ROWS = 7;

const graphs = new WeakMap<Lattice, RegionGraph>();

/** Answers the planner's questions about one ground, and counts the work. Run `prepare` first. */
export class Navigator {
  readonly ground: Ground;
  readonly #budget: PlanningBudget;
  readonly #lattice: Lattice;
  #graph: RegionGraph | undefined;
  #cells: PackedGrid | undefined;
  #revision = -1;
  #packedRows = 0;

  constructor(ground: Ground, budget: PlanningBudget) {
    this.ground = ground;
    this.#budget = budget;
    this.#lattice = latticeOf(ground);
  }

  get ready(): boolean {
    return this.#graph !== undefined;
  }

  get graph(): RegionGraph {
    this.#takeUpChanges();
    return this.#graph as RegionGraph;
  }

  *prepare(): Job {
    const lattice = this.#lattice;
    while (!lattice.ready) {
      lattice.packMore();
      this.#budget.spendOnPacking(
        WORK.packing * this.ground.grid.width * Math.max(SLOW_FIRST_ROWS - this.#packedRows++, 1),
      );
      if (this.#budget.exhausted) yield;
    }
    this.#graph = graphs.get(lattice) ?? new RegionGraph(lattice);
    graphs.set(lattice, this.#graph);
  }

  regionOf(point: Point): Region | undefined {
    const { graph } = this;
    return graph.hasRegions ? graph.regionAt(nearestNode(this.ground, point)) : undefined;
  }

  fits(point: Point): boolean {
    if (this.#bodyIsInTheOpen(point, point)) return true;
    this.#budget.spend(WORK.lineCell);
    return !pointBlocked(this.ground, point);
  }

  canWalk(from: Point, to: Point): boolean {
    if (this.#bodyIsInTheOpen(from, to)) return true;
    this.#spendOnLine(from, to, 2 * this.ground.bodyCells);
    return canWalk(this.ground, from, to);
  }

  /** Only the map's walls count: one can shoot across water. */
  hasClearLine(from: Point, to: Point): boolean {
    if (this.#isInTheOpen(from, to, 0)) return true;
    this.#spendOnLine(from, to, 1);
    return !lineBlocked(this.ground.grid, from, to);
  }

  /** Whether the straight line can be walked, and no search would find much better. */
  isDirect(from: Point, to: Point): boolean {
    const { ground } = this;
    const units = distance(from, to);
    if (units > MAX_ROUTE_UNITS || !this.canWalk(from, to)) return false;
    if (ground.uniform) return true;
    this.#spendOnLine(from, to, 1);
    const stretches = ground.stretches(from, to);
    return units <= SHORT_HOP_UNITS
      ? stretches.length <= 1 || stretches.every(({ factor }) => factor >= 1)
      : stretches.every(({ factor }) => factor === ground.maxFactor);
  }

  /** The corners of a route, or of its beginning if it is long. The search keeps out of `fence`, which no route to `to` needs. */
  search(
    from: Point,
    to: Point,
    maxExpansions: number,
    fence: readonly CellRectangle[] = [],
  ): Point[] | undefined {
    const nodes = this.#lattice.current();
    const budget = new Budget(maxExpansions);
    const search = new WalkSearch(this.ground, nodes, budget);
    const run = () => search.between(from, to, maxExpansions, MAX_ROUTE_NODES);
    const route = fence.length > 0 ? withoutNodes(nodes, { x: 0, y: 0 }, fence, run) : run();
    this.#spendOnSearch(budget.expansions, search.smoothedPoints);
    return route.ok ? route.corners : undefined;
  }

  /** The same route if it enters no rectangle, or if no way round them is found. */
  goRound(from: Point, corners: Point[], rectangles: readonly CellRectangle[]): Point[] {
    const last = corners[corners.length - 1];
    const avoid = rectangles.filter(
      (area) => !entersAny([area], from, from) && !entersAny([area], last, last),
    );
    const budget = new Budget(DETOUR_EXPANSIONS);
    const other = detour(this.ground, from, corners, avoid, budget);
    this.#spendOnSearch(budget.expansions, other ? distance(from, last) / GRID_SIZE : 0);
    return other ?? corners;
  }

  #takeUpChanges(): void {
    const { grid } = this.ground;
    if (this.#revision === grid.revision) return;
    this.#revision = grid.revision;
    this.#cells = packedGridOf(grid);
    this.#graph?.update();
  }

  #bodyIsInTheOpen(from: Point, to: Point): boolean {
    return !this.ground.hasTerrainWalls && this.#isInTheOpen(from, to, this.ground.bodyRadius);
  }

  #isInTheOpen(from: Point, to: Point, radius: number): boolean {
    this.#takeUpChanges();
    this.#budget.spend(WORK.look / 2);
    return isInTheOpen(this.#cells as PackedGrid, this.ground.grid.origin, from, to, radius);
  }

  #spendOnLine(from: Point, to: Point, width: number): void {
    this.#budget.spend((WORK.lineCell * width * (1 + distance(from, to) / GRID_SIZE)) / 4);
  }

  #spendOnSearch(expansions: number, smoothedPoints: number): void {
    const { width, height } = this.ground.grid;
    const perExpansion = WORK.expansion + Math.max(width, height) / CELLS_PER_EXTRA_WORK;
    this.#budget.spend(WORK.setUp + expansions * perExpansion + smoothedPoints * WORK.smoothing);
  }
}

/** Whether the box round a short line has no wall, which takes a tenth of the time of a line test. */
export function isInTheOpen(
  cells: PackedGrid,
  origin: Cell,
  from: Point,
  to: Point,
  radius: number,
): boolean {
  const reach = radius + CLEARANCE_UNITS;
  return allFree(
    cells,
    Math.floor((Math.min(from.x, to.x) - reach) / GRID_SIZE) - origin.x,
    Math.floor((Math.min(from.y, to.y) - reach) / GRID_SIZE) - origin.y,
    Math.floor((Math.max(from.x, to.x) + reach) / GRID_SIZE) - origin.x,
    Math.floor((Math.max(from.y, to.y) + reach) / GRID_SIZE) - origin.y,
  );
}
