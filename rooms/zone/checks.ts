import { inspect } from "node:util";
import type { Ground } from "../../shared/map/ground.js";
import { pointBlocked } from "../../shared/map/line.js";
import { GRID_SIZE, isFinitePoint, length, type Point } from "../../shared/math/geometry.js";
import type { DashRule } from "../../shared/movement/motion.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { DashOptions, FollowOptions } from "./actor.js";

// What a game passes in is checked here, before anything changes.

/** The side of the largest map. */
const MAX_DISTANCE_UNITS = 4096 * GRID_SIZE;
const MAX_DURATION_MS = 24 * 3600 * 1000;
const MAX_ROOT_MS = 3650 * MAX_DURATION_MS;

export function checkSpeed(unitsPerSecond: number): void {
  if (!(Number.isFinite(unitsPerSecond) && unitsPerSecond >= 0)) {
    throw new RangeError(
      `a speed must be a finite number of units a second, 0 or more; got ${unitsPerSecond}`,
    );
  }
}

export function checkStandable(ground: Ground, point: Point): void {
  if (!isFinitePoint(point))
    throw new RangeError(`nobody can stand at ${shown(point)}: x and y must be finite numbers`);
  if (!pointBlocked(ground, point)) return;
  const who = ground.radius > 0 ? `no body of radius ${ground.radius}` : "nobody";
  throw new RangeError(`${who} can stand at (${point.x}, ${point.y}): it is in or on a wall, or off the map`);
}

export function checkCircle(point: Point, radius: number): void {
  if (isFinitePoint(point) && radius >= 0) return;
  throw new RangeError(
    `near() needs a finite point and a radius of 0 or more; got (${point.x}, ${point.y}) and ${radius}`,
  );
}

export function checkBetween(what: string, value: number, least: number, most: number): void {
  if (typeof value === "number" && value >= least && value <= most) return;
  throw new RangeError(`${what} must be a number from ${least} to ${most}; got ${value}`);
}

export function dashRuleOf({ distance, durationMs, cooldownMs }: DashOptions): DashRule {
  checkBetween("a dash's distance", distance, 0, MAX_DISTANCE_UNITS);
  checkBetween("a dash's cooldownMs", cooldownMs, 0, MAX_DURATION_MS);
  return {
    distance,
    durationTicks: ticksOf("a dash's durationMs", durationMs),
    cooldownTicks: Math.ceil(cooldownMs / TICK_MS),
  };
}

export function followOptionsOf(options: FollowOptions, defaultRange: number): Required<FollowOptions> {
  if (typeof options !== "object" || options === null)
    throw new TypeError(`follow()'s options must be an object such as { range: 12 }; got ${options}`);
  const { range = defaultRange, giveUpDistance = Infinity, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown) throw new TypeError(`follow() has no option "${unknown}": it takes range and giveUpDistance`);
  checkBetween("follow()'s range", range, 0, MAX_DISTANCE_UNITS);
  checkBetween("follow()'s giveUpDistance", giveUpDistance, range, Infinity);
  return { range, giveUpDistance };
}

/** Returns the push's ticks. */
export function checkPush(offset: Point, durationMs: number): number {
  checkBetween(
    `the length of a push by ${shown(offset)}`,
    isFinitePoint(offset) ? length(offset.x, offset.y) : Number.NaN,
    0,
    MAX_DISTANCE_UNITS,
  );
  return ticksOf("a push's durationMs", durationMs);
}

export function rootTicksOf(durationMs: number): number {
  checkBetween("a root's durationMs", durationMs, 0, MAX_ROOT_MS);
  return Math.ceil(durationMs / TICK_MS);
}

/** To the nearest whole tick, and at least one. */
function ticksOf(what: string, durationMs: number): number {
  checkBetween(what, durationMs, 0, MAX_DURATION_MS);
  return Math.max(1, Math.round(durationMs / TICK_MS));
}

/** A text has quotes, or it would look like the number that it should be. */
function shown({ x, y }: Point): string {
  return `(${inspect(x)}, ${inspect(y)})`;
}
