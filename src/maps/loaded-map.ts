import { resolve } from "node:path";
import type { GameMap } from "../../shared/map/game-map.js";
import type { MapObject, Properties } from "../../shared/map/map-object.js";
import { type MapPart, withParts } from "../../shared/map/parts.js";
import type { Cell } from "../../shared/math/geometry.js";
import type { Batch } from "./batch.js";
import type { FarEnd, MapDraft } from "./draft.js";
import { finerCellWarnings } from "./finer-cells.js";
import { MAX_SIDE_CELLS } from "./limits.js";
import { freeCellsOf } from "./links.js";
import { openEdgeWarnings } from "./open-edges.js";
import type { SettledSpawns } from "./spawns.js";
import { gridOnFoot } from "./terrain-walls.js";
import { PropertySet } from "./tiled/properties.js";
import type { TiledMap } from "./tiled/schema.js";
import { condensed } from "./warnings.js";
import { cellText, quoteAll } from "./wording.js";

export interface LoadedMap extends GameMap, Pick<MapDraft, "format" | "blockedBy" | "layers"> {
  readonly file: string;
  readonly objects: readonly MapObject[];
  tileProperties(cell: Cell): Properties;
  /** Empty unless it is a world. */
  readonly parts: readonly MapPart[];
  partAt(cell: Cell): MapPart | undefined;
  /** One line each, without the file's name. */
  readonly warnings: readonly string[];
  /** @internal The absolute paths of the files and folders that it was read from, or that were looked for. */
  readonly sources: readonly string[];
  /** @internal For each spawn, the rule that found it. Empty when all were invented. */
  readonly spawnRules: readonly string[];
  /** @internal Objects that are called spawns but are not for players, each with the reason. */
  readonly otherSpawns: readonly string[];
  /** @internal Those of the option `collisionProperties` that something on it has, folded. */
  readonly collisionPropertiesFound: readonly string[];
  /** @internal The names of the IntGrid values of its LDtk project. */
  readonly intGridNames?: readonly string[];
  /** @internal */
  readonly farEnds: readonly FarEnd[];
  /** @internal Reads the files again for their picture, so that loading a map for its walls alone costs nothing more. */
  pictures?(): Iterable<Picture>;
}

export interface Drawing extends TiledMap {
  /** About what was left out when it was made from another format. */
  readonly warnings?: readonly string[];
}

/** A map or one of its parts, to be drawn. */
export interface Picture {
  /** Where the paths in the document start from. */
  readonly file: string;
  readonly document: Drawing;
  readonly name: string;
}

export const NO_FREE_CELL = "every cell is blocked, so players have nowhere to stand";

/** A server that starts tries finer cells only where that costs little. */
const QUICK_TRIAL_CELLS = 1024 ** 2;

/** The map of a draft. Its portals are not linked, and it need not have the layers named or a spawn. */
export function finishMap(
  { name, file, pictures }: Pick<LoadedMap, "name" | "file" | "pictures">,
  draft: MapDraft,
  settled: SettledSpawns,
  batch: Batch,
): LoadedMap {
  const { cellsPerTile } = batch.options;
  const warnings = [
    ...wallWarnings(draft),
    ...trialOfFinerCells(draft, batch),
    ...openEdgeWarnings(draft, settled.spawns, cellsPerTile),
    ...draft.warnings,
    ...settled.warnings,
    ...(settled.kind ? [] : (draft.tiled?.unreadStarts ?? [])),
  ];
  const { tiled, ...drawn } = draft;
  return {
    objects: [],
    tileProperties: noProperties,
    ...drawn,
    layers: draft.layers.filter((layer) => layer !== ""),
    ...withParts(draft.parts),
    ...(cellsPerTile > 1 && { cellsPerTile }),
    name,
    file,
    pictures,
    spawns: settled.spawns,
    warnings: batch.thorough ? warnings : condensed(warnings),
    sources: [resolve(file), ...(tiled?.sources ?? [])],
    spawnRules: settled.rules,
    farEnds: tiled?.farEnds ?? [],
    otherSpawns: tiled?.otherSpawns ?? [],
    collisionPropertiesFound: tiled?.collisionPropertiesFound ?? [],
  };
}

/** The parts of a world share the time that one map gets. */
export function trialOfFinerCells(draft: MapDraft, { options, thorough }: Batch, sharedBy = 1): string[] {
  const maxCells = thorough ? MAX_SIDE_CELLS ** 2 : QUICK_TRIAL_CELLS / sharedBy;
  return finerCellWarnings(draft, options.cellsPerTile, maxCells);
}

export function noProperties(): Properties {
  return PropertySet.NONE.record;
}

function wallWarnings({ grid, terrain, layers, portals, tiled }: MapDraft): string[] {
  const { cells } = gridOnFoot({ grid, terrain });
  if (!cells.includes(0)) return [NO_FREE_CELL];
  if (!cells.includes(1)) {
    const byLayer = tiled
      ? `; name one of its layers with --collision-layer: ${quoteAll(layers.filter(Boolean))}`
      : "";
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
