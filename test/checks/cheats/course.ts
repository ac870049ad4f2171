import type { GameMap, Portal } from "../../../shared/map/game-map.js";
import { Grid } from "../../../shared/map/grid.js";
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

const ROWS = ["....", "....", ".###", "#...", "....", "####", "....", "...."];
const withRow = (index: number, row: string): string[] => ROWS.map((old, at) => (at === index ? row : old));
const PATTERNS: Readonly<Record<string, readonly string[]>> = {
  [STRIPED_MAP]: withRow(LANE_ROW, "====~~~~"),
  [DOOR_MAP]: withRow(LANE_ROW + 1, "DDDD"),
};

export function courseRows(map: string): string[] {
  return (PATTERNS[map] ?? ROWS).map((row) => row.repeat(COURSE_CELLS / row.length));
}

export function courseMaps(): GameMap[] {
  const [here, there] = PORTAL_MAPS;
  return [
    ...[LANE_MAP, STRIPED_MAP, DOOR_MAP].map((name) => courseMap(name, [])),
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

function portalsTo(map: string): Portal[] {
  return Array.from({ length: COURSE_CELLS / PORTAL_EVERY_CELLS }, (_, index) => {
    const cell = { x: index * PORTAL_EVERY_CELLS, y: LANE_ROW };
    return { ...cell, width: 1, height: 1, map, cell };
  });
}
