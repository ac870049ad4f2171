import { MapError, type Place } from "../map-error.js";
import { counted, quote } from "../wording.js";
import { decompress } from "./decompress.js";
import type { TiledChunk, TiledLayer } from "./schema.js";

const BYTES_PER_TILE = 4;
const MAX_GID = 0xffffffff;
const COMMA = ",".charCodeAt(0);
const SPACE = " ".charCodeAt(0);
const ZERO = "0".charCodeAt(0);

/** Drops the top four bits, which say how the tile is flipped and rotated. */
export function withoutFlags(gid: number): number {
  return gid & 0x0fffffff;
}

/** A chunk's global tile ids, row by row; 0 is no tile. */
export function decodeTiles(
  place: Place,
  layer: TiledLayer,
  { data, width, height }: TiledChunk,
  keepFlips = false,
): Uint32Array {
  const gids = new Uint32Array(width * height);
  const badTile = (index: number, found: string): MapError =>
    new MapError(
      place,
      `row ${Math.floor(index / width) + 1}, column ${(index % width) + 1}: ${quote(found)} is not a tile id`,
    );
  const encoding = layer.encoding?.trim().toLowerCase() ?? "";
  let found: number;
  if (typeof data !== "string") found = readList(data, gids, badTile);
  else if (encoding === "csv") found = readCsv(data, gids, badTile);
  else if (encoding === "base64") found = readBase64(place, data, layer.compression ?? "", gids);
  else throw new MapError(place, `unknown encoding ${quote(encoding)}; csv and base64 are read`);
  if (found !== gids.length) {
    throw new MapError(
      place,
      `the data has ${counted(found, "tile")}, but ${width}x${height} needs ${gids.length}`,
    );
  }
  if (!keepFlips) for (let index = 0; index < found; index++) gids[index] = withoutFlags(gids[index]);
  return gids;
}

type BadTile = (index: number, found: string) => MapError;

// Each reader fills `gids` and returns how many tiles the data holds.

function readList(list: readonly unknown[], gids: Uint32Array, badTile: BadTile): number {
  for (let index = 0; index < Math.min(list.length, gids.length); index++) {
    const given = list[index];
    const gid = typeof given === "string" && /^\s*\d+\s*$/.test(given) ? Number(given) : given;
    if (typeof gid !== "number" || gid >>> 0 !== gid) {
      throw badTile(index, typeof given === "object" ? JSON.stringify(given) : String(given));
    }
    gids[index] = gid;
  }
  return list.length;
}

/** Scans in place: splitting a large layer would make millions of strings. */
function readCsv(text: string, gids: Uint32Array, badTile: BadTile): number {
  let index = 0;
  let at = skipSpace(text, 0);
  while (at < text.length) {
    const start = at;
    let gid = 0;
    for (; at < text.length; at++) {
      const digit = text.charCodeAt(at) - ZERO;
      if (digit < 0 || digit > 9) break;
      gid = gid * 10 + digit;
    }
    const hasDigits = at > start;
    at = skipSpace(text, at);
    if (!hasDigits || gid > MAX_GID || (at < text.length && text.charCodeAt(at) !== COMMA)) {
      throw badTile(index, text.slice(start, start + 20).split(",")[0]);
    }
    if (index < gids.length) gids[index] = gid;
    index++;
    at = skipSpace(text, at + 1);
  }
  return index;
}

function skipSpace(text: string, from: number): number {
  let at = from;
  while (at < text.length && text.charCodeAt(at) <= SPACE) at++;
  return at;
}

function readBase64(place: Place, text: string, compression: string, gids: Uint32Array): number {
  // Node's decoder skips what it does not know, which would shift every later tile.
  const stray = /[^A-Za-z0-9+/=\s]/.exec(text);
  if (stray) throw new MapError(place, `${quote(stray[0])} does not belong in base64 data`);
  const packed = Buffer.from(text, "base64");
  const method = compression.trim().toLowerCase();
  const bytes = method ? decompress(place, method, packed, gids.byteLength) : packed;
  if (bytes.length % BYTES_PER_TILE !== 0) {
    throw new MapError(
      place,
      `the data has ${counted(bytes.length, "byte")}, but its tiles take ${gids.byteLength}`,
    );
  }
  const found = bytes.length / BYTES_PER_TILE;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let index = 0; index < Math.min(found, gids.length); index++) {
    gids[index] = view.getUint32(index * BYTES_PER_TILE, true);
  }
  return found;
}
