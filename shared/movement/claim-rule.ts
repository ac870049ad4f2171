import { canWalk } from "../map/line.js";
import { inLine } from "../map/steps.js";
import { cellCenter, distance, GRID_SIZE, type Point } from "../math/geometry.js";
import { TICK_MS } from "../time/ticks.js";
import { type Admission, accept, leadTickFor, type Situation, type Verdict } from "./admission.js";
import { canMoveAt, earliestStartTick, gaitOf, keepUntil, withChanges } from "./motion.js";
import type { PathPacket } from "./path-packet.js";
import { failure } from "./reasons.js";
import { keepsInLine } from "./stepping.js";
import { addLeg } from "./timing.js";
import { allowanceCap, lastWaypoint, ROUNDING_SLACK, type Waypoint } from "./track.js";
import { PathValidator, type Segment } from "./validator.js";

export const MAX_CLAIM_POINTS = 128;
export const CLAIM_HORIZON_MS = 30_000;

export function judgeClaim(situation: Situation, { packet }: { packet: PathPacket }): Verdict {
  const wantedTick = wantedTickOf(packet);
  const startTick = Math.max(wantedTick, situation.now.tick, earliestStartTick(situation.motion));
  return { admission: admitClaim(situation, packet), wantedTick, startTick };
}

/**
 * Judges a PathClaim. The entity never jumps to it: it walks from where it really is to the first point
 * still ahead, and the real cost of every leg is charged to its one allowance.
 */
function admitClaim(situation: Situation, packet: PathPacket): Admission {
  const { ground, motion, now } = situation;
  const gait = gaitOf(ground, motion);
  if (packet.mapVersion !== ground.grid.version) return failure("MapVersion");
  if (motion.lastPathId !== null && ((packet.pathId - motion.lastPathId) | 0) <= 0)
    return failure("StalePath");
  if (packet.points.length > MAX_CLAIM_POINTS) return failure("TooLong");
  if (!canMoveAt(motion, leadTickFor(situation, wantedTickOf(packet)))) return failure("BadSpeed");
  const topCellsPerSecond = (gait.speed * gait.pace * ground.maxFactor) / GRID_SIZE;
  const validation = new PathValidator(ground, topCellsPerSecond, { horizonMs: CLAIM_HORIZON_MS }).validate(
    { sentAtMs: packet.startTick * TICK_MS, segments: segmentsOf(packet) },
    now.tick * TICK_MS,
  );
  if (!validation.ok) return failure(validation.reason);

  const points = packet.points.map(({ x, y }) => cellCenter(x, y));
  const ticks = packet.points.map(({ tick }) => packet.startTick + tick);
  const track = keepUntil(ground, motion, now, Math.max(ticks[0], earliestStartTick(motion)));
  const start = lastWaypoint(track);
  if (distance(start, points[0]) > allowanceCap(motion.speed)) return failure("Discontinuous");

  const { steps } = ground;
  if (steps && points.some((point, index) => index > 0 && !inLine(steps, points[index - 1], point)))
    return failure("OffGrid");
  const isInLine = (point: Point): boolean => !steps || keepsInLine(steps, motion, start, point);

  let ahead = 1;
  while (ahead < points.length - 1 && ticks[ahead] <= start.tick) ahead++;
  let visible = ahead;
  while (visible >= 0 && !(isInLine(points[visible]) && canWalk(ground, start, points[visible]))) visible--;
  if (visible < 0) return failure(points.slice(0, ahead + 1).some(isInLine) ? "ThroughWall" : "OffGrid");
  shareTime(start, points, ticks, visible, ahead);

  for (let index = visible; index < points.length; index++) {
    const previous = lastWaypoint(track);
    // The validator knows only points and walls.
    if ((ground.bodyRadius > 0 || ground.sides) && !canWalk(ground, previous, points[index]))
      return failure("ThroughWall");
    addLeg(track, points[index], Math.max(ticks[index], previous.tick + 1), gait);
    if (lastWaypoint(track).allowance < -ROUNDING_SLACK) return failure("TooFast");
  }
  return accept(withChanges(motion, { track, lastPathId: packet.pathId }));
}

function wantedTickOf({ startTick, points }: PathPacket): number {
  return startTick + (points[0]?.tick ?? 0);
}

export function segmentsOf({ startTick, points }: PathPacket): Segment[] {
  return points.slice(1).map((to, index) => {
    const from = points[index];
    return {
      from,
      to,
      startMs: (startTick + from.tick) * TICK_MS,
      durationMs: (to.tick - from.tick) * TICK_MS,
    };
  });
}

/** Gives corners whose times have passed, but which a wall makes necessary, new times by distance. */
function shareTime(start: Waypoint, points: Point[], ticks: number[], first: number, last: number): void {
  const walked = [distance(start, points[first])];
  for (let index = first + 1; index <= last; index++) {
    walked.push(walked[walked.length - 1] + distance(points[index - 1], points[index]));
  }
  const ticksPerUnit = (ticks[last] - start.tick) / walked[last - first];
  for (let index = first; index < last; index++) {
    ticks[index] = start.tick + Math.ceil(walked[index - first] * ticksPerUnit - ROUNDING_SLACK);
  }
}
