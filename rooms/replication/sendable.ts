import { toUSVString } from "node:util";
import { $changes, type ChangeTree, decode, encode, type Schema, type TypeContext } from "@colyseus/schema";
import type { Log } from "../base/log.js";
import { ByteWriter, type EncodeValue } from "./byte-writer.js";
import type { Copy } from "./copy.js";
import { type FieldType, isPrimitive } from "./shape.js";

const scratch = new ByteWriter();

/**
 * The library lets values into a state that it cannot encode, such as a number among strings. One of those would
 * stop a room's patches or garble them, and it may have come from a client's message. So it is left out.
 */
export class Sendable {
  readonly #classes: TypeContext;
  readonly #log: Log;
  readonly #logged = new Set<string>();

  constructor(classes: TypeContext, log: Log) {
    this.#classes = classes;
    this.#log = log;
  }

  /** What clients are to have of a collection's item, or of the schema's field with this index. */
  of(value: unknown, holder: Copy, index = -1): unknown {
    if (value === undefined || value === null) return undefined;
    const type = holder.typeAt(index);
    if (typeof type === "string")
      return asDecoded(type, value) ?? this.#leaveOut(holder, index, `is not of the type "${type}"`);
    const fault = isPrimitive(type) ? undefined : this.#faultOf(value, type, holder);
    return fault ? this.#leaveOut(holder, index, fault) : value;
  }

  #faultOf(value: object, type: FieldType, holder: Copy): string | undefined {
    const tree = treeOf(value);
    if (typeof type !== "function")
      return tree ? undefined : "is not one of @colyseus/schema's collections, such as a SetSchema";
    if (!tree || !(value instanceof type)) return `is not an instance of ${type.name}`;
    if (holder.isWithin(tree)) return "holds itself: refer to it by an id";
    if (knownClassOf(tree, this.#classes)[Symbol.metadata] !== tree.metadata)
      return `is of the class ${value.constructor.name}, which must be defined before the server starts`;
    return undefined;
  }

  /** Logs each fault of a field once. */
  #leaveOut(holder: Copy, index: number, fault: string): undefined {
    if (!holder.shape) return this.#leaveOut(holder.parent as Copy, holder.fieldIndex, fault);
    const { encDescriptor, ref } = holder.tree;
    const message = `clients do not get a value in the field "${encDescriptor.names[index]}" of ${ref.constructor.name}, because it ${fault}`;
    if (!this.#logged.has(message)) this.#log.error({}, message);
    this.#logged.add(message);
    return undefined;
  }
}

export function treeOf(value: unknown): ChangeTree | undefined {
  return typeof value === "object" ? value?.[$changes] : undefined;
}

/** Clients know nothing of a subclass that only adds methods. */
export function knownClassOf({ ref }: ChangeTree, classes: TypeContext): typeof Schema {
  let schemaClass = ref.constructor;
  while (!classes.has(schemaClass)) schemaClass = Object.getPrototypeOf(schemaClass);
  return schemaClass;
}

/** A decoder ignores an insertion in front of an equal item, and to it 3.2 and 3.7 are the same uint8. */
function asDecoded(type: string, value: unknown): unknown {
  if (type === "string") return typeof value === "string" ? toUSVString(value) : undefined;
  try {
    scratch.offset = 0;
    scratch.value(encode[type as keyof typeof encode] as EncodeValue, value);
    return (decode[type as keyof typeof decode] as typeof decode.uint8)(scratch.bytes, { offset: 0 });
  } catch {
    return undefined;
  }
}
