import CRC32 from "crc-32";

const PNG_SIGNATURE_BYTES = 8;
/** A chunk's length, type and checksum. */
const PNG_FRAME_BYTES = 12;
const JPEG_SCAN = Buffer.from("ffda", "hex");
const JPEG_END = Buffer.from("ffd9", "hex");
const GIF_END = Buffer.from("003b", "hex");

const CHECKS: Readonly<Record<string, (bytes: Buffer) => boolean>> = {
  "image/png": isIntactPng,
  "image/jpeg": (bytes) => bytes.includes(JPEG_END, bytes.indexOf(JPEG_SCAN)),
  "image/gif": (bytes) => bytes.includes(GIF_END),
  "image/webp": (bytes) => bytes.length >= bytes.readUInt32LE(4) + 8,
  "image/bmp": (bytes) => bytes.length >= bytes.readUInt32LE(2),
};

/** Whether an image is all there, as far as its format tells without decoding it. */
export function isIntact(type: string, bytes: Buffer): boolean {
  return CHECKS[type](bytes);
}

function isIntactPng(bytes: Buffer): boolean {
  for (let at = PNG_SIGNATURE_BYTES; at + PNG_FRAME_BYTES <= bytes.length; ) {
    const end = at + PNG_FRAME_BYTES + bytes.readUInt32BE(at);
    if (end > bytes.length) return false;
    const type = bytes.toString("latin1", at + 4, at + 8);
    if (type === "IEND") return true;
    // Browsers pass over a damaged chunk that the picture does not need.
    const isNeeded = /^[A-Z]/.test(type);
    if (isNeeded && CRC32.buf(bytes.subarray(at + 4, end - 4)) !== bytes.readInt32BE(end - 4)) return false;
    at = end;
  }
  return false;
}
