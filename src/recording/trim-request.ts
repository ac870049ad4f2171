import { MAX_CLAIM_POINTS } from "../../shared/movement/admission.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { MOVE_REQ_BYTES } from "../../shared/protocol/move-req.js";
import { decodePathPacket, encodePathPacket } from "../../shared/protocol/path-packet.js";
import type { RequestCommand } from "../../shared/simulation/commands.js";

const TOO_MANY_POINTS = Array.from({ length: MAX_CLAIM_POINTS + 1 }, () => ({ x: 0, y: 0, tick: 0 }));
const SHORTEST_TOO_LONG_BYTES = encodePathPacket({
  pathId: 0,
  mapVersion: 0,
  startTick: 0,
  points: TOO_MANY_POINTS,
}).length;
/** Zeros are a claim of no points, which has 16 bytes and a checksum that is not zero. */
const BAD_CHECKSUM = new Uint8Array(16);
const BAD_LENGTH = new Uint8Array(17);

/** A payload that gets the same verdict, without the kilobytes of junk that a client may have added. */
export function trimmedPayload({ type, payload }: RequestCommand): Uint8Array {
  if (type === MessageType.MoveReq) return payload.subarray(0, MOVE_REQ_BYTES);
  if (payload.length < SHORTEST_TOO_LONG_BYTES) return payload;
  const claim = decodePathPacket(payload);
  if (claim.ok) return encodePathPacket({ ...claim.packet, points: TOO_MANY_POINTS });
  return claim.reason === "BadLength" ? BAD_LENGTH : BAD_CHECKSUM;
}
