import { writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { ledgeAt } from "../../shared/art/ledges.js";
import type { GameMap } from "../../shared/map/game-map.js";
import { SIDES, type Side } from "../../shared/map/sides.js";
import type { TerrainKind } from "../../shared/map/terrain.js";
import { MapError } from "../maps/map-error.js";
import { quote } from "../maps/wording.js";

const BLOCKED = 1;
const PORTAL = 2;
const SPAWN = 3;
const LEDGE = 4;
const FIRST_TERRAIN = 5;

/** By kind of cell: free, blocked, portal, spawn, ledge. */
const CHARACTERS = ".#PS+";
const ARROWS = "↑↓←→";
const COLOURS = [
  [236, 232, 220],
  [52, 58, 72],
  [160, 80, 220],
  [30, 170, 90],
  [255, 130, 170],
];

const TERRAIN_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789";
/** Terrains of one sort of speed take turns at its shades. */
const TERRAIN_COLOURS = {
  wall: [
    [70, 130, 210],
    [200, 70, 70],
    [40, 85, 150],
    [130, 40, 60],
  ],
  slow: [
    [140, 120, 70],
    [95, 100, 50],
    [180, 150, 115],
    [115, 80, 55],
  ],
  plain: [
    [190, 215, 205],
    [200, 200, 215],
    [165, 180, 180],
    [225, 200, 210],
  ],
  fast: [
    [245, 205, 80],
    [240, 150, 50],
    [250, 235, 130],
    [210, 175, 20],
  ],
};

const MAX_TERMINAL_ROWS = 100;
const IMAGE_SIDE_PX = 1024;
const MAX_CELL_PX = 32;
/** With fewer, a bar would fill its cell. */
const LEAST_BARRED_CELL_PX = 4;
const PNG_RGB = 2;
const PNG_FILTER_UP = 2;

export function drawInTerminal(map: GameMap, columns: number): string[] {
  const { width, height, origin } = map.grid;
  if (width > columns || height > MAX_TERMINAL_ROWS) {
    return ["Too large to draw here; --image FILE.png writes a picture."];
  }
  const kinds = cellKinds(map);
  const terrains = map.terrain?.kinds ?? [];
  const characters = CHARACTERS + terrainCharacters(terrains);
  const legend = terrains.map(({ name }, index) => `${characters[FIRST_TERRAIN + index]} ${quote(name)}`);
  const characterOf = (kind: number, x: number, y: number): string => {
    const way = kind === LEDGE && map.sides && ledgeAt(map.sides, { x: origin.x + x, y: origin.y + y })?.way;
    return way ? ARROWS[SIDES.indexOf(way)] : characters[kind];
  };
  const rows = Array.from({ length: height }, (_, y) =>
    Array.from(kinds.subarray(y * width, (y + 1) * width), (kind, x) => characterOf(kind, x, y)).join(""),
  );
  return [
    ...rows,
    "# blocked   . free   S spawn   P portal",
    ...(kinds.includes(LEDGE) ? [`${ARROWS} crossed that way only   + has another closed side`] : []),
    ...(legend.length > 0 ? [legend.join("   ")] : []),
  ];
}

/** Each terrain gets the first letter of its name that is still to be had. */
function terrainCharacters(terrains: readonly TerrainKind[]): string {
  let taken = "";
  for (const { name } of terrains) {
    const wishes = [...name.toLowerCase(), ...TERRAIN_CHARACTERS];
    taken += wishes.find((wish) => TERRAIN_CHARACTERS.includes(wish) && !taken.includes(wish)) ?? "?";
  }
  return taken;
}

function terrainColours({ terrain }: GameMap): number[][] {
  const used = { wall: 0, slow: 0, plain: 0, fast: 0 };
  return (terrain?.kinds ?? []).map(({ speed }) => {
    const sort = speed === 0 ? "wall" : speed < 1 ? "slow" : speed === 1 ? "plain" : "fast";
    return TERRAIN_COLOURS[sort][used[sort]++ % TERRAIN_COLOURS[sort].length];
  });
}

/** Which colour the picture gives ledges and each terrain, a line each. */
export function colourLegend(map: GameMap): string[] {
  const colours = terrainColours(map);
  const line = (colour: number[], meaning: string): string =>
    `  #${Buffer.from(colour).toString("hex")}: ${meaning}`;
  return [
    ...(map.sides
      ? [line(COLOURS[LEDGE], "a ledge, with a dark bar on each side that it is not entered from")]
      : []),
    ...(map.terrain?.kinds ?? []).map(({ name }, index) => line(colours[index], quote(name))),
  ];
}

/** Small maps are enlarged by a whole factor; large ones get a pixel a cell. */
export function writeImage(map: GameMap, file: string): void {
  const { grid } = map;
  const fittingPx = Math.floor(IMAGE_SIDE_PX / Math.max(grid.width, grid.height));
  const cellPx = Math.min(Math.max(fittingPx, 1), MAX_CELL_PX);
  const kinds = cellKinds(map);
  const colours = [...COLOURS, ...terrainColours(map)];
  const image = new PNG({ width: grid.width * cellPx, height: grid.height * cellPx });
  for (let y = 0, offset = 0; y < image.height; y++) {
    const rowStart = Math.floor(y / cellPx) * grid.width;
    for (let x = 0; x < image.width; x++) {
      const kind = kinds[rowStart + Math.floor(x / cellPx)];
      const colour = colours[kind === LEDGE && isOnBar(map, x, y, cellPx) ? BLOCKED : kind];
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

function isOnBar({ grid: { origin }, sides }: GameMap, xPx: number, yPx: number, cellPx: number): boolean {
  if (!sides || cellPx < LEAST_BARRED_CELL_PX) return false;
  const cell = { x: origin.x + Math.floor(xPx / cellPx), y: origin.y + Math.floor(yPx / cellPx) };
  const [left, up] = [xPx % cellPx, yPx % cellPx];
  const insidePx: Record<Side, number> = { left, up, right: cellPx - 1 - left, down: cellPx - 1 - up };
  return ledgeAt(sides, cell)?.barred.some((side) => insidePx[side] < cellPx / 6) ?? false;
}

function cellKinds({ grid, terrain, sides, portals, spawns }: GameMap): Uint16Array {
  const kinds = new Uint16Array(grid.cells);
  terrain?.cells.forEach((number, index) => {
    if (number > 0 && kinds[index] !== BLOCKED) kinds[index] = FIRST_TERRAIN + number - 1;
  });
  sides?.cells.forEach((mask, index) => {
    if (mask > 0 && kinds[index] !== BLOCKED) kinds[index] = LEDGE;
  });
  const indexOf = (x: number, y: number): number => (y - grid.origin.y) * grid.width + x - grid.origin.x;
  for (const portal of portals) {
    for (let y = portal.y; y < portal.y + portal.height; y++) {
      for (let x = portal.x; x < portal.x + portal.width; x++) {
        if (kinds[indexOf(x, y)] !== BLOCKED) kinds[indexOf(x, y)] = PORTAL;
      }
    }
  }
  for (const spawn of spawns) kinds[indexOf(spawn.x, spawn.y)] = SPAWN;
  return kinds;
}
