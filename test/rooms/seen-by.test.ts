import { describe, expect, test } from "vitest";
import { cellCenter, distance, MessageType, TICK_MS } from "../../shared/index.js";
import { encodeViewTime } from "../../shared/protocol/control.js";
import { MapRoom } from "../../src/index.js";
import { measureRewind } from "../checks/lag/rewind.js";
import { openMap } from "../support/maps.js";
import { testServer } from "../support/server.js";
import { LAG, openWorld } from "../support/world.js";

const maps = [openMap("field", 200, 30)];

class Game extends MapRoom {
  looks = [];
  onReady() {
    this.onMessage("look", (client, payload) => {
      const view = this.seenBy(this.actors.get(client.sessionId));
      this.looks.push({ payload, ...this.look?.(view) });
      return "looked";
    });
  }
}

/** An NPC that has been walking east at 32 units/s for a while, and how far back each look sees it. */
async function withRunner(options, network = LAG) {
  const world = await openWorld({ maps, room: Game, ...options });
  const ada = await world.join({ network });
  await world.step(60);
  const room = world.room();
  const runner = room.spawnNpc({ name: "Runner", at: cellCenter(2, 4) });
  runner.walkTo(cellCenter(199, 4));
  await world.step(30);
  room.look = (view) => ({ backMs: ((runner.position.x - view.positionOf(runner).x) / 32) * 1000 });
  return { world, ada, room, runner };
}

test.each([150, 300])(
  "at %d ms with jitter it is within a unit of what the client drew",
  async (roundTripMs) => {
    const result = await measureRewind({ roundTripMs, jitterMs: 30 }, 1, 2);
    expect(result.samples).toBeGreaterThan(3000);
    expect(result.othersP99Units).toBeLessThan(1);
    expect(result.ownP99Units).toBeLessThan(1);
  },
);

test("handlers get the same payloads however a message is sent, and a stamp costs none of the rate", async () => {
  const { world, ada, room } = await withRunner({ limits: { messageBurst: 60 } });
  const answer = ada.room.request("look", "asked");
  ada.room.send("look", "direct");
  for (let count = 0; count < 50; count++) ada.send("look", { count });
  await world.step(10);
  expect(await answer).toBe("looked");
  expect(room.looks.map(({ payload }) => payload)).toEqual([
    "asked",
    "direct",
    ...Array.from({ length: 50 }, (_, count) => ({ count })),
  ]);
});

describe("a client that lies about its view time", () => {
  const lieWith = async (othersTick, options, network) => {
    const { world, ada, room, runner } = await withRunner(options, network);
    const actor = world.actorOf(ada);
    ada.steer({ x: 1, y: 0 });
    await world.step(10);
    const { look } = room;
    room.look = (view) => ({ ...look(view), aheadUnits: view.positionOf(actor).x - actor.position.x });
    // The library's own stamp is replaced on its way out.
    const { sendBytes } = ada.room;
    ada.room.sendBytes = (type, bytes) =>
      sendBytes.call(
        ada.room,
        type,
        type === MessageType.ViewTime ? encodeViewTime({ othersTick, ownTick: 1e9 }) : bytes,
      );
    ada.send("look");
    await world.step(30);
    expect(runner.moving).toBe(true);
    return room.looks[0];
  };

  test.each([
    [0, 0, {}, 125],
    [150, 30, {}, 150 + 60 + 125],
    [900, 0, {}, 500],
    [150, 30, { maxRewindMs: 100 }, 100],
  ])(
    "at %d ms and %d ms jitter, with %j, goes back at most %d ms",
    async (roundTripMs, jitterMs, options, mostMs) => {
      const { backMs, aheadUnits } = await lieWith(0, options, { roundTripMs, jitterMs });
      expect(backMs).toBeLessThanOrEqual(mostMs + 1e-6);
      expect(backMs).toBeGreaterThan(mostMs - 3 * TICK_MS);
      expect(aheadUnits).toBeLessThanOrEqual(4 * 1.6 + 1e-6);
    },
  );

  test.each([1e9, Number.NaN])("sees no future with %d", async (othersTick) => {
    expect((await lieWith(othersTick)).backMs).toBeCloseTo(0, 6);
  });
});

test("a client that gives no time is judged from its measured delay", async () => {
  const server = await testServer({ maps, room: Game });
  const ada = await server.join();
  const room = server.room();
  const runner = room.spawnNpc({ name: "Runner", at: cellCenter(2, 4) });
  runner.walkTo(cellCenter(199, 4));
  room.look = (view) => ({ backMs: ((runner.position.x - view.positionOf(runner).x) / 32) * 1000 });
  // The room's clock moves on by 200 ms while each of its pings is under way.
  const { wire } = room.actors.get(ada.id).owner;
  const write = wire.write.bind(wire);
  wire.write = (frames) => {
    if (frames[0] === 0x89) server.advance(200);
    write(frames);
  };
  for (let round = 0; round < 4; round++) {
    await server.step(25);
    ada.room.send("look");
    await server.settle();
  }
  expect(room.looks.map(({ backMs }) => Math.round(backMs))).toEqual([75, 75, 275, 275]);
});

test("someone who has just teleported, appeared or gone is where the screen had them", async () => {
  const world = await openWorld({ maps, room: Game });
  const ada = await world.join({ network: { roundTripMs: 300, jitterMs: 0 } });
  const room = world.room();
  const here = cellCenter(4, 2);
  const [jumper, leaver, distant] = [here, here, cellCenter(190, 2)].map((at) =>
    room.spawnNpc({ name: "Old", at }),
  );
  await world.step(60);
  let newcomer;
  room.look = (view) => ({
    places: [jumper, leaver, newcomer, distant].map((actor) => view.positionOf(actor)),
    near: view.near(here, 4).map(({ id }) => id),
    everyone: view.near(here, Number.POSITIVE_INFINITY).length,
  });
  ada.send("look");
  jumper.teleport(cellCenter(150, 2));
  room.removeNpc(leaver);
  newcomer = room.spawnNpc({ name: "New", at: here });
  await world.step(20);
  ada.send("look");
  await world.step(10);
  expect(room.looks).toEqual([
    { places: [here, here, undefined, undefined], near: [jumper.id], everyone: 2 },
    { places: [undefined, undefined, here, undefined], near: [newcomer.id], everyone: 2 },
  ]);
  expect(() => room.seenBy(newcomer)).toThrow("needs a player of this room");
  expect(() => room.seenBy(world.actorOf(ada)).near(here, -1)).toThrow("radius of 0 or more");
  expect(distance(jumper.position, here)).toBeGreaterThan(1000);
});
