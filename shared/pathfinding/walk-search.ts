import type { Ground } from "../map/ground.js";
import { canWalk } from "../map/line.js";
import { type Cell, distance, type Point, samePlace } from "../math/geometry.js";
import { type CellRectangle, entersAny } from "./avoid.js";
import type { Budget } from "./budget.js";
import { nearestNode, nodePoint } from "./lattice.js";
import { bitAt, type PackedGrid } from "./packed-grid.js";
import { cheapestPath, type PathFailure } from "./search.js";
import { COST_SLACK, smoothByCost } from "./smooth.js";

export interface Corners {
  readonly ok: true;
  /** Without the start, and never empty. */
  readonly corners: Point[];
}

export function routeCost(ground: Ground, from: Point, corners: readonly Point[]): number {
  return corners.reduce((sum, corner, index) => sum + ground.cost(corners[index - 1] ?? from, corner), 0);
}

/** Joins positions at which a body fits, by way of the nodes of its lattice. */
export class WalkSearch {
  /** How many points its paths have had, which is the measure of the work that is not expansions. */
  smoothedPoints = 0;
  readonly #ground: Ground;
  readonly #nodes: PackedGrid;
  readonly #budget: Budget;
  readonly #avoid: readonly CellRectangle[];

  /** The nodes of the rectangles in `avoid` must be blocked. */
  constructor(ground: Ground, nodes: PackedGrid, budget: Budget, avoid: readonly CellRectangle[] = []) {
    this.#ground = ground;
    this.#nodes = nodes;
    this.#budget = budget;
    this.#avoid = avoid;
  }

  /** Of a path with more than `maxNodes`, it gives only the beginning. */
  between(from: Point, to: Point, maxExpansions: number, maxNodes = Infinity): Corners | PathFailure {
    const ground = this.#ground;
    const leastCost = distance(from, to) / ground.maxFactor;
    if (this.#isOpen(from, to) && ground.cost(from, to) <= leastCost * COST_SLACK) {
      return { ok: true, corners: [to] };
    }
    const start = this.#nodeBeside(from, to);
    const goal = this.#nodeBeside(to, from);
    if (!start || !goal) return { ok: false, reason: "NoPath" };
    const path = cheapestPath(ground, this.#nodes, start, goal, maxExpansions, this.#budget);
    if (!path.ok) return path;

    const points = [
      ...this.#wayToNode(from, start),
      ...path.cells.slice(0, maxNodes).map((node) => nodePoint(ground, node)),
      ...(path.cells.length > maxNodes ? [] : this.#wayToNode(to, goal).reverse()),
    ];
    this.smoothedPoints += points.length;
    const smoothed = smoothByCost(
      points,
      (a, b) => ground.cost(a, b),
      (a, b) => this.#isOpen(a, b),
    );
    return { ok: true, corners: smoothed.length > 1 ? smoothed.slice(1) : [to] };
  }

  #isOpen(from: Point, to: Point): boolean {
    return canWalk(this.#ground, from, to) && !entersAny(this.#avoid, from, to);
  }

  /** The nearest node, or the best of its neighbours where the point lies between nodes or that one is avoided. */
  #nodeBeside(point: Point, towards: Point): Cell | undefined {
    const ground = this.#ground;
    const nearest = nearestNode(ground, point);
    const at = nodePoint(ground, nearest);
    const isFree = ({ x, y }: Cell): boolean => bitAt(this.#nodes.words, this.#nodes.rowBit(x, y)) === 1;
    if (ground.bodyCells % 2 === 1 || samePlace(at, point)) return isFree(nearest) ? nearest : undefined;

    const otherX = nearest.x + Math.sign(point.x - at.x);
    const otherY = nearest.y + Math.sign(point.y - at.y);
    const detour = (node: Cell): number =>
      distance(point, nodePoint(ground, node)) + distance(nodePoint(ground, node), towards);
    const [best] = [
      nearest,
      { x: otherX, y: nearest.y },
      { x: nearest.x, y: otherY },
      { x: otherX, y: otherY },
    ]
      .filter((node) => isFree(node) && this.#isOpen(point, nodePoint(ground, node)))
      .sort((one, other) => detour(one) - detour(other));
    return best ?? (isFree(nearest) ? nearest : undefined);
  }

  /** The points before the node. A body that all but fills its gap can move only along the axes. */
  #wayToNode(point: Point, node: Cell): Point[] {
    const at = nodePoint(this.#ground, node);
    if (samePlace(point, at)) return [];
    return canWalk(this.#ground, point, at) ? [point] : [point, { x: at.x, y: point.y }];
  }
}
