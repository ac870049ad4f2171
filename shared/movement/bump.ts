import type { Blocker } from "../map/grid.js";
import type { Ground } from "../map/ground.js";
import { type HeldTest, heldWalls } from "../map/held-cells.js";
import { lineBlocked } from "../map/line.js";
import { afterSteps, stepsBetween, stepTowards } from "../map/steps.js";
import { along, type Cell, cellOf, directionOf, distance, type Point, samePlace } from "../math/geometry.js";
import { clearUnits, unfinished } from "./dash-or-push.js";
import { type Motion, withChanges } from "./motion.js";
import { outsetAt } from "./stepping.js";
import { indexAfter, lastWaypoint, nextWaypoint, type Waypoint } from "./track.js";

/** A move that has met a held cell. */
export interface Bump {
  /** Where it ends. */
  readonly at: Point;
  readonly held: Cell;
  /** The cell that it was about to enter. A diagonal step is also stopped by the two beside it. */
  readonly ahead: Cell;
}

/** For a straight move. With steps, both ends are centres. */
export function bumpOf(ground: Ground, isHeld: HeldTest, from: Point, to: Point): Bump | undefined {
  return ground.steps ? stepBump(isHeld, from, to) : freeBump(ground, isHeld, from, to);
}

/** The first tick, from `fromTick` on and before `untilTick`, in which the motion meets a held cell. */
export function firstBump(
  ground: Ground,
  isHeld: HeldTest,
  motion: Motion,
  fromTick: number,
  untilTick: number,
): (Bump & { readonly tick: number }) | undefined {
  let from = outsetAt(ground, motion, fromTick);
  for (let tick = fromTick; tick < Math.min(untilTick, lastWaypoint(motion.track).tick); tick++) {
    const to = outsetAt(ground, motion, tick + 1);
    const bump = bumpOf(ground, isHeld, from, to);
    if (bump) return { ...bump, tick };
    from = to;
  }
  return undefined;
}

/** As `firstBump`, but leg by leg and with no tick, so `untilTick` may be far off or between two ticks. */
export function bumpAhead(
  ground: Ground,
  isHeld: HeldTest,
  motion: Motion,
  fromTick: number,
  untilTick: number,
): Bump | undefined {
  const turns = motion.track.map(({ tick }) => tick).filter((tick) => tick > fromTick && tick < untilTick);
  let from = outsetAt(ground, motion, fromTick);
  for (const tick of [...turns, untilTick]) {
    const to = outsetAt(ground, motion, tick);
    const bump = bumpOf(ground, isHeld, from, to);
    if (bump) return bump;
    from = to;
  }
  return undefined;
}

/** The motion that follows `kept`, and ends at the bump within the next tick. A push keeps control as long as the game said. */
export function cutShort(motion: Motion, kept: Waypoint[], { at }: Bump): Motion {
  const from = lastWaypoint(kept);
  const effort = motion.track[indexAfter(motion.track, from.tick)]?.effort;
  const track = samePlace(from, at)
    ? kept
    : [...kept, nextWaypoint(from, at, from.tick + 1, motion.speed, effort)];
  const latest = unfinished(motion.earlierDashOrPush, from.tick) ?? unfinished(motion.dashOrPush, from.tick);
  const present = latest && latest.startTick <= from.tick ? latest : undefined;
  const dashOrPush = present?.kind === "dash" ? { ...present, endTick: from.tick + 1 } : present;
  return withChanges(motion, { track, dashOrPush, earlierDashOrPush: undefined });
}

function stepBump(isHeld: HeldTest, from: Point, to: Point): Bump | undefined {
  const step = stepTowards(from, to);
  const isDiagonal = step.x !== 0 && step.y !== 0;
  let { x, y } = cellOf(from);
  for (let count = 0; count < stepsBetween(from, to); count++, x += step.x, y += step.y) {
    const ahead = { x: x + step.x, y: y + step.y };
    const cells = isDiagonal ? [ahead, { x: ahead.x, y }, { x, y: ahead.y }] : [ahead];
    const held = cells.find((cell) => isHeld(cell.x, cell.y));
    if (held) return { at: afterSteps(from, step, count), held, ahead };
  }
  return undefined;
}

function freeBump({ bodyRadius }: Ground, isHeld: HeldTest, from: Point, to: Point): Bump | undefined {
  const walls = heldWalls(isHeld, bodyRadius, from, to);
  // The line test ends at the first cell that it finds touched, so that is the last one noted.
  let held = cellOf(to);
  const noting: Blocker = {
    bodyRadius,
    blocked(x, y) {
      if (!walls.blocked(x, y)) return false;
      held = { x, y };
      return true;
    },
  };
  if (samePlace(from, to) || !lineBlocked(noting, from, to)) return undefined;
  const direction = directionOf(from, to);
  const units = clearUnits((end) => !lineBlocked(walls, from, end), from, direction, distance(from, to));
  return { at: along(from, direction, units), held, ahead: held };
}
