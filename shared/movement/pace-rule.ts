import { samePlace } from "../math/geometry.js";
import { type Admission, accept, type Situation, startTickFor, type Verdict } from "./admission.js";
import { clampPace, gaitOf, keepUntil, paceAt, withChanges } from "./motion.js";
import { failure } from "./reasons.js";
import { timeRoute } from "./timing.js";
import { cornersAfter, lastWaypoint } from "./track.js";

export interface PaceRequest {
  readonly startTick: number;
  readonly pace: number;
}

/** A pace is brought within its bounds and not refused, since the game may have lowered them on its way here. */
export function judgePace(situation: Situation, request: PaceRequest): Verdict {
  const startTick = startTickFor(situation, request.startTick);
  return {
    admission: admitPace(situation, request.pace, startTick),
    wantedTick: request.startTick,
    startTick,
  };
}

function admitPace({ ground, motion, now }: Situation, wanted: number, startTick: number): Admission {
  if (!Number.isFinite(wanted)) return failure("NotFinite");
  const pace = clampPace(motion, wanted);
  if (pace === paceAt(motion, startTick)) return accept(motion);

  const toCome = motion.paces?.filter(({ tick }) => tick > now.tick && tick < startTick) ?? [];
  const paces = [{ tick: 0, pace: paceAt(motion, now.tick) }, ...toCome, { tick: startTick, pace }];
  const paced = withChanges(motion, { paces });
  if (motion.rooted || lastWaypoint(motion.track).tick <= startTick) return accept(paced);

  const kept = keepUntil(ground, motion, now, startTick);
  const start = lastWaypoint(kept);
  const corners = cornersAfter(motion.track, startTick).filter(
    (corner, index, all) => !samePlace(corner, all[index - 1] ?? start),
  );
  return accept({ ...paced, track: [...kept, ...timeRoute(start, corners, gaitOf(ground, paced)).slice(1)] });
}
