import { Protocol } from "@colyseus/core";
import { U16_MARKER, viewOf } from "../../shared/protocol/messages.js";
import { REPLY_BYTES, type Reply, writeReply } from "../../shared/protocol/reply.js";

// Truestep builds WebSocket frames itself. That lets all who see the same news share one buffer,
// and lets a client's replies and patch leave in one write.

const BINARY_FRAME = 0x82;
const PING_FRAME = 0x89;
/** A Colyseus byte message starts with its protocol code and its type as a little-endian u16. */
export const MESSAGE_HEADER_BYTES = 4;

const SLAB_BYTES = 64 * 1024;
let slab = Buffer.allocUnsafeSlow(SLAB_BYTES);
let slabUsed = 0;

/** Slabs are never reused, since a socket may still be holding on to a frame. */
function allocate(size: number): Buffer {
  if (size > SLAB_BYTES / 4) return Buffer.allocUnsafeSlow(size);
  if (slabUsed + size > SLAB_BYTES) {
    slab = Buffer.allocUnsafeSlow(SLAB_BYTES);
    slabUsed = 0;
  }
  const start = slabUsed;
  // V8 copies into shared memory byte by byte, unless both sides begin on a word.
  slabUsed += (size + 7) & ~7;
  return slab.subarray(start, start + size);
}

/** A frame whose last `payloadBytes` are for the caller to fill. */
function allocateFrame(payloadBytes: number, opcode: number = BINARY_FRAME): Buffer {
  const headerBytes = payloadBytes < 126 ? 2 : payloadBytes < 0x10000 ? 4 : 10;
  const frame = allocate(headerBytes + payloadBytes);
  frame[0] = opcode;
  frame[1] = headerBytes === 2 ? payloadBytes : headerBytes === 4 ? 126 : 127;
  if (headerBytes === 4) frame.writeUInt16BE(payloadBytes, 2);
  if (headerBytes === 10) frame.writeBigUInt64BE(BigInt(payloadBytes), 2);
  return frame;
}

export function frameOf(payload: Uint8Array, opcode: number = BINARY_FRAME): Buffer {
  const frame = allocateFrame(payload.length, opcode);
  frame.set(payload, frame.length - payload.length);
  return frame;
}

export function pingFrame(payload: Uint8Array): Buffer {
  return frameOf(payload, PING_FRAME);
}

function allocateMessage(type: number, payloadBytes: number): Buffer {
  const frame = allocateFrame(MESSAGE_HEADER_BYTES + payloadBytes);
  const at = frame.length - payloadBytes - MESSAGE_HEADER_BYTES;
  frame[at] = Protocol.ROOM_DATA_BYTES;
  frame[at + 1] = U16_MARKER;
  frame[at + 2] = type & 0xff;
  frame[at + 3] = type >>> 8;
  return frame;
}

export function messageFrame(type: number, payload: Uint8Array): Buffer {
  const frame = allocateMessage(type, payload.length);
  frame.set(payload, frame.length - payload.length);
  return frame;
}

export function joinedMessageFrame(type: number, parts: readonly Uint8Array[]): Buffer {
  let size = 0;
  for (const part of parts) size += part.length;
  const frame = allocateMessage(type, size);
  let at = frame.length - size;
  for (const part of parts) {
    frame.set(part, at);
    at += part.length;
  }
  return frame;
}

const replyScratch = new Uint8Array(REPLY_BYTES);
const replyView = viewOf(replyScratch);

export function replyFrame(type: number, reply: Reply): Buffer {
  writeReply(replyView, 0, reply);
  return messageFrame(type, replyScratch);
}

export function joinFrames(frames: readonly Uint8Array[]): Buffer {
  let size = 0;
  for (const frame of frames) size += frame.length;
  const joined = allocate(size);
  let at = 0;
  for (const frame of frames) {
    joined.set(frame, at);
    at += frame.length;
  }
  return joined;
}

/** The payloads of the binary frames, for transports that do their own framing. */
export function* payloadsOf(frames: Uint8Array): Generator<Uint8Array> {
  const view = viewOf(frames);
  for (let at = 0; at < frames.length; ) {
    const marker = frames[at + 1];
    const start = at + (marker < 126 ? 2 : marker === 126 ? 4 : 10);
    const end =
      start + (marker < 126 ? marker : marker === 126 ? view.getUint16(at + 2) : view.getUint32(at + 6));
    if (frames[at] === BINARY_FRAME) yield frames.subarray(start, end);
    at = end;
  }
}
