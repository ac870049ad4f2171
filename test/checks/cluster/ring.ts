import type { GameMap, Portal } from "../../../shared/map/game-map.js";
import { Grid } from "../../../shared/map/grid.js";

export const WIDTH = 16;
export const HEIGHT = 12;
const NAMES = ["north", "east", "south", "west"];
/** The first cell of a ring map's top row that leads to an annex. Each one after it leads to the next annex. */
export const FIRST_DOOR_X = 3;
export const DOOR_COUNT = WIDTH - 2 * FIRST_DOOR_X;

function openMap(name: string, west: string, east: string, doors: readonly Portal[] = []): GameMap {
  const side = (x: number, map: string, landingX: number): Portal => ({
    x,
    y: 0,
    width: 1,
    height: HEIGHT,
    map,
    cell: { x: landingX, y: 3 },
  });
  return {
    name,
    grid: new Grid(WIDTH, HEIGHT),
    spawns: [{ name: "", x: WIDTH / 2, y: HEIGHT - 1 }],
    portals: [side(0, west, WIDTH - 3), side(WIDTH - 1, east, 2), ...doors],
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
  };
}

const doors = Array.from({ length: DOOR_COUNT }, (_, index): Portal => {
  return {
    x: FIRST_DOOR_X + index,
    y: 0,
    width: 1,
    height: 1,
    map: `annex-${index + 1}`,
    cell: { x: 8, y: 6 },
  };
});

/** Open maps in a ring. Each one's first and last column is a portal to a neighbour. */
export const RING: readonly GameMap[] = NAMES.map((name, index) =>
  openMap(name, NAMES.at(index - 1) as string, NAMES[(index + 1) % NAMES.length], doors),
);

/** The maps after so many deploys. Each deploy adds an annex, whose sides lead back into the ring. */
export function mapsOfRelease(release: number): GameMap[] {
  return [
    ...RING,
    ...Array.from({ length: release }, (_, index) => openMap(`annex-${index + 1}`, "west", "east")),
  ];
}
