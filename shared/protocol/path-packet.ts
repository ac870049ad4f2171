import CRC32 from "crc-32";
import { MAX_CLAIM_POINTS } from "../movement/claim-rule.js";
import type { PathPacket, PathPoint } from "../movement/path-packet.js";
import { failure, type Result } from "../movement/reasons.js";
import { viewOf } from "./messages.js";
import type { RequestCodec } from "./request-codec.js";

const HEADER_BYTES = 12;
const POINT_BYTES = 6;
const CHECKSUM_BYTES = 4;

/** Throws when a point does not fit its field, rather than sending another point than was meant. */
export function encodePathPacket({ pathId, mapVersion, startTick, points }: PathPacket): Uint8Array {
  if (points.length > 0xffff) throw new RangeError(`a path packet cannot hold ${points.length} points`);
  const bytes = new Uint8Array(HEADER_BYTES + points.length * POINT_BYTES + CHECKSUM_BYTES);
  const view = viewOf(bytes);
  view.setUint32(0, pathId);
  view.setUint16(4, mapVersion);
  view.setUint32(6, startTick);
  view.setUint16(10, points.length);
  points.forEach(({ x, y, tick }, index) => {
    if ((x << 16) >> 16 !== x || (y << 16) >> 16 !== y || (tick & 0xffff) !== tick) {
      throw new RangeError(`point ${index} (${x}, ${y} at ${tick}) needs 16-bit whole cells and ticks`);
    }
    const at = HEADER_BYTES + index * POINT_BYTES;
    view.setInt16(at, x);
    view.setInt16(at + 2, y);
    view.setUint16(at + 4, tick);
  });
  view.setUint32(bytes.length - CHECKSUM_BYTES, checksumOf(bytes));
  return bytes;
}

export function decodePathPacket(bytes: Uint8Array): Result<{ readonly packet: PathPacket }> {
  if (bytes.length < HEADER_BYTES + CHECKSUM_BYTES) return failure("ShortPayload");
  const view = viewOf(bytes);
  const checksumAt = HEADER_BYTES + view.getUint16(10) * POINT_BYTES;
  if (bytes.length !== checksumAt + CHECKSUM_BYTES) return failure("BadLength");
  if (view.getUint32(checksumAt) !== checksumOf(bytes)) return failure("BadChecksum");

  const points: PathPoint[] = [];
  for (let at = HEADER_BYTES; at < checksumAt; at += POINT_BYTES) {
    points.push({ x: view.getInt16(at), y: view.getInt16(at + 2), tick: view.getUint16(at + 4) });
  }
  return {
    ok: true,
    packet: {
      pathId: view.getUint32(0),
      mapVersion: view.getUint16(4),
      startTick: view.getUint32(6),
      points,
    },
  };
}

function checksumOf(packet: Uint8Array): number {
  return CRC32.buf(packet.subarray(0, packet.length - CHECKSUM_BYTES)) >>> 0;
}

const TOO_MANY_POINTS = Array.from({ length: MAX_CLAIM_POINTS + 1 }, () => ({ x: 0, y: 0, tick: 0 }));
/** Zeros are a claim of no points, which has 16 bytes and a checksum that is not zero. */
const BAD_CHECKSUM = new Uint8Array(16);
const BAD_LENGTH = new Uint8Array(17);

export const pathClaimCodec: RequestCodec<{ readonly packet: PathPacket }> = {
  decode: decodePathPacket,
  echo: ({ packet }) => packet.pathId,
  trim(payload) {
    if (payload.length < HEADER_BYTES + TOO_MANY_POINTS.length * POINT_BYTES + CHECKSUM_BYTES) return payload;
    const claim = decodePathPacket(payload);
    if (claim.ok) return encodePathPacket({ ...claim.packet, points: TOO_MANY_POINTS });
    return claim.reason === "BadLength" ? BAD_LENGTH : BAD_CHECKSUM;
  },
};
