import type { GameMap, Portal } from "../../../shared/map/game-map.js";
import { Grid } from "../../../shared/map/grid.js";
import { Sides } from "../../../shared/map/sides.js";
import { Terrain } from "../../../shared/map/terrain.js";

/** Every bot runs east along this row. */
export const LANE_ROW = 4;
export const START_COLUMN = 2;
export const COURSE_CELLS = 4096;
/** North of the lane, every fourth column has a post that meets the wall behind it only at its corners. */
export const POST_EVERY_CELLS = 4;
const PORTAL_EVERY_CELLS = 4;

export const LANE_MAP = "lane";
/** The lane as four cells of road and four of swamp in turn. */
export const STRIPED_MAP = "striped";
/** The lane with a door, for whoever has its key, in place of the wall to its south. */
export const DOOR_MAP = "doors";
export const TERRAINS = {
  "=": { name: "road", speed: 1.5 },
  "~": { name: "swamp", speed: 0.4 },
  D: { name: "door", speed: 0 },
};
/** Two copies of the lane, each with portals to the same cell of the other. */
export const PORTAL_MAPS = ["here", "there"] as const;

/** The lane below a ledge, with a guard in each doorway of the wall to its south. */
export const TILE_MAPS = {
  "4 steps": { steps: 4 },
  "8 steps": { steps: 8 },
  "no steps": { steps: undefined },
} as const;
export const GUARD_EVERY_CELLS = 8;
const TILE_ROWS = [
  "........",
  "........",
  "........",
  "........",
  "........",
  ".#######",
  "........",
  "........",
];

const ROWS = ["....", "....", ".###", "#...", "....", "####", "....", "...."];
const withRow = (index: number, row: string): string[] => ROWS.map((old, at) => (at === index ? row : old));
const PATTERNS: Readonly<Record<string, readonly string[]>> = {
  [STRIPED_MAP]: withRow(LANE_ROW, "====~~~~"),
  [DOOR_MAP]: withRow(LANE_ROW + 1, "DDDD"),
};

export function courseRows(map: string): string[] {
  return (PATTERNS[map] ?? (map in TILE_MAPS ? TILE_ROWS : ROWS)).map((row) =>
    row.repeat(COURSE_CELLS / row.length),
  );
}

export function courseMaps(): GameMap[] {
  const [here, there] = PORTAL_MAPS;
  return [
    ...[LANE_MAP, STRIPED_MAP, DOOR_MAP].map((name) => courseMap(name, [])),
    ...Object.entries(TILE_MAPS).map(([name, { steps }]) => ({
      ...courseMap(name, []),
      steps,
      sides: ledge(),
    })),
    courseMap(here, portalsTo(there)),
    courseMap(there, portalsTo(here)),
  ];
}

function courseMap(name: string, portals: Portal[]): GameMap {
  const rows = courseRows(name);
  return {
    name,
    grid: Grid.fromRows(rows),
    terrain: name in PATTERNS ? Terrain.fromRows(rows, TERRAINS) : undefined,
    spawns: [{ name: "", x: START_COLUMN, y: LANE_ROW }],
    portals,
    tiles: { orientation: "orthogonal", tileWidthPx: 16, tileHeightPx: 16, originXPx: 0 },
  };
}

function ledge(): Sides {
  const rows = TILE_ROWS.map((_, row) => (row === LANE_ROW - 2 ? "v" : ".").repeat(COURSE_CELLS));
  return Sides.fromRows(rows, { v: { enterFrom: ["up", "left", "right"] } });
}

function portalsTo(map: string): Portal[] {
  return Array.from({ length: COURSE_CELLS / PORTAL_EVERY_CELLS }, (_, index) => {
    const cell = { x: index * PORTAL_EVERY_CELLS, y: LANE_ROW };
    return { ...cell, width: 1, height: 1, map, cell };
  });
}
