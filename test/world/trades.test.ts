import { matchMaker } from "@colyseus/core";
import { describe, expect, test, vi } from "vitest";
import { MapRoom } from "../../src/index.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { instanceWorld, keyOf, maps } from "../instances/support.js";
import { barrier, failure, guestId } from "./support.js";

for (const method of ["warn", "error"]) vi.spyOn(console, method).mockImplementation(() => {});

const CHEST = 'room:["town",1]';

class Game extends MapRoom {
  onReady() {
    this.atReady = this.saved.data;
  }
  onEnter(player) {
    if (player.data === undefined) player.setData(10);
  }
}

function give(from, to, coins) {
  from.setData(from.data - coins);
  to.setData((to.data ?? 0) + coins);
}

/** Ada and Bob have 10 coins each, and that is stored. */
async function market({ store = memoryStore(), bobJoins = {}, ...options } = {}) {
  const world = await instanceWorld({ store, room: Game, ...options });
  const [ada, bob] = [await world.joinAs("Ada"), await world.joinAs("Bob", bobJoins)];
  await world.step(50);
  const storedAs = async (id) => JSON.parse((await store.load(id)).record?.data ?? "null");
  return Object.assign(world, {
    store,
    ada,
    bob,
    a: world.actorOf(ada),
    b: world.actorOf(bob),
    storedAs,
    stored: () => Promise.all(["Ada", "Bob"].map((name) => storedAs(guestId(keyOf(name))))),
    settled: (promise) => world.clock.advanceUntil(promise),
  });
}

describe("setData calls made together", () => {
  test.each(["a", "b"])("are stored in one group, which a save() on %s confirms", async (who) => {
    const world = await market();
    const save = vi.spyOn(world.store, "save");
    give(world.a, world.b, 3);
    await world.settled(world[who].save());
    expect(await world.stored()).toEqual([7, 13]);
    expect(save.mock.calls).toMatchObject([[[{ group: 0 }, { group: 0 }]]]);
  });

  test.each([
    ["logout", (world) => world.bob.leave()],
    ["second login", (world) => world.joinAs("Bob")],
    ["travel", (world) => world.send(world.bob, { map: "keep" })],
    ["deletion", (world) => world.deletePlayer(world.b.playerId)],
  ])("are both stored by one side's %s, and the other plays on", async (what, happen) => {
    const world = await market();
    give(world.a, world.b, 3);
    await happen(world);
    await world.step(2);
    expect([await world.stored(), world.a.present]).toEqual([[7, what === "deletion" ? null : 13], true]);
  });

  test("keep a second login waiting while they cannot be stored", async () => {
    const world = await market();
    const save = vi.spyOn(world.store, "save").mockImplementation(failure);
    give(world.a, world.b, 3);
    await expect(world.joinAs("Bob")).rejects.toThrow("unavailable");
    save.mockRestore();
    expect([world.actorOf(await world.joinAs("Bob")).data, await world.stored()]).toEqual([13, [7, 13]]);
  });

  test("lose nothing to a write that was stored but seemed to fail, while one side logs out", async () => {
    const world = await market();
    const { save } = world.store;
    vi.spyOn(world.store, "save").mockImplementationOnce((writes) => save(writes).then(failure));
    give(world.a, world.b, 3);
    await world.bob.leave();
    world.a.setData(world.a.data + 100);
    await world.step(100);
    expect([await world.stored(), world.a.present]).toEqual([[107, 13], true]);
    expect((await world.store.load(world.b.playerId)).holder).toBeUndefined();
  });

  test("all come to nothing if another process has taken one side, and the others start again from the store", async () => {
    const world = await market();
    const town = world.room();
    await world.store.claim(world.b.playerId, "elsewhere");
    give(world.b, world.a, 3);
    give(world.a, town.saved, 1);
    await expect(world.settled(world.a.save())).rejects.toThrow("none of it counts");
    await world.step(100);
    expect([await world.stored(), world.actorOf(world.ada).data]).toEqual([[10, 10], 10]);
    expect([world.room() === town, world.room().saved.data]).toEqual([false, undefined]);
  });

  test("hold for a guest without a key, whose save() confirms the other's, and who travels only once that is stored", async () => {
    const world = await market({ bobJoins: { guestKey: undefined } });
    give(world.b, world.a, 3);
    await world.settled(world.b.save());
    expect(await world.stored()).toEqual([13, null]);
    const save = vi.spyOn(world.store, "save").mockImplementation(failure);
    give(world.a, world.b, 5);
    await world.step(50);
    void world.room().travel(world.b, { map: "keep" });
    await world.step(200);
    expect(world.room("keep").actors.size).toBe(0);
    save.mockRestore();
    await world.stepUntil(() => world.bob.map.name === "keep");
    expect([await world.stored(), world.actorOf(world.bob).data]).toEqual([[8, null], 12]);
  });

  test.each(["first", "second"])("do not count if the %s is for a player who has left", async (which) => {
    const world = await market();
    await world.bob.leave();
    await world.step(2);
    if (which === "first") give(world.b, world.a, 3);
    else give(world.a, world.b, 3);
    await expect(world.a.save()).rejects.toThrow("undone");
    await world.settled(world.a.save());
    expect([world.a.data, await world.stored()]).toEqual([10, [10, 10]]);
  });

  test("do not count if one of them throws", async () => {
    const world = await market();
    world.a.setData(0);
    expect(() => world.b.setData("x".repeat(70_000))).toThrow("65536 bytes");
    expect([world.a.data, world.b.data]).toEqual([10, 10]);
  });

  test("do not count if one of them is for an NPC", async () => {
    const world = await market();
    expect(() => give(world.a, world.room().spawnNpc({ name: "rat" }), 3)).toThrow("NPC");
    expect(world.a.data).toBe(10);
  });

  test("do not count if the room's data cannot be read", async () => {
    const store = memoryStore();
    const { load } = store;
    store.load = (id) => (id === CHEST ? failure() : load(id));
    class Later extends Game {
      onReady() {}
    }
    const world = await market({ store, room: Later });
    expect(() => give(world.a, world.room().saved, 3)).toThrow("could not be read");
    expect(world.a.data).toBe(10);
  });

  test("are not confirmed by a save() that began before they were undone", async () => {
    const world = await market();
    await world.bob.leave();
    await world.step(2);
    const pay = async (player) => {
      player.setData(player.data - 5);
      await player.save();
    };
    const [paid] = await world.settled(Promise.allSettled([world.a, world.b].map(pay)));
    expect([paid.reason?.message, world.a.data]).toEqual([expect.stringContaining("undone"), 10]);
  });

  test("are undone whole if a hook has run between them", async () => {
    class Armed extends Game {
      onShot = () => this.saved.setData("fired");
    }
    const world = await market({ room: Armed });
    const { a, b } = world;
    a.allowShot("coin", { speed: 100, range: 50, radius: 1, cooldownMs: 0 });
    await world.bob.leave();
    await world.step(2);
    a.setData(7);
    a.shoot("coin", { x: 1, y: 0 });
    expect(world.room().saved.data).toBe("fired");
    b.setData(13);
    expect([a.data, world.room().saved.data]).toEqual([10, undefined]);
  });

  test("are not undone by other code, once they are on their way to the store", async () => {
    const world = await market();
    const { a, b } = world;
    await world.bob.leave();
    await world.step(2);
    queueMicrotask(() => a.setData(7));
    const saving = a.save();
    queueMicrotask(() => b.setData(0));
    await world.settled(saving);
    expect([a.data, await world.stored()]).toEqual([7, [7, 10]]);
  });

  test("are those of one callback, as far as undoing goes", async () => {
    const world = await market();
    const { a, b } = world;
    const room = world.room();
    await world.bob.leave();
    const [stale, earn] = [() => b.setData(0), () => a.setData(a.data + 1)];
    for (const run of [earn, stale, earn]) room.clock.setTimeout(run, 10);
    room.onTick = () => {
      room.onTick = undefined;
      earn();
    };
    await world.step(2);
    await world.settled(Promise.all([earn, stale, earn].map((run) => a.save().then(run))));
    expect(a.data).toBe(15);
  });

  test("do not keep a leaver waiting in a room that never stops trading", async () => {
    const world = await market();
    const { save } = world.store;
    world.store.save = async (writes) => {
      const answer = save(writes);
      give(world.a, world.room().saved, 0.001);
      return answer;
    };
    give(world.b, world.room().saved, 1);
    expect(world.actorOf(await world.joinAs("Bob")).data).toBe(9);
    world.store.save = save;
  });
});

test("a stopping Colyseus waits for its rooms' last writes, since it then leaves the cluster", async () => {
  class Closing extends Game {
    onDispose() {
      super.onDispose();
      this.saved.setData("closed");
    }
  }
  const world = await market({ room: Closing });
  const { leases } = world.host;
  const close = leases.close.bind(leases);
  let afterColyseus;
  leases.close = async () => {
    afterColyseus = await world.storedAs(CHEST);
    return close();
  };
  await world.close();
  expect(afterColyseus).toBe("closed");
});

describe("this.saved", () => {
  test("is there in onReady, by map and channel, after a restart and through a reload", async () => {
    const world = await market();
    give(world.a, world.room().saved, 4);
    await world.reloadMap({ ...maps[0] });
    await world.step(2);
    expect(world.room().saved.data).toBe(4);
    await world.close();
    const again = await market({ store: world.store });
    expect([again.room().atReady, again.room("keep").atReady, again.a.data]).toEqual([4, undefined, 6]);
  });

  test("is kept by instance, and what onDispose sets counts", async () => {
    class House extends Game {
      onDispose() {
        super.onDispose();
        if (this.instance === "Ada's") this.saved.setData({ ...this.saved.data, closed: true });
      }
    }
    const world = await market({ room: House, limits: { instanceSeconds: 1 } });
    const visit = async (instance) => {
      await world.send(world.ada, { map: "keep", instance });
      return world.roomOf(world.ada);
    };
    (await visit("Ada's")).saved.setData({ sofa: 1 });
    expect((await visit("Bob's")).atReady).toBeUndefined();
    await world.step(200);
    expect((await visit("Ada's")).atReady).toEqual({ sofa: 1, closed: true });
  });

  test("is there for a room that opens just after the one that set it first", async () => {
    const world = await market({ limits: { roomSize: 1 } });
    const second = world.room("town", 2);
    give(world.b, second.saved, 4);
    await world.bob.leave();
    const bob = await world.joinAs("Bob");
    expect([world.roomOf(bob) === second, world.roomOf(bob).atReady, world.actorOf(bob).data]).toEqual([
      false,
      4,
      6,
    ]);
  });

  test("is there for the next room, also if it was first set while writes failed", async () => {
    const world = await market();
    const town = world.room();
    const save = vi.spyOn(world.store, "save").mockImplementation(failure);
    town.saved.setData("looted");
    void town.disconnect(4001);
    await world.step(200);
    expect([world.room() === town, world.room().atReady]).toEqual([false, "looted"]);
    save.mockRestore();
    await world.step(100);
    expect([await world.storedAs(CHEST), world.room().actors.size]).toEqual(["looted", 2]);
  });

  test("is there for the next room, also if it is first set at the end of a slow closing", async () => {
    const leaving = barrier();
    class Slow extends Game {
      async onLeave(client) {
        super.onLeave(client);
        await leaving.wait();
      }
      onDispose() {
        this.saved.setData("looted");
        super.onDispose();
      }
    }
    const world = await market({ room: Slow });
    const [town, roomCount] = [world.room(), world.host.rooms.size];
    void town.disconnect(4001);
    await world.stepUntil(() => world.host.rooms.size > roomCount);
    await world.step(5);
    leaving.open();
    await world.step(20);
    expect([world.room() === town, world.room().atReady]).toEqual([false, "looted"]);
  });

  test("is saved for the first time without waiting for a timer", async () => {
    const world = await market();
    const { saved } = world.room();
    saved.setData(1);
    await saved.save();
    expect([await world.storedAs(CHEST), world.logs]).toEqual([1, []]);
  });

  test("stores nothing until it is set, takes 1 MiB, and is deleted by undefined", async () => {
    const world = await market();
    const { saved } = world.room();
    saved.setData(undefined);
    await world.settled(saved.save());
    expect(await world.store.load(CHEST)).toEqual({});
    const largest = "x".repeat(2 ** 20 - 2);
    saved.setData(largest);
    expect(() => saved.setData(`${largest}x`)).toThrow("a room's data may have 1048576 bytes");
    await world.settled(saved.save());
    expect((await world.storedAs(CHEST)) === largest).toBe(true);
    saved.setData(undefined);
    expect(saved.data).toBeUndefined();
    await world.close();
    expect([await world.store.load(CHEST), world.logs]).toEqual([{}, []]);
  });

  test("is fenced: a room whose record another has taken closes, and its successor has the other's", async () => {
    const world = await market();
    const town = world.room();
    await world.store.claim(CHEST, "elsewhere");
    const record = {
      map: "town",
      x: 0,
      y: 0,
      allowance: 0,
      savedAtMs: 1,
      data: "99",
      dataVersion: "00000000000001.0",
    };
    await world.store.save([{ playerId: CHEST, holder: "elsewhere", record, release: true }]);
    town.saved.setData(1);
    await expect(world.settled(town.saved.save())).rejects.toThrow("not confirmed");
    await world.step(100);
    expect([world.room().atReady, world.room().actors.size]).toEqual([99, 2]);
  });

  test("stays with a room that is running, when its channel is opened twice", async () => {
    const world = await market();
    const town = world.room();
    give(world.a, town.saved, 4);
    await world.settled(town.saved.save());
    await expect(world.settled(matchMaker.handleCreateRoom("town", { channel: 1 }))).rejects.toThrow(
      "previous holder",
    );
    give(world.a, town.saved, 1);
    await world.settled(town.saved.save());
    expect(await world.storedAs(CHEST)).toBe(5);
  });

  test("throws, and is never empty, while it cannot be read; a game without it plays on", async () => {
    const store = memoryStore();
    const world = await market({ store });
    world.room().saved.setData(5);
    await world.close();
    const load = vi.spyOn(store, "load").mockImplementation(failure);
    await expect(market({ store })).rejects.toThrow("saved data could not be read: the disk is on fire");
    const plain = await instanceWorld({ store });
    await plain.join();
    expect(() => plain.room().saved.data).toThrow("could not be read");
    await plain.step(2);
    load.mockRestore();
    await plain.step(60);
    expect(plain.room().saved.data).toBe(5);
  });
});

test("a store of a game's own that knows no groups keeps players and rooms, and the log says once what it lacks", async () => {
  const { load, claim, save, close } = memoryStore();
  const store = { load, claim, close, save: (writes) => save(writes.map(({ group: _, ...write }) => write)) };
  const world = await market({ store });
  give(world.a, world.b, 3);
  give(world.a, world.room().saved, 1);
  await world.settled(world.a.save());
  expect([await world.stored(), await world.storedAs(CHEST)]).toEqual([[6, 13], 1]);
  expect(world.logs).toEqual([
    { level: "warn", message: expect.stringContaining("a trade may be stored in part") },
  ]);
});
