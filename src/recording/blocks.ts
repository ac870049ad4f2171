import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import CRC32 from "crc-32";

export const FORMAT_VERSION = 3;
export const MAGIC = Buffer.from("TRUESTEP-REC");
export const FILE_HEADER = Buffer.concat([MAGIC, Buffer.of(FORMAT_VERSION >> 8, FORMAT_VERSION & 0xff)]);

/** The body's length, the body's CRC, and a CRC of those two. */
const BLOCK_HEADER_BYTES = 12;
const MAX_BLOCK_BYTES = 256 * 2 ** 20;

/** Compresses a file's blocks in order. */
export class BlockPacker {
  #crc = 0;

  pack(content: Uint8Array): Buffer {
    const body = deflateRawSync(content);
    // Each CRC goes on from the last, so that a block that is moved or left out shows.
    this.#crc = CRC32.buf(body, this.#crc);
    const header = Buffer.alloc(BLOCK_HEADER_BYTES);
    header.writeUInt32BE(body.length, 0);
    header.writeInt32BE(this.#crc, 4);
    // Without this, a damaged length would look like a file cut short.
    header.writeInt32BE(CRC32.buf(header.subarray(0, 8)), 8);
    return Buffer.concat([header, body]);
  }
}

/** The file is not as a recorder wrote it. */
export class DamageError extends Error {}

/** Yields each whole block's content, and returns whether a part of another follows. */
export function* readBlocks(path: string, onFormat?: (format: number) => void): Generator<Buffer, boolean> {
  const file = openSync(path, "r");
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error("it is not a file");
    let offset = 0;
    const read = (length: number): Buffer | undefined => {
      if (offset + length > stats.size) return undefined;
      const bytes = Buffer.alloc(length);
      offset += readSync(file, bytes, 0, length, offset);
      return bytes;
    };
    const format = formatOf(read(FILE_HEADER.length));
    onFormat?.(format);

    let crc = 0;
    while (offset < stats.size) {
      const damage = `the block at byte ${offset} is damaged`;
      const header = read(BLOCK_HEADER_BYTES);
      if (!header) return true;
      const length = header.readUInt32BE(0);
      if (header.readInt32BE(8) !== CRC32.buf(header.subarray(0, 8)) || length > MAX_BLOCK_BYTES)
        throw new DamageError(damage);
      const body = read(length);
      if (!body) return true;
      crc = CRC32.buf(body, crc);
      if (crc !== header.readInt32BE(4)) throw new DamageError(damage);
      yield inflate(body, damage);
    }
    return false;
  } finally {
    closeSync(file);
  }
}

function formatOf(header: Buffer | undefined): number {
  const version = header?.subarray(0, MAGIC.length).equals(MAGIC) ? header.readUInt16BE(MAGIC.length) : 0;
  if (version === 0) throw new Error("it is not a Truestep recording");
  if (version > FORMAT_VERSION) {
    throw new Error(
      `it has recording format ${version}, and this Truestep reads up to ${FORMAT_VERSION}; use a newer one`,
    );
  }
  return version;
}

function inflate(body: Buffer, damage: string): Buffer {
  try {
    return inflateRawSync(body, { maxOutputLength: MAX_BLOCK_BYTES });
  } catch {
    throw new DamageError(damage);
  }
}
