import { BLOCK_CELLS } from "../map/grid.js";
import type { Cell } from "../math/geometry.js";
import type { Lattice } from "./lattice.js";
import { bitAt, lowestBit, type PackedGrid } from "./packed-grid.js";
import { spreadAlongWord } from "./region.js";

const LAST = BLOCK_CELLS - 1;
/** Filling this many words of a block takes about as long as an expansion. */
const WORDS_PER_EXPANSION = 4;
const NEW_AREA_EXPANSIONS = 20;

/** The label of a set of areas that no walk enters or leaves. A change of cells in or beside them voids it. */
export interface Region {
  valid: boolean;
}

/** The nodes of one block that are joined within it. */
export interface Area {
  readonly id: number;
  /** The block's top-left node. */
  readonly left: number;
  readonly top: number;
  /** A word of bits for each of the block's rows. */
  readonly rows: readonly number[];
  neighbours: Area[] | undefined;
  region: Region | undefined;
  /** Whether its block has changed, so that new areas stand in its place. */
  stale: boolean;
  /** The numbers of the latest searches that expanded and flooded it. */
  expandedBy: number;
  floodedBy: number;
}

/**
 * A lattice as a graph of areas, which is about a thousand times smaller. It is built as far as searches reach,
 * and a change of cells discards only the blocks that it touches.
 */
export class RegionGraph {
  /** Its work so far. */
  expansions = 0;
  searchCount = 0;
  /** Hears of each area whose neighbours may have changed. */
  onChange: ((area: Area) => void) | undefined;
  readonly #lattice: Lattice;
  readonly #nodes: PackedGrid;
  readonly #blocks = new Map<number, Area[]>();
  #revision: number;
  #areaCount = 0;
  #hasRegions = false;

  constructor(lattice: Lattice) {
    this.#lattice = lattice;
    this.#nodes = lattice.current();
    this.#revision = this.#nodes.revision;
  }

  /** Takes up changes of cells. Call it before the other methods. */
  update(): void {
    const { revision } = this.#lattice.current();
    if (revision === this.#revision) return;
    this.#lattice.forEachStaleBlock(this.#revision, (left, top) => this.#discard(left, top));
    this.#revision = revision;
  }

  /** Whether any search has found a region yet. */
  get hasRegions(): boolean {
    return this.#hasRegions;
  }

  isFree(x: number, y: number): boolean {
    const nodes = this.#nodes;
    return (
      x >= 0 && y >= 0 && x < nodes.width && y < nodes.height && bitAt(nodes.words, nodes.rowBit(x, y)) === 1
    );
  }

  /** The area of a free node. */
  areaAt(x: number, y: number): Area {
    return this.#knownAreaAt(x, y) ?? this.#addArea(x, y);
  }

  /** No walk joins two nodes whose regions differ. Those that no search has labelled have none. */
  regionAt({ x, y }: Cell): Region | undefined {
    const region = this.#hasRegions ? this.#knownAreaAt(x, y)?.region : undefined;
    return region?.valid ? region : undefined;
  }

  /** The areas must include all their neighbours. */
  label(areas: readonly Area[]): void {
    const region = { valid: true };
    for (const area of areas) area.region = region;
    this.#hasRegions = true;
    this.expansions += areas.length >> 3;
  }

  neighboursOf(area: Area): readonly Area[] {
    area.neighbours ??= this.#findNeighbours(area);
    return area.neighbours;
  }

  /** Apart from `neighboursOf`, where its closure would cost an object on every call. */
  #findNeighbours({ left, top, rows }: Area): Area[] {
    const nodes = this.#nodes;
    let leftEdge = 0;
    let rightEdge = 0;
    for (let y = 0; y < BLOCK_CELLS; y++) {
      leftEdge |= (rows[y] & 1) << y;
      rightEdge |= (rows[y] >>> LAST) << y;
    }
    const neighbours: Area[] = [];
    const cross = (edge: number, x: number, y: number, alongX: boolean): void => {
      if (edge === 0) return;
      const open = edge & nodes.words[(alongX ? nodes.rowBit(x, y) : nodes.columnBit(x, y)) >> 5];
      // One node of each run of open bits will do.
      for (let starts = open & ~(open << 1); starts !== 0; starts &= starts - 1) {
        const next = alongX ? this.areaAt(x + lowestBit(starts), y) : this.areaAt(x, y + lowestBit(starts));
        if (!neighbours.includes(next)) neighbours.push(next);
        this.expansions++;
      }
    };
    cross(rows[0], left, top - 1, true);
    cross(rows[LAST], left, top + BLOCK_CELLS, true);
    cross(leftEdge, left - 1, top, false);
    cross(rightEdge, left + BLOCK_CELLS, top, false);
    // Without the spare room that pushing has made: a large map has tens of thousands of these.
    return neighbours.slice();
  }

  #knownAreaAt(x: number, y: number): Area | undefined {
    const areas = this.#blocks.get(keyOf(x, y));
    if (areas) for (const area of areas) if ((area.rows[y & LAST] >>> x) & 1) return area;
    return undefined;
  }

  #addArea(x: number, y: number): Area {
    const { words, wordsPerRow, height } = this.#nodes;
    const left = x & ~LAST;
    const top = y & ~LAST;
    const firstWord = this.#nodes.rowBit(left, top) >> 5;
    const rowCount = Math.min(BLOCK_CELLS, height - top);
    const rows = new Array<number>(BLOCK_CELLS).fill(0);
    rows[y - top] = spreadAlongWord(1 << x, words[firstWord + (y - top) * wordsPerRow]);
    let filled = 0;
    // A bit for each row that has grown.
    for (let grown = 1 << y; grown !== 0; filled++) {
      const row = lowestBit(grown);
      grown &= grown - 1;
      for (let next = row - 1; next <= row + 1 && next < rowCount; next += 2) {
        if (next < 0) continue;
        const free = words[firstWord + next * wordsPerRow];
        const fresh = rows[row] & free & ~rows[next];
        if (fresh === 0) continue;
        rows[next] |= spreadAlongWord(fresh, free);
        grown |= 1 << next;
      }
    }
    this.expansions += NEW_AREA_EXPANSIONS + Math.ceil(filled / WORDS_PER_EXPANSION);
    const area = {
      id: this.#areaCount++,
      left,
      top,
      rows,
      neighbours: undefined,
      region: undefined,
      stale: false,
      expandedBy: 0,
      floodedBy: 0,
    };
    const areas = this.#blocks.get(keyOf(x, y));
    if (areas) areas.push(area);
    else this.#blocks.set(keyOf(x, y), [area]);
    return area;
  }

  #discard(left: number, top: number): void {
    const areasAt = (x: number, y: number): Area[] => this.#blocks.get(keyOf(x, y)) ?? [];
    const own = areasAt(left, top);
    const beside = [
      ...areasAt(left - 1, top),
      ...areasAt(left + BLOCK_CELLS, top),
      ...areasAt(left, top - 1),
      ...areasAt(left, top + BLOCK_CELLS),
    ];
    this.#blocks.delete(keyOf(left, top));
    for (const area of own) area.stale = true;
    for (const area of [...own, ...beside]) {
      if (area.region) area.region.valid = false;
      area.neighbours = undefined;
      this.onChange?.(area);
    }
  }
}

/** A node of the area, near the middle of its block if the area has one there. */
export function nodeIn({ left, top, rows }: Area): Cell {
  const middle = BLOCK_CELLS / 2;
  let row = middle;
  for (let step = 1; rows[row] === 0; step++) row += step % 2 === 1 ? -step : step;
  const rightHalf = rows[row] & (-1 << middle);
  return { x: left + (rightHalf === 0 ? 31 - Math.clz32(rows[row]) : lowestBit(rightHalf)), y: top + row };
}

function keyOf(x: number, y: number): number {
  return ((y >> 5) << 15) + (x >> 5);
}
