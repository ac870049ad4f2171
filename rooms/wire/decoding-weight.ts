import { isUtf8 } from "node:buffer";
import { Protocol, ProtocolModifier } from "@colyseus/core";
import { decode } from "@colyseus/schema";
import { msgpackWeight } from "../../shared/protocol/msgpack-weight.js";
import { PROTOCOL_CODE_MASK } from "../colyseus/messages.js";

const STRING_LENGTH_BYTES: Readonly<Record<number, number>> = { 217: 1, 218: 2, 219: 4 };

export function isGameMessage(frame: Buffer): boolean {
  const code = frame[0] & PROTOCOL_CODE_MASK;
  return code === Protocol.ROOM_DATA || code === Protocol.ROOM_DATA_BYTES || code === Protocol.ROOM_REQUEST;
}

/**
 * How many messages a frame counts as, by what Colyseus would spend on decoding it. Nothing for a frame
 * that it must not see: for a type that is broken text it prints a line past any logger, and some
 * MessagePack would stall it.
 */
export function decodingWeight(frame: Buffer): number | undefined {
  const code = frame[0] & PROTOCOL_CODE_MASK;
  if (code === Protocol.ROOM_INPUT_UNRELIABLE && frame[0] & ProtocolModifier.TIMED) {
    // Colyseus loops over as many time stamps as the frame claims to have.
    return decode.number(frame, { offset: 1 }) <= frame.length ? 1 : undefined;
  }
  if (!isGameMessage(frame)) return 1;
  const cursor = { offset: 1 };
  if (code === Protocol.ROOM_REQUEST) decode.number(frame, cursor);
  if (decode.stringCheck(frame, cursor)) {
    const lengthBytes = STRING_LENGTH_BYTES[frame[cursor.offset]] ?? 0;
    const start = cursor.offset + 1 + lengthBytes;
    if (start > frame.length) return undefined;
    const length =
      lengthBytes > 0 ? frame.readUIntLE(cursor.offset + 1, lengthBytes) : frame[cursor.offset] & 0x1f;
    cursor.offset = start + length;
    if (!isUtf8(frame.subarray(start, cursor.offset))) return undefined;
  } else {
    decode.number(frame, cursor);
  }
  return code === Protocol.ROOM_DATA_BYTES ? 1 : msgpackWeight(frame, cursor.offset);
}
