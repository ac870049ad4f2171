import type { TileGeometry } from "../../../shared/map/game-map.js";
import type { Point } from "../../../shared/math/geometry.js";
import type { ObjectReader, PlacedObject } from "./objects.js";
import {
  boundsOf,
  imageSizeOf,
  moved,
  objectToScreen,
  type Projection,
  type Shape,
  type Size,
  screenOutlineOf,
  screenToCells,
  tileBoxOf,
} from "./shapes.js";
import type { Tile } from "./tilesets.js";

const FLIPPED_ACROSS = 0x80000000;
const FLIPPED_DOWN = 0x40000000;
const FLIPPED_DIAGONALLY = 0x20000000;
/** Keeps a line on the edge of a tile's image from counting for the tile beside it. */
const INSET_PX = 0.001;

/** Puts the collision shapes of tiles where Tiled draws them. */
export class TileShapes {
  readonly #objects: ObjectReader;
  readonly #projection: Projection;
  readonly #onImage = new Map<Tile, Shape[]>();

  constructor(objects: ObjectReader, projection: Projection) {
    this.#objects = objects;
    this.#projection = projection;
  }

  /** For a tile that is placed at (0, 0) of a tile layer. */
  onLayer(tile: Tile, gid: number, layerOffsetPx: Point): Shape[] {
    const { orientation, tileWidthPx, tileHeightPx, originXPx } = this.#projection.tiles;
    const size = this.sizeOnLayer(tile);
    // The image stands on the bottom left of the box around its spot.
    const left = originXPx - (orientation === "isometric" ? tileWidthPx / 2 : 0) + layerOffsetPx.x;
    const top = tileHeightPx - size.height + layerOffsetPx.y;
    return this.#drawn(tile, gid, size, ({ x, y }) => ({ x: left + x, y: top + y }));
  }

  sizeOnLayer(tile: Tile): Size {
    const { tiles } = this.#projection;
    return tile.tileset.tilerendersize === "grid"
      ? { width: tiles.tileWidthPx, height: tiles.tileHeightPx }
      : imageSizeOf(tile, tiles);
  }

  onObject(object: PlacedObject, layerOffsetPx: Point): Shape[] {
    if (!object.tile) return [];
    const box = tileBoxOf(object, this.#projection.tiles);
    const toScreen = objectToScreen(object, this.#projection.tiles, layerOffsetPx);
    return this.#drawn(object.tile, object.gid ?? 0, box, ({ x, y }) =>
      toScreen({ x: box.x + x, y: box.y + y }),
    );
  }

  /** `toScreen` takes pixels from the top left of the box that the tile is drawn in. */
  #drawn(tile: Tile, gid: number, box: Size, toScreen: (point: Point) => Point): Shape[] {
    const shapes = this.#shapesOnImage(tile);
    if (shapes.length === 0) return shapes;
    const image = imageSizeOf(tile, this.#projection.tiles);
    const scale = { x: box.width / image.width, y: box.height / image.height };
    if (tile.tileset.fillmode === "preserve-aspect-fit") scale.x = scale.y = Math.min(scale.x, scale.y);
    // With its sides swapped, the image keeps its bottom left corner.
    const swapShift = gid & FLIPPED_DIAGONALLY ? (box.height - box.width) / 2 : 0;
    const middle = {
      x: box.width / 2 + tile.tileset.tileoffset.x * scale.x + swapShift,
      y: box.height / 2 + tile.tileset.tileoffset.y * scale.y + swapShift,
    };
    const toCells = (point: Point): Point => {
      let x = (point.x - image.width / 2) * scale.x;
      let y = (point.y - image.height / 2) * scale.y;
      if (gid & FLIPPED_DIAGONALLY) [x, y] = [y, x];
      if (gid & FLIPPED_ACROSS) x = -x;
      if (gid & FLIPPED_DOWN) y = -y;
      return screenToCells(this.#projection, toScreen({ x: middle.x + x, y: middle.y + y }));
    };
    return shapes.map((shape) => moved(shape, toCells));
  }

  /** In the pixels of the tile's image. Points mark anchors, and have nothing to collide with. */
  #shapesOnImage(tile: Tile): Shape[] {
    let shapes = this.#onImage.get(tile);
    if (shapes) return shapes;
    const image = imageSizeOf(tile, this.#projection.tiles);
    const { grid } = tile.tileset;
    // A tileset with an isometric grid has its shapes drawn on one diamond, at the bottom of the image.
    const onDiamond = grid?.orientation === "isometric";
    const canvas: TileGeometry = onDiamond
      ? {
          orientation: "isometric",
          tileWidthPx: grid.width,
          tileHeightPx: grid.height,
          originXPx: grid.width / 2,
        }
      : { orientation: "orthogonal", tileWidthPx: 1, tileHeightPx: 1, originXPx: 0 };
    const offset = { x: 0, y: onDiamond ? image.height - grid.height : 0 };
    shapes = this.#objects
      .collisionObjectsOf(tile)
      .map((object) => screenOutlineOf(object, canvas, offset))
      .filter(({ kind }) => kind !== "point")
      .map((shape) => this.#trimmed(shape, image));
    this.#onImage.set(tile, shapes);
    return shapes;
  }

  /** Shapes that are drawn by hand stick out of their image a little, which must not block the next cell. */
  #trimmed({ kind, points }: Shape, { width, height }: Size): Shape {
    const { tiles, cellsPerTile } = this.#projection;
    const halfCellPx = Math.min(tiles.tileWidthPx, tiles.tileHeightPx) / cellsPerTile / 2;
    const pulledIn = (insetPx: number): Point[] =>
      points.map(({ x, y }) => ({ x: pull(x, width, insetPx), y: pull(y, height, insetPx) }));
    const pull = (px: number, sidePx: number, insetPx: number): number =>
      px < -halfCellPx || px > sidePx + halfCellPx ? px : Math.min(Math.max(px, insetPx), sidePx - insetPx);
    const { left, top, right, bottom } = boundsOf(pulledIn(0));
    // The corners of an image on an isometric map are the centres of the cells beside it.
    const needsInset =
      kind === "line" || left === right || top === bottom || tiles.orientation === "isometric";
    return { kind, points: pulledIn(needsInset ? INSET_PX : 0), keepsThinParts: true };
  }
}
