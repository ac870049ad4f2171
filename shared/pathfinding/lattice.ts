import { BLOCK_CELLS, type Grid } from "../map/grid.js";
import type { Ground } from "../map/ground.js";
import { LruCache } from "../map/lru-cache.js";
import type { Terrain } from "../map/terrain.js";
import { type Cell, GRID_SIZE, type Point } from "../math/geometry.js";
import { PackedGrid, packBlock, packedGridOf } from "./packed-grid.js";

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
class Lattice {
  readonly #grid: Grid;
  readonly #bodyCells: number;
  readonly #nodes: PackedGrid;
  /** Laid out like the rows of `#nodes`. */
  readonly #terrainWalls: Int32Array | undefined;

  /** `base` is the same lattice on the grid's base. */
  constructor(grid: Grid, { terrain, factors, bodyCells, hasTerrainWalls }: Ground, base?: Lattice) {
    this.#grid = grid;
    this.#bodyCells = bodyCells;
    this.#nodes = new PackedGrid(grid.width, grid.height);
    if (base) {
      this.#nodes.copyFrom(base.current());
      this.#terrainWalls = base.#terrainWalls;
    } else if (terrain && hasTerrainWalls) {
      this.#terrainWalls = packTerrainWalls(this.#nodes, terrain, factors);
    }
  }

  current(): PackedGrid {
    const grid = this.#grid;
    const nodes = this.#nodes;
    if (nodes.revision === grid.revision) return nodes;
    const { words } = packedGridOf(grid);
    const wordAt = (x: number, y: number): number => this.#fittingBits(words, x, y);
    // A changed cell also matters to the nodes beside it, which may lie in the next block.
    const margin = nodes.revision >= 0 && this.#bodyCells > 1 ? BLOCK_CELLS : 0;
    grid.forEachChangedBlock(nodes.revision, (left, top) => {
      for (let y = top - margin; y <= top + margin; y += BLOCK_CELLS) {
        for (let x = left - margin; x <= left + margin; x += BLOCK_CELLS) {
          if (x >= 0 && y >= 0 && x < grid.width && y < grid.height) packBlock(nodes, x, y, wordAt);
        }
      }
    });
    nodes.revision = grid.revision;
    return nodes;
  }

  /** For 32 nodes of a row: whether all the cells under the body are open. */
  #fittingBits(free: Int32Array, x: number, y: number): number {
    const nodes = this.#nodes;
    const walls = this.#terrainWalls;
    const before = this.#bodyCells >> 1;
    const after = this.#bodyCells - 1 - before;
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
}

function packTerrainWalls(layout: PackedGrid, terrain: Terrain, factors: readonly number[]): Int32Array {
  const { cells, width, height } = terrain;
  const isWall = Uint8Array.from(factors, (factor) => (factor === 0 ? 1 : 0));
  const walls = new Int32Array(layout.firstColumnWord);
  for (let y = 0; y < height; y++) {
    const rowStart = layout.rowBit(0, y);
    for (let x = 0; x < width; x++) if (isWall[cells[y * width + x]]) walls[(rowStart + x) >> 5] |= 1 << x;
  }
  return walls;
}

/** By grid, and then by terrain, for which the grid stands in when there is none. */
const lattices = new WeakMap<Grid, WeakMap<Terrain | Grid, LruCache<Lattice>>>();

/** The nodes at which the body fits, as set bits that are up to date. Grounds with the same walls share them. */
export function freeNodesOf(ground: Ground): PackedGrid {
  const { grid, bodyCells, hasTerrainWalls } = ground;
  return bodyCells === 1 && !hasTerrainWalls ? packedGridOf(grid) : latticeOf(grid, ground).current();
}

function latticeOf(grid: Grid, ground: Ground): Lattice {
  const { base } = grid;
  if (base && grid.revision === 0) return latticeOf(base, ground);
  const { terrain, factors, bodyCells } = ground;
  const byTerrain = lattices.get(grid) ?? new WeakMap<Terrain | Grid, LruCache<Lattice>>();
  const capacity = Math.min(Math.max(KEPT_CELLS / grid.cells.length, MIN_KEPT_LATTICES), MAX_KEPT_LATTICES);
  const kept = byTerrain.get(terrain ?? grid) ?? new LruCache<Lattice>(capacity);
  lattices.set(grid, byTerrain.set(terrain ?? grid, kept));
  const create = (): Lattice => new Lattice(grid, ground, base && latticeOf(base, ground));
  return kept.get(`${bodyCells} ${factors.map(Math.sign)}`, create);
}
