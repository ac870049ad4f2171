import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { launchServer } from "../../../loadtest/bots/server-process.js";
import { packagePath } from "../../../rooms/base/package-root.js";
import { GAME_TSC_FLAGS } from "../../support/doc-examples.js";
import { runTsc } from "../../support/tsc.js";
import { expectOneColyseus, npm, run } from "./commands.js";

const MY_ROOM = `
import { schema, t } from "@colyseus/schema";
import { type Client, Room, ServerError } from "colyseus";

export class MyRoom extends Room {
  override maxClients = 2;
  override state = new (schema({ topic: t.string(), steps: t.uint32().default(0), scores: t.map("uint8") }))();
  override messages = {
    score: (client: Client, points: number) => void this.state.scores.set(client.userData, points),
    buy: () => Promise.reject(new ServerError(402, "not enough gold")),
  };
  override onCreate({ topic }: { topic: string }) {
    this.state.topic = topic;
    this.setTimestep(() => this.state.steps++, 20);
  }
  override onJoin(client: Client, { name }: { name: string }) {
    client.userData = name;
  }
}
`;

const APP_CONFIG = `
import { Encoder } from "@colyseus/schema";
import { defineRoom, defineServer, LobbyRoom, matchMaker, monitor } from "colyseus";
import { MyRoom } from "./rooms/MyRoom.js";

const server = defineServer({
  greet: false,
  rooms: { lobby: defineRoom(LobbyRoom), my_room: defineRoom(MyRoom).enableRealtimeListing() },
  express(app) {
    app.use("/monitor", monitor());
    app.get("/buffer", (_request, response) => void response.json(Encoder.BUFFER_SIZE));
    app.get("/seat", async (_request, response) => void response.json(await matchMaker.create("my_room", { topic: "a seat" })));
  },
});
export default server;
`;

/** What the game adds to its app.config.ts. */
const MOUNTING = `
import { loadMaps, mountWorld, openSqliteStore, reserveSeat } from "truestep";

class Gateway extends LobbyRoom {
  override onCreate(options: unknown) {
    this.onMessage("play", (_client, name: string) => reserveSeat("town", { name }));
    return super.onCreate(options);
  }
}
server.define("lobby", Gateway);
const store = await openSqliteStore("data");
const world = await mountWorld({ maps: loadMaps(["node_modules/truestep/maps"]), store });
server.onShutdown(() => world.close().then(() => store.close()));
`;

const INDEX = `
import type { AddressInfo } from "node:net";
import server from "./app.config.js";

await server.listen(0, "127.0.0.1");
console.log("listening on http://127.0.0.1:" + (server.transport.server!.address() as AddressInfo).port);
`;

/** Uses the app's own rooms, and prints what it saw. */
const VISITOR = `
import { Client } from "@colyseus/sdk";

const url = process.argv[2];
const client = new Client(url);
const get = async (path) => (await fetch(url + path)).json();
const until = async (holds) => {
  for (let left = 3000; !holds(); left--) {
    if (left === 0) throw new Error("waited in vain for " + holds);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
};
const seen = {};

const lobby = await client.joinOrCreate("lobby", { filter: { name: "my_room" } });
lobby.onMessage("*", () => {});
lobby.onMessage("+", ([, { name }]) => (seen.listed = name));
const ada = await client.create("my_room", { topic: "dragons", name: "Ada" });
await until(() => seen.listed);
const bob = await client.joinOrCreate("my_room", { name: "Bob" });
seen.together = ada.roomId === bob.roomId;
seen.full = await client.joinById(ada.roomId).catch(({ code }) => code);
seen.unknown = await client.joinOrCreate("nowhere").catch(({ code }) => code);
seen.refused = await ada.request("buy").catch(({ code }) => code);
ada.send("score", 7);
await until(() => bob.state.scores?.size > 0 && bob.state.steps > 5);
seen.state = { topic: bob.state.topic, scores: bob.state.scores.toJSON() };
ada.send("no such type");
seen.closed = await new Promise((resolve) => ada.onLeave(resolve));
const seated = await client.consumeSeatReservation(await get("/seat"));
await until(() => seated.state.topic);
seen.seated = seated.state.topic;
seen.stateSize = (await get("/monitor/api/room?roomId=" + seated.roomId)).stateSize > 0;
seen.buffer = await get("/buffer");
await Promise.all([lobby, bob, seated].map((room) => room.leave()));
console.log(JSON.stringify(seen));
`;

const PLAYER = `
import { Client } from "@colyseus/sdk";
import { connect } from "truestep/client";

const url = process.argv[2];
const lobby = await new Client(url).joinOrCreate("lobby");
lobby.onMessage("*", () => {});
const player = await connect({ url, seat: await lobby.request("play", "Ada") });
const start = player.position;
player.moveTo({ x: start.x + 16, y: start.y });
await new Promise((resolve) => player.on("arrive", resolve));
await new Promise((resolve) => setTimeout(resolve, 500));
console.log(player.entity.name, player.map.name, player.debug.serverPosition.x !== start.x);
await Promise.all([player.leave(), lobby.leave()]);
`;

/**
 * Makes an app laid out as Colyseus's template with the docs' install line, and uses its rooms. Then it
 * mounts a world from `source`, and the rooms have to behave as before.
 */
export async function mountInTemplateApp(folder: string, source: string): Promise<void> {
  const write = (files: Record<string, string>): void => {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
  };
  write({
    "package.json": '{"type": "module", "private": true}',
    "src/rooms/MyRoom.ts": MY_ROOM,
    "src/app.config.ts": APP_CONFIG,
    "src/index.ts": INDEX,
    "visitor.js": VISITOR,
    "player.js": PLAYER,
  });
  const [, packages] =
    /^npm install (.+)$/m.exec(readFileSync(packagePath("docs/colyseus.md"), "utf8")) ?? [];
  npm(folder, "install", ...packages.trim().split(" "));
  npm(folder, "install", "--save-dev", "@types/node@20", "@types/express@5");
  const [alone] = await serve(folder, ["visitor.js"]);
  assert.deepEqual(JSON.parse(alone), {
    listed: "my_room",
    together: true,
    full: 522,
    unknown: 520,
    refused: 402,
    state: { topic: "dragons", scores: { Ada: 7 } },
    closed: 4002,
    seated: "a seat",
    stateSize: true,
    buffer: 16 * 1024,
  });

  npm(folder, "install", source);
  expectOneColyseus(folder);
  write({ "src/app.config.ts": APP_CONFIG + MOUNTING });
  const [played, besideWorld] = await serve(folder, ["player.js", "visitor.js"]);
  assert.equal(played.trim(), "Ada town true");
  assert.equal(besideWorld, alone);
}

/** Builds and starts the app, and returns what each of the client scripts printed. */
async function serve(folder: string, scripts: readonly string[]): Promise<string[]> {
  runTsc(folder, [...GAME_TSC_FLAGS, "src/index.ts"]);
  const server = launchServer("src/index.js", [], { cwd: folder });
  try {
    const url = await server.listening;
    const printed = scripts.map((script) => run(folder, process.execPath, script, url));
    assert.equal((await server.stop()).code, 0, server.output.stderr);
    return printed;
  } finally {
    await server.stop("SIGKILL");
  }
}
