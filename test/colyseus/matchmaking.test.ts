import { defineRoom, matchMaker, Room } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { expect, test } from "vitest";
import { MapRoom, reserveSeat } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { stockClient, until } from "../support/server.js";
import { openWorld } from "../support/world.js";
import { guestId, guestKey } from "../world/support.js";
import { maps, ownApp } from "./support.js";

class Arena extends Room {}
const CLASH = 'the map "field" and the app\'s room Arena have the same name';

test("a map named like one of the app's rooms is refused, and the room stays", async () => {
  await expect(ownApp({ rooms: { field: defineRoom(Arena) } })).rejects.toThrow(CLASH);
  expect(matchMaker.getRoomClass("field")).toBe(Arena);
});

test("a room named like a map is refused, and the map stays", async () => {
  const app = await ownApp();
  expect(() => app.server.define("field", Arena)).toThrow(CLASH);
  expect((await app.connect()).map.name).toBe("field");
});

test("a lobby gets its client a seat, which either client library can take", async () => {
  class Lobby extends Room {
    messages = { play: (_client, options) => reserveSeat("field", options) };
  }
  const app = await ownApp({ rooms: { foyer: defineRoom(Lobby) } });
  const lobby = await new Client(app.url).joinOrCreate("foyer");
  const ada = await app.connect({ seat: await lobby.request("play", { name: "Ada", guestKey }) });
  expect(app.actorOf(ada)).toMatchObject({ playerId: guestId(), entity: { name: "Ada" } });

  const seat = await lobby.request("play", { name: "Eve", ticket: { name: "Ada", playerId: guestId() } });
  const eve = await stockClient(await new Client(app.url).consumeSeatReservation(seat));
  expect(app.actorOf(eve)).toMatchObject({ playerId: undefined, entity: { name: "Eve" } });
  await until(() => ada.others.has(eve.id));
  await expect(lobby.request("play", { name: "n".repeat(49) })).rejects.toMatchObject({ code: 400 });
  await expect(reserveSeat("foyer")).rejects.toThrow('there is no map named "foyer"');
});

test("a seat is for the account that the lobby vouches for, and where that player is", async () => {
  class Members extends MapRoom {
    static onAuth = async (token) => token === "ada's token" && { id: "ada" };
  }
  const world = await openWorld({ maps: [...maps, openMap("cave", 9, 9)], room: Members, accounts: true });
  await expect(reserveSeat("field")).rejects.toMatchObject({ code: 401 });
  await expect(reserveSeat("moon")).rejects.toThrow('there is no map named "moon"');
  const seat = await reserveSeat("cave", {}, { id: "ada", rank: 3 });
  const ada = await world.join({ seat, token: "ada's token" });
  expect(world.actorOf(ada)).toMatchObject({ playerId: "account:ada", client: { auth: { rank: 3 } } });
  expect((await reserveSeat("field", {}, { id: "ada" })).name).toBe("cave");
});

test("a player who came by a seat can join again while the server still has their old session", async () => {
  const world = await openWorld({ maps });
  const ada = await world.join({ seat: await reserveSeat("field", { guestKey }), guestKey });
  const firstId = ada.id;
  ada.room.reconnectionToken = `${ada.room.roomId}:spoilt`;
  world.cut(ada);
  await world.step(40);
  expect(ada.status).toBe("connected");
  expect([...world.room().actors.keys()]).toEqual([ada.id]);
  expect(ada.id).not.toBe(firstId);
});

test.each([
  ["a guest with a key", "closed", { guestKey }, undefined],
  ["an account", "closed", {}, { id: 0 }],
  ["a guest without a key", "connected", {}, undefined],
])(
  "with only a seat, %s is %s after losing the session, and never someone else",
  async (_, status, options, auth) => {
    const world = await openWorld({ maps });
    const ada = await world.join({ seat: await reserveSeat("field", options, auth) });
    const messages = [];
    ada.on("close", ({ message }) => messages.push(message));
    ada.room.reconnectionToken = `${ada.room.roomId}:spoilt`;
    world.cut(ada);
    await world.step(40);
    expect(ada.status).toBe(status);
    expect(messages).toEqual(status === "closed" ? [expect.stringContaining("guestKey or token")] : []);
  },
);

test("matchMaker's own ways to a map's seat or room are refused at once, and name what to use", async () => {
  const world = await openWorld({ maps });
  const { roomId } = world.room();
  for (const attempt of [
    () => matchMaker.joinOrCreate("field"),
    () => matchMaker.join("field"),
    () => matchMaker.create("field"),
    () => matchMaker.joinById(roomId),
    () => matchMaker.createRoom("field", {}),
  ])
    await expect(attempt()).rejects.toMatchObject({
      code: 403,
      message: expect.stringContaining("reserveSeat()"),
    });
  expect(await matchMaker.query({})).toMatchObject([{ roomId, clients: 0 }]);
  expect(world.host.rooms.size).toBe(1);
});

test("a seat that nobody took does not hold up the app's shutdown", async () => {
  const app = await ownApp();
  await app.connect({ reconnectMs: 0 });
  const { roomId } = await reserveSeat("field");
  const room = matchMaker.getLocalRoomById(roomId);
  room.seatReservationTimeout = 3600;
  await reserveSeat("field");
  await app.server.gracefullyShutdown(false);
  expect(matchMaker.getLocalRoomById(roomId)).toBeUndefined();
});
