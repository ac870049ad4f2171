import { BLOCK_CELLS, type Grid } from "../map/grid.js";
import type { Ground } from "../map/ground.js";
import { LruCache } from "../map/lru-cache.js";
import type { Terrain } from "../map/terrain.js";
import { type Cell, GRID_SIZE, type Point } from "../math/geometry.js";
import { cellPackerOf, PackedGrid, Packer } from "./packed-grid.js";

/** A grid keeps lattices of about this many cells in all, at 3 or 4 bits each. */
const KEPT_CELLS = 2 ** 27;
const MIN_KEPT_LATTICES = 8;
const MAX_KEPT_LATTICES = 256;
const HALF_CELL = GRID_SIZE / 2;

/**
 * The points on which a body's routes are searched, with one node for each cell. A body an odd number of
 * cells wide walks on their centres, and any other on their top-left corners. So it passes every gap that
 * it fits.
 */
export function nodePoint({ grid, bodyCells }: Ground, node: Cell): Point {
  const offset = bodyCells % 2 === 1 ? HALF_CELL : 0;
  return {
    x: (grid.origin.x + node.x) * GRID_SIZE + offset,
    y: (grid.origin.y + node.y) * GRID_SIZE + offset,
  };
}

/** Nodes count from the grid's top-left cell. A body that fits at a point also fits on the way to its node. */
export function nearestNode({ grid, bodyCells }: Ground, point: Point): Cell {
  const shift = bodyCells % 2 === 1 ? 0 : 1;
  const along = (units: number): number => Math.floor((Math.floor(units / HALF_CELL) + shift) / 2);
  return { x: along(point.x) - grid.origin.x + 0, y: along(point.y) - grid.origin.y + 0 };
}

/** The nodes at which bodies of one size fit, given which terrain is a wall to them. */
export type Lattice = Pick<Packer, "ready" | "packMore" | "current" | "forEachStaleBlock">;

/** What a lattice depends on, besides its grid. */
type Shape = Pick<Ground, "terrain" | "factors" | "bodyCells" | "hasTerrainWalls">;

class BodyLattice implements Lattice {
  readonly #shape: Shape;
  readonly #base: BodyLattice | undefined;
  readonly #nodes: PackedGrid;
  readonly #cellPacker: Packer;
  readonly #nodePacker: Packer;
  /** Laid out like the rows of `#nodes`. */
  readonly #terrainWalls: Int32Array | undefined;
  #terrainRows = 0;
  #freeCells: Int32Array = new Int32Array(0);

  constructor(grid: Grid, { terrain, factors, bodyCells, hasTerrainWalls }: Shape) {
    // Not the ground itself, by which a base's lattice would keep a closed room's grid alive.
    this.#shape = { terrain, factors, bodyCells, hasTerrainWalls };
    const base = grid.base && bodyLatticeOf(grid.base, this.#shape);
    this.#base = base;
    this.#nodes = new PackedGrid(grid.width, grid.height, base !== undefined);
    this.#cellPacker = cellPackerOf(grid);
    this.#nodePacker = new Packer(grid, this.#nodes, (x, y) => this.#fittingBits(x, y), bodyCells > 1, base);
    if (hasTerrainWalls)
      this.#terrainWalls = base ? base.#terrainWalls : new Int32Array(this.#nodes.firstColumnWord);
  }

  get ready(): boolean {
    return this.#nodePacker.ready;
  }

  packMore(): void {
    if (this.#base) this.#base.packMore();
    else if (!this.#cellPacker.ready) this.#cellPacker.packMore();
    else if (this.#terrainWalls && this.#terrainRows < this.#nodes.height)
      this.#packTerrainRows(this.#terrainWalls);
    else {
      this.#freeCells = this.#cellPacker.current().words;
      this.#nodePacker.packMore();
    }
  }

  current(): PackedGrid {
    while (!this.ready) this.packMore();
    this.#freeCells = this.#cellPacker.current().words;
    return this.#nodePacker.current();
  }

  forEachStaleBlock(sinceRevision: number, visit: (left: number, top: number) => void): void {
    this.#nodePacker.forEachStaleBlock(sinceRevision, visit);
  }

  /** For 32 nodes of a row: whether all the cells under the body are open. */
  #fittingBits(x: number, y: number): number {
    const nodes = this.#nodes;
    const free = this.#freeCells;
    const walls = this.#terrainWalls;
    const { bodyCells } = this.#shape;
    const before = bodyCells >> 1;
    const after = bodyCells - 1 - before;
    if (y < before || y + after >= nodes.height) return 0;
    let [previous, own, next] = [-1, -1, -1];
    for (let row = y - before; row <= y + after; row++) {
      const index = nodes.rowBit(x, row) >> 5;
      previous &= free[index - 1] & ~(walls?.[index - 1] ?? 0);
      own &= free[index] & ~(walls?.[index] ?? 0);
      next &= free[index + 1] & ~(walls?.[index + 1] ?? 0);
    }
    let bits = own;
    for (let shift = 1; shift <= before; shift++) bits &= (own << shift) | (previous >>> (32 - shift));
    for (let shift = 1; shift <= after; shift++) bits &= (own >>> shift) | (next << (32 - shift));
    return bits;
  }

  #packTerrainRows(walls: Int32Array): void {
    const { cells, width, height } = this.#shape.terrain as Terrain;
    const isWall = Uint8Array.from(this.#shape.factors, (factor) => (factor === 0 ? 1 : 0));
    const bottom = Math.min(this.#terrainRows + BLOCK_CELLS, height);
    for (let y = this.#terrainRows; y < bottom; y++) {
      const rowStart = this.#nodes.rowBit(0, y);
      for (let x = 0; x < width; x++) if (isWall[cells[y * width + x]]) walls[(rowStart + x) >> 5] |= 1 << x;
    }
    this.#terrainRows = bottom;
  }
}

/** By grid, and then by terrain, for which the grid stands in when there is none. */
const lattices = new WeakMap<Grid, WeakMap<Terrain | Grid, LruCache<BodyLattice>>>();

/** Grounds with the same walls and size of body share one. */
export function latticeOf(ground: Ground): Lattice {
  const { grid, bodyCells, hasTerrainWalls } = ground;
  return bodyCells === 1 && !hasTerrainWalls ? cellPackerOf(grid) : bodyLatticeOf(grid, ground);
}

function bodyLatticeOf(grid: Grid, shape: Shape): BodyLattice {
  const { terrain, factors, bodyCells } = shape;
  const byTerrain = lattices.get(grid) ?? new WeakMap<Terrain | Grid, LruCache<BodyLattice>>();
  const capacity = Math.min(Math.max(KEPT_CELLS / grid.cells.length, MIN_KEPT_LATTICES), MAX_KEPT_LATTICES);
  const kept = byTerrain.get(terrain ?? grid) ?? new LruCache<BodyLattice>(capacity);
  lattices.set(grid, byTerrain.set(terrain ?? grid, kept));
  return kept.get(`${bodyCells} ${factors.map(Math.sign)}`, () => new BodyLattice(grid, shape));
}

/** The nodes at which the body fits, as set bits that are up to date. */
export function freeNodesOf(ground: Ground): PackedGrid {
  return latticeOf(ground).current();
}
