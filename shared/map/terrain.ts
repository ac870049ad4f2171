import { type Cell, samePlace } from "../math/geometry.js";
import type { Grid } from "./grid.js";

export const MAX_TERRAIN_KINDS = 255;
/** Far beyond any game's needs, and narrow enough that every walk takes a finite time above 0. */
const MIN_FACTOR = 0.001;
const MAX_FACTOR = 1000;

export interface TerrainKind {
  readonly name: string;
  /** What an actor's speed is multiplied by here, unless it has a factor of its own. 0 is a wall. */
  readonly speed: number;
  /** A bush: to sight, whoever's centre is in it can be seen only from the same connected patch. */
  readonly conceals?: boolean;
}

/** The named terrain of each cell of a map. It never changes. */
export class Terrain {
  readonly width: number;
  readonly height: number;
  /** The top-left cell, which is the grid's. */
  readonly origin: Cell;
  readonly kinds: readonly TerrainKind[];
  /** Row by row: 0 for no terrain, else 1 more than its index in `kinds`. */
  readonly cells: Uint8Array;
  readonly #cellCounts = new Uint32Array(MAX_TERRAIN_KINDS + 1);

  constructor(
    width: number,
    height: number,
    kinds: readonly TerrainKind[],
    cells: Uint8Array,
    origin: Cell = { x: 0, y: 0 },
  ) {
    if (cells.length !== width * height) {
      throw new RangeError(`a ${width}x${height} terrain needs ${width * height} cells, got ${cells.length}`);
    }
    checkKinds(kinds);
    const counts = this.#cellCounts;
    for (let index = 0; index < cells.length; index++) counts[cells[index]]++;
    const highest = counts.findLastIndex((count) => count > 0);
    if (highest > kinds.length) {
      throw new RangeError(`a cell has terrain number ${highest}, but there are only ${kinds.length} kinds`);
    }
    this.width = width;
    this.height = height;
    this.origin = { x: origin.x, y: origin.y };
    this.kinds = kinds.map(({ name, speed, conceals }) => ({ name, speed, ...(conceals && { conceals }) }));
    this.cells = cells;
  }

  /** Characters that the legend leaves out have no terrain, so the rows of `Grid.fromRows` will do. */
  static fromRows(
    rows: readonly string[],
    legend: Readonly<Record<string, Omit<TerrainKind, "speed"> & { readonly speed?: number }>>,
    origin?: Cell,
  ): Terrain {
    const kinds: TerrainKind[] = [];
    const numbers = new Map<string, number>();
    for (const [character, { name, speed = 1, conceals }] of Object.entries(legend)) {
      if (character.length !== 1) {
        throw new RangeError(`a key of a terrain legend must be one character, got "${character}"`);
      }
      const known = kinds.findIndex(
        (kind) => kind.name === name && kind.speed === speed && !kind.conceals === !conceals,
      );
      numbers.set(character, known < 0 ? kinds.push({ name, speed, conceals }) : known + 1);
    }
    const width = rows[0]?.length ?? 0;
    const cells = new Uint8Array(width * rows.length);
    rows.forEach((row, y) => {
      if (row.length !== width) {
        throw new RangeError(`row ${y + 1} has ${row.length} cells, but the first has ${width}`);
      }
      for (let x = 0; x < width; x++) cells[y * width + x] = numbers.get(row[x]) ?? 0;
    });
    return new Terrain(width, rows.length, kinds, cells, origin);
  }

  /** The name of a cell's terrain, if it has one. */
  nameAt(x: number, y: number): string | undefined {
    const number = this.numberAt(x, y);
    return number > 0 ? this.kinds[number - 1].name : undefined;
  }

  /** @internal The cell's value in `cells`; 0 outside the map. */
  numberAt(x: number, y: number): number {
    const column = x - this.origin.x;
    const row = y - this.origin.y;
    const inside = column >= 0 && row >= 0 && column < this.width && row < this.height;
    return inside ? this.cells[row * this.width + column] : 0;
  }

  /** @internal How many of `cells` have this value. */
  cellCount(number: number): number {
    return this.#cellCounts[number];
  }
}

/** Throws unless the terrain covers exactly the grid's cells. */
export function checkTerrainFits(terrain: Terrain, grid: Grid): void {
  if (!(terrain instanceof Terrain)) throw new TypeError("terrain must be a Terrain: see Terrain.fromRows");
  if (
    terrain.width === grid.width &&
    terrain.height === grid.height &&
    samePlace(terrain.origin, grid.origin)
  )
    return;
  const extent = ({ width, height, origin }: Terrain | Grid): string =>
    `${width}x${height} cells from (${origin.x}, ${origin.y})`;
  throw new RangeError(`the terrain has ${extent(terrain)}, but the grid has ${extent(grid)}`);
}

export function checkTerrainSpeed(name: string, speed: unknown): void {
  if (typeof speed === "number" && (speed === 0 || (speed >= MIN_FACTOR && speed <= MAX_FACTOR))) return;
  const got = typeof speed === "string" ? `the text "${speed}"` : String(speed);
  throw new RangeError(
    `the speed of terrain "${name}" must be 0 or a number from ${MIN_FACTOR} to ${MAX_FACTOR}, got ${got}`,
  );
}

function checkKinds(kinds: readonly TerrainKind[]): void {
  if (kinds.length > MAX_TERRAIN_KINDS) {
    throw new RangeError(`a map can have ${MAX_TERRAIN_KINDS} kinds of terrain, got ${kinds.length}`);
  }
  const byName = new Map<string, TerrainKind>();
  for (const kind of kinds) {
    const { name, speed, conceals = false } = kind;
    if (typeof name !== "string" || name === "") {
      throw new TypeError(`a terrain's name must be text that is not empty, got ${JSON.stringify(name)}`);
    }
    checkTerrainSpeed(name, speed);
    if (typeof conceals !== "boolean")
      throw new TypeError(
        `"conceals" of terrain "${name}" must be true or false, got ${JSON.stringify(conceals)}`,
      );
    const earlier = byName.get(name) ?? kind;
    if (earlier.speed !== speed)
      throw new RangeError(`terrain "${name}" has two speeds, ${earlier.speed} and ${speed}`);
    if (!earlier.conceals === conceals) throw new RangeError(`terrain "${name}" both conceals and does not`);
    byName.set(name, kind);
  }
}
