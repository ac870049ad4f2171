import { length } from "../../shared/math/geometry.js";
import type { Leg } from "../../shared/movement/leg.js";
import { FIRST_HEADING, packHeading } from "../../shared/protocol/entity.js";
import type { Body } from "../../shared/simulation/body.js";
import { Member } from "../sight/member.js";
import type { Copy } from "./copy.js";
import type { Entity } from "./state.js";
import type { View } from "./view.js";

/** How far a rounded `endTick` may put an entity from where it is, in units. */
const END_TICK_ERROR_UNITS = 1 / 64;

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
  readonly id: number;
  readonly key: string;
  readonly entity: Entity;
  /** A player's connection, unless it has dropped. */
  sink: PatchSink | undefined = undefined;
  /** While patches are thinned out, its turns to send are counted from this one. */
  sentAtTurn: number;
  /** Where the LegHistory has its previous leg. */
  lastHistoryEntry = -1;
  /** Whether its client has had a first state, and so may come back with fields that are no longer set. */
  hasJoined = false;
  /** How much of the room-wide changes for the next patch its first state has shown already. */
  knownRoomBytes = 0;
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

  constructor(id: number, key: string, entity: Entity) {
    super();
    this.id = id;
    this.sentAtTurn = id;
    this.key = key;
    this.entity = entity;
  }

  get isListening(): boolean {
    return this.sink?.ready === true;
  }

  showLeg(body: Body): void {
    const { entity } = this;
    const { leg } = body;
    entity.fromX = leg.fromX;
    entity.fromY = leg.fromY;
    entity.toX = leg.toX;
    entity.toY = leg.toY;
    entity.startTick = leg.startTick;
    entity.endTick = compactEndTick(leg);
    // Otherwise the leg shows it, also to those who come into view later.
    const standing = entity.fromX === entity.toX && entity.fromY === entity.toY;
    if (standing && body.heading !== FIRST_HEADING) entity.standingHeading = packHeading(body.heading);
  }
}

/**
 * Writes come after all the encoding, since each one pushes the encoder's data out of the cache. A viewer
 * whose patch has left early with a reply waits a whole interval again, which saves a write.
 */
export function deliverPatches(
  viewers: readonly Replica[],
  patches: Patches,
  turn: number,
  intervalTurns: number,
): void {
  for (const viewer of viewers) {
    const { sink, id } = viewer;
    if (
      sink?.ready &&
      sink.deliver(patches[id], (turn - viewer.sentAtTurn) % intervalTurns === 0) &&
      intervalTurns > 1
    )
      viewer.sentAtTurn = turn;
  }
}

/** A tick that fits a float32 takes four bytes less. */
function compactEndTick({ fromX, fromY, toX, toY, startTick, endTick }: Leg): number {
  if (Number.isInteger(endTick)) return endTick;
  const rounded = Math.fround(endTick);
  const unitsPerTick = length(toX - fromX, toY - fromY) / (endTick - startTick);
  return Math.abs(rounded - endTick) * unitsPerTick <= END_TICK_ERROR_UNITS ? rounded : endTick;
}
