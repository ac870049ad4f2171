import { type Cell, GRID_SIZE, type Point, samePlace } from "../math/geometry.js";
import type { Grid } from "./grid.js";

export const SIDES = ["up", "down", "left", "right"] as const;
export type Side = (typeof SIDES)[number];

/** The only sides through which a cell is entered, and those through which it is left. All four by default. */
export interface OpenSides {
  readonly enterFrom?: readonly Side[];
  readonly exitFrom?: readonly Side[];
}

const [UP, DOWN, LEFT, RIGHT] = [1, 2, 4, 8];
const ALL_SIDES = 15;
const EXIT_SHIFT = 4;
/** More than rounding can move a walker off its line. Wherever that could take it over a border, it has to be open. */
const ROUNDING_UNITS = 1e-6;

/** The sides of each cell of a map that nobody's centre may cross one way, or either way. It never changes. */
export class Sides {
  readonly width: number;
  readonly height: number;
  /** The top-left cell, which is the grid's. */
  readonly origin: Cell;
  /** Row by row. Bits 0 to 3 close up, down, left and right to entering, and bits 4 to 7 to leaving. */
  readonly cells: Uint8Array;

  constructor(width: number, height: number, cells: Uint8Array, origin: Cell = { x: 0, y: 0 }) {
    if (cells.length !== width * height)
      throw new RangeError(`${width}x${height} sides need ${width * height} cells, got ${cells.length}`);
    this.width = width;
    this.height = height;
    this.origin = { x: origin.x, y: origin.y };
    this.cells = cells;
  }

  /** Characters that the legend leaves out are open on all sides, so the rows of `Grid.fromRows` will do. */
  static fromRows(
    rows: readonly string[],
    legend: Readonly<Record<string, OpenSides>>,
    origin?: Cell,
  ): Sides {
    const masks = new Map<string, number>();
    for (const [character, sides] of Object.entries(legend)) {
      if (character.length !== 1)
        throw new RangeError(`a key of a legend of sides must be one character, got "${character}"`);
      masks.set(character, maskOf(sides, `"${character}" in the legend`));
    }
    const width = rows[0]?.length ?? 0;
    const cells = new Uint8Array(width * rows.length);
    rows.forEach((row, y) => {
      if (row.length !== width)
        throw new RangeError(`row ${y + 1} has ${row.length} cells, but the first has ${width}`);
      for (let x = 0; x < width; x++) cells[y * width + x] = masks.get(row[x]) ?? 0;
    });
    return new Sides(width, rows.length, cells, origin);
  }

  /** Whether the line, in units, crosses a side the wrong way. Through a corner, both ways round have to be open. */
  stop(from: Point, to: Point): boolean {
    return (
      this.#stopOnAxis(from.x, to.x, from.y, to.y, true) ||
      this.#stopOnAxis(from.y, to.y, from.x, to.x, false)
    );
  }

  /** For the borders that lie across one axis. `asideFrom` and `asideTo` are on the other. */
  #stopOnAxis(from: number, to: number, asideFrom: number, asideTo: number, isX: boolean): boolean {
    const last = Math.floor(to / GRID_SIZE);
    const sign = to > from ? 1 : -1;
    const [before, after] = isX ? [LEFT, RIGHT] : [UP, DOWN];
    const noEntry = sign > 0 ? before : after;
    const noExit = (sign > 0 ? after : before) << EXIT_SHIFT;
    const asideAt = (units: number): number =>
      asideFrom + (asideTo - asideFrom) * Math.min(Math.max((units - from) / (to - from), 0), 1);
    const slack = asideFrom === asideTo ? 0 : ROUNDING_UNITS;
    for (let cell = Math.floor(from / GRID_SIZE); (last - cell) * sign > 0; cell += sign) {
      const border = (sign > 0 ? cell + 1 : cell) * GRID_SIZE;
      const [one, other] = [asideAt(border - ROUNDING_UNITS), asideAt(border + ROUNDING_UNITS)];
      const lastAside = Math.floor((Math.max(one, other) + slack) / GRID_SIZE);
      for (let aside = Math.floor((Math.min(one, other) - slack) / GRID_SIZE); aside <= lastAside; aside++) {
        const left = isX ? this.#maskAt(cell, aside) : this.#maskAt(aside, cell);
        const entered = isX ? this.#maskAt(cell + sign, aside) : this.#maskAt(aside, cell + sign);
        if (left & noExit || entered & noEntry) return true;
      }
    }
    return false;
  }

  #maskAt(x: number, y: number): number {
    const column = x - this.origin.x;
    const row = y - this.origin.y;
    const inside = column >= 0 && row >= 0 && column < this.width && row < this.height;
    return inside ? this.cells[row * this.width + column] : 0;
  }
}

/** A value of `Sides.cells`. `what` says where the sides are from, for the error. */
export function maskOf(sides: OpenSides, what: string): number {
  const { enterFrom = SIDES, exitFrom = SIDES, ...others } = sides ?? {};
  if (typeof sides !== "object" || sides === null || Object.keys(others).length > 0)
    throw new TypeError(`${what}: expected { enterFrom, exitFrom }, got ${JSON.stringify(sides)}`);
  const closed = (open: readonly Side[]): number => {
    if (!Array.isArray(open)) throw new TypeError(`${what}: sides must be a list such as ["up", "left"]`);
    for (const side of open)
      if (!SIDES.includes(side))
        throw new RangeError(`${what}: there is no side "${side}"; they are ${SIDES.join(", ")}`);
    return open.reduce((mask: number, side) => mask & ~(1 << SIDES.indexOf(side)), ALL_SIDES);
  };
  return closed(enterFrom) | (closed(exitFrom) << EXIT_SHIFT);
}

/** The part of a tile's mask that concerns one of its cells: the sides that lie on the tile's border. */
export function maskWithin(mask: number, column: number, row: number, cellsPerTile: number): number {
  const last = cellsPerTile - 1;
  const border =
    (row === 0 ? UP : 0) |
    (row === last ? DOWN : 0) |
    (column === 0 ? LEFT : 0) |
    (column === last ? RIGHT : 0);
  return mask & (border | (border << EXIT_SHIFT));
}

/** Throws unless the sides cover exactly the grid's cells. */
export function checkSidesFit(sides: Sides, grid: Grid): void {
  if (!(sides instanceof Sides)) throw new TypeError("sides must be a Sides: see Sides.fromRows");
  if (sides.width === grid.width && sides.height === grid.height && samePlace(sides.origin, grid.origin))
    return;
  const extent = ({ width, height, origin }: Sides | Grid): string =>
    `${width}x${height} cells from (${origin.x}, ${origin.y})`;
  throw new RangeError(`the sides have ${extent(sides)}, but the grid has ${extent(grid)}`);
}
