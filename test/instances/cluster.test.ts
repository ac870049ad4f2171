import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { launchServer } from "../../loadtest/bots/server-process.js";
import { packagePath } from "../../rooms/base/package-root.js";
import { corridors, listedRooms, play, portOf, walkTo } from "../cluster/support.js";
import { nextMessage } from "../support/player-waits.js";
import { describeWithRedis, testRedis } from "../support/redis.js";
import { until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { keyOf } from "./support.js";

const GAME = `
  import { loadMaps, MapRoom, startServer } from "${pathToFileURL(packagePath("dist/src/index.js"))}";
  const [redis, folder, generates] = process.argv.slice(2);
  const maps = await loadMaps([folder]);
  class Game extends MapRoom {
    onReady() {
      this.onMessage("go", async (client, to) => {
        if (!(await this.travel(this.actors.get(client.sessionId), to))) client.send("stayed");
      });
      this.onMessage("who", (client) => client.send("who", this.actors.get(client.sessionId).playerId));
    }
  }
  const cave = () => new Promise((resolve) => setTimeout(resolve, 200, maps[0]));
  const generators = generates === "true" ? { cave } : {};
  const server = await startServer({ maps, generators, redis, port: 0, room: Game, limits: { maxInstances: 1 } });
  console.log("listening on " + server.url);
`;

async function member(redis, map, generates) {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "game.mjs"), GAME);
  const server = launchServer("game.mjs", [redis.url, corridors([map]), String(generates)], { cwd });
  onTestFinished(() => server.stop("SIGKILL"));
  return { ...server, url: await server.listening };
}

/** Resolves to whether the player got to another room. */
async function go(player, to) {
  const from = player.room.roomId;
  let stayed = false;
  player.onMessage("stayed", () => {
    stayed = true;
  });
  player.send("go", to);
  await until(() => stayed || (player.room.roomId !== from && player.status === "connected"));
  return !stayed;
}

/** Two processes, with a map and a player each. The first has the generator. */
async function pair(bothGenerate) {
  const redis = await testRedis();
  const one = await member(redis, "a", true);
  const two = await member(redis, "b", bothGenerate);
  const ada = await play(one.url, { map: "a", guestKey: keyOf("Ada") });
  const bob = await play(two.url, { map: "b", guestKey: keyOf("Bob") });
  expect(portOf(ada)).not.toBe(portOf(bob));
  return { redis, one, two, ada, bob };
}

describeWithRedis("instances in a cluster", () => {
  test("two travellers at once get one room, and each process takes maxInstances", async () => {
    const { redis, ada, bob } = await pair(true);
    const red = { map: "cave", instance: 'red "party" é' };
    expect(await Promise.all([go(ada, red), go(bob, red)])).toEqual([true, true]);
    expect(ada.room.roomId).toBe(bob.room.roomId);
    expect((await listedRooms(redis)).filter(({ name }) => name === "cave")).toMatchObject([
      { private: true, unlisted: true, locked: true, metadata: { instance: red.instance } },
    ]);
    expect(await go(bob, { map: "cave", instance: "blue" })).toBe(true);
    expect(portOf(bob)).not.toBe(portOf(ada));
    expect(await go(bob, { map: "cave", instance: "green" })).toBe(false);
  }, 90_000);

  test("another process's generator and friend are reached, and a login finds the instance until it dies", async () => {
    const { one, two, ada, bob } = await pair(false);
    await walkTo(bob, 20);
    expect(await go(bob, { map: "cave", instance: "deep" })).toBe(true);
    expect([bob.map.name, portOf(bob)]).toEqual(["cave", portOf(ada)]);
    const { roomId } = bob.room;
    const who = nextMessage(bob, "who");
    bob.send("who");
    const cy = await play(two.url, { map: "b" });
    expect([await go(cy, { with: await who }), cy.room.roomId]).toEqual([true, roomId]);

    await walkTo(bob, 36);
    await bob.leave();
    const back = await play(two.url, { guestKey: keyOf("Bob") });
    expect([back.room.roomId, back.position.x]).toEqual([roomId, 36]);
    await one.stop("SIGKILL");
    await until(() => back.map.name === "b", 40_000);
    expect(back.position.x).toBe(20);
  }, 90_000);
});
