import type { Point } from "../math/geometry.js";
import type { MoveRequest } from "../movement/move-rule.js";
import { failure, type Result } from "../movement/reasons.js";
import { viewOf } from "./messages.js";
import type { RequestCodec } from "./request-codec.js";

const MOVE_REQ_BYTES = 20;
/** Copying a request is cheaper than making a view of it. */
const scratch = new DataView(new ArrayBuffer(MOVE_REQ_BYTES));

export function encodeMoveReq(goal: Point, clientTimeMs: number): Uint8Array {
  const bytes = new Uint8Array(MOVE_REQ_BYTES);
  const view = viewOf(bytes);
  view.setFloat64(0, goal.x);
  view.setFloat64(8, goal.y);
  view.setUint32(16, clientTimeMs);
  return bytes;
}

export function decodeMoveReq(
  bytes: Uint8Array,
): Result<{ readonly goal: Point; readonly clientTimeMs: number }> {
  if (bytes.length < MOVE_REQ_BYTES) return failure("ShortPayload");
  for (let index = 0; index < MOVE_REQ_BYTES; index++) scratch.setUint8(index, bytes[index]);
  return {
    ok: true,
    goal: { x: scratch.getFloat64(0), y: scratch.getFloat64(8) },
    clientTimeMs: scratch.getUint32(16),
  };
}

export const moveReqCodec: RequestCodec<MoveRequest> = {
  decode: decodeMoveReq,
  echo: ({ clientTimeMs }) => clientTimeMs,
  trim: (payload) => payload.subarray(0, MOVE_REQ_BYTES),
};
