import { bitAt, type PackedGrid } from "./packed-grid.js";

interface Region {
  readonly revision: number;
  readonly words: Int32Array;
}

/** One for each grid: a walker stays in its region from click to click. */
const lastRegions = new WeakMap<PackedGrid, Region>();

/** What `regionAround` would give, if that takes no work. */
export function knownRegionAround(grid: PackedGrid, x: number, y: number): Int32Array | undefined {
  const region = lastRegions.get(grid);
  return region?.revision === grid.revision && bitAt(region.words, grid.rowBit(x, y))
    ? region.words
    : undefined;
}

/** The cells that can be reached from a free cell, as bits laid out like the grid's rows. */
export function regionAround(grid: PackedGrid, x: number, y: number): Int32Array {
  const known = knownRegionAround(grid, x, y);
  if (known) return known;
  const words = flood(grid, grid.rowBit(x, y));
  lastRegions.set(grid, { revision: grid.revision, words });
  return words;
}

/** Fills a word at a time. With no corner cutting, diagonal steps reach nothing that straight ones do not. */
function flood(grid: PackedGrid, startBit: number): Int32Array {
  const { words: free, wordsPerRow, firstColumnWord: wordCount } = grid;
  const reached = new Int32Array(wordCount);
  // A ring in which each word waits at most once, so it cannot overflow.
  const queue = new Int32Array(wordCount);
  const queued = new Uint8Array(wordCount);
  let head = 0;
  let tail = 0;

  const reach = (index: number, bits: number): void => {
    const fresh = bits & free[index] & ~reached[index];
    if (fresh === 0) return;
    reached[index] |= fresh;
    if (queued[index]) return;
    queued[index] = 1;
    queue[tail] = index;
    tail = tail + 1 === wordCount ? 0 : tail + 1;
  };

  reach(startBit >> 5, 1 << startBit);
  while (head !== tail) {
    const index = queue[head];
    head = head + 1 === wordCount ? 0 : head + 1;
    queued[index] = 0;
    const bits = spreadAlongWord(reached[index], free[index]);
    reached[index] = bits;
    reach(index - 1, bits << 31);
    reach(index + 1, bits >>> 31);
    reach(index - wordsPerRow, bits);
    reach(index + wordsPerRow, bits);
  }
  return reached;
}

/** Every run of free bits that holds a seed. */
function spreadAlongWord(seeds: number, free: number): number {
  // Upwards, the carry of an addition runs through each seeded run.
  let bits = seeds | (((free + seeds) ^ free) & free);
  let passable = free;
  for (let shift = 1; shift < 32; shift <<= 1) {
    bits |= passable & (bits >>> shift);
    passable &= passable >>> shift;
  }
  return bits;
}
