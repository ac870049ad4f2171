import type { Ground } from "../map/ground.js";
import { cellsUnder, type HeldCost, heldWalls, PAUSED_COST } from "../map/held-cells.js";
import { canWalk, lineBlocked } from "../map/line.js";
import { stepTowards } from "../map/steps.js";
import { type Cell, cellOf, distance, GRID_SIZE, type Point, samePlace } from "../math/geometry.js";
import { type CellRectangle, entersAny, holds } from "./avoid.js";
import type { Budget } from "./budget.js";
import { type CellPath, type CellSearch, pointOfCell, searchCells } from "./cell-search.js";
import { smoothByCost } from "./smooth.js";

/** What a search for a way round portals and holders may use, beyond twice what the direct one took. */
const DETOUR_EXPANSIONS = 20_000;
/** A line keeps this far from a held cell, so that a request that starts a little late misses it too. */
const HELD_CLEARANCE_UNITS = 1;

/** What a route would rather not pass. */
export interface Obstacles {
  /** The route's centre line stays out of these if there is a way, unless they hold its start or its goal. */
  readonly avoid?: readonly CellRectangle[];
  /** The route goes round held cells where that costs less than their holders do. */
  readonly held?: HeldCost;
}

/** The part of a route before its first held cell. */
export interface HeldUp {
  readonly corners: Point[];
  readonly next: Point;
  /** Whether all the rest is held by someone who stands, so that this is as near as it gets. */
  readonly atGoal: boolean;
}

/** Turns paths of cells into routes, for a body that starts at one point. */
export class CellRouter {
  readonly start: Cell;
  readonly #ground: Ground;
  readonly #from: Point;
  readonly #obstacles: Obstacles;

  /** With steps, `from` is a centre. */
  constructor(ground: Ground, from: Point, obstacles: Obstacles) {
    this.#ground = ground;
    this.#from = from;
    this.#obstacles = obstacles;
    const own = cellOf(from);
    const around = [
      own,
      ...cellsUnder({ x: (own.x + 1) * GRID_SIZE, y: (own.y + 1) * GRID_SIZE }, 1).slice(1),
    ];
    const isOpen = (cell: Cell): boolean => canWalk(ground, from, pointOfCell(ground, cell));
    this.start = (!ground.steps && ground.bodyCells % 2 === 0 && around.find(isOpen)) || own;
  }

  /** The cost of whoever holds what the body would cover on a cell, apart from what it is in already. */
  readonly heldCostAt = (x: number, y: number): number => {
    const { held } = this.#obstacles;
    const ground = this.#ground;
    if (!held || ground.steps) return held?.(x, y) ?? 0;
    const walls = heldWalls((...cell) => held(...cell) > 0, ground.bodyRadius, this.#from);
    const touched = cellsUnder(pointOfCell(ground, { x, y }), ground.bodyRadius + 1e-6);
    return Math.max(...touched.map((cell) => (walls.blocked(cell.x, cell.y) ? held(cell.x, cell.y) : 0)));
  };

  /** The same end by another way, if this path meets an obstacle and a better one is found. */
  goRound(path: CellPath, budget: Budget, detourExpansions = DETOUR_EXPANSIONS): Cell[] {
    const { cells } = path;
    const end = cells[cells.length - 1];
    const avoid = this.#avoided(end);
    const isAvoided = (x: number, y: number): boolean => avoid.some((area) => holds(area, { x, y }));
    const meets = this.#firstHeld(cells) > 0 || cells.some(({ x, y }) => isAvoided(x, y));
    if (!meets) return cells;

    const search = (avoids: boolean, mostCost: number): CellPath => {
      const toll: CellSearch["toll"] = (x, y) => {
        if (x === end.x && y === end.y) return 0;
        return avoids && isAvoided(x, y)
          ? Number.POSITIVE_INFINITY
          : Math.min(this.heldCostAt(x, y), mostCost);
      };
      const found = searchCells({
        ground: this.#ground,
        from: this.start,
        towards: end,
        miss: (x, y) => (x === end.x && y === end.y ? 0 : 1),
        toll,
        maxExpansions: Math.min(2 * path.expansions + detourExpansions, budget.maxExpansions),
      });
      budget.expansions += found.expansions;
      return found;
    };
    const { held } = this.#obstacles;
    let other = search(true, Number.POSITIVE_INFINITY);
    if (held && other.outcome === "limit") other = search(true, PAUSED_COST);
    if (held && other.outcome !== "found" && avoid.length > 0) other = search(false, PAUSED_COST);
    return other.outcome === "found" ? other.cells : cells;
  }

  /** Never empty. Without steps it goes on to `end`, if it can. */
  cornersOf(cells: readonly Cell[], end?: Point): Point[] {
    const ground = this.#ground;
    const points = cells.map((cell) => pointOfCell(ground, cell));
    if (ground.steps) {
      const goesStraightOn = (index: number): boolean =>
        samePlace(
          stepTowards(points[index - 1], points[index]),
          stepTowards(points[index], points[index + 1]),
        );
      return points.filter(
        (_, index) => index === points.length - 1 || (index > 0 && !goesStraightOn(index)),
      );
    }
    const from = this.#from;
    const { held } = this.#obstacles;
    const walls = heldWalls((x, y) => (held?.(x, y) ?? 0) > 0, ground.bodyRadius, from);
    const widened = { ...walls, bodyRadius: ground.bodyRadius + HELD_CLEARANCE_UNITS };
    const avoid = this.#avoided(cells[cells.length - 1]);
    const last = points[points.length - 1];
    if (end && distance(last, end) <= GRID_SIZE * Math.SQRT2 && canWalk(ground, last, end)) points.push(end);
    if (!canWalk(ground, from, points[0])) return [from];
    return smoothByCost(
      [from, ...points],
      (one, other) => ground.cost(one, other),
      (one, other) =>
        canWalk(ground, one, other) &&
        !entersAny(avoid, one, other) &&
        !(held && lineBlocked(widened, one, other)),
    ).slice(1);
  }

  heldUp(cells: readonly Cell[]): HeldUp | undefined {
    const index = this.#firstHeld(cells);
    if (index < 0) return undefined;
    return {
      corners: index === 1 && !this.#ground.steps ? [this.#from] : this.cornersOf(cells.slice(0, index)),
      next: pointOfCell(this.#ground, cells[index]),
      atGoal: cells.slice(index).every(({ x, y }) => this.heldCostAt(x, y) >= PAUSED_COST),
    };
  }

  #firstHeld(cells: readonly Cell[]): number {
    if (!this.#obstacles.held) return -1;
    const cost = this.heldCostAt;
    return cells.findIndex(({ x, y }, index) => {
      const before = cells[index - 1];
      const isDiagonal = before && before.x !== x && before.y !== y;
      return before && cost(x, y) + (isDiagonal ? cost(before.x, y) + cost(x, before.y) : 0) > 0;
    });
  }

  #avoided(end: Cell): CellRectangle[] {
    return (this.#obstacles.avoid ?? []).filter((area) => !holds(area, this.start) && !holds(area, end));
  }
}
