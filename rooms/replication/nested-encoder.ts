import {
  $changes,
  $refId,
  type ChangeTree,
  type EncodeDescriptor,
  type Encoder,
  OPERATION,
} from "@colyseus/schema";
import type { ByteWriter } from "./byte-writer.js";
import { takeRefId } from "./moves.js";
import { Published, sourceOf } from "./published.js";
import { isOwnerOnly, PublishedWriter } from "./published-writer.js";
import type { Replica } from "./replica.js";
import { fieldsOf } from "./shape.js";
import { OWNER } from "./state.js";

/**
 * The tuned encoding of an entity's collections, nested schemas and OWNER fields. The library says which
 * instances have changed, and each is compared with a copy of what was last published. Its own record of
 * operations would not do: a client that joins between two patches would have some of them applied twice.
 */
export class NestedEncoder {
  /** The entity's fields that are encoded here. */
  readonly #entityFields: readonly number[];
  readonly #areAllForOwners: boolean;
  readonly #entityDescriptor: EncodeDescriptor;
  readonly #encoder: Encoder;
  readonly #writer: PublishedWriter;
  readonly #byTree = new Map<ChangeTree, Set<Published>>();

  constructor(
    encoder: Encoder,
    entityDescriptor: EncodeDescriptor,
    entityFields: readonly number[],
    forAll: ByteWriter,
    forOwner: ByteWriter,
  ) {
    this.#encoder = encoder;
    this.#entityDescriptor = entityDescriptor;
    this.#entityFields = entityFields;
    this.#areAllForOwners = entityFields.every((index) => entityDescriptor.tags[index] === OWNER);
    this.#writer = new PublishedWriter(encoder, forAll, forOwner);
  }

  get size(): number {
    return this.#byTree.size;
  }

  add(replica: Replica): void {
    const { entity } = replica;
    replica.published = this.#keep(
      new Published(entity[$refId] as number, entity[$changes] as ChangeTree, replica, 0, false),
    );
  }

  remove(replica: Replica): void {
    this.#drop(replica.published);
  }

  /** What may differ from its copy, by entity. */
  findChanged(): Map<Replica, Published[]> {
    const changed = new Map<Replica, Published[]>();
    for (let node = this.#encoder.root.changes.next; node; node = node.next) {
      const tree = node.changeTree;
      if (tree.encDescriptor === this.#entityDescriptor && !this.#hasChangedField(tree)) continue;
      for (const published of this.#byTree.get(tree) ?? []) {
        const others = changed.get(published.replica);
        if (others) others.push(published);
        else changed.set(published.replica, [published]);
      }
    }
    return changed;
  }

  /** Brings one entity's copies up to date, and writes how they differed. */
  writeChanges(changed: Published[]): void {
    this.#writer.restart();
    // Parents go first, so that nothing is told of an instance in a place that it has left.
    for (const published of changed.sort((a, b) => a.depth - b.depth))
      if (!published.dropped) this.#update(published);
  }

  writeWhole(replica: Replica, withOwners: boolean, withUnset: boolean): void {
    if (!withOwners && this.#areAllForOwners) return;
    this.#writer.restart();
    const unset = withUnset ? (of: Published) => this.#fieldsOf(of) : undefined;
    this.#writer.writeWhole(replica.published as Published, withOwners, unset);
  }

  #hasChangedField(entity: ChangeTree): boolean {
    for (const index of this.#entityFields) if (entity.operationAt(index) !== undefined) return true;
    return false;
  }

  #fieldsOf({ depth, tree }: Published): readonly number[] {
    return depth === 0 ? this.#entityFields : fieldsOf(tree.encDescriptor);
  }

  #update(published: Published): void {
    if (published.kind === "schema") this.#updateFields(published);
    else if (published.kind !== "array") this.#updateEntries(published);
    else if (typeof published.childType === "string") this.#updatePrimitives(published);
    else this.#updateInstances(published);
  }

  #updateFields(schema: Published): void {
    const { ref, encDescriptor } = schema.tree;
    for (const index of this.#fieldsOf(schema)) {
      const before = schema.items[index];
      const now = ref[encDescriptor.names[index]] ?? undefined;
      if (Object.is(sourceOf(before), now)) continue;
      this.#drop(before);
      const adding = before instanceof Published ? OPERATION.DELETE_AND_ADD : OPERATION.ADD;
      schema.items[index] = this.#put(schema, now === undefined ? OPERATION.DELETE : adding, index, now);
    }
  }

  #updateEntries(collection: Published): void {
    const { tree, kind } = collection;
    const entries = collection.entries as NonNullable<Published["entries"]>;
    const now = new Map<string | number, unknown>(kind === "map" ? tree.ref : []);
    if (kind === "set") tree.forEachLive((index) => now.set(index, tree.getValue(index)));
    for (const [key, entry] of entries) {
      const value = now.get(key);
      if (Object.is(sourceOf(entry.value), value)) continue;
      this.#drop(entry.value);
      if (kind === "map" && value !== undefined) {
        const operation = entry.value instanceof Published ? OPERATION.DELETE_AND_ADD : OPERATION.REPLACE;
        entry.value = this.#put(collection, operation, entry.index, value, key);
      } else {
        this.#writer.write(collection, OPERATION.DELETE, entry.index);
        entries.delete(key);
      }
    }
    for (const [key, value] of now) {
      if (entries.has(key)) continue;
      const index = collection.nextIndex++;
      entries.set(key, { index, value: this.#put(collection, OPERATION.ADD, index, value, key) });
    }
  }

  /** It never inserts, since a decoder ignores an insertion in front of an equal value. */
  #updatePrimitives(array: Published): void {
    const before = array.items;
    const now = itemsOf(array);
    const removed = Math.max(0, before.length - now.length);
    let end = now.length;
    while (removed > 0 && end > 0 && Object.is(now[end - 1], before[end - 1 + removed])) end--;
    for (let index = 0; index < end; index++) {
      if (index >= before.length) this.#writer.write(array, OPERATION.ADD, index, now[index]);
      else if (!Object.is(before[index], now[index]))
        this.#writer.write(array, OPERATION.REPLACE, index, now[index]);
    }
    for (let index = end; index < end + removed; index++) this.#writer.write(array, OPERATION.DELETE, index);
    array.items = now;
  }

  /** An instance that changes its place is taken out and put back, and stays the same object on clients. */
  #updateInstances(array: Published): void {
    const before = array.items as Published[];
    const now = itemsOf(array);
    const unclaimed = new Map<unknown, number>(before.map((item, index) => [item.tree.ref, index]));
    const staying = new Set<Published>();
    let lastStaying = -1;
    const known = now.map((instance) => {
      const index = unclaimed.get(instance);
      if (index === undefined) return undefined;
      unclaimed.delete(instance);
      if (index > lastStaying) staying.add(before[index]);
      lastStaying = Math.max(lastStaying, index);
      return before[index];
    });
    const kept = new Set(known);
    before.forEach((item, index) => {
      if (!staying.has(item)) this.#writer.write(array, OPERATION.DELETE, index);
      if (!kept.has(item)) this.#drop(item);
    });
    if (staying.size < before.length) this.#writer.restart();
    array.items = known.map((item, index) => {
      if (item && !staying.has(item)) this.#writer.write(array, OPERATION.ADD, index, item);
      return item ?? this.#put(array, OPERATION.ADD, index, now[index]);
    });
  }

  /** Writes a new value with all that it holds, and returns what to keep of it. */
  #put(parent: Published, operation: OPERATION, index: number, value: unknown, key?: unknown): unknown {
    const tree = typeof value === "object" ? value?.[$changes] : undefined;
    if (!tree) {
      this.#writer.write(parent, operation, index, value, key);
      return value;
    }
    const refId = takeRefId(this.#encoder.root);
    const child = new Published(refId, tree, parent.replica, parent.depth + 1, isOwnerOnly(parent, index));
    this.#writer.write(parent, operation, index, child, key);
    this.#update(this.#keep(child));
    return child;
  }

  #keep(published: Published): Published {
    const copies = this.#byTree.get(published.tree) ?? new Set();
    this.#byTree.set(published.tree, copies.add(published));
    return published;
  }

  #drop(value: unknown): void {
    if (!(value instanceof Published)) return;
    value.dropped = true;
    const copies = this.#byTree.get(value.tree);
    copies?.delete(value);
    if (copies?.size === 0) this.#byTree.delete(value.tree);
    for (const child of value.values()) this.#drop(child);
  }
}

function itemsOf(array: Published): unknown[] {
  return (array.tree.refTarget.toArray() as unknown[]).filter((item) => item !== undefined);
}
