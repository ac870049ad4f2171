import { failure, type Result } from "../movement/reasons.js";
import { viewOf } from "./messages.js";
import { PROTOCOL_VERSION } from "./version.js";

/** The payload of Hello, from a client that predicts. */
export const HELLO = Uint8Array.of(PROTOCOL_VERSION);

/** What a room allows of the game's own messages. */
export interface MessageLimits {
  readonly messagesPerSecond: number;
  readonly messageBurst: number;
  readonly maxPayloadBytes: number;
}

const ROOM_HELLO_BYTES = 25;

export function encodeRoomHello({
  messagesPerSecond,
  messageBurst,
  maxPayloadBytes,
}: MessageLimits): Uint8Array {
  const bytes = new Uint8Array(ROOM_HELLO_BYTES);
  const view = viewOf(bytes);
  view.setUint8(0, PROTOCOL_VERSION);
  view.setFloat64(1, messagesPerSecond);
  view.setFloat64(9, messageBurst);
  view.setFloat64(17, maxPayloadBytes);
  return bytes;
}

export function decodeRoomHello(bytes: Uint8Array): Result<{ readonly limits: MessageLimits }> {
  if (bytes.length < ROOM_HELLO_BYTES) return failure("ShortPayload");
  const [messagesPerSecond, messageBurst, maxPayloadBytes] = [1, 9, 17].map((at) =>
    viewOf(bytes).getFloat64(at),
  );
  return { ok: true, limits: { messagesPerSecond, messageBurst, maxPayloadBytes } };
}

/** The payload of Ping (any number, echoed) of PongAck (the Pong's echo) and of MotionAck (the epoch seen). */
export function encodeU32(value: number): Uint8Array {
  const bytes = new Uint8Array(4);
  viewOf(bytes).setUint32(0, value);
  return bytes;
}

export function decodeU32(bytes: Uint8Array): Result<{ readonly value: number }> {
  return bytes.length < 4 ? failure("ShortPayload") : { ok: true, value: viewOf(bytes).getUint32(0) };
}

export interface Pong {
  readonly echo: number;
  /** The room's time when it answered, with the fraction of the tick under way. */
  readonly tick: number;
  /** Ticks between patches: 1, or more while the room is overloaded. */
  readonly patchIntervalTicks: number;
}

const PONG_BYTES = 13;

export function encodePong({ echo, tick, patchIntervalTicks }: Pong): Uint8Array {
  const bytes = new Uint8Array(PONG_BYTES);
  const view = viewOf(bytes);
  view.setUint32(0, echo);
  view.setFloat64(4, tick);
  view.setUint8(12, patchIntervalTicks);
  return bytes;
}

export function decodePong(bytes: Uint8Array): Result<{ readonly pong: Pong }> {
  if (bytes.length < PONG_BYTES) return failure("ShortPayload");
  const view = viewOf(bytes);
  return {
    ok: true,
    pong: { echo: view.getUint32(0), tick: view.getFloat64(4), patchIntervalTicks: bytes[12] },
  };
}

/** The room's ticks that a client's screen shows. It is sent just before each of the game's own messages. */
export interface ViewTime {
  readonly othersTick: number;
  /** The player's own avatar is drawn ahead of the room, and others behind it. */
  readonly ownTick: number;
}

const VIEW_TIME_BYTES = 16;

export function encodeViewTime({ othersTick, ownTick }: ViewTime): Uint8Array {
  const bytes = new Uint8Array(VIEW_TIME_BYTES);
  viewOf(bytes).setFloat64(0, othersTick);
  viewOf(bytes).setFloat64(8, ownTick);
  return bytes;
}

export function decodeViewTime(bytes: Uint8Array): Result<ViewTime> {
  if (bytes.length < VIEW_TIME_BYTES) return failure("ShortPayload");
  const [othersTick, ownTick] = [0, 8].map((at) => viewOf(bytes).getFloat64(at));
  return Number.isFinite(othersTick) && Number.isFinite(ownTick)
    ? { ok: true, othersTick, ownTick }
    : failure("NotFinite");
}
