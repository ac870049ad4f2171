import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { cellCenter, encodeMoveReq, LeaveCode, MessageType } from "../../shared/index.js";
import { MapRoom, openSqliteStore } from "../../src/index.js";
import { testWorld } from "../../src/testing/index.js";
import { testServer } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { LAG, openWorld } from "../support/world.js";
import { CAVE_LANDING, everyone, guestId, guestKey, maps, TOWN_PORTAL } from "../world/support.js";

const openPorts = () => process.getActiveResourcesInfo().filter((name) => /TCP|UDP/.test(name));

test("five minutes of a two-player game, with portals, messages and timers, need no port", async () => {
  class Game extends MapRoom {
    chimes = 0;
    onReady() {
      this.clock.setInterval(() => this.chimes++, 1000);
      this.onMessage("wave", (client) => this.broadcast("waved", client.sessionId));
    }
  }
  const world = await openWorld({ maps, room: Game });
  const [ada, bob] = [await world.join({ name: "Ada", network: LAG }), await world.join({ name: "Bob" })];
  const before = { tick: world.room().tick, chimes: world.room().chimes };
  const waves = vi.fn();
  bob.onMessage("waved", waves);
  for (let minute = 0; minute < 5; minute++) {
    ada.send("wave");
    ada.moveTo(TOWN_PORTAL);
    await world.step(400);
    expect([ada.map.name, ada.position, bob.others.size]).toEqual(["cave", CAVE_LANDING, 0]);
    ada.moveTo(cellCenter(10, 8));
    await world.step(400);
    ada.moveTo(CAVE_LANDING);
    await world.step(400);
    expect(bob.others.get(ada.id).position).toEqual(cellCenter(2, 6));
    expect(openPorts()).toEqual([]);
  }
  const { tick, chimes } = world.room("town");
  expect([tick - before.tick, chimes - before.chimes, waves.mock.calls.length]).toEqual([6000, 300, 5]);
  expect([world.room() instanceof Game, world.logs]).toEqual([true, []]);
});

test("the same seed gives the same run", async () => {
  const run = async (seed) => {
    const world = await openWorld({ maps, seed });
    const ada = await world.join({ network: { roundTripMs: 400, jitterMs: 100 } });
    ada.steer({ x: 1, y: 1 });
    await world.step(30);
    return [ada.position, ada.debug.roundTripMs];
  };
  const first = await run(7);
  expect(await run(7)).toEqual(first);
  expect(await run(8)).not.toEqual(first);
});

test("the room's rate limits hold", async () => {
  const world = await openWorld({ maps });
  const ada = await world.join();
  const closed = vi.fn();
  ada.on("close", closed);
  for (let count = 0; count < 3000; count++)
    ada.room.sendBytes(MessageType.MoveReq, encodeMoveReq({ x: 20, y: 20 }, 0));
  await world.step(2);
  expect(closed.mock.calls).toMatchObject([[{ cause: "kicked", code: LeaveCode.Flooding }]]);
});

test.each([
  [5000, true],
  [30_000, false],
])("a player whose network is away for %d ms comes back, to the same entity: %s", async (awayMs, same) => {
  vi.spyOn(console, "info").mockImplementation(() => {});
  const world = await openWorld({ maps });
  const ada = await world.join({ guestKey, network: LAG });
  const { id } = ada;
  world.cut(ada, awayMs);
  await world.step(20);
  expect(ada.status).toBe("reconnecting");
  ada.moveTo(cellCenter(2, 9));
  await world.step(awayMs / 50 + 120);
  expect([ada.status, ada.id === id]).toEqual(["connected", same]);
  expect(everyone(world)).toMatchObject([cellCenter(2, 9)]);
});

test("a seat that nobody takes, and an empty extra channel, expire in simulated time", async () => {
  const world = await openWorld({ maps, limits: { roomSize: 1 } });
  await world.join({ map: "cave" });
  const ada = await world.join();
  world.cut(ada, 60_000);
  void world.room().travel(world.actorOf(ada), { map: "cave" });
  await world.step(20);
  expect(world.room("cave", 2).channel).toBe(2);
  await world.step(400);
  expect(() => world.room("cave", 2)).toThrow(
    'channel 2 of "cave" is not open; open are: "town" 1, "cave" 1',
  );
});

test("simulated time waits for a real store, onAuth and onReady", async () => {
  const store = await openSqliteStore(tempFolder());
  class Game extends MapRoom {
    static onAuth = (token) => sleep(50, token === "ok");
    onReady = () => sleep(50);
  }
  const world = await openWorld({ maps, store, room: Game });
  await expect(world.join({ token: "wrong" })).rejects.toMatchObject({ code: 401 });
  const ada = await world.join({ guestKey, token: "ok", network: LAG });
  ada.moveTo(cellCenter(2, 9));
  await world.step(200);
  await ada.leave();
  await world.close();
  expect([(await store.load(guestId())).record, world.logs]).toMatchObject([cellCenter(2, 9), []]);
  await store.close();
});

test("misuse is named", async () => {
  const first = await openWorld({ maps });
  await expect(first.step(-1)).rejects.toThrow("0 or more ticks; got -1");
  const second = await testWorld({ maps });
  onTestFinished(() => second.close());
  await expect(first.step()).rejects.toThrow("because another was opened");
  await second.close();
  await testServer({ maps });
  await expect(testWorld({ maps })).rejects.toThrow("close it first");
});
