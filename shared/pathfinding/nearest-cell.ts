import type { Cell } from "../math/geometry.js";
import { highestBit, lowestBit, type PackedGrid } from "./packed-grid.js";

/** Keeps products finite for the farthest targets; a power of two, so it rounds nothing. */
const DISTANCE_SCALE = 2 ** -32;

/**
 * The cell nearest to `target` among the set bits of `rows`, which must include `walker`. Ties go to the
 * one nearest the walker, so a click on a thin wall stays on the walker's side of it. All cells count
 * from the grid's top-left one, and the target may lie any distance outside.
 */
export function nearestCell(grid: PackedGrid, rows: Int32Array, target: Cell, walker: Cell): Cell {
  const centerX = Math.min(Math.max(target.x, 0), grid.width - 1) | 0;
  const centerY = Math.min(Math.max(target.y, 0), grid.height - 1) | 0;
  let best = walker;

  const consider = (x: number, y: number): void => {
    if ((fartherBy(target, x, y, best) || fartherBy(walker, x, y, best)) < 0) best = { x, y };
  };

  for (const step of [-1, 1]) {
    for (let y = step < 0 ? centerY : centerY + 1; y >= 0 && y < grid.height; y += step) {
      if (fartherBy(target, centerX, y, best) > 0) break;
      const rowStart = grid.rowBit(0, y);
      const left = lastSetBit(rows, rowStart, rowStart + centerX);
      const right = firstSetBit(rows, rowStart + centerX, rowStart + grid.width - 1);
      if (left >= 0) consider(left - rowStart, y);
      if (right >= 0) consider(right - rowStart, y);
    }
  }
  return best;
}

/** Positive when (x, y) is farther from `target` than `rival`. Squaring far distances would lose the gap. */
function fartherBy(target: Cell, x: number, y: number, rival: Cell): number {
  return (
    (x - rival.x) * (((x + rival.x) / 2 - target.x) * DISTANCE_SCALE) +
    (y - rival.y) * (((y + rival.y) / 2 - target.y) * DISTANCE_SCALE)
  );
}

/** From `low` to the end of the word that holds `high`; -1 when there is none. */
function firstSetBit(words: Int32Array, low: number, high: number): number {
  for (let index = low >> 5, wanted = -1 << low; index <= high >> 5; index++, wanted = -1) {
    if (words[index] & wanted) return (index << 5) + lowestBit(words[index] & wanted);
  }
  return -1;
}

/** From `high` down to the start of the word that holds `low`; -1 when there is none. */
function lastSetBit(words: Int32Array, low: number, high: number): number {
  for (let index = high >> 5, wanted = ~(-2 << high); index >= low >> 5; index--, wanted = -1) {
    if (words[index] & wanted) return (index << 5) + highestBit(words[index] & wanted);
  }
  return -1;
}
