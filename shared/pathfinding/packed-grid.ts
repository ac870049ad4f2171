import type { Grid } from "../map/grid.js";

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
  readonly words: Int32Array;
  /** The grid revision that the bits show. */
  revision = -1;

  constructor(width: number, height: number) {
    this.width = width;
    this.height = height;
    this.wordsPerRow = (width >> 5) + 1;
    this.wordsPerColumn = (height >> 5) + 1;
    this.firstRowWord = this.wordsPerRow + 1;
    this.firstColumnWord = this.firstRowWord + (height + 1) * this.wordsPerRow + this.wordsPerColumn + 1;
    this.words = new Int32Array(this.firstColumnWord + (width + 1) * this.wordsPerColumn);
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

export function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

export function highestBit(word: number): number {
  return 31 - Math.clz32(word);
}

const packedGrids = new WeakMap<Grid, PackedGrid>();

/** The grid's bits, brought up to date. They are kept for as long as the grid is. */
export function packedGridOf(grid: Grid): PackedGrid {
  let packed = packedGrids.get(grid);
  if (!packed) {
    packed = new PackedGrid(grid.width, grid.height);
    packedGrids.set(grid, packed);
  }
  if (packed.revision !== grid.revision) refresh(packed, grid);
  return packed;
}

/** A grid counts its changes but does not list them, so read it until that many have turned up. */
function refresh(packed: PackedGrid, grid: Grid): void {
  const cells = new DataView(grid.cells.buffer, grid.cells.byteOffset, grid.cells.byteLength);
  const changedBlocks = new Uint8Array(packed.wordsPerRow);
  let unseenChanges = packed.revision < 0 ? grid.cells.length : grid.revision - packed.revision;
  for (let top = 0; top < packed.height && unseenChanges > 0; top += 32) {
    const bottom = Math.min(top + 32, packed.height);
    for (let y = top; y < bottom; y++) unseenChanges -= packRow(packed, cells, y, changedBlocks);
    for (let block = 0; block < changedBlocks.length; block++) {
      if (changedBlocks[block]) copyBlockToColumns(packed, block << 5, top);
    }
    changedBlocks.fill(0);
  }
  packed.revision = grid.revision;
}

/** Returns how many words changed, each of which holds at least one changed cell. */
function packRow(packed: PackedGrid, cells: DataView, y: number, changedBlocks: Uint8Array): number {
  const { width, words } = packed;
  const firstWord = packed.rowBit(0, y) >> 5;
  let changedWords = 0;
  for (let x = 0; x < width; x += 32) {
    const offset = y * width + x;
    const free = x + 32 <= width ? packWord(cells, offset) : packPartWord(cells, offset, width - x);
    if (words[firstWord + (x >> 5)] === free) continue;
    words[firstWord + (x >> 5)] = free;
    changedBlocks[x >> 5] = 1;
    changedWords++;
  }
  return changedWords;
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
