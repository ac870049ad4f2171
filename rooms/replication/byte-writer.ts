import { encode, type Iterator } from "@colyseus/schema";
import { viewOf } from "../../shared/protocol/messages.js";

const SWITCH_TO_STRUCTURE = 255;
const LONG_RUN_BYTES = 128;

export type EncodeValue = (bytes: Uint8Array, value: unknown, cursor: Iterator) => void;

/** A reused, growing buffer that doubles as the cursor that the schema library's encoders take. */
export class ByteWriter implements Iterator {
  bytes = new Uint8Array(1024);
  offset = 0;
  #view = viewOf(this.bytes);

  /** Grows the buffer if fewer than `count` bytes are left. */
  reserve(count: number): void {
    if (this.offset + count <= this.bytes.length) return;
    const grown = new Uint8Array(2 * (this.offset + count));
    grown.set(this.bytes);
    this.bytes = grown;
    this.#view = viewOf(grown);
  }

  /** An operation's byte, and the number that it applies to. */
  operation(code: number, operand: number): void {
    this.byte(code);
    this.number(operand);
  }

  /** The operations that follow apply to this schema or collection. */
  switchTo(refId: number): void {
    this.operation(SWITCH_TO_STRUCTURE, refId);
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.offset++] = value;
  }

  number(value: number): void {
    this.reserve(9);
    encode.number(this.bytes, value, this);
  }

  string(value: string): void {
    this.reserve(5 + 3 * value.length);
    encode.string(this.bytes, value, this);
  }

  /** The library's encoders count on past the end of a buffer. If one has, this goes back, with room for it. */
  value(encodeValue: EncodeValue, value: unknown): void {
    const start = this.offset;
    encodeValue(this.bytes, value, this);
    if (this.offset <= this.bytes.length) return;
    const needed = this.offset - start;
    this.offset = start;
    this.reserve(needed);
    encodeValue(this.bytes, value, this);
  }

  /** Most runs are some tens of bytes long, and for those a loop beats making a view to `set` from. */
  copy(source: ByteWriter, start: number, end: number): void {
    this.reserve(end - start);
    const { bytes } = this;
    let { offset } = this;
    this.offset += end - start;
    if (end - start > LONG_RUN_BYTES) {
      bytes.set(source.bytes.subarray(start, end), offset);
      return;
    }
    const from = source.#view;
    const to = this.#view;
    let index = start;
    for (; index + 4 <= end; index += 4, offset += 4) to.setInt32(offset, from.getInt32(index, true), true);
    while (index < end) bytes[offset++] = source.bytes[index++];
  }

  written(): Uint8Array {
    return this.bytes.subarray(0, this.offset);
  }
}
