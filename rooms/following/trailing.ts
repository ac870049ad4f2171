import { distance, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import type { Follower } from "./follower.js";
import type { Reach } from "./moves.js";
import { newProbe, pointAt } from "./probe.js";
import type { Surroundings } from "./surroundings.js";

/** How many bodies' widths a try lies to one side, and what share of the way it stops short. */
const ASIDES = [0, 0.5, -0.5, 1.1, -1.1, 1.7, -1.7, 2.5, -2.5, 3.3, -3.3];
const SHORTS = [0, 0.12, 0.25, 0.4, 0.55, 0.7];
const MAX_SLANT = 2;
const LEAST_SLANT = 0.3;
const FULL_SLANT_PACK_SIZE = 100;
/** The least loss of ground comes first. */
const TRIES = SHORTS.flatMap((short) => ASIDES.map((aside) => ({ aside, short }))).sort(
  (a, b) => a.short - b.short + (a.aside ** 2 - b.aside ** 2) / 40,
);

const spot = newProbe();

/**
 * For a follower who cannot walk all of a route in one round: its beginning, up to a free spot that is about
 * `reachUnits` along it. A pack is then apart at the end of each round, and backs up before a doorway.
 */
export function trailingRoute(
  follower: Follower,
  around: Surroundings,
  from: Point,
  corners: readonly Point[],
  reachUnits: number,
  reach: Reach,
): Point[] | undefined {
  const { navigator } = around;
  // The bias keeps a crowd from falling into rows.
  const width = Math.max(2 * navigator.ground.radius, GRID_SIZE / 2) * (0.9 + 0.4 * follower.bias);
  const side = (follower.bias * 64) % 1 < 0.5 ? width : -width;
  const mostUnits = Math.min(reachUnits, lengthOf(from, corners));
  // In a crowd each first tries a slant of its own, so that it fans out behind a doorway.
  const slant =
    MAX_SLANT * Math.min(follower.pack.members.length / FULL_SLANT_PACK_SIZE, 1) * ((follower.bias * 8) % 1);
  for (let index = slant > LEAST_SLANT ? -1 : 0; index < TRIES.length; index++) {
    const aside = index < 0 ? slant : TRIES[index].aside;
    const short = index < 0 ? 0 : TRIES[index].short;
    const across = aside * side;
    const units = mostUnits * (1 - short);
    // It has to gain ground, or it might go from side to side for ever.
    if (units < 1.25 * Math.abs(across)) continue;
    let forwards = Math.sqrt(units * units - across * across);
    let passed = 0;
    let base = from;
    for (
      ;
      passed < corners.length - 1 && distance(base, corners[passed]) < forwards;
      base = corners[passed++]
    )
      forwards -= distance(base, corners[passed]);
    const corner = corners[passed];
    const legUnits = distance(base, corner) || 1;
    const aheadX = (corner.x - base.x) / legUnits;
    const aheadY = (corner.y - base.y) / legUnits;
    spot.x = base.x + aheadX * forwards - aheadY * across;
    spot.y = base.y + aheadY * forwards + aheadX * across;
    if (!around.isFree(spot, follower) || (passed === 0 && !reach.includes(spot.x, spot.y))) continue;
    if (passed > 0 && navigator.isDirect(from, spot)) return [pointAt(spot)];
    const isOnRoute = aside === 0 ? navigator.canWalk(base, spot) : navigator.isDirect(base, spot);
    if (isOnRoute) return passed === 0 ? [pointAt(spot)] : [...corners.slice(0, passed), pointAt(spot)];
  }
  return undefined;
}

export function lengthOf(from: Point, corners: readonly Point[]): number {
  let units = 0;
  for (let index = 0; index < corners.length; index++)
    units += distance(index > 0 ? corners[index - 1] : from, corners[index]);
  return units;
}
