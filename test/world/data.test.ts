import { matchMaker } from "@colyseus/core";
import { describe, expect, test, vi } from "vitest";
import { LeaveCode } from "../../shared/protocol/messages.js";
import { MapRoom } from "../../src/index.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { LAG, openWorld } from "../support/world.js";
import { closureOf, everyone, failure, guestId, guestKey, maps } from "./support.js";

for (const method of ["warn", "error"]) vi.spyOn(console, method).mockImplementation(() => {});

/** A world with Ada in it. `entered` has the data that each `onEnter` saw, and `exits` each `why`. */
async function playing({ store = memoryStore(), onExit = undefined, join = { guestKey }, ...options } = {}) {
  const [entered, exits] = [[], []];
  class Game extends MapRoom {
    onEnter = (player) => entered.push(player.data);
    onExit(player, why) {
      exits.push(why);
      return onExit?.(player, why);
    }
  }
  const world = await openWorld({ maps, store, room: Game, ...options });
  const ada = await world.join({ ...join, network: LAG });
  await world.step(2);
  const settled = (promise) => world.clock.advanceUntil(promise);
  const stored = async () => JSON.parse((await store.load(guestId())).record.data ?? "null");
  const travel = async (map) => {
    expect(await settled(world.room(ada.map.name).travel(world.actorOf(ada), { map }))).toBe(true);
    await world.stepUntil(() => ada.map.name === map && ada.status === "connected");
  };
  return { world, ada, actor: world.actorOf(ada), store, entered, exits, settled, stored, travel };
}

test("save stores the data in one write with the position, and the next visit has it in onEnter", async () => {
  const { world, ada, actor, store, entered, settled } = await playing();
  const data = { hp: 7, bag: ["torch", "🦊\u0000\ud800"], absent: undefined };
  actor.teleport({ x: 100, y: 60 });
  actor.setData(data);
  data.hp = 0;
  const save = vi.spyOn(store, "save");
  await settled(actor.save());
  expect(save.mock.calls).toMatchObject([
    [[{ record: { x: 100, data: expect.stringContaining('"hp":7') } }]],
  ]);
  expect(() => actor.data.bag.push("sword")).toThrow(TypeError);
  await ada.leave();
  await world.step(5);
  await world.join({ guestKey });
  expect(entered).toEqual([undefined, { ...data, hp: 7 }]);
});

test("data is saved without save(), and is sent as unchanged from then on", async () => {
  const { world, ada, actor, store, stored } = await playing();
  actor.setData({ gold: 1 });
  await world.step(41);
  expect(await stored()).toEqual({ gold: 1 });
  const save = vi.spyOn(store, "save");
  actor.setData({ gold: 1 });
  await world.step(100);
  expect(save).not.toHaveBeenCalled();
  ada.moveTo({ x: 300, y: 60 });
  await world.step(100);
  expect(new Set(save.mock.calls.map(([[write]]) => write.dataUnchanged))).toEqual(new Set([true]));
});

test("data that is too large or not JSON throws, and changes nothing", async () => {
  const { world, actor, settled, stored } = await playing();
  const largest = "é".repeat(32_767);
  actor.setData(largest);
  const loop = { bag: [] };
  loop.bag.push(loop);
  const nest = (depth, wrap) => (depth === 0 ? 0 : wrap(nest(depth - 1, wrap)));
  for (const [bad, message] of [
    [`${largest}x`, "this has 65537"],
    [nest(60, (inner) => [inner, inner]), "65536 bytes"],
    [nest(101, (inner) => [inner]), "100 deep"],
    [undefined, "data is undefined"],
    [{ hp: Number.NaN }, "data.hp is NaN"],
    [{ bag: new Array(2) }, "data.bag.0 is undefined"],
    [{ gold: 1n }, "is a bigint"],
    [{ toJSON: () => 1 }, "is a function"],
    [[new Date()], "instance of Date"],
    [new Map(), "instance of Map"],
    [loop, "data.bag.0 contains itself"],
  ])
    expect(() => actor.setData(bad)).toThrow(message);
  await settled(actor.save());
  expect([actor.data, await stored()]).toEqual([largest, largest]);
  expect(() => world.room().spawnNpc({ name: "Rat" }).setData(1)).toThrow("NPC");
});

test("a guest without a key takes the data along, and is told that it is not stored", async () => {
  const { actor, entered, travel } = await playing({ join: {} });
  actor.setData([1]);
  await expect(actor.save()).rejects.toThrow("guestKey");
  await travel("cave");
  expect(entered).toEqual([undefined, [1]]);
});

describe("onExit says why, and its setData and save count", () => {
  const kickedBy = (kick) => [
    "kicked",
    ({ world, ada, actor }) => void kick(world.room(), actor.client, ada),
  ];
  test.each([
    ["travel", ({ travel }) => travel("cave")],
    ["left", ({ ada }) => ada.leave()],
    ["replaced", ({ world }) => world.join({ guestKey })],
    ["lost", ({ world, ada }) => world.cut(ada, 600_000)],
    ["closing", ({ world }) => void world.room().disconnect()],
    kickedBy((room, client) => room.kickClient(client.sessionId)),
    kickedBy((room, client) => room.kickClient(client.sessionId, 4321, "cheating")),
    kickedBy((_, client) => client.leave()),
    kickedBy((_, client) => client.leave(LeaveCode.Kicked)),
    kickedBy((_room, _client, ada) => {
      for (let count = 0; count < 3000; count++) ada.room.ping(() => {});
    }),
  ])("%s (%#)", async (why, bringAbout) => {
    let saving;
    const scene = await playing({
      limits: { reconnectSeconds: 2 },
      onExit(player, reason) {
        if (saving) return;
        player.setData({ reason });
        saving = player.save().then(scene.stored);
      },
    });
    await bringAbout(scene);
    await scene.world.stepUntil(() => saving);
    expect([await scene.settled(saving), scene.exits]).toEqual([{ reason: why }, [why]]);
  });

  test("a connection that came back is not lost", async () => {
    const { world, ada, exits } = await playing();
    world.cut(ada, 500);
    await world.step(100);
    await ada.leave();
    await world.step(5);
    expect(exits).toEqual(["left"]);
  });
});

describe("a stale session", () => {
  test("hands its unsaved data to a second login, and can change nothing afterwards", async () => {
    const { world, actor, entered, stored } = await playing();
    actor.setData({ swords: 1 });
    await world.join({ guestKey });
    actor.setData({ swords: 2 });
    await expect(actor.save()).rejects.toThrow("has left");
    await world.step(60);
    expect([entered, await stored()]).toEqual([[undefined, { swords: 1 }], { swords: 1 }]);
    expect(world.logs.map(({ message }) => message)).toContain(
      "setData was ignored: the player has left this map",
    );
  });

  /** A session on a process that could not reach this one sells the sword, and logs out. */
  async function visitElsewhere({ world, store }) {
    const { record } = await store.claim(guestId(), "elsewhere");
    const dataVersion = `${world.clock.unixMs() + 1}`.padStart(14, "0");
    const sold = { ...record, data: '{"swords":0}', dataVersion, savedAtMs: record.savedAtMs - 500 };
    await store.save([{ playerId: guestId(), holder: "elsewhere", record: sold, release: true }]);
  }

  test("has its save rejected, even if the later session's clock was behind", async () => {
    const scene = await playing();
    const { actor, settled, stored, exits } = scene;
    actor.setData({ swords: 1 });
    await settled(actor.save());
    await visitElsewhere(scene);
    actor.setData({ swords: 1, gold: 5 });
    await expect(settled(actor.save())).rejects.toThrow("lost the player");
    expect([await stored(), exits]).toEqual([{ swords: 0 }, ["replaced"]]);
  });

  test("cannot carry its data through a transfer that was already offered", async () => {
    const scene = await playing();
    const { world, actor, store, settled, stored } = scene;
    actor.setData({ swords: 1 });
    const travelling = world.room().travel(actor, { map: "cave" });
    await world.step(1);
    await visitElsewhere(scene);
    await settled(travelling);
    await world.step(200);
    expect([await stored(), scene.entered.slice(1).filter(({ swords }) => swords)]).toEqual([
      { swords: 0 },
      [],
    ]);
    expect((await store.load(guestId())).holder ?? "").not.toContain(actor.id);
  });
});

test("data goes along when a duplicate room merges away", async () => {
  const { world, actor, entered, exits } = await playing({
    onExit: (player) => player.setData([player.data]),
  });
  actor.setData("sword");
  const first = world.room();
  await first.lock();
  await matchMaker.handleCreateRoom("town", { channel: 1 });
  for (let count = 0; count < 2; count++) await world.join();
  await first.unlock();
  await world.stepUntil(() => entered.length === 4);
  expect([entered[3], exits]).toEqual([["sword"], ["travel"]]);
});

test.each([
  ["fails", failure, "the disk is on fire"],
  ["hangs", () => new Promise(() => {}), "did not answer"],
])("save rejects while the store %s, and the data is stored when it is back", async (_, trouble, message) => {
  const { world, actor, store, settled, stored } = await playing();
  actor.setData(1);
  await settled(actor.save());
  const save = vi.spyOn(store, "save").mockImplementation(trouble);
  actor.setData(2);
  await expect(settled(actor.save())).rejects.toThrow(message);
  save.mockRestore();
  await world.step(140);
  expect(await stored()).toBe(2);
});

test("stored data that is not JSON refuses the join, and stays", async () => {
  const store = memoryStore();
  const record = { map: "town", x: 20, y: 20, allowance: 0, savedAtMs: 1, data: '{"cut' };
  await store.claim(guestId(), "one");
  await store.save([{ playerId: guestId(), holder: "one", record, release: true }]);
  const world = await openWorld({ maps, store });
  await expect(world.join({ guestKey })).rejects.toThrow("unavailable");
  expect((await store.load(guestId())).record).toEqual(record);
});

describe("a store with only the first release's four methods", () => {
  const positionOf = ({ map, x, y, allowance, savedAtMs }) => ({ map, x, y, allowance, savedAtMs });
  function ownStore(keep) {
    const players = new Map();
    return {
      load: async (id) => ({ ...players.get(id) }),
      async claim(id, holder, onlyFrom) {
        const before = { ...players.get(id) };
        if (onlyFrom === undefined || !before.holder || before.holder === onlyFrom)
          players.set(id, { ...before, holder });
        return before;
      },
      save: async (writes) =>
        writes.map(({ playerId, holder, record, release }) => {
          if (players.get(playerId)?.holder !== holder) return false;
          players.set(playerId, { record: keep(record), holder: release ? undefined : holder });
          return true;
        }),
      close: async () => {},
    };
  }

  test("that keeps whole records keeps the data, also through a failure", async () => {
    const store = ownStore(structuredClone);
    const { world, ada, actor, stored } = await playing({ store });
    actor.setData({ gold: 3 });
    await world.step(41);
    await world.close();
    const again = await playing({ store });
    vi.spyOn(store, "save").mockImplementationOnce(failure);
    await expect(again.settled(again.actor.save())).rejects.toThrow("on fire");
    expect([again.entered, await stored(), ada.status]).toEqual([[{ gold: 3 }], { gold: 3 }, "closed"]);
    await again.settled(again.actor.save());
  });

  test("that drops the data goes on keeping positions, and is an error", async () => {
    const { world, actor, store, entered, settled, travel } = await playing({ store: ownStore(positionOf) });
    await settled(actor.save());
    actor.setData({ gold: 3 });
    await world.step(41);
    expect(world.logs).toContainEqual({ level: "error", message: expect.stringContaining("does not keep") });
    expect(world.host.leases.saver.failing).toBe(true);
    await expect(settled(actor.save())).rejects.toThrow("does not keep the game's data");
    await travel("cave");
    await world.step(2);
    expect([entered[1], (await store.load(guestId())).record.map]).toEqual([{ gold: 3 }, "cave"]);
  });

  test("that fails on other fields serves a game without data, and gets no record without it from another", async () => {
    const store = ownStore((record) => {
      if (Object.keys(record).length > 5) throw new Error("no such column");
      return record;
    });
    const { world, actor, settled, travel } = await playing({ store });
    await settled(actor.save());
    await travel("cave");
    await world.step(2);
    const [inCave] = world.room("cave").actors.values();
    const { record } = await store.load(guestId());
    inCave.setData({ gold: 3 });
    inCave.teleport({ x: 100, y: 60 });
    await expect(settled(inCave.save())).rejects.toThrow("no such column");
    expect([record.map, (await store.load(guestId())).record]).toEqual(["cave", record]);
    store.save = async (writes) => writes.map(() => true);
  });

  test("cannot delete or expire, and says so", async () => {
    const store = ownStore(positionOf);
    await expect(openWorld({ maps, store, limits: { guestExpiryDays: 1 } })).rejects.toThrow("expireGuests");
    const { world } = await playing({ store });
    await expect(world.deletePlayer(guestId())).rejects.toThrow("deleteHeld");
    await world.step(60);
    expect(everyone(world)).toHaveLength(1);
  });
});

test("a deleted player is kicked, is not written again, and begins afresh", async () => {
  const { world, ada, actor, store, entered, exits, settled } = await playing({
    onExit: (player) => player.setData("last"),
  });
  actor.setData("first");
  await settled(actor.save());
  const closure = closureOf(ada);
  expect(await world.deletePlayer(guestId())).toBe(true);
  await world.step(60);
  await settled(world.host.leases.saver.restore());
  expect([await store.load(guestId()), everyone(world), exits]).toEqual([{}, [], ["kicked"]]);
  expect(await closure).toMatchObject({
    code: LeaveCode.Kicked,
    message: expect.stringContaining("deleted"),
  });

  await (await world.join({ guestKey })).leave();
  await world.step(5);
  expect([await world.deletePlayer(guestId()), await world.deletePlayer(guestId())]).toEqual([true, false]);
  await settled(world.host.leases.saver.restore());
  expect([entered, await store.load(guestId())]).toEqual([[undefined, undefined], {}]);
  await expect(world.deletePlayer(actor.id)).rejects.toThrow("needs a playerId");
});

test.each([
  [undefined, ["guest:old", "guest:recent", "account:old"]],
  [30, ["guest:recent", "account:old"]],
])("with guestExpiryDays of %s, %j stay", async (guestExpiryDays, stay) => {
  const store = memoryStore();
  const daysAway = { "guest:old": 31, "guest:recent": 29, "account:old": 900 };
  for (const [playerId, days] of Object.entries(daysAway)) {
    const record = { map: "town", x: 20, y: 20, allowance: 0, savedAtMs: Date.now() - days * 86_400_000 };
    await store.claim(playerId, "one");
    await store.save([{ playerId, holder: "one", record, release: true }]);
  }
  await openWorld({ maps, store, limits: { guestExpiryDays } });
  for (const id of Object.keys(daysAway))
    expect(Boolean((await store.load(id)).record), id).toBe(stay.includes(id));
});
