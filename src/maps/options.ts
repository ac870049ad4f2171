import { CELLS_PER_TILE, type Portal } from "../../shared/map/game-map.js";
import type { MapObject, Properties } from "../../shared/map/map-object.js";
import type { Cell } from "../../shared/math/geometry.js";
import { isRecord } from "./tiled/properties.js";
import { quote } from "./wording.js";

export type PortalTarget = Pick<Portal, "map" | "spawn" | "cell">;

/** A tile that is placed on a layer. */
export interface MapTile {
  readonly class: string;
  readonly properties: Properties;
  readonly layer: { readonly name: string; readonly properties: Properties };
}

/** The three functions are asked before the built-in rules, and leave it to those by returning `undefined`. */
export interface LoadMapOptions {
  /** Layers or groups to treat as collision layers, besides those that the rules find. */
  readonly collisionLayers?: readonly string[];
  /** More properties that mark a wall. For these, an empty value is true. */
  readonly collisionProperties?: readonly string[];
  /** Cells along a tile's side: 1 (the default), 2 or 4. With more, shapes block only their part of a tile. */
  readonly cellsPerTile?: number;
  /** Properties for LDtk's IntGrid values, by their names, such as `{ swamp: { speed: 0.4 } }`. */
  readonly intGrid?: Readonly<Record<string, Properties>>;
  /** Whether a spot is a wall, given its tiles from the bottom up. `cell` is in tiles, on the map or part named. */
  readonly wallFrom?: (tiles: readonly MapTile[], cell: Cell, map: string) => boolean | undefined;
  /** Whether an object is a start. With a record it is a spawn, by default of the object's name. */
  readonly spawnFrom?: (
    object: MapObject,
  ) => boolean | { readonly name?: string; readonly arrivalOnly?: boolean } | undefined;
  /** Makes a portal of each object for which it returns a target. Its `cell` is in tiles, as in the map file. */
  readonly portalFrom?: (object: MapObject) => PortalTarget | undefined;
}

const LISTS = ["collisionLayers", "collisionProperties"] as const;
const FUNCTIONS = ["wallFrom", "spawnFrom", "portalFrom"] as const;
const OPTION_NAMES: readonly string[] = [...LISTS, "cellsPerTile", "intGrid", ...FUNCTIONS];

export type ReadOptions = LoadMapOptions &
  Required<Pick<LoadMapOptions, (typeof LISTS)[number] | "cellsPerTile">>;

/** Adds the defaults. Throws for an option that no map could be read with. */
export function settledOptions(options: LoadMapOptions): ReadOptions {
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
  if (unknown)
    throw new TypeError(`${quote(unknown)} is no load option; there are ${OPTION_NAMES.join(", ")}`);
  const { collisionLayers = [], collisionProperties = [], cellsPerTile = 1 } = options;
  const settled = { ...options, collisionLayers, collisionProperties, cellsPerTile };
  if (!CELLS_PER_TILE.includes(cellsPerTile)) {
    throw new RangeError(`cellsPerTile must be 1, 2 or 4, got ${JSON.stringify(cellsPerTile)}`);
  }
  for (const option of LISTS) {
    if (!Array.isArray(settled[option]) || settled[option].some((name) => typeof name !== "string"))
      throw new TypeError(`${option} must be a list of names`);
  }
  for (const option of FUNCTIONS) {
    if (settled[option] != null && typeof settled[option] !== "function")
      throw new TypeError(`${option} must be a function`);
  }
  const { intGrid = {} } = options;
  if (!isRecord(intGrid) || !Object.values(intGrid).every(isRecord))
    throw new TypeError("intGrid must have an object of properties for each name");
  return settled;
}
