import { GRID_SIZE, type Point } from "../math/geometry.js";
import type { TileGeometry } from "./game-map.js";

/** From a pixel of the map as Tiled draws it to logical units. */
export function pixelsToUnits(tiles: TileGeometry, pixel: Point): Point {
  const across = ((pixel.x - tiles.originXPx) / tiles.tileWidthPx) * GRID_SIZE;
  const down = (pixel.y / tiles.tileHeightPx) * GRID_SIZE;
  return tiles.orientation === "isometric" ? { x: down + across, y: down - across } : { x: across, y: down };
}

/** From logical units to a pixel of the map as Tiled draws it. */
export function unitsToPixels(tiles: TileGeometry, point: Point): Point {
  const isometric = tiles.orientation === "isometric";
  const across = isometric ? (point.x - point.y) / 2 : point.x;
  const down = isometric ? (point.x + point.y) / 2 : point.y;
  return {
    x: (across / GRID_SIZE) * tiles.tileWidthPx + tiles.originXPx,
    y: (down / GRID_SIZE) * tiles.tileHeightPx,
  };
}
