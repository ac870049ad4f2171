import { SchemaSerializer } from "@colyseus/core";
import type { Iterator, MapSchema, Schema } from "@colyseus/schema";
import type { Aoi } from "../sight/aoi.js";
import { type Move, settleMove, type TrackMoves } from "./moves.js";
import type { PackPatch, Patches, Replica } from "./replica.js";
import { type Entity, entitiesOf, type MapState } from "./state.js";

/** Turns changes of the state into a patch for each viewer. Both encodings give a client the same state. */
export abstract class Replicator extends SchemaSerializer<Schema> {
  protected readonly entities: MapSchema<Entity>;
  protected readonly aoi: Aoi<Replica>;
  protected readonly pack: PackPatch;
  /** Call before each patch. */
  protected readonly takeMoves: () => Move[];

  constructor(state: MapState, aoi: Aoi<Replica>, pack: PackPatch, trackMoves: TrackMoves) {
    super();
    this.pack = pack;
    this.entities = entitiesOf(state);
    this.aoi = aoi;
    this.reset(state as unknown as Schema);
    const takeMoved = trackMoves(this.encoder.root);
    this.takeMoves = () => takeMoved().map(settleMove);
  }

  /** Whether holding patches back saves encoding as well as writes. */
  abstract readonly skipsPatchesUnderLoad: boolean;

  /** The first message for a client that has joined or reconnected. */
  abstract firstState(viewer: Replica): Uint8Array;

  /** The first message as it would be for a client that saw everyone. The monitor shows its size. */
  abstract wholeState(): Uint8Array;

  /** Fills in the patch of every viewer who has news and whose sink is ready. */
  abstract patch(viewers: readonly Replica[], patches: Patches): void;

  add(replica: Replica, _isViewer: boolean): void {
    this.entities.set(replica.key, replica.entity);
  }

  remove(replica: Replica): void {
    this.aoi.remove(replica);
    this.entities.delete(replica.key);
  }

  /**
   * The fields that everyone sees. The stock serializer cuts them short when they outgrow its
   * buffer, because it goes on with the old buffer; this adopts the grown one.
   */
  sharedState(): Uint8Array {
    const cursor: Iterator = { offset: 1 };
    const bytes = this.encoder.encodeAll(cursor, this.fullEncodeBuffer);
    if (bytes.buffer !== this.fullEncodeBuffer.buffer) this.fullEncodeBuffer = new Uint8Array(bytes.buffer);
    return bytes;
  }

  /** A WebSocket has no unreliable channel, so `.unreliable()` fields go out with the others. */
  protected takeUnreliableChanges(): void {
    if (!this.encoder.hasUnreliableChanges) return;
    const { root } = this.encoder;
    for (let node = root.unreliableChanges.next; node; node = node.next) {
      const tree = node.changeTree;
      tree.unreliableRecorder?.forEach((index, operation) => {
        tree.recordRaw(index, operation);
      });
      root.enqueueChangeTree(tree);
    }
    this.encoder.discardUnreliableChanges();
  }
}
