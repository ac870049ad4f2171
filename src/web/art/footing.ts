import type { ArtLayer, ArtManifest } from "../../../shared/art/manifest.js";
import type { Grid } from "../../../shared/map/grid.js";
import { pixelsToUnits, unitsToPixels } from "../../../shared/map/tiles.js";
import { GRID_SIZE, type Point } from "../../client/index.js";
import type { Area } from "../scene/camera.js";
import type { Piece } from "./planner.js";
import type { Silhouette } from "./silhouette.js";

/** A tile is tall if it rises this far above its own. Tufts of grass rise less. */
const LEAST_RISE_TILES = 0.25;
/** A figure is so wide that it overlaps a wall from this far along it. */
const FIGURE_REACH_TILES = 0.5;
/** Someone in the middle of a thing's own row, as in a doorway, is in front of it. */
const TIE_TILES = 0.01;

/** Works out whether a piece stands upright, and on what ground. All areas on the ground are in tiles. */
export class Footings {
  readonly #manifest: ArtManifest;
  readonly #grid: Grid;
  readonly #isometric: boolean;
  readonly #cellTiles: number;

  constructor(manifest: ArtManifest, grid: Grid) {
    this.#manifest = manifest;
    this.#grid = grid;
    this.#isometric = manifest.tiles.orientation === "isometric";
    this.#cellTiles = 1 / manifest.cellsPerTile;
  }

  /** Whether what is drawn from `topPx` down reaches well above its tile. An object has none to keep to. */
  rises({ tile }: Piece, topPx: number): boolean {
    const { tiles } = this.#manifest;
    if (!tile) return true;
    const cornerPx = unitsToPixels(tiles, { x: tile.x * GRID_SIZE, y: tile.y * GRID_SIZE });
    return cornerPx.y - topPx > LEAST_RISE_TILES * tiles.tileHeightPx;
  }

  /**
   * The ground that a piece stands on. Undefined if it lies flat, under the players or as a roof over them. No map
   * says which, so it takes two signs of three: a wall at its foot, more height than width, and an outline.
   */
  of(piece: Piece, layer: ArtLayer, shape: Silhouette): Area | undefined {
    if (layer.flat || layer.kind === "image") return undefined;
    const { boundsPx: box, tile } = piece;
    const { left, top, right, bottom } = shape.boundsPx;
    const wall = this.#footsteps(piece, layer, shape).find((point) => this.#isWall(point));
    if (layer.above) return wall && this.#wallsBehind(wall, shape);
    if (!this.rises(piece, box.top + top)) return undefined;
    // A strip of a tree's crown hangs in the air above its tile.
    const heightPx = (tile && !this.#isometric ? box.bottom - box.top : bottom) - top;
    const signs = [wall, heightPx > right - left, !shape.isRectangle].filter(Boolean).length;
    const isFloor = layer === this.#manifest.layers[0] && !wall;
    if (layer.flat === undefined && (signs < 2 || isFloor)) return undefined;
    if (wall) return this.#wallsBehind(wall, shape);
    const upPx = Math.min(this.#manifest.tiles.tileHeightPx, bottom - top) / 2;
    const { x, y } =
      tile && !this.#isometric
        ? { x: tile.x + 0.5, y: tile.y + 0.5 }
        : this.#tilesAt({ x: box.left + shape.footPx.x, y: box.top + bottom - upPx });
    return { left: x, top: y, right: x, bottom: y };
  }

  /** Whether someone at a place, in tiles, is in front of what stands on this ground. */
  isInFront({ x, y }: Point, { left, top, right, bottom }: Area): boolean {
    if (!this.#isometric) return y > (top + bottom) / 2 - TIE_TILES;
    // Along a wall, each of whose tiles is lower on the screen than the last, only the side counts.
    if (x >= right && y >= top - FIGURE_REACH_TILES) return true;
    if (y >= bottom && x >= left - FIGURE_REACH_TILES) return true;
    if (x < right - TIE_TILES && y < bottom - TIE_TILES) return false;
    return x + y > (left + right + top + bottom) / 2 - 2 * TIE_TILES;
  }

  /** Where to look for the wall that a piece depicts, the likeliest first. */
  #footsteps({ boundsPx: box, tile }: Piece, layer: ArtLayer, { footPx }: Silhouette): Point[] {
    const halfCell = this.#cellTiles / 2;
    // An isometric map's upper storeys are layers that are shifted up.
    const liftPx = tile && this.#isometric ? layer.offsetPx.y : 0;
    const foot = this.#tilesAt({
      x: box.left + footPx.x,
      y: box.top + footPx.y - liftPx - halfCell * this.#manifest.tiles.tileHeightPx,
    });
    if (!tile) return [foot];
    const front = { x: this.#isometric ? tile.x + 1 - halfCell : foot.x, y: tile.y + 1 - halfCell };
    // The tile of a crown has its trunk on the next one down.
    const below = { x: front.x + Number(this.#isometric), y: front.y + 1 };
    return layer.above ? [foot, front, below] : [foot, front];
  }

  /** The cell of a wall. On an isometric map, with those behind it that the piece's two faces span. */
  #wallsBehind(wall: Point, { boundsPx, footPx }: Silhouette): Area {
    const step = this.#cellTiles;
    const [right, bottom] = [wall.x, wall.y].map((tiles) => (Math.floor(tiles / step) + 1) * step);
    const run = (facePx: number, along: Point): number => {
      const most = this.#isometric ? (2 * facePx) / this.#manifest.tiles.tileWidthPx - step / 2 : 0;
      let tiles = step;
      while (tiles < most && this.#isWall({ x: wall.x - along.x * tiles, y: wall.y - along.y * tiles }))
        tiles += step;
      return tiles;
    };
    return {
      left: right - run(footPx.x - boundsPx.left, { x: 1, y: 0 }),
      top: bottom - run(boundsPx.right - footPx.x, { x: 0, y: 1 }),
      right,
      bottom,
    };
  }

  #tilesAt(pointPx: Point): Point {
    const { x, y } = pixelsToUnits(this.#manifest.tiles, pointPx);
    return { x: x / GRID_SIZE, y: y / GRID_SIZE };
  }

  #isWall({ x, y }: Point): boolean {
    const [cellX, cellY] = [Math.floor(x / this.#cellTiles), Math.floor(y / this.#cellTiles)];
    return this.#grid.contains(cellX, cellY) && this.#grid.blocked(cellX, cellY);
  }
}
