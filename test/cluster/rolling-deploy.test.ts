import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";
import { describe, expect, test } from "vitest";
import { MapRoom } from "../../src/index.js";
import { complaintsOf, serveProcess } from "../support/cli.js";
import { openMap } from "../support/maps.js";
import { describeWithRedis, run, testRedis } from "../support/redis.js";
import { testServer, until } from "../support/server.js";
import { guestKey, joinAt } from "../world/support.js";
import { corridors, listedRooms, member, ownApp, play, portOf, saveAt } from "./support.js";

const portal = { x: 4, y: 2, width: 1, height: 1, map: "c", cell: { x: 5, y: 0 } };
const oldMaps = [openMap("old", 10, 10, { portals: [portal] })];

describeWithRedis("processes with different maps", () => {
  describe.each([
    ["startServer", (redis) => testServer({ maps: oldMaps, redis: redis.url, realTime: true })],
    ["mountWorld", (redis) => ownApp(redis, { maps: oldMaps })],
  ])("through one from %s that lacks a map", (_, start) => {
    test("a saved player, a join and a portal all reach it", async () => {
      const redis = await testRedis();
      const old = await start(redis);
      const fresh = await member(redis, ["b", "c", "洞窟"]);
      const { port } = new URL(fresh.url);
      await saveAt(redis, fresh.url, { map: "b", guestKey }, 28);
      const saved = await play(old.url, { map: "old", guestKey });
      expect([saved.map.name, saved.position.x, portOf(saved)]).toEqual(["b", 28, port]);

      const newcomer = await play(old.url, { map: "洞窟" });
      expect([newcomer.map.name, portOf(newcomer)]).toEqual(["洞窟", port]);
      expect((await new Client(old.url).joinById(newcomer.room.roomId)).roomId).toBe(newcomer.room.roomId);
      await expect(joinAt(old.url, "nowhere")).rejects.toThrow("not defined");

      const walker = await play(old.url, { map: "old" });
      walker.moveTo({ x: 36, y: 20 });
      await until(() => walker.map.name === "c");
      expect([walker.position.x, portOf(walker)]).toEqual([44, port]);
      expect(portOf(await play(fresh.url, { map: "old" }))).toBe(new URL(old.url).port);
    });
  });

  test("a saved player waits while the only process with their map is down, also on a process started since", async () => {
    const redis = await testRedis();
    const [old, fresh] = await Promise.all([member(redis, "a"), member(redis, "ab")]);
    await saveAt(redis, old.url, { map: "b", guestKey }, 28);
    await fresh.stop("SIGTERM");
    const later = await member(redis, "a");
    for (const { url } of [old, later]) {
      await expect(joinAt(url, "a", { guestKey })).rejects.toMatchObject({
        code: 503,
        message: 'no process serves "b" just now; try again shortly',
      });
    }
    await member(redis, "ab");
    const back = await play(old.url, { map: "a", guestKey });
    expect([back.map.name, back.position.x]).toEqual(["b", 28]);
  });

  test("a map that stays away for missingMapSeconds is gone, and the log says so", async () => {
    const redis = await testRedis();
    const old = await member(redis, "a", "--limit", "missingMapSeconds=1");
    const fresh = await member(redis, "ab");
    await saveAt(redis, old.url, { map: "b", guestKey }, 28);
    await fresh.stop("SIGTERM");
    const { room } = await until(() => joinAt(old.url, "a", { guestKey }).catch(() => {}));
    expect(room.name).toBe("a");
    await until(() => old.output.stderr.includes("saved on a map that is gone"));
    expect(await run(redis, ["HLEN", "truestep:catalogs"], ["HLEN", "truestep:heartbeats"])).toEqual([1, 1]);
  });

  test("a single process that comes back without a map lets its players in at once", async () => {
    const redis = await testRedis();
    const before = await member(redis, "ab");
    await saveAt(redis, before.url, { map: "b", guestKey }, 28);
    await before.stop("SIGTERM");
    const after = await member(redis, "a");
    expect((await joinAt(after.url, "a", { guestKey })).room.name).toBe("a");
  });

  test("both say so when maps of one name differ, until a reload makes them alike", async () => {
    const redis = await testRedis();
    const edited = corridors("b", 41);
    const servers = [
      await member(redis, "ab"),
      await serveProcess([corridors("a"), edited, "--redis", redis.url, "--watch"]),
    ];
    for (const { output, url } of servers) {
      await until(() => output.stderr.includes("different maps under the same names"));
      expect(JSON.parse(complaintsOf({ output }))).toMatchObject({ maps: ["b"] });
      expect(await (await fetch(`${url}/metrics`)).text()).toContain("\ntruestep_differing_maps 1\n");
    }
    copyFileSync(join(corridors("b"), "b.txt"), join(edited, "b.txt"));
    for (const { url } of servers)
      await until(async () => (await (await fetch(`${url}/metrics`)).text()).includes("differing_maps 0\n"));
  });

  test("an onReady on another process may be slow and opens one room, or throw and give 503 without its text", async () => {
    const redis = await testRedis();
    let opened = 0;
    class Game extends MapRoom {
      async onReady() {
        if (this.map.name === "broken") throw new Error("db.internal refused");
        opened++;
        await sleep(4000);
      }
    }
    const maps = [openMap("slow", 9, 9), openMap("broken", 9, 9)];
    const own = await testServer({ maps, room: Game, redis: redis.url, realTime: true });
    const other = await member(redis, "a");
    const first = joinAt(other.url, "slow");
    await until(() => opened > 0);
    await Promise.all([first, joinAt(own.url, "slow")]);
    expect([opened, (await listedRooms(redis)).length]).toEqual([1, 1]);
    await expect(joinAt(other.url, "broken")).rejects.toThrow(
      /^"broken" could not be opened; try again shortly$/,
    );
    await until(() => other.output.stderr.includes("db.internal refused"));
  });
});
