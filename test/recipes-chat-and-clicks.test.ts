import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@colyseus/sdk";
import { expect, onTestFinished, test } from "vitest";
import { launchServer } from "../loadtest/bots/server-process.js";
import { cellCenter, distance } from "../shared/index.js";
import { play } from "./cluster/support.js";
import { nextMessage } from "./support/player-waits.js";
import { compiledRecipes, field, JUNK, openGame } from "./support/recipes.js";
import { describeWithRedis, run, testRedis } from "./support/redis.js";
import { until } from "./support/server.js";

const recipes = compiledRecipes();

const SERVER = `
  import { startServer } from "truestep";
  import { Grid } from "truestep/shared";
  import * as recipes from "./all.js";
  const [room, names, redis] = process.argv.slice(2);
  const maps = names.split(",").map((name) => ({
    name,
    grid: Grid.fromRows([".#...", ".#...", "....."]),
    spawns: [{ name: "", x: 0, y: 0 }],
    portals: name === "town" ? [{ x: 4, y: 0, width: 1, height: 1, map: "cave" }] : [],
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
  }));
  const { url } = await startServer({ maps, room: recipes[room], redis, port: 0, speed: 64 });
  console.log("listening on " + url);`;

function serve(...args) {
  const script = `serve-${args[1]}.js`;
  writeFileSync(join(recipes.folder, script), SERVER);
  const server = launchServer(script, args, { cwd: recipes.folder });
  onTestFinished(() => server.stop("SIGKILL"));
  return server.listening;
}

test("local chat reaches those who see the speaker, and no junk or flood does", async () => {
  const { join, send, actorOf, step } = await openGame(recipes.ChatRoom);
  const [ada, bo, far] = [await join("Ada"), await join("Bo"), await join("Far")];
  actorOf(far).teleport(cellCenter(110, 0));
  await step(2);
  await send(ada, "say", ...JUNK, "hello", "flood");
  await send(ada, "say", "again");
  const lines = ["hello", "again"].map((text) => ({ id: ada.id, from: actorOf(ada).playerId, text }));
  expect([ada.heard, bo.heard, far.heard]).toEqual([lines, lines, []]);
});

test("a whisper finds its player after travel, a cut and a second login, and only then", async () => {
  const { world, join, send, actorOf, roomOf, step } = await openGame(recipes.WhisperRoom, [
    field("town"),
    field("cave"),
  ]);
  const [ada, bo, nameless] = [
    await join("Ada"),
    await join("Bo"),
    await join("Ada", { guestKey: undefined }),
  ];
  const [from, to] = [ada, bo].map((player) => actorOf(player).playerId);
  await send(ada, "whisper", ...JUNK, ...JUNK.map((text) => ({ to, text })), { to: [to], text: "list" });
  await send(nameless, "whisper", { to, text: "untraceable" });
  await send(ada, "whisper", { to: "undefined", text: "to all without a key" });
  await send(ada, "whisper", { to, text: "1", from: "account:admin" }, { to, text: "flood" });
  roomOf(bo).travel(actorOf(bo), { map: "cave" });
  await step(20);
  await send(ada, "whisper", { to, text: "2" });
  world.cut(bo);
  await step(40);
  await send(ada, "whisper", { to, text: "3" });
  const again = await join("Bo");
  await send(ada, "whisper", { to, text: "4" });
  const lines = (...texts) => texts.map((text) => ({ from, name: "Ada", text }));
  expect([bo.heard, again.heard, nameless.heard]).toEqual([lines("1", "2", "3"), lines("4"), []]);
  await again.leave();
  expect(await roomOf(ada).presence.channels("whisper:*")).toEqual([`whisper:${from}`]);
});

describeWithRedis("a whisper", () => {
  test("reaches a player on another process, and its answer comes back", async () => {
    const redis = await testRedis();
    const urls = await Promise.all(["town", "cave"].map((map) => serve("WhisperRoom", map, redis.url)));
    const [ada, bo] = await Promise.all([
      play(urls[0], { map: "town", name: "Ada", guestKey: "a".repeat(16) }),
      play(urls[1], { map: "cave", name: "Bo", guestKey: "b".repeat(16) }),
    ]);
    const portOf = (url) => new URL(url).port;
    expect([ada, bo].map((player) => portOf(player.room.connection.url))).toEqual(urls.map(portOf));
    await until(async () => (await run(redis, ["PUBSUB", "CHANNELS", "whisper:*"]))[0].length === 2);

    const to = `guest:${createHash("sha256").update("b".repeat(16)).digest("hex")}`;
    ada.send("whisper", { to, text: "psst" });
    const line = await nextMessage(bo, "whispered");
    expect(line).toMatchObject({ name: "Ada", text: "psst" });
    bo.send("whisper", { to: line.from, text: "yes?" });
    expect(await nextMessage(ada, "whispered")).toEqual({ from: to, name: "Bo", text: "yes?" });
  });
});

test("clicks that the room plans beat no root, knockback, dash, travel or speed", async () => {
  const { world, join, send, actorOf, step } = await openGame(recipes.ClickRoom, [
    field("town"),
    field("cave"),
  ]);
  const ada = await join("Ada");
  const actor = actorOf(ada);
  async function gainWhileClicking(ticks, x = 1e308) {
    const before = actor.position.x;
    for (; ticks > 0; ticks--) await step(ada.send("walk", { x, y: 4 }) && 1);
    return actor.position.x - before;
  }
  await send(ada, "walk", ...JUNK, { x: Number.POSITIVE_INFINITY, y: 0 });
  expect(actor.position).toEqual(cellCenter(1, 0));
  expect(await gainWhileClicking(100)).toSatisfy((units) => units > 140 && units <= 160);
  actor.push({ x: -40, y: 0 }, 1000);
  expect(await gainWhileClicking(20)).toBeCloseTo(-40);
  actor.root(1000);
  expect(await gainWhileClicking(20)).toBe(0);
  actor.allowDash({ distance: 40, durationMs: 500, cooldownMs: 500 });
  await step(10);
  actor.stop();
  await step(5);
  const before = actor.position.x;
  ada.dash({ x: -1, y: 0 });
  await step(3);
  await gainWhileClicking(7);
  expect(actor.position.x - before).toBeLessThan(-35);
  actor.setSpeed(0);
  expect(actor.canMove).toBe(false);
  actor.setSpeed(32);
  world.setNetwork(ada, { roundTripMs: 1000, jitterMs: 0 });
  await gainWhileClicking(20);
  world.room("town").travel(actor, { map: "cave" });
  expect([await gainWhileClicking(10), actor.present]).toEqual([0, true]);
});

test("a stock SDK clicks its way round a wall and through a portal, and draws the way between", async () => {
  const client = await recipes.join(new Client(await serve("ClickRoom", "town,cave")), "town");
  onTestFinished(() => client.room().leave());
  const drawn = [];
  async function walkTo(x, y) {
    const goal = cellCenter(x, y);
    client.click(goal.x, goal.y);
    await until(() => drawn.push(client.positionOf()) && distance(drawn.at(-1), goal) < 1e-6);
  }
  await until(client.positionOf);
  await walkTo(2, 0);
  expect(new Set(drawn.map(({ x, y }) => `${x} ${y}`)).size).toBeGreaterThan(6);
  expect(drawn.filter(({ x, y }) => x > 8 && x < 16 && y < 16)).toEqual([]);

  client.click(36, 4);
  await until(() => client.room().name === "cave" && client.positionOf());
  await walkTo(0, 2);
});
