import { readdirSync, readFileSync } from "node:fs";
import { matchMaker, Room } from "@colyseus/core";
import { RedisDriver } from "@colyseus/redis-driver";
import { RedisPresence } from "@colyseus/redis-presence";
import { Root } from "@colyseus/schema";
import { WebSocketClient } from "@colyseus/ws-transport";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../rooms/base/package-root.js";
import { checkPrivateMembers } from "../../rooms/colyseus/check-members.js";
import { PRIVATE_MEMBERS } from "../../rooms/colyseus/private-members.js";
import { testServer } from "../support/server.js";
import { maps, ownApp } from "./support.js";

/** Node's own. The socket's have a fallback, and only the simulated clock uses the timer's. */
const NODE_MEMBERS = ["_handle", "_write", "_writev", "_final", "_destroy", "_onTimeout", "_idleTimeout"];

const versionOf = (name) =>
  JSON.parse(readFileSync(packagePath("node_modules", name, "package.json"))).version;

function without(object, name) {
  const descriptor = Object.getOwnPropertyDescriptor(object, name);
  const restore = () => Object.defineProperty(object, name, descriptor);
  delete object[name];
  onTestFinished(restore);
  return restore;
}

test("without Room.prototype._onMessage, startServer rejects with its name and the versions", async () => {
  const restore = without(Room.prototype, "_onMessage");
  const { message } = await testServer({ maps }).catch((error) => error);
  expect(message).toContain(`@colyseus/core ${versionOf("@colyseus/core")} lacks Room._onMessage.`);
  for (const name of ["@colyseus/schema", "ws"]) expect(message).toContain(`${name} ${versionOf(name)}`);
  restore();
  await (await testServer({ maps })).join();
});

test.each([
  ["Room._reserveSeat", Room.prototype],
  ["Root.remove", Root.prototype],
  ["WebSocketClient.raw", WebSocketClient.prototype],
])("without %s, mountWorld rejects with its name", async (member, prototype) => {
  without(prototype, member.split(".")[1]);
  await expect(ownApp()).rejects.toThrow(new RegExp(`lacks .*${member}`));
});

test("the members of Redis's presence and driver are checked when those are in use", async () => {
  const [presence, driver] = [RedisPresence, RedisDriver].map(
    (Class) => new (class Own extends Class {})(new Redis({ lazyConnect: true })),
  );
  await matchMaker.setup(presence, driver);
  onTestFinished(async () => {
    await matchMaker.setup();
    await matchMaker.gracefullyShutdown();
  });
  checkPrivateMembers();
  delete presence.pub;
  delete driver._client;
  expect(checkPrivateMembers).toThrow(
    /redis-driver [\d.]+ lacks RedisDriver._client; .* lacks RedisPresence.pub/,
  );
});

test("the source uses no member with a leading underscore or dollar that the table lacks", () => {
  const listed = Object.values(PRIVATE_MEMBERS).flatMap(({ members }) => Object.keys(members));
  const known = new Set([...listed.flatMap((name) => name.split(".")), ...NODE_MEMBERS]);
  const used = ["rooms", "src"].flatMap((layer) =>
    readdirSync(packagePath(layer), { recursive: true })
      // The map readers know no Colyseus, and LDtk's files have such keys of their own.
      .filter((file) => file.endsWith(".ts") && !file.startsWith("maps"))
      .flatMap((file) =>
        (
          readFileSync(packagePath(layer, file), "utf8").match(
            /(?<=[."])__?[a-z]\w*[a-z]\b|(?<=\[)\$[a-z]\w+(?=\])/g,
          ) ?? []
        ).map((name) => ({ file, name })),
      ),
  );
  expect(used.length).toBeGreaterThan(30);
  expect(used.filter(({ name }) => !known.has(name))).toEqual([]);
});
