import { spawnSync } from "node:child_process";
import { matchMaker, Room, Server } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../rooms/base/package-root.js";
import { connect } from "../../src/client/index.js";
import { mountWorld, openSqliteStore } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { stockClient, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { everyone, guestId, guestKey, joinAt, maps, TOWN_PORTAL } from "./support.js";

class Lobby extends Room {
  onCreate({ topic }) {
    this.onMessage("topic", (client) => client.send("topic", topic));
  }
}

async function ownApp(worldMaps) {
  const store = await openSqliteStore(tempFolder());
  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server.define("foyer", Lobby);
  const world = await mountWorld({ maps: worldMaps, store, speed: 64 });
  server.onShutdown(() => world.close());
  await server.listen(0, "127.0.0.1");
  onTestFinished(async () => {
    await server.gracefullyShutdown(false);
    server.removeRoomType("foyer");
    await store.close();
  });
  return { server, world, store, url: `http://127.0.0.1:${transport.server.address().port}` };
}

test("a world needs a Colyseus server first", () => {
  // In a process of its own, since Colyseus never forgets that there has been one.
  const script = `
    import { loadMap, mountWorld } from "truestep";
    await mountWorld({ maps: [loadMap("maps/town.tmx")], store: {} });`;
  const args = ["--input-type=module", "--eval", script];
  const { stderr } = spawnSync(process.execPath, args, { cwd: packagePath(), encoding: "utf8" });
  expect(stderr).toContain("create the Colyseus Server before");
});

test("a world runs beside a game's other rooms, and the app's shutdown saves its players", async () => {
  const { server, world, store, url } = await ownApp(maps);
  const lobby = await new Client(url).create("foyer", { topic: "dragons" });
  lobby.send("topic");
  expect(await new Promise((resolve) => lobby.onMessage("topic", resolve))).toBe("dragons");
  expect((await new Client(url).joinById(lobby.roomId)).name).toBe("foyer");
  await expect(new Client(url).create("town")).rejects.toMatchObject({ code: 403 });

  const player = await connect({ url, map: "town", guestKey, reconnectMs: 0 });
  player.moveTo(TOWN_PORTAL);
  await until(() => player.map.name === "cave");
  player.moveTo({ x: 84, y: 84 });
  await until(() => everyone(world)[0].x === 84);
  await server.gracefullyShutdown(false);
  const { record, holder } = await store.load(guestId());
  expect(record).toMatchObject({ map: "cave", x: 84, y: 84 });
  expect(holder).toBeUndefined();
});

test("through Colyseus's own route, a map whose name is not ASCII can be joined and resumed", async () => {
  const { url } = await ownApp([openMap("Höhle 洞窟", 6, 6)]);
  const client = await joinAt(url, "Höhle 洞窟");
  client.cut();
  const resumed = await stockClient(await new Client(url).reconnect(client.room.reconnectionToken));
  expect(resumed.id).toBe(client.id);
});

test("a world that is closed before its server lets nobody in", async () => {
  const { world, url } = await ownApp(maps);
  await world.close();
  const ticket = { name: "Eve", playerId: guestId(), options: {} };
  await expect(joinAt(url, "town", { ticket })).rejects.toThrow("the server is stopping");
  await expect(new Client(url).create("town", { ticket })).rejects.toThrow("the server is stopping");
});

test("the app can use a map's name once its world is closed", async () => {
  const { world, url } = await ownApp([openMap("plaza", 6, 6)]);
  await world.close();
  class Plaza extends Room {}
  matchMaker.defineRoomType("plaza", Plaza);
  const { roomId } = await new Client(url).create("plaza");
  expect(matchMaker.getLocalRoomById(roomId)).toBeInstanceOf(Plaza);
});
