import { Protocol } from "@colyseus/sdk";

export const Opcode = { Binary: 2, Close: 8, Ping: 9, Pong: 10 } as const;
const PROTOCOL_CODE_MASK = 0x1f;

/** Splits a server's byte stream into WebSocket frames, and steps over state and patches without a copy. */
export class FrameReader {
  /** Whether it has stepped over any state yet. */
  sawState = false;
  readonly #onFrame: (opcode: number, payload: Buffer) => void;
  #bytesToSkip = 0;
  /** The start of a frame that is wanted, or too short to tell. */
  #partial: Buffer | undefined;

  constructor(onFrame: (opcode: number, payload: Buffer) => void) {
    this.#onFrame = onFrame;
  }

  /** Reads the first `length` bytes of `chunk`, which the caller may then overwrite. */
  read(chunk: Buffer, length: number): void {
    const bytes = this.#partial ? Buffer.concat([this.#partial, chunk.subarray(0, length)]) : chunk;
    const end = this.#partial ? bytes.length : length;
    let at = this.#bytesToSkip;
    while (at + 2 <= end) {
      const marker = bytes[at + 1];
      const start = at + (marker < 126 ? 2 : marker === 126 ? 4 : 10);
      if (start > end) break;
      const size =
        marker < 126 ? marker : marker === 126 ? bytes.readUInt16BE(at + 2) : bytes.readUInt32BE(at + 6);
      const opcode = bytes[at] & 0x0f;
      if (opcode === Opcode.Binary && size > 0 && start < end && isState(bytes[start])) {
        this.sawState = true;
      } else {
        if (start + size > end) break;
        this.#onFrame(opcode, bytes.subarray(start, start + size));
      }
      at = start + size;
    }
    this.#bytesToSkip = Math.max(0, at - end);
    this.#partial = at < end ? Buffer.from(bytes.subarray(at, end)) : undefined;
  }
}

function isState(firstByte: number): boolean {
  const code = firstByte & PROTOCOL_CODE_MASK;
  return code === Protocol.ROOM_STATE_PATCH || code === Protocol.ROOM_STATE;
}

/** A masked frame, as clients must send, whose payload is `head` and then `body`. */
export function clientFrame(opcode: number, head: ArrayLike<number>, body?: Uint8Array): Buffer {
  const size = head.length + (body?.length ?? 0);
  const maskAt = size < 126 ? 2 : 4;
  const start = maskAt + 4;
  const frame = Buffer.allocUnsafe(start + size);
  frame[0] = 0x80 | opcode;
  frame[1] = 0x80 | Math.min(size, 126);
  if (size >= 126) frame.writeUInt16BE(size, 2);
  // A mask of zeros would spare the server work that browsers do not.
  frame.writeUInt32BE((Math.random() * 2 ** 32) >>> 0, maskAt);
  frame.set(head, start);
  if (body) frame.set(body, start + head.length);
  for (let index = 0; index < size; index++) frame[start + index] ^= frame[maskAt + (index & 3)];
  return frame;
}
