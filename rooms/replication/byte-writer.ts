import { type ChangeTree, encode, type Iterator, OPERATION } from "@colyseus/schema";

const SWITCH_TO_STRUCTURE = 255;

/** A reused, growing buffer that doubles as the cursor that the schema library's encoders take. */
export class ByteWriter implements Iterator {
  bytes = new Uint8Array(16 * 1024);
  offset = 0;

  /** Grows the buffer if fewer than `count` bytes are left. */
  reserve(count: number): void {
    if (this.offset + count <= this.bytes.length) return;
    const grown = new Uint8Array(2 * (this.offset + count));
    grown.set(this.bytes);
    this.bytes = grown;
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

  /** A decoder that is given a whole state again keeps the fields that are not in it, so they are deleted. */
  deleteUnset({ ref, encDescriptor }: ChangeTree, fields: readonly number[]): void {
    for (const index of fields)
      if ((ref[encDescriptor.names[index]] ?? undefined) === undefined) this.byte(OPERATION.DELETE | index);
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

  /** The runs are some tens of bytes long, and for those a loop beats making a view to `set` from. */
  copy(source: Uint8Array, start: number, end: number): void {
    this.reserve(end - start);
    const { bytes } = this;
    let { offset } = this;
    for (let index = start; index < end; index++) bytes[offset++] = source[index];
    this.offset = offset;
  }

  restartWith(start: Uint8Array): void {
    this.offset = 0;
    this.reserve(start.length);
    this.bytes.set(start);
    this.offset = start.length;
  }

  written(): Uint8Array {
    return this.bytes.subarray(0, this.offset);
  }
}
