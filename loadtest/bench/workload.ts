import { DEFAULT_AOI_BLOCK_CELLS } from "../../rooms/base/defaults.js";
import type { GameMap } from "../../shared/map/game-map.js";
import { Grid } from "../../shared/map/grid.js";
import type { Random } from "../../shared/math/random.js";
import type { Gait } from "../bots/walker.js";

export const CASES = ["clicks", "routes", "crowd"] as const;
export type CaseName = (typeof CASES)[number];

export interface Workload {
  readonly name: CaseName;
  readonly players: number;
}

/** What a room needs to run a workload. */
export interface Stage {
  readonly workload: Workload;
  readonly map: GameMap;
  /** Picks spawns. */
  readonly random: Random;
}

export const MAP_NAME = "bench";
const OTHERS_SEEN = 50;
/** On two blocks by two, every block is next to every other. */
const CROWD_SIDE_CELLS = 2 * DEFAULT_AOI_BLOCK_CELLS;
const SPAWN_SPACING_CELLS = 8;

export function gaitOf({ name }: Workload): Gait {
  return name === "routes" ? "routes" : "clicks";
}

export function othersSeenIn({ name, players }: Workload): number {
  return name === "crowd" ? players - 1 : Math.min(players - 1, OTHERS_SEEN);
}

/** Open ground with spawns all over, of the size at which each player sees about 50 others, or everyone. */
export function mapOf({ name, players }: Workload): GameMap {
  let side = CROWD_SIDE_CELLS;
  while (name !== "crowd" && (players - 1) * chanceOfAdjacentColumns(side) ** 2 > OTHERS_SEEN) side++;
  const perSide = Math.round(side / SPAWN_SPACING_CELLS);
  const along = (index: number): number => Math.floor(((index + 0.5) * side) / perSide);
  return {
    name: MAP_NAME,
    grid: new Grid(side, side),
    spawns: Array.from({ length: perSide ** 2 }, (_, index) => ({
      name: "",
      x: along(index % perSide),
      y: along(Math.floor(index / perSide)),
    })),
    portals: [],
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
  };
}

/** For two players placed at random. Those near an edge see fewer, which plain density would miss. */
function chanceOfAdjacentColumns(sideCells: number): number {
  const block = DEFAULT_AOI_BLOCK_CELLS;
  let pairs = 0;
  for (let left = 0; left < sideCells; left += block) {
    const inView = Math.min(left + 2 * block, sideCells) - Math.max(left - block, 0);
    pairs += Math.min(block, sideCells - left) * inView;
  }
  return pairs / sideCells ** 2;
}
