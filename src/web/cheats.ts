import type { Grid } from "../../shared/map/grid.js";
import { cellLineBlocked } from "../../shared/map/line.js";
import { distance } from "../../shared/math/geometry.js";
import type { RefusalReason } from "../../shared/movement/reasons.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../shared/protocol/path-packet.js";
import { TICK_HZ, TICK_MS } from "../../shared/time/ticks.js";
import { type Cell, cellCenter, cellOf, GRID_SIZE, type Player, type Point } from "../client/index.js";

export const CHEATS = ["speed", "wall", "teleport"] as const;
export type Cheat = (typeof CHEATS)[number];

export interface Attempt {
  readonly cheat: Cheat;
  readonly from: Point;
  readonly goal: Cell;
  readonly sentAtMs: number;
  refusal?: { readonly reason: RefusalReason; readonly atMs: number };
}

const LEAP_CELLS = 6;
/** Well within the horizon, past which a claim is refused for its length and not for the wall. */
const LONGEST_CLAIM_TICKS = 20 * TICK_HZ;
const DIRECTIONS: readonly Cell[] = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
].map(([x, y]) => ({ x, y }));

/** Sends what a modified client would. Each request breaks one rule, wherever the player stands. */
export function tryCheat(player: Player, cheat: Cheat): Attempt {
  const { grid } = player.map;
  const from = player.position;
  const here = cellOf(from);
  const cellsPerTick = player.speed / GRID_SIZE / TICK_HZ;
  const goal =
    cheat === "wall" ? nearestWall(grid, here) : leap(grid, here, LEAP_CELLS + Math.floor(2 * cellsPerTick));

  if (cheat === "teleport") {
    const payload = encodeMoveReq(cellCenter(goal.x, goal.y), player.debug.tick * TICK_MS);
    player.debug.sendRequest(MessageType.MoveReq, payload);
  } else if (cheat === "speed") {
    claim(player, here, goal, 1);
  } else {
    const honestTicks = Math.ceil(distance(here, goal) / cellsPerTick);
    // With no wall in reach, the claim begins inside one.
    if (honestTicks <= LONGEST_CLAIM_TICKS) claim(player, here, goal, Math.max(1, honestTicks));
    else claim(player, goal, goal, 1);
  }
  return { cheat, from, goal, sentAtMs: performance.now() };
}

function claim({ debug, map }: Player, from: Cell, to: Cell, ticks: number): void {
  const points = [
    { ...from, tick: 0 },
    { ...to, tick: ticks },
  ];
  const packet = { pathId: debug.nextPathId(), mapVersion: map.grid.version, startTick: debug.tick, points };
  debug.sendRequest(MessageType.PathClaim, encodePathPacket(packet));
}

function cellsAround(here: Cell, steps: number): Cell[] {
  return DIRECTIONS.map(({ x, y }) => ({ x: here.x + x * steps, y: here.y + y * steps }));
}

/** Over open ground if there is any, so that the distance is plainly the only fault. */
function leap(grid: Grid, here: Cell, steps: number): Cell {
  const goals = cellsAround(here, steps);
  return goals.find((goal) => !cellLineBlocked(grid, here, goal)) ?? goals[0];
}

/** There always is one, since outside the map is blocked. */
function nearestWall(grid: Grid, here: Cell): Cell {
  for (let steps = 1; ; steps++) {
    const wall = cellsAround(here, steps).find(({ x, y }) => grid.blocked(x, y));
    if (wall) return wall;
  }
}
