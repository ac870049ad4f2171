/** A position in logical units. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

/** A grid cell: whole numbers, each step being `GRID_SIZE` units. */
export interface Cell {
  readonly x: number;
  readonly y: number;
}

/** Units along one side of a cell. */
export const GRID_SIZE = 8;

export function cellOf(point: Point): Cell {
  // Adding 0 turns -0 into 0, so that equal cells compare and print alike.
  return { x: Math.floor(point.x / GRID_SIZE) + 0, y: Math.floor(point.y / GRID_SIZE) + 0 };
}

export function cellCenter(cellX: number, cellY: number): Point {
  return { x: (cellX + 0.5) * GRID_SIZE, y: (cellY + 0.5) * GRID_SIZE };
}

/** Not `Math.hypot`: that is slower, and engines may round it differently, which would break replay. */
export function length(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}

export function distance(a: Point, b: Point): number {
  return length(b.x - a.x, b.y - a.y);
}

/** The zero vector stays zero. */
export function normalize(vector: Point): Point {
  const size = length(vector.x, vector.y);
  return size > 0 ? { x: vector.x / size, y: vector.y / size } : { x: 0, y: 0 };
}

/** None for the zero vector, or one that is not finite. Scaled first: the squares of extreme numbers give a wrong length. */
export function unitVector({ x, y }: Point): Point | undefined {
  const scale = Math.max(Math.abs(x), Math.abs(y));
  return isFinitePoint({ x, y }) && scale > 0 ? normalize({ x: x / scale, y: y / scale }) : undefined;
}

/** The unit vector from one point towards another; zero if they are the same. */
export function directionOf(from: Point, to: Point): Point {
  return normalize({ x: to.x - from.x, y: to.y - from.y });
}

export function along(from: Point, direction: Point, units: number): Point {
  return { x: from.x + direction.x * units, y: from.y + direction.y * units };
}

export function dot(a: Point, b: Point): number {
  return a.x * b.x + a.y * b.y;
}

export function lerp(from: Point, to: Point, fraction: number): Point {
  if (fraction >= 1) return { x: to.x, y: to.y };
  return { x: from.x + (to.x - from.x) * fraction, y: from.y + (to.y - from.y) * fraction };
}

export function isFinitePoint(point: Point): boolean {
  return Number.isFinite(point.x) && Number.isFinite(point.y);
}

export function samePlace(a: Point | Cell, b: Point | Cell): boolean {
  return a.x === b.x && a.y === b.y;
}

/** The cells that a segment passes through, in order, both ends included. An exact corner is cut. */
export function cellsAlong(from: Point, to: Point): Cell[] {
  const last = cellOf(to);
  const [stepX, stepY] = [Math.sign(to.x - from.x), Math.sign(to.y - from.y)];
  const cells = [cellOf(from)];
  for (let { x, y } = cells[0]; x !== last.x || y !== last.y; ) {
    // The share of the segment at which it leaves the cell on each axis.
    const leaveX = x === last.x ? 2 : ((x + Math.max(stepX, 0)) * GRID_SIZE - from.x) / (to.x - from.x);
    const leaveY = y === last.y ? 2 : ((y + Math.max(stepY, 0)) * GRID_SIZE - from.y) / (to.y - from.y);
    if (leaveX <= leaveY + 1e-9) x += stepX;
    if (leaveY <= leaveX + 1e-9) y += stepY;
    cells.push({ x, y });
  }
  return cells;
}
