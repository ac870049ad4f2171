import type { Body } from "../../shared/simulation/body.js";
import { Member } from "../sight/member.js";
import type { Copy } from "./copy.js";
import type { Entity } from "./state.js";
import type { View } from "./view.js";

/** Where a viewer's patches go. */
export interface PatchSink {
  /** Whether the client has its first state. It gets no patch before. */
  readonly ready: boolean;
  /** Takes this tick's patch, if there is news. When not `due`, the sink may hold it back. Returns whether it sent anything. */
  deliver(patch: Uint8Array | undefined, due: boolean): boolean;
}

/** Copies a patch into the form that sinks send. It is called once for all who share the patch. */
export type PackPatch = (patch: Uint8Array) => Uint8Array;

/** One tick's packed patches, by the viewer's id. */
export type Patches = (Uint8Array | undefined)[];

/** An entity as replication sees it. A player's is a viewer as well. */
export class Replica extends Member {
  /** A player's connection, unless it has dropped. */
  sink: PatchSink | undefined = undefined;
  /** While patches are thinned out, its turns to send are counted from this one. */
  sentAtTurn: number;
  /** How much of the room-wide changes for the next patch its first state has shown already. */
  knownRoomBytes = 0;
  mayHaveTaggedNews = false;
  readonly key: string;
  readonly entity: Entity;
  /** Where the LegHistory has its previous leg. */
  lastHistoryEntry = -1;
  /** When the next part of its leg is to be shown, or -1. */
  renewalTick = -1;
  /** Whether its client has had a first state, and so may come back with fields that are no longer set. */
  hasJoined = false;
  /** Its entity as clients have it, but for the plain fields. */
  copy!: Copy;
  /** Only a player has one. */
  view: View | undefined = undefined;
  // Where this patch's bytes for the entity lie.
  changeStart = 0;
  changeEnd = 0;
  entryStart = 0;
  wholeStart = 0;
  wholeEnd = 0;
  wholeStamp = -1;

  constructor(body: Body, entity: Entity, isViewer: boolean) {
    super(body, isViewer);
    this.sentAtTurn = body.id;
    this.key = body.key;
    this.entity = entity;
  }

  get isListening(): boolean {
    return this.sink?.ready === true;
  }
}
