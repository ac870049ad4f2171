import type { GameMap, Portal } from "../../../shared/map/game-map.js";
import { Grid } from "../../../shared/map/grid.js";

export const WIDTH = 16;
export const HEIGHT = 12;
const NAMES = ["north", "east", "south", "west"];

/** Open maps in a ring. Each one's first and last column is a portal to a neighbour. */
export const RING: readonly GameMap[] = NAMES.map((name, index) => {
  const portal = (x: number, step: number, landingX: number): Portal => ({
    x,
    y: 0,
    width: 1,
    height: HEIGHT,
    map: NAMES[(index + step + NAMES.length) % NAMES.length],
    cell: { x: landingX, y: 3 },
  });
  return {
    name,
    grid: new Grid(WIDTH, HEIGHT),
    spawns: [{ name: "", x: WIDTH / 2, y: HEIGHT - 1 }],
    portals: [portal(0, -1, WIDTH - 3), portal(WIDTH - 1, 1, 2)],
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
  };
});
