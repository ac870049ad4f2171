import type { Grid } from "../../shared/map/grid.js";
import type { Sides } from "../../shared/map/sides.js";
import { type Cell, cellCenter, type Point } from "../../shared/math/geometry.js";

/** Free cells that can all be walked between. Corners cannot be cut, so only sides connect. */
export interface Area {
  readonly cells: number;
  /** Its first cell in reading order. */
  readonly first: Cell;
  /** The mean of its cells, which need not be one of them. */
  readonly middle: Cell;
}

type RunVisitor = (row: number, firstColumn: number, lastColumn: number) => void;

type CellTest = (x: number, y: number) => boolean;

/** How many areas there are, and the largest `keep` of them, largest first. Sizes and middles go by the cells that count. */
export function walkableAreas(
  grid: Grid,
  keep: number,
  counts?: CellTest,
): { count: number; largest: Area[] } {
  const { width, origin } = grid;
  const closed = grid.cells.slice();
  const largest: Area[] = [];
  let count = 0;
  for (let start = closed.indexOf(0); start >= 0; start = closed.indexOf(0, start)) {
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
    flood(closed, width, start, counts ? addCounting : add);
    count++;
    if (largest.length === keep && cells <= largest[keep - 1].cells) continue;
    largest.push({
      cells,
      first: { x: origin.x + (start % width), y: origin.y + Math.floor(start / width) },
      middle: { x: origin.x + Math.round(columnSum / cells), y: origin.y + Math.round(rowSum / cells) },
    });
    largest.sort((a, b) => b.cells - a.cells).splice(keep);
  }
  return { count, largest };
}

/** The cell of an area that suits and is nearest its middle, or else its first. */
export function cellNearMiddle(grid: Grid, area: Area, suits: CellTest = () => true): Cell {
  const { width, origin } = grid;
  const middleColumn = area.middle.x - origin.x;
  const middleRow = area.middle.y - origin.y;
  const start = (area.first.y - origin.y) * width + area.first.x - origin.x;
  let nearest = area.first;
  let nearestSquared = Number.POSITIVE_INFINITY;
  flood(grid.cells.slice(), width, start, (row, firstColumn, lastColumn) => {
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
  });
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
    if (this.#sides) floodOverLedges(this.#closed, this.#sides, this.#indexOf(cell));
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

/** Closes every cell that can be walked to from `start`, crossing each side only the way that it allows. */
function floodOverLedges(closed: Uint8Array, sides: Sides, start: number): void {
  const { width, origin, cells: masks } = sides;
  const centerOf = (index: number): Point =>
    cellCenter(origin.x + (index % width), origin.y + Math.floor(index / width));
  let next = closed[start] ? [] : [start];
  closed[start] = 1;
  const step = (from: number, to: number): void => {
    if (closed[to] !== 0 || ((masks[from] || masks[to]) && sides.stop(centerOf(from), centerOf(to)))) return;
    closed[to] = 1;
    next.push(to);
  };
  while (next.length > 0) {
    const ring = next;
    next = [];
    for (const index of ring) {
      if (index % width > 0) step(index, index - 1);
      if (index % width < width - 1) step(index, index + 1);
      step(index, index - width);
      step(index, index + width);
    }
  }
}
