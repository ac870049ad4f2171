import { type ArtChunk, CHUNK_TILES, chunkKey } from "../../../shared/art/chunk.js";
import type { ArtManifest } from "../../../shared/art/manifest.js";
import { LruCache } from "../../../shared/map/lru-cache.js";
import type { Area } from "../scene/camera.js";
import { downloadChunk } from "./download.js";

/** A large screen, zoomed far out on an isometric map, shows about 300. */
const KEPT_CHUNKS = 512;
const RETRY_MS = 2000;

interface Entry {
  chunk?: ArtChunk;
  pending?: Promise<void>;
}

/** The chunks of a map that have been needed lately. */
export class Chunks {
  readonly #manifest: ArtManifest;
  readonly #entries = new LruCache<Entry>(KEPT_CHUNKS);

  constructor(manifest: ArtManifest) {
    this.#manifest = manifest;
  }

  /** The chunk in a column and a row. If it is not here yet, it is sent for. */
  at(x: number, y: number): ArtChunk | undefined {
    return this.#entry(x, y).chunk;
  }

  /** Settles when the chunks for some tiles, counted from the map's first, are here or have failed. */
  async fetch(tiles: Area): Promise<void> {
    const pending: (Promise<void> | undefined)[] = [];
    eachChunk(tiles, CHUNK_TILES, (x, y) => pending.push(this.#entry(x, y).pending));
    await Promise.all(pending);
  }

  #entry(x: number, y: number): Entry {
    const key = chunkKey({ x, y });
    const entry = this.#entries.get(key, () => ({}));
    entry.pending ??= downloadChunk(this.#manifest, key).then(
      (chunk) => {
        entry.chunk = chunk;
      },
      () => void setTimeout(() => delete entry.pending, RETRY_MS),
    );
    return entry;
  }
}

export function eachChunk(tiles: Area, side: number, visit: (x: number, y: number) => void): void {
  for (let y = Math.floor(tiles.top / side); y * side < tiles.bottom; y++) {
    for (let x = Math.floor(tiles.left / side); x * side < tiles.right; x++) visit(x, y);
  }
}
