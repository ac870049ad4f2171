import {
  type ArtChunk,
  CHUNK_TILES,
  FLIPS,
  OVERVIEW_KEY,
  OVERVIEW_TILES,
  overviewStride,
} from "../../../shared/art/chunk.js";
import type { ArtManifest } from "../../../shared/art/manifest.js";
import type { Grid } from "../../../shared/map/grid.js";
import { unitsToPixels } from "../../../shared/map/tiles.js";
import { type Cell, GRID_SIZE, type Point } from "../../client/index.js";
import {
  type Area,
  areaAround,
  type Camera,
  cellShape,
  cornersOf,
  grown,
  type Projection,
} from "../scene/camera.js";
import { newPen, onWholePixel, type Pen, pixelRatio } from "../scene/canvas.js";
import { type Painting, Patches, patchPen, scaleFor, type View } from "../scene/patches.js";
import type { Cover, Scenery } from "../scene/scenery.js";
import { cssColor, INK } from "../scene/theme.js";
import { Chunks } from "./chunks.js";
import { Depth } from "./depth.js";
import { downloadChunk, downloadImages } from "./download.js";
import { type Plan, Planner, type TileSource, tilesUnder } from "./planner.js";
import { Sprites } from "./sprites.js";

const OVERVIEW_SIDE_PX = 512;
/** With tiles smaller than this, an animation would cost much and show little. */
const SMALLEST_ANIMATED_TILE_PX = 12;

/** Draws a map from its own tiles, as Tiled does. */
export class ArtScenery implements Scenery {
  readonly projection: Projection;
  readonly manifest: ArtManifest;
  readonly #sprites: Sprites;
  readonly #chunks: Chunks;
  readonly background: string;
  readonly #overview: { readonly canvas: HTMLCanvasElement; readonly areaPx: Area };
  readonly #patches = new Patches((areaPx, scale, nowMs) => this.#paint(areaPx, scale, nowMs));
  readonly #depth: Depth;
  /** The time of the animations in the latest frame. */
  #nowMs = 0;

  /** Resolves when all that a camera shows can be drawn at once. */
  static async load(manifest: ArtManifest, camera: Camera): Promise<ArtScenery> {
    const [images, overview] = await Promise.all([
      downloadImages(manifest),
      downloadChunk(manifest, OVERVIEW_KEY),
    ]);
    const scenery = new ArtScenery(manifest, new Sprites(manifest, images), overview);
    const { area } = scenery.#viewOf(camera.withProjection(scenery.projection));
    await scenery.#chunks.fetch(tilesUnder(manifest, grown(area, scenery.#sprites.reachPx)));
    return scenery;
  }

  private constructor(manifest: ArtManifest, sprites: Sprites, overview: ArtChunk) {
    const { tiles, cellsPerTile, background } = manifest;
    this.projection = {
      orientation: tiles.orientation,
      aspect: tiles.tileHeightPx / tiles.tileWidthPx,
      cellsPerTile,
    };
    this.manifest = manifest;
    this.#sprites = sprites;
    this.#chunks = new Chunks(manifest);
    this.#depth = new Depth(manifest, (areaPx, nowMs) => this.#plan(areaPx, nowMs));
    this.background = background ? cssColor([background[0], background[1], background[2]]) : INK;
    this.#overview = this.#paintOverview(overview);
  }

  /** Whether the last frame had no stand-ins. */
  get complete(): boolean {
    return this.#patches.complete;
  }

  drawGround(pen: Pen, camera: Camera, nowMs: number): void {
    const view = this.#viewOf(camera);
    this.#nowMs = camera.tilePx < SMALLEST_ANIMATED_TILE_PX ? 0 : nowMs;
    this.#patches.update(view, this.#nowMs);
    this.#drawPlane(pen, camera, view, "ground");
  }

  drawRoofs(pen: Pen, camera: Camera): void {
    this.#drawPlane(pen, camera, this.#viewOf(camera), "roofs");
  }

  coverOf(position: Point, figurePx: Area, camera: Camera, grid: Grid): Cover | undefined {
    const zoom = this.#zoomOf(camera);
    const { left, top, right, bottom } = figurePx;
    const scaled = { left: left / zoom, top: top / zoom, right: right / zoom, bottom: bottom / zoom };
    const { screens, isUnderRoof } = this.#depth.inFrontOf(position, scaled, grid, this.#nowMs);
    if (screens.length === 0) return undefined;
    const draw = (pen: Pen, roofOpacity: number): void => {
      const { x, y } = camera.cornerOf(0, 0);
      pen.transform(zoom, 0, 0, zoom, onWholePixel(x), onWholePixel(y));
      pen.imageSmoothingEnabled = false;
      for (const { layer, piece } of screens) {
        pen.globalAlpha = layer.opacity * (layer.above ? roofOpacity : 1);
        piece.stroke(pen);
      }
    };
    return { isUnderRoof, draw };
  }

  groundTileAt(cell: Cell): number | undefined {
    const { layers, cellsPerTile, origin, width, height } = this.manifest;
    const x = Math.floor(cell.x / cellsPerTile) - origin.x;
    const y = Math.floor(cell.y / cellsPerTile) - origin.y;
    if (x < 0 || y < 0 || x >= width || y >= height) return undefined;
    const chunk = this.#chunks.at(Math.floor(x / CHUNK_TILES), Math.floor(y / CHUNK_TILES));
    for (let index = layers.length - 1; index >= 0; index--) {
      const tile = chunk?.tiles.get(index)?.[(y % CHUNK_TILES) * CHUNK_TILES + (x % CHUNK_TILES)];
      if (tile && !layers[index].above) return tile & ~FLIPS;
    }
    return undefined;
  }

  drawOverview(pen: Pen, camera: Camera): void {
    const { canvas, areaPx } = this.#overview;
    const view = this.#viewOf(camera);
    const [from, to] = [view.toScreen(areaPx.left, areaPx.top), view.toScreen(areaPx.right, areaPx.bottom)];
    pen.fillStyle = this.background;
    pen.fillRect(0, 0, camera.widthPx, camera.heightPx);
    pen.drawImage(canvas, from.x, from.y, to.x - from.x, to.y - from.y);
  }

  #drawPlane(pen: Pen, camera: Camera, view: View, plane: "ground" | "roofs"): void {
    // Enlarged pixels stay sharp.
    pen.imageSmoothingEnabled = this.#zoomOf(camera) * pixelRatio() < 1;
    this.#patches.draw(
      pen,
      view,
      plane,
      plane === "ground" ? () => this.drawOverview(pen, camera) : undefined,
    );
    pen.imageSmoothingEnabled = true;
  }

  /** CSS pixels for each of the picture's. */
  #zoomOf({ tilePx }: Camera): number {
    const { tileWidthPx } = cellShape({ ...this.projection, cellsPerTile: 1 }, tilePx);
    return tileWidthPx / this.manifest.tiles.tileWidthPx;
  }

  #viewOf(camera: Camera): View {
    const zoom = this.#zoomOf(camera);
    const zero = camera.cornerOf(0, 0);
    const [left, top] = [-zero.x / zoom, -zero.y / zoom];
    return {
      area: { left, top, right: left + camera.widthPx / zoom, bottom: top + camera.heightPx / zoom },
      scale: Math.min(1, scaleFor(zoom)),
      toScreen: (x, y) => ({ x: zero.x + x * zoom, y: zero.y + y * zoom }),
    };
  }

  #plan(areaPx: Area, nowMs: number): Plan | undefined {
    const source: TileSource = { side: CHUNK_TILES, stride: 1, chunkAt: (x, y) => this.#chunks.at(x, y) };
    return new Planner(this.manifest, this.#sprites, source, areaPx, nowMs).plan();
  }

  #paint(areaPx: Area, scale: number, nowMs: number): Painting | undefined {
    const plan = this.#plan(areaPx, nowMs);
    if (!plan) return undefined;
    const layers = plan.layers.filter(({ pieces }) => pieces.length > 0);
    const ground = patchPen(areaPx, scale, { alpha: false });
    this.#paintLayers(
      ground,
      layers.filter(({ layer }) => !layer.above),
      areaPx,
    );
    const firstRoof = layers.findIndex(({ layer }) => layer.above);
    const roofs = firstRoof < 0 ? undefined : patchPen(areaPx, scale);
    for (const { layer, pieces } of roofs ? layers.slice(firstRoof) : []) {
      // A later layer that is no roof still covers the roofs under it, as in the editor, but no player.
      (roofs as Pen).globalCompositeOperation = layer.above ? "source-over" : "source-atop";
      paintLayer(roofs as Pen, { layer, pieces });
    }
    return { ground: ground.canvas, roofs: roofs?.canvas, untilMs: plan.untilMs };
  }

  #paintOverview(chunk: ArtChunk): { canvas: HTMLCanvasElement; areaPx: Area } {
    const { tiles, origin, width, height } = this.manifest;
    const corners = cornersOf({
      left: origin.x,
      top: origin.y,
      right: origin.x + width,
      bottom: origin.y + height,
    });
    const areaPx = areaAround(
      corners.map(({ x, y }) => unitsToPixels(tiles, { x: x * GRID_SIZE, y: y * GRID_SIZE })),
    );
    const [widthPx, heightPx] = [areaPx.right - areaPx.left, areaPx.bottom - areaPx.top];
    const scale = OVERVIEW_SIDE_PX / Math.max(widthPx, heightPx);
    const pen = newPen(Math.ceil(widthPx * scale), Math.ceil(heightPx * scale), { alpha: false });
    pen.scale(pen.canvas.width / widthPx, pen.canvas.height / heightPx);
    pen.translate(-areaPx.left, -areaPx.top);
    const source: TileSource = {
      side: OVERVIEW_TILES,
      stride: overviewStride(this.manifest),
      chunkAt: () => chunk,
    };
    const plan = new Planner(this.manifest, this.#sprites, source, areaPx, 0).plan() as Plan;
    this.#paintLayers(pen, plan.layers, areaPx);
    return { canvas: pen.canvas, areaPx };
  }

  #paintLayers(pen: Pen, layers: Plan["layers"], { left, top, right, bottom }: Area): void {
    pen.fillStyle = this.background;
    pen.fillRect(left, top, right - left, bottom - top);
    for (const layer of layers) paintLayer(pen, layer);
  }
}

function paintLayer(pen: Pen, { layer, pieces }: Plan["layers"][number]): void {
  // Smoothing would blend each tile's edge with what lies under it, and draw a grid over the map.
  pen.imageSmoothingEnabled = false;
  pen.globalAlpha = layer.opacity;
  for (const { stroke } of pieces) stroke(pen);
}
