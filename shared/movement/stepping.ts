import type { Ground } from "../map/ground.js";
import { canWalk, pointBlocked } from "../map/line.js";
import { nearestPlace } from "../map/place.js";
import {
  afterSteps,
  atCenter,
  CENTER_SLACK_UNITS,
  centerOf,
  countSteps,
  inLine,
  type Steps,
  stepsBetween,
  stepTowards,
} from "../map/steps.js";
import { type Cell, distance, GRID_SIZE, lerp, type Point, samePlace } from "../math/geometry.js";
import { gaitOf, keepUntil, type Motion, standpoint } from "./motion.js";
import { failure, type Result } from "./reasons.js";
import { timeCorners } from "./timing.js";
import {
  indexAfter,
  lastWaypoint,
  nextWaypoint,
  ROUNDING_SLACK,
  type Track,
  type Waypoint,
  waypointAt,
} from "./track.js";

// With steps, a track turns and ends only on centres, and a step that has begun is finished.

/** The centre that the track is on at `tick`, or is stepping to. */
export function stepEndAt(track: Track, tick: number): Point {
  const here = waypointAt(track, tick, 0);
  if (atCenter(here)) return centerOf(here);
  let index = Math.min(indexAfter(track, tick), track.length - 1);
  while (index < track.length - 1 && !atCenter(track[index])) index++;
  const corner = centerOf(track[index]);
  const wholeSteps = Math.floor(stepsBetween(here, corner) + CENTER_SLACK_UNITS / GRID_SIZE);
  return afterSteps(corner, stepTowards(corner, here), wholeSteps);
}

/** The centre that the track is on at `tick`, or is stepping from. */
export function stepStartAt(track: Track, tick: number): Point {
  const [here, end] = [waypointAt(track, tick, 0), stepEndAt(track, tick)];
  return atCenter(here) ? end : afterSteps(end, stepTowards(end, here));
}

/** Where a route that takes over at `tick` is planned from. */
export function outsetAt(ground: Ground, motion: Motion, tick: number): Point {
  return ground.steps ? stepEndAt(motion.track, tick) : standpoint(ground, motion, tick);
}

/** The corners to walk from `start`: the end of the step under way, then those asked for, with one leg for each line. */
export function stepCorners(
  ground: Ground,
  { track }: Motion,
  start: Waypoint,
  asked: readonly Point[],
): Result<{ readonly corners: Point[] }> {
  let from = stepEndAt(track, start.tick);
  const corners = samePlace(start, from) ? [] : [from];
  let step = stepTowards(start, from);
  for (const corner of asked) {
    if (!samePlace(corner, centerOf(corner)) || !inLine(ground.steps as Steps, from, corner))
      return failure("OffGrid");
    if (samePlace(from, corner)) continue;
    if (!canWalk(ground, from, corner)) return failure("ThroughWall");
    const next = stepTowards(from, corner);
    if (samePlace(step, next)) corners.pop();
    corners.push(corner);
    [from, step] = [corner, next];
  }
  return { ok: true, corners };
}

/** Whether a walker at `start` may go straight to a centre. */
export function keepsInLine(steps: Steps, { track }: Motion, start: Waypoint, to: Point): boolean {
  const end = stepEndAt(track, start.tick);
  if (samePlace(end, to)) return true;
  return (
    inLine(steps, end, to) &&
    (samePlace(start, end) || samePlace(stepTowards(start, end), stepTowards(end, to)))
  );
}

/** The track that stops as soon as it may, from `tick` on. */
export function halted(ground: Ground, motion: Motion, now: Waypoint, tick = now.tick): Waypoint[] {
  const kept = keepUntil(ground, motion, now, tick);
  if (!ground.steps) return kept;
  const start = lastWaypoint(kept);
  const end = stepEndAt(motion.track, start.tick);
  if (samePlace(start, end)) return kept;
  const rest =
    motion.speed > 0
      ? timeCorners(start, [end], gaitOf(ground, motion))
      : firstUnitsOf(restOf(motion.track, start), distance(start, end), motion.speed);
  return [...kept, ...rest.slice(1)];
}

/** Where to put someone whose step can no longer be finished. Nothing if it can, or if there are no steps. */
export function placeAfterBlockedStep(
  ground: Ground,
  { track }: Motion,
  now: Waypoint,
  canCross: (cell: Cell) => boolean,
  otherwise?: Point,
): Point | undefined {
  const end = ground.steps && stepEndAt(track, now.tick);
  if (!end || canWalk(ground, now, end)) return undefined;
  return pointBlocked(ground, end)
    ? (nearestPlace(ground, now, canCross) ?? otherwise ?? centerOf(now))
    : end;
}

/** The rest of a track, at its own times, up to the last centre before a wall. */
export function stepsUntilWall(ground: Ground, { track, speed }: Motion, now: Waypoint): Track {
  const rest = restOf(track, now);
  let from = stepEndAt(track, now.tick);
  let units = distance(now, from);
  for (const corner of rest.filter(atCenter).map(centerOf)) {
    const [step, wanted] = [stepTowards(from, corner), stepsBetween(from, corner)];
    const count = countSteps(from, step, wanted, (one, next) => canWalk(ground, one, next));
    units += distance(from, afterSteps(from, step, count));
    if (count < wanted) return firstUnitsOf(rest, units, speed);
    from = corner;
  }
  return rest;
}

/** When the track has gone so far from `start`, or has ended. */
export function tickAfterUnits(track: Track, start: Waypoint, units: number): number {
  let [from, left] = [start, units];
  for (const to of track.slice(indexAfter(track, start.tick))) {
    const legUnits = distance(from, to);
    if (legUnits > 0 && left <= legUnits) return from.tick + (left / legUnits) * (to.tick - from.tick);
    [from, left] = [to, left - legUnits];
  }
  return from.tick;
}

function restOf(track: Track, start: Waypoint): Waypoint[] {
  return [start, ...track.slice(indexAfter(track, start.tick))];
}

/** `units` must end on a centre. */
function firstUnitsOf(track: Track, units: number, speed: number): Waypoint[] {
  const kept = [track[0]];
  let left = units;
  for (const to of track.slice(1)) {
    const from = lastWaypoint(kept);
    if (left <= CENTER_SLACK_UNITS) break;
    const share = left / distance(from, to);
    left -= distance(from, to);
    const tick = Math.max(
      Math.ceil(from.tick + share * (to.tick - from.tick) - ROUNDING_SLACK),
      from.tick + 1,
    );
    const isLast = left <= CENTER_SLACK_UNITS;
    kept.push(isLast ? nextWaypoint(from, centerOf(lerp(from, to, share)), tick, speed, to.effort) : to);
  }
  return kept;
}
