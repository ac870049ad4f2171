import { BLOCK_CELLS, type Grid } from "../map/grid.js";

/**
 * A grid's free cells as set bits, stored by row and again by column, so that a search reads 32 cells at
 * once in either direction. Coordinates count from the top-left cell. Each line ends in at least one
 * blocked bit and blocked lines surround the map, so no scan needs a bounds check.
 */
export class PackedGrid {
  readonly width: number = 0;
  readonly height: number = 0;
  readonly wordsPerRow: number = 0;
  readonly wordsPerColumn: number = 0;
  readonly firstRowWord: number = 0;
  readonly firstColumnWord: number = 0;
  /** Copies of one grid share these until their cells change, so do not keep them past a change. */
  words: Int32Array;
  /** The grid revision that the bits show. */
  revision = -1;
  /** How far the first packing has come. */
  packedRows = 0;

  /** One that will `share` another's words needs none of its own. */
  constructor(width: number, height: number, share = false) {
    this.width = width;
    this.height = height;
    this.wordsPerRow = (width >> 5) + 1;
    this.wordsPerColumn = (height >> 5) + 1;
    this.firstRowWord = this.wordsPerRow + 1;
    this.firstColumnWord = this.firstRowWord + (height + 1) * this.wordsPerRow + this.wordsPerColumn + 1;
    this.words = new Int32Array(share ? 0 : this.firstColumnWord + (width + 1) * this.wordsPerColumn);
  }

  /** The cell's bit index among the rows; the next bit is the cell to its right. */
  rowBit(x: number, y: number): number {
    return ((this.firstRowWord + Math.imul(y, this.wordsPerRow)) << 5) + x;
  }

  /** The cell's bit index among the columns; the next bit is the cell below it. */
  columnBit(x: number, y: number): number {
    return ((this.firstColumnWord + Math.imul(x, this.wordsPerColumn)) << 5) + y;
  }
}

export function bitAt(words: Int32Array, bit: number): number {
  return (words[bit >> 5] >>> bit) & 1;
}

/** Whether a rectangle of cells, with its far edges, is all free. For one wider than a word it may say no. */
export function allFree(grid: PackedGrid, left: number, top: number, right: number, bottom: number): boolean {
  if (!(left >= 0 && top >= 0 && right < grid.width && bottom < grid.height && right - left < 32))
    return false;
  const { words, wordsPerRow } = grid;
  const straddles = left >> 5 !== right >> 5;
  const upToRight = ~(-2 << right);
  const firstMask = straddles ? -1 << left : (-1 << left) & upToRight;
  const secondMask = straddles ? upToRight : 0;
  for (let y = top, index = grid.rowBit(left, top) >> 5; y <= bottom; y++, index += wordsPerRow) {
    if (((~words[index] & firstMask) | (~words[index + 1] & secondMask)) !== 0) return false;
  }
  return true;
}

export function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

export function highestBit(word: number): number {
  return 31 - Math.clz32(word);
}

/** Keeps a `PackedGrid` up to date with a grid. The first packing of a large map can be spread over time. */
export class Packer {
  readonly #grid: Grid;
  readonly #packed: PackedGrid;
  readonly #wordAt: (x: number, y: number) => number;
  /** Whether a changed cell also matters to the bits beside it, which may lie in the next block. */
  readonly #reachesNextBlocks: boolean;
  /** The same bits for the grid's base. It does the first packing, for all the copies. */
  readonly #base: Pick<Packer, "ready" | "packMore" | "current"> | undefined;

  constructor(
    grid: Grid,
    packed: PackedGrid,
    wordAt: (x: number, y: number) => number,
    reachesNextBlocks: boolean,
    base?: Pick<Packer, "ready" | "packMore" | "current">,
  ) {
    this.#base = base;
    this.#grid = grid;
    this.#packed = packed;
    this.#wordAt = wordAt;
    this.#reachesNextBlocks = reachesNextBlocks;
  }

  /** Whether the first packing is done. */
  get ready(): boolean {
    return this.#base?.ready ?? this.#packed.packedRows >= this.#grid.height;
  }

  /** Packs one more row of blocks. */
  packMore(): void {
    if (this.#base) {
      this.#base.packMore();
      return;
    }
    const grid = this.#grid;
    const packed = this.#packed;
    if (packed.packedRows === 0) packed.revision = grid.trackChanges();
    for (let left = 0; left < grid.width; left += BLOCK_CELLS)
      packBlock(packed, left, packed.packedRows, this.#wordAt);
    packed.packedRows += BLOCK_CELLS;
  }

  current(): PackedGrid {
    const grid = this.#grid;
    const packed = this.#packed;
    while (!this.ready) this.packMore();
    if (this.#base && packed.revision < 0) {
      packed.words = this.#base.current().words;
      packed.revision = 0;
    }
    if (packed.revision === grid.revision) return packed;
    if (this.#base && packed.revision === 0) packed.words = packed.words.slice();
    this.forEachStaleBlock(packed.revision, (left, top) => packBlock(packed, left, top, this.#wordAt));
    packed.revision = grid.revision;
    return packed;
  }

  /** Visits the blocks whose bits may have changed after a revision. */
  forEachStaleBlock(sinceRevision: number, visit: (left: number, top: number) => void): void {
    const grid = this.#grid;
    const margin = this.#reachesNextBlocks ? BLOCK_CELLS : 0;
    grid.forEachChangedBlock(sinceRevision, (left, top) => {
      for (let y = top - margin; y <= top + margin; y += BLOCK_CELLS) {
        for (let x = left - margin; x <= left + margin; x += BLOCK_CELLS) {
          if (x >= 0 && y >= 0 && x < grid.width && y < grid.height) visit(x, y);
        }
      }
    });
  }
}

const cellPackers = new WeakMap<Grid, Packer>();

/** The packer of the grid's own free cells. It is kept for as long as the grid is. */
export function cellPackerOf(grid: Grid): Packer {
  let packer = cellPackers.get(grid);
  if (!packer) {
    const { width, height, base } = grid;
    let viewed = grid.cells;
    let cells = viewOf(viewed);
    const wordAt = (x: number, y: number): number => {
      // A grid that shared its cells gets an array of its own at its first change.
      if (viewed !== grid.cells) [viewed, cells] = [grid.cells, viewOf(grid.cells)];
      return x + 32 <= width ? packWord(cells, y * width + x) : packPartWord(cells, y * width + x, width - x);
    };
    const packed = new PackedGrid(width, height, base !== undefined);
    packer = new Packer(grid, packed, wordAt, false, base && cellPackerOf(base));
    cellPackers.set(grid, packer);
  }
  return packer;
}

function viewOf({ buffer, byteOffset, byteLength }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

/** The grid's bits, brought up to date. */
export function packedGridOf(grid: Grid): PackedGrid {
  return cellPackerOf(grid).current();
}

/** Rewrites a block of 32 by 32 cells. `wordAt` gives the bits of a cell and the 31 to its right. */
function packBlock(
  packed: PackedGrid,
  left: number,
  top: number,
  wordAt: (x: number, y: number) => number,
): void {
  const bottom = Math.min(top + 32, packed.height);
  for (let y = top; y < bottom; y++) packed.words[packed.rowBit(left, y) >> 5] = wordAt(left, y);
  copyBlockToColumns(packed, left, top);
}

function packWord(cells: DataView, offset: number): number {
  let blocked = 0;
  for (let x = 0; x < 32; x += 8) {
    const low = nonZeroBytes(cells.getInt32(offset + x, true));
    const high = nonZeroBytes(cells.getInt32(offset + x + 4, true));
    // The product gathers the eight flags in its top byte.
    blocked |= (Math.imul((low >>> 7) | (high >>> 3), 0x01020408) >>> 24) << x;
  }
  return ~blocked;
}

/** Leaves the top bit of each byte that is not 0. */
function nonZeroBytes(bytes: number): number {
  return (((bytes & 0x7f7f7f7f) + 0x7f7f7f7f) | bytes) & 0x80808080;
}

function packPartWord(cells: DataView, offset: number, cellCount: number): number {
  let free = 0;
  for (let x = 0; x < cellCount; x++) if (cells.getUint8(offset + x) === 0) free |= 1 << x;
  return free;
}

const square = new Int32Array(32);

/** Transposes 32 by 32 cells by swapping ever smaller quarters. */
function copyBlockToColumns(packed: PackedGrid, left: number, top: number): void {
  const { words, width, height } = packed;
  for (let y = 0; y < 32; y++) square[y] = top + y < height ? words[packed.rowBit(left, top + y) >> 5] : 0;
  for (let size = 16, mask = 0xffff; size > 0; size >>= 1, mask ^= mask << size) {
    for (let y = 0; y < 32; y = (y + size + 1) & ~size) {
      const swapped = ((square[y] >>> size) ^ square[y + size]) & mask;
      square[y] ^= swapped << size;
      square[y + size] ^= swapped;
    }
  }
  for (let x = 0; x < 32 && left + x < width; x++) words[packed.columnBit(left + x, top) >> 5] = square[x];
}
