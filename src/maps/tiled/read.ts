import type { TileGeometry } from "../../../shared/map/game-map.js";
import type { Batch } from "../batch.js";
import type { MapDraft, TiledFindings } from "../draft.js";
import { MapError } from "../map-error.js";
import { cellGeometry, type Extent, extentInCells } from "../scale.js";
import { gridOnFoot } from "../terrain-walls.js";
import type { Warn } from "../warnings.js";
import { foldName, quote } from "../wording.js";
import type { Context } from "./context.js";
import { DrawnTiles } from "./drawn-tiles.js";
import { Flags } from "./flags.js";
import { Floors } from "./floors.js";
import { GameWalls } from "./game-walls.js";
import { type RuledLayer, withRules } from "./layer-rules.js";
import { extentOf, listLayers } from "./layers.js";
import { readObjectLayer } from "./object-layer.js";
import { ObjectReader } from "./objects.js";
import { Portals } from "./portals.js";
import { Project } from "./project.js";
import { Rasterizer } from "./raster.js";
import type { Reading } from "./reading.js";
import type { TiledMap } from "./schema.js";
import { SidesPainter, stepsOf } from "./sides.js";
import { Starts } from "./starts.js";
import { TerrainPainter, terrainName } from "./terrain.js";
import { readTileLayer } from "./tile-layer.js";
import { TilePropertyPainter } from "./tile-properties.js";
import { TileShapes } from "./tile-shapes.js";
import { TERRAIN_NOT_READ, Tilesets } from "./tilesets.js";
import { UnreadWalls } from "./unread-walls.js";
import { Walls } from "./walls.js";

/** A map in Tiled's model. */
export interface Source {
  readonly file: string;
  readonly name: string;
  readonly document: TiledMap;
}

export function readTiledMap(source: Source, batch: Batch, floor = 0): MapDraft & { tiled: TiledFindings } {
  const { file, name, document: map } = source;
  const { options } = batch;
  const warnings = new Set<string>();
  const warn: Warn = (at, warning) => void warnings.add(at ? `${at}: ${warning}` : warning);
  const sources = new Set<string>();
  const flags = new Flags(options.collisionProperties, warn);
  const context: Context = {
    ...batch,
    file,
    name,
    sources,
    project: new Project(file, batch.linked, sources, warn),
    flags,
    warn,
  };
  const tiles = geometryOf(file, map);
  const layers = withRules(context, listLayers(file, map));
  const reading = startReading(
    context,
    map,
    tiles,
    extentOf(file, map, layers),
    new Floors(layers, floor, warn),
  );
  for (const layer of layers) readLayer(reading, layer);
  const { starts, portals, tileProperties, walls, floors } = reading;
  // The numbers may be a mere order of drawing, so the floor that is walked is the lowest that has walls.
  if (floors.lowestSkipped && walls.isEmpty) return readTiledMap(source, batch, floors.lowestSkipped);

  const { cellsPerTile } = options;
  const hasBackdrop = layers.some(({ source }) => source.type === "imagelayer" && source.visible !== false);
  if (!hasBackdrop)
    reading.anyTiles?.forEachEmpty((x, y) =>
      walls.blockSquare(x * cellsPerTile, y * cellsPerTile, cellsPerTile, walls.byNoTile),
    );
  const sides = reading.sides.finish(walls, cellsPerTile);
  const steps = stepsOf(file, map.properties);
  reading.gameWalls?.applyTo(walls);
  const cells = { ...reading.walls.finish(), ...reading.terrain.finish() };
  return {
    format: "Tiled",
    ...cells,
    ...(sides && { sides }),
    ...(steps && { steps }),
    tiles: cellGeometry(tiles, cellsPerTile),
    objects: reading.gameObjects,
    tileProperties: tileProperties.finish(cellsPerTile),
    spawns: starts.spawns,
    portals: portals.list,
    layers: layers.map(({ source }) => source.name),
    warnings: [...reading.unreadWalls.warnings(() => gridOnFoot(cells)), ...warnings, ...starts.doubts()],
    tiled: {
      sources: [...sources],
      tilePropertyNames: tileProperties.names(),
      collisionPropertiesFound: [...flags.found],
      otherSpawns: starts.others,
      unreadStarts: starts.unread,
      unreadExits: portals.unread,
      farEnds: portals.farEnds,
      isDrawn: hasBackdrop ? undefined : reading.ground.finish(cellsPerTile),
      hasBackground: map.backgroundcolor !== undefined,
      gridAt: reading.walls.hasPartialShapes ? gridReader(source, batch) : undefined,
    },
  };
}

function gridReader(source: Source, batch: Batch): TiledFindings["gridAt"] {
  return (cellsPerTile) =>
    readTiledMap(source, { ...batch, options: { ...batch.options, cellsPerTile, portalFrom: undefined } })
      .grid;
}

export function geometryOf(file: string, map: TiledMap): TileGeometry {
  const orientation = foldName(map.orientation);
  if (orientation !== "orthogonal" && orientation !== "isometric") {
    throw new MapError(
      { file, at: "orientation" },
      `${quote(orientation)} maps are not supported; movement needs a square grid, orthogonal or isometric`,
    );
  }
  const originXPx = orientation === "isometric" ? (map.height * map.tilewidth) / 2 : 0;
  return { orientation, tileWidthPx: map.tilewidth, tileHeightPx: map.tileheight, originXPx };
}

function startReading(
  context: Context,
  map: TiledMap,
  tiles: TileGeometry,
  tileExtent: Extent,
  floors: Floors,
): Reading {
  const { file, options, warn } = context;
  const extent = extentInCells(file, tileExtent, options.cellsPerTile);
  const projection = { tiles, cellsPerTile: options.cellsPerTile };
  const tilesets = new Tilesets(file, map.tilesets, context);
  const objects = new ObjectReader(context, tilesets);
  const rasterizer = new Rasterizer(extent);
  return {
    ...context,
    projection,
    tilesets,
    objects,
    tileShapes: new TileShapes(objects, projection),
    rasterizer,
    walls: new Walls(extent),
    unreadWalls: new UnreadWalls(context),
    floors,
    ground: new DrawnTiles(tileExtent),
    anyTiles: tilesets.haveProperty("ge_collide") ? new DrawnTiles(tileExtent) : undefined,
    gameWalls: options.wallFrom && new GameWalls(context, tileExtent, options.wallFrom),
    sides: new SidesPainter(tileExtent),
    terrain: new TerrainPainter(file, extent, warn),
    tileProperties: new TilePropertyPainter(file, tileExtent),
    gameObjects: [],
    starts: new Starts(options.spawnFrom),
    portals: new Portals(context, extent, rasterizer),
  };
}

function readLayer(reading: Reading, layer: RuledLayer): void {
  const { type } = layer.source;
  if (type !== "tilelayer" && terrainName(layer.properties)) reading.warn(layer.place.at, TERRAIN_NOT_READ);
  if (type !== "tilelayer" && type !== "objectgroup") return;
  const rule =
    layer.collision && !reading.floors.skipsWallOn(layer)
      ? reading.walls.startLayer(`${layer.place.at} (${layer.collision})`)
      : undefined;
  if (type === "tilelayer") readTileLayer(reading, layer, rule);
  else readObjectLayer(reading, layer, rule);
}
