// A process of the measured cluster. It serves one small map, and can generate a cave.

import { createLog } from "../../../rooms/base/log.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import { Grid } from "../../../shared/map/grid.js";
import { MapRoom, startServer } from "../../../src/index.js";

const [redis, name] = process.argv.slice(2);
const map: GameMap = {
  name,
  grid: new Grid(32, 32),
  spawns: [{ name: "", x: 4, y: 4 }],
  portals: [],
  tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
};

class Game extends MapRoom {
  override onReady(): void {
    this.onMessage("go", (client, to: { map: string; instance?: string }) => {
      const player = this.actors.get(client.sessionId);
      if (player) void this.travel(player, to);
    });
    this.onMessage("open", async (client, count: number) => {
      for (let index = 0; index < count; index++) await server.host.instances.open("cave", `party ${index}`);
      client.send("opened");
    });
  }
}

const server = await startServer({
  maps: [map],
  generators: { cave: () => map },
  room: Game,
  redis,
  port: 0,
  log: createLog("error"),
  limits: { instanceSeconds: 600, maxInstances: 2000 },
});
console.log(`listening on ${server.url}`);
