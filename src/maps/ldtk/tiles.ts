import { MapError, type Place } from "../map-error.js";
import { parseJson } from "../tiled/parse-json.js";
import { isRecord, type Property, PropertySet, typedValue } from "../tiled/properties.js";
import type { TiledTile } from "../tiled/schema.js";
import { type Canvas, offsetOf } from "./canvas.js";
import type { LdtkLayer, LdtkProject, LdtkTile, LdtkTileset } from "./schema.js";

/** Tiles that may lie on each other, as tile layers from the bottom up. */
export class TileStacks {
  readonly layers: Uint32Array[] = [];
  readonly #canvas: Canvas;
  readonly #place: Place;
  readonly #depths = new Map<number, number>();

  constructor(canvas: Canvas, place: Place) {
    this.#canvas = canvas;
    this.#place = place;
  }

  put(x: number, y: number, gid: number): void {
    const index = y * this.#canvas.width + x;
    const depth = this.#depths.get(index) ?? 0;
    this.#depths.set(index, depth + 1);
    this.layers[depth] ??= this.#canvas.newTiles(this.#place);
    this.layers[depth][index] = gid;
  }
}

export function tilesOn(layer: LdtkLayer): readonly LdtkTile[] {
  return layer.__type === "Tiles" ? layer.gridTiles : layer.autoLayerTiles;
}

export function tilesetWith({ defs }: LdtkProject, uid: number | null | undefined): LdtkTileset | undefined {
  return defs.tilesets.find((tileset) => tileset.uid === uid);
}

/** The column and row of a tile on its sheet. */
export function spotOf({ padding, spacing, tileGridSize }: LdtkTileset, [x, y]: readonly number[]): number[] {
  return [x, y].map((px) => (px - padding) / (tileGridSize + spacing));
}

const details = new WeakMap<LdtkTileset, TiledTile[]>();

/** Lays a level's tiles on the cells that they mostly cover, with their tags and custom data as properties. */
export class RuledTiles {
  readonly #canvas: Canvas;
  readonly #project: LdtkProject;
  readonly #firstGids = new Map<LdtkTileset, number>();

  constructor(canvas: Canvas, project: LdtkProject) {
    this.#canvas = canvas;
    this.#project = project;
  }

  layersOf(layer: LdtkLayer, place: Place): Uint32Array[] {
    const tiles = tilesOn(layer);
    if (tiles.length === 0) return [];
    const tileset = tilesetWith(this.#project, layer.__tilesetDefUid);
    if (!tileset) throw new MapError(place, "the project does not define its tileset");
    const { padding, spacing, tileGridSize, identifier: name } = tileset;
    const [columns, rows] = [tileset.pxWid, tileset.pxHei].map((px) =>
      Math.max(1, Math.ceil((px - 2 * padding) / (tileGridSize + spacing))),
    );
    const canvas = this.#canvas;
    if (!details.has(tileset)) details.set(tileset, detailsOf(tileset));
    // One more, which stands for any tile that is off the sheet.
    const firstGid =
      this.#firstGids.get(tileset) ??
      canvas.addTileset(columns * rows + 1, { name, tiles: details.get(tileset) });
    this.#firstGids.set(tileset, firstGid);

    const stacks = new TileStacks(canvas, place);
    const offset = offsetOf(layer);
    const span = (px: number, side: number): number[] =>
      [px, px + layer.__gridSize].map((edge) =>
        Math.min(side, Math.max(0, Math.round(edge / canvas.tilePx))),
      );
    for (const { px, src } of tiles) {
      const [column, row] = spotOf(tileset, src).map(Math.floor);
      const isOnSheet = column >= 0 && row >= 0 && column < columns && row < rows;
      const gid = firstGid + (isOnSheet ? row * columns + column : columns * rows);
      const [left, right] = span(px[0] + offset.x, canvas.width);
      const [top, bottom] = span(px[1] + offset.y, canvas.height);
      for (let y = top; y < bottom && left < right; y++)
        for (let x = left; x < right; x++) stacks.put(x, y, gid);
    }
    return stacks.layers;
  }
}

function detailsOf({ enumTags, customData }: LdtkTileset): TiledTile[] {
  const byId = new Map<number, Property[]>();
  const add = (id: number, property: Property): void => {
    if (!byId.get(id)?.push(property)) byId.set(id, [property]);
  };
  for (const { enumValueId, tileIds } of enumTags)
    for (const id of tileIds) add(id, { name: enumValueId, value: true });
  for (const { tileId, data } of customData)
    for (const [name, value] of Object.entries(fieldsIn(data)))
      add(tileId, { name, value: typedValue(undefined, value) });
  return [...byId].map(([id, list]) => ({ id, properties: PropertySet.of(list) }));
}

/** Custom data is any text, and most often JSON. */
function fieldsIn(data: string): object {
  try {
    const parsed = parseJson("", data);
    return isRecord(parsed) ? parsed : { data };
  } catch {
    return { data };
  }
}
