import { isUtf8 } from "node:buffer";
import { type Client, Protocol, type Room } from "@colyseus/core";
import { decode } from "@colyseus/schema";
import { WebSocket } from "ws";
import { msgpackWeight } from "./msgpack-weight.js";

// Each function here makes up for something in Colyseus 0.18, and has a test that shows what.

/** Reconnection reads `WebSocket.OPEN` from a global that Node 20 lacks. */
export function provideWebSocketGlobal(): void {
  (globalThis as { WebSocket?: unknown }).WebSocket ??= WebSocket;
}

interface RoomInternals {
  _onMessage(client: Client, frame: Buffer): void;
  _reservedSeats: Record<string, [options: unknown, auth: unknown, taken: boolean, reconnecting: boolean]>;
  _reservedSeatTimeouts: Record<string, NodeJS.Timeout>;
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
const STRING_LENGTH_BYTES: Readonly<Record<number, number>> = { 217: 1, 218: 2, 219: 4 };

/**
 * How many messages a frame counts as, by what Colyseus would spend on decoding it. Nothing for a frame
 * that it must not see: for a type that is broken text it prints a line past any logger, and some
 * MessagePack would stall it.
 */
export function decodingWeight(frame: Buffer): number | undefined {
  const code = frame[0] & PROTOCOL_CODE_MASK;
  if (code !== Protocol.ROOM_DATA && code !== Protocol.ROOM_DATA_BYTES && code !== Protocol.ROOM_REQUEST)
    return 1;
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

/** Without a catch-all, an unknown type goes into the close reason, and a long one ends the process. */
export function ignoreUnknownMessages(room: Room): void {
  room.onMessage("*", () => {});
}

/** A room that is shutting down waits for every seat that was reserved and not taken, for up to 15 s. */
export function cancelUnusedSeats(room: Room): void {
  const { _reservedSeats: seats, _reservedSeatTimeouts: timeouts } = room as unknown as RoomInternals;
  for (const [sessionId, [, , taken, reconnecting]] of Object.entries(seats)) {
    if (taken || reconnecting) continue;
    clearTimeout(timeouts[sessionId]);
    delete timeouts[sessionId];
    delete seats[sessionId];
  }
}

/** The default patch timer is out of step with the tick. Stopping it any earlier starts a stray clock timer. */
export function stopPatchTimerAfterSimulationStarts(room: Room): void {
  room.patchRate = null;
}
