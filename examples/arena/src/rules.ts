import { cellCenter } from "truestep/shared";

export const TEAMS = ["blue", "red"] as const;
export type Team = (typeof TEAMS)[number];

/** `#` is a wall, `*` a bush and `~` water, which shots and sight cross. The other half is this one, turned round. */
const HALF = [
  "############################################",
  "#.........****......................***....#",
  "#.........*****......~~~~...........***....#",
  "#....##....***......~~~~~~....###..........#",
  "#....##..............~~~~.....###..........#",
  "#..............##....................##....#",
  "#..............##..........****......##....#",
  "#.........................******...........#",
  "#........###...............****............#",
  "#........###.......#.......................#",
  "#..................#.............##........#",
  "#..........................................#",
];
export const ROWS = [...HALF, ...HALF.map((row) => [...row].reverse().join("")).reverse()];
export const BASES = { blue: cellCenter(3, 12), red: cellCenter(40, 11) };
export const TURRETS = { blue: cellCenter(12, 11), red: cellCenter(31, 12) };

export const ARROW = { speed: 150, range: 90, radius: 1, cooldownMs: 450 };
export const BOLT = { speed: 80, range: 72, radius: 2, cooldownMs: 1100 };
export const DASH = { distance: 28, durationMs: 200, cooldownMs: 2500 };
export const SIGHT = { hero: 88, turret: 56, ward: 64 };
export const FULL_HP = 3;
