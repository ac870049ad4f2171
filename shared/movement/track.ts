import type { Blocker } from "../map/grid.js";
import { lineBlocked } from "../map/line.js";
import { distance, GRID_SIZE, lerp, type Point } from "../math/geometry.js";
import { TICK_SECONDS } from "../time/ticks.js";
import { DEFAULT_LIMITS } from "./validator.js";

/** A place in units, the tick at which an entity is there, and the allowance that it then has left. */
export interface Waypoint extends Point {
  readonly tick: number;
  /** Units that it may still travel beyond its speed. */
  readonly allowance: number;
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
/** The share of its speed that a planned route leaves unused until the allowance is full again. */
const REFILL_SHARE = 0.05;

export function allowanceCap(speed: number): number {
  return speed * ALLOWANCE_SECONDS + DEFAULT_LIMITS.toleranceCells * GRID_SIZE;
}

/** Going faster than `speed` draws on the allowance, and only going slower refills it. */
export function nextWaypoint(from: Waypoint, to: Point, tick: number, speed: number): Waypoint {
  const unused = speed * TICK_SECONDS * (tick - from.tick) - distance(from, to);
  return { x: to.x, y: to.y, tick, allowance: Math.min(allowanceCap(speed), from.allowance + unused) };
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
  return nextWaypoint(from, lerp(from, to, (tick - from.tick) / (to.tick - from.tick)), tick, speed);
}

export function lastWaypoint(track: Track): Waypoint {
  return track[track.length - 1];
}

export function crossesWall(blocker: Blocker, track: Track): boolean {
  return track.some((waypoint, index) => index > 0 && lineBlocked(blocker, track[index - 1], waypoint));
}

/** The track from `start` through `corners` at full speed, each corner on the first whole tick possible. */
export function timeCorners(start: Waypoint, corners: readonly Point[], speed: number): Waypoint[] {
  const unitsPerTick = speed * TICK_SECONDS;
  const owed = allowanceCap(speed) - start.allowance;
  const track = [start];
  let walked = 0;
  for (const corner of corners) {
    const previous = lastWaypoint(track);
    walked += distance(previous, corner);
    // Rounding the running total, not each leg, loses under one tick on the whole route.
    const ticks = Math.ceil((walked + Math.min(owed, walked * REFILL_SHARE)) / unitsPerTick - ROUNDING_SLACK);
    let next = nextWaypoint(previous, corner, Math.max(start.tick + ticks, previous.tick + 1), speed);
    if (next.allowance < -ROUNDING_SLACK) {
      next = nextWaypoint(previous, corner, next.tick + Math.ceil(-next.allowance / unitsPerTick), speed);
    }
    track.push(next);
  }
  return track;
}
