import type { GameMap } from "../../shared/map/game-map.js";
import { type CellChange, encodeCellChanges, encodeMapInfo } from "../../shared/protocol/map-info.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { messageFrame } from "../colyseus/frames.js";

/** The map as clients download it. It is compressed once; cells changed since then follow as a list. */
export class MapDownload {
  readonly #map: GameMap;
  readonly #original: Uint8Array;
  readonly #changes = new Map<string, CellChange>();

  constructor(map: GameMap, aoiBlockCells: number) {
    this.#map = map;
    this.#original = messageFrame(MessageType.MapInfo, encodeMapInfo({ ...map, aoiBlockCells }));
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

  frames(): Uint8Array[] {
    if (this.#changes.size === 0) return [this.#original];
    return [
      this.#original,
      messageFrame(MessageType.CellChanges, encodeCellChanges([...this.#changes.values()])),
    ];
  }
}
