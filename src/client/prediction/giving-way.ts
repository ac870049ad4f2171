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

/** For how long to wait for whoever is at `next`. In a jam those at the back have to give way too, but later. */
export function patienceTicks(holders: Holders, { x, y, tick }: Waypoint, next: Point): number {
  const { withoutRightOfWay, otherwise } = PATIENCE_TICKS;
  const random = seededRandom(tick * 31 + x * 7919 + y * 104_729);
  return (hasRightOfWay(holders, next, { x, y }) ? withoutRightOfWay : otherwise) * (1 + random());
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

function hasRightOfWay(holders: Holders, at: Point, into: Point): boolean {
  const facing = holders.facingOfWaiterAt(at);
  return (
    facing !== undefined && dot(facing, directionOf(at, into)) > FACING_COSINE && 2 * facing.x + facing.y < 0
  );
}
