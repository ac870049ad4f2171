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
    // It steps along the longer axis, and looks at the one or two cells across it.
    const isWide = Math.abs(to.x - from.x) >= Math.abs(to.y - from.y);
    const isReversed = isWide ? from.x > to.x : from.y > to.y;
    const start = isReversed ? to : from;
    const end = isReversed ? from : to;
    const startAlong = isWide ? start.x / GRID_SIZE - origin.x : start.y / GRID_SIZE - origin.y;
    const startAcross = isWide ? start.y / GRID_SIZE - origin.y : start.x / GRID_SIZE - origin.x;
    const endAlong = isWide ? end.x / GRID_SIZE - origin.x : end.y / GRID_SIZE - origin.y;
    const endAcross = isWide ? end.y / GRID_SIZE - origin.y : end.x / GRID_SIZE - origin.x;
    const isInside =
      Math.min(startAlong, startAcross, endAcross) > 2 * TIE_CELLS &&
      endAlong < (isWide ? width : height) - 2 * TIE_CELLS &&
      Math.max(startAcross, endAcross) < (isWide ? height : width) - 2 * TIE_CELLS;
    if (!isInside) return !lineBlocked(this.grid, from, to);

    const alongStride = isWide ? 1 : width;
    const acrossStride = isWide ? width : 1;
    const slope = endAlong > startAlong ? (endAcross - startAcross) / (endAlong - startAlong) : 0;
    const lastAlong = (endAlong + TIE_CELLS) | 0;
    let isTie = false;
    let entered = startAcross;
    for (let along = (startAlong - TIE_CELLS) | 0; along <= lastAlong; along++) {
      const left = along + 1 < endAlong ? startAcross + slope * (along + 1 - startAlong) : endAcross;
      const low = slope < 0 ? left : entered;
      const high = slope < 0 ? entered : left;
      const first = (low - 2 * TIE_CELLS) | 0;
      const last = (high + 2 * TIE_CELLS) | 0;
      const row = along * alongStride;
      entered = left;
      if (last - first < 2 && (cells[row + first * acrossStride] | cells[row + last * acrossStride]) === 0)
        continue;
      const isSpanned = along < endAlong - TIE_CELLS && along + 1 > startAlong + TIE_CELLS;
      for (let across = first; across <= last; across++) {
        if (cells[row + across * acrossStride] === 0) continue;
        if (isSpanned && across < high - TIE_CELLS && across + 1 > low + TIE_CELLS) return false;
        isTie = true;
      }
    }
    return !isTie || !lineBlocked(this.grid, from, to);
  }
}
