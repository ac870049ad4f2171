import type { TileGeometry } from "../../../shared/map/game-map.js";
import { pixelsToUnits } from "../../../shared/map/tiles.js";
import { type Cell, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import type { PlacedObject } from "./objects.js";
import type { TiledObject, TiledTileset } from "./schema.js";
import type { Tile } from "./tilesets.js";

/** An object's outline. Measured in cells, cell (2, 3) has its centre at (2.5, 3.5). */
export interface Shape {
  /** A point or a text label has a place but no extent. */
  readonly kind: "point" | "line" | "area";
  readonly points: readonly Point[];
  readonly rounding?: Rounding;
  /** If the centres that it covers are too few for an unbroken wall, its outline counts as well. */
  readonly keepsThinParts?: boolean;
}

/** An ellipse or capsule exactly: the corners of its box, and its radii as parts of the box's sides. */
export interface Rounding {
  readonly box: readonly Point[];
  readonly radii: Point;
}

/** With this many corners, a circle 100 cells across is drawn to within 1/1000 of a cell. */
const CORNERS_PER_QUARTER = 128;
/** Rounding to this keeps a corner that was snapped to the grid exactly on it, rotated or not. */
const STEPS_PER_CELL = 2 ** 20;

/** How the editor's picture lies on the cells. */
export interface Projection {
  /** Of the editor's tiles. */
  readonly tiles: TileGeometry;
  readonly cellsPerTile: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export function shapeOf(object: PlacedObject, projection: Projection, layerOffsetPx: Point): Shape {
  const { tiles } = projection;
  const toCells = (point: Point): Point => screenToCells(projection, point);
  if (!object.gid) return moved(screenOutlineOf(object, tiles, layerOffsetPx), toCells);
  const { x, y, width, height } = tileBoxOf(object, tiles);
  const image = imageSizeOf(object.tile, tiles);
  const offset = object.tile?.tileset.tileoffset ?? { x: 0, y: 0 };
  const corners = box(
    x + (offset.x * width) / image.width,
    y + (offset.y * height) / image.height,
    width,
    height,
  );
  return { kind: "area", points: corners.map(objectToScreen(object, tiles, layerOffsetPx)).map(toCells) };
}

/** The outline of an object that is not a tile, in the pixels of the editor's picture. */
export function screenOutlineOf(object: TiledObject, tiles: TileGeometry, offsetPx: Point): Shape {
  const toScreen = objectToScreen(object, tiles, offsetPx);
  return moved(outlineOf(object), (point) => toScreen(upright(tiles, point)));
}

/** From the screen's pixels around an object's position, before it is turned, to the editor's picture. */
export function objectToScreen(
  object: TiledObject,
  tiles: TileGeometry,
  offsetPx: Point,
): (point: Point) => Point {
  const anchor = upright(tiles, { x: object.x ?? 0, y: object.y ?? 0 });
  const radians = ((object.rotation ?? 0) * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return ({ x, y }) => ({
    x: tiles.originXPx + offsetPx.x + anchor.x + x * cos - y * sin,
    y: offsetPx.y + anchor.y + x * sin + y * cos,
  });
}

/** Isometric maps store objects along the grid's axes, in tile heights, and turn them on the screen. */
function upright({ orientation, tileWidthPx, tileHeightPx }: TileGeometry, { x, y }: Point): Point {
  return orientation === "isometric"
    ? { x: ((x - y) * tileWidthPx) / (2 * tileHeightPx), y: (x + y) / 2 }
    : { x, y };
}

export function screenToCells({ tiles, cellsPerTile }: Projection, pixel: Point): Point {
  const { x, y } = pixelsToUnits(tiles, pixel);
  return { x: snap((x * cellsPerTile) / GRID_SIZE), y: snap((y * cellsPerTile) / GRID_SIZE) };
}

export function moved(
  { kind, points, rounding, keepsThinParts }: Shape,
  move: (point: Point) => Point,
): Shape {
  const movedRounding = rounding && { radii: rounding.radii, box: rounding.box.map(move) };
  return { kind, points: points.map(move), rounding: movedRounding, keepsThinParts };
}

/** The cell at the middle of the box around a shape. */
export function middleOf(shape: Shape): Cell {
  const { left, top, right, bottom } = boundsOf(shape.points);
  return { x: Math.floor((left + right) / 2), y: Math.floor((top + bottom) / 2) };
}

export function boundsOf(points: readonly Point[]): Record<"left" | "top" | "right" | "bottom", number> {
  const bounds = { left: points[0].x, top: points[0].y, right: points[0].x, bottom: points[0].y };
  for (const { x, y } of points) {
    bounds.left = Math.min(bounds.left, x);
    bounds.top = Math.min(bounds.top, y);
    bounds.right = Math.max(bounds.right, x);
    bounds.bottom = Math.max(bounds.bottom, y);
  }
  return bounds;
}

function snap(cells: number): number {
  return Math.round(cells * STEPS_PER_CELL) / STEPS_PER_CELL + 0;
}

/** In pixels from the object's position, before rotation. */
function outlineOf(object: TiledObject): Shape {
  const { width = 0, height = 0 } = object;
  if (object.polygon?.length) return { kind: "area", points: object.polygon };
  if (object.polyline?.length) return { kind: "line", points: object.polyline };
  if (object.point) return { kind: "point", points: [{ x: 0, y: 0 }] };
  if (object.text || (width === 0 && height === 0))
    return { kind: "point", points: [{ x: width / 2, y: height / 2 }] };
  if (object.ellipse) return roundedBox(width, height, width / 2, height / 2);
  const radius = Math.min(width, height) / 2;
  return object.capsule
    ? roundedBox(width, height, radius, radius)
    : { kind: "area", points: box(0, 0, width, height) };
}

function box(left: number, top: number, width: number, height: number): Point[] {
  return [
    { x: left, y: top },
    { x: left + width, y: top },
    { x: left + width, y: top + height },
    { x: left, y: top + height },
  ];
}

function roundedBox(width: number, height: number, radiusX: number, radiusY: number): Shape {
  // The centres of the four arcs, clockwise from the top left.
  const points = box(radiusX, radiusY, width - 2 * radiusX, height - 2 * radiusY).flatMap((centre, quarter) =>
    Array.from({ length: CORNERS_PER_QUARTER + 1 }, (_, step) => {
      const angle = (2 + quarter + step / CORNERS_PER_QUARTER) * (Math.PI / 2);
      return { x: centre.x + radiusX * Math.cos(angle), y: centre.y + radiusY * Math.sin(angle) };
    }),
  );
  const radii = { x: radiusX / width, y: radiusY / height };
  return { kind: "area", points, rounding: { box: box(0, 0, width, height), radii } };
}

/** That of its own part, for a tile that shows only a part of an image. */
export function imageSizeOf(tile: Pick<Tile, "tileset" | "details"> | undefined, tiles: TileGeometry): Size {
  const details = tile?.details;
  return {
    width: details?.width || details?.imagewidth || tile?.tileset.tilewidth || tiles.tileWidthPx,
    height: details?.height || details?.imageheight || tile?.tileset.tileheight || tiles.tileHeightPx,
  };
}

/** The point of a tile object that lies on its position, in shares of its width and height. */
export function anchorOf(tileset: TiledTileset | undefined, tiles: TileGeometry): Point {
  const stated = tileset?.objectalignment ?? "unspecified";
  const usual = tiles.orientation === "isometric" ? "bottom" : "bottomleft";
  const alignment = stated === "unspecified" ? usual : stated;
  return {
    x: alignment.endsWith("left") ? 0 : alignment.endsWith("right") ? 1 : 0.5,
    y: alignment.startsWith("top") ? 0 : alignment.startsWith("bottom") ? 1 : 0.5,
  };
}

/** A tile object stands upright on the screen, and hangs from its anchor. */
export function tileBoxOf(object: PlacedObject, tiles: TileGeometry): Point & Size {
  const image = imageSizeOf(object.tile, tiles);
  const [width, height] = [object.width || image.width, object.height || image.height];
  const { x: across, y: down } = anchorOf(object.tile?.tileset, tiles);
  return { x: -across * width, y: -down * height, width, height };
}
