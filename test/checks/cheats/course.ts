import type { GameMap, Portal } from "../../../shared/map/game-map.js";
import { Grid } from "../../../shared/map/grid.js";

/** Every bot runs east along this row. */
export const LANE_ROW = 4;
export const START_COLUMN = 2;
export const COURSE_CELLS = 4096;
/** North of the lane, every fourth column has a post that meets the wall behind it only at its corners. */
export const POST_EVERY_CELLS = 4;
const PORTAL_EVERY_CELLS = 4;

export const LANE_MAP = "lane";
/** Two copies of the lane, each with portals to the same cell of the other. */
export const PORTAL_MAPS = ["here", "there"] as const;

const ROWS = ["....", "....", ".###", "#...", "....", "####", "....", "...."];
export const COURSE_ROWS = ROWS.map((row) => row.repeat(COURSE_CELLS / POST_EVERY_CELLS));
export const COURSE_GRID = Grid.fromRows(COURSE_ROWS);

export function courseMaps(): GameMap[] {
  const [here, there] = PORTAL_MAPS;
  return [courseMap(LANE_MAP, []), courseMap(here, portalsTo(there)), courseMap(there, portalsTo(here))];
}

function courseMap(name: string, portals: Portal[]): GameMap {
  return {
    name,
    grid: COURSE_GRID,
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
