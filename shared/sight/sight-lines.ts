import type { Grid } from "../map/grid.js";
import { lineBlocked } from "../map/line.js";
import type { Terrain } from "../map/terrain.js";
import { GRID_SIZE, type Point } from "../math/geometry.js";
import { type Bushes, bushesOf, IN_THE_OPEN } from "./bushes.js";

export const MAX_SIGHT_UNITS = 512;
/** Far more than rounding can move a line by. One that passes a wall this closely is left to the exact test. */
const TIE_CELLS = 1e-7;

/** The rule of sight on one map, for the room and for clients. It reads the live grid, so doors count at once. */
export class SightLines {
  readonly grid: Grid;
  readonly #bushes: Bushes | undefined;

  constructor(grid: Grid, terrain?: Terrain) {
    this.grid = grid;
    this.#bushes = bushesOf(terrain);
  }

  /** Within the range, not in a bush unless it is the same one, and with no wall or closed cell in between. */
  canSee(from: Point, range: number, to: Point): boolean {
    const dx = to.x - from.x;
    const dy = to.y - from.y;
    if (!(dx * dx + dy * dy <= range * range)) return false;
    const patch = this.patchAt(to.x, to.y);
    return (patch === IN_THE_OPEN || patch === this.patchAt(from.x, from.y)) && this.isClear(from, to);
  }

  patchAt(x: number, y: number): number {
    return this.#bushes ? this.#bushes.patchAt(x, y) : IN_THE_OPEN;
  }

  /** The opposite of `lineBlocked`, several times faster, since a room asks it for each pair of neighbours. */
  isClear(from: Point, to: Point): boolean {
    const { cells, width, height, origin } = this.grid;
    const fromX = from.x / GRID_SIZE - origin.x;
    const fromY = from.y / GRID_SIZE - origin.y;
    const toX = to.x / GRID_SIZE - origin.x;
    const toY = to.y / GRID_SIZE - origin.y;
    const isInside =
      Math.min(fromX, fromY, toX, toY) > TIE_CELLS &&
      Math.max(fromX, toX) < width - TIE_CELLS &&
      Math.max(fromY, toY) < height - TIE_CELLS;
    // It steps along the longer axis, and looks at the one or two cells across it.
    const verdict = !isInside
      ? undefined
      : Math.abs(toX - fromX) >= Math.abs(toY - fromY)
        ? walk(cells, fromX, fromY, toX, toY, 1, width)
        : walk(cells, fromY, fromX, toY, toX, width, 1);
    return verdict ?? !lineBlocked(this.grid, from, to);
  }
}

/** Whether the line is clear, or undefined if that is too close to call. */
function walk(
  cells: Uint8Array,
  fromAlong: number,
  fromAcross: number,
  toAlong: number,
  toAcross: number,
  alongStride: number,
  acrossStride: number,
): boolean | undefined {
  if (fromAlong > toAlong)
    return walk(cells, toAlong, toAcross, fromAlong, fromAcross, alongStride, acrossStride);
  const slope = toAlong > fromAlong ? (toAcross - fromAcross) / (toAlong - fromAlong) : 0;
  const last = (toAlong + TIE_CELLS) | 0;
  let verdict: true | undefined = true;
  let entered = fromAcross;
  for (let along = (fromAlong - TIE_CELLS) | 0; along <= last; along++) {
    const left = along + 1 < toAlong ? fromAcross + slope * (along + 1 - fromAlong) : toAcross;
    const low = slope < 0 ? left : entered;
    const high = slope < 0 ? entered : left;
    const lastAcross = (high + 2 * TIE_CELLS) | 0;
    for (let across = (low - 2 * TIE_CELLS) | 0; across <= lastAcross; across++) {
      if (cells[along * alongStride + across * acrossStride] === 0) continue;
      const isThrough =
        across < high - TIE_CELLS &&
        across + 1 > low + TIE_CELLS &&
        along < toAlong - TIE_CELLS &&
        along + 1 > fromAlong + TIE_CELLS;
      if (isThrough) return false;
      verdict = undefined;
    }
    entered = left;
  }
  return verdict;
}
