import { type Encoder, Metadata, OPERATION, type Schema } from "@colyseus/schema";
import type { ByteWriter } from "./byte-writer.js";
import { Copy } from "./copy.js";
import { knownClassOf } from "./sendable.js";
import { encoderOf } from "./shape.js";

/** Writes operations on copies, as the schema library's decoder reads them. */
export class CopyWriter {
  readonly #encoder: Encoder;
  #out: ByteWriter;
  /** The structure that the next operation would apply to. */
  #at: Copy | undefined;

  constructor(encoder: Encoder, out: ByteWriter) {
    this.#encoder = encoder;
    this.#out = out;
  }

  /** Has the next operation name its structure. That also makes a decoder close the gaps in an array. */
  restart(out = this.#out): void {
    this.#out = out;
    this.#at = undefined;
  }

  /** `value` is left out for a deletion. What a nested value holds has to be written next. */
  write(parent: Copy, operation: OPERATION, index: number, value?: unknown, key?: unknown): void {
    const out = this.#out;
    if (this.#at !== parent) out.switchTo(parent.refId);
    this.#at = parent;
    if (parent.kind === "schema") out.byte(operation | index);
    else out.operation(operation, index);
    if (operation === OPERATION.DELETE) return;
    if (parent.kind === "map" && operation !== OPERATION.REPLACE) out.string(key as string);

    const type = parent.typeAt(index);
    if (!(value instanceof Copy)) {
      out.value(encoderOf(parent.tree.encDescriptor, index, type), value);
      return;
    }
    out.number(value.refId);
    if (value.kind !== "schema") return;
    const schemaClass = knownClassOf(value.tree, this.#encoder.context);
    out.reserve(10);
    this.#encoder.tryEncodeTypeId(out.bytes, type as typeof Schema, schemaClass, out);
  }

  /** What it holds itself, for a client that is new to it. `inner` is called for each copy among that. */
  writeContents(copy: Copy, inner: (child: Copy) => void): void {
    const add = (index: number, value: unknown, key?: unknown): void => {
      this.write(copy, OPERATION.ADD, index, value, key);
      if (value instanceof Copy) inner(value);
    };
    for (const [key, { index, value }] of copy.entries ?? []) add(index, value, key);
    copy.items.forEach((value, index) => {
      if (value !== undefined && !(copy.shape && Metadata.hasPatchOnlyAtIndex(copy.tree.metadata, index)))
        add(index, value);
    });
  }
}
