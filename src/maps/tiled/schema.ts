import { z } from "zod";
import { cosmetic, count, flag, listOf, real, sizePx, text, whole } from "../fields.js";
import { foldName } from "../wording.js";
import { type Property, PropertySet, typedValue } from "./properties.js";

// The parts of Tiled's JSON format that we read.

const point = z.object({ x: real, y: real });

const visibility = { visible: cosmetic(flag), opacity: cosmetic(real) };
const image = { image: cosmetic(text), transparentcolor: cosmetic(text) };

const property = z
  .object({
    name: z.string(),
    type: z.unknown().optional(),
    propertytype: cosmetic(text),
    value: z.unknown().optional(),
  })
  .transform(
    ({ name, type, propertytype, value }): Property => ({
      name,
      value: typedValue(type, value),
      customType: propertytype,
    }),
  );

/** Before Tiled 1.2, properties were an object. */
const properties = z
  .union([listOf(property), z.record(z.string(), z.unknown())])
  .nullish()
  .transform((given) =>
    PropertySet.of(
      Array.isArray(given)
        ? given
        : Object.entries(given ?? {}).map(([name, value]) => ({ name, value: typedValue(undefined, value) })),
    ),
  );

/** Fields stay absent when the file leaves them out, since a template may supply them. */
const object = z.object({
  id: whole.optional(),
  name: text.optional(),
  type: text.optional(),
  class: text.optional(),
  template: text.optional(),
  gid: count.optional(),
  x: real.optional(),
  y: real.optional(),
  width: real.optional(),
  height: real.optional(),
  rotation: real.optional(),
  ellipse: flag.optional(),
  capsule: flag.optional(),
  point: flag.optional(),
  text: z.unknown().optional(),
  polygon: listOf(point).optional(),
  polyline: listOf(point).optional(),
  ...visibility,
  properties,
});

/** Checked tile by tile when it is decoded; a schema would copy it. */
const tileData = z.custom<string | readonly unknown[]>(
  (value) => typeof value === "string" || Array.isArray(value),
  "expected tile data",
);

const chunk = z.object({ x: whole, y: whole, width: count, height: count, data: tileData });

const layerFields = z.object({
  type: z
    .string()
    .transform(foldName)
    .pipe(z.enum(["tilelayer", "objectgroup", "imagelayer", "group"])),
  name: text.transform((name) => name ?? ""),
  class: cosmetic(text),
  properties,
  x: whole.default(0),
  y: whole.default(0),
  width: count.optional(),
  height: count.optional(),
  offsetx: real.default(0),
  offsety: real.default(0),
  encoding: text.optional(),
  compression: text.optional(),
  data: tileData.optional(),
  chunks: listOf(chunk).optional(),
  objects: listOf(object).default([]),
  ...visibility,
  ...image,
  tintcolor: cosmetic(text),
  draworder: cosmetic(text),
  mode: cosmetic(text),
  repeatx: cosmetic(flag),
  repeaty: cosmetic(flag),
  parallaxx: cosmetic(real),
  parallaxy: cosmetic(real),
});

export interface TiledLayer extends z.output<typeof layerFields> {
  readonly layers?: TiledLayer[];
  /** For a layer that was made from a part of an LDtk layer: the name of that. */
  readonly nameForGame?: string;
}

const layer: z.ZodType<TiledLayer> = layerFields.extend({ layers: listOf(z.lazy(() => layer)).optional() });

const tile = z.object({
  id: count,
  type: text.optional(),
  class: text.optional(),
  imagewidth: real.optional(),
  imageheight: real.optional(),
  ...image,
  // The part of its image that a tile of a collection shows.
  x: cosmetic(count),
  y: cosmetic(count),
  width: cosmetic(count),
  height: cosmetic(count),
  animation: cosmetic(listOf(z.object({ tileid: count, duration: count }))),
  properties,
  objectgroup: z.object({ objects: listOf(object).default([]) }).optional(),
});

/** Before Tiled 1.2, tiles were an object by id, with their properties in a second such object. */
function withTileList(given: unknown): unknown {
  if (typeof given !== "object" || given === null) return given;
  const { tiles, tileproperties } = given as Record<string, Record<string, object> | undefined>;
  if (Array.isArray(tiles) && !tileproperties) return given;
  // Left for the schema to refuse, since it can say where.
  if ([tiles, tileproperties].some((part) => part && typeof part !== "object"))
    return { ...given, tiles: null };
  const byId = Array.isArray(tiles) ? Object.fromEntries(tiles.map((entry) => [entry?.id, entry])) : tiles;
  const list = Object.keys({ ...byId, ...tileproperties }).map((id) => ({
    properties: tileproperties?.[id],
    ...byId?.[id],
    id,
  }));
  return { ...given, tiles: list };
}

const tilesetFields = z.object({
  name: text.transform((name) => name ?? ""),
  tilewidth: real.default(0),
  tileheight: real.default(0),
  objectalignment: z.string().default("unspecified"),
  tileoffset: z.object({ x: real.default(0), y: real.default(0) }).default({ x: 0, y: 0 }),
  /** What its tiles' collision shapes were drawn on. */
  grid: cosmetic(z.object({ orientation: z.string(), width: sizePx, height: sizePx })),
  class: cosmetic(text),
  properties: properties.catch(PropertySet.NONE),
  tiles: listOf(tile),
  ...image,
  margin: cosmetic(count),
  spacing: cosmetic(count),
  tilerendersize: cosmetic(text),
  fillmode: cosmetic(text),
});

const tileset = z.preprocess(withTileList, tilesetFields);
const tilesetUse = z.preprocess(
  withTileList,
  tilesetFields.extend({ firstgid: count, source: text.optional() }),
);

const map = z.object({
  orientation: z.string().default("orthogonal"),
  width: count,
  height: count,
  tilewidth: sizePx,
  tileheight: sizePx,
  infinite: flag.default(false),
  renderorder: cosmetic(text),
  backgroundcolor: cosmetic(text),
  properties: properties.catch(PropertySet.NONE).optional(),
  tilesets: listOf(tilesetUse).default([]),
  layers: listOf(layer),
});

const template = z.object({ object, tileset: tilesetUse.optional() });

export const SCHEMAS = { map, tileset, template };

export type TiledMap = z.output<typeof map>;
export type TiledChunk = z.output<typeof chunk>;
export type TiledObject = z.output<typeof object>;
export type TiledTile = z.output<typeof tile>;
export type TiledTileset = z.output<typeof tileset>;
export type TilesetUse = z.output<typeof tilesetUse>;
