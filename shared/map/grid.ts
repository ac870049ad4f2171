import type { Cell, Point } from "../math/geometry.js";

/** Answers for the map only, by cell. The cells that solid actors hold are not part of it. */
export interface Blocker {
  blocked(x: number, y: number): boolean;
  /** @internal Tests of lines and points in units then cover a square body with this half side. */
  readonly bodyRadius?: number;
  /** @internal They stop whoever walks, and no line of sight. */
  readonly sides?: { stop(from: Point, to: Point): boolean };
}

/** @internal Changes are tracked in square blocks with this many cells a side. */
export const BLOCK_CELLS = 32;

/** A rectangle of free and blocked cells. Everything outside it is blocked. */
export class Grid implements Blocker {
  readonly width: number;
  readonly height: number;
  /** The top-left cell, which is negative on some infinite Tiled maps. */
  readonly origin: Cell;
  /** Row by row, 1 for blocked and 0 for free. Change it only through `setBlocked`, which may replace the array. */
  readonly cells: Uint8Array;
  #revision = 0;
  #version: number | undefined;
  /** The revision of each block's latest change, by the index of its top-left cell. */
  #blockRevisions: Map<number, number> | undefined;
  /** While `cells` is shared: a grid that has the same array, and never changes. */
  #snapshot: Grid | undefined;
  #base: Grid | undefined;

  constructor(width: number, height: number, cells?: Uint8Array, origin: Cell = { x: 0, y: 0 }) {
    if (cells && cells.length !== width * height) {
      throw new RangeError(`a ${width}x${height} grid needs ${width * height} cells, got ${cells.length}`);
    }
    this.width = width;
    this.height = height;
    this.origin = { x: origin.x, y: origin.y };
    this.cells = cells ?? new Uint8Array(width * height);
  }

  /** `#` is blocked and any other character is free. */
  static fromRows(rows: readonly string[], origin?: Cell): Grid {
    const width = rows[0]?.length ?? 0;
    const grid = new Grid(width, rows.length, undefined, origin);
    rows.forEach((row, y) => {
      if (row.length !== width) {
        throw new RangeError(`row ${y + 1} has ${row.length} cells, but the first has ${width}`);
      }
      for (let x = 0; x < width; x++) grid.cells[y * width + x] = row[x] === "#" ? 1 : 0;
    });
    return grid;
  }

  blocked(x: number, y: number): boolean {
    return !this.contains(x, y) || this.cells[this.#indexOf(x, y)] !== 0;
  }

  contains(x: number, y: number): boolean {
    const column = x - this.origin.x;
    const row = y - this.origin.y;
    return column >= 0 && row >= 0 && column < this.width && row < this.height;
  }

  /** Returns whether the cell changed. */
  setBlocked(x: number, y: number, blocked: boolean): boolean {
    if (!Number.isInteger(x) || !Number.isInteger(y) || !this.contains(x, y)) {
      throw new RangeError(`(${x}, ${y}) is not a cell of this map`);
    }
    if (this.blocked(x, y) === blocked) return false;
    const index = this.#indexOf(x, y);
    if (this.#snapshot) this.#stopSharing();
    this.cells[index] = blocked ? 1 : 0;
    this.#revision++;
    this.#blockRevisions?.set(
      ((y - this.origin.y) & -BLOCK_CELLS) * this.width + ((x - this.origin.x) & -BLOCK_CELLS),
      this.#revision,
    );
    if (this.#version !== undefined) this.#version ^= hash16(index);
    return true;
  }

  /** Counts changes, so that whatever is derived from the cells knows when it is stale. */
  get revision(): number {
    return this.#revision;
  }

  /** @internal Begins to note which blocks change, and returns the revision from which that is known. */
  trackChanges(): number {
    this.#blockRevisions ??= new Map();
    return this.#revision;
  }

  /** @internal Visits the blocks that changed after a tracked revision, with their top-left cell counted from the grid's. */
  forEachChangedBlock(sinceRevision: number, visit: (left: number, top: number) => void): void {
    this.#blockRevisions?.forEach((revision, index) => {
      if (revision > sinceRevision) visit(index % this.width, Math.floor(index / this.width));
    });
  }

  /** A 16-bit hash of the content: the `mapVersion` that claims carry. */
  get version(): number {
    if (this.#version === undefined) {
      let version =
        hash16(~(this.width * 8191 + this.height)) ^ hash16(this.origin.x * 65599 + ~this.origin.y);
      for (let index = 0; index < this.cells.length; index++) if (this.cells[index]) version ^= hash16(index);
      this.#version = version;
    }
    return this.#version;
  }

  clone(): Grid {
    const copy = new Grid(this.width, this.height, this.cells.slice(), this.origin);
    copy.#version = this.#version;
    return copy;
  }

  /** @internal A copy that costs nothing until either grid changes. */
  share(): Grid {
    const twin = (): Grid => {
      const grid = new Grid(this.width, this.height, this.cells, this.origin);
      grid.#version = this.version;
      return grid;
    };
    this.#snapshot ??= twin();
    const copy = twin();
    copy.#snapshot = copy.#base = this.#snapshot;
    return copy;
  }

  /**
   * @internal For a copy from `share`: its cells at revision 0, as a grid that never changes. All such copies
   * have the same one, so what is derived from it can serve them all.
   */
  get base(): Grid | undefined {
    return this.#base;
  }

  toRows(): string[] {
    const decoder = new TextDecoder();
    return Array.from({ length: this.height }, (_, row) =>
      decoder.decode(
        this.cells.subarray(row * this.width, (row + 1) * this.width).map((cell) => (cell ? HASH : DOT)),
      ),
    );
  }

  #stopSharing(): void {
    (this as { cells: Uint8Array }).cells = this.cells.slice();
    this.#snapshot = undefined;
    // What was derived from the base is brought up to date by the changes since.
    this.#blockRevisions ??= new Map();
  }

  #indexOf(x: number, y: number): number {
    return (y - this.origin.y) * this.width + (x - this.origin.x);
  }
}

const HASH = "#".charCodeAt(0);
const DOT = ".".charCodeAt(0);

/** Never 0, so that changing one cell always changes the version. */
function hash16(value: number): number {
  let mixed = Math.imul(value + 1, 0x9e3779b1);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return (((mixed ^ (mixed >>> 13)) >>> 0) % 0xffff) + 1;
}
