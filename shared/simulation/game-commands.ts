import type { Ground } from "../map/ground.js";
import { cornerPoints } from "../movement/claims.js";
import { withDashOrPush } from "../movement/dash-or-push.js";
import { clampPace, gaitOf, keepUntil, type Motion, withChanges } from "../movement/motion.js";
import { redirected, retimed } from "../movement/retime.js";
import { timeCorners } from "../movement/timing.js";
import { lastWaypoint, type Waypoint } from "../movement/track.js";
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
        ? redirected(withChanges(motion, { rooted: true }), [now])
        : withChanges(motion, { rooted: false });
    case "stop":
      return redirected(motion, [now]);
    case "profile":
      return command.to ? redirected(motion, [{ ...now, ...command.to }]) : retimed(ground, motion, now);
    case "teleport":
      return redirected(motion, [{ ...now, x: command.to.x, y: command.to.y }]);
    case "push": {
      const { offset, ticks } = command;
      const velocity = { x: offset.x / ticks, y: offset.y / ticks };
      const push = { kind: "push", startTick: now.tick, endTick: now.tick + ticks, velocity } as const;
      return withDashOrPush(ground, redirected(motion, [now]), [now], push);
    }
    case "walk":
      return routed(ground, motion, now, { corners: cornerPoints(ground, now, command.corners) });
    case "route":
      return routed(ground, motion, now, command);
  }
}

function routed(
  ground: Ground,
  motion: Motion,
  now: Waypoint,
  route: Omit<RouteCommand, "op" | "id">,
): Motion {
  const { corners, startTick = 0, endTick = 0 } = route;
  if (motion.speed === 0) return redirected(motion, [now]);
  const kept = keepUntil(ground, motion, now, startTick);
  const gait = gaitOf(ground, motion.paces ? redirected(motion, kept) : motion);
  const track = timeCorners(lastWaypoint(kept), corners, gait, endTick);
  // Unlike an array that was pushed to, this has no spare capacity, and the entity holds on to it.
  return redirected(motion, kept.concat(track.slice(1)));
}
