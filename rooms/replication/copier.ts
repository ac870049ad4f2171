import { toUSVString } from "node:util";
import { type ChangeTree, type Encoder, OPERATION } from "@colyseus/schema";
import { empty } from "../base/empty.js";
import type { Log } from "../base/log.js";
import { editOf } from "./array-edits.js";
import { ByteWriter } from "./byte-writer.js";
import { settle } from "./changes.js";
import { Copy, drop, Part, type Reader, sourceOf, UNTAGGED } from "./copy.js";
import { CopyWriter } from "./copy-writer.js";
import { Sendable, treeOf } from "./sendable.js";

/** For a first state: whose it is, and whether their client may still have fields that are no longer set. */
export interface Recipient {
  readonly reader: Reader | undefined;
  readonly isReturning: boolean;
}

/**
 * Keeps a room's copies up to date, and writes how they differed. Comparing is what makes any run of edits come
 * out right, for a client that joins between two patches too.
 */
export class Copier<Subject extends { readonly view: Reader | undefined }> {
  /** The parts with stale copies: those that all have, and readers' own. */
  readonly staleParts: Part<Subject>[] = [];
  readonly staleOwnParts: Part<Subject>[] = [];
  /** Those who have been given tags, and so may read some of any new instance. */
  readonly readers = new Set<Reader>();
  readonly #writer: CopyWriter;
  readonly #sendable: Sendable;
  /** The state itself has 0. */
  #nextRefId = 1;

  constructor(encoder: Encoder, log: Log) {
    this.#writer = new CopyWriter(encoder, new ByteWriter());
    this.#sendable = new Sendable(encoder.context, log);
  }

  takeRefId(): number {
    return this.#nextRefId++;
  }

  /** The copy of an entity, or of the state itself. It is empty until its part is updated. */
  addTop(tree: ChangeTree, subject?: Subject): Copy {
    const copy = new Copy(subject ? this.takeRefId() : 0, tree, new Part(this.staleParts, subject));
    copy.touch();
    this.#addOverlays(copy);
    return copy;
  }

  /** What the reader may have of this copy's instance has perhaps changed. */
  reconsider(copy: Copy, reader: Reader): void {
    if (copy.part.reader === reader) {
      copy.touch();
      if (copy.parent?.part === copy.part) copy.parent.touch();
    } else if (copy.part.isIn(this.staleParts) && copy.shape?.tagged.length) {
      const overlay = copy.overlays?.get(reader);
      if (overlay) overlay.touch();
      else if (hasTags(copy, reader)) this.#addOverlay(copy, reader);
    }
  }

  update(part: Part, out: ByteWriter): void {
    const { stale } = part;
    this.#writer.restart(out);
    // Parents go first, so that nothing is told of an instance in a place that it has left.
    if (stale.length > 1) stale.sort((a, b) => a.depth - b.depth);
    for (const copy of stale) if (!copy.dropped) this.#update(copy);
    empty(stale);
  }

  /** All that the copy holds, for a client that is new to it. */
  writeWhole(copy: Copy, out: ByteWriter, recipient?: Recipient): void {
    this.#writer.restart(out);
    const writeAll = (each: Copy): void => {
      this.#writer.writeContents(each, writeAll);
      if (each.shape) this.#writeUntracked(each);
      if (each.shape && recipient?.isReturning) this.#deleteUnset(each, recipient.reader);
    };
    writeAll(copy);
  }

  /** A decoder that is given a whole state again keeps the fields that are not in it. */
  #deleteUnset(copy: Copy, reader: Reader | undefined): void {
    if (copy.isOverlay) return;
    const overlay = reader && copy.overlays?.get(reader);
    for (const index of copy.shape?.copied ?? [])
      if ((copy.items[index] ?? overlay?.items[index]) === undefined)
        this.#writer.write(copy, OPERATION.DELETE, index);
  }

  #writeUntracked(copy: Copy): void {
    if (copy.isOverlay) return;
    for (const index of copy.shape?.untracked ?? []) {
      const value = this.#valueAt(copy, index);
      drop(this.#put(copy, value === undefined ? OPERATION.DELETE : OPERATION.ADD, index, value));
    }
  }

  /** Gives an instance that all have an overlay for each who may read some of its tagged fields. */
  #addOverlays(copy: Copy): void {
    if (copy.part.reader || !copy.shape?.tagged.length) return;
    const owner = (copy.part.subject as Subject | undefined)?.view;
    if (owner) this.reconsider(copy, owner);
    for (const reader of this.readers) this.reconsider(copy, reader);
  }

  #addOverlay(copy: Copy, reader: Reader): void {
    const part =
      reader.parts.get(copy.part) ?? new Part(this.staleOwnParts, copy.part.subject as Subject, reader);
    reader.parts.set(copy.part, part);
    copy.addOverlay(part).touch();
  }

  #update(copy: Copy): void {
    copy.isStale = false;
    if (copy.kind === "schema") this.#updateFields(copy);
    else if (copy.kind !== "array") this.#updateEntries(copy);
    else if (typeof copy.childType === "string") this.#updatePrimitives(copy);
    else this.#updateInstances(copy);
    copy.touchOverlays();
    if (!copy.isOverlay) settle(copy.tree);
    else if (!hasTags(copy, copy.part.reader as Reader)) copy.drop();
  }

  #updateFields(schema: Copy): void {
    for (const index of schema.fields) {
      const before = schema.items[index];
      const now = this.#valueAt(schema, index);
      if (Object.is(sourceOf(before), now)) continue;
      drop(before);
      const adding = before instanceof Copy ? OPERATION.DELETE_AND_ADD : OPERATION.ADD;
      schema.items[index] = this.#put(schema, now === undefined ? OPERATION.DELETE : adding, index, now);
    }
  }

  #updateEntries(collection: Copy): void {
    const entries = collection.entries as NonNullable<Copy["entries"]>;
    const shown = this.#filterOf(collection);
    const now = new Map<string | number, unknown>();
    for (const [key, item] of collection.tree.ref.entries()) {
      const value = shown(item, entries.get(key)?.value);
      if (value !== undefined) now.set(typeof key === "string" ? toUSVString(key) : key, value);
    }
    for (const [key, entry] of entries) {
      const value = now.get(key);
      if (Object.is(sourceOf(entry.value), value)) continue;
      drop(entry.value);
      if (collection.kind === "map" && value !== undefined) {
        const operation = entry.value instanceof Copy ? OPERATION.DELETE_AND_ADD : OPERATION.REPLACE;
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

  #updatePrimitives(array: Copy): void {
    const before = array.items;
    const now = this.#itemsOf(array);
    const { deleted, inserted } = editOf(before, now);
    this.#deleteItems(array, deleted);
    for (let index = 0, insertions = 0, deletions = 0; index < now.length; index++) {
      if (inserted[insertions] === index) {
        this.#writer.write(array, OPERATION.ADD, inserted[insertions++], now[index]);
        continue;
      }
      while (deleted[deletions] === index - insertions + deletions) deletions++;
      if (!Object.is(before[index - insertions + deletions], now[index]))
        this.#writer.write(array, OPERATION.REPLACE, index, now[index]);
    }
    array.items = now;
  }

  /** An instance that changes its place is taken out and put back, and stays the same object on clients. */
  #updateInstances(array: Copy): void {
    const before = array.items as Copy[];
    const now = this.#itemsOf(array);
    const unclaimed = new Map<unknown, number>(before.map((item, index) => [item.tree.ref, index]));
    const staying = new Set<number>();
    let lastStaying = -1;
    const earlierIndexes = now.map((instance) => {
      const was = unclaimed.get(instance);
      unclaimed.delete(instance);
      if (was !== undefined && was > lastStaying) staying.add(was);
      lastStaying = Math.max(lastStaying, was ?? -1);
      return was;
    });
    const kept = new Set(earlierIndexes);
    before.forEach((item, was) => {
      if (!kept.has(was)) item.drop();
    });
    this.#deleteItems(
      array,
      [...before.keys()].filter((was) => !staying.has(was)),
    );
    array.items = earlierIndexes.map((was, index) => {
      if (was === undefined) return this.#put(array, OPERATION.ADD, index, now[index]);
      if (!staying.has(was)) this.#writer.write(array, OPERATION.ADD, index, before[was]);
      return before[was];
    });
  }

  #deleteItems(array: Copy, indexes: readonly number[]): void {
    for (const index of indexes) this.#writer.write(array, OPERATION.DELETE, index);
    if (indexes.length > 0) this.#writer.restart();
  }

  /** Writes a new value with all that it holds, and returns what to keep of it. */
  #put(parent: Copy, operation: OPERATION, index: number, value: unknown, key?: unknown): unknown {
    const tree = treeOf(value);
    const kept = tree ? new Copy(this.takeRefId(), tree, parent.part, parent) : value;
    this.#writer.write(parent, operation, index, kept, key);
    if (!(kept instanceof Copy)) return kept;
    if (parent.shape) kept.fieldIndex = index;
    this.#update(kept);
    this.#writeUntracked(kept);
    this.#addOverlays(kept);
    return kept;
  }

  /** A field's value, if this copy may hold it. */
  #valueAt(schema: Copy, index: number): unknown {
    const value = schema.tree.ref[schema.tree.encDescriptor.names[index]];
    const tag = schema.tagAt(index);
    const tree = treeOf(value);
    if (tag !== 0) {
      const reader = schema.part.reader as Reader;
      if (((schema.tagsOf(reader) | (tree ? reader.tagsWithin(tree) : 0)) & tag) === 0) return undefined;
    }
    return value === sourceOf(schema.items[index]) ? value : this.#sendable.of(value, schema, index);
  }

  #itemsOf(array: Copy): unknown[] {
    const shown = this.#filterOf(array);
    const items: unknown[] = array.tree.refTarget.toArray();
    let count = 0;
    for (const item of items) {
      const value = shown(item, array.items[count]);
      if (value !== undefined) items[count++] = value;
    }
    items.length = count;
    return items;
  }

  /**
   * What a collection's copy may hold of an item. What it has already needs no checking. A reader who was given
   * only some instances of a tagged collection gets only those.
   */
  #filterOf(collection: Copy): (item: unknown, had: unknown) => unknown {
    const { parent, fieldIndex, tree, part } = collection;
    const tag = (parent as Copy).tagAt(fieldIndex);
    const reader = part.reader as Reader;
    const showsAll =
      tag === 0 || reader.subscribesTo(tree) || (collection.tagsOf(reader) & tag & ~UNTAGGED) !== 0;
    return (item, had) => {
      const child = showsAll ? undefined : treeOf(item);
      if (child && (reader.tagsWithin(child) & tag) === 0) return undefined;
      return item === sourceOf(had) ? item : this.#sendable.of(item, collection);
    };
  }
}

function hasTags(copy: Copy, reader: Reader): boolean {
  return (copy.tagsOf(reader) | reader.tagsWithin(copy.tree)) !== 0;
}
