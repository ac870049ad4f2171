import { type Cell, GRID_SIZE, type Point } from "../math/geometry.js";
import type { PackedGrid } from "./packed-grid.js";

/** A rectangle's right and bottom edges belong to the next cells, so a line may run along them. */
const FAR_EDGE_UNITS = 1e-7;

/** Cells, with the top-left one at `x, y`. */
export interface CellRectangle extends Cell {
  readonly width: number;
  readonly height: number;
}

export function holds({ x, y, width, height }: CellRectangle, cell: Cell): boolean {
  return cell.x >= x && cell.y >= y && cell.x < x + width && cell.y < y + height;
}

/** Whether a segment, in units, enters one of the rectangles. */
export function entersAny(rectangles: readonly CellRectangle[], from: Point, to: Point): boolean {
  return rectangles.some(({ x, y, width, height }) => {
    const left = x * GRID_SIZE;
    const top = y * GRID_SIZE;
    const right = (x + width) * GRID_SIZE - FAR_EDGE_UNITS;
    const bottom = (y + height) * GRID_SIZE - FAR_EDGE_UNITS;
    if (Math.max(from.x, to.x) < left || Math.min(from.x, to.x) > right) return false;
    if (Math.max(from.y, to.y) < top || Math.min(from.y, to.y) > bottom) return false;
    const side = (cornerX: number, cornerY: number): number =>
      Math.sign((to.x - from.x) * (cornerY - from.y) - (to.y - from.y) * (cornerX - from.x));
    return Math.abs(side(left, top) + side(right, top) + side(left, bottom) + side(right, bottom)) < 4;
  });
}

/** Runs a search with the rectangles' nodes blocked. Putting their words back is cheaper than a copy of the grid. */
export function withoutNodes<Result>(
  nodes: PackedGrid,
  origin: Cell,
  rectangles: readonly CellRectangle[],
  search: () => Result,
): Result {
  const { words } = nodes;
  const saved = new Map<number, number>();
  const clear = (firstBit: number, endBit: number): void => {
    for (let bit = firstBit; bit < endBit; bit = (bit | 31) + 1) {
      const index = bit >> 5;
      if (!saved.has(index)) saved.set(index, words[index]);
      words[index] &= ~(-1 << bit) | (endBit >> 5 === index ? -1 << endBit : 0);
    }
  };
  try {
    for (const { x, y, width, height } of rectangles) {
      const left = Math.max(x - origin.x, 0);
      const top = Math.max(y - origin.y, 0);
      const right = Math.min(x - origin.x + width, nodes.width);
      const bottom = Math.min(y - origin.y + height, nodes.height);
      for (let row = top; row < bottom; row++) clear(nodes.rowBit(left, row), nodes.rowBit(right, row));
      for (let column = left; column < right; column++) {
        clear(nodes.columnBit(column, top), nodes.columnBit(column, bottom));
      }
    }
    return search();
  } finally {
    for (const [index, word] of saved) words[index] = word;
  }
}
