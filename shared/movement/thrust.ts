import type { Blocker } from "../map/grid.js";
import { canWalk } from "../map/line.js";
import { along, length, normalize, type Point } from "../math/geometry.js";
import { type Motion, type Thrust, withChanges } from "./motion.js";
import { MIN_LEG_TICKS } from "./timing.js";
import { lastWaypoint, nextWaypoint, type Waypoint } from "./track.js";

/** How near a thrust gets to the wall that ends it. More than the error of a leg as others see it. */
const WALL_GAP_UNITS = 1 / 8;

export function unfinished(thrust: Thrust | undefined, tick: number): Thrust | undefined {
  return thrust && thrust.endTick > tick ? thrust : undefined;
}

/** The motion that follows `track`, and then what is left of the thrust at the track's last tick. */
export function withThrust(walls: Blocker, motion: Motion, track: Waypoint[], thrust: Thrust): Motion {
  const from = lastWaypoint(track);
  const { velocity } = thrust;
  const wantedTicks = thrust.endTick - from.tick;
  const wanted = along(from, velocity, wantedTicks);
  if (canWalk(walls, from, wanted)) {
    return withChanges(motion, {
      track: [...track, nextWaypoint(from, wanted, thrust.endTick, motion.speed, 0)],
      thrust,
    });
  }

  const unitsPerTick = length(velocity.x, velocity.y);
  const direction = normalize(velocity);
  const units = clearUnits((to) => canWalk(walls, from, to), from, direction, unitsPerTick * wantedTicks);
  const tick = from.tick + Math.max(units / unitsPerTick, MIN_LEG_TICKS);
  const end = nextWaypoint(from, along(from, direction, units), tick, motion.speed, 0);
  // A dash gives control back at the wall. A push keeps it for as long as the game said.
  const endTick = thrust.kind === "dash" ? Math.ceil(tick) : thrust.endTick;
  return withChanges(motion, { track: [...track, end], thrust: { ...thrust, endTick } });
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
