import type { Ground } from "../../../shared/map/ground.js";
import { canWalk } from "../../../shared/map/line.js";
import { afterSteps, nearestStep, stepTowards } from "../../../shared/map/steps.js";
import { cellOf, directionOf, dot, type Point, samePlace } from "../../../shared/math/geometry.js";
import { seededRandom } from "../../../shared/math/random.js";
import type { Waypoint } from "../../../shared/movement/track.js";
import { type CellRectangle, entersAny } from "../../../shared/pathfinding/avoid.js";
import type { Holders } from "./holders.js";

// Where players with steps block each other, those going north or west have the right of way. The others back off.

/** Each wait is between one and two times this long. */
const PATIENCE_TICKS = { withoutRightOfWay: 6, otherwise: 40 };
const MAX_QUEUE = 4;
const FACING_COSINE = 0.5;

/** The same route, a step shorter if it would end right in front of someone who has the right of way. */
export function leavingRoom(
  holders: Holders,
  from: Point,
  corners: readonly Point[],
  next: Point,
): readonly Point[] {
  const [before, last] = [corners.at(-2) ?? from, corners[corners.length - 1]];
  if (samePlace(before, last) || !hasRightOfWay(holders, next, last)) return corners;
  return [...corners.slice(0, -1), afterSteps(last, stepTowards(last, before))];
}

/** For how long to wait for whoever is at `next`. Any jam is loosened in the end. */
export function patienceTicks(holders: Holders, { x, y, tick }: Waypoint, next: Point): number {
  const { withoutRightOfWay, otherwise } = PATIENCE_TICKS;
  const random = seededRandom(tick * 31 + x * 7919 + y * 104_729);
  return (queueMustYield(holders, { x, y }, next) ? withoutRightOfWay : otherwise) * (1 + random());
}

/** A free centre to the side or behind, from which there is a way back. None unless a player waits at `next`. */
export function placeAside(
  ground: Ground,
  holders: Holders,
  avoid: readonly CellRectangle[],
  from: Point,
  next: Point,
): Point | undefined {
  if (!holders.facingOfWaiterAt(next)) return undefined;
  const { x, y } = nearestStep(4, directionOf(from, next));
  const isFree = (to: Point): boolean =>
    canWalk(ground, from, to) &&
    canWalk(ground, to, from) &&
    !holders.isHeld(cellOf(to).x, cellOf(to).y) &&
    !entersAny(avoid, to, to);
  const steps = [
    { x: -y, y: x },
    { x: y, y: -x },
    { x: -x, y: -y },
  ];
  return steps.map((step) => afterSteps(from, step)).find(isFree);
}

/** Whether the queue ahead ends at someone who has the right of way. Its head may have nowhere to back off to. */
function queueMustYield(holders: Holders, from: Point, next: Point, placesLeft = MAX_QUEUE): boolean {
  if (hasRightOfWay(holders, next, from)) return true;
  const facing = holders.facingOfWaiterAt(next);
  const beyond = facing && afterSteps(next, nearestStep(8, facing));
  return (
    !!beyond &&
    placesLeft > 0 &&
    !samePlace(beyond, from) &&
    queueMustYield(holders, next, beyond, placesLeft - 1)
  );
}

function hasRightOfWay(holders: Holders, at: Point, into: Point): boolean {
  const facing = holders.facingOfWaiterAt(at);
  return (
    facing !== undefined && dot(facing, directionOf(at, into)) > FACING_COSINE && 2 * facing.x + facing.y < 0
  );
}
