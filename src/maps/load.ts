import { statSync } from "node:fs";
import { resolve } from "node:path";
import { linkPortals } from "./links.js";
import { MapError } from "./map-error.js";
import { candidatesIn, looksLikeMap, MAP_EXTENSIONS, mapNameOf } from "./map-files.js";
import type { LoadMapOptions } from "./options.js";
import { type LoadedMap, NO_FREE_CELL, readMap } from "./read-map.js";
import { onDisk } from "./read-text.js";
import { counted, foldName, quote, quoteAll } from "./wording.js";

export type { LoadedMap, LoadMapOptions };

/** Reads one map file. Throws `MapError`. */
export function loadMap(path: string, options: LoadMapOptions = {}): LoadedMap {
  return playable(inspectMap(path, options));
}

/** As `loadMap`, but a map with no free cell is returned, with no spawn, so that it can be looked at. */
export function inspectMap(path: string, options: LoadMapOptions): LoadedMap {
  return joined([readMap(path, options)], options)[0];
}

/** Reads map files, and the maps directly inside folders. Throws `MapError`. */
export function loadMaps(paths: readonly string[], options: LoadMapOptions = {}): LoadedMap[] {
  const maps = distinctMapFiles(paths).map((file) => readMap(file, options));
  return joined(maps, options).map(playable);
}

/** Reads one of the served maps again, or a new one. Maps that this does not change stay the same objects. */
export function loadAgain(
  file: string,
  served: readonly LoadedMap[],
  options: LoadMapOptions = {},
): LoadedMap[] {
  const map = playable(readMap(file, options));
  const index = served.findIndex(({ name }) => foldName(name) === foldName(map.name));
  if (index < 0) return linkPortals([...served, map]);
  if (resolve(served[index].file) !== resolve(file)) throw sameName(file, served[index].file);
  return linkPortals(served.map((other, at) => (at === index ? map : other)));
}

/** The map files at some paths, each once. No two may give their maps one name. */
export function distinctMapFiles(paths: readonly string[]): string[] {
  const filesByName = new Map<string, string>();
  for (const file of paths.flatMap(mapFilesAt)) {
    const name = foldName(mapNameOf(file));
    const earlier = filesByName.get(name);
    if (earlier === undefined) filesByName.set(name, file);
    else if (resolve(earlier) !== resolve(file)) throw sameName(file, earlier);
  }
  return [...filesByName.values()];
}

export function mapFilesAt(path: string): string[] {
  if (!onDisk(path, () => statSync(path)).isDirectory()) return [path];
  const files = candidatesIn(path).filter(looksLikeMap);
  if (files.length > 0) return files;
  throw new MapError({ file: path }, `no map (${MAP_EXTENSIONS.join(", ")}) is directly in this folder`);
}

/** Links maps that were read with the same options, and sees that each name in those is on one of them. */
export function joined(maps: readonly LoadedMap[], options: LoadMapOptions): LoadedMap[] {
  if (maps.length === 0) return [];
  const [first, ...others] = maps;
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
  return linkPortals([{ ...first, warnings: [...unused, ...first.warnings] }, ...others]);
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
