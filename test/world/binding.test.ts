import { matchMaker } from "@colyseus/core";
import { describe, expect, test, vi } from "vitest";
import { cellCenter, cellOf, LeaveCode } from "../../shared/index.js";
import { MapRoom } from "../../src/index.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { instanceWorld, keyOf, maps } from "../instances/support.js";
import { mapOf } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";
import { closureOf, guestId, guestKey } from "./support.js";

vi.spyOn(console, "warn").mockImplementation(() => {});

const JAIL = { map: "keep", cell: { x: 9, y: 9 } };
const IN_JAIL = cellCenter(9, 9);

describe("travel is binding", () => {
  const dodges = {
    "logs out": async (world, ada) => {
      await ada.leave();
      await world.step(2000);
      return world.joinAs("Ada");
    },
    "logs in again": (world) => world.joinAs("Ada"),
    "is cut off for 7 s": (world, ada) => world.cut(ada, 7000) ?? ada,
    "is cut off for 30 s": (world, ada) => world.cut(ada, 30_000) ?? ada,
  };
  describe.each([JAIL, { ...JAIL, instance: "cell 7" }])("to %j", (to) => {
    test.each(Object.keys(dodges))("for a player who %s", async (dodge) => {
      const world = await instanceWorld();
      const first = await world.joinAs("Ada", { network: LAG });
      const travelled = world.room().travel(world.actorOf(first), to);
      if (dodge === "logs in again") world.cut(first, 60_000);
      const ada = await dodges[dodge](world, first);
      await world.step(800);
      expect([await travelled, world.placeOf(ada), ada.position]).toEqual([
        true,
        ["keep", to.instance],
        IN_JAIL,
      ]);
      // And only once.
      world.actorOf(ada).teleport(cellCenter(3, 3));
      expect((await world.joinAs("Ada")).position).toEqual(cellCenter(3, 3));
    });
  });

  test("for a guest without a key who is cut off for 16 s, with their data", async () => {
    const world = await instanceWorld();
    const ada = await world.join({ network: LAG });
    world.actorOf(ada).setData("sword");
    world.cut(ada, 16_000);
    expect(await world.send(ada, JAIL)).toBe(true);
    await world.step(20);
    expect([ada.position, world.actorOf(ada).data]).toEqual([IN_JAIL, "sword"]);
  });

  test("to another player's room, before that is known", async () => {
    const store = memoryStore();
    const world = await instanceWorld({ store });
    const [ada, bob] = [await world.joinAs("Ada"), await world.joinAs("Bob")];
    await world.send(bob, { map: "keep", instance: "red" });
    const { playerId } = world.actorOf(bob);
    void world.room().travel(world.actorOf(ada), { with: playerId });
    world.room().clients.get(ada.id).leave();
    await world.step(5);
    expect(JSON.parse((await store.load(guestId(keyOf("Ada")))).record.extra).travel.to).toEqual({
      with: playerId,
    });
    expect(world.placeOf(await world.joinAs("Ada"))).toEqual(["keep", "red"]);
  });

  test("from onExit", async () => {
    class Game extends MapRoom {
      onExit = (player, why) => why === "left" && this.travel(player, JAIL);
    }
    const world = await instanceWorld({ room: Game });
    await (await world.joinAs("Ada")).leave();
    expect((await world.joinAs("Ada")).position).toEqual(IN_JAIL);
  });

  test("for a player who is on their way through a portal already", async () => {
    const world = await instanceWorld();
    const ada = await world.joinAs("Ada", { network: LAG });
    const [room, actor] = [world.room(), world.actorOf(ada)];
    const results = [room.travel(actor, { map: "cave", instance: "away" })];
    await world.step(2);
    results.push(room.travel(actor, JAIL), room.travel(actor, JAIL));
    await world.step(40);
    expect([await Promise.all(results), ada.position]).toEqual([[false, true, true], IN_JAIL]);
  });

  test("but an instance that has been locked since leaves them where they were", async () => {
    const world = await instanceWorld();
    const [ada, bob] = [await world.joinAs("Ada", { network: LAG }), await world.joinAs("Bob")];
    await world.send(bob, { map: "keep", instance: "red" });
    void world.room().travel(world.actorOf(ada), { map: "keep", instance: "red" });
    await ada.leave();
    await world.roomOf(bob).lock();
    expect(world.placeOf(await world.joinAs("Ada"))).toEqual(["town", undefined]);
  });

  test.each([
    ["is gone", {}],
    ["is generated", { keep: () => maps[1] }],
  ])("but so does a map that %s after a restart", async (_, generators) => {
    const store = memoryStore();
    const world = await instanceWorld({ store });
    const ada = await world.joinAs("Ada", { network: LAG });
    void world.room().travel(world.actorOf(ada), JAIL);
    await world.close();
    const again = await instanceWorld({ store, maps: [maps[0]], generators });
    expect(again.placeOf(await again.joinAs("Ada"))).toEqual(["town", undefined]);
  });

  test("and throws for a cell off the map, or a bare name", async () => {
    const world = await instanceWorld();
    const ada = await world.joinAs("Ada");
    const go = (to) => () => world.roomOf(ada).travel(world.actorOf(ada), to);
    expect(go({ map: "keep", cell: { x: 20, y: 1 } })).toThrow('(20, 1) is not a cell of the map "keep"');
    expect(go({ map: "town", cell: { x: 1.5, y: 1 } })).toThrow("(1.5, 1)");
    expect(go("keep")).toThrow('such as { map: "town" }; got "keep"');
    await world.send(ada, { map: "cave", instance: "x" });
    expect(go({ map: "cave", instance: "x", cell: { x: 11, y: 1 } })).toThrow("(11, 1)");
  });
});

test("whoever comes back from an instance that has closed stands before its portal", async () => {
  class Game extends MapRoom {
    onPortal = () => ({ map: "cave", instance: "deep" });
  }
  const world = await instanceWorld({ room: Game, limits: { instanceSeconds: 1 } });
  const ada = await world.joinAs("Ada", { network: LAG });
  ada.moveTo(cellCenter(4, 2));
  await world.stepUntil(() => ada.map.name === "cave");
  await ada.leave();
  await world.step(200);
  const back = await world.joinAs("Ada");
  expect([back.map.name, cellOf(back.position)]).toEqual(["town", { x: 3, y: 2 }]);
});

test.each([{}, { guestKey }])(
  "a player %j who opens instance after instance holds only the latest",
  async (join) => {
    const world = await instanceWorld();
    const [ada, bob] = [await world.join(join), await world.joinAs("Bob")];
    for (const player of [bob, ada]) await world.send(player, { map: "keep", instance: "shared" });
    await world.send(bob, { map: "town" });
    for (let count = 0; count < 12; count++) await world.send(ada, { map: "keep", instance: `${count}` });
    const open = [...world.host.rooms].flatMap(({ instance }) => instance ?? []);
    expect(open).toEqual(["shared", "8", "9", "10", "11"]);
  },
);

test("logging out does not cut a push short", async () => {
  const world = await instanceWorld();
  const ada = await world.joinAs("Ada", { network: LAG });
  world.actorOf(ada).teleport({ x: 20, y: 60 });
  world.actorOf(ada).push({ x: 200, y: 0 }, 3000);
  await ada.leave();
  expect((await world.joinAs("Ada")).position).toEqual({ x: 220, y: 60 });
});

describe("a root with a duration", () => {
  test.each([
    ["nothing", (_, ada) => ada],
    ["a shorter one", (world, ada) => world.actorOf(ada).root(100) ?? ada],
    ["travel", (world, ada) => world.send(ada, JAIL).then(() => ada)],
    ["a second login", (world) => world.joinAs("Ada")],
    [
      "a logout",
      (world, ada) =>
        ada
          .leave()
          .then(() => world.step(40))
          .then(() => world.joinAs("Ada")),
    ],
  ])("lasts through %s, and ends on time", async (_, happen) => {
    const world = await instanceWorld();
    const first = await world.joinAs("Ada", { network: LAG });
    const endMs = world.clock.nowMs() + 5000;
    world.actorOf(first).root(5000);
    const ada = await happen(world, first);
    await world.step(5);
    expect([ada.rooted, world.actorOf(ada).rooted]).toEqual([true, true]);
    await world.stepUntil(() => !world.actorOf(ada).rooted);
    expect(Math.abs(world.clock.nowMs() - endMs)).toBeLessThanOrEqual(200);
    await world.step(5);
    ada.moveTo(cellCenter(7, 7));
    await world.step(60);
    expect(world.actorOf(ada).position).toEqual(cellCenter(7, 7));
  });

  test("ends with unroot, leaves a plain root on, and ends for an NPC in an empty room", async () => {
    const world = await instanceWorld();
    const [freed, kept, rat] = ["a", "b", "c"].map((name) => world.room().spawnNpc({ name }));
    await world.step(100);
    for (const npc of [freed, kept, rat]) npc.root(1000);
    freed.unroot();
    kept.root();
    await world.step(19);
    expect([freed.rooted, rat.rooted]).toEqual([false, true]);
    await world.step(2);
    expect([kept.rooted, rat.rooted]).toEqual([true, false]);
    expect(() => rat.root(Number.NaN)).toThrow("durationMs");
  });
});

test("a dash's cooldown is neither longer nor shorter for a login", async () => {
  class Game extends MapRoom {
    onEnter = (player) => player.allowDash({ distance: 8, durationMs: 100, cooldownMs: 60_000 });
  }
  const world = await instanceWorld({ room: Game });
  const logInAgain = async (player) => {
    await player.leave();
    await world.step(100);
    return world.joinAs("Ada");
  };
  const ada = await logInAgain(await world.joinAs("Ada"));
  expect([ada.dashReadyInMs, ada.dash({ x: 0, y: -1 })]).toEqual([0, true]);
  const readyAtMs = world.clock.nowMs() + 60_000;
  await world.step(400);
  const { dashReadyInMs } = await logInAgain(ada);
  expect(Math.abs(world.clock.nowMs() + dashReadyInMs - readyAtMs)).toBeLessThanOrEqual(250);
});

test.each([
  ["that the game closes", "S........."],
  ["in a wall that the game had opened", "S.......#."],
])("whoever logs out in a doorway %s comes back beside it", async (_, row) => {
  const world = await openWorld({ maps: [mapOf("hall", [row])] });
  const door = [{ x: 8, y: 0 }];
  const ada = await world.join({ guestKey });
  world.room().openCells(door);
  world.actorOf(ada).teleport({ x: 67, y: 4 });
  await ada.leave();
  await world.step(5);
  world.room().closeCells(door);
  expect((await world.join({ guestKey })).position).toEqual(cellCenter(7, 0));
});

test("kickClient closes with 4105", async () => {
  const world = await instanceWorld();
  const ada = await world.join();
  const closure = closureOf(ada);
  world.room().kickClient(ada.id);
  await world.step(5);
  expect(await closure).toMatchObject({ cause: "kicked", code: LeaveCode.Kicked });
});

test("a ticket that comes through an app's own reserveSeatFor is refused, even one that was seen on another seat", async () => {
  const seen = [];
  class Game extends MapRoom {
    onJoin(client, options) {
      seen.push(options);
      return super.onJoin(client, options);
    }
  }
  const world = await instanceWorld({ room: Game });
  await world.joinAs("Eve");
  const [{ ticket, signature }] = seen;
  const forged = { ...ticket, playerId: "account:7", auth: { admin: true } };
  const listed = await matchMaker.getRoomById(world.room().roomId);
  for (const options of [
    { ticket: forged },
    { ticket: forged, signature },
    { ticket: forged, signature: "" },
  ])
    await expect(world.join({ seat: await matchMaker.reserveSeatFor(listed, options) })).rejects.toThrow(
      "reserveSeat",
    );
  expect(world.room().actors.size).toBe(1);
});
