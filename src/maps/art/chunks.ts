import { deflateRawSync, inflateRawSync } from "node:zlib";
import {
  CHUNK_TILES,
  chunkKey,
  encodeChunk,
  OVERVIEW_KEY,
  OVERVIEW_TILES,
  overviewStride,
} from "../../../shared/art/chunk.js";
import type { ArtObject } from "../../../shared/art/manifest.js";
import type { TileGeometry } from "../../../shared/map/game-map.js";
import { pixelsToUnits } from "../../../shared/map/tiles.js";
import { type Cell, GRID_SIZE } from "../../../shared/math/geometry.js";
import type { Extent } from "../scale.js";
import type { Layer } from "../tiled/layers.js";
import { decodeTiles } from "../tiled/tile-data.js";
import { NoArt } from "./images.js";
import type { Renumber } from "./sprites.js";

const MOST_OVERVIEW_OBJECTS = 2000;

interface Draft {
  readonly deflatedTiles: Map<number, Uint8Array>;
  readonly objects: ArtObject[];
}

/** Where a part's tiles go in its world. */
export interface Placing {
  /** The tile that is its own (0, 0). */
  readonly offset: Cell;
  /** Whether it must leave a tile of the world to another part. */
  readonly isCovered?: (x: number, y: number) => boolean;
}

/** Cuts a map's layers into the squares that a page asks for as it comes near them. */
export class ChunkCutter {
  objectReachPx = 0;
  readonly largeObjects: ArtObject[] = [];
  readonly #extent: Extent;
  readonly #tiles: TileGeometry;
  readonly #drafts = new Map<string, Draft>();
  readonly #reaches: { readonly object: ArtObject; readonly reachPx: number }[] = [];

  constructor(extent: Extent, tiles: TileGeometry) {
    this.#extent = extent;
    this.#tiles = tiles;
  }

  /** Returns whether the layer has anything to draw. The parts of a world add to one layer in turn. */
  addTiles(
    index: number,
    { source, chunks }: Layer,
    renumber: Renumber,
    { offset, isCovered }: Placing,
  ): boolean {
    const { origin, width } = this.#extent;
    const columns = Math.ceil(width / CHUNK_TILES);
    const stride = overviewStride(this.#extent);
    const squares: Uint32Array[] = [];
    const overview = this.#tilesSoFar(OVERVIEW_KEY, index, OVERVIEW_TILES);
    const keyOf = (square: number): string =>
      chunkKey({ x: square % columns, y: Math.floor(square / columns) });
    // Neighbours are often the same tile, which saves most look-ups.
    let [previousGid, tile] = [0, 0];
    for (const chunk of chunks) {
      const gids = decodeTiles(chunk.place, source, chunk, true);
      const [left, top] = [chunk.x + offset.x - origin.x, chunk.y + offset.y - origin.y];
      if (Math.min(left, top) < 0 || left + chunk.width > width)
        throw new NoArt("it has changed since it was loaded");
      for (let y = top, at = 0; y < top + chunk.height; y++) {
        const firstSquare = Math.floor(y / CHUNK_TILES) * columns;
        const row = (y % CHUNK_TILES) * CHUNK_TILES;
        const sampled = y % stride === 0;
        for (let x = left; x < left + chunk.width; x++) {
          const gid = gids[at++];
          if (gid === 0) continue;
          if (gid !== previousGid) tile = renumber(gid);
          previousGid = gid;
          if (tile === 0 || isCovered?.(origin.x + x, origin.y + y)) continue;
          const square = firstSquare + Math.floor(x / CHUNK_TILES);
          squares[square] ??= this.#tilesSoFar(keyOf(square), index, CHUNK_TILES);
          squares[square][row + (x % CHUNK_TILES)] = tile;
          if (sampled && x % stride === 0) overview[(y / stride) * OVERVIEW_TILES + x / stride] = tile;
        }
      }
    }
    if (squares.length === 0) return false;
    squares.forEach((tiles, square) => {
      this.#draft(keyOf(square)).deflatedTiles.set(index, deflate(tiles));
    });
    this.#draft(OVERVIEW_KEY).deflatedTiles.set(index, deflate(overview));
    return true;
  }

  addObject(object: ArtObject, reachPx: number): void {
    if (reachPx > CHUNK_TILES * this.#tiles.tileHeightPx) {
      this.largeObjects.push(object);
      return;
    }
    const { origin, width, height } = this.#extent;
    const units = pixelsToUnits(this.#tiles, object);
    // One that stands outside the map belongs to the nearest chunk.
    const chunkOf = (tile: number, side: number): number =>
      Math.floor(Math.min(side - 1, Math.max(0, tile)) / CHUNK_TILES);
    const x = chunkOf(units.x / GRID_SIZE - origin.x, width);
    const y = chunkOf(units.y / GRID_SIZE - origin.y, height);
    this.#draft(chunkKey({ x, y })).objects.push(object);
    this.objectReachPx = Math.max(this.objectReachPx, reachPx);
    this.#reaches.push({ object, reachPx });
  }

  /** The chunks that are not empty, encoded, by key. */
  finish(): Map<string, Uint8Array> {
    const largest = this.#reaches.sort((a, b) => b.reachPx - a.reachPx).slice(0, MOST_OVERVIEW_OBJECTS);
    this.#draft(OVERVIEW_KEY).objects.push(...largest.map(({ object }) => object));
    return new Map(
      [...this.#drafts].map(([key, { deflatedTiles, objects }]) => [
        key,
        encodeChunk(deflatedTiles, objects),
      ]),
    );
  }

  #tilesSoFar(key: string, index: number, side: number): Uint32Array {
    const tiles = new Uint32Array(side ** 2);
    const deflated = this.#drafts.get(key)?.deflatedTiles.get(index);
    if (deflated) new Uint8Array(tiles.buffer).set(inflateRawSync(deflated));
    return tiles;
  }

  #draft(key: string): Draft {
    const draft: Draft = this.#drafts.get(key) ?? { deflatedTiles: new Map(), objects: [] };
    this.#drafts.set(key, draft);
    return draft;
  }
}

/** Copied, since zlib returns a view of a much larger buffer. */
function deflate(tiles: Uint32Array): Uint8Array {
  return new Uint8Array(deflateRawSync(tiles, { level: 1 }));
}
