import { type Client, type ClientPrivate, Protocol, ProtocolModifier, type Room } from "@colyseus/core";
import { PROTOCOL_CODE_MASK } from "../colyseus/messages.js";
import type { PatchSink } from "../replication/replica.js";
import { frameOf, payloadsOf } from "../wire/frames.js";

// In a room with `defineInput`, each state and patch starts with the room's time and the client's latest
// input that the game has consumed. Colyseus's serializer writes that, and Truestep has its own.

const TIMING_BYTES = 8;
const EMPTY_PATCH = Uint8Array.of(Protocol.ROOM_STATE_PATCH);

export function hasInputs(client: Client): boolean {
  return (client as Client & ClientPrivate)._input !== undefined;
}

export function isInput(frame: Buffer): boolean {
  const code = frame[0] & PROTOCOL_CODE_MASK;
  return code === Protocol.ROOM_INPUT_RELIABLE || code === Protocol.ROOM_INPUT_UNRELIABLE;
}

export function withTiming(message: Uint8Array, room: Room, client: Client): Buffer {
  const timed = Buffer.allocUnsafe(message.length + TIMING_BYTES);
  timed[0] = message[0] | ProtocolModifier.TIMED;
  timed.writeUInt32LE(room.clock.elapsedTime >>> 0, 1);
  timed.writeUInt32LE(((client as Client & ClientPrivate)._inputBuffer?.ackSeq ?? 0) >>> 0, 5);
  timed.set(message.subarray(1), 1 + TIMING_BYTES);
  return timed;
}

/** Adds the timing to each patch. A tick without news gets an empty one, which keeps the client's clock set. */
export function timedSink(sink: PatchSink, room: Room, client: Client): PatchSink {
  return {
    get ready(): boolean {
      return sink.ready;
    },
    deliver(frame, due): boolean {
      const [patch] = frame ? payloadsOf(frame) : due ? [EMPTY_PATCH] : [];
      return sink.deliver(patch && frameOf(withTiming(patch, room, client)), due);
    },
  };
}
