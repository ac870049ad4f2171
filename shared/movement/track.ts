import type { Blocker } from "../map/grid.js";
import { lineBlocked } from "../map/line.js";
import { directionOf, distance, GRID_SIZE, lerp, type Point } from "../math/geometry.js";
import { TICK_SECONDS } from "../time/ticks.js";
import { DEFAULT_LIMITS } from "./validator.js";

/** A place in units, the tick at which an entity is there, and the allowance that it then has left. */
export interface Waypoint extends Point {
  readonly tick: number;
  /** Units that it may still travel beyond its speed. */
  readonly allowance: number;
  /** What each unit of the leg that ends here is charged, if not 1: more in a swamp, less in a sprint, 0 in a dash. */
  readonly effort?: number;
  /** Only the speed changes here, at a border of terrain. The line goes straight on. */
  readonly split?: boolean;
}

/**
 * Everything that an entity is going to do, as a function of time: it goes straight from each
 * waypoint to the next and stays on the last. Never empty. It turns only on whole ticks, so the
 * straight line between its positions on two successive ticks is the path that it really took.
 */
export type Track = readonly Waypoint[];

const ALLOWANCE_SECONDS = 0.5;
/** Keeps rounding from costing a whole tick, or from overdrawing an empty allowance. */
export const ROUNDING_SLACK = 1e-9;
/** A leg this short has no direction to speak of. */
export const STANDING_UNITS = 1e-6;

export function allowanceCap(speed: number): number {
  return speed * ALLOWANCE_SECONDS + DEFAULT_LIMITS.toleranceCells * GRID_SIZE;
}

/** Going faster than `speed` draws on the allowance, and only going slower refills it. */
export function nextWaypoint(from: Waypoint, to: Point, tick: number, speed: number, effort = 1): Waypoint {
  const unused = speed * TICK_SECONDS * (tick - from.tick) - distance(from, to) * effort;
  const allowance = Math.min(allowanceCap(speed), from.allowance + unused);
  return effort === 1 ? { x: to.x, y: to.y, tick, allowance } : { x: to.x, y: to.y, tick, allowance, effort };
}

/** Not a spread, since V8 gives each spread that gains a field a hidden class of its own, which slows all who read it. */
export function withSplit({ x, y, tick, allowance, effort }: Waypoint, split: boolean): Waypoint {
  return { x, y, tick, allowance, effort, split };
}

/** The index of the first waypoint after `tick`, or the track's length. */
export function indexAfter(track: Track, tick: number): number {
  let low = 0;
  let high = track.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (track[middle].tick <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function waypointAt(track: Track, tick: number, speed: number): Waypoint {
  const index = indexAfter(track, tick);
  if (index === 0) return { ...track[0], tick };
  const from = track[index - 1];
  if (from.tick === tick) return from;
  if (index === track.length) return nextWaypoint(from, from, tick, speed);
  const to = track[index];
  return nextWaypoint(
    from,
    lerp(from, to, (tick - from.tick) / (to.tick - from.tick)),
    tick,
    speed,
    to.effort,
  );
}

export function lastWaypoint(track: Track): Waypoint {
  return track[track.length - 1];
}

/** The speed of its fastest leg. */
export function topUnitsPerTick(track: Track): number {
  let top = 0;
  for (let index = 1; index < track.length; index++) {
    const units = distance(track[index - 1], track[index]);
    if (units > 0) top = Math.max(top, units / (track[index].tick - track[index - 1].tick));
  }
  return top;
}

export function crossesWall(blocker: Blocker, track: Track): boolean {
  return track.some(
    (to, index) =>
      index > 0 && (lineBlocked(blocker, track[index - 1], to) || blocker.sides?.stop(track[index - 1], to)),
  );
}

/** The waypoints after `tick` at which the track turns or ends. */
export function cornersAfter(track: Track, tick: number): Waypoint[] {
  return track.slice(indexAfter(track, tick)).filter(({ split }) => !split);
}

/** The direction of the latest leg that has begun by `tick` and has a length. */
export function headingAt(track: Track, tick: number): Point | undefined {
  for (let index = Math.min(indexAfter(track, tick), track.length - 1); index > 0; index--) {
    if (distance(track[index - 1], track[index]) > STANDING_UNITS)
      return directionOf(track[index - 1], track[index]);
  }
  return undefined;
}
