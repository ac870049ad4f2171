import { $childType, type ChangeTree, MapSchema } from "@colyseus/schema";
import { type Listener, listen, stopListening } from "./changes.js";
import { type FieldType, type Shape, shapeOf } from "./shape.js";
import { NO_TAG, OWNER } from "./state.js";

/** The bit that stands for a plain `.view()`. Unlike the others, it does not pass on to what an instance holds. */
export const UNTAGGED = 1 << 31;

/** A player, as the reader of tagged fields. Tags are bits. */
export interface Reader {
  /** What it has of its own, by the part that all have. */
  readonly parts: Map<Part, Part>;
  /** The tags that it was given for this very instance. */
  tagsOn(tree: ChangeTree): number;
  /** Those, and the ones that it was given for something inside it. */
  tagsWithin(tree: ChangeTree): number;
  subscribesTo(collection: ChangeTree): boolean;
}

/** The copies of one entity, or of the room's own fields: either what all who see it get, or what one reader gets besides. */
export class Part<Subject = unknown> {
  /** The entity's replica. The room's parts have none. */
  readonly subject: Subject | undefined;
  readonly reader: Reader | undefined;
  /** For a reader's part, the copies that hold the tagged fields of instances that all have. */
  readonly overlays: Set<Copy> | undefined;
  readonly stale: Copy[] = [];
  /** Where this patch's changes lie in the encoder's bytes. */
  start = 0;
  end = 0;
  /** For a reader's part, whether the client has it, and so needs only its changes. */
  sent = false;
  readonly #staleParts: Part<Subject>[];

  constructor(staleParts: Part<Subject>[], subject?: Subject, reader?: Reader) {
    this.#staleParts = staleParts;
    this.subject = subject;
    this.reader = reader;
    this.overlays = reader && new Set();
  }

  isIn(staleParts: readonly Part[]): boolean {
    return this.#staleParts === staleParts;
  }

  noteStale(copy: Copy): void {
    if (this.stale.push(copy) === 1) this.#staleParts.push(this);
  }
}

/**
 * A schema or collection as clients have it. Its values are primitives or further copies. It has a refId of
 * its own, so an instance that the game moves or shares is a separate one in each place.
 */
export class Copy implements Listener {
  readonly refId: number;
  readonly tree: ChangeTree;
  readonly part: Part;
  readonly parent: Copy | undefined;
  readonly depth: number;
  readonly kind: "schema" | "array" | "map" | "set";
  /** Only for a schema. */
  readonly shape: Shape | undefined;
  /** The fields that this copy answers for. */
  fields: readonly number[];
  /** If its parent is a schema, the field that holds it. */
  fieldIndex = -1;
  /** A schema's values by field, or an array's. */
  items: unknown[] = [];
  /** A map's or a set's values, each with its index on the wire, which is never used twice. */
  readonly entries: Map<string | number, { index: number; value: unknown }> | undefined;
  nextIndex = 0;
  /** For a schema that all have: its tagged fields, for each who may read some. */
  overlays: Map<Reader, Copy> | undefined = undefined;
  /** For such an overlay, that schema. They share a refId, and that one passes on the news of changes. */
  #base: Copy | undefined = undefined;
  isStale = false;
  dropped = false;

  constructor(refId: number, tree: ChangeTree, part: Part, parent?: Copy, isOverlay = false) {
    this.refId = refId;
    this.tree = tree;
    this.part = part;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    if (this.childType === undefined) this.kind = "schema";
    else if (tree.isArray) this.kind = "array";
    else this.kind = tree.ref instanceof MapSchema ? "map" : "set";
    this.shape = this.kind === "schema" ? shapeOf(tree.ref, tree.encDescriptor) : undefined;
    this.fields = (part.reader ? this.shape?.copied : this.shape?.untagged) ?? [];
    this.entries = this.kind === "map" || this.kind === "set" ? new Map() : undefined;
    if (!isOverlay) listen(tree, this);
  }

  get childType(): FieldType | undefined {
    return this.tree.refTarget[$childType];
  }

  /** The type of a field, or of a collection's items. */
  typeAt(index: number): FieldType {
    return this.shape ? this.tree.encDescriptor.types[index] : (this.childType as FieldType);
  }

  get isOverlay(): boolean {
    return this.#base !== undefined;
  }

  addOverlay(part: Part): Copy {
    const overlay = new Copy(this.refId, this.tree, part, this.parent, true);
    overlay.#base = this;
    overlay.fields = (this.shape as Shape).tagged;
    part.overlays?.add(overlay);
    this.overlays ??= new Map();
    this.overlays.set(part.reader as Reader, overlay);
    return overlay;
  }

  touch(): void {
    if (this.isStale) return;
    this.isStale = true;
    this.part.noteStale(this);
  }

  /** Call before the tree is settled. Most changes of an entity are legs, and for it the library's marks are reliable. */
  touchOverlays(): void {
    const { tree, overlays } = this;
    if (!overlays) return;
    const isEntity = this.depth === 0 && this.part.subject !== undefined && !tree.unreliableRecorder;
    if (isEntity && !this.shape?.tagged.some((index) => tree.operationAt(index) !== undefined)) return;
    for (const overlay of overlays.values()) overlay.touch();
  }

  /** 0 if the field has none. On an entity, a plain `.view()` means its owner. */
  tagAt(index: number): number {
    const tag = this.tree.encDescriptor.tags[index] ?? 0;
    if (tag !== NO_TAG) return tag;
    return this.part.subject ? OWNER : UNTAGGED;
  }

  /** The tags that a reader has for this instance, its own and those passed on from above. */
  tagsOf(reader: Reader): number {
    const { parent, tree } = this;
    if (!parent) return reader.tagsOn(tree);
    const subscribed = reader.subscribesTo(parent.tree) ? UNTAGGED : 0;
    return reader.tagsOn(tree) | (parent.tagsOf(reader) & ~UNTAGGED) | subscribed;
  }

  isWithin(tree: ChangeTree): boolean {
    return this.tree === tree || this.parent?.isWithin(tree) === true;
  }

  drop(): void {
    this.dropped = true;
    if (!this.#base) stopListening(this.tree, this);
    this.part.overlays?.delete(this);
    this.#base?.overlays?.delete(this.part.reader as Reader);
    for (const value of this.items) drop(value);
    for (const { value } of this.entries?.values() ?? []) drop(value);
    for (const overlay of this.overlays?.values() ?? []) overlay.drop();
  }
}

export function drop(value: unknown): void {
  if (value instanceof Copy) value.drop();
}

/** The game's own value or instance that a copied value stands for. */
export function sourceOf(value: unknown): unknown {
  return value instanceof Copy ? value.tree.ref : value;
}
