import type { Ground } from "../map/ground.js";
import { nearestStep, unitsOf } from "../map/steps.js";
import { length, type Point, samePlace } from "../math/geometry.js";
import { cornerPoints } from "../movement/claims.js";
import { withDashOrPush, withSteppedDashOrPush } from "../movement/dash-or-push.js";
import { clampPace, gaitOf, keepUntil, type Motion, withChanges } from "../movement/motion.js";
import { redirected, retimed } from "../movement/retime.js";
import { halted, stepCorners, stepEndAt } from "../movement/stepping.js";
import { timeCorners } from "../movement/timing.js";
import { lastWaypoint, nextWaypoint, type Waypoint } from "../movement/track.js";
import type { Body } from "./body.js";
import type { MotionCommand, RouteCommand } from "./commands.js";

/** A body's motion after one of the game's own calls. For a new profile, the body has its new ground already. */
export function motionAfter(command: MotionCommand, { motion, ground }: Body, now: Waypoint): Motion {
  switch (command.op) {
    case "speed":
      return retimed(ground, withChanges(motion, { speed: command.speed }), now);
    case "maxPace": {
      const limited = withChanges(motion, { maxPace: command.maxPace });
      const changesPace =
        clampPace(limited, 1) !== clampPace(motion, 1) ||
        motion.paces?.some(({ pace }) => pace > command.maxPace);
      return changesPace ? retimed(ground, limited, now) : limited;
    }
    case "dashRule":
      return withChanges(motion, { dashRule: command.rule });
    case "root":
      return command.rooted
        ? stopped(ground, withChanges(motion, { rooted: true }), now)
        : withChanges(motion, { rooted: false });
    case "stop":
      return stopped(ground, motion, now);
    case "profile":
      return command.to ? redirected(motion, [{ ...now, ...command.to }]) : retimed(ground, motion, now);
    case "teleport":
      return redirected(motion, [{ ...now, x: command.to.x, y: command.to.y }]);
    case "push":
      return pushed(ground, motion, now, command.offset, command.ticks);
    case "walk":
      return routed(ground, motion, now, { corners: cornerPoints(ground, now, command.corners) });
    case "route":
      return routed(ground, motion, now, command);
  }
}

/** With steps, it finishes the one that is under way. */
export function stopped(ground: Ground, motion: Motion, now: Waypoint): Motion {
  const standing = redirected(motion, [now]);
  if (!ground.steps) return standing;
  return withChanges(standing, {
    track: halted(ground, withChanges(motion, { paces: standing.paces }), now),
  });
}

function pushed(ground: Ground, motion: Motion, now: Waypoint, offset: Point, ticks: number): Motion {
  const push = { kind: "push", startTick: now.tick, endTick: now.tick + ticks } as const;
  const standing = redirected(motion, [now]);
  if (!ground.steps) {
    const velocity = { x: offset.x / ticks, y: offset.y / ticks };
    return withDashOrPush(ground, standing, [now], { ...push, velocity });
  }
  const kept = keepUntil(ground, motion, now, now.tick);
  const center = stepEndAt(motion.track, now.tick);
  if (!samePlace(kept[0], center)) kept.push(nextWaypoint(now, center, now.tick + 1, motion.speed, 0));
  const step = nearestStep(ground.steps, offset);
  const count = Math.round(length(offset.x, offset.y) / unitsOf(step));
  return withSteppedDashOrPush(ground, standing, kept, push, step, count);
}

/** The corners as they are walked. A route that leaves the lines or crosses a closed side is not taken. */
function walkable(
  ground: Ground,
  motion: Motion,
  start: Waypoint,
  asked: readonly Point[],
): readonly Point[] {
  if (ground.steps) {
    const route = stepCorners(ground, motion, start, asked);
    return route.ok ? route.corners : walkable(ground, motion, start, []);
  }
  const { sides } = ground;
  return sides && asked.some((corner, index) => sides.stop(asked[index - 1] ?? start, corner)) ? [] : asked;
}

function routed(
  ground: Ground,
  motion: Motion,
  now: Waypoint,
  route: Omit<RouteCommand, "op" | "id">,
): Motion {
  const { corners, startTick = 0, endTick = 0 } = route;
  if (motion.speed === 0) return stopped(ground, motion, now);
  const kept = keepUntil(ground, motion, now, startTick);
  const start = lastWaypoint(kept);
  const gait = gaitOf(ground, motion.paces ? redirected(motion, kept) : motion);
  const track = timeCorners(start, walkable(ground, motion, start, corners), gait, endTick);
  // Unlike an array that was pushed to, this has no spare capacity, and the entity holds on to it.
  return redirected(motion, kept.concat(track.slice(1)));
}
