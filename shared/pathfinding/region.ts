import type { Cell } from "../math/geometry.js";
import type { Budget } from "./budget.js";
import { bitAt, type PackedGrid } from "./packed-grid.js";

/** After a flood of more words than this, a new array is cheaper than wiping them one by one. */
const LARGE_FLOOD_WORDS = 1 << 15;

/** Some of a grid's cells, as bits laid out like its rows. */
export interface CellSet {
  readonly words: Int32Array;
  /** No cell lies outside these rows and columns. */
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

interface Region extends CellSet {
  readonly revision: number;
  /** The words that hold its bits, unless it is large. */
  readonly usedWords: readonly number[] | undefined;
  readonly complete: boolean;
}

/** One for each grid: a walker stays in its region from click to click. */
const lastRegions = new WeakMap<PackedGrid, Region>();

export function freeCellsOf({ words, width, height }: PackedGrid): CellSet {
  return { words, left: 0, top: 0, right: width - 1, bottom: height - 1 };
}

/** What `regionAround` would give, if that takes no work. */
export function knownRegionAround(grid: PackedGrid, { x, y }: Cell): CellSet | undefined {
  const region = lastRegions.get(grid);
  return region?.complete && region.revision === grid.revision && bitAt(region.words, grid.rowBit(x, y))
    ? region
    : undefined;
}

/** The cells that can be reached from a free cell, if the budget allows. The next call may overwrite them. */
export function regionAround(grid: PackedGrid, start: Cell, budget: Budget): CellSet | undefined {
  const known = knownRegionAround(grid, start);
  if (known) return known;
  const last = lastRegions.get(grid);
  const reached = last?.usedWords ? last.words : new Int32Array(grid.firstColumnWord);
  for (const index of last?.usedWords ?? []) reached[index] = 0;
  const region = flood(grid, start, reached, budget);
  lastRegions.set(grid, region);
  return region.complete ? region : undefined;
}

/** Fills a word at a time. With no corner cutting, diagonal steps reach nothing that straight ones do not. */
function flood(grid: PackedGrid, start: Cell, reached: Int32Array, budget: Budget): Region {
  const { words: free, wordsPerRow, firstRowWord, revision } = grid;
  const usedWords: number[] = [];
  let next: number[] = [];

  const reach = (index: number, bits: number): void => {
    const fresh = bits & free[index] & ~reached[index];
    if (fresh === 0) return;
    if (reached[index] === 0 && usedWords.length <= LARGE_FLOOD_WORDS) usedWords.push(index);
    reached[index] |= spreadAlongWord(fresh, free[index]);
    next.push(index);
  };

  const startBit = grid.rowBit(start.x, start.y);
  const { maxWords } = budget;
  let visits = 0;
  reach(startBit >> 5, 1 << startBit);
  while (next.length > 0 && visits + next.length <= maxWords) {
    const wave = next;
    next = [];
    visits += wave.length;
    for (const index of wave) {
      const bits = reached[index];
      reach(index - 1, bits << 31);
      reach(index + 1, bits >>> 31);
      reach(index - wordsPerRow, bits);
      reach(index + wordsPerRow, bits);
    }
  }
  budget.spendWords(visits);

  const complete = next.length === 0;
  if (usedWords.length > LARGE_FLOOD_WORDS) {
    return { ...freeCellsOf(grid), words: reached, revision, usedWords: undefined, complete };
  }
  let { x: left, y: top, x: right, y: bottom } = start;
  for (const index of usedWords) {
    const y = Math.floor((index - firstRowWord) / wordsPerRow);
    const x = (index - firstRowWord - y * wordsPerRow) << 5;
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, Math.min(x + 31, grid.width - 1));
    bottom = Math.max(bottom, y);
  }
  return { words: reached, left, top, right, bottom, revision, usedWords, complete };
}

/** Every run of free bits that holds a seed. */
export function spreadAlongWord(seeds: number, free: number): number {
  // Upwards, the carry of an addition runs through each seeded run.
  let bits = seeds | (((free + seeds) ^ free) & free);
  let passable = free;
  for (let shift = 1; shift < 32; shift <<= 1) {
    bits |= passable & (bits >>> shift);
    passable &= passable >>> shift;
  }
  return bits;
}
