import type { Point } from "../../../shared/math/geometry.js";
import { checkExtent, MAX_PART_CELLS } from "../limits.js";
import { MapError, type Place } from "../map-error.js";
import { PropertySet } from "../tiled/properties.js";
import { SCHEMAS, type TiledLayer, type TiledMap, type TiledTile, type TilesetUse } from "../tiled/schema.js";
import type { LdtkLayer, LdtkLevel } from "./schema.js";

const MAX_TILE_LAYERS = 4096;
const MAX_GID = 2 ** 28;

/** A level on its way into Tiled's model: its size in tiles, and the tilesets and tile layers that it is given. */
export class Canvas {
  readonly file: string;
  readonly tilePx: number;
  readonly width: number;
  readonly height: number;
  readonly warnings = new Set<string>();
  readonly #tilesets: TilesetUse[] = [];
  #nextGid = 1;
  #layerCount = 0;

  constructor(file: string, level: LdtkLevel, tilePx: number) {
    this.file = file;
    this.tilePx = tilePx;
    this.width = Math.ceil(level.pxWid / tilePx);
    this.height = Math.ceil(level.pxHei / tilePx);
    checkExtent({ file }, this.width, this.height);
  }

  /** Returns the global id of its tile 0. */
  addTileset(tileCount: number, fields: Partial<TilesetUse>): number {
    const firstgid = this.#nextGid;
    this.#nextGid += tileCount;
    if (this.#nextGid > MAX_GID)
      throw new MapError({ file: this.file }, `its tilesets have over ${MAX_GID} tiles`);
    const { tilePx } = this;
    this.#tilesets.push({
      ...{ name: "", tilewidth: tilePx, tileheight: tilePx, properties: PropertySet.NONE, tiles: [] },
      ...{ objectalignment: "topleft", tileoffset: { x: 0, y: 0 }, firstgid },
      ...fields,
    });
    return firstgid;
  }

  /** A tileset of one tile. Returns its global id. */
  addTile(fields: Partial<TiledTile>, tileset: Partial<TilesetUse> = {}): number {
    return this.addTileset(1, { tiles: [{ id: 0, properties: PropertySet.NONE, ...fields }], ...tileset });
  }

  /** The data of a new tile layer. */
  newTiles(place: Place): Uint32Array {
    const tiles = this.width * this.height;
    if (++this.#layerCount > Math.min(MAX_TILE_LAYERS, MAX_PART_CELLS / tiles))
      throw new MapError(place, "the level has too many IntGrid values and tiles on each other for its size");
    return new Uint32Array(tiles);
  }

  finish(layers: TiledLayer[], backgroundcolor = "#000000", properties: object = {}): TiledMap {
    const { width, height, tilePx } = this;
    const bare = {
      width,
      height,
      tilewidth: tilePx,
      tileheight: tilePx,
      backgroundcolor,
      properties,
      layers: [],
    };
    return { ...SCHEMAS.map.parse(bare), tilesets: this.#tilesets, layers };
  }
}

export function layerOf(type: TiledLayer["type"], name: string, fields: Partial<TiledLayer>): TiledLayer {
  return {
    type,
    name,
    properties: PropertySet.NONE,
    x: 0,
    y: 0,
    offsetx: 0,
    offsety: 0,
    objects: [],
    ...fields,
  };
}

export function tileLayerOf(name: string, tiles: Uint32Array, fields: Partial<TiledLayer> = {}): TiledLayer {
  // Tile data is only ever read by index.
  return layerOf("tilelayer", name, { data: tiles as unknown as number[], ...fields });
}

export function offsetOf(layer: LdtkLayer): Point {
  return { x: layer.__pxTotalOffsetX, y: layer.__pxTotalOffsetY };
}
