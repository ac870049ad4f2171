import { Grid } from "../../../shared/map/grid.js";
import type { RuleCount } from "../draft.js";
import type { Extent } from "../scale.js";
import { onGridLine, type RunPainter } from "./raster.js";
import { boundsOf, type Shape } from "./shapes.js";

const BLOCKED = 1;

/** Counts the cells of one rule. Each rule in use at one time has its own bit in the cells. */
export interface WallRule {
  readonly rule: string;
  readonly bit: number;
  cells: number;
}

/** Collects blocked cells, and counts each once for every rule that blocks it. */
export class Walls {
  readonly byTileFlag: WallRule = { rule: "tiles with a true flag property", bit: 2, cells: 0 };
  readonly byTileShape: WallRule = { rule: "tiles with a collision shape", bit: 4, cells: 0 };
  readonly byObjectFlag: WallRule = { rule: "objects with a true flag property", bit: 16, cells: 0 };
  readonly byNoTile: WallRule = { rule: 'no tile, where walls are "ge_collide"', bit: 32, cells: 0 };
  readonly byNoWayIn: WallRule = { rule: 'tiles with an empty "enter_from"', bit: 128, cells: 0 };
  readonly byGame: WallRule = { rule: "wallFrom", bit: 64, cells: 0 };
  /** Whether some shape does not follow the edges of cells. */
  hasPartialShapes = false;
  readonly #layerRules: WallRule[] = [];
  readonly #grid: Grid;
  /** The stretch of cells that may carry the current layer's bit. */
  #touchedFrom = Number.POSITIVE_INFINITY;
  #touchedTo = -1;

  constructor({ width, height, origin }: Extent) {
    this.#grid = new Grid(width, height, undefined, origin);
  }

  /** Starts the count for a collision layer, which ends the previous layer's. */
  startLayer(rule: string): WallRule {
    const layerRule = { rule, bit: 8, cells: 0 };
    const { cells } = this.#grid;
    for (let index = this.#touchedFrom; index <= this.#touchedTo; index++) cells[index] &= ~layerRule.bit;
    this.#touchedFrom = Number.POSITIVE_INFINITY;
    this.#touchedTo = -1;
    this.#layerRules.push(layerRule);
    return layerRule;
  }

  noteShape({ kind, points }: Shape): void {
    if (kind === "point" || this.hasPartialShapes) return;
    const { left, top, right, bottom } = boundsOf(points);
    const isLine = kind === "line" || left === right || top === bottom;
    this.hasPartialShapes =
      isLine || points.some((point, index) => !onGridLine(point, points[(index + 1) % points.length]));
  }

  blockSquare(left: number, top: number, side: number, rule: WallRule): void {
    for (let y = top; y < top + side; y++) for (let x = left; x < left + side; x++) this.#block(x, y, rule);
  }

  freeSquare(left: number, top: number, side: number): void {
    const { cells, origin, width } = this.#grid;
    for (let y = top; y < top + side; y++) {
      const start = (y - origin.y) * width + left - origin.x;
      cells.fill(0, start, start + side);
    }
  }

  /** Whether a rule has blocked the cell so far. */
  has(x: number, y: number, rule: WallRule): boolean {
    const { cells, origin, width } = this.#grid;
    return (cells[(y - origin.y) * width + x - origin.x] & rule.bit) !== 0;
  }

  get isEmpty(): boolean {
    return this.#rules().every(({ cells }) => cells === 0);
  }

  painter(rule: WallRule): RunPainter {
    return (y, firstX, lastX) => {
      for (let x = firstX; x <= lastX; x++) this.#block(x, y, rule);
    };
  }

  #block(x: number, y: number, rule: WallRule): void {
    const { cells, origin, width } = this.#grid;
    const index = (y - origin.y) * width + x - origin.x;
    if (cells[index] & rule.bit) return;
    cells[index] |= rule.bit | BLOCKED;
    rule.cells++;
    if (index < this.#touchedFrom) this.#touchedFrom = index;
    if (index > this.#touchedTo) this.#touchedTo = index;
  }

  finish(): { grid: Grid; blockedBy: RuleCount[] } {
    const { cells } = this.#grid;
    for (let index = 0; index < cells.length; index++) cells[index] &= BLOCKED;
    return { grid: this.#grid, blockedBy: this.#rules().map(({ rule, cells }) => ({ rule, cells })) };
  }

  #rules(): WallRule[] {
    const others = [
      this.byTileFlag,
      this.byTileShape,
      this.byObjectFlag,
      this.byNoTile,
      this.byNoWayIn,
      this.byGame,
    ];
    return [...this.#layerRules, ...others.filter((rule) => rule.cells > 0)];
  }
}
