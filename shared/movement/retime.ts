import type { Ground } from "../map/ground.js";
import { samePlace } from "../math/geometry.js";
import { clampPace, gaitOf, keepUntil, type Motion, paceAt } from "./motion.js";
import { withThrust } from "./thrust.js";
import { timeCorners } from "./timing.js";
import { allowanceCap, cornersAfter, crossesWall, type Track, type Waypoint } from "./track.js";

/** The motion on a track that the game has given it. That ends a dash or push, and brings a change of pace forward. */
export function redirected(motion: Motion, track: Track): Motion {
  if (!motion.thrust && !motion.paces && motion.maxPace === undefined) return { ...motion, track };
  const pace = clampPace(motion, paceAt(motion, Number.POSITIVE_INFINITY));
  return { ...motion, track, thrust: undefined, paces: pace === 1 ? undefined : [{ tick: 0, pace }] };
}

/**
 * The rest of the track after the game has changed the speed, the pace or the ground. A route that now
 * touches a wall is given up. A dash or push goes on, as far as it still can.
 */
export function retimed(ground: Ground, motion: Motion, now: Waypoint): Motion {
  const start = { ...now, allowance: Math.min(now.allowance, allowanceCap(motion.speed)) };
  const thrust = motion.thrust && motion.thrust.endTick > now.tick ? motion.thrust : undefined;
  const standing = redirected(motion, [start]);
  // Waits are dropped, since they were timed for the old speed.
  const corners = cornersAfter(motion.track, now.tick).filter(
    (corner, index, all) =>
      !samePlace(corner, all[index - 1] ?? now) && corner.tick <= (thrust?.startTick ?? Infinity),
  );
  const walks = motion.speed > 0 && !crossesWall(ground, [start, ...corners]);
  const walking = walks
    ? { ...standing, track: timeCorners(start, corners, gaitOf(ground, standing)) }
    : standing;
  if (!thrust || (motion.speed === 0 && thrust.startTick > now.tick)) return walking;
  return withThrust(ground, walking, keepUntil(ground, walking, start, thrust.startTick), thrust);
}

/** Whether a track that was timed on one ground holds on another. */
export function walksAlike(track: Track, before: Ground, after: Ground): boolean {
  const costsAlike = (to: Waypoint, index: number): boolean =>
    before.cost(track[index], to) === after.cost(track[index], to);
  return !crossesWall(after, track) && track.slice(1).every(costsAlike);
}
