import type { MapRoom } from "../../rooms/map-room.js";
import { cellLineBlocked } from "../../shared/map/line.js";
import { type Cell, cellCenter, distance, GRID_SIZE } from "../../shared/math/geometry.js";

type Room = Pick<MapRoom, "map" | "clock" | "spawnNpc" | "near">;

const NAMES = [
  "Baker",
  "Miller",
  "Scout",
  "Tinker",
  "Ranger",
  "Bard",
  "Mason",
  "Herbalist",
  "Courier",
  "Fisher",
];
const ROAM_UNITS = 18 * GRID_SIZE;
const LONGEST_REST_MS = 3000;

/** By the name of a bundled map. */
const FOLLOWERS: Readonly<Record<string, readonly string[]>> = {
  town: ["Dog", "Dog", "Cat"],
  forest: ["Fox", "Fox"],
  caves: ["Slime", "Slime", "Slime"],
};
const NOTICE_UNITS = 7 * GRID_SIZE;
const FOLLOWING = { range: 2 * GRID_SIZE, giveUpDistance: 12 * GRID_SIZE };
const LOOK_ROUND_MS = 500;
/** Followers keep their bodies apart. This is as wide as the page draws them, and still fits through a door. */
const ANIMAL_RADIUS = 3.75;
/** From a spawn to the homes beside it. */
const HOME_OFFSETS: readonly Cell[] = [
  { x: 2, y: 0 },
  { x: -2, y: 0 },
  { x: 0, y: 2 },
  { x: 0, y: -2 },
];

/** NPCs that stroll around the map's spawns. */
export function addWanderers(room: Room, count: number, speed: number): void {
  for (let index = 0; index < count; index++) {
    const npc = room.spawnNpc({
      name: NAMES[index % NAMES.length],
      speed: speed * (0.4 + 0.4 * Math.random()),
    });
    const home = npc.position;
    const offset = (): number => (2 * Math.random() - 1) * ROAM_UNITS;
    const stroll = (): void => {
      if (!npc.moving) npc.walkTo({ x: home.x + offset(), y: home.y + offset() });
      room.clock.setTimeout(stroll, Math.random() * LONGEST_REST_MS);
    };
    stroll();
  }
}

/** Animals that go after a player who comes near, and go home once outrun. */
export function addFollowers(room: Room, speed: number): void {
  const { name: mapName, spawns, grid } = room.map;
  // Each has a home of its own, and not where players appear.
  const homes = HOME_OFFSETS.flatMap((offset) =>
    spawns.flatMap((spawn) => {
      const home = { x: spawn.x + offset.x, y: spawn.y + offset.y };
      return cellLineBlocked(grid, spawn, home) ? [] : [home];
    }),
  );
  const followers = (FOLLOWERS[mapName] ?? []).map((name, index) => {
    const { x, y } = homes[index] ?? spawns[0];
    const home = cellCenter(x, y);
    return { home, npc: room.spawnNpc({ name, at: home, speed: 0.9 * speed, radius: ANIMAL_RADIUS }) };
  });
  room.clock.setInterval(() => {
    for (const { npc, home } of followers.filter(({ npc }) => !npc.following)) {
      const [player] = room.near(npc.position, NOTICE_UNITS, ({ isPlayer }) => isPlayer);
      if (player) npc.follow(player, FOLLOWING);
      else if (!npc.moving && distance(npc.position, home) > GRID_SIZE) npc.walkTo(home);
    }
  }, LOOK_ROUND_MS);
}
