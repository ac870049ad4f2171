import type { TileGeometry } from "../../../shared/map/game-map.js";
import { pixelsToUnits } from "../../../shared/map/tiles.js";
import { GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import type { PlacedObject } from "./objects.js";

/** An object's outline, measured in cells: cell (2, 3) has its centre at (2.5, 3.5). */
export interface Shape {
  /** A point or a text label has a place but no extent. */
  readonly kind: "point" | "line" | "area";
  readonly points: readonly Point[];
  readonly rounding?: Rounding;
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

export function shapeOf(object: PlacedObject, tiles: TileGeometry, layerOffsetPx: Point): Shape {
  const { tileWidthPx, tileHeightPx } = tiles;
  const isometric = tiles.orientation === "isometric";
  // Isometric maps store objects along the grid's axes, in tile heights, and turn them on the screen.
  const toScreen = ({ x, y }: Point): Point =>
    isometric ? { x: ((x - y) * tileWidthPx) / (2 * tileHeightPx), y: (x + y) / 2 } : { x, y };

  const anchor = toScreen({ x: object.x ?? 0, y: object.y ?? 0 });
  const radians = ((object.rotation ?? 0) * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  const toCells = ({ x, y }: Point): Point => {
    const units = pixelsToUnits(tiles, {
      x: tiles.originXPx + layerOffsetPx.x + anchor.x + x * cos - y * sin,
      y: layerOffsetPx.y + anchor.y + x * sin + y * cos,
    });
    return { x: snap(units.x / GRID_SIZE), y: snap(units.y / GRID_SIZE) };
  };

  if (object.gid) return { kind: "area", points: tileBox(object, tiles).map(toCells) };
  return moved(outlineOf(object), (point) => toCells(toScreen(point)));
}

function moved({ kind, points, rounding }: Shape, move: (point: Point) => Point): Shape {
  return {
    kind,
    points: points.map(move),
    rounding: rounding && { ...rounding, box: rounding.box.map(move) },
  };
}

/** The middle of the box around a shape. */
export function middleOf(shape: Shape): Point {
  const { left, top, right, bottom } = boundsOf(shape.points);
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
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
function outlineOf(object: PlacedObject): Shape {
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

/** A tile object stands upright on the screen, and hangs from the point that its tileset's alignment names. */
function tileBox({ tile, width, height }: PlacedObject, tiles: TileGeometry): Point[] {
  const imageWidth =
    tile?.details?.width || tile?.details?.imagewidth || tile?.tileset.tilewidth || tiles.tileWidthPx;
  const imageHeight =
    tile?.details?.height || tile?.details?.imageheight || tile?.tileset.tileheight || tiles.tileHeightPx;
  const [drawnWidth, drawnHeight] = [width || imageWidth, height || imageHeight];
  const stated = tile?.tileset.objectalignment ?? "unspecified";
  const usual = tiles.orientation === "isometric" ? "bottom" : "bottomleft";
  const alignment = stated === "unspecified" ? usual : stated;
  const across = alignment.endsWith("left") ? 0 : alignment.endsWith("right") ? 1 : 0.5;
  const down = alignment.startsWith("top") ? 0 : alignment.startsWith("bottom") ? 1 : 0.5;
  const offset = tile?.tileset.tileoffset ?? { x: 0, y: 0 };
  return box(
    (offset.x / imageWidth - across) * drawnWidth,
    (offset.y / imageHeight - down) * drawnHeight,
    drawnWidth,
    drawnHeight,
  );
}
