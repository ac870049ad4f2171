import { describe, expect, test, vi } from "vitest";
import { cellCenter, TICK_MS } from "../../shared/index.js";
import { MapRoom } from "../../src/index.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { LAG, openWorld } from "../support/world.js";
import { everyone, failure, guestId, guestKey, maps } from "./support.js";

for (const method of ["warn", "error"]) vi.spyOn(console, method).mockImplementation(() => {});

async function travel(world, player, to) {
  let result;
  const room = world.room(player.map.name);
  room.travel(world.actorOf(player), to).then((arrived) => {
    result = arrived;
  });
  await world.stepUntil(() => result !== undefined);
  return result;
}

describe("when the store's claim fails during travel", () => {
  const never = new Promise(() => {});
  test.each([
    ["at once", () => failure()],
    ["after it has gone through", (claim) => claim().then(failure)],
    ["by never answering", () => never],
    ["by going through too late", (claim, clock) => new Promise((go) => clock.after(5000, go)).then(claim)],
  ])("%s, the player joins again at the destination, with their data", async (_, fail) => {
    const store = memoryStore();
    const world = await openWorld({ maps, store });
    const ada = await world.join({ guestKey, network: LAG });
    world.actorOf(ada).setData("sword");
    const { claim } = store;
    vi.spyOn(store, "claim").mockImplementationOnce((...args) => fail(() => claim(...args), world.clock));
    expect(await travel(world, ada, { map: "cave" })).toBe(true);

    await world.step(300);
    ada.moveTo(cellCenter(2, 8));
    await world.step(100);
    const { id, status } = ada;
    expect([everyone(world), status]).toEqual([[{ id, map: "cave", ...cellCenter(2, 8) }], "connected"]);
    const { record, holder } = await store.load(guestId());
    expect([record.y, record.data, holder]).toEqual([68, '"sword"', expect.stringContaining(id)]);
  });
});

test("a slow claim does not time a transfer out", async () => {
  const store = memoryStore();
  const world = await openWorld({ maps, store, limits: { transferSeconds: 1 } });
  const ada = await world.join({ guestKey });
  const { id } = ada;
  const { claim } = store;
  // The store's write is made at once, so the saves in between are refused. Only its answer is slow.
  store.claim = (...args) =>
    claim(...args).then((before) => new Promise((answer) => world.clock.after(3000, () => answer(before))));
  const travelled = travel(world, ada, { map: "cave" });
  world.clock.after(500, () => world.host.leases.saver.flush());
  expect(await travelled).toBe(true);
  expect((await store.load(guestId())).holder).not.toContain(id);
  await world.stepUntil(() => ada.map.name === "cave");
  expect(everyone(world)).toMatchObject([{ id: ada.id, map: "cave" }]);
});

test("a player who was taken elsewhere while their travel stood still does not enter here too", async () => {
  const entered = [];
  class Game extends MapRoom {
    onEnter = () => entered.push(this.map.name);
  }
  const store = memoryStore();
  const world = await openWorld({ maps, store, room: Game });
  const ada = await world.join({ guestKey });
  const { claim } = store;
  // As when this process is frozen, and another gives up waiting for it.
  vi.spyOn(store, "claim").mockImplementationOnce(async (...args) => {
    const before = await claim(...args);
    await claim(guestId(), "other-process/session/other-login");
    return new Promise((answer) => world.clock.after(3000, () => answer(before)));
  });
  await travel(world, ada, { map: "cave" });
  await world.step(100);
  expect([entered, everyone(world), ada.status]).toEqual([["town"], [], "closed"]);
});

test("a player spends a whole tick between two maps, so that travelling gains no time", async () => {
  const moments = [];
  class Game extends MapRoom {
    onEnter = () => moments.push(world.clock.nowMs());
    onExit = () => moments.push(world.clock.nowMs());
  }
  const world = await openWorld({ maps, room: Game });
  await travel(world, await world.join(), { map: "cave" });
  await world.step(2);
  expect(moments[2] - moments[1]).toBe(TICK_MS);
});

describe("a message from onEnter", () => {
  class Game extends MapRoom {
    replies = [];
    onReady() {
      this.onMessage("thanks", (client, said) => this.replies.push([client.sessionId, said]));
    }
    onEnter(player) {
      for (const count of [1, 2]) player.client.send("welcome", `${this.map.name} ${count}`);
    }
  }

  test("comes after the map event of a travel, so that its listener can answer", async () => {
    const world = await openWorld({ maps, room: Game });
    const ada = await world.join({ name: "Ada", network: LAG });
    await world.step(200);
    const heard = [];
    ada.on("map", ({ name }) => heard.push(`map ${name} as ${ada.entity.name}`));
    ada.onMessage("welcome", (text) => heard.push([text, ada.map.name, ada.send("thanks", text)]));
    await travel(world, ada, { map: "cave" });
    await world.step(40);
    expect(heard).toEqual(["map cave as Ada", ["cave 1", "cave", true], ["cave 2", "cave", true]]);
    expect(world.room("cave").replies).toEqual([1, 2].map((count) => [ada.id, `cave ${count}`]));
  });

  test.each([
    [1, ["town 1", "town 2"]],
    [80, ["town 1", "town 2"]],
    [120, []],
  ])("waits briefly for its first listener: after %d ticks it gets %j", async (ticks, expected) => {
    const world = await openWorld({ maps, room: Game });
    const ada = await world.join();
    await world.step(ticks);
    const [first, second] = [[], []];
    ada.onMessage("welcome", (text) => first.push(text));
    await world.step();
    ada.onMessage("welcome", (text) => second.push(text));
    await world.step();
    expect([first, second]).toEqual([expected, []]);
  });
});
