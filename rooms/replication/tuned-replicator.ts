import { Protocol } from "@colyseus/core";
import { $changes, $refId, type ChangeTree, encodeSchemaOperation, OPERATION } from "@colyseus/schema";
import type { AoiDiff, BlockKey } from "./aoi.js";
import { ByteWriter } from "./byte-writer.js";
import type { Replica } from "./replica.js";
import { type Deliver, Replicator } from "./replicator.js";

const SWITCH_TO_STRUCTURE = 255;
const ROOT_REF_ID = 0;
const NO_BYTES = new Uint8Array(0);

/**
 * Encodes each changed entity once, and joins those bytes once for each block, whose viewers all get
 * the same buffer. The stock encoding instead walks every change for every view. The bytes are
 * ordinary schema patches; an entity's refId serves as its index in `entities`.
 */
export class TunedReplicator extends Replicator {
  readonly skipsPatchesUnderLoad = false;
  readonly #byTree = new Map<ChangeTree, Replica>();
  readonly #entityBytes = new ByteWriter();
  readonly #message = new ByteWriter();
  /** Tells whether an entity's `wholeStart` still points into `#entityBytes`. */
  #stamp = 0;
  #tree: ChangeTree | undefined;
  #sharedState: Uint8Array | undefined;

  override add(replica: Replica, isViewer: boolean): void {
    super.add(replica, isViewer);
    replica.refId = replica.entity[$refId] as number;
    this.#byTree.set(treeOf(replica), replica);
  }

  override remove(replica: Replica): void {
    super.remove(replica);
    this.#byTree.delete(treeOf(replica));
  }

  /** Kept until it changes, since the encoder walks every entity to find the fields that are not theirs. */
  override sharedState(): Uint8Array {
    this.takeUnreliableChanges();
    for (let node = this.encoder.root.changes.next; node; node = node.next) {
      if (this.#isShared(node.changeTree)) return super.sharedState();
    }
    this.#sharedState ??= super.sharedState().slice();
    return this.#sharedState;
  }

  firstState(viewer: Replica): Uint8Array {
    // The next patch is a difference from the latest one, so this has to show the same entities as that.
    viewer.viewBlock = viewer.block ?? (viewer.nextBlock as BlockKey);
    const entered = this.aoi.visibleFrom(viewer.viewBlock);
    if (viewer.block === null) entered.push(viewer);
    return this.#stateWith(entered);
  }

  wholeState(): Uint8Array {
    return this.#stateWith([...this.#byTree.values()]);
  }

  patch(_viewers: readonly Replica[], deliver: Deliver): void {
    this.aoi.commit();
    this.takeUnreliableChanges();
    const shared = this.#encodeChanges();
    this.aoi.forEachBlock((block, members) => {
      let built = false;
      let blockPatch: Uint8Array | undefined;
      for (const viewer of members) {
        const { sink, viewBlock } = viewer;
        if (!sink?.ready) continue;
        if (viewBlock !== block) {
          viewer.viewBlock = block;
          deliver(viewer, sink, this.#buildPatch(shared, this.aoi.diff(viewBlock, block)));
          continue;
        }
        if (!built) blockPatch = this.#buildPatch(shared, this.aoi.diff(block, block));
        built = true;
        deliver(viewer, sink, blockPatch);
      }
    });
    this.aoi.settle();
    this.encoder.discardChanges();
  }

  get #entitiesRefId(): number {
    return this.entities[$refId] as number;
  }

  #stateWith(entered: Replica[]): Uint8Array {
    const message = this.#begin(this.sharedState());
    const entitiesTree = this.entities[$changes] as ChangeTree;
    message.operation(SWITCH_TO_STRUCTURE, ROOT_REF_ID);
    message.operation(OPERATION.ADD | (entitiesTree.parentIndex as number), this.#entitiesRefId);
    this.#forgetEntityBytes();
    this.#writeDiff({ left: [], entered, updated: [] });
    return message.written().slice();
  }

  #isShared(tree: ChangeTree): boolean {
    return tree.ref !== this.entities && !this.#byTree.has(tree);
  }

  /** Encodes the changed entities, and returns the start of a patch with the changes that everyone sees. */
  #encodeChanges(): Uint8Array {
    this.#forgetEntityBytes();
    let sharedChanged = false;
    for (let node = this.encoder.root.changes.next; node; node = node.next) {
      const replica = this.#byTree.get(node.changeTree);
      if (replica) {
        replica.changeStart = this.#encodeEntity(replica, false);
        replica.changeEnd = this.#entityBytes.offset;
        this.aoi.markChanged(replica);
      } else if (this.#isShared(node.changeTree)) {
        sharedChanged = true;
        this.#sharedState = undefined;
      }
    }
    this.encoder.sharedBuffer[0] = Protocol.ROOM_STATE_PATCH;
    return sharedChanged ? this.encoder.encode({ offset: 1 }) : NO_BYTES;
  }

  #buildPatch(shared: Uint8Array, diff: AoiDiff<Replica>): Uint8Array | undefined {
    const message = this.#begin(shared);
    if (shared.length === 0) message.byte(Protocol.ROOM_STATE_PATCH);
    this.#writeDiff(diff);
    return message.offset > 1 ? this.pack(message.written()) : undefined;
  }

  #begin(start: Uint8Array): ByteWriter {
    this.#message.offset = 0;
    this.#message.copy(start, 0, start.length);
    return this.#message;
  }

  #writeDiff({ left, entered, updated }: AoiDiff<Replica>): void {
    const message = this.#message;
    if (left.length + entered.length > 0) message.operation(SWITCH_TO_STRUCTURE, this.#entitiesRefId);
    for (const { refId } of left) message.operation(OPERATION.DELETE, refId);
    for (const replica of entered) {
      if (replica.wholeStamp !== this.#stamp) this.#encodeEntrance(replica);
      message.copy(this.#entityBytes.bytes, replica.entryStart, replica.wholeStart);
    }
    for (const replica of entered)
      message.copy(this.#entityBytes.bytes, replica.wholeStart, replica.wholeEnd);
    for (const replica of updated)
      message.copy(this.#entityBytes.bytes, replica.changeStart, replica.changeEnd);
  }

  /** Its entry in `entities`, and then all its fields. */
  #encodeEntrance(replica: Replica): void {
    const writer = this.#entityBytes;
    replica.wholeStamp = this.#stamp;
    replica.entryStart = writer.offset;
    writer.operation(OPERATION.ADD, replica.refId);
    writer.string(replica.key);
    writer.number(replica.refId);
    replica.wholeStart = this.#encodeEntity(replica, true);
    replica.wholeEnd = writer.offset;
  }

  #forgetEntityBytes(): void {
    this.#entityBytes.offset = 0;
    this.#stamp++;
  }

  /** Appends all the entity's fields, or its changed ones, and returns where they start. */
  #encodeEntity(replica: Replica, whole: boolean): number {
    const writer = this.#entityBytes;
    const start = writer.offset;
    this.#tree = treeOf(replica);
    writer.operation(SWITCH_TO_STRUCTURE, replica.refId);
    if (whole) this.#tree.forEachLiveWithCtx(this, TunedReplicator.#encodeField);
    else this.#tree.forEachWithCtx(this, TunedReplicator.#encodeField);
    if (writer.offset <= writer.bytes.length) return start;

    // The library's encoders count on past the end of a buffer, which tells how much they need.
    const needed = writer.offset - start;
    writer.offset = start;
    writer.reserve(needed);
    return this.#encodeEntity(replica, whole);
  }

  static #encodeField(self: TunedReplicator, index: number, operation: OPERATION = OPERATION.ADD): void {
    const writer = self.#entityBytes;
    encodeSchemaOperation(
      self.encoder,
      writer.bytes,
      self.#tree as ChangeTree,
      index,
      operation,
      writer,
      false,
      true,
    );
  }
}

function treeOf(replica: Replica): ChangeTree {
  return replica.entity[$changes] as ChangeTree;
}
