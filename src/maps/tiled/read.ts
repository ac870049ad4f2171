import type { Portal, Spawn, TileGeometry } from "../../../shared/map/game-map.js";
import type { Cell } from "../../../shared/math/geometry.js";
import type { MapDraft } from "../draft.js";
import { checkSpawnCount } from "../limits.js";
import { MapError } from "../map-error.js";
import type { Warn } from "../warnings.js";
import { counted, foldName, quote } from "../wording.js";
import type { Context } from "./context.js";
import { parseDocument } from "./document.js";
import { trueFlag } from "./flags.js";
import { GameObject } from "./game-objects.js";
import { type Extent, extentOf, type Layer, listLayers, unionOf } from "./layers.js";
import { ObjectReader, type PlacedObject } from "./objects.js";
import { destinationOf, isPortal } from "./portals.js";
import { Project } from "./project.js";
import { Rasterizer } from "./raster.js";
import type { TiledMap } from "./schema.js";
import { boundsOf, middleOf, type Shape, shapeOf } from "./shapes.js";
import { TerrainPainter, terrainName } from "./terrain.js";
import { decodeTiles } from "./tile-data.js";
import { TilePropertyPainter } from "./tile-properties.js";
import { BY_FLAG, BY_SHAPE, blockingOf, NO_EFFECT, type Tile, Tilesets } from "./tilesets.js";
import { type WallRule, Walls } from "./walls.js";

const TERRAIN_UNDER_WALL =
  "a collision layer blocks everyone, whatever its terrain; for a wall that some may pass, use another layer and a speed of 0";

/** What the layers are read with, and into. */
interface Reading {
  readonly tiles: TileGeometry;
  readonly extent: Extent;
  readonly tilesets: Tilesets;
  readonly objects: ObjectReader;
  readonly rasterizer: Rasterizer;
  readonly walls: Walls;
  readonly terrain: TerrainPainter;
  readonly tileProperties: TilePropertyPainter;
  readonly gameObjects: GameObject[];
  readonly spawns: Spawn[];
  readonly portals: Portal[];
  readonly warn: Warn;
}

export function readTiledMap(file: string, text: string, collisionLayers: readonly string[]): MapDraft {
  const warnings = new Set<string>();
  const warn: Warn = (at, warning) => void warnings.add(at ? `${at}: ${warning}` : warning);
  const map = parseDocument("map", file, text);
  const orientation = orientationOf(file, map);
  const layers = listLayers(file, map, collisionLayers, warn);
  const extent = extentOf(file, map, layers);
  const sources = new Set<string>();
  const context: Context = { file, sources, project: new Project(file, sources, warn), warn };
  const tilesets = new Tilesets(file, map.tilesets, context);
  const reading: Reading = {
    tiles: {
      orientation,
      tileWidthPx: map.tilewidth,
      tileHeightPx: map.tileheight,
      originXPx: orientation === "isometric" ? (map.height * map.tilewidth) / 2 : 0,
    },
    extent,
    tilesets,
    objects: new ObjectReader(context, tilesets),
    rasterizer: new Rasterizer(extent),
    walls: new Walls(extent),
    terrain: new TerrainPainter(file, extent, warn),
    tileProperties: new TilePropertyPainter(file, extent),
    gameObjects: [],
    spawns: [],
    portals: [],
    warn,
  };

  for (const layer of layers) {
    const { type } = layer.source;
    if (type !== "tilelayer" && terrainName(layer.source.properties)) {
      warn(layer.place.at, 'its property "terrain" is not read; set it on a tile, a tile layer or an object');
    }
    if (type !== "tilelayer" && type !== "objectgroup") continue;
    const rule = layer.collision
      ? reading.walls.startLayer(`${layer.place.at} (${layer.collision})`)
      : undefined;
    if (type === "tilelayer") readTileLayer(reading, layer, rule);
    else readObjectLayer(reading, layer, rule);
  }
  return {
    format: "Tiled",
    ...reading.walls.finish(),
    ...reading.terrain.finish(),
    tiles: reading.tiles,
    objects: reading.gameObjects,
    tileProperties: reading.tileProperties.finish(1),
    sources: [...sources],
    spawns: reading.spawns,
    portals: reading.portals,
    layers: layers.map(({ source }) => source.name),
    warnings: [...warnings],
  };
}

function orientationOf(file: string, map: TiledMap): TileGeometry["orientation"] {
  const orientation = foldName(map.orientation);
  if (orientation === "orthogonal" || orientation === "isometric") return orientation;
  throw new MapError(
    { file, at: "orientation" },
    `${quote(orientation)} maps are not supported; movement needs a square grid, orthogonal or isometric`,
  );
}

function readTileLayer(
  { tiles, tilesets, walls, terrain, tileProperties, spawns, warn }: Reading,
  layer: Layer,
  rule?: WallRule,
): void {
  const marksSpawns = foldName(layer.source.name) === "start";
  const layerTerrain = terrain.numberOf(layer.source.properties, layer.place, false);
  const terrainOf = (tile: Tile): number => terrain.numberOfTile(tile);
  const propertiesOf = (tile: Tile): number => tileProperties.numberOf(tile.properties);
  if (rule && layerTerrain) warn(layer.place.at, TERRAIN_UNDER_WALL);
  let holdsWalls = false;
  let holdsTerrain = false;
  // Neighbours are often the same tile, which saves most look-ups.
  let previousGid = 0;
  let effect = NO_EFFECT;
  for (const chunk of layer.chunks) {
    const gids = decodeTiles(chunk.place, layer.source, chunk);
    for (let y = chunk.y, index = 0; y < chunk.y + chunk.height; y++) {
      for (let x = chunk.x; x < chunk.x + chunk.width; x++) {
        const gid = gids[index++];
        if (gid === 0) continue;
        if (gid !== previousGid) {
          previousGid = gid;
          effect = tilesets.effect(gid, terrainOf, propertiesOf);
          holdsWalls ||= effect.blocking !== 0 || rule !== undefined;
        }
        const { blocking } = effect;
        const terrainNumber = effect.terrain || layerTerrain;
        if (terrainNumber) {
          terrain.paint(y, x, x, terrainNumber);
          holdsTerrain = true;
        }
        if (effect.properties) tileProperties.paint(x, y, effect.properties);
        if (rule) walls.block(x, y, rule);
        if (blocking & BY_FLAG) walls.block(x, y, walls.byTileFlag);
        if (blocking & BY_SHAPE) walls.block(x, y, walls.byTileShape);
        if (marksSpawns) checkSpawnCount(layer.place, spawns.push({ name: "", x, y }));
      }
    }
  }
  const { x, y } = layer.offsetPx;
  if (
    (holdsWalls || holdsTerrain) &&
    (Math.abs(x) >= tiles.tileWidthPx / 2 || Math.abs(y) >= tiles.tileHeightPx / 2)
  ) {
    const verb = holdsWalls ? "block" : "give terrain to";
    warn(layer.place.at, `it is drawn offset by (${x}, ${y}) px, but its tiles ${verb} their own cells`);
  }
}

function readObjectLayer(reading: Reading, layer: Layer, rule?: WallRule): void {
  const { spawns, warn } = reading;
  let unheeded = 0;
  for (const object of reading.objects.objectsOn(layer)) {
    const shape = shapeOf(object, reading.tiles, layer.offsetPx);
    // A label blocks nothing, but the game gets its box.
    const outline = object.text
      ? shapeOf({ ...object, text: undefined }, reading.tiles, layer.offsetPx)
      : shape;
    reading.gameObjects.push(new GameObject(object, layer.source.name, outline));
    const hasTerrain = paintTerrain(reading, object, shape);
    if (rule) {
      blockShape(reading, object, shape, rule);
      if (hasTerrain) warn(object.place.at, TERRAIN_UNDER_WALL);
    } else if (
      !(hasTerrain && object.tile) &&
      (trueFlag(object.properties, object.place.at, warn) || (object.tile && blockingOf(object.tile, warn)))
    ) {
      unheeded++;
    }
    if (isPortal(object)) addPortal(reading, object, shape);
    else if (/spawn/i.test(object.name) || /spawn/i.test(object.class)) {
      checkSpawnCount(object.place, spawns.push({ name: object.name.trim(), ...middleCell(shape) }));
    }
  }
  if (unheeded > 0) {
    warn(
      layer.place.at,
      `it is not a collision layer, so nothing is blocked by its ${counted(unheeded, "object")} with a flag or collision shape`,
    );
  }
}

/** Returns whether the object names a terrain. */
function paintTerrain({ rasterizer, terrain, warn }: Reading, object: PlacedObject, shape: Shape): boolean {
  const number = terrain.numberOf(object.properties, object.place, object.tile !== undefined);
  if (!number) return false;
  if (shape.kind === "point") warn(object.place.at, "it has no area, so no cell gets its terrain");
  rasterizer.paint(object.place, shape, (y, firstX, lastX) => terrain.paint(y, firstX, lastX, number));
  return true;
}

function blockShape(
  { rasterizer, walls, warn }: Reading,
  object: PlacedObject,
  shape: Shape,
  rule: WallRule,
): void {
  const covered = rasterizer.paint(object.place, shape, (y, firstX, lastX) => {
    for (let x = firstX; x <= lastX; x++) walls.block(x, y, rule);
  });
  const { left, top, right, bottom } = boundsOf(shape.points);
  // An unbroken wall has at least a cell for each step of its length; tapering ends excuse a few.
  if (covered > 0 && covered < 0.75 * Math.max(right - left, bottom - top) - 2) {
    warn(object.place.at, "the shape is so thin that its wall has gaps; widen it, or draw it as a polyline");
  }
}

function addPortal({ extent, rasterizer, portals, warn }: Reading, object: PlacedObject, shape: Shape): void {
  const destination = destinationOf(object, warn);
  if (!destination) return;
  const runs: (Cell & { width: number; height: number })[] = [];
  rasterizer.paint(object.place, shape, (y, x, lastX) =>
    runs.push({ x, y, width: lastX - x + 1, height: 1 }),
  );
  const { origin, width, height } = unionOf(
    runs.length > 0 ? runs : [{ ...middleCell(shape), width: 1, height: 1 }],
  );
  const [column, row] = [origin.x - extent.origin.x, origin.y - extent.origin.y];
  if (column < 0 || row < 0 || column >= extent.width || row >= extent.height) {
    warn(object.place.at, "it lies outside the map, so the portal is ignored");
  } else portals.push({ ...origin, width, height, ...destination });
}

function middleCell(shape: Shape): Cell {
  const { x, y } = middleOf(shape);
  return { x: Math.floor(x), y: Math.floor(y) };
}
