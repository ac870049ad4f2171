import { z } from "zod";
import { cosmetic, count, flag, listOf, real, text, whole } from "../fields.js";

// The parts of LDtk's JSON that we read. Fields that its older versions lack have defaults.

const gridPx = count.refine((value) => value >= 1, "expected a whole number, 1 or more");
const pair = z.tuple([real, real]);

function optionalList<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return listOf(item)
    .nullish()
    .transform((list) => list ?? []);
}

const field = z.object({ __identifier: z.string(), __type: z.string(), __value: z.unknown().optional() });

const entity = z.object({
  __identifier: z.string(),
  __pivot: pair.default([0, 0]),
  __tags: optionalList(z.string()),
  __tile: cosmetic(z.object({ tilesetUid: whole, x: count, y: count, w: gridPx, h: gridPx })),
  iid: text,
  defUid: whole.optional(),
  px: pair,
  width: count,
  height: count,
  fieldInstances: optionalList(field),
});

const tile = z.object({ px: pair, src: pair, f: count.default(0), a: real.default(1) });

const layer = z.object({
  __identifier: z.string(),
  __type: z.string(),
  __cWid: count,
  __cHei: count,
  __gridSize: gridPx,
  __opacity: cosmetic(real),
  __pxTotalOffsetX: real.default(0),
  __pxTotalOffsetY: real.default(0),
  __tilesetDefUid: whole.nullish(),
  layerDefUid: whole,
  visible: cosmetic(flag),
  /** Checked value by value when it is read; a schema would copy it. */
  intGridCsv: z.custom<readonly unknown[]>(Array.isArray, "expected a list").optional(),
  autoLayerTiles: optionalList(tile),
  gridTiles: optionalList(tile),
  entityInstances: optionalList(entity),
});

export const levelSchema = z.object({
  identifier: z.string().min(1),
  iid: text,
  worldX: real.default(0),
  worldY: real.default(0),
  worldDepth: whole.default(0),
  pxWid: count,
  pxHei: count,
  __bgColor: cosmetic(text),
  bgRelPath: cosmetic(text),
  bgPos: cosmetic(text),
  __bgPos: cosmetic(z.object({ topLeftPx: pair, scale: pair, cropRect: z.tuple([real, real, real, real]) })),
  externalRelPath: text,
  fieldInstances: optionalList(field),
  layerInstances: listOf(layer).nullish(),
});

const layerDefinition = z.object({
  uid: whole,
  identifier: z.string(),
  __type: z.string(),
  gridSize: gridPx,
  parallaxFactorX: cosmetic(real),
  parallaxFactorY: cosmetic(real),
  intGridValues: optionalList(
    z.object({
      value: count.optional(),
      identifier: text,
      color: cosmetic(text),
      groupUid: whole.optional(),
    }),
  ),
  intGridValuesGroups: optionalList(z.object({ uid: whole, identifier: text })),
});

const tileset = z.object({
  uid: whole,
  identifier: z.string(),
  relPath: text,
  pxWid: count,
  pxHei: count,
  tileGridSize: gridPx,
  spacing: count.default(0),
  padding: count.default(0),
  enumTags: optionalList(z.object({ enumValueId: z.string(), tileIds: listOf(count) })),
  customData: optionalList(z.object({ tileId: count, data: z.string() })),
});

const world = {
  worldLayout: z.enum(["Free", "GridVania", "LinearHorizontal", "LinearVertical"]).nullish(),
  levels: optionalList(levelSchema),
};

export const projectSchema = z.object({
  bgColor: cosmetic(text),
  defaultGridSize: gridPx.default(16),
  defs: z.object({
    layers: listOf(layerDefinition),
    tilesets: optionalList(tileset),
    entities: optionalList(
      z.object({ uid: whole, tileRenderMode: cosmetic(text), tileOpacity: cosmetic(real) }),
    ),
  }),
  ...world,
  worlds: optionalList(z.object({ identifier: z.string().min(1), ...world })),
});

export type LdtkProject = z.output<typeof projectSchema>;
export type LdtkLevel = z.output<typeof levelSchema>;
export type LdtkLayer = z.output<typeof layer>;
export type LdtkEntity = z.output<typeof entity>;
export type LdtkField = z.output<typeof field>;
export type LdtkTile = z.output<typeof tile>;
export type LdtkTileset = z.output<typeof tileset>;
export type LayerDefinition = z.output<typeof layerDefinition>;
