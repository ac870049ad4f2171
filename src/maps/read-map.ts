import type { Batch } from "./batch.js";
import type { MapDraft } from "./draft.js";
import { readLdtk } from "./ldtk/read.js";
import { finishMap, type LoadedMap, type Picture } from "./loaded-map.js";
import { MapError } from "./map-error.js";
import { extensionOf, MAP_EXTENSIONS, WORLD_EXTENSIONS } from "./map-files.js";
import { readMovingAiMap } from "./movingai.js";
import { readText } from "./read-text.js";
import { subdivided } from "./scale.js";
import { settleSpawns } from "./spawns.js";
import { readTextMap } from "./text.js";
import { parseDocument } from "./tiled/document.js";
import { readTiledMap } from "./tiled/read.js";
import { layoutOfWorld } from "./tiled/world.js";
import { readWorld } from "./world/read.js";

/** The maps of one file, by themselves: their portals are not linked. */
export function readMaps(file: string, batch: Batch): LoadedMap[] {
  const text = readText(file);
  const extension = extensionOf(file);
  const known = [...MAP_EXTENSIONS, ...WORLD_EXTENSIONS];
  if (!known.includes(extension))
    throw new MapError({ file }, `not a map: the extension must be one of ${known.join(", ")}`);
  if (!/\S/.test(text)) throw new MapError({ file }, "the file is empty");
  if (extension === ".ldtk") return readLdtk(file, text, batch);
  if (extension === ".world") return [readWorld(layoutOfWorld(file, text, batch.names), batch)];

  const name = batch.names.of(file);
  const draft = readDraft(file, name, text, batch);
  const pictures = draft.tiled && picturesOf(file, name);
  return [finishMap({ name, file, pictures }, draft, settleSpawns(draft, batch.options.cellsPerTile), batch)];
}

function readDraft(file: string, name: string, text: string, batch: Batch): MapDraft {
  const { cellsPerTile } = batch.options;
  if (extensionOf(file) === ".txt") return subdivided(file, readTextMap(file, text), cellsPerTile);
  if (extensionOf(file) === ".map") return subdivided(file, readMovingAiMap(file, text), cellsPerTile);
  return readTiledMap({ file, name, document: parseDocument("map", file, text) }, batch);
}

/** Apart, so that the map does not keep the file's text alive. */
function picturesOf(file: string, name: string): () => Picture[] {
  return () => [{ file, name, document: parseDocument("map", file, readText(file)) }];
}
