import { type Cell, GRID_SIZE, type Point } from "../math/geometry.js";
import type { Track } from "../movement/track.js";

/** More than rounding can put a mover off its track. */
const MARGIN_UNITS = 1;

export interface Box {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** The bounding box of each body's track, by id. They are plain numbers, so that a scan touches no object. */
export class RouteBoxes {
  readonly #edges: number[] = [];

  set(id: number, track: Track, radius: number): void {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (const { x, y } of track) {
      left = Math.min(left, x);
      top = Math.min(top, y);
      right = Math.max(right, x);
      bottom = Math.max(bottom, y);
    }
    const edges = this.#edges;
    while (edges.length < 4 * (id + 1)) edges.push(Number.NaN);
    edges[4 * id] = left - radius;
    edges[4 * id + 1] = top - radius;
    edges[4 * id + 2] = right + radius;
    edges[4 * id + 3] = bottom + radius;
  }

  delete(id: number): void {
    this.#edges[4 * id] = Number.NaN;
  }

  /** In ascending order. */
  idsMeeting({ left, top, right, bottom }: Box): number[] {
    const edges = this.#edges;
    const ids: number[] = [];
    for (let at = 0; at < edges.length; at += 4) {
      if (edges[at] <= right && edges[at + 1] <= bottom && edges[at + 2] >= left && edges[at + 3] >= top)
        ids.push(at / 4);
    }
    return ids;
  }
}

export function boxAround(cells: readonly Cell[]): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y } of cells) {
    left = Math.min(left, x * GRID_SIZE - MARGIN_UNITS);
    top = Math.min(top, y * GRID_SIZE - MARGIN_UNITS);
    right = Math.max(right, (x + 1) * GRID_SIZE + MARGIN_UNITS);
    bottom = Math.max(bottom, (y + 1) * GRID_SIZE + MARGIN_UNITS);
  }
  return { left, top, right, bottom };
}

/** Whether a body on this track may touch the box. It errs only towards yes. */
export function passesNear(track: Track, radius: number, box: Box): boolean {
  const x = (box.left + box.right) / 2;
  const y = (box.top + box.bottom) / 2;
  const halfWidth = box.right - x + radius;
  const halfHeight = box.bottom - y + radius;
  const meets = (from: Point, to: Point): boolean => {
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const [offX, offY] = [x - (from.x + dx / 2), y - (from.y + dy / 2)];
    return (
      Math.abs(offX) <= halfWidth + Math.abs(dx) / 2 &&
      Math.abs(offY) <= halfHeight + Math.abs(dy) / 2 &&
      Math.abs(dx * offY - dy * offX) <= halfWidth * Math.abs(dy) + halfHeight * Math.abs(dx)
    );
  };
  return track.some((waypoint, index) => meets(track[Math.max(index - 1, 0)], waypoint));
}
