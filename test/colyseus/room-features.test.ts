import { readFile } from "node:fs/promises";
import { Protocol, ProtocolModifier, ServerError, validate } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { IdleKickPlugin } from "colyseus/plugins/idle-kick";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { LeaveCode } from "../../shared/protocol/messages.js";
import { defineMapState, Entity, MapRoom } from "../../src/index.js";
import { LAG, openWorld } from "../support/world.js";
import { maps } from "./support.js";

const GOAL = { x: 52, y: 20 };

async function expectWalks(world, player) {
  player.moveTo(GOAL);
  await world.step(40);
  expect(world.actorOf(player).position).toEqual(GOAL);
}

describe("room.request", () => {
  const refuse = () => {
    throw new ServerError(402, "not enough gold");
  };
  class Shop extends MapRoom {
    messages = { buy: refuse, count: validate(z.number(), refuse) };
    onReady() {
      this.onMessage("break", async () => {
        throw new Error("the till is broken");
      });
      this.onMessage("price", (_client, item) => `${item}: 3`);
      this.onMessage("stock", async () => 7);
      this.onMessage("haggle", async (_client, _offer, context) => context.reject("no"));
    }
  }

  test("rejects with what the handler threw, and resolves to what it returned", async () => {
    // Colyseus prints a failed request's error, in any room.
    const printing = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => printing.mockRestore());
    const world = await openWorld({ maps, room: Shop });
    const { room } = await world.join();
    const asked = [["buy"], ["count", 1], ["break"], ["price", "rope"], ["stock"], ["haggle"]];
    const answers = Promise.allSettled(asked.map((request) => room.request(...request)));
    await world.step(2);
    expect((await answers).map(({ value, reason }) => value ?? reason)).toMatchObject([
      { code: 402, message: "not enough gold" },
      { code: 402 },
      { message: "the till is broken" },
      "rope: 3",
      7,
      { reason: "no" },
    ]);
    expect(world.logs.map(({ err }) => err.message)).toEqual(["the till is broken"]);
  });

  test("keeps the text of a system's, a database's or the store's error for the log", async () => {
    const printing = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => printing.mockRestore());
    const missing = await readFile("no-such-secret").catch((error) => error);
    const errors = [
      missing,
      Object.assign(new Error('relation "secret" does not exist'), { severity: "ERROR", code: "42P01" }),
      new Error(`the player store failed: ${missing.message}`, { cause: missing }),
      new Error("the shop is shut", { cause: missing }),
    ];
    class Faulty extends MapRoom {
      messages = { ask: (_client, index) => Promise.reject(errors[index]) };
    }
    const world = await openWorld({ maps, room: Faulty });
    const { room } = await world.join();
    const answers = Promise.allSettled(errors.map((_, index) => room.request("ask", index)));
    await world.step(2);
    expect((await answers).map(({ reason }) => reason.message)).toEqual([
      ...Array(3).fill("the request failed on the server"),
      "the shop is shut",
    ]);
    expect(world.logs.map(({ err }) => err.message)).toEqual(errors.map(({ message }) => message));
  });

  test("the same handlers end nothing when they are only sent to", async () => {
    const world = await openWorld({ maps, room: Shop });
    const player = await world.join();
    player.send("buy");
    player.send("break");
    await expectWalks(world, player);
    expect(world.logs.map(({ err }) => err.message)).toEqual(["the till is broken"]);
  });
});

describe("state and inputs", () => {
  const Aim = schema({ angle: t.uint16() }, "Aim");
  class Aiming extends MapRoom {
    state = new (defineMapState(Entity.extend({ angle: t.uint16() })))();
    inputs = this.defineInput(Aim);
    angles = [];
    onTick() {
      for (const actor of this.actors.values()) {
        for (const { angle } of this.inputs.get(actor.id)) {
          this.angles.push(angle);
          actor.entity.angle = angle;
        }
      }
    }
  }

  test("inputs are acknowledged in the very patch that shows their effect, also after a reconnection", async () => {
    const world = await openWorld({ maps, room: Aiming });
    const [player] = [await world.join({ network: LAG }), await world.join()];
    for (let connection = 0; connection < 2; connection++) {
      const input = player.room.input();
      expect(input).toMatchObject({ tickRate: 20, patchRate: 50 });
      const lags = new Set();
      player.room.onStateChange(
        () => input.lastProcessed && lags.add(input.lastProcessed - player.entity.angle),
      );
      for (let angle = 1; angle <= 20; angle++) {
        input.data.angle = angle;
        input.send();
        await world.step();
      }
      await world.step(10);
      expect([input.lastProcessed, ...lags]).toEqual([20, 0]);
      // Nothing has changed for a while, and the client's clock is still being set.
      expect(world.room().clock.elapsedTime - player.room.clock.lastServerTime()).toBeLessThan(200);
      world.cut(player);
      await world.step(40);
    }
    await expectWalks(world, player);
  });

  test("60 inputs a second are all heard beside movement, and a flood of them is cut off", async () => {
    const world = await openWorld({ maps, room: Aiming, limits: { messageBurst: 10 } });
    const player = await world.join();
    const input = player.room.input();
    for (let frame = 0; frame < 420; frame++) {
      input.data.angle = frame;
      input.send();
      player.steer({ x: frame % 20 < 10 ? 1 : -1, y: 0 });
      await world.step(1 / 3);
    }
    await world.step(2);
    expect(world.room().angles).toEqual([...Array(420).keys()]);
    for (let count = 0; count < 2100; count++) input.send();
    await world.step(2);
    expect(world.host.counters.get("field").disconnections.Flooding).toBe(1);
  });

  test("an input that claims more time stamps than it holds is not read", async () => {
    const world = await openWorld({ maps, room: Aiming });
    const { room } = await world.join();
    room.connection.send(Uint8Array.of(Protocol.ROOM_INPUT_UNRELIABLE | ProtocolModifier.TIMED, 0xcd, 0, 1));
    await world.step();
    expect(world.logs.map(({ message }) => message)).toEqual(["an unreadable message was ignored"]);
  });

  test.each([Entity, Entity.extend({ glow: t.uint8().unreliable() })])(
    "unreliable fields reach clients with the others (%#)",
    async (entityClass) => {
      class Windy extends MapRoom {
        state = new (defineMapState(entityClass).extend({ wind: t.uint8().unreliable() }))();
      }
      const world = await openWorld({ maps, room: Windy });
      const players = [await world.join()];
      for (const value of [1, 2, 3]) {
        world.room().state.wind = world.actorOf(players[0]).entity.glow = value;
        players.push(await world.join());
        await world.step(2);
        for (const { room } of players) {
          expect(room.state.wind).toBe(value);
          if (entityClass !== Entity) expect(room.state.entities.get(players[0].id).glow).toBe(value);
        }
      }
    },
  );

  test("the buffer size of the app's other rooms stays as it was", async () => {
    const world = await openWorld({ maps });
    await expectWalks(world, await world.join());
    expect(Encoder.BUFFER_SIZE).toBe(16 * 1024);
  });

  test("the state's size counts every entity, and measuring it disturbs nobody", async () => {
    const world = await openWorld({ maps, aoiBlockCells: 4 });
    const player = await world.join();
    const room = world.room();
    const before = room.getInspectorView().stateSize;
    for (const x of [28, 300]) room.spawnNpc({ name: "n".repeat(500), at: { x, y: 20 } });
    expect(room.getInspectorView().stateSize - before).toBeGreaterThan(1000);
    expect(room.getInspectorView().stateSize - before).toBeLessThan(1120);
    await expectWalks(world, player);
    expect([...player.others.keys()]).toEqual(["npc:1"]);
  });
});

describe("a timestep of the game's own", () => {
  test("setTimestep runs at its rate beside movement, until it is replaced or cleared", async () => {
    const world = await openWorld({ maps });
    const player = await world.join();
    const deltas = [];
    world.room().setTimestep((deltaMs) => deltas.push(deltaMs), 100);
    await world.step(10);
    world.room().setSimulationInterval((deltaMs) => deltas.push(deltaMs), 250);
    await world.step(10);
    world.room().setTimestep();
    await expectWalks(world, player);
    expect(deltas.map(Math.round)).toEqual([100, 100, 100, 100, 100, 250, 250]);
  });

  test("setFixedTimestep counts its steps, tells clients its rate, and ends with the room", async () => {
    const steps = [];
    class Physics extends MapRoom {
      inputs = this.defineInput(schema({ jump: t.boolean() }));
      onCreate(options) {
        this.setFixedTimestep((context) => steps.push(context), 30, { subSteps: 2 });
        return super.onCreate(options);
      }
    }
    const world = await openWorld({ maps, room: Physics });
    const player = await world.join();
    expect(player.room.input()).toMatchObject({ tickRate: 30, subSteps: 2 });
    const before = steps.length;
    await expectWalks(world, player);
    expect(steps.length - before).toBe(60);
    expect(steps.map(({ tick }) => tick)).toEqual([...steps.keys()]);
    expect(steps[0]).toMatchObject({ dt: 1 / 30, dtMs: 1000 / 30, subSteps: 2, subDt: 1 / 60 });
    await world.close();
    const atClose = steps.length;
    await world.clock.advance(1000);
    expect(steps).toHaveLength(atClose);
  });

  test("a step that throws is logged, and a rate that is none is refused", async () => {
    const world = await openWorld({ maps });
    world.room().setTimestep(() => Promise.reject(new Error("stumbled")), 500);
    await expectWalks(world, await world.join());
    expect(world.logs[0]).toMatchObject({ err: { message: "stumbled" }, in: "setTimestep" });
    expect(() => world.room().setFixedTimestep(() => {}, 0)).toThrow("a rate above 0 Hz");
  });

  test("another patchRate, or inputs faster than the limit, are named in the log", async () => {
    class Hasty extends MapRoom {
      patchRate = 16;
      inputs = this.defineInput(schema({ jump: t.boolean() }), { tickRate: 144 });
    }
    const world = await openWorld({ maps, room: Hasty });
    expect(world.logs.map(({ message }) => message)).toEqual([
      expect.stringContaining("patchRate is ignored"),
      expect.stringContaining("raise limits.messagesPerSecond"),
    ]);
  });
});

test("client.leave() removes a player, who is told so and stays away", async () => {
  const world = await openWorld({ maps });
  const player = await world.join();
  const closures = [];
  player.on("close", (closure) => closures.push(closure));
  world.actorOf(player).client.leave();
  await world.step(100);
  expect(closures).toEqual([{ cause: "kicked", code: LeaveCode.Kicked, message: "removed by the server" }]);
  expect(world.room().actors.size).toBe(0);
});

test("plugins run in the first room too, and the idle-kick plugin takes walking for activity", async () => {
  class Strict extends MapRoom {
    plugins = { idle: new IdleKickPlugin({ timeoutMs: 2000 }) };
  }
  const world = await openWorld({ maps, room: Strict });
  const [walker, idler] = [await world.join(), await world.join()];
  for (let second = 0; second < 8; second++) {
    walker.moveTo({ x: second % 2 ? 20 : 44, y: 20 });
    await world.step(20);
  }
  expect([walker.status, idler.status]).toEqual(["connected", "closed"]);
  expect([...world.room().actors.keys()]).toEqual([walker.id]);
});
