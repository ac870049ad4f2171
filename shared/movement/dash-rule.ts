import { nearestStep, unitsOf } from "../map/steps.js";
import { type Point, unitVector } from "../math/geometry.js";
import {
  type Admission,
  accept,
  leadTickFor,
  type Situation,
  startTickFor,
  type Verdict,
} from "./admission.js";
import { unfinished, withDashOrPush, withSteppedDashOrPush } from "./dash-or-push.js";
import { canMoveAt, withChanges } from "./motion.js";
import { failure } from "./reasons.js";
import { halted } from "./stepping.js";
import { lastWaypoint, ROUNDING_SLACK } from "./track.js";

export interface DashRequest {
  readonly startTick: number;
  /** Its length does not count. */
  readonly direction: Point;
}

export function judgeDash(situation: Situation, request: DashRequest): Verdict {
  const startTick = startTickFor(situation, request.startTick);
  return { admission: admitDash(situation, request, startTick), wantedTick: request.startTick, startTick };
}

function admitDash(situation: Situation, request: DashRequest, startTick: number): Admission {
  const { ground, motion, now } = situation;
  const { dashRule, lastDashTick = Number.NEGATIVE_INFINITY, dashOrPush } = motion;
  const direction = unitVector(request.direction);
  if (!direction) return failure("NotFinite");
  const leadTick = leadTickFor(situation, request.startTick);
  if (!dashRule || !canMoveAt(motion, leadTick)) return failure("BadSpeed");
  // Dashes are not queued: the one before must have begun, and be over by the tick that this one asks for.
  const underWay =
    dashOrPush !== undefined && (dashOrPush.startTick >= now.tick || leadTick < dashOrPush.endTick);
  if (underWay || startTick < lastDashTick + dashRule.cooldownTicks) return failure("TooFast");

  // With steps it begins when the step that is under way has ended.
  const kept = halted(ground, motion, now, startTick);
  const { tick } = lastWaypoint(kept);
  const dash = { kind: "dash", startTick: tick, endTick: tick + dashRule.durationTicks } as const;
  const dashing = withChanges(motion, {
    lastDashTick: tick,
    earlierDashOrPush: unfinished(dashOrPush, now.tick),
  });
  if (ground.steps) {
    const step = nearestStep(ground.steps, direction);
    const count = Math.floor(dashRule.distance / unitsOf(step) + ROUNDING_SLACK);
    return accept(withSteppedDashOrPush(ground, dashing, kept, dash, step, count));
  }
  const unitsPerTick = dashRule.distance / dashRule.durationTicks;
  const velocity = { x: direction.x * unitsPerTick, y: direction.y * unitsPerTick };
  return accept(withDashOrPush(ground, dashing, kept, { ...dash, velocity }));
}
