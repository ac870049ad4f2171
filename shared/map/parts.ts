import { type Cell, cellOf, GRID_SIZE, type Point } from "../math/geometry.js";
import { RADIUS_STEPS_PER_UNIT } from "./profile.js";

/** One of the maps that a world is made of, with its top-left at `x, y`. All in the world's cells. */
export interface MapPart extends Cell {
  readonly name: string;
  readonly width: number;
  readonly height: number;
  /** What its top-left cell is called on its own map, if not (0, 0). */
  readonly origin?: Cell;
  /**
   * @internal Where its rectangle lies over the ground of a later part. By row: pairs of a first column and
   * the one past the last. Both are counted from its top-left.
   */
  readonly ceded?: Readonly<Record<number, readonly number[]>>;
}

/** Where parts overlap, the one whose ground the cell is. */
export function partAt(parts: readonly MapPart[] | undefined, { x, y }: Cell): MapPart | undefined {
  return parts?.find((part) => {
    const [column, row] = [x - part.x, y - part.y];
    if (!(column >= 0 && row >= 0 && column < part.width && row < part.height)) return false;
    return (part.ceded?.[row]?.findLastIndex((edge) => edge <= column) ?? -1) % 2 !== 0;
  });
}

/** The fields that give a map its parts. */
export function withParts(parts: readonly MapPart[] = []): {
  readonly parts: readonly MapPart[];
  partAt(cell: Cell): MapPart | undefined;
} {
  return { parts, partAt: parts.length > 0 ? (cell) => partAt(parts, cell) : noPart };
}

function noPart(): undefined {
  return undefined;
}

export function partNamed(
  parts: readonly MapPart[] | undefined,
  name: string | undefined,
): MapPart | undefined {
  return parts?.find((part) => part.name === name);
}

/** The world's cell for a cell of a part's own map. Without a part, the same cell. */
export function cellInWorld(part: MapPart | undefined, { x, y }: Cell): Cell {
  if (!part) return { x, y };
  return { x: x + part.x - (part.origin?.x ?? 0), y: y + part.y - (part.origin?.y ?? 0) };
}

/** A position on the map of that name. */
export interface MapPosition extends Point {
  readonly map: string;
}

interface Parted {
  readonly name: string;
  readonly parts?: readonly MapPart[];
}

/** A position on a map, told by its part if it is in one. It stays true wherever that part is moved. */
export function positionByPart({ name, parts }: Parted, { x, y }: Point): MapPosition {
  const part = partAt(parts, cellOf({ x, y }));
  const zero = cellInWorld(part, { x: 0, y: 0 });
  return { map: part?.name ?? name, x: countedFrom(zero.x, x), y: countedFrom(zero.y, y) };
}

/** Rounding must not put anyone on a wall or over a ledge, so a number that would lose bits goes between two edges. */
function countedFrom(zeroCell: number, units: number): number {
  const zero = zeroCell * GRID_SIZE;
  if (units - zero + zero === units) return units - zero;
  return (Math.floor(units * RADIUS_STEPS_PER_UNIT) + 0.5) / RADIUS_STEPS_PER_UNIT - zero;
}

/** The other way. Undefined for a position that is on neither the map nor a part of it. */
export function positionOn({ name, parts }: Parted, { map, x, y }: MapPosition): Point | undefined {
  const part = partNamed(parts, map);
  if (!part && map !== name) return undefined;
  const zero = cellInWorld(part, { x: 0, y: 0 });
  return { x: x + zero.x * GRID_SIZE, y: y + zero.y * GRID_SIZE };
}
