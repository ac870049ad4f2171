import { Grid } from "../../shared/map/grid.js";
import { Terrain } from "../../shared/map/terrain.js";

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

/** `mapOf`, where `~` is swamp (0.4), `=` is road (1.5) and `w` is water (0). */
export function terrainMap(name, rows, portals = []) {
  const legend = {
    "~": { name: "swamp", speed: 0.4 },
    "=": { name: "road", speed: 1.5 },
    w: { name: "water", speed: 0 },
  };
  return { ...mapOf(name, rows, portals), terrain: Terrain.fromRows(rows, legend) };
}

/** A map object with these bounds, in units. */
export function rectangle(name, x, y, width, height) {
  const contains = (point) => point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
  return { id: 1, name, class: "", layer: "", x, y, width, height, properties: {}, contains };
}
