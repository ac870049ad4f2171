import { Client } from "@colyseus/sdk";
import { describe, expect, test, vi } from "vitest";
import { systemClock } from "../../rooms/base/system-clock.js";
import { JoinErrorCode, LeaveCode } from "../../shared/protocol/messages.js";
import { MapRoom } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { testServer, until } from "../support/server.js";
import {
  barrier,
  CAVE_LANDING,
  drop,
  everyone,
  failure,
  guestKey,
  maps,
  offeredSeat,
  reserve,
  resume,
  TOWN_PORTAL,
  takeSeat,
  troubledStore,
  walk,
} from "./support.js";

vi.spyOn(console, "warn").mockImplementation(() => {});

const travel = (server, { id }, to, from = "town") =>
  server.room(from).travel(server.room(from).actors.get(id), to);

async function throughPortal(server, client) {
  client.move(TOWN_PORTAL.x, TOWN_PORTAL.y);
  return takeSeat(server, await offeredSeat(server, client));
}

async function expectFreeInTown(server, client) {
  // Requests sent before the client has heard of being held are void.
  await server.step();
  await walk(server, client, 20, 36);
  expect(everyone(server)).toContainEqual({ id: client.id, map: "town", x: 20, y: 36 });
}

test.each([
  ["with", { guestKey }],
  ["without", {}],
])("a portal takes a guest %s a key to exactly one other map", async (_, options) => {
  const hooks = [];
  class Game extends MapRoom {
    onEnter = (player, { hat }) => hooks.push(`${player.entity.name} in a ${hat} enters ${this.map.name}`);
    onExit = () => hooks.push(`exits ${this.map.name}`);
  }
  const server = await testServer({ maps, room: Game });
  const inTown = await server.join({ ...options, name: "Ada", hat: "fez" });
  const inCave = await throughPortal(server, inTown);
  expect(everyone(server)).toEqual([{ id: inCave.id, map: "cave", ...CAVE_LANDING }]);
  expect((await until(() => inTown.left)).code).toBe(LeaveCode.Transferred);
  expect(hooks).toEqual(["Ada in a fez enters town", "exits town", "Ada in a fez enters cave"]);
});

test("arriving on a portal does not bounce, and stepping off and on again takes it", async () => {
  const server = await testServer({ maps });
  const client = await throughPortal(server, await server.join());
  await walk(server, client, CAVE_LANDING.x + 2, CAVE_LANDING.y);
  await walk(server, client, CAVE_LANDING.x + 10, CAVE_LANDING.y);
  expect(client.messages).toEqual([]);
  client.move(CAVE_LANDING.x, CAVE_LANDING.y);
  await takeSeat(server, await offeredSeat(server, client));
  expect(everyone(server)).toMatchObject([{ map: "town", x: 20, y: 52 }]);
});

test("room.travel goes to a cell, a named spawn, or a spawn in place of a cell that is not free", async () => {
  const spawns = [{ name: "Well", x: 5, y: 5 }];
  const { grid } = openMap("cave", 40, 12);
  grid.setBlocked(30, 5, true);
  const server = await testServer({ maps: [maps[0], { ...maps[1], grid, spawns }] });
  for (const [to, x] of [
    [{ cell: { x: 1, y: 5 } }, 12],
    [{ spawn: "well" }, 44],
    [{ cell: { x: 30, y: 5 } }, 44],
  ]) {
    const client = await server.join();
    const travelled = travel(server, client, { map: "cave", ...to });
    const { self } = await takeSeat(server, await offeredSeat(server, client));
    expect([await travelled, self.toX, self.toY]).toEqual([true, x, 44]);
  }
  const client = await server.join();
  expect(() => travel(server, client, { map: "moon" })).toThrow('no map named "moon"');
});

test.each([
  ["returns false", () => false],
  ["throws", () => JSON.parse("{")],
  ["is async", async () => false],
])("a player stays when onPortal %s", async (_, onPortal) => {
  class Game extends MapRoom {
    onPortal = onPortal;
  }
  const server = await testServer({ maps, room: Game });
  const client = await server.join();
  await walk(server, client, 44, 20);
  expect(everyone(server)).toMatchObject([{ map: "town", x: 44 }]);
  expect(client.messages).toEqual([]);
});

test("a player who ignores the offer is sent away, and the old seat is no teleport later", async () => {
  // The test decides when a transfer's time is up, so that a busy machine does not.
  let timeOut;
  const after = (delayMs, run, options) => {
    if (delayMs === 13_000) timeOut = run;
    return systemClock.after(delayMs, run, options);
  };
  const server = await testServer({
    maps,
    limits: { transferSeconds: 13 },
    clock: { ...systemClock, after },
  });
  const client = await server.join({ guestKey });
  const travelled = travel(server, client, { map: "cave" });
  const oldSeat = await offeredSeat(server, client);
  timeOut();
  expect([await travelled, (await until(() => client.left)).code]).toEqual([true, LeaveCode.Transferred]);
  const again = await server.join({ guestKey });
  // Not even during another transfer, which may be to a place that the player likes less.
  void travel(server, again, { map: "town" }, "cave");
  await expect(takeSeat(server, oldSeat)).rejects.toThrow("called off");
  expect(everyone(server)).toMatchObject([{ id: again.id, map: "cave" }]);
});

describe("a player stays where they were, free to walk", () => {
  test("when the other map is full", async () => {
    const server = await testServer({ maps, limits: { roomSize: 1, maxChannels: 1 } });
    await server.join({}, "cave");
    const client = await server.join({ guestKey });
    expect(await travel(server, client, { map: "cave" })).toBe(false);
    await expectFreeInTown(server, client);
  });

  test("when the store is failing", async () => {
    const { store, before } = await troubledStore();
    const server = await testServer({ maps, store });
    const client = await server.join({ guestKey });
    // Behind a slow write, a travel does not wait to see its own fail.
    await server.host.leases.saver.flush();
    before.save = failure;
    expect(await travel(server, client, { map: "cave" })).toBe(false);
    before.save = undefined;
    await expectFreeInTown(server, client);
  });
});

test("a seat works once", async () => {
  const server = await testServer({ maps });
  const client = await server.join();
  void travel(server, client, { map: "cave" });
  const seat = await offeredSeat(server, client);
  await takeSeat(server, seat);
  await expect(takeSeat(server, seat)).rejects.toMatchObject({ code: 524 });
  expect(everyone(server)).toHaveLength(1);
});

test("an offer made during a drop is delivered on reconnection", async () => {
  const server = await testServer({ maps });
  const client = await server.join();
  await drop(server, client);
  const travelled = travel(server, client, { map: "cave" });
  await takeSeat(server, await offeredSeat(server, await resume(server, client)));
  expect(await travelled).toBe(true);
});

test("joining another map by name or by room id leads to where the player is", async () => {
  const { store, before } = await troubledStore();
  const server = await testServer({ maps, store });
  const client = await server.join({ guestKey });
  client.move(TOWN_PORTAL.x, TOWN_PORTAL.y);
  const seat = await offeredSeat(server, client);
  // The store still says "town" when the player asks.
  const saves = barrier();
  before.save = saves.wait;
  await takeSeat(server, seat);
  const again = await server.join({ guestKey }, "town");
  saves.open();
  expect(everyone(server)).toEqual([{ id: again.id, map: "cave", ...CAVE_LANDING }]);
  await again.room.leave();
  const byId = await new Client(server.url).joinById(server.room("town").roomId, { guestKey });
  expect(everyone(server)).toEqual([{ id: byId.sessionId, map: "cave", ...CAVE_LANDING }]);
});

test("a seat reserved before travelling is no way back", async () => {
  const server = await testServer({ maps });
  const client = await server.join({ guestKey });
  const townSeat = await reserve(server, "town", { guestKey });
  await throughPortal(server, client);
  await expect(takeSeat(server, townSeat)).rejects.toMatchObject({ code: JoinErrorCode.TryAgain });
  await server.join({ guestKey });
  expect(everyone(server)).toMatchObject([{ map: "cave", ...CAVE_LANDING }]);
});

test("new players begin only on entries, and known ones return to any map", async () => {
  const server = await testServer({ maps: [...maps, openMap("port", 5, 5)], entries: ["town", "port"] });
  expect((await server.join({}, "port")).room.name).toBe("port");
  expect((await server.join({}, "cave")).room.name).toBe("town");
  expect((await new Client(server.url).joinById(server.room("cave").roomId)).name).toBe("town");
  const inCave = await throughPortal(server, await server.join({ guestKey }, "cave"));
  await inCave.room.leave();
  expect((await server.join({ guestKey })).room.name).toBe("cave");
});

describe("truestep/client", () => {
  test("follows a portal, and forgets the click that led there", async () => {
    const server = await testServer({ maps, realTime: true, speed: 64 });
    const player = await server.connect({ guestKey });
    const statuses = [];
    player.on("status", (status) => statuses.push(status));
    player.moveTo(TOWN_PORTAL);
    await until(() => player.map.name === "cave");
    const { tick } = server.room("cave");
    await until(() => server.room("cave").tick > tick + 4);
    expect(everyone(server)).toEqual([{ id: player.id, map: "cave", ...CAVE_LANDING }]);
    expect(player.position).toEqual(CAVE_LANDING);
    expect(statuses.slice(-2)).toEqual(["travelling", "connected"]);
  });

  test("carries held keys over", async () => {
    const server = await testServer({ maps, realTime: true, speed: 64 });
    const player = await server.connect();
    player.steer({ x: 1, y: 0 });
    await until(() => everyone(server)[0]?.map === "cave" && everyone(server)[0].x > CAVE_LANDING.x + 24);
    expect(everyone(server)).toMatchObject([{ id: player.id, y: CAVE_LANDING.y }]);
  });

  test("resumes on the new map when cut off on arrival, also as a guest without a key", async () => {
    let cut = false;
    class Game extends MapRoom {
      onEnter(player) {
        if (this.map.name !== "cave" || cut) return;
        const socket = this.clients.get(player.id).ref;
        cut = true;
        // The first message confirms the join. The second asks for the map.
        socket.once("message", () => setImmediate(() => socket.terminate()));
      }
    }
    const server = await testServer({ maps, room: Game, realTime: true, entries: ["town"] });
    const player = await server.connect();
    await travel(server, player, { map: "cave", cell: { x: 9, y: 9 } });
    await until(() => player.map.name === "cave" && player.status === "connected");
    expect(everyone(server)).toEqual([{ id: player.id, map: "cave", x: 76, y: 76 }]);
  });

  test("is sent on by a game that calls travel from onEnter", async () => {
    class Game extends MapRoom {
      onEnter(player) {
        if (this.map.name === "town") void this.travel(player, { map: "cave" });
      }
    }
    const server = await testServer({ maps, room: Game, realTime: true });
    const player = await server.connect({ guestKey });
    await until(() => player.map.name === "cave");
    expect(everyone(server)).toMatchObject([{ id: player.id, map: "cave" }]);
  });
});
