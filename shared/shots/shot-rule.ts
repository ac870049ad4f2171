import { type Point, unitVector } from "../math/geometry.js";
import { accept, type Situation, type Verdict } from "../movement/admission.js";
import { failure, type RefusalReason } from "../movement/reasons.js";

/** With 100 ms of jitter either way, a client's own clock can be this far ahead of the latest finished tick. */
const MAX_LEAD_TICKS = 6;
/** The shot before may have been late, so one that is this early is put off and not refused. */
const GRACE_TICKS = 1;
export const MAX_KIND_BYTES = 32;
export const MAX_SHOT_RANGE_UNITS = 4096;

export interface ShotRule {
  readonly kind: string;
  readonly unitsPerTick: number;
  /** In units. */
  readonly range: number;
  readonly radius: number;
  readonly cooldownTicks: number;
  readonly pierces: boolean;
}

/** What decides the verdict on an actor's next shot. Rooms and predicting clients both keep one. */
export interface Weapons {
  readonly rules: ReadonlyMap<string, ShotRule>;
  /** By kind, when the cooldown of its latest shot ends. */
  readonly readyTicks: ReadonlyMap<string, number>;
  /** Of the latest shot that its client asked for. */
  readonly serial: number;
}

/** It names no place: a shot leaves from wherever the room has the shooter at `tick`. */
export interface ShotRequest {
  /** Rises with each request. */
  readonly serial: number;
  /** With its fraction. */
  readonly tick: number;
  /** The tick at which the shooter's screen showed the others. */
  readonly viewTick: number;
  /** Its length does not count. */
  readonly direction: Point;
  readonly kind: string;
}

export interface ShotSituation extends Pick<Situation, "motion" | "now"> {
  readonly weapons: Weapons;
}

/** A shot leaves the motion as it is. */
export function judgeShot({ motion, now, weapons }: ShotSituation, request: ShotRequest): Verdict {
  const leadTick = Math.min(Math.max(request.tick, now.tick), now.tick + MAX_LEAD_TICKS);
  const readyTick = weapons.readyTicks.get(request.kind) ?? 0;
  const fault = faultOf(weapons, request) ?? (leadTick < readyTick - GRACE_TICKS ? "TooFast" : undefined);
  return {
    admission: fault ? failure(fault) : accept(motion),
    wantedTick: request.tick,
    startTick: Math.max(leadTick, readyTick),
  };
}

function faultOf(weapons: Weapons, request: ShotRequest): RefusalReason | undefined {
  const { serial, tick, viewTick, direction, kind } = request;
  if (!unitVector(direction) || !Number.isFinite(tick) || !Number.isFinite(viewTick)) return "NotFinite";
  if (!weapons.rules.has(kind)) return "BadSpeed";
  return serial > weapons.serial ? undefined : "TimeOrder";
}
