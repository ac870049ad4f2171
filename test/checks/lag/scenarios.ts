import { packagePath } from "../../../rooms/base/package-root.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import { Grid } from "../../../shared/map/grid.js";
import type { Steps } from "../../../shared/map/steps.js";
import { Terrain } from "../../../shared/map/terrain.js";
import { cellCenter, type Point } from "../../../shared/math/geometry.js";
import { pick, type Random } from "../../../shared/math/random.js";
import type { Player } from "../../../src/client/index.js";
import { type Actor, loadMap, type MapRoom } from "../../../src/index.js";
import { STYLES, type Style } from "./play.js";

/** A world to play in, and what its game and its players do besides walking. */
export interface Scenario {
  readonly map: GameMap;
  readonly radius?: number;
  /** Clicking and held keys by default. */
  readonly styles?: readonly Style[];
  ready?(room: MapRoom): void;
  /** On the server, for each player. */
  enter?(room: MapRoom, player: Actor, random: Random): void;
  /** On the client, about twice a second. */
  act?(player: Player, random: Random): void;
}

const SIDE_CELLS = 49;

/** Without its terrain, which is a scenario of its own. */
export function bundledMap(name: string): GameMap {
  return { ...loadMap(packagePath(`maps/${name}.tmx`)), terrain: undefined };
}

export const SCENARIOS = {
  plain: () => ({ map: bundledMap("town"), styles: STYLES.slice(0, 3) }),

  "striped terrain": () => ({ map: stripedTown() }),

  "4 steps, terrain and guards": () => guardedTown(4),
  "8 steps, terrain and guards": () => guardedTown(8),
  "no steps, terrain and guards": () => guardedTown(undefined),

  "sprinting in bursts": () => ({
    map: bundledMap("town"),
    enter: (_room, player) => player.setMaxPace(1.75),
    act: (player, random) => player.setPace(pick([1, 1.75, 1.75, 0.1 + random()], random)),
  }),

  dashing: () => ({
    map: bundledMap("town"),
    enter: (_room, player) => player.allowDash({ distance: 24, durationMs: 150, cooldownMs: 1500 }),
    act: (player, random) => void (random() < 0.3 && player.dash(anyDirection(random))),
  }),

  // Corridors of one cell, which the body does not fit, and of two and three, which it does.
  "a body in corridors": () => ({
    map: drawnMap((x, y) => (isOpen(x) || isOpen(y) ? "." : "#")),
    radius: 6,
  }),

  // Rooms with a door in each wall. The doors are walls to a player until they find the key.
  "a key door": () => ({
    map: drawnMap((x, y) => (x % 12 > 0 && y % 12 > 0 ? "." : x % 12 === 6 || y % 12 === 6 ? "D" : "#")),
    enter(room, player, random) {
      room.clock.setTimeout(() => player.setTerrainSpeeds({ door: 1 }), 20_000 + random() * 100_000);
    },
  }),

  "slows, bursts and pushes": () => ({
    map: bundledMap("town"),
    enter(room, player, random) {
      const { speed } = player;
      const forAWhile = (factor: number, ms: number): void => {
        player.setSpeed(speed * factor);
        room.clock.setTimeout(() => player.setSpeed(speed), ms);
      };
      const effects = [
        () => forAWhile(1 / 3, 1500),
        () => forAWhile(10 / 3, 150),
        () => player.push(anyDirection(random, 8 + 16 * random()), 100 + 200 * random()),
      ];
      room.clock.setInterval(() => pick(effects, random)(), 2500);
    },
  }),
} satisfies Record<string, () => Scenario>;

export function stylesOf({ styles }: Scenario): readonly Style[] {
  return styles ?? ["clicking", "held keys"];
}

function stripedTown(): GameMap {
  const map = bundledMap("town");
  const rows = map.grid
    .toRows()
    .map((row, y) => [...row].map((_, x) => "~~~===.."[(x + (y >> 2)) % 8]).join(""));
  const legend = { "~": { name: "swamp", speed: 0.4 }, "=": { name: "road", speed: 1.5 } };
  return { ...map, terrain: Terrain.fromRows(rows, legend) };
}

/** A solid actor stands on every fourth cell each way, where that blocks no passage. */
function guardedTown(steps: Steps | undefined): Scenario {
  const map = { ...stripedTown(), steps };
  const isOpenAround = (x: number, y: number): boolean =>
    [-1, 0, 1].every((dy) => [-1, 0, 1].every((dx) => !map.grid.blocked(x + dx, y + dy)));
  return {
    map,
    styles: ["taps, keys and clicks"],
    ready(room) {
      for (let y = 1; y < map.grid.height; y += 4)
        for (let x = 1; x < map.grid.width; x += 4)
          if (isOpenAround(x, y)) room.spawnNpc({ name: "guard", at: cellCenter(x, y), solid: true });
    },
  };
}

function anyDirection(random: Random, units = 1): Point {
  const angle = random() * 2 * Math.PI;
  return { x: Math.cos(angle) * units, y: Math.sin(angle) * units };
}

function isOpen(cell: number): boolean {
  return "#..###.###...###"[cell % 16] === ".";
}

function drawnMap(cellAt: (x: number, y: number) => string): GameMap {
  const indices = Array.from({ length: SIDE_CELLS }, (_, index) => index);
  const rows = indices.map((y) => indices.map((x) => cellAt(x, y)).join(""));
  return {
    name: "drawn",
    grid: Grid.fromRows(rows),
    terrain: Terrain.fromRows(rows, { D: { name: "door", speed: 0 } }),
    spawns: [{ name: "", x: 27, y: 27 }],
    portals: [],
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
  };
}
