import type { Point } from "../../../shared/math/geometry.js";

// This shares no code with the server's line test, and computes in whole numbers of any size.

const CELL_UNITS = 8;
/** Makes a whole number of every float64 from 2^-12 up. */
const SCALE = 2 ** 64;

/** Whether the segment has any point in common with the closed square of a `#` cell, or leaves the rows. */
export function touchesWall(rows: readonly string[], from: Point, to: Point): boolean {
  const [ax, ay, bx, by] = [from.x, from.y, to.x, to.y].map(exact);
  const side = (column: number, row: number): bigint =>
    (bx - ax) * (exact(row * CELL_UNITS) - ay) - (by - ay) * (exact(column * CELL_UNITS) - ax);
  for (const row of cellsSpanned(from.y, to.y)) {
    for (const column of cellsSpanned(from.x, to.x)) {
      if (rows[row]?.[column] === ".") continue;
      const sides = [
        side(column, row),
        side(column + 1, row),
        side(column, row + 1),
        side(column + 1, row + 1),
      ];
      if (!sides.every((value) => value > 0n) && !sides.every((value) => value < 0n)) return true;
    }
  }
  return false;
}

function exact(units: number): bigint {
  return BigInt(Math.round(units * SCALE));
}

function cellsSpanned(a: number, b: number): number[] {
  const first = Math.ceil(Math.min(a, b) / CELL_UNITS) - 1;
  return Array.from(
    { length: Math.floor(Math.max(a, b) / CELL_UNITS) - first + 1 },
    (_, index) => first + index,
  );
}
