import { runTick, sendTick } from "../../../rooms/engine/tick.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import { Grid } from "../../../shared/map/grid.js";
import { type Cell, cellCenter } from "../../../shared/math/geometry.js";
import { seededRandom } from "../../../shared/math/random.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import { socketlessZone } from "../offline/socketless-zone.js";
import { addNpc, FOLLOWERS_PER_TARGET } from "./chase.js";
import { type TickTime, TickTimer } from "./tick-timer.js";

const CELLS_PER_BUILDING = 400;
const MAX_BUILDING_CELLS = 12;
const HUT_REACH_CELLS = 4;

/** Each target is shut in a hut of its own, or they all are beyond a wall across the map. */
export type Sealing = "huts" | "wall";

export interface SealedOptions {
  readonly sealing: Sealing;
  readonly sideCells: number;
  readonly followers: number;
  readonly warmUpTicks: number;
  readonly ticks: number;
}

export interface SealedFigures {
  readonly longestInWarmUp: TickTime;
  /** These two are of all the ticks after that. */
  readonly longest: TickTime;
  readonly medianMs: number;
  readonly giveUps: number;
  /** How long it took until every follower had given up once. */
  readonly allToldTicks: number | undefined;
}

/** Whoever gives up is set on the target again at once, so the planner is never done. */
export async function measureSealed(
  like: GameMap,
  { sealing, sideCells, followers, warmUpTicks, ticks }: SealedOptions,
): Promise<SealedFigures> {
  const random = seededRandom(13);
  const grid = new Grid(sideCells, sideCells);
  const fill = (x: number, y: number, width: number, height: number, value: number): void => {
    for (let row = y; row < y + height; row++)
      grid.cells.fill(value, row * sideCells + x, row * sideCells + x + width);
  };
  const between = (least: number, most: number): number => least + Math.floor(random() * (most - least));
  for (let count = sideCells ** 2 / CELLS_PER_BUILDING; count > 0; count--) {
    const [x, y] = [between(0, sideCells - MAX_BUILDING_CELLS), between(0, sideCells - MAX_BUILDING_CELLS)];
    fill(x, y, between(1, MAX_BUILDING_CELLS), between(1, MAX_BUILDING_CELLS), 1);
  }

  const middle = sideCells / 2;
  const margin = 4 * HUT_REACH_CELLS;
  const homes = Array.from({ length: followers / FOLLOWERS_PER_TARGET }, (): Cell => {
    const home = { x: between(middle + margin, sideCells - margin), y: between(margin, sideCells - margin) };
    const side = 2 * HUT_REACH_CELLS + 1;
    fill(home.x - HUT_REACH_CELLS, home.y - HUT_REACH_CELLS, side, side, sealing === "huts" ? 1 : 0);
    return home;
  });
  for (const { x, y } of homes) fill(x - 1, y - 1, 3, 3, 0);
  if (sealing === "wall") fill(middle, 0, 3, sideCells, 1);
  // The door is in the outside of the seal, so it voids what is known of the regions, and lets nobody through.
  const door =
    sealing === "wall" ? { x: middle, y: middle } : { x: homes[0].x - HUT_REACH_CELLS, y: homes[0].y };

  const { zone } = socketlessZone({
    map: { ...like, grid, terrain: undefined, portals: [], spawns: [{ name: "", ...homes[0] }] },
  });
  const targets = homes.map(({ x, y }) => addNpc(zone, cellCenter(x, y)));
  const actors = Array.from({ length: followers }, () => {
    for (;;) {
      const [x, y] = [between(0, middle), between(0, sideCells)];
      if (!grid.blocked(x, y)) return addNpc(zone, cellCenter(x, y));
    }
  });
  sendTick({ zone });

  const timer = new TickTimer();
  const untold = new Set(actors);
  let giveUps = 0;
  let allToldTicks: number | undefined;
  for (let tick = 0; tick < warmUpTicks + ticks; tick++) {
    for (const [index, actor] of actors.entries()) {
      if (actor.following) continue;
      if (tick > 0) {
        giveUps++;
        untold.delete(actor);
      }
      actor.follow(targets[index % targets.length]);
    }
    if (untold.size === 0) allToldTicks ??= tick;
    if (tick % TICK_HZ === TICK_HZ - 1) zone.setCells([door], !zone.simulation.grid.blocked(door.x, door.y));
    timer.time(() => runTick({ zone }));
    sendTick({ zone });
  }
  const all = await timer.finish();
  const [warmUp, warm] = [all.slice(0, warmUpTicks), all.slice(warmUpTicks)].map((times) =>
    times.sort((a, b) => b.ms - a.ms),
  );
  return {
    longestInWarmUp: warmUp[0],
    longest: warm[0],
    medianMs: warm[warm.length >> 1].ms,
    giveUps,
    allToldTicks,
  };
}
