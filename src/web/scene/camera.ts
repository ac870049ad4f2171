import { GRID_SIZE, type Point } from "../../client/index.js";
import { clamp } from "./noise.js";

const DEFAULT_CELL_PX = 32;
const SMALLEST_CELL_PX = 6;
const LARGEST_CELL_PX = 80;
const ZOOM_EASE_MS = 70;

/** A rectangle in cells, whose edges need not be whole. */
export interface Area {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** Converts between logical units and CSS pixels, with the player in the middle of the screen. */
export class Camera {
  cellPx = DEFAULT_CELL_PX;
  widthPx = 0;
  heightPx = 0;
  #center: Point = { x: 0, y: 0 };
  #wantedCellPx = DEFAULT_CELL_PX;

  get area(): Area {
    const { x, y } = this.toUnits({ x: 0, y: 0 });
    const [left, top] = [x / GRID_SIZE, y / GRID_SIZE];
    return { left, top, right: left + this.widthPx / this.cellPx, bottom: top + this.heightPx / this.cellPx };
  }

  zoomBy(factor: number): void {
    this.#wantedCellPx = clamp(this.#wantedCellPx * factor, SMALLEST_CELL_PX, LARGEST_CELL_PX);
  }

  follow(center: Point, screen: { widthPx: number; heightPx: number }, elapsedMs: number): void {
    this.#center = center;
    this.widthPx = screen.widthPx;
    this.heightPx = screen.heightPx;
    // At rest a cell is whole pixels, or the ground's chunks would shift against each other as they scroll.
    const wanted = Math.round(this.#wantedCellPx);
    const left = (this.cellPx - wanted) * Math.exp(-elapsedMs / ZOOM_EASE_MS);
    this.cellPx = wanted + (Math.abs(left) < 0.02 ? 0 : left);
  }

  toScreen({ x, y }: Point): Point {
    const scale = this.cellPx / GRID_SIZE;
    return {
      x: (x - this.#center.x) * scale + this.widthPx / 2,
      y: (y - this.#center.y) * scale + this.heightPx / 2,
    };
  }

  /** The screen position of a cell's top-left corner. */
  cornerOf(cellX: number, cellY: number): Point {
    return this.toScreen({ x: cellX * GRID_SIZE, y: cellY * GRID_SIZE });
  }

  toUnits({ x, y }: Point): Point {
    const scale = GRID_SIZE / this.cellPx;
    return {
      x: (x - this.widthPx / 2) * scale + this.#center.x,
      y: (y - this.heightPx / 2) * scale + this.#center.y,
    };
  }

  shows({ x, y }: Point, marginPx: number): boolean {
    return x > -marginPx && y > -marginPx && x < this.widthPx + marginPx && y < this.heightPx + marginPx;
  }
}
