import { type ChangeTree, type Encoder, encodeSchemaOperation, OPERATION } from "@colyseus/schema";
import { empty } from "../base/empty.js";
import { ByteWriter } from "./byte-writer.js";
import { NestedEncoder } from "./nested-encoder.js";
import type { Published } from "./published.js";
import { type Replica, treeOf } from "./replica.js";
import { describe, fieldsOf, isNestedOrOwners } from "./shape.js";
import type { Entity } from "./state.js";

/** The encoded entities of one patch or first state. Each replica notes where its own bytes lie. */
export class EntityBytes {
  readonly forAll = new ByteWriter();
  readonly forOwners = new ByteWriter();
  /** Only if the entities have collections, nested schemas or OWNER fields. */
  readonly nested: NestedEncoder | undefined;
  readonly #encoder: Encoder;
  /** By index: whether a field is encoded here, and not by `nested`. */
  readonly #isPlain: boolean[];
  readonly #plainFields: readonly number[];
  readonly #withOwnerChanges: Replica[] = [];
  /** Tells whether an entity's `wholeStart` still points into `forAll`. */
  #stamp = 0;
  #tree: ChangeTree | undefined;
  /** Whose first state this is, if it is one. */
  #viewer: Replica | undefined;

  constructor(encoder: Encoder, entityClass: new () => Entity) {
    const descriptor = describe(entityClass);
    const fields = fieldsOf(descriptor);
    const nestedFields = fields.filter((index) => isNestedOrOwners(descriptor, index));
    this.#encoder = encoder;
    this.#isPlain = Array.from(descriptor.names, (_, index) => !nestedFields.includes(index));
    this.#plainFields = fields.filter((index) => this.#isPlain[index]);
    if (nestedFields.length > 0)
      this.nested = new NestedEncoder(encoder, descriptor, nestedFields, this.forAll, this.forOwners);
  }

  /** Returns what `encodeChange` has to be given. */
  beginPatch(): Map<Replica, Published[]> | undefined {
    this.#begin(undefined);
    return this.nested?.findChanged();
  }

  /** `forOwners` will hold the viewer's OWNER fields and nothing else. */
  beginFirstState(viewer: Replica | undefined): void {
    // Nobody has an entity that was in no patch yet, so its copy can catch up with what `onEnter` did.
    if (viewer?.block === null) this.nested?.writeChanges([viewer.published as Published]);
    this.#begin(viewer);
  }

  encodeChange(replica: Replica, nested: Published[] | undefined): void {
    replica.changeStart = this.#encodePlainFields(replica, false);
    if (nested) {
      replica.ownerStart = this.forOwners.offset;
      this.nested?.writeChanges(nested);
      replica.ownerEnd = this.forOwners.offset;
      this.#withOwnerChanges.push(replica);
    }
    replica.changeEnd = this.forAll.offset;
  }

  /** Call at the end of a patch. */
  forgetChanges(): void {
    for (const replica of this.#withOwnerChanges) replica.ownerStart = replica.ownerEnd = 0;
    empty(this.#withOwnerChanges);
  }

  /** Its entry in `entities`, and then all its fields, unless they are there already. */
  encodeEntrance(replica: Replica): void {
    if (replica.wholeStamp === this.#stamp) return;
    const writer = this.forAll;
    const returning = this.#viewer?.hasJoined === true;
    replica.wholeStamp = this.#stamp;
    replica.entryStart = writer.offset;
    writer.operation(OPERATION.ADD, replica.refId);
    writer.string(replica.key);
    writer.number(replica.refId);
    replica.wholeStart = this.#encodePlainFields(replica, true);
    if (returning) writer.deleteUnset(treeOf(replica), this.#plainFields);
    this.nested?.writeWhole(replica, replica === this.#viewer, returning);
    replica.wholeEnd = writer.offset;
  }

  #begin(viewer: Replica | undefined): void {
    this.forAll.offset = this.forOwners.offset = 0;
    this.#stamp++;
    this.#viewer = viewer;
  }

  /** Appends all of them, or the changed ones, and returns where they start. */
  #encodePlainFields(replica: Replica, whole: boolean): number {
    const writer = this.forAll;
    const start = writer.offset;
    this.#tree = treeOf(replica);
    writer.switchTo(replica.refId);
    const fieldsStart = writer.offset;
    if (whole) this.#tree.forEachLiveWithCtx(this, EntityBytes.#encodeField);
    else this.#tree.forEachWithCtx(this, EntityBytes.#encodeField);
    // Even its refId alone would tell the neighbours that something private has changed.
    if (writer.offset === fieldsStart) writer.offset = start;
    if (writer.offset <= writer.bytes.length) return start;

    // The library's encoders count on past the end of a buffer, which tells how much they need.
    const needed = writer.offset - start;
    writer.offset = start;
    writer.reserve(needed);
    return this.#encodePlainFields(replica, whole);
  }

  static #encodeField(self: EntityBytes, index: number, operation: OPERATION = OPERATION.ADD): void {
    if (!self.#isPlain[index]) return;
    const writer = self.forAll;
    const tree = self.#tree as ChangeTree;
    encodeSchemaOperation(self.#encoder, writer.bytes, tree, index, operation, writer, false, true);
  }
}
