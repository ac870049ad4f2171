import type { Point } from "../math/geometry.js";
import { failure, REASONS, type Reason, type Result } from "../movement/reasons.js";
import { viewOf } from "./messages.js";

/** MoveResp and PathResp: the verdict, and the entity's authoritative position at `tick`. */
export interface Reply extends Point {
  readonly reason: Reason;
  /** The request's `clientTimeMs` or `pathId`; 0 when it could not be decoded. */
  readonly echo: number;
  readonly tick: number;
}

export const REPLY_BYTES = 25;

export function writeReply(view: DataView, at: number, reply: Reply): void {
  view.setUint8(at, REASONS.indexOf(reply.reason));
  view.setUint32(at + 1, reply.echo);
  view.setUint32(at + 5, reply.tick);
  view.setFloat64(at + 9, reply.x);
  view.setFloat64(at + 17, reply.y);
}

export function decodeReply(bytes: Uint8Array): Result<{ readonly reply: Reply }> {
  if (bytes.length < REPLY_BYTES) return failure("ShortPayload");
  const view = viewOf(bytes);
  // A newer server may know more reasons. They are all refusals, so the most general one stands in.
  const reason = REASONS[bytes[0]] ?? "Discontinuous";
  return {
    ok: true,
    reply: {
      reason,
      echo: view.getUint32(1),
      tick: view.getUint32(5),
      x: view.getFloat64(9),
      y: view.getFloat64(17),
    },
  };
}
