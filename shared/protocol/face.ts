import { unitVector } from "../math/geometry.js";
import type { Turn } from "../movement/facing.js";
import { failure, type Result } from "../movement/reasons.js";
import { viewOf } from "./messages.js";

const FACE_BYTES = 9;

/** A direction as two f32, and 1 to hold it. The zero vector leaves the facing to the next walk. */
export function encodeFace(turn: Turn | undefined): Uint8Array {
  const bytes = new Uint8Array(FACE_BYTES);
  if (!turn) return bytes;
  viewOf(bytes).setFloat32(0, turn.direction.x);
  viewOf(bytes).setFloat32(4, turn.direction.y);
  bytes[8] = Number(turn.hold);
  return bytes;
}

export function decodeFace(bytes: Uint8Array): Result<{ readonly turn: Turn | undefined }> {
  if (bytes.length < FACE_BYTES) return failure("ShortPayload");
  const direction = unitVector({ x: viewOf(bytes).getFloat32(0), y: viewOf(bytes).getFloat32(4) });
  return { ok: true, turn: direction && { direction, hold: bytes[8] === 1 } };
}
