import { resolve } from "node:path";
import type { GameMap } from "../../shared/map/game-map.js";
import type { MapObject, Properties } from "../../shared/map/map-object.js";
import type { Cell } from "../../shared/math/geometry.js";
import type { MapDraft } from "./draft.js";
import { finerCellWarnings } from "./finer-cells.js";
import { MAX_SIDE_CELLS } from "./limits.js";
import { freeCellsOf } from "./links.js";
import { MapError } from "./map-error.js";
import { extensionOf, MAP_EXTENSIONS, mapNameOf } from "./map-files.js";
import { readMovingAiMap } from "./movingai.js";
import { type LoadMapOptions, type ReadOptions, settledOptions } from "./options.js";
import { readText } from "./read-text.js";
import { subdivided } from "./scale.js";
import { settleSpawns } from "./spawns.js";
import { gridOnFoot } from "./terrain-walls.js";
import { readTextMap } from "./text.js";
import { PropertySet } from "./tiled/properties.js";
import { readTiledMap } from "./tiled/read.js";
import { condensed } from "./warnings.js";
import { cellText, quoteAll } from "./wording.js";

export interface LoadedMap extends GameMap, Pick<MapDraft, "format" | "blockedBy" | "layers"> {
  readonly file: string;
  readonly objects: readonly MapObject[];
  tileProperties(cell: Cell): Properties;
  /** One line each, without the file's name. */
  readonly warnings: readonly string[];
  /** @internal The absolute paths of the map, its tilesets, templates and project. A missing template is listed too. */
  readonly sources: readonly string[];
  /** @internal For each spawn, the rule that found it. Empty when the one spawn was invented. */
  readonly spawnRules: readonly string[];
  /** @internal Objects that are called spawns but are not for players, each with the reason. */
  readonly otherSpawns: readonly string[];
  /** @internal Those of the option `collisionProperties` that something on it has, folded. */
  readonly collisionPropertiesFound: readonly string[];
}

export const NO_FREE_CELL = "every cell is blocked, so players have nowhere to stand";

/** A server that starts tries finer cells only where that costs little. */
const QUICK_TRIAL_CELLS = 1024 ** 2;

/**
 * One map by itself: its portals are not linked, and it need not have the layers named or a spawn.
 * A thorough reading lists every warning, and takes the time to find them on a large map.
 */
export function readMap(file: string, given: LoadMapOptions, thorough = false): LoadedMap {
  const options = settledOptions(given);
  const { cellsPerTile } = options;
  const draft = readDraft(file, options);
  const settled = settleSpawns(draft, cellsPerTile);
  const warnings = [
    ...wallWarnings(draft),
    ...finerCellWarnings(draft, cellsPerTile, thorough ? MAX_SIDE_CELLS ** 2 : QUICK_TRIAL_CELLS),
    ...draft.warnings,
    ...settled.warnings,
  ];
  const { tiled, ...drawn } = draft;
  return {
    objects: [],
    tileProperties: noProperties,
    ...drawn,
    ...(cellsPerTile > 1 && { cellsPerTile }),
    name: mapNameOf(file),
    file,
    spawns: settled.spawns,
    warnings: thorough ? warnings : condensed(warnings),
    sources: [resolve(file), ...(tiled?.sources ?? [])],
    spawnRules: settled.rules,
    otherSpawns: tiled?.otherSpawns ?? [],
    collisionPropertiesFound: tiled?.collisionPropertiesFound ?? [],
  };
}

function noProperties(): Properties {
  return PropertySet.NONE.record;
}

function readDraft(file: string, options: ReadOptions): MapDraft {
  const text = readText(file);
  const extension = extensionOf(file);
  if (!MAP_EXTENSIONS.includes(extension)) {
    throw new MapError({ file }, `not a map: the extension must be one of ${MAP_EXTENSIONS.join(", ")}`);
  }
  if (!/\S/.test(text)) throw new MapError({ file }, "the file is empty");
  if (extension === ".txt") return subdivided(file, readTextMap(file, text), options.cellsPerTile);
  if (extension === ".map") return subdivided(file, readMovingAiMap(file, text), options.cellsPerTile);
  return readTiledMap(file, text, options);
}

function wallWarnings({ grid, terrain, layers, portals, tiled }: MapDraft): string[] {
  const { cells } = gridOnFoot({ grid, terrain });
  if (!cells.includes(0)) return [NO_FREE_CELL];
  if (!cells.includes(1)) {
    const byLayer = tiled ? `; name one of its layers with --collision-layer: ${quoteAll(layers)}` : "";
    const byProperty = tiled?.tilePropertyNames.length
      ? `; or a property of its tiles with --collision-property: ${quoteAll(tiled.tilePropertyNames)}`
      : "";
    return [`the map has no walls${byLayer}${byProperty}`];
  }
  // A portal on terrain of speed 0 is fine: it is for those with a boat or a key.
  return portals
    .filter((portal) => freeCellsOf(portal, grid).next().done)
    .map((portal) => `the portal at ${cellText(portal)} is in a wall, so nobody can step on it`);
}
