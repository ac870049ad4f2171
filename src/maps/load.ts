import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Batch } from "./batch.js";
import { linkPortals } from "./links.js";
import { type LoadedMap, NO_FREE_CELL } from "./loaded-map.js";
import { MapError } from "./map-error.js";
import { candidatesIn, looksLikeMap, MAP_EXTENSIONS, WORLD_EXTENSIONS } from "./map-files.js";
import { MapNames } from "./names.js";
import { type LoadMapOptions, settledOptions } from "./options.js";
import { readMaps } from "./read-map.js";
import { onDisk } from "./read-text.js";
import { LinkedFiles } from "./tiled/document.js";
import { partFilesOf } from "./tiled/world.js";
import { counted, foldName, printable, quote, quoteAll } from "./wording.js";

export type { LoadedMap, LoadMapOptions };

/** Reads a file that holds one map. Throws `MapError`. */
export function loadMap(path: string, options: LoadMapOptions = {}): LoadedMap {
  return playable(inspectMap(path, options));
}

/** As `loadMap`, but a map with no free cell is returned, with no spawn, so that it can be looked at. */
export function inspectMap(path: string, options: LoadMapOptions): LoadedMap {
  const maps = readMaps(path, batchOf([path], options));
  if (maps.length === 1) return joined(maps, options)[0];
  const names = quoteAll(maps.map(({ name }) => name));
  throw new MapError({ file: path }, `it holds ${maps.length} maps, so read it with loadMaps: ${names}`);
}

/** Reads files, and the maps directly inside folders. Throws `MapError`. */
export function loadMaps(paths: readonly string[], options: LoadMapOptions = {}): LoadedMap[] {
  if (!Array.isArray(paths)) throw new TypeError('loadMaps() needs a list of paths, such as ["maps"]');
  const files = distinctMapFiles(paths);
  const batch = batchOf(files, options);
  const maps = files.flatMap((file) => readMaps(file, batch));
  return joined(maps, options).map(playable);
}

/** Reads a file of the served maps again, or a new one. Maps that this does not change stay the same objects. */
export function loadAgain(
  file: string,
  served: readonly LoadedMap[],
  options: LoadMapOptions = {},
): LoadedMap[] {
  const batch = batchOf([file, ...served.map((map) => map.file)], options);
  const read = readMaps(file, batch).map(playable);
  const kept = served.map((map) =>
    resolve(map.file) === resolve(file)
      ? (read.find(({ name }) => foldName(name) === foldName(map.name)) ?? map)
      : map,
  );
  return linkPortals(checkNames([...new Set([...kept, ...read])]));
}

export function batchOf(files: readonly string[], options: LoadMapOptions, thorough = false): Batch {
  const names = new MapNames([...files, ...[...new Set(files)].flatMap(partFilesOf)]);
  return { options: settledOptions(options), names, linked: new LinkedFiles(), thorough };
}

/** The files at some paths, each once, and without those that a world among them has as its parts. */
export function distinctMapFiles(paths: readonly string[]): string[] {
  const files = paths.flatMap(mapFilesAt);
  const seen = new Set(files.flatMap(partFilesOf).map((file) => resolve(file)));
  return files.filter((file) => !seen.has(resolve(file)) && seen.add(resolve(file)));
}

export function mapFilesAt(path: string): string[] {
  if (!isFolder(path)) return [path];
  const files = candidatesIn(path).filter(looksLikeMap);
  if (files.length > 0) return files;
  const cause = `no map (${MAP_EXTENSIONS.join(", ")}) is directly in this folder`;
  throw new MapError({ file: path }, [cause, ...worldHints([path])].join("; "));
}

/** About the worlds that lie in the folders, and are not among the paths. */
export function worldHints(paths: readonly string[]): string[] {
  const given = new Set(paths.map((path) => resolve(path)));
  return paths
    .filter(isFolder)
    .flatMap((folder) => candidatesIn(folder, WORLD_EXTENSIONS))
    .filter((file) => !given.has(resolve(file)))
    .map((file) => `${printable(file)} holds a world, which is read only if you name it`);
}

function isFolder(path: string): boolean {
  return onDisk(path, () => statSync(path)).isDirectory();
}

/** Links maps that were read with the same options, and sees that each name in those is on one of them. */
export function joined(maps: readonly LoadedMap[], options: LoadMapOptions): LoadedMap[] {
  if (maps.length === 0) return [];
  const [first, ...others] = checkNames([...maps]);
  const layers = [...new Set(maps.flatMap((map) => map.layers))];
  const missing = options.collisionLayers?.find(
    (name) => !layers.some((layer) => foldName(layer) === foldName(name)),
  );
  if (missing !== undefined) {
    const file = others.length > 0 ? `${first.file} and ${counted(others.length, "other map")}` : first.file;
    throw new MapError({ file }, `no layer is named ${quote(missing)}; layers: ${quoteAll(layers)}`);
  }
  // Only a warning, since the tiles that have the property may not have been placed yet.
  const unused = (options.collisionProperties ?? [])
    .filter((name) => !maps.some((map) => map.collisionPropertiesFound.includes(foldName(name))))
    .map(
      (name) =>
        `nothing on ${others.length > 0 ? "any of the maps" : "the map"} has the collision property ${quote(name)}`,
    );
  const warnings = [...unused, ...unknownIntGridNames(maps, options), ...first.warnings];
  return linkPortals([{ ...first, warnings }, ...others]);
}

/** One rules file may serve maps of both editors, so without an LDtk project there is nothing to say. */
function unknownIntGridNames(maps: readonly LoadedMap[], { intGrid = {} }: LoadMapOptions): string[] {
  const names = [...new Set(maps.flatMap((map) => map.intGridNames ?? []))];
  if (names.length === 0) return [];
  return Object.keys(intGrid)
    .filter((given) => !names.some((name) => foldName(name) === foldName(given)))
    .map(
      (given) => `the option intGrid names ${quote(given)}, but the IntGrid values are ${quoteAll(names)}`,
    );
}

/** No two maps or parts may have one name. */
function checkNames(maps: LoadedMap[]): LoadedMap[] {
  const filesByName = new Map<string, string>();
  for (const { file, name, parts } of maps) {
    for (const each of [name, ...parts.map((part) => part.name)]) {
      const other = filesByName.get(foldName(each));
      if (other) throw new MapError({ file }, `two maps are named ${quote(each)}; the other is ${other}`);
      filesByName.set(foldName(each), each === name ? file : `a part of ${file}`);
    }
  }
  return maps;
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
