import { type Cell, cellCenter, GRID_SIZE, type Point } from "../math/geometry.js";
import type { Blocker } from "./grid.js";

/** Whether a solid actor other than the walker holds a cell. */
export type HeldTest = (x: number, y: number) => boolean;

/** How many cells further a route would rather go than wait for a cell's holder. 0 if it has none. */
export type HeldCost = (x: number, y: number) => number;

/** Rounding can put a body that has stopped at a cell this far into it, and no further. */
const SKIN_UNITS = 1e-3;
const HALF_CELL = GRID_SIZE / 2;
/** Someone who has stood this long is not expected to move. */
const SETTLED_TICKS = 40;
export const PAUSED_COST = 8;
const SETTLED_COST = 1000;

export function costOfHolder(stoodTicks: number): number {
  return stoodTicks < SETTLED_TICKS ? PAUSED_COST : SETTLED_COST;
}

/** Tells apart the cells of any one map, and is a small integer. */
export function cellKey(x: number, y: number): number {
  return ((y & 0x7fff) << 15) | (x & 0x7fff);
}

/** Those that a square body covers, and not only touches. */
export function cellsUnder({ x, y }: Point, radius: number): Cell[] {
  const first = (units: number): number => Math.floor((units - radius) / GRID_SIZE);
  const last = (units: number): number => Math.max(first(units), Math.ceil((units + radius) / GRID_SIZE) - 1);
  const cells: Cell[] = [];
  for (let row = first(y); row <= last(y); row++)
    for (let column = first(x); column <= last(x); column++) cells.push({ x: column, y: row });
  return cells;
}

/** The held cells as walls to a body that goes from one point towards another. It may leave those that it is in. */
export function heldWalls(isHeld: HeldTest, bodyRadius: number, from: Point, towards: Point = from): Blocker {
  return {
    bodyRadius,
    blocked(x, y) {
      if (!isHeld(x, y)) return false;
      const center = cellCenter(x, y);
      const [offX, offY] = [from.x - center.x, from.y - center.y];
      const depth = bodyRadius + HALF_CELL - Math.max(Math.abs(offX), Math.abs(offY));
      if (Math.abs(depth) > SKIN_UNITS) return depth < 0;
      return (
        (Math.abs(offX) > Math.abs(offY) ? offX * (towards.x - from.x) : offY * (towards.y - from.y)) < 0
      );
    },
  };
}
