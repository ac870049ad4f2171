import type { Motion } from "../movement/motion.js";
import { failure, type Result } from "../movement/reasons.js";
import type { Waypoint } from "../movement/track.js";
import { viewOf } from "./messages.js";

/** The first part of an OwnState. */
export interface OwnMotion {
  /** Its track starts at the room's latest finished tick. */
  readonly motion: Motion;
  /** How many requests from this connection it takes into account. */
  readonly requestCount: number;
  /** Rises when the game takes over. Requests are refused until the client acknowledges it. */
  readonly epoch: number;
  readonly teleported: boolean;
}

const HEADER_BYTES = 21;
const WAYPOINT_BYTES = 32;
const ROOTED = 1;
const TELEPORTED = 2;
const HAS_PATH_ID = 4;

export function encodeOwnMotion({ motion, requestCount, epoch, teleported }: OwnMotion): Uint8Array {
  const bytes = new Uint8Array(HEADER_BYTES + motion.track.length * WAYPOINT_BYTES);
  const view = viewOf(bytes);
  bytes[0] =
    (motion.rooted ? ROOTED : 0) |
    (teleported ? TELEPORTED : 0) |
    (motion.lastPathId === null ? 0 : HAS_PATH_ID);
  view.setUint32(1, requestCount);
  view.setUint32(5, epoch);
  view.setUint32(9, motion.lastPathId ?? 0);
  view.setFloat64(13, motion.speed);
  motion.track.forEach(({ x, y, tick, allowance }, index) => {
    const at = HEADER_BYTES + index * WAYPOINT_BYTES;
    view.setFloat64(at, x);
    view.setFloat64(at + 8, y);
    view.setFloat64(at + 16, tick);
    view.setFloat64(at + 24, allowance);
  });
  return bytes;
}

export function decodeOwnMotion(bytes: Uint8Array): Result<{ readonly own: OwnMotion }> {
  if (bytes.length < HEADER_BYTES + WAYPOINT_BYTES) return failure("ShortPayload");
  if ((bytes.length - HEADER_BYTES) % WAYPOINT_BYTES !== 0) return failure("BadLength");
  const view = viewOf(bytes);
  const track: Waypoint[] = [];
  for (let at = HEADER_BYTES; at < bytes.length; at += WAYPOINT_BYTES) {
    track.push({
      x: view.getFloat64(at),
      y: view.getFloat64(at + 8),
      tick: view.getFloat64(at + 16),
      allowance: view.getFloat64(at + 24),
    });
  }
  const motion: Motion = {
    track,
    speed: view.getFloat64(13),
    rooted: (bytes[0] & ROOTED) !== 0,
    lastPathId: bytes[0] & HAS_PATH_ID ? view.getUint32(9) : null,
  };
  const teleported = (bytes[0] & TELEPORTED) !== 0;
  return { ok: true, own: { motion, requestCount: view.getUint32(1), epoch: view.getUint32(5), teleported } };
}
