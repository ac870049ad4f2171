import { toUSVString } from "node:util";
import { encode, type Iterator } from "@colyseus/schema";
import { viewOf } from "../../shared/protocol/messages.js";

const SWITCH_TO_STRUCTURE = 255;
/** Those of a uint16 and a uint32 follow it. */
const UINT8_MARKER = 0xcc;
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

  /** Colyseus gives the library's encoder so many kinds of buffer that V8 leaves it slow, so ids and ticks pass it by. */
  number(value: number): void {
    this.reserve(9);
    if (value !== (value & 0x7fffffff)) {
      encode.number(this.bytes, value, this);
      return;
    }
    const size = value < 0x80 ? 0 : value < 0x100 ? 1 : value < 0x10000 ? 2 : 4;
    this.bytes[this.offset] = size === 0 ? value : UINT8_MARKER + (size >> 1);
    this.#view.setUint32(this.offset + 1, value, true);
    this.offset += 1 + size;
  }

  /** The library gives half an emoji the wrong length, which garbles the rest of the patch. */
  string(value: string): void {
    this.reserve(5 + 3 * value.length);
    encode.string(this.bytes, toUSVString(value), this);
  }

  value(encodeValue: EncodeValue, value: unknown): void {
    if (encodeValue === encode.number) this.number(value as number);
    else if (encodeValue === encode.string) this.string((value as string | undefined) ?? "");
    else this.#encodeWith(encodeValue, value);
  }

  /** The library's encoders count on past the end of a buffer. If one has, this goes back, with room for it. */
  #encodeWith(encodeValue: EncodeValue, value: unknown): void {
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
