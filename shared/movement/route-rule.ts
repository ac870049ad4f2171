import type { Ground } from "../map/ground.js";
import { canWalk } from "../map/line.js";
import { distance, GRID_SIZE, isFinitePoint, type Point } from "../math/geometry.js";
import { TICK_MS } from "../time/ticks.js";
import {
  type Admission,
  accept,
  MAX_LEAD_TICKS,
  type Situation,
  startTickFor,
  type Verdict,
} from "./admission.js";
import { canMoveAt, gaitOf, keepUntil, type Motion, withTrack } from "./motion.js";
import { failure } from "./reasons.js";
import { stepCorners } from "./stepping.js";
import { timeCorners } from "./timing.js";
import { lastWaypoint, type Waypoint } from "./track.js";
import { DEFAULT_LIMITS } from "./validator.js";

/** As many as fit in the smallest `maxPayloadBytes`. */
export const MAX_ROUTE_CORNERS = 60;
/** Bounds the work of judging a route, and the waypoints that terrain can split it into. */
export const MAX_ROUTE_UNITS = 256 * GRID_SIZE;
const MAX_AGE_TICKS = DEFAULT_LIMITS.maxAgeMs / TICK_MS;

export interface RouteRequest {
  readonly startTick: number;
  /** In units, without the place that it starts from. */
  readonly corners: readonly Point[];
}

/**
 * A RouteClaim has corners and no times: the room times it. So it stays good when the speed changes on its
 * way there, and only the cells that it touches matter.
 */
export function judgeRoute(situation: Situation, route: RouteRequest): Verdict {
  const startTick = startTickFor(situation, route.startTick);
  return { admission: admitRoute(situation, route, startTick), wantedTick: route.startTick, startTick };
}

function admitRoute({ ground, motion, now }: Situation, route: RouteRequest, startTick: number): Admission {
  const { corners } = route;
  if (!corners.every(isFinitePoint)) return failure("NotFinite");
  if (!canMoveAt(motion, Math.max(route.startTick, now.tick))) return failure("BadSpeed");
  if (now.tick - route.startTick > MAX_AGE_TICKS) return failure("Expired");
  if (route.startTick - now.tick > MAX_LEAD_TICKS) return failure("TimeOrder");

  const kept = keepUntil(ground, motion, now, startTick);
  const start = lastWaypoint(kept);
  const legStart = (index: number): Point => corners[index - 1] ?? start;
  const units = corners.reduce((sum, corner, index) => sum + distance(legStart(index), corner), 0);
  if (units > MAX_ROUTE_UNITS) return failure("TooLong");
  if (ground.steps) return admitSteps(ground, motion, kept, corners);
  if (!corners.every((corner, index) => canWalk(ground, legStart(index), corner)))
    return failure("ThroughWall");
  const walk = timeCorners(start, corners, gaitOf(ground, motion));
  return accept(withTrack(motion, [...kept, ...walk.slice(1)]));
}

/** With steps, a request's corners go on from the end of the step that is under way when `kept` ends. */
export function admitSteps(
  ground: Ground,
  motion: Motion,
  kept: Waypoint[],
  asked: readonly Point[],
): Admission {
  const start = lastWaypoint(kept);
  const route = stepCorners(ground, motion, start, asked);
  if (!route.ok) return route;
  return accept(
    withTrack(motion, kept.concat(timeCorners(start, route.corners, gaitOf(ground, motion)).slice(1))),
  );
}
