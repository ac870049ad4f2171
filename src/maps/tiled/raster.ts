import type { Point } from "../../../shared/math/geometry.js";
import { MAX_SHAPE_CELLS, MAX_SIDE_CELLS } from "../limits.js";
import { MapError, type Place } from "../map-error.js";
import type { Extent } from "../scale.js";
import { boundsOf, type Shape } from "./shapes.js";

/** Receives the cells of row `y` from `firstX` to `lastX`, all inside the map. */
export type RunPainter = (y: number, firstX: number, lastX: number) => void;

export type Stamp = readonly { readonly y: number; readonly firstX: number; readonly lastX: number }[];

/** As far as a stamp can reach on the largest map. */
const AROUND_ORIGIN: Extent = {
  origin: { x: -MAX_SIDE_CELLS, y: -MAX_SIDE_CELLS },
  width: 2 * MAX_SIDE_CELLS,
  height: 2 * MAX_SIDE_CELLS,
};
/** Rows looked at beyond the map, to tell a thin shape from a thick one that barely reaches in. */
const MARGIN_ROWS = 2;
/** What a corner, and a crossing of an edge and a row, cost against painting one cell. */
const CORNER_COST = 4;
const CROSSING_COST = 16;

/** Lays shapes on a map's cells, and bounds the work that they take together. */
export class Rasterizer {
  readonly #extent: Extent;
  #cellsLeft = MAX_SHAPE_CELLS;

  constructor(extent: Extent) {
    this.#extent = extent;
  }

  /**
   * Paints the cells whose centres an area covers. A line, or an area that covers no centre, paints
   * the cells that it passes through. Returns how many centres were covered.
   */
  paint(place: Place, { kind, points, keepsThinParts }: Shape, painter: RunPainter): number {
    if (kind === "point") return 0;
    this.#spend(place, CORNER_COST * points.length);
    const clipped: RunPainter = (y, firstX, lastX) => this.#paintRun(place, y, firstX, lastX, painter);
    const path = kind === "area" ? [...points, points[0]] : points;
    const covered = kind === "area" ? this.#fill(place, path, clipped) : 0;
    const { left, top, right, bottom } = boundsOf(points);
    const hasGaps = keepsThinParts && covered < Math.floor(Math.max(right - left, bottom - top));
    if (covered > 0 && !hasGaps) return covered;

    // An area's edge on a grid line borders a cell without entering it, unless that edge is all there is.
    const edges = path.slice(1).map((to, index) => ({ from: path[index], to }));
    const entering = kind === "area" ? edges.filter(({ from, to }) => !onGridLine(from, to)) : [];
    for (const { from, to } of entering.length > 0 ? entering : edges) this.#trace(place, from, to, clipped);
    return 0;
  }

  /** The cells of some shapes near (0, 0), to be painted in many places. */
  stampOf(place: Place, shapes: readonly Shape[]): Stamp {
    const around = new Rasterizer(AROUND_ORIGIN);
    around.#cellsLeft = this.#cellsLeft;
    const runs = new Map<string, Stamp[number]>();
    for (const shape of shapes)
      around.paint(place, shape, (y, firstX, lastX) =>
        runs.set(`${y} ${firstX} ${lastX}`, { y, firstX, lastX }),
      );
    this.#cellsLeft = around.#cellsLeft;
    return [...runs.values()];
  }

  stamp(place: Place, stamp: Stamp, left: number, top: number, painter: RunPainter): void {
    for (const { y, firstX, lastX } of stamp) {
      if (!this.#paintRun(place, top + y, left + firstX, left + lastX, painter)) this.#spend(place, 1);
    }
  }

  /** Returns whether any of the run is on the map. */
  #paintRun(place: Place, y: number, firstX: number, lastX: number, painter: RunPainter): boolean {
    const { origin, width, height } = this.#extent;
    const first = Math.max(firstX, origin.x);
    const last = Math.min(lastX, origin.x + width - 1);
    if (y < origin.y || y >= origin.y + height || first > last) return false;
    this.#spend(place, last - first + 1);
    painter(y, first + 0, last + 0);
    return true;
  }

  /** Even-odd, as Tiled draws it. A centre on a left or top edge is inside; on a right or bottom edge, outside. */
  #fill(place: Place, path: readonly Point[], painter: RunPainter): number {
    const { top, bottom } = boundsOf(path);
    const [firstRow, lastRow] = this.#nearMap(firstCentreFrom(top), firstCentreFrom(bottom) - 1);
    const crossings: number[][] = Array.from({ length: Math.max(lastRow - firstRow + 1, 0) }, () => []);
    for (let index = 1; index < path.length; index++) {
      const [upper, lower] = downwards(path[index - 1], path[index]);
      const [first, last] = this.#nearMap(firstCentreFrom(upper.y), firstCentreFrom(lower.y) - 1);
      this.#spend(place, CROSSING_COST * Math.max(last - first + 1, 0));
      for (let y = first; y <= last; y++) crossings[y - firstRow].push(xAt(upper, lower, y + 0.5));
    }
    let covered = 0;
    crossings.forEach((xs, row) => {
      xs.sort((a, b) => a - b);
      for (let index = 0; index < xs.length; index += 2) {
        const [first, last] = [firstCentreFrom(xs[index]), firstCentreFrom(xs[index + 1]) - 1];
        covered += last - first + 1;
        painter(firstRow + row, first, last);
      }
    });
    return covered;
  }

  #trace(place: Place, from: Point, to: Point, painter: RunPainter): void {
    if (from.x === to.x && from.y === to.y) return;
    const [upper, lower] = downwards(from, to);
    const [firstRow, lastRow] = this.#nearMap(...cellsEntered(upper.y, lower.y));
    this.#spend(place, CROSSING_COST * Math.max(lastRow - firstRow + 1, 0));
    for (let y = firstRow; y <= lastRow; y++) {
      const enterX = y > upper.y ? xAt(upper, lower, y) : upper.x;
      const leaveX = y + 1 < lower.y ? xAt(upper, lower, y + 1) : lower.x;
      painter(y + 0, ...cellsEntered(Math.min(enterX, leaveX), Math.max(enterX, leaveX)));
    }
  }

  #nearMap(firstRow: number, lastRow: number): [number, number] {
    const { origin, height } = this.#extent;
    return [
      Math.max(firstRow, origin.y - MARGIN_ROWS),
      Math.min(lastRow, origin.y + height - 1 + MARGIN_ROWS),
    ];
  }

  #spend(place: Place, cells: number): void {
    this.#cellsLeft -= cells;
    if (this.#cellsLeft < 0) {
      throw new MapError(
        place,
        `the map's shapes together span more than the limit of ${MAX_SHAPE_CELLS} cells`,
      );
    }
  }
}

function downwards(a: Point, b: Point): [Point, Point] {
  return a.y <= b.y ? [a, b] : [b, a];
}

function xAt(upper: Point, lower: Point, y: number): number {
  return upper.x + ((lower.x - upper.x) * (y - upper.y)) / (lower.y - upper.y);
}

/** The first cell whose centre is at or after a coordinate. */
function firstCentreFrom(coordinate: number): number {
  return Math.ceil(coordinate - 0.5) + 0;
}

/** Ending on a grid line does not enter the next cell; lying along one counts for the cell after it. */
function cellsEntered(low: number, high: number): [number, number] {
  return [Math.floor(low), Math.max(Math.floor(low), Math.ceil(high) - 1)];
}

export function onGridLine(from: Point, to: Point): boolean {
  return (from.x === to.x && Number.isInteger(from.x)) || (from.y === to.y && Number.isInteger(from.y));
}
