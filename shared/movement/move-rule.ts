import { lineGrazes } from "../map/line.js";
import { centerOf } from "../map/steps.js";
import { distance, GRID_SIZE, type Point } from "../math/geometry.js";
import { TICK_MS } from "../time/ticks.js";
import {
  type Admission,
  accept,
  leadTickFor,
  type Situation,
  startTickFor,
  type Verdict,
} from "./admission.js";
import { canMoveAt, gaitOf, keepUntil, withTrack } from "./motion.js";
import { ARRIVED_DISTANCE, checkMove } from "./mover.js";
import { failure } from "./reasons.js";
import { admitSteps } from "./route-rule.js";
import { addLastLeg } from "./timing.js";
import { lastWaypoint } from "./track.js";

/** A FarMoveReq's reach. A client that the game has just slowed aims from far ahead of where it really is. */
export const FAR_REACH_UNITS = 16 * GRID_SIZE;

export interface MoveRequest {
  readonly goal: Point;
  readonly clientTimeMs: number;
}

/** A MoveReq is walked straight, at exactly full speed, from where the entity is when it starts. */
export function judgeMove(
  situation: Situation,
  { goal, clientTimeMs }: MoveRequest,
  reachUnits?: number,
): Verdict {
  const { tick } = situation.now;
  // A signed 32-bit difference, since the field wraps after 49 days.
  const wantedTick = situation.timed
    ? tick + Math.floor(((clientTimeMs - tick * TICK_MS) | 0) / TICK_MS)
    : tick;
  return {
    admission: admitMove(situation, goal, wantedTick, reachUnits),
    wantedTick,
    startTick: startTickFor(situation, wantedTick),
  };
}

export function judgeFarMove(situation: Situation, request: MoveRequest): Verdict {
  return judgeMove(situation, request, FAR_REACH_UNITS);
}

function admitMove(situation: Situation, goal: Point, wantedTick: number, reachUnits?: number): Admission {
  const { ground, motion, now } = situation;
  const track = keepUntil(ground, motion, now, startTickFor(situation, wantedTick));
  const start = lastWaypoint(track);
  const speed = canMoveAt(motion, leadTickFor(situation, wantedTick)) ? motion.speed : 0;
  const end = ground.steps ? centerOf(goal) : goal;
  const nearer = distance(start, end) < distance(start, goal) ? end : goal;
  const verdict = checkMove(start, nearer, speed, ground.steps ? undefined : ground, reachUnits);
  if (verdict !== "Ok") return failure(verdict);
  if (ground.steps) return admitSteps(ground, motion, track, [end]);
  if (lineGrazes(ground, start, goal) || ground.sides?.stop(start, goal)) return failure("ThroughWall");

  if (distance(start, goal) > ARRIVED_DISTANCE) addLastLeg(track, goal, gaitOf(ground, motion));
  // A copy has no spare capacity, and every entity holds on to a track.
  return accept(withTrack(motion, track.slice()));
}
