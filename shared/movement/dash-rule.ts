import { type Point, unitVector } from "../math/geometry.js";
import {
  type Admission,
  accept,
  leadTickFor,
  type Situation,
  startTickFor,
  type Verdict,
} from "./admission.js";
import { unfinished, withDashOrPush } from "./dash-or-push.js";
import { canMoveAt, keepUntil, withChanges } from "./motion.js";
import { failure } from "./reasons.js";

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

  const unitsPerTick = dashRule.distance / dashRule.durationTicks;
  const velocity = { x: direction.x * unitsPerTick, y: direction.y * unitsPerTick };
  const dash = { kind: "dash", startTick, endTick: startTick + dashRule.durationTicks, velocity } as const;
  const kept = keepUntil(ground, motion, now, startTick);
  const earlierDashOrPush = unfinished(dashOrPush, now.tick);
  return accept(
    withDashOrPush(ground, withChanges(motion, { lastDashTick: startTick, earlierDashOrPush }), kept, dash),
  );
}
