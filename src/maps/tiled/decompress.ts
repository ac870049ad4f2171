import { gunzipSync, inflateSync } from "node:zlib";
import { Decompress } from "fzstd";
import { MapError, type Place } from "../map-error.js";
import { quote } from "../wording.js";

const ZSTD_MAGIC = 0xfd2fb528;
/** What the format asks every decoder to support, and so what a streaming compressor may ask for. */
const ZSTD_USUAL_WINDOW_BYTES = 8 * 2 ** 20;
const MIN_ZLIB_CHUNK_BYTES = 64;

/** Stops as soon as the output passes `maxBytes`, so that a small file cannot fill the memory. */
export function decompress(place: Place, compression: string, packed: Buffer, maxBytes: number): Buffer {
  if (!["zlib", "gzip", "zstd"].includes(compression)) {
    throw new MapError(place, `unknown compression ${quote(compression)}; zlib, gzip and zstd are read`);
  }
  // One chunk with a byte to spare holds it all, which saves joining pieces.
  const options = { maxOutputLength: maxBytes || 1, chunkSize: Math.max(maxBytes + 1, MIN_ZLIB_CHUNK_BYTES) };
  try {
    if (compression === "zstd") return unzstd(packed, maxBytes);
    return compression === "gzip" ? gunzipSync(packed, options) : inflateSync(packed, options);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ERR_BUFFER_TOO_LARGE") {
      throw new MapError(
        place,
        `the ${compression} data expands past the ${maxBytes} bytes that its tiles take`,
      );
    }
    throw new MapError(
      place,
      `broken ${compression} data: ${code === "ERR_OUT_OF_RANGE" ? "cut short" : message}`,
    );
  }
}

function tooLarge(): Error {
  return Object.assign(new RangeError("too large"), { code: "ERR_BUFFER_TOO_LARGE" });
}

function unzstd(packed: Buffer, maxBytes: number): Buffer {
  if (zstdWindowBytes(packed) > Math.max(2 * maxBytes, ZSTD_USUAL_WINDOW_BYTES)) throw tooLarge();
  const output = Buffer.alloc(maxBytes);
  let filled = 0;
  new Decompress((block) => {
    if (filled + block.length > maxBytes) throw tooLarge();
    output.set(block, filled);
    filled += block.length;
  }).push(packed, true);
  return output.subarray(0, filled);
}

/**
 * The decoder allocates whatever window a frame's header asks for, so read that first, and make
 * sure that no second frame follows with a header of its own. The layout is in RFC 8878, 3.1.1.
 */
function zstdWindowBytes(packed: Buffer): number {
  if (packed.readUInt32LE(0) !== ZSTD_MAGIC) throw new Error("incorrect header");
  const descriptor = packed.readUInt8(4);
  const singleSegment = (descriptor >> 5) & 1;
  const sizeAt = 6 - singleSegment + [0, 1, 2, 4][descriptor & 3];
  const sizeBytes = [singleSegment, 2, 4, 8][descriptor >> 6];

  let end = sizeAt + sizeBytes;
  for (let last = false; !last; ) {
    const header = packed.readUIntLE(end, 3);
    const repeatsOneByte = ((header >> 1) & 3) === 1;
    last = (header & 1) === 1;
    end += 3 + (repeatsOneByte ? 1 : header >> 3);
  }
  const checksumBytes = descriptor & 4;
  if (end + checksumBytes > packed.length) throw new Error("cut short");
  if (end + checksumBytes < packed.length) throw new Error("more follows the first frame");

  if (!singleSegment) return 2 ** (10 + (packed[5] >> 3)) * (1 + (packed[5] & 7) / 8);
  return sizeBytes === 8 ? Number(packed.readBigUInt64LE(sizeAt)) : packed.readUIntLE(sizeAt, sizeBytes);
}
