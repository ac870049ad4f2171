import { isUtf8 } from "node:buffer";
import { type Client, Protocol, type Room } from "@colyseus/core";
import { decode } from "@colyseus/schema";
import { WebSocket } from "ws";

// Each function here makes up for something in Colyseus 0.18, and has a test that shows what.

/** Reconnection reads `WebSocket.OPEN` from a global that Node 20 lacks. */
export function provideWebSocketGlobal(): void {
  (globalThis as { WebSocket?: unknown }).WebSocket ??= WebSocket;
}

interface RoomInternals {
  _onMessage(client: Client, frame: Buffer): void;
}

/**
 * Lets `handle` see every frame from a client first; it calls `passOn` for those that Colyseus should
 * get. Colyseus has no rate limit that allows bursts, and catches nothing that its own decoding throws.
 */
export function interceptFrames(
  room: Room,
  handle: (client: Client, frame: Buffer, passOn: () => void) => void,
): void {
  const internals = room as unknown as RoomInternals;
  const stock = internals._onMessage;
  internals._onMessage = (client, frame) => handle(client, frame, () => stock.call(room, client, frame));
}

const PROTOCOL_CODE_MASK = 0x1f;
const STRING_HEADER_BYTES: Readonly<Record<number, number>> = { 217: 2, 218: 3, 219: 5 };

/** Whether a frame's message type is broken text. Colyseus prints a line for each, past any logger. */
export function hasUnreadableType(frame: Buffer): boolean {
  const code = frame[0] & PROTOCOL_CODE_MASK;
  if (code !== Protocol.ROOM_DATA && code !== Protocol.ROOM_DATA_BYTES && code !== Protocol.ROOM_REQUEST)
    return false;
  const cursor = { offset: 1 };
  if (code === Protocol.ROOM_REQUEST) decode.number(frame, cursor);
  if (!decode.stringCheck(frame, cursor)) return false;
  const start = cursor.offset + (STRING_HEADER_BYTES[frame[cursor.offset]] ?? 1);
  if (start > frame.length) return true;
  const lengthBytes = start - cursor.offset - 1;
  const length =
    lengthBytes > 0 ? frame.readUIntLE(cursor.offset + 1, lengthBytes) : frame[cursor.offset] & 0x1f;
  return !isUtf8(frame.subarray(start, start + length));
}

/** Without a catch-all, an unknown type goes into the close reason, and a long one ends the process. */
export function ignoreUnknownMessages(room: Room): void {
  room.onMessage("*", () => {});
}

/** The default patch timer is out of step with the tick. Stopping it any earlier starts a stray clock timer. */
export function stopPatchTimerAfterSimulationStarts(room: Room): void {
  room.patchRate = null;
}
