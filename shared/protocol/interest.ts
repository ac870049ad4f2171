import { GRID_SIZE } from "../math/geometry.js";

export const MARGIN_UNITS = 12;

/** How far past its block's edge an entity goes before it counts as in the next. This stops flicker. */
export function blockMarginUnits(blockCells: number): number {
  return Math.min(MARGIN_UNITS, (blockCells * GRID_SIZE) / 4);
}
