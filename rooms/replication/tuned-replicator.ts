import { Protocol } from "@colyseus/core";
import { $changes, $refId, type ChangeTree, OPERATION } from "@colyseus/schema";
import type { Aoi, AoiDiff } from "../sight/aoi.js";
import { ByteWriter } from "./byte-writer.js";
import { EntityBytes } from "./entity-bytes.js";
import { firstSeen, hasExceptions, mergeDiffs, takeOwnDiff } from "./exceptions.js";
import type { TrackMoves } from "./moves.js";
import type { Published } from "./published.js";
import { type PackPatch, type Patches, type Replica, treeOf } from "./replica.js";
import { Replicator } from "./replicator.js";
import { entityClassOf, type MapState } from "./state.js";

const ROOT_REF_ID = 0;
const NO_BYTES = new Uint8Array(0);

/**
 * Encodes each changed entity once, and joins those bytes once for each block, whose viewers all get
 * the same buffer. The stock encoding instead walks every change for every view. The bytes are
 * ordinary schema patches; an entity's refId serves as its index in `entities`. The few viewers who have
 * news of their own get a copy of their block's bytes with a suffix.
 */
export class TunedReplicator extends Replicator {
  readonly skipsPatchesUnderLoad = false;
  readonly #byTree = new Map<ChangeTree, Replica>();
  readonly #entityBytes: EntityBytes;
  readonly #blockMessage = new ByteWriter();
  readonly #message = new ByteWriter();
  #sharedState: Uint8Array | undefined;

  constructor(state: MapState, aoi: Aoi<Replica>, pack: PackPatch, trackMoves: TrackMoves) {
    super(state, aoi, pack, trackMoves);
    this.#entityBytes = new EntityBytes(this.encoder, entityClassOf(state));
  }

  /** How many instances have a published copy. */
  get copiedInstances(): number {
    return this.#entityBytes.nested?.size ?? 0;
  }

  override add(replica: Replica, isViewer: boolean): void {
    super.add(replica, isViewer);
    replica.refId = replica.entity[$refId] as number;
    this.#byTree.set(treeOf(replica), replica);
    this.#entityBytes.nested?.add(replica);
  }

  override remove(replica: Replica): void {
    super.remove(replica);
    this.#byTree.delete(treeOf(replica));
    this.#entityBytes.nested?.remove(replica);
  }

  /** Kept until it changes, since the encoder walks every entity to find the fields that are not theirs. */
  override sharedState(): Uint8Array {
    this.takeUnreliableChanges();
    if (this.encoder.root.pendingFilterRefresh.length > 0) this.#sharedState = undefined;
    for (let node = this.encoder.root.changes.next; node; node = node.next) {
      if (!node.changeTree.isFiltered) return super.sharedState();
    }
    this.#sharedState ??= super.sharedState().slice();
    return this.#sharedState;
  }

  firstState(viewer: Replica): Uint8Array {
    const state = this.#stateWith(firstSeen(viewer, this.aoi), viewer);
    viewer.hasJoined = true;
    return state;
  }

  wholeState(): Uint8Array {
    return this.#stateWith([...this.#byTree.values()]);
  }

  patch(_viewers: readonly Replica[], patches: Patches): void {
    this.aoi.commit();
    this.takeUnreliableChanges();
    this.takeMoves();
    const shared = this.#encodeChanges();
    this.aoi.forEachBlock((block, members) => {
      let built = false;
      let blockPatch: Uint8Array | undefined;
      for (const viewer of members) {
        const { sink, viewBlock } = viewer;
        if (!sink?.ready) continue;
        const own = hasExceptions(viewer) ? takeOwnDiff(viewer) : undefined;
        if (viewBlock !== block || own?.overruled.size) {
          viewer.viewBlock = block;
          const diff = this.aoi.diff(viewBlock, block);
          this.#writePatch(this.#message, shared, own ? mergeDiffs(diff, own) : diff);
          patches[viewer.id] = this.#packFor(viewer);
          continue;
        }
        if (!built)
          blockPatch = this.#packed(
            this.#writePatch(this.#blockMessage, shared, this.aoi.diff(block, block)),
          );
        built = true;
        if (viewer.ownerEnd === viewer.ownerStart && !(own && hasNews(own))) {
          patches[viewer.id] = blockPatch;
          continue;
        }
        this.#message.restartWith(this.#blockMessage.written());
        if (own) this.#writeDiff(this.#message, own);
        patches[viewer.id] = this.#packFor(viewer);
      }
    });
    this.#entityBytes.forgetChanges();
    this.aoi.settle();
    this.encoder.discardChanges();
  }

  get #entitiesRefId(): number {
    return this.entities[$refId] as number;
  }

  #stateWith(entered: Replica[], viewer?: Replica): Uint8Array {
    const message = this.#message;
    message.restartWith(this.sharedState());
    const entitiesTree = this.entities[$changes] as ChangeTree;
    message.switchTo(ROOT_REF_ID);
    message.operation(OPERATION.ADD | (entitiesTree.parentIndex as number), this.#entitiesRefId);
    this.#entityBytes.beginFirstState(viewer);
    this.#writeDiff(message, { left: [], entered, updated: [] });
    const { forOwners } = this.#entityBytes;
    message.copy(forOwners.bytes, 0, forOwners.offset);
    return message.written().slice();
  }

  /** Encodes the changed entities, and returns the start of a patch with the changes that everyone sees. */
  #encodeChanges(): Uint8Array {
    const { encoder } = this;
    // Encoding is what has the library settle whether an instance that was moved is room-wide.
    let sharedChanged = encoder.root.pendingFilterRefresh.length > 0;
    if (sharedChanged) encoder.encode({ offset: 1 });
    const nested = this.#entityBytes.beginPatch();
    for (let node = encoder.root.changes.next; node; node = node.next) {
      const replica = this.#byTree.get(node.changeTree);
      if (replica) this.#encodeChange(replica, nested?.get(replica));
      else if (!node.changeTree.isFiltered) sharedChanged = true;
    }
    for (const [replica, changed] of nested ?? [])
      if (!treeOf(replica).changesNode) this.#encodeChange(replica, changed);
    if (!sharedChanged) return NO_BYTES;
    this.#sharedState = undefined;
    encoder.sharedBuffer[0] = Protocol.ROOM_STATE_PATCH;
    return encoder.encode({ offset: 1 });
  }

  #encodeChange(replica: Replica, nested: Published[] | undefined): void {
    this.#entityBytes.encodeChange(replica, nested);
    if (replica.changeEnd > replica.changeStart) this.aoi.markChanged(replica);
  }

  #writePatch(message: ByteWriter, shared: Uint8Array, diff: AoiDiff<Replica>): ByteWriter {
    message.restartWith(shared);
    if (shared.length === 0) message.byte(Protocol.ROOM_STATE_PATCH);
    this.#writeDiff(message, diff);
    return message;
  }

  /** Ends `#message` with the changes of the viewer's OWNER fields. */
  #packFor({ ownerStart, ownerEnd }: Replica): Uint8Array | undefined {
    this.#message.copy(this.#entityBytes.forOwners.bytes, ownerStart, ownerEnd);
    return this.#packed(this.#message);
  }

  #packed(message: ByteWriter): Uint8Array | undefined {
    return message.offset > 1 ? this.pack(message.written()) : undefined;
  }

  #writeDiff(message: ByteWriter, { left, entered, updated }: AoiDiff<Replica>): void {
    const { forAll } = this.#entityBytes;
    if (left.length + entered.length > 0) message.switchTo(this.#entitiesRefId);
    for (const { refId } of left) message.operation(OPERATION.DELETE, refId);
    for (const replica of entered) {
      this.#entityBytes.encodeEntrance(replica);
      message.copy(forAll.bytes, replica.entryStart, replica.wholeStart);
    }
    for (const replica of entered) message.copy(forAll.bytes, replica.wholeStart, replica.wholeEnd);
    for (const replica of updated) message.copy(forAll.bytes, replica.changeStart, replica.changeEnd);
  }
}

function hasNews({ left, entered, updated }: AoiDiff<Replica>): boolean {
  return left.length + entered.length + updated.length > 0;
}
