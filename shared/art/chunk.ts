import { inflateSync } from "fflate";
import type { Cell } from "../math/geometry.js";
import { joinHeader, splitHeader } from "../protocol/map-info.js";
import type { ArtManifest, ArtObject } from "./manifest.js";

export const CHUNK_TILES = 64;
/** The overview is one chunk of this side. Of a larger map it holds evenly spaced tiles. */
export const OVERVIEW_TILES = 128;
export const OVERVIEW_KEY = "overview";

// Tiled's own bits. A tile is mirrored on its diagonal first.
export const FLIPPED_ACROSS = 0x80000000;
export const FLIPPED_DOWN = 0x40000000;
export const FLIPPED_DIAGONALLY = 0x20000000;
export const FLIPS = FLIPPED_ACROSS | FLIPPED_DOWN | FLIPPED_DIAGONALLY;

/** A square of a map's picture. */
export interface ArtChunk {
  /** By layer, row by row: 0 for no tile, else 1 more than its index in `sprites`, with its flips. */
  readonly tiles: ReadonlyMap<number, Uint32Array>;
  readonly objects: readonly ArtObject[];
}

/** Chunks are counted from the map's first tile. */
export function chunkKey({ x, y }: Cell): string {
  return `${x}_${y}`;
}

/** How many tiles of the map lie along the side of one tile of its overview. */
export function overviewStride({ width, height }: Pick<ArtManifest, "width" | "height">): number {
  return Math.ceil(Math.max(width, height) / OVERVIEW_TILES);
}

/** A header that lists the layers and the objects, then each layer's tiles, which come deflated. */
export function encodeChunk(
  deflatedTiles: ReadonlyMap<number, Uint8Array>,
  objects: readonly ArtObject[],
): Uint8Array {
  const sizes = [...deflatedTiles].map(([layer, { length }]) => [layer, length]);
  const body = new Uint8Array(sizes.reduce((sum, [, length]) => sum + length, 0));
  let at = 0;
  for (const bytes of deflatedTiles.values()) {
    body.set(bytes, at);
    at += bytes.length;
  }
  return joinHeader({ sizes, objects }, body);
}

export function decodeChunk(bytes: Uint8Array): ArtChunk {
  const { header, body } = splitHeader(bytes);
  const tiles = new Map<number, Uint32Array>();
  let at = 0;
  for (const [layer, length] of header.sizes) {
    tiles.set(layer, new Uint32Array(inflateSync(body.subarray(at, at + length)).slice().buffer));
    at += length;
  }
  return { tiles, objects: header.objects };
}
