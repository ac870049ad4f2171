import type { Ground } from "../map/ground.js";
import { samePlace } from "../math/geometry.js";
import { unfinished, withDashOrPush } from "./dash-or-push.js";
import { clampPace, gaitOf, keepUntil, type Motion, paceAt, withChanges, withTrack } from "./motion.js";
import { halted, placeAfterBlockedStep, stepsUntilWall } from "./stepping.js";
import { timeCorners } from "./timing.js";
import { allowanceCap, cornersAfter, crossesWall, type Track, type Waypoint } from "./track.js";

/** The motion on a track that the game has given it. That ends a dash or push, and brings a change of pace forward. */
export function redirected(motion: Motion, track: Track): Motion {
  if (!motion.dashOrPush && !motion.paces) return withTrack(motion, track);
  const { tick } = track[0];
  // The pace of the step just taken is kept, since the game may have yet to read it.
  const paces = motion.paces && [
    { tick: 0, pace: clampPace(motion, paceAt(motion, tick - 1)) },
    { tick, pace: clampPace(motion, paceAt(motion, Number.POSITIVE_INFINITY)) },
  ];
  return withChanges(motion, { track, paces, dashOrPush: undefined, earlierDashOrPush: undefined });
}

/**
 * The rest of the track after the game has changed the speed, the pace or the ground. A route that now
 * touches a wall is given up. A dash or push goes on, as far as it still can.
 */
export function retimed(ground: Ground, motion: Motion, now: Waypoint): Motion {
  const start = { ...now, allowance: Math.min(now.allowance, allowanceCap(motion.speed)) };
  const dashOrPush = unfinished(motion.dashOrPush, now.tick);
  if (ground.steps) return retimedSteps(ground, motion, start);
  const earlier = unfinished(motion.earlierDashOrPush, now.tick);
  const standing = redirected(motion, [start]);
  const corners = cornersAfter(motion.track, now.tick).filter(
    ({ tick }) => tick <= (dashOrPush?.startTick ?? tick),
  );
  const before = earlier
    ? withDashOrPush(ground, standing, [start], earlier)
    : walking(ground, standing, corners);
  if (!dashOrPush || (motion.speed === 0 && dashOrPush.startTick > now.tick)) return before;
  const kept = keepUntil(ground, before, start, dashOrPush.startTick);
  return withDashOrPush(ground, { ...before, earlierDashOrPush: earlier }, kept, dashOrPush);
}

function retimedSteps(ground: Ground, motion: Motion, now: Waypoint): Motion {
  const [start] = keepUntil(ground, motion, now, now.tick);
  const place = placeAfterBlockedStep(ground, motion, start, () => false);
  if (place) return redirected(motion, [{ ...start, ...place }]);
  const standing = redirected(motion, [start]);
  const { paces } = standing;
  const stopping = halted(ground, withChanges(motion, { paces }), start);
  const dashOrPush = unfinished(motion.dashOrPush, now.tick);
  const hasBegun =
    (dashOrPush && dashOrPush.startTick <= now.tick) || unfinished(motion.earlierDashOrPush, now.tick);
  // The end of the step before a dash keeps its time, or the dash would not begin on a centre.
  if (dashOrPush && (hasBegun || motion.speed > 0)) {
    // A route that was to follow is given up, since it has the old speed.
    const track = stepsUntilWall(ground, motion, start).filter(({ tick }) => tick <= dashOrPush.endTick);
    return withChanges(motion, { track, paces });
  }
  const walk = walking(ground, standing, cornersAfter(motion.track, now.tick));
  return walk === standing ? withTrack(standing, stopping) : walk;
}

/** Waits are dropped, since they were timed for the old speed. */
function walking(ground: Ground, standing: Motion, waypoints: Track): Motion {
  const [start] = standing.track;
  const corners = waypoints.filter((corner, index) => !samePlace(corner, waypoints[index - 1] ?? start));
  if (standing.speed === 0 || crossesWall(ground, [start, ...corners])) return standing;
  return { ...standing, track: timeCorners(start, corners, gaitOf(ground, standing)) };
}

/** Whether a track that was timed on one ground holds on another. */
export function walksAlike(track: Track, before: Ground, after: Ground): boolean {
  // Equal costs are not enough: a leg that is now half road and half swamp would be walked at their average.
  const isAlike = (to: Waypoint, index: number): boolean => {
    const [old, stretches] = [before, after].map((ground) => ground.stretches(track[index], to));
    return (
      old.length === stretches.length &&
      old.every(({ units, factor }, at) => units === stretches[at].units && factor === stretches[at].factor)
    );
  };
  return !crossesWall(after, track) && track.slice(1).every(isAlike);
}
