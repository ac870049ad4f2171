import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { JWT } from "@colyseus/auth";
import { matchMaker, ServerError } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { describe, expect, onTestFinished, test } from "vitest";
import { JoinErrorCode, LeaveCode } from "../../shared/protocol/messages.js";
import { MapRoom } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { testServer, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { closureOf, everyone, guestId, guestKey, maps, walk } from "./support.js";

const UNAUTHORIZED = { code: JoinErrorCode.Unauthorized };

test("clients cannot create or configure rooms, or choose a position", async () => {
  const server = await testServer({ maps });
  await expect(new Client(server.url).create("town")).rejects.toMatchObject({
    code: JoinErrorCode.Forbidden,
  });
  await expect(server.join({}, "moon")).rejects.toMatchObject({ code: 520 });
  const place = { x: 100, y: 60, cell: { x: 9, y: 9 }, spawn: "far", map: "cave" };
  const forged = { name: "Eve", playerId: guestId(), transfer: { id: "1", fromHolder: "", to: place } };
  const { id } = await server.join({
    ...place,
    ...forged,
    ticket: forged,
    channel: 5,
    host: {},
    maxClients: 1,
    speed: 999,
  });
  expect(everyone(server)).toEqual([{ id, map: "town", x: 20, y: 20 }]);
  expect(server.room().actors.get(id)).toMatchObject({ playerId: undefined, speed: 32 });
  const rooms = await matchMaker.query({});
  expect(rooms.map(({ name, maxClients }) => `${name} ${maxClients}`)).toEqual(["town 4000", "cave 4000"]);
});

test("bad join options are refused with their cause", async () => {
  const server = await testServer({ maps });
  for (const [options, cause] of [
    [[], "must be an object"],
    [{ name: 7 }, "name must be text"],
    [{ name: "x".repeat(49) }, "48 characters at most"],
    [{ name: "a\u0000b" }, "control characters"],
    [{ name: "\ud800" }, "control characters"],
    [{ guestKey: "x".repeat(15) }, "16 to 128"],
    [{ guestKey: "x".repeat(129) }, "16 to 128"],
    [{ guestKey: { length: 20 } }, "guestKey must be text"],
    [{ login: "a/b" }, "login must be"],
    [{ rejoin: "yes" }, "true or false"],
  ]) {
    const refusal = { code: JoinErrorCode.BadOptions, message: expect.stringContaining(cause) };
    await expect(server.join(options)).rejects.toMatchObject(refusal);
  }
  expect(everyone(server)).toEqual([]);
  const names = ["  ", null, " <b>Zoë</b> ", "🦊".repeat(48)];
  const joined = await Promise.all(names.map((name) => server.join({ name })));
  expect(joined.map(({ self }) => self.name)).toEqual(["Guest", "Guest", "<b>Zoë</b>", "🦊".repeat(48)]);
});

test("a guestKey reaches neither the store, the log nor the game, only its hash", async () => {
  const data = tempFolder();
  const seen = [];
  class Game extends MapRoom {
    static onAuth = async (_token, options) => seen.push(options) > 0;
    onEnter = (player, options) => seen.push(player.playerId, options);
  }
  const server = await testServer({ maps, data, room: Game });
  await server.join({ guestKey });
  await server.close();
  const stored = readdirSync(data)
    .map((file) => readFileSync(join(data, file), "latin1"))
    .join();
  expect(stored).toContain(guestId());
  expect(seen).toContain(guestId());
  expect(stored + JSON.stringify([seen, server.logs])).not.toContain(guestKey);
});

describe("accounts", () => {
  function useJwt() {
    JWT.settings.secret = "a secret for this test";
    onTestFinished(() => {
      JWT.settings.secret = undefined;
    });
  }

  test("with a JWT secret a token names the player, and guests are off", async () => {
    useJwt();
    const server = await testServer({ maps });
    const first = await server.join({}, "town", await JWT.sign({ id: 7 }));
    await walk(server, first, 20, 40);
    const second = await server.join({ guestKey }, "cave", await JWT.sign({ sub: "7" }));
    expect((await until(() => first.left)).code).toBe(LeaveCode.Replaced);
    expect(everyone(server)).toEqual([{ id: second.id, map: "town", x: 20, y: 40 }]);
    expect(server.room().clients.get(second.id).auth).toMatchObject({ sub: "7" });
    const expired = await JWT.sign({ id: 7 }, { expiresIn: -10 });
    for (const token of [undefined, "nonsense", expired, await JWT.sign({ name: "no id" })]) {
      await expect(server.join({ guestKey }, "town", token)).rejects.toMatchObject(UNAUTHORIZED);
    }
  });

  test("a world of guests ignores a stray token", async () => {
    const server = await testServer({ maps });
    expect((await server.join({}, "town", "from another game")).self.name).toBe("Guest");
  });

  test("a game's static onAuth names, refuses or fails, and its failure is kept from the client", async () => {
    useJwt();
    class Game extends MapRoom {
      static async onAuth(token, { password }) {
        if (token) return JWT.verify(token);
        if (password === "banned") throw new ServerError(403, "you are banned");
        if (password === "outage") throw new Error("db.internal refused");
        return password === "open sesame" && { id: "ali" };
      }
    }
    const server = await testServer({ maps, room: Game });
    const { id } = await server.join({ password: "open sesame" });
    expect(server.room().actors.get(id).playerId).toBe("account:ali");
    await expect(server.join({ password: "wrong" })).rejects.toMatchObject(UNAUTHORIZED);
    await expect(server.join({}, "town", "nonsense")).rejects.toMatchObject(UNAUTHORIZED);
    await expect(server.join({ password: "banned" })).rejects.toMatchObject({
      code: 403,
      message: "you are banned",
    });
    const hidden = { code: JoinErrorCode.TryAgain, message: expect.not.stringContaining("db.internal") };
    await expect(server.join({ password: "outage" })).rejects.toMatchObject(hidden);
    expect(server.logs.filter(({ level }) => level === "error")).toMatchObject([
      { err: { message: "db.internal refused" } },
    ]);
  });

  test("truestep/client stops trying once onAuth turns it away", async () => {
    let banned = false;
    class Game extends MapRoom {
      static async onAuth(token) {
        if (banned) throw new ServerError(525, "you are banned");
        return { id: token };
      }
    }
    const server = await testServer({ maps, room: Game, realTime: true, limits: { reconnectSeconds: 0 } });
    const player = await server.connect({ token: "ali" });
    banned = true;
    server.room().clients.get(player.id).ref.terminate();
    expect(await closureOf(player)).toMatchObject({ cause: "kicked", message: "you are banned" });
  });

  test("an onAuth that is not static is refused at the start", async () => {
    class Game extends MapRoom {
      onAuth() {}
    }
    await expect(testServer({ maps, room: Game })).rejects.toThrow("make onAuth static");
  });
});

test("map names may have spaces, punctuation and any script", async () => {
  const names = ["old town", "Höhle 洞窟", "50% #1?", "a%20b", "constructor"];
  const server = await testServer({ maps: names.map((name) => openMap(name, 6, 6)), realTime: true });
  const players = await Promise.all(names.map((map) => server.connect({ map })));
  expect(players.map(({ map }) => map.name)).toEqual(names);
  const stock = await server.join({}, names[1]);
  expect(server.room(names[1]).actors.has(stock.id)).toBe(true);
  const [traveller] = players;
  await server.room().travel(server.room().actors.get(traveller.id), { map: names[1] });
  await until(() => traveller.map.name === names[1]);
});

describe("channels", () => {
  test("a rush fills the stated number of channels, and the rest are told that the map is full", async () => {
    const server = await testServer({ maps, limits: { roomSize: 2, maxChannels: 8 } });
    const joins = await Promise.allSettled(Array.from({ length: 19 }, () => server.join()));
    const refusals = joins
      .filter(({ reason }) => reason)
      .map(({ reason }) => `${reason.code} ${reason.message}`);
    expect(refusals).toEqual(Array(3).fill('503 "town" is full'));
    const rooms = [...server.host.rooms].filter(({ map }) => map.name === "town");
    expect(rooms.map(({ channel, zone }) => [channel, zone.actors.size])).toEqual(
      Array.from({ length: 8 }, (_, index) => [index + 1, 2]),
    );
  });

  test("the lowest channel fills first, an empty extra one closes, and the first stays", async () => {
    const server = await testServer({ maps, limits: { roomSize: 1, maxChannels: 3 } });
    const [one, two, three] = [await server.join(), await server.join(), await server.join()];
    await Promise.all([one.room.leave(), two.room.leave()]);
    await until(() => !server.room("town", 2));
    const [first, second] = [await server.join(), await server.join()];
    const occupants = [1, 2, 3].map((channel) => [...server.room("town", channel).actors.keys()]);
    expect(occupants).toEqual([[first.id], [second.id], [three.id]]);
    expect(first.room.roomId).toBe(one.room.roomId);
  });
});

test.each([2 ** 53, "a\ud800", { toString: () => "7" }])(
  "an account whose id %j could be taken for another is refused",
  async (id) => {
    class Game extends MapRoom {
      static onAuth = async () => ({ id });
    }
    const server = await testServer({ maps, room: Game });
    await expect(server.join()).rejects.toMatchObject({ code: 503 });
    expect(server.logs.at(-1).err.message).toContain("onAuth's id");
  },
);
