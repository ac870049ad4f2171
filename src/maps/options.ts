import { CELLS_PER_TILE, type Portal } from "../../shared/map/game-map.js";
import type { MapObject } from "../../shared/map/map-object.js";

export type PortalTarget = Pick<Portal, "map" | "spawn" | "cell">;

export interface LoadMapOptions {
  /** Layers or groups of a Tiled map to treat as collision layers, besides those that the rules find. */
  readonly collisionLayers?: readonly string[];
  /** More properties that mark a wall. For these, an empty value is true. */
  readonly collisionProperties?: readonly string[];
  /** Cells along a tile's side: 1 (the default), 2 or 4. With more, shapes block only their part of a tile. */
  readonly cellsPerTile?: number;
  /** Makes a portal of each object for which it returns a target. Its `cell` is in tiles, as in the map file. */
  readonly portalFrom?: (object: MapObject) => PortalTarget | undefined;
}

/** Adds the defaults. Throws for an option that no map could be read with. */
export function settledOptions(options: LoadMapOptions): ReadOptions {
  const { collisionLayers = [], collisionProperties = [], cellsPerTile = 1, portalFrom } = options;
  if (!CELLS_PER_TILE.includes(cellsPerTile)) {
    throw new RangeError(`cellsPerTile must be 1, 2 or 4, got ${JSON.stringify(cellsPerTile)}`);
  }
  for (const [option, names] of Object.entries({ collisionLayers, collisionProperties })) {
    if (!Array.isArray(names) || names.some((name) => typeof name !== "string"))
      throw new TypeError(`${option} must be a list of names`);
  }
  return { collisionLayers, collisionProperties, cellsPerTile, portalFrom };
}

export type ReadOptions = LoadMapOptions & Required<Omit<LoadMapOptions, "portalFrom">>;
