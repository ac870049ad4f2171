import type { TileGeometry } from "../../../shared/map/game-map.js";
import { pixelsToUnits, unitsToPixels } from "../../../shared/map/tiles.js";
import { normalize } from "../../../shared/math/geometry.js";
import { GRID_SIZE, type Point } from "../../client/index.js";
import { clamp } from "./noise.js";

const DEFAULT_TILE_PX = 32;
const SMALLEST_TILE_PX = 6;
const LARGEST_TILE_PX = 80;
const ZOOM_EASE_MS = 70;

/** A rectangle, in cells unless its name says pixels. Its edges need not be whole. */
export interface Area {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** How the ground lies on the screen. */
export interface Projection {
  readonly orientation: TileGeometry["orientation"];
  /** A tile's height over its width. */
  readonly aspect: number;
  readonly cellsPerTile: number;
}

export const TOP_DOWN: Projection = { orientation: "orthogonal", aspect: 1, cellsPerTile: 1 };

export function areaAround(points: readonly Point[]): Area {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

export function grown({ left, top, right, bottom }: Area, margin: number): Area {
  return { left: left - margin, top: top - margin, right: right + margin, bottom: bottom + margin };
}

export function overlaps(a: Area, b: Area): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** Clockwise from the top left. */
export function cornersOf({ left, top, right, bottom }: Area): Point[] {
  return [
    { x: left, y: top },
    { x: right, y: top },
    { x: right, y: bottom },
    { x: left, y: bottom },
  ];
}

/** The shape of one cell where a tile is `tilePx` wide, or twice that if it is a diamond. */
export function cellShape({ orientation, aspect, cellsPerTile }: Projection, tilePx: number): TileGeometry {
  const tileWidthPx = ((orientation === "isometric" ? 2 : 1) * tilePx) / cellsPerTile;
  return { orientation, tileWidthPx, tileHeightPx: tileWidthPx * aspect, originXPx: 0 };
}

/** Converts between logical units and CSS pixels, with the player in the middle of the screen. */
export class Camera {
  projection = TOP_DOWN;
  /** The zoom, and the scale of whatever stands upright. */
  tilePx = DEFAULT_TILE_PX;
  widthPx = 0;
  heightPx = 0;
  #center: Point = { x: 0, y: 0 };
  #wantedTilePx = DEFAULT_TILE_PX;

  /** A cell's side when seen from straight above. */
  get cellPx(): number {
    return this.tilePx / this.projection.cellsPerTile;
  }

  /** The screen's corners, in units. */
  get corners(): Point[] {
    const screen = { left: 0, top: 0, right: this.widthPx, bottom: this.heightPx };
    return cornersOf(screen).map((corner) => this.toUnits(corner));
  }

  /** The cells around all that the screen shows. */
  get area(): Area {
    return areaAround(this.corners.map(({ x, y }) => ({ x: x / GRID_SIZE, y: y / GRID_SIZE })));
  }

  /** A copy that looks at the same place. */
  withProjection(projection: Projection): Camera {
    const camera = new Camera();
    camera.follow(this.#center, this, 0);
    return Object.assign(camera, { projection, tilePx: this.tilePx });
  }

  zoomBy(factor: number): void {
    this.#wantedTilePx = clamp(this.#wantedTilePx * factor, SMALLEST_TILE_PX, LARGEST_TILE_PX);
  }

  follow(center: Point, screen: { widthPx: number; heightPx: number }, elapsedMs: number): void {
    this.#center = center;
    this.widthPx = screen.widthPx;
    this.heightPx = screen.heightPx;
    // At rest a tile is whole pixels, or the ground's patches would shift against each other as they scroll.
    const wanted = Math.round(this.#wantedTilePx);
    const left = (this.tilePx - wanted) * Math.exp(-elapsedMs / ZOOM_EASE_MS);
    this.tilePx = wanted + (Math.abs(left) < 0.02 ? 0 : left);
  }

  toScreen({ x, y }: Point): Point {
    const offset = unitsToPixels(this.#cell, { x: x - this.#center.x, y: y - this.#center.y });
    return { x: offset.x + this.widthPx / 2, y: offset.y + this.heightPx / 2 };
  }

  toUnits({ x, y }: Point): Point {
    const offset = pixelsToUnits(this.#cell, { x: x - this.widthPx / 2, y: y - this.heightPx / 2 });
    return { x: offset.x + this.#center.x, y: offset.y + this.#center.y };
  }

  /** The unit vector on the screen for a direction on the ground. */
  directionToScreen(direction: Point): Point {
    return normalize(unitsToPixels(this.#cell, direction));
  }

  /**
   * The direction on the ground for one on the screen, of the same length. Diagonal keys follow the
   * grid's lines on an isometric map, however flat its diamonds are.
   */
  directionToGround({ x, y }: Point): Point {
    if (this.projection.orientation === "orthogonal") return { x, y };
    return { x: (y + x) * Math.SQRT1_2, y: (y - x) * Math.SQRT1_2 };
  }

  /** The screen position of a cell's corner with the least x and y. */
  cornerOf(cellX: number, cellY: number): Point {
    return this.toScreen({ x: cellX * GRID_SIZE, y: cellY * GRID_SIZE });
  }

  /** The screen positions of the four corners of some cells. */
  outlineOf(area: Area): Point[] {
    return cornersOf(area).map(({ x, y }) => this.cornerOf(x, y));
  }

  /** For `pen.transform`, to draw flat on the ground, measured in cells from this one's corner. */
  groundAt(cellX: number, cellY: number): [number, number, number, number, number, number] {
    const across = unitsToPixels(this.#cell, { x: GRID_SIZE, y: 0 });
    const down = unitsToPixels(this.#cell, { x: 0, y: GRID_SIZE });
    const { x, y } = this.cornerOf(cellX, cellY);
    return [across.x, across.y, down.x, down.y, x, y];
  }

  shows({ x, y }: Point, marginPx: number): boolean {
    return x > -marginPx && y > -marginPx && x < this.widthPx + marginPx && y < this.heightPx + marginPx;
  }

  get #cell(): TileGeometry {
    return cellShape(this.projection, this.tilePx);
  }
}
