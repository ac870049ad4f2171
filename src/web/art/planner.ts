import { type ArtChunk, FLIPPED_DIAGONALLY } from "../../../shared/art/chunk.js";
import type { ArtLayer, ArtManifest, ArtObject } from "../../../shared/art/manifest.js";
import { pixelsToUnits, unitsToPixels } from "../../../shared/map/tiles.js";
import { type Cell, GRID_SIZE, type Point } from "../../client/index.js";
import { type Area, areaAround, cornersOf, grown, overlaps } from "../scene/camera.js";
import type { Pen } from "../scene/canvas.js";
import { clamp } from "../scene/noise.js";
import { eachChunk } from "./chunks.js";
import type { Box, Sprites, Still } from "./sprites.js";

/** Where tiles come from: the map's chunks, or its overview. */
export interface TileSource {
  /** A chunk's side, in its own tiles. */
  readonly side: number;
  /** How many of the map's tiles lie along the side of one of its own. */
  readonly stride: number;
  /** Undefined while it is on its way. */
  chunkAt(x: number, y: number): ArtChunk | undefined;
}

/** One thing to draw, in the picture's pixels. */
export interface Piece {
  readonly boundsPx: Area;
  /** The tile that holds it, if it is of a tile layer. */
  readonly tile?: Cell;
  /** When an animation next changes it. */
  readonly untilMs: number;
  stroke(pen: Pen): void;
  /** The same for pieces that draw the same, wherever they are. */
  shapeKey(): string;
}

/** What an area shows of each layer, and until when. */
export interface Plan {
  readonly layers: readonly { readonly layer: ArtLayer; readonly pieces: readonly Piece[] }[];
  readonly untilMs: number;
}

/** The tiles under an area of the picture, counted from the map's first. Never none: the nearest will do. */
export function tilesUnder({ tiles, origin, width, height }: ArtManifest, areaPx: Area, stride = 1): Area {
  const { left, top, right, bottom } = areaAround(
    cornersOf(areaPx).map((corner) => pixelsToUnits(tiles, corner)),
  );
  const tileAt = (units: number, first: number, count: number): number =>
    Math.floor(clamp(units / GRID_SIZE - first, 0, count - 1) / stride);
  return {
    left: tileAt(left, origin.x, width),
    top: tileAt(top, origin.y, height),
    right: tileAt(right, origin.x, width) + 1,
    bottom: tileAt(bottom, origin.y, height) + 1,
  };
}

/** Works out what Tiled would draw in an area of a map's picture, in its order. */
export class Planner {
  readonly #manifest: ArtManifest;
  readonly #sprites: Sprites;
  readonly #source: TileSource;
  readonly #areaPx: Area;
  readonly #nowMs: number;
  #untilMs = Number.POSITIVE_INFINITY;
  #complete = true;

  constructor(manifest: ArtManifest, sprites: Sprites, source: TileSource, areaPx: Area, nowMs: number) {
    this.#manifest = manifest;
    this.#sprites = sprites;
    this.#source = source;
    this.#areaPx = areaPx;
    this.#nowMs = nowMs;
  }

  /** Undefined if a chunk is missing. */
  plan(): Plan | undefined {
    const layers = this.#manifest.layers.map((layer, index) => {
      if (layer.kind === "image") return { layer, pieces: this.#image(layer) };
      return {
        layer,
        pieces: layer.kind === "tiles" ? this.#tiles(layer, index) : this.#objects(layer, index),
      };
    });
    return this.#complete ? { layers, untilMs: this.#untilMs } : undefined;
  }

  #tiles(layer: ArtLayer, index: number): Piece[] {
    const { tiles: shape, origin, leftwards, upwards } = this.#manifest;
    const { side, stride } = this.#source;
    const { offsetPx, tint } = layer;
    const isometric = shape.orientation === "isometric";
    const near = grown(shifted(this.#areaPx, offsetPx), stride * this.#sprites.reachPx);
    const range = tilesUnder(this.#manifest, near, stride);
    const placed: Required<Piece>[] = [];
    const place = (x: number, y: number, tile: number): void => {
      const { still, untilMs } = this.#sprites.frameAt(tile, this.#nowMs);
      if (!still) return;
      const holder = { x: origin.x + x * stride, y: origin.y + y * stride };
      const corner = unitsToPixels(shape, { x: holder.x * GRID_SIZE, y: holder.y * GRID_SIZE });
      const size = still.tileset.fitsGrid ? { width: shape.tileWidthPx, height: shape.tileHeightPx } : still;
      const own = fitted(still, size.width * stride, size.height * stride);
      const [width, height] = tile & FLIPPED_DIAGONALLY ? [own.height, own.width] : [own.width, own.height];
      // A tile stands on the bottom left of the box around its cell.
      const box = {
        x: corner.x + offsetPx.x + own.x - (isometric ? (shape.tileWidthPx * stride) / 2 : 0),
        y: corner.y + offsetPx.y + own.y + shape.tileHeightPx * stride - height,
        width,
        height,
      };
      const boundsPx = { left: box.x, top: box.y, right: box.x + width, bottom: box.y + height };
      if (!overlaps(this.#areaPx, boundsPx)) return;
      this.#untilMs = Math.min(this.#untilMs, untilMs);
      placed.push({
        boundsPx,
        tile: holder,
        untilMs,
        stroke: (pen) => this.#sprites.draw(pen, still, tile, box, tint),
        shapeKey: () => [index, tile, still.image.id, still.x, still.y].join(),
      });
    };
    this.#eachChunk(range, (chunk, left, top) => {
      const tiles = chunk.tiles.get(index);
      if (!tiles) return;
      for (let y = Math.max(top, range.top); y < Math.min(top + side, range.bottom); y++) {
        for (let x = Math.max(left, range.left); x < Math.min(left + side, range.right); x++) {
          const tile = tiles[(y - top) * side + x - left];
          if (tile) place(x, y, tile);
        }
      }
    });
    return placed.sort(({ tile: a }, { tile: b }) =>
      isometric
        ? a.x + a.y - (b.x + b.y) || a.x - b.x
        : (upwards ? b.y - a.y : a.y - b.y) || (leftwards ? b.x - a.x : a.x - b.x),
    );
  }

  #objects(layer: ArtLayer, index: number): Piece[] {
    const { objectReachPx, largeObjects } = this.#manifest;
    // The server cannot tell the size of an image that the map's files do not state.
    const near = grown(this.#areaPx, Math.max(objectReachPx, Math.SQRT2 * this.#sprites.reachPx));
    const objects = largeObjects.filter((object) => object.layer === index);
    this.#eachChunk(tilesUnder(this.#manifest, near, this.#source.stride), (chunk) => {
      for (const object of chunk.objects) {
        const { x, y } = object;
        if (object.layer === index && overlaps(near, { left: x, top: y, right: x, bottom: y }))
          objects.push(object);
      }
    });
    return objects.sort((a, b) => a.order - b.order).flatMap((object) => this.#object(layer, object) ?? []);
  }

  #object({ tint }: ArtLayer, object: ArtObject): Piece | undefined {
    const { still, untilMs } = this.#sprites.frameAt(object.tile, this.#nowMs);
    if (!still) return undefined;
    const [width, height] = [object.width || still.width, object.height || still.height];
    const { anchor } = still.tileset;
    const own = fitted(still, width, height);
    const box = { ...own, x: own.x - anchor.x * width, y: own.y + (1 - anchor.y) * height - own.height };
    const turn = new DOMMatrix().translate(object.x, object.y).rotate(object.degrees);
    const corners = cornersOf({
      left: box.x,
      top: box.y,
      right: box.x + box.width,
      bottom: box.y + box.height,
    });
    const boundsPx = areaAround(corners.map((corner) => turn.transformPoint(corner)));
    if (!overlaps(this.#areaPx, boundsPx)) return undefined;
    this.#untilMs = Math.min(this.#untilMs, untilMs);
    const stroke = (pen: Pen): void => {
      pen.save();
      pen.globalAlpha *= object.opacity;
      pen.transform(turn.a, turn.b, turn.c, turn.d, turn.e, turn.f);
      this.#sprites.draw(pen, still, object.tile, box, tint);
      pen.restore();
    };
    const { layer, tile, degrees, opacity } = object;
    const shapeKey = (): string =>
      [layer, tile, still.image.id, still.x, still.y, width, height, degrees, opacity].join();
    return { boundsPx, untilMs, stroke, shapeKey };
  }

  #image({ image, offsetPx, repeatX, repeatY, tint }: ArtLayer): Piece[] {
    if (!image) return [];
    const { width, height } = this.#sprites.sizeOf(image);
    const area = shifted(this.#areaPx, offsetPx);
    const [left, right] = repeatX ? [area.left, area.right] : [0, width];
    const [top, bottom] = repeatY ? [area.top, area.bottom] : [0, height];
    if (!overlaps(area, { left, top, right, bottom })) return [];
    const stroke = (pen: Pen): void => {
      pen.save();
      pen.translate(offsetPx.x, offsetPx.y);
      pen.fillStyle = pen.createPattern(this.#sprites.source(image, tint), "repeat") as CanvasPattern;
      pen.fillRect(left, top, right - left, bottom - top);
      pen.restore();
    };
    const boundsPx = shifted({ left, top, right, bottom }, { x: -offsetPx.x, y: -offsetPx.y });
    const shapeKey = (): string => [image.id, tint, left, top, right, bottom].join();
    return [{ boundsPx, untilMs: Number.POSITIVE_INFINITY, stroke, shapeKey }];
  }

  #eachChunk(tiles: Area, visit: (chunk: ArtChunk, left: number, top: number) => void): void {
    const { side } = this.#source;
    eachChunk(tiles, side, (x, y) => {
      const chunk = this.#source.chunkAt(x, y);
      if (chunk) visit(chunk, x * side, y * side);
      else this.#complete = false;
    });
  }
}

/** A tile's size when given some room, and how far its bottom left then is from the room's. */
function fitted({ width, height, tileset }: Still, roomWidth: number, roomHeight: number): Box {
  let [across, down] = [roomWidth / width, roomHeight / height];
  if (tileset.keepsAspect) across = down = Math.min(across, down);
  return {
    x: tileset.offsetPx.x * across + (roomWidth - width * across) / 2,
    y: tileset.offsetPx.y * down - (roomHeight - height * down) / 2,
    width: width * across,
    height: height * down,
  };
}

/** An area as a layer with this offset has it. */
function shifted({ left, top, right, bottom }: Area, { x, y }: Point): Area {
  return { left: left - x, top: top - y, right: right - x, bottom: bottom - y };
}
