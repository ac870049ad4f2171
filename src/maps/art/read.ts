import type { ArtLayer, ArtManifest } from "../../../shared/art/manifest.js";
import type { GameMap, TileGeometry } from "../../../shared/map/game-map.js";
import type { LoadedMap } from "../load.js";
import { MapError } from "../map-error.js";
import { readText } from "../read-text.js";
import { parseDocument } from "../tiled/document.js";
import { extentOf, type Layer, listLayers } from "../tiled/layers.js";
import { Project } from "../tiled/project.js";
import type { TiledLayer } from "../tiled/schema.js";
import { ChunkCutter } from "./chunks.js";
import { parseColor } from "./colors.js";
import { hashOf, type ImageFile, ImageReader, NoArt } from "./images.js";
import { type Look, visibleLayers } from "./layers.js";
import { TileObjectReader } from "./objects.js";
import { hasImages, SpriteTable } from "./sprites.js";

/** All of a map that may be served. */
export interface Art {
  readonly manifest: ArtManifest;
  readonly chunks: ReadonlyMap<string, Uint8Array>;
  readonly images: ReadonlyMap<string, ImageFile>;
}

export interface ArtReading {
  readonly art?: Art;
  /** Why there is none, in words that anyone may read. */
  readonly why?: string;
  /** For the map's maker. They may name folders. */
  readonly warnings: readonly string[];
  /** The images that the picture needs, whether or not they are there. */
  readonly files: readonly string[];
}

/**
 * Reads the picture of a map that `loadMap` returned. The file is parsed again, so that loading a map for
 * its walls alone costs nothing more. A map whose picture cannot be read is still a map, so nothing is thrown.
 */
export function readArt(map: GameMap, imagesByFile = new Map<string, ImageFile>()): ArtReading {
  const images = new ImageReader(imagesByFile);
  const warnings: string[] = [];
  const { file, format } = map as Partial<LoadedMap>;
  try {
    if (!file || format !== "Tiled") throw new NoArt("it was not loaded from a Tiled file");
    return { art: readTiledArt(file, map, images, warnings), warnings, files: [...images.files] };
  } catch (error) {
    if (!(error instanceof NoArt || error instanceof MapError)) throw error;
    const why = error instanceof NoArt ? error.message : "one of its files can no longer be read";
    const fault = error instanceof NoArt ? (error.cause as Error | undefined) : error;
    return {
      why,
      warnings: fault ? [`it is shown without art: ${fault.message}`] : [],
      files: [...images.files],
    };
  }
}

function readTiledArt(file: string, gameMap: GameMap, images: ImageReader, warnings: string[]): Art {
  const map = parseDocument("map", file, readText(file));
  const allLayers = listLayers(file, map);
  const extent = extentOf(file, map, allLayers);
  const { orientation, originXPx } = gameMap.tiles;
  const tiles: TileGeometry = {
    orientation,
    tileWidthPx: map.tilewidth,
    tileHeightPx: map.tileheight,
    originXPx: 0,
  };
  const table = new SpriteTable(tiles, images);
  const renumber = table.renumbering(file, map.tilesets);
  const objectReader = new TileObjectReader(file, tiles, table, renumber);
  const cutter = new ChunkCutter(extent, tiles);
  // Spares decoding the layers of a map that is all walls.
  const tilesHaveImages = hasImages(file, map.tilesets);

  const readLayer = (layer: Layer, look: Look, index: number): ArtLayer | undefined => {
    const { source } = layer;
    if (source.type === "tilelayer") {
      return tilesHaveImages && cutter.addTiles(index, layer, renumber)
        ? { kind: "tiles", ...look }
        : undefined;
    }
    if (source.type === "imagelayer") {
      // The editor places it from the left of the whole picture, which on an isometric map is not tile (0, 0).
      const offsetPx = { x: look.offsetPx.x + source.x - originXPx, y: look.offsetPx.y + source.y };
      const image = table.image(file, source);
      return (
        image && { kind: "image", ...look, offsetPx, image, repeatX: source.repeatx, repeatY: source.repeaty }
      );
    }
    const objects = objectReader.objectsOn(source, index, look.offsetPx);
    for (const object of objects)
      cutter.addObject(object, table.reachPx(object.tile, object.width, object.height));
    return objects.length > 0 ? { kind: "objects", ...look } : undefined;
  };
  const layers: ArtLayer[] = [];
  // Loading the map has given the project's warnings.
  for (const [layer, look] of visibleLayers(allLayers, new Project(file, new Set(), () => {}))) {
    const drawn = readLayer(layer, look, layers.length);
    if (drawn) layers.push(drawn);
    for (const feature of undrawnFeatures(layer.source))
      warnings.push(`${layer.place.at}: ${feature} is not drawn`);
  }
  if (images.fault) throw images.fault;
  if (layers.length === 0) throw new NoArt("none of its visible layers has an image");
  if (table.hasGaps) warnings.push("some visible tiles have no image, and are not drawn");

  const chunks = cutter.finish();
  const described: Omit<ArtManifest, "version"> = {
    tiles,
    cellsPerTile: gameMap.cellsPerTile ?? 1,
    ...extent,
    leftwards: map.renderorder?.startsWith("left") ?? false,
    upwards: map.renderorder?.endsWith("up") ?? false,
    background: parseColor(map.backgroundcolor),
    tilesets: table.tilesets,
    sprites: table.sprites,
    layers,
    objectReachPx: cutter.objectReachPx,
    largeObjects: cutter.largeObjects,
  };
  const version = hashOf([JSON.stringify(described), ...[...chunks].flat()]);
  return { manifest: { version, ...described }, chunks, images: images.byId };
}

function undrawnFeatures({ parallaxx = 1, parallaxy = 1, mode = "normal", objects }: TiledLayer): string[] {
  return [
    (parallaxx !== 1 || parallaxy !== 1) && "its parallax",
    mode !== "normal" && "its blend mode",
    objects.some(({ text, visible }) => text && visible !== false) && "its text",
  ].filter((feature) => feature !== false);
}
