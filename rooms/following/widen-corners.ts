import { along, directionOf, distance, normalize, type Point } from "../../shared/math/geometry.js";
import type { Navigator } from "./navigator.js";

const NARROWEST_UNITS = 2;
/** How much longer a wide corner may take than the tight one, beyond what its length explains. */
const MAX_EXTRA_COST = 1.1;

/** Moves each corner away from the wall that it rounds, by `share` of the room that there is, up to `widthUnits`. */
export function widenCorners(
  navigator: Navigator,
  from: Point,
  corners: Point[],
  widthUnits: number,
  share: number,
): Point[] {
  const { ground } = navigator;
  const costPerUnit = (a: Point, b: Point, c: Point): number =>
    (ground.cost(a, b) + ground.cost(b, c)) / (distance(a, b) + distance(b, c));
  for (let index = 0; index < corners.length - 1; index++) {
    const before = index > 0 ? corners[index - 1] : from;
    const corner = corners[index];
    const after = corners[index + 1];
    const incoming = directionOf(before, corner);
    const outgoing = directionOf(corner, after);
    const outwards = normalize({ x: incoming.x - outgoing.x, y: incoming.y - outgoing.y });
    // A short route is not worth a wide swing.
    const widest = Math.min(widthUnits, (distance(before, corner) + distance(corner, after)) / 3);
    for (let width = widest; width >= NARROWEST_UNITS; width /= 2) {
      const wide = along(corner, outwards, width * share);
      if (!navigator.fits(wide) || !navigator.canWalk(before, wide) || !navigator.canWalk(wide, after))
        continue;
      if (
        !ground.uniform &&
        costPerUnit(before, wide, after) > costPerUnit(before, corner, after) * MAX_EXTRA_COST
      )
        continue;
      corners[index] = wide;
      break;
    }
  }
  return corners;
}
