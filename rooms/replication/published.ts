import { $childType, type ChangeTree, MapSchema, type Schema } from "@colyseus/schema";
import type { Replica } from "./replica.js";

/** What a field or a collection holds: the name of a primitive type, a schema class, or a descriptor. */
export type FieldType = string | typeof Schema | object;

/**
 * A schema or collection on an entity, as of the latest patch. Its values are primitives or further copies.
 * It has a refId of its own, so an instance that the game moves or shares is a separate one in each place.
 */
export class Published {
  readonly refId: number;
  readonly tree: ChangeTree;
  readonly replica: Replica;
  readonly depth: number;
  readonly ownerOnly: boolean;
  readonly kind: "schema" | "array" | "map" | "set";
  /** A schema's values by field, or an array's. */
  items: unknown[] = [];
  /** A map's or a set's values, each with its index on the wire, which is never used twice. */
  readonly entries: Map<string | number, { index: number; value: unknown }> | undefined;
  nextIndex = 0;
  dropped = false;

  constructor(refId: number, tree: ChangeTree, replica: Replica, depth: number, ownerOnly: boolean) {
    this.refId = refId;
    this.tree = tree;
    this.replica = replica;
    this.depth = depth;
    this.ownerOnly = ownerOnly;
    if (this.childType === undefined) this.kind = "schema";
    else if (tree.isArray) this.kind = "array";
    else this.kind = tree.ref instanceof MapSchema ? "map" : "set";
    this.entries = this.kind === "map" || this.kind === "set" ? new Map() : undefined;
  }

  get childType(): FieldType | undefined {
    return this.tree.refTarget[$childType];
  }

  values(): unknown[] {
    return this.entries ? Array.from(this.entries.values(), ({ value }) => value) : this.items;
  }
}

/** The game's own value or instance that a published value stands for. */
export function sourceOf(value: unknown): unknown {
  return value instanceof Published ? value.tree.ref : value;
}
