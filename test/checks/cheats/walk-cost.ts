import type { Point } from "../../../shared/math/geometry.js";

// This shares no code with the server's timing.

const CELL_UNITS = 8;
/** Rounding cannot say on which side of a border a line this near to it runs. */
const BORDER_UNITS = 1e-9;

/** The distance on plain ground that takes as long as the segment. Along a border, the faster side counts. */
export function walkCost(factorAt: (column: number, row: number) => number, from: Point, to: Point): number {
  const shares = [0, ...borderShares(from.x, to.x), ...borderShares(from.y, to.y), 1].sort((a, b) => a - b);
  let cost = 0;
  for (let index = 1; index < shares.length; index++) {
    const middle = (shares[index - 1] + shares[index]) / 2;
    const factors = cellsAt(from.x + (to.x - from.x) * middle).flatMap((column) =>
      cellsAt(from.y + (to.y - from.y) * middle).map((row) => factorAt(column, row)),
    );
    cost += (shares[index] - shares[index - 1]) / Math.max(...factors);
  }
  return cost * Math.hypot(to.x - from.x, to.y - from.y);
}

function borderShares(from: number, to: number): number[] {
  const shares: number[] = [];
  const first = Math.floor(Math.min(from, to) / CELL_UNITS) + 1;
  for (let border = first * CELL_UNITS; border < Math.max(from, to); border += CELL_UNITS)
    shares.push((border - from) / (to - from));
  return shares;
}

function cellsAt(units: number): number[] {
  return [units - BORDER_UNITS, units + BORDER_UNITS].map((side) => Math.floor(side / CELL_UNITS));
}
