import { DEFAULT_AOI_BLOCK_CELLS } from "../../rooms/base/defaults.js";
import type { GameMap } from "../../shared/map/game-map.js";
import { Grid } from "../../shared/map/grid.js";
import { Terrain } from "../../shared/map/terrain.js";
import { type Random, seededRandom } from "../../shared/math/random.js";
import type { Gait } from "../bots/walker.js";
import { Heroes } from "./game/rules.js";

export const CASES = ["game", "clicks", "routes", "crowd"] as const;
export type CaseName = (typeof CASES)[number];

export interface Workload {
  /** The last two are for the cost of sight: clicks among pillars, on one map and in rooms of ten. */
  readonly name: CaseName | "pillars" | "arenas";
  readonly players: number;
  /** Everyone is solid, and walks by four steps. */
  readonly hasTiles?: boolean;
  /** Everyone's, in units. */
  readonly sight?: number;
  /** How many to keep in flight. With 0 the players have the same bodies, and no shots. */
  readonly shots?: number;
}

/** What a room needs to run a workload. */
export interface Stage {
  readonly workload: Workload;
  readonly map: GameMap;
  /** Picks spawns. */
  readonly random: Random;
  /** Empty but in the game case. */
  readonly heroes: Heroes;
  /** The shots in flight, summed over so many ticks. */
  readonly shots: { flying: number; ticks: number };
}

export const MAP_NAME = "bench";
export const ARENA_PLAYERS = 10;
const ARENA_SIDE_CELLS = 64;
/** Pillars of two cells by two, this far apart. */
const PILLAR_SPACING_CELLS = 8;
const OTHERS_SEEN = 50;
/** On two blocks by two, every block is next to every other. */
const CROWD_SIDE_CELLS = 2 * DEFAULT_AOI_BLOCK_CELLS;
const SPAWN_SPACING_CELLS = 8;
const TERRAIN_SHARE = 0.1;
const TERRAIN_PATCH_CELLS = 8;
const TERRAIN_KINDS = [
  { name: "road", speed: 1.5 },
  { name: "swamp", speed: 0.5 },
];

export function stageOf(workload: Workload, seed: number): Stage {
  return {
    workload,
    map: mapOf(workload),
    random: seededRandom(seed),
    heroes: new Heroes(seededRandom(-seed)),
    shots: { flying: 0, ticks: 0 },
  };
}

export function gaitOf({ name }: Workload): Gait {
  return name === "routes" ? "routes" : "clicks";
}

/** Followers included. */
export function othersSeenIn({ name, players }: Workload): number {
  if (name === "crowd") return players - 1;
  return Math.min(players - 1, OTHERS_SEEN) * (name === "game" ? 2 : 1);
}

/** Open ground with spawns all over, of the size at which each player sees about 50 other players, or all. */
export function mapOf({ hasTiles, name, players }: Workload): GameMap {
  let side = name === "arenas" ? ARENA_SIDE_CELLS : CROWD_SIDE_CELLS;
  while (
    name !== "crowd" &&
    name !== "arenas" &&
    (players - 1) * chanceOfAdjacentColumns(side) ** 2 > OTHERS_SEEN
  )
    side++;
  const perSide = Math.round(side / SPAWN_SPACING_CELLS);
  const along = (index: number): number => Math.floor(((index + 0.5) * side) / perSide);
  const grid = name === "pillars" || name === "arenas" ? pillars(side) : new Grid(side, side);
  return {
    name: MAP_NAME,
    grid,
    terrain: name === "game" ? patchyTerrain(side) : undefined,
    spawns: Array.from({ length: perSide ** 2 }, (_, index) => ({
      name: "",
      x: along(index % perSide),
      y: along(Math.floor(index / perSide)),
    })).filter(({ x, y }) => !grid.blocked(x, y)),
    steps: hasTiles ? 4 : undefined,
    portals: [],
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
  };
}

function pillars(sideCells: number): Grid {
  const isWithin = (cell: number): boolean => cell % PILLAR_SPACING_CELLS < 2;
  const cells = Uint8Array.from({ length: sideCells ** 2 }, (_, index) =>
    Number(isWithin(index % sideCells) && isWithin(Math.floor(index / sideCells))),
  );
  return new Grid(sideCells, sideCells, cells);
}

/** Squares of road and of swamp in turn, at random places, until they cover a tenth of the map. */
function patchyTerrain(sideCells: number): Terrain {
  const random = seededRandom(1);
  const cells = new Uint8Array(sideCells ** 2);
  const size = Math.min(TERRAIN_PATCH_CELLS, sideCells);
  for (let covered = 0, patch = 0; covered < TERRAIN_SHARE * cells.length; patch++) {
    const [left, top] = [random(), random()].map((share) => Math.floor(share * (sideCells - size + 1)));
    for (let y = top; y < top + size; y++) {
      for (let index = y * sideCells + left; index < y * sideCells + left + size; index++) {
        if (cells[index] === 0) covered++;
        cells[index] = 1 + (patch % TERRAIN_KINDS.length);
      }
    }
  }
  return new Terrain(sideCells, sideCells, TERRAIN_KINDS, cells);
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
