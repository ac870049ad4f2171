import { type Aoi, type AoiDiff, adjacent, type BlockKey } from "../sight/aoi.js";
import type { Replica } from "./replica.js";

// What a client has follows from its block, with few exceptions: itself while hidden, those whom it watches,
// and whatever had changed between the latest patch and its first state.

/** How one viewer's news differs from its block's. */
export interface OwnDiff extends AoiDiff<Replica> {
  /** Those of whom the block's diff says the wrong thing to this viewer. */
  readonly overruled: Set<Replica>;
}

export function hasExceptions(viewer: Replica): boolean {
  return viewer.exceptions !== undefined || viewer.watches !== undefined || viewer.hidden;
}

export function noteException(viewer: Replica, other: Replica, clientHasIt: boolean): void {
  viewer.exceptions ??= new Map();
  viewer.exceptions.set(other, clientHasIt);
}

/** Between patches: whether the viewer may be sent what the other is doing now. */
export function mayBeSent(viewer: Replica, other: Replica): boolean {
  return isAlwaysSeen(viewer, other) || (!other.nextHidden && adjacent(shownBlock(other), viewer.viewBlock));
}

/** Who is in a first state. The next patch is a difference from the latest one, so this starts from that. */
export function firstSeen(viewer: Replica, aoi: Aoi<Replica>): Replica[] {
  viewer.viewBlock = viewer.block ?? (viewer.nextBlock as BlockKey);
  viewer.exceptions = undefined;
  const watched = [...(viewer.watches?.keys() ?? [])].filter(({ block }) => block !== null);
  return [...new Set([...aoi.visibleFrom(viewer.viewBlock), viewer, ...watched])].filter((other) => {
    const seen = mayBeSent(viewer, other);
    if (seen !== adjacent(shownBlock(other), viewer.viewBlock)) noteException(viewer, other, seen);
    return seen;
  });
}

/** While a patch is built, once for each viewer that `hasExceptions`, before its `viewBlock` moves on. */
export function takeOwnDiff(viewer: Replica): OwnDiff {
  const diff: OwnDiff = { left: [], entered: [], updated: [], overruled: new Set() };
  const before = viewer.exceptions;
  viewer.exceptions = undefined;
  for (const other of new Set([viewer, ...(before?.keys() ?? []), ...(viewer.watches?.keys() ?? [])])) {
    const blockHad = adjacent(other.crossed ? other.previousBlock : shownBlock(other), viewer.viewBlock);
    const blockHas = adjacent(shownBlock(other), viewer.block);
    const had = before?.get(other) ?? blockHad;
    const has = blockHas || (other.block !== null && isAlwaysSeen(viewer, other));
    if (has !== blockHas) noteException(viewer, other, has);
    if (had === blockHad && has === blockHas) continue;
    if (blockHad || blockHas) diff.overruled.add(other);
    if (had !== has) (has ? diff.entered : diff.left).push(other);
    else if (has && other.changed) diff.updated.push(other);
  }
  return diff;
}

export function mergeDiffs(block: AoiDiff<Replica>, own: OwnDiff): AoiDiff<Replica> {
  const merge = (list: keyof AoiDiff<Replica>): Replica[] =>
    block[list].filter((other) => !own.overruled.has(other)).concat(own[list]);
  return { left: merge("left"), entered: merge("entered"), updated: merge("updated") };
}

function isAlwaysSeen(viewer: Replica, other: Replica): boolean {
  return other === viewer || viewer.watches?.get(other)?.on === true;
}

function shownBlock({ hidden, block }: Replica): BlockKey | null {
  return hidden ? null : block;
}
