import type { GameMap } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import type { Sides } from "../../shared/map/sides.js";
import type { Cell } from "../../shared/math/geometry.js";
import { floodOverLedges, inDownhillOrder } from "./ledge-flood.js";

/** Free cells that can all be walked between, both ways. Corners cannot be cut, so only sides connect. */
export interface Area {
  readonly cells: number;
  /** Its first cell in reading order. */
  readonly first: Cell;
  /** The mean of its cells, which need not be one of them. */
  readonly middle: Cell;
}

type RunVisitor = (row: number, firstColumn: number, lastColumn: number) => void;

type CellTest = (x: number, y: number) => boolean;

type Ways = Pick<GameMap, "grid" | "sides">;

/**
 * How many areas there are, and the largest `keep` of them, largest first. Sizes and middles go by the cells that count.
 * Ledges part areas, and are none by themselves.
 */
export function walkableAreas(
  { grid, sides }: Ways,
  keep: number,
  counts?: CellTest,
): { count: number; largest: Area[] } {
  const { width, origin } = grid;
  const closed = grid.cells.slice();
  const largest: Area[] = [];
  let count = 0;
  for (const start of sides ? inDownhillOrder(grid, sides) : openCells(closed)) {
    if (closed[start]) continue;
    let first = start;
    let isLedge = sides !== undefined;
    let cells = 0;
    let columnSum = 0;
    let rowSum = 0;
    const add: RunVisitor = (row, firstColumn, lastColumn) => {
      const run = lastColumn - firstColumn + 1;
      cells += run;
      columnSum += (run * (firstColumn + lastColumn)) / 2;
      rowSum += run * row;
    };
    const addCounting: RunVisitor = (row, firstColumn, lastColumn) => {
      for (let column = firstColumn; column <= lastColumn; column++)
        if (counts?.(origin.x + column, origin.y + row)) add(row, column, column);
    };
    const visit = counts ? addCounting : add;
    if (sides) {
      floodOverLedges(closed, sides, start, "backwards", (index) => {
        first = Math.min(first, index);
        isLedge &&= sides.cells[index] !== 0;
        visit(Math.floor(index / width), index % width, index % width);
      });
    } else flood(closed, width, start, visit);
    if (isLedge) continue;
    count++;
    if (largest.length === keep && cells <= largest[keep - 1].cells) continue;
    largest.push({
      cells,
      first: { x: origin.x + (first % width), y: origin.y + Math.floor(first / width) },
      middle: { x: origin.x + Math.round(columnSum / cells), y: origin.y + Math.round(rowSum / cells) },
    });
    largest.sort((a, b) => b.cells - a.cells).splice(keep);
  }
  return { count, largest };
}

/** The cell of an area that suits and is nearest its middle, or else its first. */
export function cellNearMiddle({ grid, sides }: Ways, area: Area, suits: CellTest = () => true): Cell {
  const { width, origin } = grid;
  const middleColumn = area.middle.x - origin.x;
  const middleRow = area.middle.y - origin.y;
  const start = (area.first.y - origin.y) * width + area.first.x - origin.x;
  let nearest = area.first;
  let nearestSquared = Number.POSITIVE_INFINITY;
  const visit: RunVisitor = (row, firstColumn, lastColumn) => {
    const closest = Math.min(Math.max(middleColumn, firstColumn), lastColumn);
    for (let step = -1; step <= 1; step += 2) {
      for (let column = closest; column >= firstColumn && column <= lastColumn; column += step) {
        const squared = (column - middleColumn) ** 2 + (row - middleRow) ** 2;
        if (squared >= nearestSquared) break;
        if (!suits(origin.x + column, origin.y + row)) continue;
        nearestSquared = squared;
        nearest = { x: origin.x + column, y: origin.y + row };
      }
    }
  };
  if (sides) {
    // The area is what can be walked to and back from.
    const unreached = new Uint8Array(grid.cells.length).fill(1);
    floodOverLedges(grid.cells.slice(), sides, start, "forwards", (index) => {
      unreached[index] = 0;
    });
    floodOverLedges(unreached, sides, start, "backwards", (index) =>
      visit(Math.floor(index / width), index % width, index % width),
    );
  } else flood(grid.cells.slice(), width, start, visit);
  return nearest;
}

/** The free cells that can be walked to from some others. */
export class Reach {
  readonly #grid: Grid;
  readonly #sides: Sides | undefined;
  readonly #closed: Uint8Array;

  constructor(grid: Grid, sides?: Sides) {
    this.#grid = grid;
    this.#sides = sides;
    this.#closed = grid.cells.slice();
  }

  spreadFrom(cell: Cell): void {
    if (this.#grid.blocked(cell.x, cell.y)) return;
    if (this.#sides) floodOverLedges(this.#closed, this.#sides, this.#indexOf(cell), "forwards");
    else flood(this.#closed, this.#grid.width, this.#indexOf(cell), () => {});
  }

  /** How many free cells have not been reached. */
  get cellsLeft(): number {
    return this.#closed.reduce((count, closed) => count + Number(!closed), 0);
  }

  has(cell: Cell): boolean {
    return !this.#grid.blocked(cell.x, cell.y) && this.#closed[this.#indexOf(cell)] !== 0;
  }

  #indexOf({ x, y }: Cell): number {
    const { origin, width } = this.#grid;
    return (y - origin.y) * width + x - origin.x;
  }
}

function* openCells(closed: Uint8Array): Generator<number> {
  for (let index = closed.indexOf(0); index >= 0; index = closed.indexOf(0, index)) yield index;
}

/** Closes every cell connected to `start`, a run of a row at a time, which keeps the stack small. */
function flood(closed: Uint8Array, width: number, start: number, visit: RunVisitor): void {
  const pending = [start];
  const queueRuns = (from: number, to: number): void => {
    for (let index = from; index <= to; index++) {
      if (!closed[index] && (index === from || closed[index - 1])) pending.push(index);
    }
  };
  for (let seed = pending.pop(); seed !== undefined; seed = pending.pop()) {
    if (closed[seed]) continue;
    const rowStart = seed - (seed % width);
    let left = seed;
    let right = seed;
    closed[seed] = 1;
    while (left > rowStart && !closed[left - 1]) closed[--left] = 1;
    while (right < rowStart + width - 1 && !closed[right + 1]) closed[++right] = 1;
    visit(rowStart / width, left - rowStart, right - rowStart);
    if (rowStart > 0) queueRuns(left - width, right - width);
    if (rowStart + width < closed.length) queueRuns(left + width, right + width);
  }
}
