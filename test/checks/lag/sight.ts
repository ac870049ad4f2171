import { Grid } from "../../../shared/map/grid.js";
import { cellCenter, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { type Leg, legPosition } from "../../../shared/movement/leg.js";
import { TICK_MS } from "../../../shared/time/ticks.js";
import type { NetworkConditions } from "../../../src/client/index.js";
import { type Actor, MapRoom } from "../../../src/index.js";
import { testWorld } from "../../../src/testing/index.js";

export interface PopInResult {
  /** Frames in which somebody was in clear sight, and the share of them in which one of those was missing. */
  readonly frames: number;
  readonly missingShare: number;
  /** Of all who were sent, the share that was not in clear sight. */
  readonly aheadShare: number;
}

const SIDE_CELLS = 40;
const RANGE_UNITS = 120;
const NPC_COUNT = 10;
const FRAME_MS = 1000 / 60;
const KEYS = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => ({ x, y })));

/** A player who steers and clicks among pillars and walking NPCs. Each frame is judged by where the screen would draw them. */
export async function measurePopIn(
  network: NetworkConditions,
  minutes: number,
  seed: number,
): Promise<PopInResult> {
  const random = seededRandom(seed);
  const grid = new Grid(SIDE_CELLS, SIDE_CELLS);
  for (let y = 0; y < SIDE_CELLS; y++)
    for (let x = 0; x < SIDE_CELLS; x++) grid.setBlocked(x, y, x % 6 >= 4 && y % 6 >= 4);
  const anywhere = (): Point => ({
    x: random() * SIDE_CELLS * GRID_SIZE,
    y: random() * SIDE_CELLS * GRID_SIZE,
  });
  /** Where each NPC was at each tick. */
  const trails = new Map<Actor, Point[]>();
  class PillarRoom extends MapRoom {
    override onReady(): void {
      for (let count = 0; count < NPC_COUNT; count++)
        trails.set(this.spawnNpc({ name: "Walker", at: cellCenter(1, 4 * count + 1) }), []);
    }
    override onEnter(player: Actor): void {
      player.setSight(RANGE_UNITS);
    }
    override onTick(tick: number): void {
      for (const [npc, trail] of trails) {
        trail[tick] = npc.position;
        if (!npc.moving || random() < 0.01) npc.walkTo(anywhere());
      }
    }
  }
  const tiles = { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 } as const;
  const map = { name: "pillars", grid, tiles, portals: [], spawns: [{ name: "", x: 20, y: 20 }] };
  const world = await testWorld({ maps: [map], room: PillarRoom, seed });
  const player = await world.join({ network });
  await world.step(60);

  const counts = { frames: 0, missing: 0, sent: 0, ahead: 0 };
  for (let frame = 0; frame < (minutes * 60_000) / FRAME_MS; frame++) {
    const roll = random();
    if (roll < 0.01) player.moveTo(anywhere());
    else if (roll < 0.03) player.steer(pick(KEYS, random));
    await world.step(FRAME_MS / TICK_MS);
    const tick = player.debug.viewTick;
    const startTick = Math.floor(tick);
    const inSight = [...trails].flatMap(([{ id }, trail]) => {
      const [from, to] = [trail[startTick], trail[startTick + 1]];
      const leg: Leg = {
        fromX: from.x,
        fromY: from.y,
        toX: to.x,
        toY: to.y,
        startTick,
        endTick: startTick + 1,
      };
      return player.canSee(legPosition(leg, tick)) ? [id] : [];
    });
    const missing = inSight.filter((id) => !player.others.has(id)).length;
    counts.frames += Math.sign(inSight.length);
    counts.missing += Math.sign(missing);
    counts.sent += player.others.size;
    counts.ahead += player.others.size - (inSight.length - missing);
  }
  await world.close();
  return {
    frames: counts.frames,
    missingShare: counts.missing / counts.frames,
    aheadShare: counts.ahead / counts.sent,
  };
}
