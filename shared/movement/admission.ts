import type { Grid } from "../map/grid.js";
import { canWalk, lineGrazes, nudgeOffWall } from "../map/line.js";
import { cellCenter, distance, GRID_SIZE, type Point } from "../math/geometry.js";
import { TICK_MS, TICK_SECONDS } from "../time/ticks.js";
import { ARRIVED_DISTANCE, checkMove } from "./mover.js";
import type { PathPacket } from "./path-packet.js";
import { failure, type Result } from "./reasons.js";
import {
  allowanceCap,
  indexAfter,
  lastWaypoint,
  nextWaypoint,
  ROUNDING_SLACK,
  type Track,
  type Waypoint,
  waypointAt,
} from "./track.js";
import { DEFAULT_LIMITS, PathValidator, type Segment } from "./validator.js";

export const MAX_CLAIM_POINTS = 128;
export const CLAIM_HORIZON_MS = 30_000;
/** How far ahead of the room a request may ask to start. */
export const MAX_LEAD_TICKS = DEFAULT_LIMITS.futureSkewMs / TICK_MS;
/** Large ticks have few bits left for fractions, and a leg must end after it starts. */
const MIN_LEG_TICKS = 2 ** -20;

/** What decides the verdict on an entity's next request. Rooms and predicting clients both keep one. */
export interface Motion {
  readonly track: Track;
  /** Units a second. */
  readonly speed: number;
  readonly rooted: boolean;
  readonly lastPathId: number | null;
}

export type Admission = Result<{ readonly motion: Motion }>;

/** What a request is judged against. */
export interface Situation {
  readonly grid: Grid;
  readonly motion: Motion;
  /** Where the entity is at the latest finished tick. */
  readonly now: Waypoint;
  /** Whether a MoveReq's `clientTimeMs` names the room time at which it starts. */
  readonly timed: boolean;
}

export interface Verdict {
  readonly admission: Admission;
  /** The tick at which the request asked to take over. */
  readonly wantedTick: number;
  /** The tick at which it does. When the two differ, the client has predicted it wrongly. */
  readonly startTick: number;
}

export interface MoveRequest {
  readonly goal: Point;
  readonly clientTimeMs: number;
}

export function judgeMove(
  { grid, motion, now, timed }: Situation,
  { goal, clientTimeMs }: MoveRequest,
): Verdict {
  const { tick } = now;
  // A signed 32-bit difference, since the field wraps after 49 days.
  const wantedTick = timed ? tick + Math.floor(((clientTimeMs - tick * TICK_MS) | 0) / TICK_MS) : tick;
  const startTick = Math.min(Math.max(wantedTick, tick), tick + MAX_LEAD_TICKS);
  return { admission: admitMove(grid, motion, now, goal, startTick), wantedTick, startTick };
}

export function judgeClaim({ grid, motion, now }: Situation, { packet }: { packet: PathPacket }): Verdict {
  const wantedTick = packet.startTick + (packet.points[0]?.tick ?? 0);
  const startTick = Math.max(wantedTick, now.tick);
  return { admission: admitClaim(grid, motion, now, packet), wantedTick, startTick };
}

/** Where the motion is at `tick`, as a place that it can walk on from. */
export function standpoint(grid: Grid, motion: Motion, tick: number): Waypoint {
  const waypoint = waypointAt(motion.track, tick, motion.speed);
  const { x, y } = nudgeOffWall(grid, waypoint);
  return x === waypoint.x && y === waypoint.y ? waypoint : { ...waypoint, x, y };
}

/** Judges a MoveReq that takes over at `startTick`, or at `now` if that has passed. */
export function admitMove(
  grid: Grid,
  motion: Motion,
  now: Waypoint,
  goal: Point,
  startTick: number,
): Admission {
  const kept = keepUntil(grid, motion, now, startTick);
  const start = lastWaypoint(kept);
  const verdict = checkMove(start, goal, motion.rooted ? 0 : motion.speed, grid);
  if (verdict !== "Ok") return failure(verdict);
  if (lineGrazes(grid, start, goal)) return failure("ThroughWall");

  const units = distance(start, goal);
  if (units <= ARRIVED_DISTANCE) return accept(motion, kept, motion.lastPathId);
  const tick = start.tick + Math.max(units / (motion.speed * TICK_SECONDS), MIN_LEG_TICKS);
  const end = { x: goal.x, y: goal.y, tick, allowance: start.allowance };
  // A literal has no spare capacity, and every entity holds on to a track.
  return accept(motion, kept.length === 1 ? [start, end] : [...kept, end], motion.lastPathId);
}

/**
 * Judges a claim. The entity never jumps to it: it walks from where it really is to the first point
 * still ahead, and the real length of every leg is charged to its one allowance.
 */
export function admitClaim(grid: Grid, motion: Motion, now: Waypoint, packet: PathPacket): Admission {
  const { speed } = motion;
  if (packet.mapVersion !== grid.version) return failure("MapVersion");
  if (motion.lastPathId !== null && ((packet.pathId - motion.lastPathId) | 0) <= 0)
    return failure("StalePath");
  if (packet.points.length > MAX_CLAIM_POINTS) return failure("TooLong");
  if (motion.rooted || !(speed > 0)) return failure("BadSpeed");
  const validation = new PathValidator(grid, speed / GRID_SIZE, { horizonMs: CLAIM_HORIZON_MS }).validate(
    { sentAtMs: packet.startTick * TICK_MS, segments: segmentsOf(packet) },
    now.tick * TICK_MS,
  );
  if (!validation.ok) return failure(validation.reason);

  const points = packet.points.map(({ x, y }) => cellCenter(x, y));
  const ticks = packet.points.map(({ tick }) => packet.startTick + tick);
  const track = keepUntil(grid, motion, now, ticks[0]);
  const start = lastWaypoint(track);
  if (distance(start, points[0]) > allowanceCap(speed)) return failure("Discontinuous");

  let ahead = 1;
  while (ahead < points.length - 1 && ticks[ahead] <= start.tick) ahead++;
  let visible = ahead;
  while (visible >= 0 && !canWalk(grid, start, points[visible])) visible--;
  if (visible < 0) return failure("ThroughWall");
  shareTime(start, points, ticks, visible, ahead);

  for (let index = visible; index < points.length; index++) {
    const previous = lastWaypoint(track);
    const next = nextWaypoint(previous, points[index], Math.max(ticks[index], previous.tick + 1), speed);
    if (next.allowance < -ROUNDING_SLACK) return failure("TooFast");
    track.push(next);
  }
  return accept(motion, track, packet.pathId);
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

/** The part of the present track that a request starting at `tick` leaves as it is. */
function keepUntil(grid: Grid, motion: Motion, now: Waypoint, tick: number): Waypoint[] {
  if (tick <= now.tick) return [now];
  const between = motion.track.slice(indexAfter(motion.track, now.tick), indexAfter(motion.track, tick));
  return [now, ...between.filter((waypoint) => waypoint.tick < tick), standpoint(grid, motion, tick)];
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

function accept({ speed, rooted }: Motion, track: Track, lastPathId: number | null): Admission {
  return { ok: true, motion: { track, speed, rooted, lastPathId } };
}
