import { type Cell, cellCenter, cellOf, distance, type Point } from "../math/geometry.js";
import type { Blocker } from "./grid.js";
import { SIDES, type Sides } from "./sides.js";

/** More than twice the width of any map. */
const KEYS_PER_ROW = 2 ** 18;

/**
 * The free cell closest to a position, searching outwards only through blocked cells for which
 * `canCross` holds. That keeps whoever a door closes on from being pushed through another wall, or up a ledge.
 */
export function nearestFreeCell(
  blocker: Blocker & { readonly sides?: Sides },
  point: Point,
  canCross: (cell: Cell) => boolean,
): Cell | undefined {
  const away = (cell: Cell): number => distance(point, cellCenter(cell.x, cell.y));
  const start = cellOf(point);
  const keyOf = ({ x, y }: Cell): number => (y - start.y) * KEYS_PER_ROW + (x - start.x);
  // A ring's neighbours lie in the ring before or the one after, so crossing a sea takes little memory.
  let before = new Set<number>();
  // Only these can be come back to from further away.
  const atLedges = new Set<number>();
  const waysFrom = (cell: Cell): Cell[] => {
    const beside = cellsBeside(cell, blocker.sides);
    if (beside.length < SIDES.length) atLedges.add(keyOf(cell));
    return beside;
  };
  for (let ring = [start]; ring.length > 0; ) {
    const free = ring.filter(({ x, y }) => !blocker.blocked(x, y));
    if (free.length > 0) return free.reduce((best, cell) => (away(cell) < away(best) ? cell : best));
    const seen = before;
    before = new Set(ring.map(keyOf));
    ring = ring
      .filter(canCross)
      .flatMap(waysFrom)
      .filter((cell) => !atLedges.has(keyOf(cell)) && !seen.has(keyOf(cell)) && seen.add(keyOf(cell)));
  }
  return undefined;
}

/** Those that no closed side keeps it from. */
export function cellsBeside({ x, y }: Cell, sides: Sides | undefined): Cell[] {
  const cells = [
    { x, y: y - 1 },
    { x: x - 1, y },
    { x: x + 1, y },
    { x, y: y + 1 },
  ];
  return sides ? cells.filter((cell) => !sides.stop(cellCenter(x, y), cellCenter(cell.x, cell.y))) : cells;
}
