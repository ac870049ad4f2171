import { type Encoder, encode, OPERATION, type Schema } from "@colyseus/schema";
import type { ByteWriter } from "./byte-writer.js";
import { type FieldType, Published } from "./published.js";
import { OWNER } from "./state.js";

type EncodePrimitive = (bytes: Uint8Array, value: unknown, cursor: ByteWriter) => void;

export function isOwnerOnly(parent: Published, index: number): boolean {
  return parent.ownerOnly || parent.tree.encDescriptor.tags[index] === OWNER;
}

/** Writes operations on published values: those for the owner alone to one buffer, and the rest to another. */
export class PublishedWriter {
  readonly #encoder: Encoder;
  readonly #forAll: ByteWriter;
  readonly #forOwner: ByteWriter;
  /** The structure that each buffer's next operation would apply to. */
  #allAt: Published | undefined;
  #ownerAt: Published | undefined;

  constructor(encoder: Encoder, forAll: ByteWriter, forOwner: ByteWriter) {
    this.#encoder = encoder;
    this.#forAll = forAll;
    this.#forOwner = forOwner;
  }

  /** Has the next operation name its structure. That also makes a decoder close the gaps in an array. */
  restart(): void {
    this.#allAt = this.#ownerAt = undefined;
  }

  /** `value` is left out for a deletion. What a nested value holds has to be written next. */
  write(parent: Published, operation: OPERATION, index: number, value?: unknown, key?: unknown): void {
    const ownerOnly = isOwnerOnly(parent, index);
    const out = this.#switchTo(parent, ownerOnly);
    if (parent.kind === "schema") out.byte(operation | index);
    else out.operation(operation, index);
    if (operation === OPERATION.DELETE) return;
    if (parent.kind === "map" && operation !== OPERATION.REPLACE) out.string(key as string);

    const { types, encoders } = parent.tree.encDescriptor;
    const type: FieldType = parent.childType ?? types[index];
    out.reserve(20 + (typeof value === "string" ? 3 * value.length : 0));
    if (value instanceof Published) {
      out.number(value.refId);
      const schemaClass = value.tree.ref.constructor;
      if (value.kind === "schema")
        this.#encoder.tryEncodeTypeId(out.bytes, type as typeof Schema, schemaClass, out);
      this.#switchTo(value, ownerOnly);
    } else {
      const encodeValue = (encoders[index] ?? encode[type as keyof typeof encode]) as EncodePrimitive;
      encodeValue(out.bytes, value, out);
    }
  }

  /** Everything that it holds. `unset` lists the fields to delete if empty, for a client that may have them. */
  writeWhole(published: Published, withOwners: boolean, unset?: (of: Published) => readonly number[]): void {
    const add = (index: number, value: unknown, key?: unknown): void => {
      if (!withOwners && isOwnerOnly(published, index)) return;
      this.write(published, value === undefined ? OPERATION.DELETE : OPERATION.ADD, index, value, key);
      if (value instanceof Published) this.writeWhole(value, withOwners, unset);
    };
    for (const [key, { index, value }] of published.entries ?? []) add(index, value, key);
    published.items.forEach((value, index) => {
      if (value !== undefined) add(index, value);
    });
    if (unset && published.kind === "schema")
      for (const index of unset(published)) if (published.items[index] === undefined) add(index, undefined);
  }

  #switchTo(published: Published, ownerOnly: boolean): ByteWriter {
    const out = ownerOnly ? this.#forOwner : this.#forAll;
    if ((ownerOnly ? this.#ownerAt : this.#allAt) !== published) out.switchTo(published.refId);
    if (ownerOnly) this.#ownerAt = published;
    else this.#allAt = published;
    return out;
  }
}
