import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, CloseCode } from "@colyseus/sdk";
import { expect, onTestFinished, test } from "vitest";
import { launchServer } from "../../loadtest/bots/server-process.js";
import { packagePath } from "../../rooms/base/package-root.js";
import { connect } from "../../src/client/index.js";
import { complaintsOf } from "../support/cli.js";
import { nextEvent } from "../support/player-waits.js";
import { stockClient, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { guestKey } from "../world/support.js";

const ROOMS = `
import { Room } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { MapRoom } from "truestep";

export class Field extends MapRoom {
  reloads = 0;
  messages = {
    report: () => ({
      edition: "edition 1",
      reloads: this.reloads,
      engines: this.engine.host.rooms.size,
      entities: [...this.state.entities.values()].map(({ name }) => name).sort(),
    }),
    where: (client) => this.actors.get(client.sessionId).position,
  };
  onReady() {
    this.spawnNpc({ name: "Guard" });
    console.log("a room opened");
  }
  onCacheRoom() {
    return this.reloads;
  }
  onRestoreRoom(reloads) {
    this.reloads = reloads + 1;
  }
}

export class Counter extends Room {
  autoDispose = false;
  state = new (schema({ count: t.uint8().default(0) }))();
  messages = { count: () => ++this.state.count };
}
`;

const appWith = (mounting) => `
import { defineRoom, defineServer } from "@colyseus/core";
import { loadMap, mountWorld, openSqliteStore } from "truestep";
import { Counter, Field } from "./rooms.js";

async function mount() {
  const store = await openSqliteStore("data");
  const world = await mountWorld({ maps: [loadMap("field.txt")], room: Field, store });
  server.onShutdown(() => world.close().then(() => store.close()));
}
const options = { rooms: { counter: defineRoom(Counter) }, devMode: true, greet: false };
${mounting}
`;
const AT_TOP_LEVEL = "export const server = defineServer(options);\nawait mount();";
const BEFORE_LISTEN = "export const server = defineServer({ ...options, beforeListen: mount });";

const PLAIN = `
import { server } from "./app.js";
await server.listen(Number(process.argv[2]), "127.0.0.1");
console.log("listening on http://127.0.0.1:" + server.transport.server.address().port);
`;

const VITE = `
import { colyseus } from "colyseus/vite";
import { createServer } from "vite";
const vite = await createServer({
  plugins: [colyseus({ serverEntry: "/app.js" })],
  server: { host: "127.0.0.1", port: 0 },
  cacheDir: "cache",
  optimizeDeps: { noDiscovery: true },
});
await vite.listen();
console.log("listening on http://127.0.0.1:" + vite.httpServer.address().port);
`;

/** A game's folder, with this Truestep installed in it. */
function gameFolder(mounting, main) {
  const folder = tempFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(packagePath(), join(folder, "node_modules/truestep"), "junction");
  for (const name of ["@colyseus", "colyseus", "vite"])
    symlinkSync(packagePath("node_modules", name), join(folder, "node_modules", name), "junction");
  const files = {
    "package.json": '{"type": "module"}',
    "field.txt": "S.........\n".padEnd(44, "..........\n"),
    "rooms.js": ROOMS,
    "app.js": appWith(mounting),
    "main.js": main,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return {
    async start(port = "0") {
      const server = launchServer("main.js", [port], { cwd: folder });
      onTestFinished(() => server.stop("SIGKILL"));
      const url = await server.listening;
      // Vite listens before it has loaded the app.
      if (main === VITE) await until(() => server.output.stdout.includes("Server ready"), 30_000);
      return { ...server, url };
    },
    edit(edition) {
      const file = join(folder, "rooms.js");
      const text = readFileSync(file, "utf8").replace(/edition \d/, `edition ${edition}`);
      // Emptying the file first would be a change of its own, for which Vite may reload too.
      writeFileSync(file, text, { flag: "r+" });
    },
  };
}

const timesPrinted = ({ output }, text) => output.stdout.split(text).length - 1;

/** One guest with a key and one without. */
async function twoPlayers(url) {
  const players = [
    await connect({ url, map: "field", name: "Ada", guestKey }),
    await connect({ url, map: "field", name: "Bob" }),
  ];
  onTestFinished(() => Promise.all(players.map((player) => player.leave())));
  return players;
}

async function walkAll(players, spot) {
  for (const player of players) player.moveTo(spot);
  for (const player of players)
    await expect.poll(() => player.room.request("where"), { timeout: 15_000 }).toEqual(spot);
}

/** Has the players walk somewhere, reloads the server, and expects them to be there in the edited game. */
async function expectPlaysOn(players, edition, reload) {
  const spot = { x: 4 + 8 * edition, y: 12 };
  await walkAll(players, spot);
  const ids = players.map(({ id }) => id);
  await reload();
  await until(() => players.every(({ id, status }) => status === "connected" && !ids.includes(id)), 30_000);
  for (const player of players) {
    expect(player.position).toEqual(spot);
    expect(await player.room.request("where")).toEqual(spot);
  }
  const report = await players[0].room.request("report");
  expect(report).toMatchObject({
    edition: `edition ${edition}`,
    engines: 1,
    entities: ["Ada", "Bob", "Guard"],
  });
  expect(report.reloads).toBeGreaterThanOrEqual(edition - 1);
}

async function count(url) {
  const room = await new Client(url).joinOrCreate("counter");
  return room.request("count").finally(() => room.leave());
}

test("in devMode, players go on at the same spot after each restart, and other rooms are restored", async () => {
  const game = gameFolder(AT_TOP_LEVEL, PLAIN);
  let server = await game.start();
  const players = await twoPlayers(server.url);
  expect(await count(server.url)).toBe(1);
  for (const edition of [2, 3]) {
    await expectPlaysOn(players, edition, async () => {
      game.edit(edition);
      expect(await server.stop()).toMatchObject({ code: 0 });
      server = await game.start(new URL(server.url).port);
    });
    expect(timesPrinted(server, "a room opened")).toBe(1);
    expect(await count(server.url)).toBe(edition);
  }
  const client = await stockClient(await new Client(server.url).joinOrCreate("field"));
  expect(await server.stop()).toMatchObject({ code: 0 });
  await until(() => client.left);
  expect(client.left.code).toBe(CloseCode.SERVER_SHUTDOWN);
});

test("on the Vite dev server, an edit takes effect with everyone at the same spot", async () => {
  const game = gameFolder(AT_TOP_LEVEL, VITE);
  const server = await game.start();
  const editAndWait = (edition) => {
    const before = timesPrinted(server, "Server code reloaded");
    game.edit(edition);
    return until(() => timesPrinted(server, "Server code reloaded") > before);
  };
  // With nobody there to join, the map still opens.
  await editAndWait(0);
  expect(timesPrinted(server, "a room opened")).toBe(2);

  const players = await twoPlayers(server.url);
  expect(await count(server.url)).toBe(1);
  for (const edition of [2, 3]) {
    await expectPlaysOn(players, edition, () => editAndWait(edition));
    expect(await count(server.url)).toBe(edition);
  }
  expect(complaintsOf(server)).toBe("");
  await server.stop();
});

test("a world that Vite cannot reload opens again, and says how to make it reload", async () => {
  const game = gameFolder(BEFORE_LISTEN, VITE);
  const server = await game.start();
  const [player] = await twoPlayers(server.url);
  game.edit(2);
  await nextEvent(player, "status", (status) => status === "reconnecting");
  await until(() => player.status === "connected");
  expect(await player.room.request("report")).toMatchObject({ edition: "edition 1", engines: 1 });
  await until(() =>
    (server.output.stdout + server.output.stderr).includes("call mountWorld at the top level"),
  );
});
