import type { Grid } from "../../shared/map/grid.js";
import type { Sides } from "../../shared/map/sides.js";
import { cellCenter, type Point } from "../../shared/math/geometry.js";

// Cells are indices into a grid's `cells`.

const NEIGHBOURS = 4;

/** Closes and visits every open cell that can be walked to from `start`, or backwards, from which `start` can be. */
export function floodOverLedges(
  closed: Uint8Array,
  sides: Sides,
  start: number,
  way: "forwards" | "backwards",
  visit?: (index: number) => void,
): void {
  let next = closed[start] ? [] : [start];
  closed[start] = 1;
  while (next.length > 0) {
    const ring = next;
    next = [];
    for (const index of ring) {
      visit?.(index);
      for (let side = 0; side < NEIGHBOURS; side++) {
        const other = neighbour(sides, index, side);
        if (
          closed[other] ||
          !(way === "forwards" ? mayStep(sides, index, other) : mayStep(sides, other, index))
        )
          continue;
        closed[other] = 1;
        next.push(other);
      }
    }
  }
}

/**
 * The free cells, so that each area has a cell before all cells of the areas that it leads down to. A flood backwards from
 * each in turn then fills just its area (Kosaraju's algorithm).
 */
export function inDownhillOrder(grid: Grid, sides: Sides): Int32Array {
  /** 0 for a free cell that is not yet found, and then 1 more than the sides that have been tried. */
  const tried = grid.cells.slice();
  // The search's stack grows from the front, and the finished cells from the back.
  const cells = new Int32Array(tried.length);
  let finished = cells.length;
  for (let start = tried.indexOf(0); start >= 0; start = tried.indexOf(0, start)) {
    cells[0] = start;
    tried[start] = 1;
    for (let top = 0; top >= 0; ) {
      const index = cells[top];
      if (tried[index] > NEIGHBOURS) {
        cells[--finished] = index;
        top--;
        continue;
      }
      const other = neighbour(sides, index, tried[index]++ - 1);
      if (tried[other] || !mayStep(sides, index, other)) continue;
      tried[other] = 1;
      cells[++top] = other;
    }
  }
  return cells.subarray(finished);
}

/** At the map's edge, the cell itself. */
function neighbour({ width, cells }: Sides, index: number, side: number): number {
  if (side === 0) return index % width > 0 ? index - 1 : index;
  if (side === 1) return index % width < width - 1 ? index + 1 : index;
  const other = side === 2 ? index - width : index + width;
  return other >= 0 && other < cells.length ? other : index;
}

function mayStep(sides: Sides, from: number, to: number): boolean {
  return !(sides.cells[from] || sides.cells[to]) || !sides.stop(centerOf(sides, from), centerOf(sides, to));
}

function centerOf({ width, origin }: Sides, index: number): Point {
  return cellCenter(origin.x + (index % width), origin.y + Math.floor(index / width));
}
