import type { Blocker } from "../map/grid.js";
import type { Ground } from "../map/ground.js";
import { canWalk } from "../map/line.js";
import { afterSteps, countSteps, type Step } from "../map/steps.js";
import { along, length, normalize, type Point } from "../math/geometry.js";
import { type DashOrPush, type Motion, withChanges } from "./motion.js";
import { MIN_LEG_TICKS } from "./timing.js";
import { lastWaypoint, nextWaypoint, type Waypoint } from "./track.js";

/** How near a dash or push gets to the wall that ends it. More than the error of a leg as others see it. */
const WALL_GAP_UNITS = 1 / 8;

export function unfinished(dashOrPush: DashOrPush | undefined, tick: number): DashOrPush | undefined {
  return dashOrPush && dashOrPush.endTick > tick ? dashOrPush : undefined;
}

/** The motion that follows `track`, and then what is left of the dash or push at the track's last tick. */
export function withDashOrPush(
  walls: Blocker,
  motion: Motion,
  track: Waypoint[],
  dashOrPush: DashOrPush,
): Motion {
  const from = lastWaypoint(track);
  const { velocity } = dashOrPush;
  const wantedTicks = dashOrPush.endTick - from.tick;
  const wanted = along(from, velocity, wantedTicks);
  if (canWalk(walls, from, wanted)) {
    return withChanges(motion, {
      track: [...track, nextWaypoint(from, wanted, dashOrPush.endTick, motion.speed, 0)],
      dashOrPush,
    });
  }

  const unitsPerTick = length(velocity.x, velocity.y);
  const direction = normalize(velocity);
  const units = clearUnits((to) => canWalk(walls, from, to), from, direction, unitsPerTick * wantedTicks);
  const tick = from.tick + Math.max(units / unitsPerTick, MIN_LEG_TICKS);
  const end = nextWaypoint(from, along(from, direction, units), tick, motion.speed, 0);
  // A dash gives control back at the wall. A push keeps it for as long as the game said.
  const endTick = dashOrPush.kind === "dash" ? Math.ceil(tick) : dashOrPush.endTick;
  return withChanges(motion, { track: [...track, end], dashOrPush: { ...dashOrPush, endTick } });
}

/** The same with steps: `track` ends on a centre, from where it goes `count` cells by the end, or up to a wall. */
export function withSteppedDashOrPush(
  ground: Ground,
  motion: Motion,
  track: Waypoint[],
  { kind, startTick, endTick }: Omit<DashOrPush, "velocity">,
  step: Step,
  count: number,
): Motion {
  const from = lastWaypoint(track);
  const ticks = Math.max(endTick - from.tick, 1);
  const free = countSteps(from, step, count, (one, next) => canWalk(ground, one, next));
  const tick = from.tick + Math.max(Math.ceil((ticks * free) / Math.max(count, 1)), 1);
  const end = nextWaypoint(from, afterSteps(from, step, free), tick, motion.speed, 0);
  const velocity = afterSteps({ x: 0, y: 0 }, step, count / ticks);
  const dashOrPush = { kind, startTick, endTick: kind === "dash" ? tick : from.tick + ticks, velocity };
  return withChanges(motion, { track: [...track, end], dashOrPush });
}

/** How far one can go in a direction, up to `mostUnits`, ending a little short of whatever is in the way. */
export function clearUnits(
  canReach: (to: Point) => boolean,
  from: Point,
  direction: Point,
  mostUnits: number,
): number {
  const isClear = (units: number): boolean => canReach(along(from, direction, units));
  if (isClear(mostUnits)) return mostUnits;
  let clear = 0;
  for (let step = mostUnits / 2; step > WALL_GAP_UNITS / 4; step /= 2)
    if (isClear(clear + step)) clear += step;
  const short = clear - WALL_GAP_UNITS;
  return short > 0 && isClear(short) ? short : 0;
}
