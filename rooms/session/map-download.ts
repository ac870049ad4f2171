import type { GameMap } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import { type CellChange, encodeCellChanges, encodeMapInfo } from "../../shared/protocol/map-info.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeTerrainInfo } from "../../shared/protocol/terrain-info.js";
import { messageFrame } from "../colyseus/frames.js";

interface Compressed {
  /** What the frames were made from, apart from the cells. */
  readonly parts: readonly unknown[];
  readonly original: Uint8Array;
  readonly terrain: Uint8Array | undefined;
}

/** By the base of the map's grid. */
const compressedMaps = new WeakMap<Grid, Compressed>();

function compressed(map: GameMap, aoiBlockCells: number): Compressed {
  const base = map.grid.share().base as Grid;
  const parts = [map.name, map.portals, map.tiles, map.terrain, aoiBlockCells];
  const known = compressedMaps.get(base);
  if (known?.parts.every((part, index) => part === parts[index])) return known;
  const made = {
    parts,
    original: messageFrame(MessageType.MapInfo, encodeMapInfo({ ...map, aoiBlockCells })),
    terrain: map.terrain && messageFrame(MessageType.TerrainInfo, encodeTerrainInfo(map.terrain)),
  };
  compressedMaps.set(base, made);
  return made;
}

/** The map as clients download it. It is compressed once for all its rooms; cells changed since then follow as a list. */
export class MapDownload {
  readonly #map: GameMap;
  readonly #original: Uint8Array;
  readonly #terrain: Uint8Array | undefined;
  readonly #changes = new Map<string, CellChange>();

  constructor(map: GameMap, aoiBlockCells: number) {
    this.#map = map;
    const { original, terrain } = compressed(map, aoiBlockCells);
    this.#original = original;
    this.#terrain = terrain;
  }

  /** Returns the frame for clients that already have the map. */
  change(changes: readonly CellChange[]): Uint8Array {
    for (const change of changes) {
      const key = `${change.x},${change.y}`;
      if (change.blocked === this.#map.grid.blocked(change.x, change.y)) this.#changes.delete(key);
      else this.#changes.set(key, change);
    }
    return messageFrame(MessageType.CellChanges, encodeCellChanges(changes));
  }

  frames(withTerrain: boolean): Uint8Array[] {
    const frames = withTerrain && this.#terrain ? [this.#original, this.#terrain] : [this.#original];
    if (this.#changes.size === 0) return frames;
    return [...frames, messageFrame(MessageType.CellChanges, encodeCellChanges([...this.#changes.values()]))];
  }
}
