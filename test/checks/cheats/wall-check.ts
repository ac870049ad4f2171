import type { Point } from "../../../shared/math/geometry.js";

// This shares no code with the server's line test, and computes in whole numbers of any size.

const CELL_UNITS = 8;
/** Makes a whole number of every float64 from 2^-12 up. */
const SCALE = 2 ** 64;

/** How one player meets the rows of a map. */
export interface Build {
  /** Half the side of its square body. */
  readonly radius: number;
  /** By a cell's character. One that is left out is a wall. */
  readonly factors: Readonly<Record<string, number>>;
}

const POINT: Build = { radius: 0, factors: { ".": 1 } };

/** Whether a body on the segment has any point in common with the closed square of a wall, or leaves the rows. */
export function touchesWall(
  rows: readonly string[],
  from: Point,
  to: Point,
  { radius, factors } = POINT,
): boolean {
  const [ax, ay, bx, by] = [from.x, from.y, to.x, to.y].map(exact);
  const side = (x: bigint, y: bigint): bigint => (bx - ax) * (y - ay) - (by - ay) * (x - ax);
  const edges = (cell: number): bigint[] => [
    exact(cell * CELL_UNITS) - exact(radius),
    exact((cell + 1) * CELL_UNITS) + exact(radius),
  ];
  for (const row of cellsSpanned(from.y, to.y, radius)) {
    for (const column of cellsSpanned(from.x, to.x, radius)) {
      if (factors[rows[row]?.[column]] > 0) continue;
      const sides = edges(column).flatMap((x) => edges(row).map((y) => side(x, y)));
      if (!sides.every((value) => value > 0n) && !sides.every((value) => value < 0n)) return true;
    }
  }
  return false;
}

function exact(units: number): bigint {
  return BigInt(Math.round(units * SCALE));
}

function cellsSpanned(a: number, b: number, radius: number): number[] {
  const first = Math.ceil((Math.min(a, b) - radius) / CELL_UNITS) - 1;
  return Array.from(
    { length: Math.floor((Math.max(a, b) + radius) / CELL_UNITS) - first + 1 },
    (_, index) => first + index,
  );
}
