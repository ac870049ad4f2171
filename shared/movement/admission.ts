import type { Ground } from "../map/ground.js";
import { TICK_MS } from "../time/ticks.js";
import { earliestStartTick, type Motion } from "./motion.js";
import type { Result } from "./reasons.js";
import type { Waypoint } from "./track.js";
import { DEFAULT_LIMITS } from "./validator.js";

// Each type of request has a rule: a pure function from a Situation and the request to a Verdict.

/** How far ahead of the room a request may ask to start. */
export const MAX_LEAD_TICKS = DEFAULT_LIMITS.futureSkewMs / TICK_MS;

/** What a request is judged against. */
export interface Situation {
  readonly ground: Ground;
  readonly motion: Motion;
  /** Where the entity is at the latest finished tick. */
  readonly now: Waypoint;
  /** Whether a MoveReq's `clientTimeMs` names the room time at which it starts. */
  readonly timed: boolean;
}

export type Admission = Result<{ readonly motion: Motion }>;

export interface Verdict {
  readonly admission: Admission;
  /** The tick at which the request asked to take over. */
  readonly wantedTick: number;
  /** The tick at which it does. When the two differ, the client has predicted it wrongly. */
  readonly startTick: number;
}

/** The wanted tick, brought into the time that a request may start in. */
export function leadTickFor({ now }: Situation, wantedTick: number): number {
  return Math.min(Math.max(wantedTick, now.tick), now.tick + MAX_LEAD_TICKS);
}

/** The same, put off until the motion can be changed. */
export function startTickFor(situation: Situation, wantedTick: number): number {
  return Math.max(leadTickFor(situation, wantedTick), earliestStartTick(situation.motion));
}

export function accept(motion: Motion): Admission {
  return { ok: true, motion };
}
