import { t } from "@colyseus/schema";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cellCenter } from "../../shared/index.js";
import { defineMapState, Entity, MapRoom } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { testServer, until } from "../support/server.js";
import { openWorld } from "../support/world.js";

vi.spyOn(console, "error").mockImplementation(() => {});

const maps = [openMap("field", 40, 40)];
const never = new Promise(() => {});

describe("onReady", () => {
  test("ends before any hook runs, while the room's timers do run", async () => {
    const order = [];
    class Game extends MapRoom {
      async onReady() {
        this.spawnNpc({ name: "Cat" }).walkTo(cellCenter(3, 2));
        await this.clock.duration(1000);
        order.push("ready");
      }
      onTick = (tick) => tick === 1 && order.push("tick");
      onCellChange = () => order.push("cell");
      onArrive = () => order.push("arrive");
    }
    const world = await openWorld({ maps, room: Game });
    await world.step(10);
    expect([order, world.room().tick]).toEqual([["ready", "tick", "cell", "arrive"], 10]);
  });

  test("that hangs at the start is logged and tried again, with more time", async () => {
    let tries = 0;
    class Game extends MapRoom {
      onReady = () => (tries++ === 0 ? never : this.clock.duration(15_000));
    }
    const world = await openWorld({ maps, room: Game });
    expect([tries, world.host.rooms.size, (await world.join()).status]).toEqual([2, 1, "connected"]);
    expect(world.logs.filter(({ message }) => message === "a room could not be opened")).toMatchObject([
      { map: "field", err: { message: "onReady did not answer within 10000 ms" } },
    ]);
  });

  test("that throws at the start gives one line with the map and the cause", async () => {
    class Game extends MapRoom {
      onReady() {
        throw new Error("no monsters.json\nlook again");
      }
    }
    await expect(openWorld({ maps, room: Game })).rejects.toThrow(
      /^the map "field" could not be opened: no monsters.json look again$/,
    );
  });

  test.each([
    ["hangs", () => never],
    ["throws", () => Promise.reject(new Error("db.internal refused"))],
  ])(
    "that %s for a later channel gives 503 without its text, shows in health, and is tried again",
    async (_, fail) => {
      let failures = 1;
      class Game extends MapRoom {
        onReady = () => (this.channel === 2 && failures-- > 0 ? fail() : undefined);
      }
      const server = await testServer({ maps, room: Game, limits: { roomSize: 1, readySeconds: 0.2 } });
      const health = async () => (await fetch(`${server.url}/healthz`)).json();
      await server.join();
      await expect(server.join()).rejects.toMatchObject({
        code: 503,
        message: '"field" could not be opened; try again shortly',
      });
      expect(server.logs).toContainEqual(expect.objectContaining({ message: "a room could not be opened" }));
      expect(await health()).toMatchObject({ status: "ok", rooms: "failing" });
      await server.join();
      expect((await health()).rooms).not.toBe("failing");
      expect(server.room("field", 2).actors.size).toBe(1);
    },
  );

  test("that failed is tried again without a join", async () => {
    let failures = 2;
    class Game extends MapRoom {
      onReady = () => (failures-- > 0 ? Promise.reject(new Error("not yet")) : undefined);
    }
    const world = await openWorld({ maps, room: Game, openOnDemand: true });
    await expect(world.join()).rejects.toMatchObject({ code: 503 });
    expect(world.host.channels.failures.maps).toEqual(["field"]);
    await world.step(220);
    expect([world.host.channels.failures.maps, world.room().channel]).toEqual([[], 1]);
  });
});

describe("under overload", () => {
  test.each([
    ["send", (room, hp) => room.clients[0].send("hit", hp, { afterNextPatch: true })],
    ["broadcast", (room, hp) => room.broadcast("hit", hp, { afterNextPatch: true })],
  ])("%s with afterNextPatch follows its patch", async (_, send) => {
    const State = defineMapState(Entity.extend({ hp: t.uint8().default(0) }));
    class Game extends MapRoom {
      state = new State();
    }
    const world = await openWorld({ maps, room: Game, overloadHandling: false });
    const ada = await world.join();
    const heard = [];
    ada.onMessage("hit", (hp) => heard.push(hp - ada.entity.hp));
    world.room().engine.pacer.patchIntervalTicks = 3;
    for (let hp = 1; hp <= 6; hp++) {
      world.actorOf(ada).entity.hp = hp;
      send(world.room(), hp);
      await world.step(4);
    }
    expect(heard).toEqual([0, 0, 0, 0, 0, 0]);
  });
});

test("rooting someone who is rooted already stops the walk that the game gave them", async () => {
  const world = await openWorld({ maps });
  const ada = await world.join();
  const actor = world.actorOf(ada);
  actor.root();
  actor.walkTo(cellCenter(30, 2));
  await world.step(10);
  actor.root();
  const stopped = actor.position;
  await world.step(20);
  expect([stopped.x > 20, actor.position, ada.position]).toEqual([true, stopped, stopped]);
});

test("the room's timers keep time when the wall clock steps back", async () => {
  // The room's clock keeps the function that it finds when it is made.
  const realNow = Date.now;
  const now = vi.spyOn(Date, "now");
  onTestFinished(() => now.mockRestore());
  const room = (await testServer({ maps, realTime: true })).room();
  const fired = vi.fn();
  room.clock.setTimeout(fired, 100);
  now.mockImplementation(() => realNow() - 3_600_000);
  await until(() => fired.mock.calls.length > 0);
  expect(Math.abs(room.clock.currentTime - realNow())).toBeLessThan(60_000);
});
