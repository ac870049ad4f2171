import type { GameMap } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import type { Steps } from "../../shared/map/steps.js";
import { type CellChange, encodeCellChanges, encodeMapInfo } from "../../shared/protocol/map-info.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeTerrainInfo } from "../../shared/protocol/terrain-info.js";
import { messageFrame } from "../wire/frames.js";

interface Compressed {
  /** What the frames were made from, apart from the cells. */
  readonly parts: readonly unknown[];
  readonly original: Uint8Array;
  readonly terrain: Uint8Array | undefined;
}

/** By the base of the map's grid. */
const compressedMaps = new WeakMap<Grid, Compressed>();

function compressed(map: GameMap, aoiBlockCells: number, steps: Steps | undefined): Compressed {
  const base = map.grid.share().base as Grid;
  const parts = [
    map.name,
    JSON.stringify([map.portals, map.parts, map.tiles, map.cellsPerTile ?? 1]),
    map.terrain,
    map.sides,
    steps,
    aoiBlockCells,
  ];
  const known = compressedMaps.get(base);
  if (known?.parts.every((part, index) => part === parts[index])) return known;
  const made = {
    parts,
    original: messageFrame(MessageType.MapInfo, encodeMapInfo({ ...map, aoiBlockCells, steps })),
    terrain: map.terrain && messageFrame(MessageType.TerrainInfo, encodeTerrainInfo(map.terrain)),
  };
  compressedMaps.set(base, made);
  return made;
}

/** The map as clients download it. It is compressed once for all its rooms; cells changed since then follow as a list. */
export class MapDownload {
  readonly #compressed: Compressed;

  constructor(map: GameMap, aoiBlockCells: number, worldSteps?: Steps) {
    this.#compressed = compressed(map, aoiBlockCells, map.steps ?? worldSteps);
  }

  frames(changes: readonly CellChange[] = []): Uint8Array[] {
    const { original, terrain } = this.#compressed;
    const frames = terrain ? [original, terrain] : [original];
    return changes.length > 0 ? [...frames, cellChangesFrame(changes)] : frames;
  }
}

export function cellChangesFrame(changes: readonly CellChange[]): Uint8Array {
  return messageFrame(MessageType.CellChanges, encodeCellChanges(changes));
}
