import type { Ground, Stretch } from "../map/ground.js";
import { distance, lerp, type Point } from "../math/geometry.js";
import { TICK_SECONDS } from "../time/ticks.js";
import {
  allowanceCap,
  lastWaypoint,
  nextWaypoint,
  ROUNDING_SLACK,
  type Waypoint,
  withSplit,
} from "./track.js";

/** The share of its speed that a planned route leaves unused until the allowance is full again. */
const REFILL_SHARE = 0.05;
/** Large ticks have few bits left for fractions, and a leg must end after it starts. */
export const MIN_LEG_TICKS = 2 ** -20;
/** A century. At a speed near 0, a longer walk's ticks would not be whole numbers, or not finite. */
const MAX_WALK_TICKS = 2 ** 36;

/** What decides how long a walk takes. */
export interface Gait {
  readonly ground: Ground;
  /** Units a second on plain ground at a pace of 1. */
  readonly speed: number;
  readonly pace: number;
}

/**
 * Adds the straight walk to `to` that ends at `tick`. Over terrain it goes as much faster and slower as the
 * factors say, so that time saved on a road cannot be spent in a swamp.
 */
export function addLeg(track: Waypoint[], to: Point, tick: number, { ground, speed, pace }: Gait): void {
  const from = lastWaypoint(track);
  const stretches = ground.uniform ? undefined : ground.stretches(from, to);
  if (stretches && stretches.length > 1) addSplitLeg(track, to, tick, stretches, speed, pace);
  else track.push(nextWaypoint(from, to, tick, speed, 1 / (pace * (stretches?.[0]?.factor ?? 1))));
}

/** Adds a leg at exactly full speed. It may end between two ticks, so nothing can follow it but a wait. */
export function addLastLeg(track: Waypoint[], to: Point, gait: Gait): void {
  const from = lastWaypoint(track);
  const { ground, speed, pace } = gait;
  const ticks = ticksFor(ground.cost(from, to), speed * pace * TICK_SECONDS);
  const tick = from.tick + Math.max(ticks, MIN_LEG_TICKS, from.tick * Number.EPSILON);
  // Working the allowance out would round it, although such a leg neither draws on it nor refills it.
  if (ground.uniform && pace === 1) track.push({ x: to.x, y: to.y, tick, allowance: from.allowance });
  else addLeg(track, to, tick, gait);
}

/**
 * The track from `start` through `corners` at full speed, each corner on the first whole tick possible.
 * The last leg is slower if it would end before `endTick`.
 */
export function timeCorners(start: Waypoint, corners: readonly Point[], gait: Gait, endTick = 0): Waypoint[] {
  const { ground, speed, pace } = gait;
  const unitsPerTick = speed * TICK_SECONDS;
  const owed = allowanceCap(speed) - start.allowance;
  const track = [start];
  let walked = 0;
  for (let index = 0; index < corners.length; index++) {
    const corner = corners[index];
    const previous = lastWaypoint(track);
    const charge = ground.cost(previous, corner) / pace;
    walked += charge;
    // Rounding the running total, not each leg, loses under one tick on the whole route.
    const ticks = Math.ceil(
      ticksFor(walked + Math.min(owed, walked * REFILL_SHARE), unitsPerTick) - ROUNDING_SLACK,
    );
    let tick = Math.max(start.tick + ticks, previous.tick + 1);
    const allowance = previous.allowance + (unitsPerTick * (tick - previous.tick) - charge);
    if (allowance < -ROUNDING_SLACK) tick += Math.ceil(ticksFor(-allowance, unitsPerTick));
    addLeg(track, corner, index === corners.length - 1 ? Math.max(tick, endTick) : tick, gait);
  }
  return track;
}

/** The same, but the last corner is reached as soon as can be, as a MoveReq's goal is. */
export function timeRoute(start: Waypoint, corners: readonly Point[], gait: Gait): Waypoint[] {
  const track = timeCorners(start, corners.slice(0, -1), gait);
  if (corners.length > 0) addLastLeg(track, corners[corners.length - 1], gait);
  return track;
}

function ticksFor(units: number, unitsPerTick: number): number {
  return units > 0 ? Math.min(units / unitsPerTick, MAX_WALK_TICKS) : 0;
}

/** Waypoints lie on whole ticks, so each border gets one on the tick before it is crossed and one on the tick after. */
function addSplitLeg(
  track: Waypoint[],
  to: Point,
  endTick: number,
  stretches: readonly Stretch[],
  speed: number,
  pace: number,
): void {
  const from = lastWaypoint(track);
  const totalUnits = distance(from, to);
  const totalCost = stretches.reduce((sum, { units, factor }) => sum + units / factor, 0);
  const costPerTick = totalCost / (endTick - from.tick);
  const addWaypoint = (at: Point, tick: number): Waypoint => {
    const previous = lastWaypoint(track);
    const units = distance(previous, at);
    const effort = units > 0 ? (costPerTick * (tick - previous.tick)) / (pace * units) : 1;
    return nextWaypoint(previous, at, tick, speed, effort);
  };

  let unitsBefore = 0;
  let costBefore = 0;
  for (const [index, { units, factor }] of stretches.entries()) {
    const costAfter = costBefore + units / factor;
    const first = Math.ceil(costBefore / costPerTick);
    const last = Math.floor(costAfter / costPerTick);
    for (const ticks of index === stretches.length - 1 ? [first] : [first, last]) {
      const tick = from.tick + ticks;
      if (first > last || tick <= lastWaypoint(track).tick || endTick - tick < MIN_LEG_TICKS) continue;
      const walked = unitsBefore + (ticks * costPerTick - costBefore) * factor;
      track.push(withSplit(addWaypoint(lerp(from, to, walked / totalUnits), tick), true));
    }
    unitsBefore += units;
    costBefore = costAfter;
  }
  track.push(addWaypoint(to, endTick));
}
