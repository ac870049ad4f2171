import { writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import type { GameMap } from "../../shared/map/game-map.js";
import { MapError } from "../maps/map-error.js";

const FREE = 0;
const PORTAL = 2;
const SPAWN = 3;

/** By kind of cell: free, blocked, portal, spawn. */
const CHARACTERS = ".#PS";
const COLOURS = [
  [236, 232, 220],
  [52, 58, 72],
  [160, 80, 220],
  [30, 170, 90],
];

const MAX_TERMINAL_ROWS = 100;
const IMAGE_SIDE_PX = 1024;
const MAX_CELL_PX = 32;
const PNG_RGB = 2;
const PNG_FILTER_UP = 2;

export function drawInTerminal(map: GameMap, columns: number): string[] {
  const { width, height } = map.grid;
  if (width > columns || height > MAX_TERMINAL_ROWS) {
    return ["Too large to draw here; --image FILE.png writes a picture."];
  }
  const kinds = cellKinds(map);
  const rows = Array.from({ length: height }, (_, row) =>
    Array.from(kinds.subarray(row * width, (row + 1) * width), (kind) => CHARACTERS[kind]).join(""),
  );
  return [...rows, "# blocked   . free   S spawn   P portal"];
}

/** Small maps are enlarged by a whole factor; large ones get a pixel a cell. */
export function writeImage(map: GameMap, file: string): void {
  const { grid } = map;
  const fittingPx = Math.floor(IMAGE_SIDE_PX / Math.max(grid.width, grid.height));
  const cellPx = Math.min(Math.max(fittingPx, 1), MAX_CELL_PX);
  const kinds = cellKinds(map);
  const image = new PNG({ width: grid.width * cellPx, height: grid.height * cellPx });
  for (let y = 0, offset = 0; y < image.height; y++) {
    const rowStart = Math.floor(y / cellPx) * grid.width;
    for (let x = 0; x < image.width; x++) {
      const colour = COLOURS[kinds[rowStart + Math.floor(x / cellPx)]];
      image.data[offset++] = colour[0];
      image.data[offset++] = colour[1];
      image.data[offset++] = colour[2];
      image.data[offset++] = 255;
    }
  }
  const bytes = PNG.sync.write(image, { colorType: PNG_RGB, filterType: PNG_FILTER_UP });
  try {
    writeFileSync(file, bytes);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new MapError({ file }, `cannot write the picture: ${code === "ENOENT" ? "no such folder" : code}`);
  }
}

function cellKinds({ grid, portals, spawns }: GameMap): Uint8Array {
  const kinds = grid.cells.slice();
  const indexOf = (x: number, y: number): number => (y - grid.origin.y) * grid.width + x - grid.origin.x;
  for (const portal of portals) {
    for (let y = portal.y; y < portal.y + portal.height; y++) {
      for (let x = portal.x; x < portal.x + portal.width; x++) {
        if (kinds[indexOf(x, y)] === FREE) kinds[indexOf(x, y)] = PORTAL;
      }
    }
  }
  for (const spawn of spawns) kinds[indexOf(spawn.x, spawn.y)] = SPAWN;
  return kinds;
}
