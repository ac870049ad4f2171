import assert from "node:assert/strict";
import { createLog } from "../../../rooms/base/log.js";
import { Grid } from "../../../shared/map/grid.js";
import { Terrain } from "../../../shared/map/terrain.js";
import { type Cell, cellCenter, distance } from "../../../shared/math/geometry.js";
import type { connect } from "../../../src/client/index.js";
import { type Actor, MapRoom, type Refusal, startServer } from "../../../src/index.js";
import { waitFor } from "../../support/player-waits.js";

const ROWS = [
  "####################",
  "#..~~~~~~~~........#",
  "#..~~~~~~~~..#.....#",
  "#..========..#.www.#",
  "#..========..#.www.#",
  "#............#.....#",
  "####################",
];
const LEGEND = {
  "~": { name: "swamp", speed: 0.4 },
  "=": { name: "road", speed: 1.5 },
  w: { name: "water", speed: 0 },
};
const SAME_PLACE_UNITS = 0.01;

/** A client that knows nothing of terrain, bodies or pace clicks its way round a game that has them. */
export async function walkOnTerrain(
  connectClient: typeof connect,
  dataFolder: string,
  passed: (step: string) => void,
): Promise<void> {
  const actors: Actor[] = [];
  const refusals: Refusal[] = [];
  class TerrainRoom extends MapRoom {
    override onEnter(player: Actor): void {
      actors.push(player);
    }

    override onRefusal(_player: Actor, refusal: Refusal): void {
      refusals.push(refusal);
    }
  }
  const map = {
    name: "marsh",
    grid: Grid.fromRows(ROWS),
    terrain: Terrain.fromRows(ROWS, LEGEND),
    spawns: [{ name: "", x: 1, y: 1 }],
    portals: [],
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
  } as const;
  const options = { host: "127.0.0.1", port: 0, log: createLog("error"), handleSignals: false };
  const server = await startServer({
    ...options,
    maps: [map],
    room: TerrainRoom,
    speed: 64,
    data: dataFolder,
  });
  try {
    const player = await connectClient({ url: server.url, name: "Ada", reconnectMs: 0 });
    const [actor] = actors;
    const reasons: string[] = [];
    player.on("refusal", ({ reason }) => reasons.push(reason));
    const click = async (step: string, { x, y }: Cell): Promise<void> => {
      player.moveTo(cellCenter(x, y));
      await waitFor(`${step} to end on (${x}, ${y}), for the client and for the server`, () =>
        [player.position, actor.position].every((at) => distance(at, cellCenter(x, y)) < SAME_PLACE_UNITS),
      );
      passed(step);
    };

    await click("a click across a swamp", { x: 12, y: 1 });
    assert(reasons.includes("MapVersion"), "its claim across the swamp was not answered MapVersion");
    await click("a click over swamp and road", { x: 2, y: 4 });
    await click("a click along a road and round a wall", { x: 14, y: 4 });
    // It is never told of terrain, so it cannot plan a way round water.
    reasons.length = 0;
    player.moveTo(cellCenter(18, 4));
    await waitFor("a click across water to be refused", () => reasons.includes("ThroughWall"));
    assert.equal(actor.cell.x, 14);
    await click("a click after one that water stopped", { x: 14, y: 1 });
    actor.setRadius(3);
    await click("a click round corners, with a body", { x: 12, y: 5 });
    actor.setRadius(0);
    actor.setMaxPace(0.5);
    await click("a click at a lowered pace", { x: 2, y: 5 });
    actor.setMaxPace(1);
    assert.equal(actor.pace, 1);
    assert.deepEqual(
      refusals.filter(({ excused }) => !excused),
      [],
    );
    passed("every refusal is excused");
    await player.leave();
  } finally {
    await server.close();
  }
}
