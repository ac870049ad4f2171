import type { ArtLayer, ArtManifest } from "../../../shared/art/manifest.js";
import type { Grid } from "../../../shared/map/grid.js";
import { LruCache } from "../../../shared/map/lru-cache.js";
import { unitsToPixels } from "../../../shared/map/tiles.js";
import { GRID_SIZE, type Point } from "../../client/index.js";
import { type Area, grown, overlaps } from "../scene/camera.js";
import { Footings } from "./footing.js";
import type { Piece, Plan } from "./planner.js";
import { type Silhouette, Silhouettes } from "./silhouette.js";

const SQUARE_TILES = 8;
const KEPT_SQUARES = 256;
/** Someone is under a roof that hides their feet, or their body this far up, in shares of their height. */
const CHEST_SHARE = 0.3;

/** A piece that may hide someone. */
export interface Screen {
  readonly piece: Piece;
  readonly layer: ArtLayer;
  /** Measured when someone first overlaps it. */
  found?: { readonly shape: Silhouette | undefined; readonly footing: Area | undefined };
}

interface Square {
  screens: readonly Screen[];
  untilMs: number;
}

/**
 * Finds the pieces of a picture that are in front of someone. The picture is always drawn whole, in the editor's
 * order, and these are cut out of the figure. So sorting costs nothing where nobody stands.
 */
export class Depth {
  readonly #manifest: ArtManifest;
  readonly #plan: (areaPx: Area, nowMs: number) => Plan | undefined;
  readonly #silhouettes = new Silhouettes();
  #walls:
    | {
        readonly grid: Grid;
        readonly version: number;
        readonly footings: Footings;
        readonly squares: LruCache<Square>;
      }
    | undefined;

  constructor(manifest: ArtManifest, plan: (areaPx: Area, nowMs: number) => Plan | undefined) {
    this.#manifest = manifest;
    this.#plan = plan;
  }

  /** For a figure at a position in units, which fills an area around its feet, in the picture's pixels. */
  inFrontOf(
    position: Point,
    figurePx: Area,
    grid: Grid,
    nowMs: number,
  ): { screens: Screen[]; isUnderRoof: boolean } {
    const { tiles, cellsPerTile } = this.#manifest;
    if (this.#walls?.grid !== grid || this.#walls.version !== grid.version) {
      const footings = new Footings(this.#manifest, grid);
      this.#walls = { grid, version: grid.version, footings, squares: new LruCache(KEPT_SQUARES) };
    }
    const { footings, squares } = this.#walls;
    const feetPx = unitsToPixels(tiles, { x: position.x / cellsPerTile, y: position.y / cellsPerTile });
    const chestPx = { x: feetPx.x, y: feetPx.y + CHEST_SHARE * figurePx.top };
    const areaPx = {
      left: feetPx.x + figurePx.left,
      top: feetPx.y + figurePx.top,
      right: feetPx.x + figurePx.right,
      bottom: feetPx.y + figurePx.bottom,
    };
    const place = { x: position.x / cellsPerTile / GRID_SIZE, y: position.y / cellsPerTile / GRID_SIZE };

    const screens: Screen[] = [];
    const roofsBehind: Screen[] = [];
    let isUnderRoof = false;
    for (const screen of this.#screensNear(squares, footings, feetPx, -figurePx.top, nowMs)) {
      const { piece, layer } = screen;
      if (!overlaps(areaPx, piece.boundsPx)) continue;
      if (!screen.found) {
        const shape = this.#silhouettes.of(piece);
        screen.found = { shape, footing: shape && footings.of(piece, layer, shape) };
      }
      const { shape, footing } = screen.found;
      if (footing ? footings.isInFront(place, footing) : !layer.above) {
        if (layer.above) roofsBehind.push(screen);
        continue;
      }
      screens.push(screen);
      const { left, top } = piece.boundsPx;
      isUnderRoof ||=
        layer.above && [feetPx, chestPx].some(({ x, y }) => shape?.has({ x: x - left, y: y - top }));
    }
    // Indoors, a head does not stick out of the roof where that rests on the back wall.
    return { screens: isUnderRoof ? [...screens, ...roofsBehind] : screens, isUnderRoof };
  }

  #screensNear(
    squares: LruCache<Square>,
    footings: Footings,
    feetPx: Point,
    reachPx: number,
    nowMs: number,
  ): readonly Screen[] {
    const tilePx = this.#manifest.tiles.tileHeightPx;
    const sidePx = SQUARE_TILES * tilePx;
    const [left, top] = [feetPx.x, feetPx.y].map((px) => Math.floor(px / sidePx) * sidePx);
    const marginPx = Math.ceil(reachPx / tilePx) * tilePx;
    const square = squares.get(`${left} ${top} ${marginPx}`, () => ({ screens: [], untilMs: 0 }));
    if (nowMs < square.untilMs) return square.screens;
    const plan = this.#plan(
      grown({ left, top, right: left + sidePx, bottom: top + sidePx }, marginPx),
      nowMs,
    );
    if (!plan) return square.screens;
    square.screens = plan.layers.flatMap(({ layer, pieces }) =>
      pieces
        .filter((piece) => layer.above || (!layer.flat && footings.rises(piece, piece.boundsPx.top)))
        .map((piece) => ({ piece, layer })),
    );
    square.untilMs = square.screens.reduce((ms, { piece }) => Math.min(ms, piece.untilMs), Infinity);
    return square.screens;
  }
}
