import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { GameMap } from "../../shared/map/game-map.js";
import type { MapObject, Properties } from "../../shared/map/map-object.js";
import type { Cell } from "../../shared/math/geometry.js";
import type { MapDraft } from "./draft.js";
import { linkPortals } from "./links.js";
import { MapError } from "./map-error.js";
import { candidatesIn, extensionOf, looksLikeMap, MAP_EXTENSIONS, mapNameOf } from "./map-files.js";
import { readMovingAiMap } from "./movingai.js";
import { onDisk, readText } from "./read-text.js";
import { settleSpawns } from "./spawns.js";
import { gridOnFoot } from "./terrain-walls.js";
import { readTextMap } from "./text.js";
import { PropertySet } from "./tiled/properties.js";
import { readTiledMap } from "./tiled/read.js";
import { cellText, counted, foldName, quote, quoteAll } from "./wording.js";

export interface LoadMapOptions {
  /** Layers or groups of a Tiled map to treat as collision layers, besides those that the rules find. */
  readonly collisionLayers?: readonly string[];
}

export interface LoadedMap extends GameMap, Pick<MapDraft, "format" | "blockedBy" | "layers"> {
  readonly file: string;
  readonly objects: readonly MapObject[];
  tileProperties(cell: Cell): Properties;
  /** @internal The absolute paths of the map, its tilesets, templates and project. A missing template is listed too. */
  readonly sources: readonly string[];
  /** One line each, without the file's name. */
  readonly warnings: readonly string[];
}

const MAX_WARNINGS = 50;
const NO_FREE_CELL = "every cell is blocked, so players have nowhere to stand";

/** Reads one map file. Throws `MapError`. */
export function loadMap(path: string, options: LoadMapOptions = {}): LoadedMap {
  return playable(inspectMap(path, options));
}

/** As `loadMap`, but a map with no free cell is returned, with no spawn, so that it can be looked at. */
export function inspectMap(path: string, options: LoadMapOptions): LoadedMap {
  return loadFiles([path], options)[0];
}

/** Reads map files, and the maps directly inside folders. Throws `MapError`. */
export function loadMaps(paths: readonly string[], options: LoadMapOptions = {}): LoadedMap[] {
  const filesByName = new Map<string, string>();
  for (const file of paths.flatMap(mapFilesAt)) {
    const name = mapNameOf(file);
    const earlier = filesByName.get(foldName(name));
    if (earlier === undefined) filesByName.set(foldName(name), file);
    else if (resolve(earlier) !== resolve(file)) throw sameName(file, earlier);
  }
  return loadFiles([...filesByName.values()], options).map(playable);
}

/** Reads one of the served maps again, or a new one. Maps that this does not change stay the same objects. */
export function loadAgain(
  file: string,
  served: readonly LoadedMap[],
  options: LoadMapOptions = {},
): LoadedMap[] {
  const map = playable(readMap(file, options.collisionLayers ?? []));
  const index = served.findIndex(({ name }) => foldName(name) === foldName(map.name));
  if (index < 0) return linkPortals([...served, map]);
  if (resolve(served[index].file) !== resolve(file)) throw sameName(file, served[index].file);
  return linkPortals(served.map((other, at) => (at === index ? map : other)));
}

function sameName(file: string, other: string): MapError {
  return new MapError({ file }, `two maps are named ${quote(mapNameOf(file))}; the other is ${other}`);
}

function playable(map: LoadedMap): LoadedMap {
  if (map.spawns.length > 0) return map;
  const terrains = (map.terrain?.kinds ?? []).filter(({ speed }) => speed === 0);
  const rules = [
    ...map.blockedBy.map(({ rule }) => rule),
    ...terrains.map(({ name }) => `terrain ${quote(name)}`),
  ].join(", ");
  throw new MapError({ file: map.file }, `${NO_FREE_CELL}; blocked by ${rules}`);
}

export function mapFilesAt(path: string): string[] {
  if (!onDisk(path, () => statSync(path)).isDirectory()) return [path];
  const files = candidatesIn(path).filter(looksLikeMap);
  if (files.length > 0) return files;
  throw new MapError({ file: path }, `no map (${MAP_EXTENSIONS.join(", ")}) is directly in this folder`);
}

function loadFiles(files: readonly string[], { collisionLayers = [] }: LoadMapOptions): LoadedMap[] {
  const maps = files.map((file) => readMap(file, collisionLayers));
  const layers = [...new Set(maps.flatMap((map) => map.layers))];
  const missing = collisionLayers.find((name) => !layers.some((layer) => foldName(layer) === foldName(name)));
  if (missing !== undefined && files.length > 0) {
    const file = files.length > 1 ? `${files[0]} and ${counted(files.length - 1, "other map")}` : files[0];
    throw new MapError({ file }, `no layer is named ${quote(missing)}; layers: ${quoteAll(layers)}`);
  }
  return linkPortals(maps);
}

/** One map by itself: its portals are not linked, and it need not have the layers named or a spawn. */
export function readMap(file: string, collisionLayers: readonly string[]): LoadedMap {
  const draft = readDraft(file, collisionLayers);
  const settled = settleSpawns(draft, draft.spawns);
  const warnings = [...wallWarnings(draft), ...draft.warnings, ...settled.warnings];
  const unlisted = warnings.splice(MAX_WARNINGS).length;
  if (unlisted > 0) warnings.push(`and ${counted(unlisted, "more warning")}`);
  const sources = [resolve(file), ...(draft.sources ?? [])];
  return {
    objects: [],
    tileProperties: noProperties,
    ...draft,
    name: mapNameOf(file),
    file,
    sources,
    spawns: settled.spawns,
    warnings,
  };
}

function noProperties(): Properties {
  return PropertySet.NONE.record;
}

function readDraft(file: string, collisionLayers: readonly string[]): MapDraft {
  const text = readText(file);
  const extension = extensionOf(file);
  if (!MAP_EXTENSIONS.includes(extension)) {
    throw new MapError({ file }, `not a map: the extension must be one of ${MAP_EXTENSIONS.join(", ")}`);
  }
  if (!/\S/.test(text)) throw new MapError({ file }, "the file is empty");
  if (extension === ".txt") return readTextMap(file, text);
  if (extension === ".map") return readMovingAiMap(file, text);
  return readTiledMap(file, text, collisionLayers);
}

function wallWarnings({ format, grid, terrain, layers, portals }: MapDraft): string[] {
  const { cells } = gridOnFoot({ grid, terrain });
  if (!cells.includes(0)) return [NO_FREE_CELL];
  if (!cells.includes(1)) {
    const advice = `; name one of its layers with --collision-layer: ${quoteAll(layers)}`;
    return [`the map has no walls${format === "Tiled" ? advice : ""}`];
  }
  // A portal on terrain of speed 0 is fine: it is for those with a boat or a key.
  return portals.flatMap((portal) => {
    for (let y = portal.y; y < portal.y + portal.height; y++) {
      for (let x = portal.x; x < portal.x + portal.width; x++) if (!grid.blocked(x, y)) return [];
    }
    return [`the portal at ${cellText(portal)} is in a wall, so nobody can step on it`];
  });
}
