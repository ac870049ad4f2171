import { Grid } from "../../shared/map/grid.js";

const TILES = { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 };

/** A map from rows of `#`, `.` and `S`. */
export function mapOf(name, rows, portals = []) {
  const spawns = rows.flatMap((row, y) =>
    [...row].flatMap((cell, x) => (cell === "S" ? [{ name: "", x, y }] : [])),
  );
  return { name, grid: Grid.fromRows(rows), spawns, portals, tiles: TILES };
}

/** Open ground with one spawn, on cell (2, 2) unless told otherwise. */
export function openMap(name, width, height, { spawn = { x: 2, y: 2 }, portals = [] } = {}) {
  return { name, grid: new Grid(width, height), spawns: [{ name: "", ...spawn }], portals, tiles: TILES };
}

export function randomGrid(random, width, height, wallShare, origin) {
  const cells = Uint8Array.from({ length: width * height }, () => (random() < wallShare ? 1 : 0));
  return new Grid(width, height, cells, origin);
}
