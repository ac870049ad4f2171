import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { matchMaker, requestFromIPC, subscribeIPC } from "@colyseus/core";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { launchServer } from "../../loadtest/bots/server-process.js";
import { packagePath } from "../../rooms/base/package-root.js";
import { HEARTBEATS_KEY, leaseTopic, roomIndexKey } from "../../rooms/cluster/keys.js";
import { placeOf } from "../../rooms/cluster/room-index.js";
import { RESTORE } from "../../rooms/players/player-store.js";
import { openSqliteStore } from "../../src/index.js";
import { describeWithRedis, keepBusy, run, testRedis } from "../support/redis.js";
import { testServer, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import {
  barrier,
  everyone,
  guestId,
  guestKey,
  joinAt,
  maps,
  offeredSeat,
  reserve,
  resume,
  TOWN_PORTAL,
  takeSeat,
  walk,
} from "../world/support.js";
import { corridors, listedRooms, member, ownApp, play, saveAt, storedPlayer, walkTo } from "./support.js";

const TROUBLES = {
  BUSY: (redis) => keepBusy(redis, 1500),
  /** A replica's first sync is the one way to have Redis load without closing its connections. */
  async LOADING(redis) {
    const source = await testRedis();
    const keys = Array.from({ length: 150 }, (_, index) => [`filler:${index}`, "x".repeat(1100)]);
    await run(
      source,
      ["CONFIG", "SET", "repl-diskless-sync-delay", 0],
      ["CONFIG", "SET", "rdbcompression", "no"],
      ["MSET", ...keys.flat()],
    );
    await run(
      redis,
      ["CONFIG", "SET", "key-load-delay", 10_000],
      ["CONFIG", "SET", "loading-process-events-interval-bytes", 1024],
      ["REPLICAOF", "127.0.0.1", source.port],
    );
    await until(async () => String(await run(redis, ["INFO"])).includes("master_link_status:up"));
    await run(redis, ["REPLICAOF", "NO", "ONE"]);
  },
};

/** Runs `meanwhile` once Redis is answering with the error, and resolves when both are over. */
async function whileRefusing(redis, error, meanwhile) {
  const witness = new Redis(redis.url);
  onTestFinished(() => witness.disconnect());
  await witness.ping();
  const trouble = TROUBLES[error](redis);
  await until(async () => String(await witness.get("any").catch(String)).includes(error));
  return (await Promise.all([meanwhile(), trouble]))[0];
}

describeWithRedis("when Redis fails", () => {
  describe.each([
    ["startServer", (redis) => testServer({ maps, redis: redis.url, realTime: true })],
    ["mountWorld", (redis) => ownApp(redis, { maps, openOnDemand: true })],
  ])("with %s", (_, start) => {
    test.each(["BUSY", "LOADING"])("a join that meets %s does not spoil later ones", async (error) => {
      const redis = await testRedis();
      const { url, host } = await start(redis);
      const stayer = await play(url, { map: "town" });
      const leaver = await joinAt(url, "town");
      await whileRefusing(redis, error, () =>
        Promise.allSettled([joinAt(url, "town"), joinAt(url, "cave"), leaver.room.leave()]),
      );
      const [town] = await until(
        () => Promise.all([joinAt(url, "town"), joinAt(url, "cave")]).catch(() => {}),
        5000,
      );
      expect(town.room.roomId).toBe(stayer.room.roomId);
      await until(() => !host.upkeep.failing && !host.membership.heartbeat.failing);
      expect(host.rooms.size).toBe(2);
    });

    test("a subscription made while it is BUSY works afterwards, and a request made then ends", async () => {
      const redis = await testRedis();
      await start(redis);
      const { presence } = matchMaker;
      const echo = () => requestFromIPC(presence, "echo", "hello", []).catch(({ message }) => message);
      const [, answer] = await whileRefusing(redis, "BUSY", () =>
        Promise.all([subscribeIPC(presence, "echo", (word) => word), echo()]),
      );
      expect(["hello", "ipc_timeout"]).toContain(answer);
      await until(async () => (await echo()) === "hello");
    });
  });

  test("a lock that was left behind, and the listing of a room that is no more, hold up no join for long", async () => {
    const redis = await testRedis();
    const server = await testServer({ maps, redis: redis.url });
    const ghost = {
      roomId: "ghost",
      name: "town",
      processId: matchMaker.processId,
      metadata: { channel: 1 },
    };
    await run(
      redis,
      ["SET", "truestep:opening:town", 1],
      ["HSET", "roomcaches", "ghost", JSON.stringify(ghost)],
      ["HSET", roomIndexKey(matchMaker.processId), placeOf("town"), '[{"roomId":"ghost","channel":1}]'],
      ["HINCRBY", HEARTBEATS_KEY, matchMaker.processId, -60],
    );
    const { room } = await server.join();
    await until(async () => (await listedRooms(redis)).length === 1);
    expect((await listedRooms(redis)).map(({ roomId }) => roomId)).toEqual([room.roomId]);
  });

  describe.each([
    ["everything", [["FLUSHALL"]]],
    [
      "only the latest writes, as in a failover",
      [
        ["DEL", `truestep:player:${guestId()}`, "roomcaches"],
        ["CLIENT", "KILL", "TYPE", "normal"],
      ],
    ],
  ])("and loses %s", (_, loss) => {
    const soon = (attempt) => until(() => attempt().catch((error) => void expect(error.code).toBe(503)));

    test("a login right afterwards takes over from the session on another process, at its spot", async () => {
      const redis = await testRedis();
      const [holder, other] = await Promise.all([member(redis, "a"), member(redis, "b")]);
      const first = await play(holder.url, { map: "a", guestKey });
      await walkTo(first, 28);
      await run(redis, ...loss);
      const second = await soon(() => joinAt(other.url, "b", { guestKey }));
      expect([second.room.name, second.self.toX, second.room.state.entities.size]).toEqual(["a", 28, 1]);
    });

    test("a player who had just left is back at their spot", async () => {
      const redis = await testRedis();
      const { url } = await member(redis, "ab");
      await saveAt(redis, url, { map: "b", guestKey }, 28);
      await run(redis, ...loss);
      const again = await soon(() => joinAt(url, "a", { guestKey }));
      expect([again.room.name, again.self.toX]).toEqual(["b", 28]);
    });

    test("a guest without a key resumes their session", async () => {
      const redis = await testRedis();
      const server = await testServer({ maps, redis: redis.url });
      const guest = await server.join();
      await walk(server, guest, 20, 40);
      guest.cut();
      await run(redis, ...loss);
      await soon(() => resume(server, guest));
      expect(everyone(server)).toEqual([{ id: guest.id, map: "town", x: 20, y: 40 }]);
    });
  });

  test.each([
    ["has nothing", []],
    ["names a much earlier session", ["holder", "gone/earlier/", "record", JSON.stringify({ savedAtMs: 1 })]],
  ])(
    "a claim that is lost before the first save, so that Redis %s, does not end the session",
    async (_, fields) => {
      const redis = await testRedis();
      const server = await testServer({ maps, redis: redis.url });
      await server.join({ guestKey });
      await server.host.leases.saver.flush();
      const { store } = server.host.leases;
      const claim = store.claim.bind(store);
      store.claim = async (...args) => {
        store.claim = claim;
        const before = await claim(...args);
        const key = `truestep:player:${guestId()}`;
        await run(redis, fields.length > 0 ? ["HSET", key, ...fields] : ["DEL", key]);
        return before;
      };
      const ada = await server.join({ guestKey });
      await until(async () => ada.left || (await storedPlayer(redis)).map === "town");
      expect([ada.left, everyone(server).length]).toEqual([undefined, 1]);
    },
  );

  test("a player who had just left is written again over an earlier session that Redis still names", async () => {
    const redis = await testRedis();
    const { url } = await member(redis, "ab");
    await saveAt(redis, url, { map: "b", guestKey }, 28);
    const record = JSON.stringify({ map: "a", x: 4, y: 4, allowance: 0, savedAtMs: 1 });
    await run(
      redis,
      ["HSET", `truestep:player:${guestId()}`, "holder", "gone/earlier/", "record", record],
      ["DEL", "truestep:heartbeats"],
    );
    const again = await joinAt(url, "a", { guestKey });
    expect([again.room.name, again.self.toX]).toEqual(["b", 28]);
  });

  test("a player who had just left is written again although the store's connection comes back last", async () => {
    const redis = await testRedis();
    const server = await testServer({ maps, redis: redis.url });
    const ada = await server.join({ guestKey });
    await walk(server, ada, 20, 40);
    await ada.room.leave();
    await until(async () => (await storedPlayer(redis)).holder === "");
    const { store, saver } = server.host.leases;
    await saver.flush();
    await run(redis, ["DEL", `truestep:player:${guestId()}`]);
    vi.spyOn(store, RESTORE).mockRejectedValueOnce(new Error("not connected"));
    await saver.restore();
    expect(await storedPlayer(redis)).toMatchObject({ map: "town", x: 20, y: 40 });
  });

  test("a player who was handed to a room that never heard of it is written again", async () => {
    const redis = await testRedis();
    const server = await testServer({ maps, redis: redis.url });
    const ada = await server.join({ guestKey });
    ada.move(TOWN_PORTAL.x, TOWN_PORTAL.y);
    const { sessionId } = await offeredSeat(server, ada);
    const [{ ticket }] = server.room("cave")._reservedSeats[sessionId];
    const topic = leaseTopic(matchMaker.processId);
    await requestFromIPC(matchMaker.presence, topic, "handOver", [ada.id, ticket.transfer.id, "gone/next/"]);
    await server.host.leases.saver.flush();
    await run(redis, ["FLUSHALL"]);
    expect((await server.join({ guestKey })).room.name).toBe("cave");
  });

  test("a join whose connection closed while it waited for Redis does not push out the next one", async () => {
    const redis = await testRedis();
    const server = await testServer({ maps, redis: redis.url });
    const { membership } = server.host;
    const seat = await reserve(server, "town", { guestKey });
    const outage = barrier();
    vi.spyOn(membership, "untilRestored").mockImplementationOnce(outage.wait);
    const abandoned = takeSeat(server, seat).catch(() => {});
    await until(() => outage.waiting > 0);
    server.room().clients[0].ref.terminate();
    await abandoned;
    const ada = await server.join({ guestKey });
    outage.open();
    await until(() => server.room().clients.length === 1);
    await server.host.leases.saver.flush();
    expect([(await storedPlayer(redis)).holder, everyone(server)]).toMatchObject([
      expect.stringContaining(ada.id),
      [{ id: ada.id }],
    ]);
  });

  test.each([
    ["away", (redis) => redis.kill()],
    ["frozen", (redis) => redis.signal("SIGSTOP")],
  ])(
    "a server that is closed while it is %s closes its rooms, and lets its process end",
    async (_, trouble) => {
      const [redis, cwd] = [await testRedis(), tempFolder()];
      writeFileSync(
        join(cwd, "game.mjs"),
        `import { loadMaps, MapRoom, openSqliteStore, startServer } from "${pathToFileURL(packagePath("dist/src/index.js"))}";
      const [, , folder, redis] = process.argv;
      class room extends MapRoom {
        async onReady() {
          this.saved.setData([]);
          await this.saved.save();
        }
        onExit() {
          this.saved.setData([...this.saved.data, "exit"]);
        }
        onDispose() {
          this.saved.setData([...this.saved.data, "dispose"]);
          super.onDispose();
        }
      }
      const [maps, store] = [loadMaps([folder]), await openSqliteStore(".")];
      const server = await startServer({ maps, room, store, redis, port: 0, handleSignals: false });
      process.once("SIGTERM", server.close);
      console.log("listening on " + server.url);`,
      );
      const server = launchServer("game.mjs", [corridors("a"), redis.url], { cwd });
      onTestFinished(() => server.stop("SIGKILL"));
      const client = await joinAt(await server.listening, "a");
      await trouble(redis);
      expect(await server.stop("SIGTERM"), server.output.stderr).toEqual({ code: 0, signal: null });
      const store = await openSqliteStore(cwd);
      const { record } = await store.load('room:["a",1]').finally(() => store.close());
      expect([(await until(() => client.left)).code, record.data]).toEqual([4001, '["exit","dispose"]']);
    },
  );

  test("restarting empty under joins on two processes leaves one room", async () => {
    const redis = await testRedis();
    const servers = await Promise.all([member(redis, "a"), member(redis, "a")]);
    const { room } = await joinAt(servers[0].url, "a");
    // Otherwise it hears of the first only with its next heartbeat.
    await joinAt(servers[1].url, "a");
    const joins = [];
    const rush = setInterval(
      () => joins.push(joinAt(servers[joins.length % 2].url, "a").catch(() => {})),
      50,
    );
    onTestFinished(() => clearInterval(rush));
    for (let restarts = 0; restarts < 3; restarts++) {
      await redis.kill();
      const before = joins.length;
      await until(() => joins.length > before + 6);
      await redis.launch();
      await until(async () => (await listedRooms(redis)).length > 0);
    }
    clearInterval(rush);
    const joined = (await Promise.all(joins)).filter(Boolean);
    expect(joined.length).toBeGreaterThan(10);
    expect(new Set(joined.map((client) => client.room.roomId))).toEqual(new Set([room.roomId]));
  });
});
