import type { Ground } from "../map/ground.js";
import type { Cell } from "../math/geometry.js";
import { Frontier, NO_CORRIDOR, NO_NODE } from "./frontier.js";
import { LIMIT_REACHED, NO_PATH } from "./jump-search.js";
import { FIRST_DIAGONAL, STEP_X, STEP_Y } from "./moves.js";
import { bitAt, type PackedGrid } from "./packed-grid.js";

const CELLS_PER_EXPANSION = 8;

/** A* over every node, for ground whose cells differ in cost. */
export class WeightedSearch {
  private readonly frontier = new Frontier();
  /** How many the latest search used. */
  expansions = 0;

  /** Gives the nodes of the cheapest path, `NO_PATH` or `LIMIT_REACHED`. Both ends must be free nodes. */
  run(ground: Ground, nodes: PackedGrid, from: Cell, to: Cell, maxExpansions: number): Cell[] | number {
    const { frontier } = this;
    const { origin } = ground.grid;
    const free = (x: number, y: number): number => bitAt(nodes.words, nodes.rowBit(x, y));
    const slowness = (x: number, y: number): number => 1 / ground.factorAt(origin.x + x, origin.y + y);
    frontier.clear();
    this.expansions = 0;
    frontier.offer(from.x, from.y, NO_NODE, 0, 0, NO_CORRIDOR, 0);
    for (let node = frontier.takeBest(), taken = 0; node !== NO_NODE; node = frontier.takeBest()) {
      const x = frontier.x[node];
      const y = frontier.y[node];
      if (x === to.x && y === to.y) {
        const path: Cell[] = [];
        for (let at = node; at !== NO_NODE; at = frontier.parent[at])
          path.push({ x: frontier.x[at], y: frontier.y[at] });
        return path.reverse();
      }
      if (taken++ % CELLS_PER_EXPANSION === 0 && !(this.expansions++ < maxExpansions)) return LIMIT_REACHED;
      for (let direction = 0; direction < 8; direction++) {
        const nextX = x + STEP_X[direction];
        const nextY = y + STEP_Y[direction];
        if (!(free(nextX, nextY) & free(x, nextY) & free(nextX, y))) continue;
        const perCell =
          ground.bodyCells % 2 === 1
            ? (slowness(x, y) + slowness(nextX, nextY)) / 2
            : slowness(Math.min(x, nextX), Math.min(y, nextY));
        const cost = frontier.cost[node] + perCell * (direction < FIRST_DIAGONAL ? 1 : Math.SQRT2);
        const across = Math.abs(nextX - to.x);
        const down = Math.abs(nextY - to.y);
        const remaining = (across + down + (Math.SQRT2 - 2) * Math.min(across, down)) / ground.maxFactor;
        frontier.offer(nextX, nextY, node, cost, 0, NO_CORRIDOR, cost + remaining);
      }
    }
    return NO_PATH;
  }
}
