import type { Grid } from "../../../shared/map/grid.js";
import type { Cell, Point } from "../../client/index.js";
import type { Area, Camera, Projection } from "./camera.js";
import type { Pen } from "./canvas.js";

/** What a map has in front of someone, or over them. */
export interface Cover {
  readonly isUnderRoof: boolean;
  /** Draws it as it lies on the screen. */
  draw(pen: Pen, roofOpacity: number): void;
}

/** A way to draw a map: from its own tiles, or from its walls alone. */
export interface Scenery {
  readonly projection: Projection;
  /** Fills the screen with all but the roofs. */
  drawGround(pen: Pen, camera: Camera, nowMs: number): void;
  drawRoofs?(pen: Pen, camera: Camera): void;
  /** For a figure that fills an area around its feet, in CSS pixels. Undefined if nothing covers it. */
  coverOf?(position: Point, figurePx: Area, camera: Camera, grid: Grid): Cover | undefined;
  /** A number for the topmost tile under the roofs at a cell, if there is one. */
  groundTileAt?(cell: Cell): number | undefined;
  /** Fills the screen from a small picture of the whole map. */
  drawOverview(pen: Pen, camera: Camera): void;
}
