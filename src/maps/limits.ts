import type { Cell } from "../../shared/math/geometry.js";
import { MapError, type Place } from "./map-error.js";
import { cellText } from "./wording.js";

export const MAX_SIDE_CELLS = 4096;
export const MAX_FILE_BYTES = 128 * 2 ** 20;
/** Over all of a map's tile layers: sixteen of the largest size, or 1 GiB once decompressed. */
export const MAX_LAYER_TILES = 16 * MAX_SIDE_CELLS ** 2;
/** Levels of XML elements or JSON brackets. */
export const MAX_NESTING = 128;
/** XML elements, or JSON objects and arrays, in one file. Tile data does not count. */
const MAX_NODES = 1_000_000;
/** LDtk saves each tile as four of them. */
export const MAX_LDTK_NODES = 4 * MAX_NODES;
/** Cells visited while laying a map's shapes on its grid. */
export const MAX_SHAPE_CELLS = 16 * MAX_SIDE_CELLS ** 2;
const MAX_SPAWNS = 65_536;
const MAX_PORTALS = 65_536;
export const MAX_PARTS = 4096;
/** Over all of a world's parts, which may overlap. */
export const MAX_PART_CELLS = 4 * MAX_SIDE_CELLS ** 2;
/** Different ways in which tiles that have properties lie on each other. */
export const MAX_PROPERTY_STACKS = 1_000_000;

/** Cell coordinates travel as i16. */
const MIN_COORDINATE = -32768;
const MAX_COORDINATE = 32767;

export function isCoordinate({ x, y }: Cell): boolean {
  return Math.min(x, y) >= MIN_COORDINATE && Math.max(x, y) <= MAX_COORDINATE;
}

export function checkExtent(
  place: Place,
  width: number,
  height: number,
  origin: Cell = { x: 0, y: 0 },
): void {
  if (width < 1 || height < 1) throw new MapError(place, `the map is ${width}x${height}, so it has no cells`);
  if (width > MAX_SIDE_CELLS || height > MAX_SIDE_CELLS) {
    throw new MapError(place, `the map is ${width}x${height} cells; the limit is ${MAX_SIDE_CELLS} a side`);
  }
  const last = { x: origin.x + width - 1, y: origin.y + height - 1 };
  if (Math.min(origin.x, origin.y) < MIN_COORDINATE || Math.max(last.x, last.y) > MAX_COORDINATE) {
    throw new MapError(
      place,
      `cells run from ${cellText(origin)} to ${cellText(last)}; they must lie within ${MIN_COORDINATE}..${MAX_COORDINATE}`,
    );
  }
}

export function checkSpawnCount(place: Place, count: number): void {
  if (count > MAX_SPAWNS) throw new MapError(place, `more than the limit of ${MAX_SPAWNS} spawns`);
}

export function checkPortalCount(place: Place, count: number): void {
  if (count > MAX_PORTALS) throw new MapError(place, `more than the limit of ${MAX_PORTALS} portals`);
}

/** Keeps a parser from building a tree that exhausts the stack or the heap. */
export function treeLimitFault(depth: number, nodes: number, maxNodes = MAX_NODES): string | undefined {
  if (depth > MAX_NESTING) return `nested deeper than the limit of ${MAX_NESTING} levels`;
  return nodes > maxNodes ? `more than the limit of ${maxNodes} elements` : undefined;
}
