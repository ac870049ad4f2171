import { setTimeout as sleep } from "node:timers/promises";
import { ArraySchema } from "@colyseus/schema";
import { expect, onTestFinished, test, vi } from "vitest";
import { Heroes } from "../../loadtest/bench/game/rules.js";
import { startWorker } from "../../loadtest/bench/worker.js";
import { MAP_NAME, stageOf } from "../../loadtest/bench/workload.js";
import { joinWithSdk, watchDecoder } from "../../loadtest/bots/sdk-connection.js";
import { Swarm } from "../../loadtest/bots/swarm.js";
import { seededRandom } from "../../shared/math/random.js";
import { drill } from "../support/runs.js";
import { tempFolder } from "../support/temp.js";

async function serve(name, players) {
  const server = startWorker("server");
  const url = await server.call("start", name, { name: "game", players }, tempFolder(), 1, {});
  onTestFinished(() => server.kill());
  return { server, url };
}

test("each hero's hit points change about every 5 s and its bag every 10 s, and each change is saved", () => {
  const heroes = new Heroes(seededRandom(1));
  const saved = [];
  for (let count = 0; count < 100; count++) {
    const entity = { hp: 0, bag: new ArraySchema() };
    let before;
    const save = (data) => {
      expect(data).toEqual({ hp: entity.hp, bag: entity.bag.toJSON() });
      if (before) saved.push(data.hp === before.hp ? "bag" : "hp");
      before = data;
    };
    heroes.add({ entity, save });
  }
  for (let tick = 0; tick < 400; tick++) heroes.tick();
  const perHero = (what) => saved.filter((each) => each === what).length / 100;
  expect(perHero("hp")).toBeCloseTo(4, 0);
  expect(perHero("bag")).toBeCloseTo(2, 0);
});

test("a tenth of the game's map is terrain", () => {
  const { terrain } = stageOf({ name: "game", players: 1500 }, 1).map;
  const shares = [1, 2].map((kind) => terrain.cellCount(kind) / terrain.cells.length);
  expect(shares[0] + shares[1]).toBeCloseTo(0.1, 2);
  expect(Math.min(...shares)).toBeGreaterThan(0.04);
});

test.each(["ours", "baseline"])(
  "%s shows followers and hit points to all, a bag to its owner and a hidden player to nobody",
  async (server) => {
    const { url } = await serve(server, 3);
    const listener = { message() {}, traffic() {}, closed() {} };
    const faults = vi.fn();
    const rooms = [];
    for (const name of ["Bot 1", "Bot 2", "Bot 50"]) {
      const { room } = await joinWithSdk({ url, map: MAP_NAME, options: { name } }, listener);
      watchDecoder(room, faults);
      rooms.push(room);
    }
    const seenBy = ({ state }) =>
      [...state.entities.values()].map(({ name, hp, bag }) => `${name} ${hp > 0} ${bag?.length ?? 0}`).sort();
    const wolves = Array(3).fill("Wolf false 0");
    const expectViews = () => {
      expect(seenBy(rooms[0])).toEqual(["Bot 1 true 8", "Bot 2 true 0", ...wolves]);
      expect(seenBy(rooms[2])).toEqual(["Bot 1 true 0", "Bot 2 true 0", "Bot 50 true 8", ...wolves]);
    };
    await vi.waitFor(expectViews, { timeout: 20_000 });
    expect(faults).not.toHaveBeenCalled();
    await Promise.all(rooms.map((room) => room.leave()));
  },
);

drill("bots with the game gait play the game over real sockets, and their followers keep up", async () => {
  const { server, url } = await serve("ours", 30);
  await server.call("beginMeasuring");
  const swarm = new Swarm({ url, map: MAP_NAME, gait: "game", sdkBots: 2, guestKeys: true, seed: 1 });
  await swarm.join(30);
  swarm.walk();
  const accepted = new Set();
  while (accepted.size < 4) {
    const end = swarm.measure();
    await sleep(500);
    const { disconnections, viewFaults, replies } = end();
    expect([disconnections, viewFaults]).toEqual([{}, {}]);
    for (const [name, counts] of Object.entries(replies)) if (counts.Ok) accepted.add(name);
  }
  expect([...accepted].sort()).toEqual(["Dash", "MoveReq", "Pace", "PathClaim"]);
  expect((await server.call("endMeasuring")).keepingUpShare).toBeGreaterThan(0.5);
  await swarm.close();
});
