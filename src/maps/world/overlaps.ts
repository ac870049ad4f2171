import type { MapPart } from "../../../shared/map/parts.js";
import type { Cell } from "../../../shared/math/geometry.js";
import { Reach } from "../areas.js";
import { freeCellsOf } from "../links.js";
import type { Extent } from "../scale.js";
import { terrainWallAt } from "../terrain-walls.js";
import { cellText, counted, foldName, quote } from "../wording.js";
import type { ReadPart } from "./part.js";

// What a cell is to a part. Where parts overlap, it goes to the first of those to which it is the most.
const EMPTY = 1;
const SCENERY = 2;
const WALL = 3;
const WATER = 4;
const GROUND = 5;

export function overlap(a: MapPart, b: MapPart): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** Decides whose each cell is where parts overlap, so that a border of scenery never covers a neighbour's ground. */
export class Overlaps {
  readonly warnings: string[] = [];
  readonly #parts: readonly ReadPart[];
  readonly #extent: Extent;
  readonly #overlapping = new Set<number>();
  /** For the world's cells, if any parts overlap: the index of its part, and what it is to that. */
  readonly #owners: Uint16Array;
  readonly #ranks: Uint8Array;

  constructor(parts: readonly ReadPart[], extent: Extent) {
    this.#parts = parts;
    this.#extent = extent;
    parts.forEach((part, index) => {
      if (parts.some((other) => other !== part && overlap(part, other))) this.#overlapping.add(index);
    });
    const cells = this.#overlapping.size > 0 ? extent.width * extent.height : 0;
    this.#owners = new Uint16Array(cells);
    this.#ranks = new Uint8Array(cells);
    const arrivals = arrivalsByPart(parts);
    for (const index of this.#overlapping)
      this.#claim(index, arrivals.get(foldName(parts[index].name)) ?? []);
  }

  /** Visits each run of a row that a part has to itself or has won: its start among the part's cells and the world's. */
  forEachRun(index: number, visit: (from: number, to: number, length: number) => void): void {
    const { width, height } = this.#parts[index];
    for (let row = 0; row < height; row++) {
      const rowStart = this.#rowStart(index, row);
      if (!this.#overlapping.has(index)) {
        visit(row * width, rowStart, width);
        continue;
      }
      for (let first = 0, end = 0; first < width; first = ++end) {
        while (end < width && this.#owners[rowStart + end] === index) end++;
        if (end > first) visit(row * width + first, rowStart + first, end - first);
      }
    }
  }

  /** As `MapPart.ceded`. Walls go with the cells before them, which keeps it short. */
  cededBy(index: number): MapPart["ceded"] {
    if (!this.#overlapping.has(index)) return undefined;
    const { width, height } = this.#parts[index];
    const ceded: Record<number, number[]> = {};
    for (let row = 0; row < height; row++) {
      const rowStart = this.#rowStart(index, row);
      const edges: number[] = [];
      for (let column = 0; column < width; column++) {
        const owner = this.#owners[rowStart + column];
        const isCeded = owner > index;
        if (isCeded === (edges.length % 2 === 1)) continue;
        // Its own walls stay its own, since no other part may be there.
        if (!isCeded || this.#ranks[rowStart + column] !== WALL) edges.push(column);
      }
      if (edges.length % 2 === 1) edges.push(width);
      if (edges.length > 0) ceded[row] = edges;
    }
    return Object.keys(ceded).length > 0 ? ceded : undefined;
  }

  #claim(index: number, arrivals: readonly Cell[]): void {
    const part = this.#parts[index];
    const { origin } = part.draft.grid;
    const rankOf = ranking(part, arrivals);
    const disputes = new Map<number, { first: Cell; cells: number }>();
    for (let row = 0; row < part.height; row++) {
      for (let column = 0, at = this.#rowStart(index, row); column < part.width; column++, at++) {
        const rank = rankOf({ x: origin.x + column, y: origin.y + row });
        if (rank >= WATER && this.#ranks[at] >= WATER) {
          const first = { x: part.x + column, y: part.y + row };
          const dispute = disputes.get(this.#owners[at]) ?? { first, cells: 0 };
          dispute.cells++;
          disputes.set(this.#owners[at], dispute);
        }
        if (rank <= this.#ranks[at]) continue;
        this.#ranks[at] = rank;
        this.#owners[at] = index;
      }
    }
    for (const [other, { first, cells }] of disputes) {
      const earlier = quote(this.#parts[other].name);
      this.warnings.push(
        `${earlier} and ${quote(part.name)} overlap on ${counted(cells, "cell")} that can be walked to on both, from ${cellText(first)}; they count as ${earlier}. Move one, or wall them off on one`,
      );
    }
  }

  #rowStart(index: number, row: number): number {
    const { origin, width } = this.#extent;
    const { x, y } = this.#parts[index];
    return (y + row - origin.y) * width + x - origin.x;
  }
}

/** The cells that portals lead to, by the folded name of the part. */
function arrivalsByPart(parts: readonly ReadPart[]): Map<string, Cell[]> {
  const arrivals = new Map<string, Cell[]>();
  for (const { map, cell } of parts.flatMap(({ draft }) => draft.portals))
    if (cell && !arrivals.get(foldName(map))?.push(cell)) arrivals.set(foldName(map), [cell]);
  return arrivals;
}

function ranking(
  { draft, settled, isInfinite }: ReadPart,
  arrivals: readonly Cell[],
): (cell: Cell) => number {
  const { grid, sides, portals, tiled } = draft;
  const reach = new Reach(grid, sides);
  for (const cell of [...settled.spawns, ...arrivals]) reach.spreadFrom(cell);
  for (const portal of portals) for (const cell of freeCellsOf(portal, grid)) reach.spreadFrom(cell);
  return (cell) => {
    if (grid.blocked(cell.x, cell.y)) return WALL;
    // The rest of an infinite map's outer chunks must not open a neighbour's walls.
    if (tiled.isDrawn?.(cell.x, cell.y) === false && (isInfinite || !reach.has(cell))) return EMPTY;
    if (!reach.has(cell)) return SCENERY;
    return terrainWallAt(draft, cell) ? WATER : GROUND;
  };
}
