import { along, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import type { Ray } from "../../shared/shots/sweep.js";
import type { SightLines } from "../../shared/sight/sight-lines.js";
import type { BlockKey } from "./aoi.js";
import type { Member } from "./member.js";
import type { SharedSight } from "./shared-sight.js";

/** A shot's way is looked at in steps of this length, so no speed takes one through a sight unseen. */
const STEP_UNITS = GRID_SIZE / 2;
/** Halvings of a step. The steps themselves count from the start, and would tell of it. */
const EDGE_HALVINGS = 8;

export interface TraceEnd<M> {
  readonly units: number;
  readonly why: "hit" | "wall" | "range";
  readonly target: M | undefined;
}

/** The listeners who look from one block, or by one sight. They get the same records, but for the odd one. */
export interface Crowd<M extends Member> {
  readonly key: BlockKey | SharedSight<M>;
  readonly sight: SharedSight<M> | undefined;
  readonly listeners: Listener<M>[];
  /** The shots that it has, among some that are over. Those are taken out when it has grown to `pruneAt`. */
  traces: Trace<M>[];
  pruneAt: number;
  /** For a sight: where on its way each shot that it has came into it. */
  readonly entries: Map<Trace<M>, number> | undefined;
  records: Uint8Array[];
}

export interface Listener<M extends Member> {
  readonly viewer: M;
  crowd: Crowd<M> | undefined;
  /** The shots that it is told of by itself: those from where it looked before, and with a sight its own. */
  readonly extras: Set<Trace<M>>;
  /** For this patch: its own records, and those of its crowd that it is not to get. */
  records: Uint8Array[] | undefined;
  skipped: Uint8Array[] | undefined;
}

/** A shot, as far as sight knows it. */
export abstract class Trace<M extends Member> implements Ray {
  abstract readonly from: Point;
  abstract readonly direction: Point;
  abstract readonly shooter: M;
  abstract readonly range: number;
  /** How long after a place is passed its verdict falls. */
  abstract readonly waitTicks: number | undefined;
  end: TraceEnd<M> | undefined = undefined;
  /** How much of its way has been looked at, or -1. */
  lookedUnits = -1;
  block: BlockKey | null = null;
  /** Until then it stays in that block. */
  crossesAtTick = Number.NEGATIVE_INFINITY;
  /** Those that have it. */
  crowds: Crowd<M>[] = [];
  /** Those who have had it among their extras. */
  holders: Listener<M>[] | undefined = undefined;
  /** Whether its end has been told to all who could see that. */
  isGhost = false;

  /** How far it has flown by a tick, if nothing stops it. */
  abstract unitsAt(tick: number): number;
  abstract tickAt(units: number): number;
  /** Where it ends, as far as is known. */
  abstract get lastUnits(): number;
}

/** The first place on a stretch of a ray that the seer sees. */
export function entryOf(
  lines: SightLines,
  { body, sight = 0 }: Member,
  ray: Ray,
  fromUnits: number,
  untilUnits: number,
): number | undefined {
  const eye = { x: body.mover.rawX, y: body.mover.rawY };
  const sees = (units: number): boolean => lines.canSee(eye, sight, along(ray.from, ray.direction, units));
  let unseen = fromUnits;
  let seen = fromUnits;
  while (!sees(seen)) {
    if (seen === untilUnits) return undefined;
    unseen = seen;
    seen = Math.min(seen + STEP_UNITS, untilUnits);
  }
  for (let left = EDGE_HALVINGS; left > 0 && seen > unseen; left--) {
    const middle = (seen + unseen) / 2;
    if (sees(middle)) seen = middle;
    else unseen = middle;
  }
  return seen;
}
