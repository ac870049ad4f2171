import type { Cell } from "../math/geometry.js";
import type { Budget } from "./budget.js";
import { highestBit, lowestBit, type PackedGrid } from "./packed-grid.js";
import type { CellSet } from "./region.js";

/** Keeps products finite for the farthest targets; a power of two, so it rounds nothing. */
const DISTANCE_SCALE = 2 ** -32;

/**
 * The cells of a set that are nearest to `target`, or none if the budget runs out. The set must include
 * `walker`. The one nearest the walker comes first, so a click on a thin wall stays on the walker's side of
 * it. All cells count from the grid's top-left one. The target may lie any distance outside, or halfway
 * between cells.
 */
export function nearestCells(
  grid: PackedGrid,
  set: CellSet,
  target: Cell,
  walker: Cell,
  budget: Budget,
): Cell[] {
  const centerX = Math.min(Math.max(target.x, set.left), set.right) | 0;
  const centerY = Math.min(Math.max(target.y, set.top), set.bottom) | 0;
  let nearest = [walker];

  const consider = (x: number, y: number): void => {
    const farther = fartherBy(target, x, y, nearest[0]);
    if (farther < 0) nearest = [{ x, y }];
    else if (farther > 0 || (x === walker.x && y === walker.y)) return;
    else if (fartherBy(walker, x, y, nearest[0]) < 0) nearest.unshift({ x, y });
    else nearest.push({ x, y });
  };

  const { maxWords } = budget;
  let wordsRead = 0;
  for (const step of [-1, 1]) {
    for (let y = step < 0 ? centerY : centerY + 1; y >= set.top && y <= set.bottom; y += step) {
      if (fartherBy(target, centerX, y, nearest[0]) > 0 || wordsRead > maxWords) break;
      const rowStart = grid.rowBit(0, y);
      const left = lastSetBit(set.words, rowStart + set.left, rowStart + centerX);
      const right = firstSetBit(set.words, rowStart + centerX + 1, rowStart + set.right);
      if (left >= 0) consider(left - rowStart, y);
      if (right >= 0) consider(right - rowStart, y);
      wordsRead +=
        1 + (((right < 0 ? rowStart + set.right : right) - Math.max(left, rowStart + set.left)) >> 5);
    }
  }
  budget.spendWords(wordsRead);
  return wordsRead > maxWords ? [] : nearest;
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
