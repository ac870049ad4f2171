import { directionOf, distance, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import type { Follower } from "./follower.js";
import type { Allows, Surroundings } from "./surroundings.js";

/** Each try turns this many bodies' widths to a side, and stops this many short. The least loss of ground comes first. */
const TRIES: readonly (readonly [aside: number, short: number])[] = [
  [0, 0], [0.5, 0], [-0.5, 0], [1.1, 0], [-1.1, 0], [0, 0.5], [1.7, 0], [-1.7, 0], [0.7, 0.8], [-0.7, 0.8],
  [0, 1.2], [2.4, 0], [-2.4, 0], [1.5, 1], [-1.5, 1], [3.2, 0], [-3.2, 0], [0.6, 2], [-0.6, 2], [0, 3],
];

/**
 * For a follower who cannot get to the target in time: a free spot about `reachUnits` on the way to the anchor.
 * Everyone is then apart at the same moment, and so on the way there too.
 */
export function trailingPlace(follower: Follower, around: Surroundings, from: Point, reachUnits: number, allows: Allows): Point | undefined {
  const { navigator, anchor: towards } = around;
  const ahead = directionOf(from, towards);
  const units = Math.min(reachUnits, distance(from, towards));
  // The bias keeps a crowd from falling into rows.
  const width = Math.max(2 * navigator.ground.radius, GRID_SIZE / 2) * (0.9 + 0.4 * follower.bias);
  const side = (follower.bias * 64) % 1 < 0.5 ? width : -width;
  for (const [aside, short] of TRIES) {
    const away = units - short * width;
    const across = aside * side;
    if (away < Math.abs(across)) continue;
    const forwards = Math.sqrt(away * away - across * across);
    const place = { x: from.x + ahead.x * forwards - ahead.y * across, y: from.y + ahead.y * forwards + ahead.x * across };
    if (allows(place) && around.isFree(place, follower) && navigator.isDirect(from, place)) return place;
  }
  return undefined;
}
