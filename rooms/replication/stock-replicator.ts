import { type Client, ClientState, Protocol } from "@colyseus/core";
import { Encoder, StateView } from "@colyseus/schema";
import type { Aoi, BlockKey } from "../sight/aoi.js";
import { hasExceptions, mayBeSent, mergeDiffs, noteException, takeOwnDiff } from "./exceptions.js";
import type { TrackMoves } from "./moves.js";
import type { PackPatch, Patches, Replica } from "./replica.js";
import { Replicator } from "./replicator.js";
import type { MapState } from "./state.js";
import { StockNesting, unsetFields } from "./stock-nesting.js";

/** Holds the first state of a full room, so that the encoder need not warn and encode twice. */
const BUFFER_BYTES = 512 * 1024;

/** Colyseus's own encoding, with a StateView for each player. It handles every schema shape. */
export class StockReplicator extends Replicator {
  readonly skipsPatchesUnderLoad = true;
  readonly #nesting = new StockNesting(this.encoder.root);

  constructor(state: MapState, aoi: Aoi<Replica>, pack: PackPatch, trackMoves: TrackMoves) {
    super(state, aoi, pack, trackMoves);
    withLargeBuffers(() => {
      this.encoder.sharedBuffer = new Uint8Array(Encoder.BUFFER_SIZE);
      this.fullEncodeBuffer = new Uint8Array(Encoder.BUFFER_SIZE);
    });
    this.fullEncodeBuffer[0] = Protocol.ROOM_STATE;
  }

  override add(replica: Replica, isViewer: boolean): void {
    super.add(replica, isViewer);
    this.#nesting.add(replica);
    if (!isViewer) return;
    replica.view = new StateView();
    replica.view.add(replica.entity);
    noteException(replica, replica, true);
  }

  override remove(replica: Replica): void {
    super.remove(replica);
    this.#nesting.remove(replica);
    // Left to the garbage collector, a view keeps its id and its bits on every entity for a long time.
    replica.view?.dispose();
  }

  firstState(viewer: Replica): Uint8Array {
    const view = viewer.view as StateView;
    this.#nesting.updateViews(this.takeMoves());
    const neighbours = viewer.viewBlock === null ? [] : this.aoi.visibleFrom(viewer.viewBlock);
    const seen: Replica[] = [];
    for (const other of new Set([viewer, ...neighbours, ...(viewer.exceptions?.keys() ?? [])])) {
      if (other.nextBlock === null || !view.has(other.entity)) continue;
      if (mayBeSent(viewer, other)) {
        seen.push(other);
      } else {
        view.remove(other.entity);
        noteException(viewer, other, false);
      }
    }
    for (const other of seen) this.#nesting.noteSentWhole(other);
    this.#nesting.noteFirstState();
    // What piled up while the client was away is all part of the whole state.
    view.changes.clear();
    const state = this.#stateSeenBy(view);
    const returning = viewer.hasJoined;
    viewer.hasJoined = true;
    return returning ? Buffer.concat([state, unsetFields(seen, view)]) : state;
  }

  wholeState(): Uint8Array {
    const view = new StateView();
    for (const entity of this.entities.values()) view.add(entity);
    const state = this.#stateSeenBy(view);
    view.dispose();
    return state;
  }

  patch(viewers: readonly Replica[], patches: Patches): void {
    this.aoi.commit();
    this.#nesting.updateViews(this.takeMoves());
    const clients: Client[] = [];
    for (const viewer of viewers) {
      const view = viewer.view as StateView;
      const diff = this.aoi.diff(viewer.viewBlock, viewer.block as BlockKey);
      const { left, entered } = hasExceptions(viewer) ? mergeDiffs(diff, takeOwnDiff(viewer)) : diff;
      // An entity that left the map has to stay in the view, or its deletion would be filtered out.
      for (const other of left) if (other.block !== null) view.remove(other.entity);
      for (const other of entered) {
        view.add(other.entity);
        this.#nesting.noteSentWhole(other);
      }
      viewer.viewBlock = viewer.block;
      const keep = (patch: Uint8Array): void => {
        patches[viewer.id] = this.pack(patch);
      };
      if (viewer.sink?.ready) clients.push(clientOf(view, keep));
    }
    this.aoi.settle();
    this.#nesting.mendArrays();
    this.takeUnreliableChanges();
    withLargeBuffers(() => this.applyPatches(clients));
  }

  #stateSeenBy(view: StateView): Uint8Array {
    return withLargeBuffers(() => {
      const { length } = this.sharedState();
      return this.encoder.encodeAllView(view, length, { offset: length }, this.fullEncodeBuffer);
    });
  }
}

/** The size is also the room that the encoder keeps free as it writes. It is global, and so is put back. */
function withLargeBuffers<T>(encode: () => T): T {
  const appsBytes = Encoder.BUFFER_SIZE;
  Encoder.BUFFER_SIZE = Math.max(appsBytes, BUFFER_BYTES);
  try {
    return encode();
  } finally {
    Encoder.BUFFER_SIZE = appsBytes;
  }
}

/** As much of a client as the serializer uses. */
function clientOf(view: StateView, take: (patch: Uint8Array) => void): Client {
  const raw = (patch: Uint8Array): void => {
    if (patch.length > 1) take(patch);
  };
  return { state: ClientState.JOINED, view, raw } as Partial<Client> as Client;
}
