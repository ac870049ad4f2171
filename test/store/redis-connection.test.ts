import { once } from "node:events";
import { createServer } from "node:tls";
import { RedisPresence } from "@colyseus/redis-presence";
import { expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../rooms/base/system-clock.js";
import { sleep } from "../../shared/time/clock.js";
import { openRedisStore } from "../../src/index.js";
import { connectRedis } from "../../src/store/redis-connection.js";
import { describeWithRedis, movableAddress, run, testRedis } from "../support/redis.js";
import { freePort } from "../support/redis-server.js";
import { testServer, until } from "../support/server.js";
import { guestId, guestKey, maps } from "../world/support.js";

const fastClock = { ...systemClock, after: (ms, ...rest) => systemClock.after(ms / 10, ...rest) };

async function patientConnection(url) {
  const connection = await connectRedis(url, { maxRetriesPerRequest: null }, fastClock);
  onTestFinished(() => connection.disconnect());
  return connection;
}

async function listeningPresence(url) {
  const connection = await patientConnection(url);
  const presence = new RedisPresence(connection);
  onTestFinished(() => presence.sub.disconnect());
  const heard = [];
  await presence.subscribe("topic", (message) => heard.push(message));
  return { connection, presence, heard };
}

/** It follows a primary that is not there, so nothing published on the new one reaches it. */
const demote = async (redis) => run(redis, ["REPLICAOF", "127.0.0.1", await freePort()]);
const hasSubscriber = async (redis) => (await run(redis, ["PUBSUB", "NUMSUB", "topic"]))[0][1] === 1;

const BUSY_SECOND = `
  local function now() local time = redis.call("TIME") return time[1] + time[2] / 1e6 end
  local began = now()
  while now() - began < 1 do end`;

const FAILOVERS = [
  ["is demoted", demote],
  ["goes silent", (_redis, address) => address.silence()],
];

describeWithRedis("connections to Redis", () => {
  test.each(FAILOVERS)("a presence that only listens moves when its primary %s", async (_, fail) => {
    const [old, next] = [await testRedis(), await testRedis()];
    const address = await movableAddress(old);
    const { connection, presence, heard } = await listeningPresence(address.url);
    await fail(old, address);
    // The address lags behind, so the first new connections are no better.
    await until(() => connection.status !== "ready");
    await until(() => connection.status === "connect" || connection.status === "ready");
    const sent = [presence.hset("rooms", "a", "open"), presence.publish("other", "unawaited")];
    address.moveTo(next.port);

    await Promise.all(sent);
    expect(await run(next, ["HGET", "rooms", "a"])).toEqual(["open"]);
    await until(async () => (await run(next, ["PUBLISH", "topic", '"hello"'])) && heard.length > 0);
    expect(await hasSubscriber(old)).toBe(false);
  });

  test("a subscriber that alone goes silent connects again", async () => {
    const redis = await testRedis();
    const [address, other] = [await movableAddress(redis), await movableAddress(redis)];
    const subscriber = (await patientConnection(address.url)).duplicate({ port: other.port });
    onTestFinished(() => subscriber.disconnect());
    await subscriber.subscribe("topic");
    const heard = [];
    subscriber.on("message", (_, message) => heard.push(message));
    other.silence();
    other.moveTo(redis.port);
    await until(async () => (await run(redis, ["PUBLISH", "topic", "hello"])) && heard.length > 0);
  });

  test("a busy thread, an idle subscriber and a blocking pop are not taken for silence", async () => {
    const redis = await testRedis();
    const { connection, presence } = await listeningPresence(redis.url);
    const popped = presence.brpop("jobs", 0);
    const connections = async () => /total_connections_received:(\d+)/.exec(await connection.info())[1];
    await until(async () => (await connection.info()).includes("blocked_clients:1"));
    const before = await connections();
    const answered = connection.ping();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 800);
    await answered;
    await sleep(fastClock, 10_000);
    await presence.rpush("jobs", "one");
    expect([await popped, await connections()]).toEqual([["jobs", "one"], before]);
  });

  test("patient commands wait out a busy script", async () => {
    const redis = await testRedis();
    const connection = await patientConnection(redis.url);
    const script = run(redis, ["CONFIG", "SET", "lua-time-limit", 1], ["EVAL", BUSY_SECOND, 0]);
    let busy = true;
    void script.then(() => {
      busy = false;
    });
    while (busy) await connection.hset("rooms", "a", "open");
    expect((await run(redis, ["INFO", "errorstats"]))[0]).toContain("errorstat_BUSY");
  });

  test("a claim that was refused is not made later", async () => {
    const [old, next] = [await testRedis(), await testRedis()];
    const address = await movableAddress(old);
    const store = await openRedisStore(address.url);
    onTestFinished(() => store.close());
    await demote(old);
    address.moveTo(next.port);
    await expect(store.claim("ada", "one")).rejects.toThrow();
    await until(() => store.claim("bob", "two").catch(() => false));
    expect(await run(next, ["KEYS", "truestep:player:*"])).toEqual([["truestep:player:bob"]]);
  });

  test.each(FAILOVERS)("a cluster saves and takes joins again after its primary %s", async (_, fail) => {
    const [old, next] = [await testRedis(), await testRedis()];
    const address = await movableAddress(old);
    const server = await testServer({ maps, redis: address.url });
    const ada = await server.join({ guestKey });
    const leaver = await server.join();
    await fail(old, address);
    // Colyseus writes to Redis when someone leaves, and nothing awaits that.
    const left = leaver.room.leave();
    await until(() => server.room().clients.length === 1);
    address.moveTo(next.port);
    await left;

    await until(async () => {
      const again = await server.join({ guestKey }).catch(() => undefined);
      return again?.room.roomId === ada.room.roomId;
    }, 30_000);
    await until(async () => (await run(next, ["HEXISTS", `truestep:player:${guestId()}`, "record"]))[0]);
    await until(async () => (await run(next, ["PUBSUB", "CHANNELS"]))[0].includes(`$${ada.room.roomId}`));
  });
});

test.each([
  ["localhost", ["localhost"]],
  ["127.0.0.1", []],
])("rediss://%s sends the names %j", async (host, expected) => {
  const names = [];
  const server = createServer({
    SNICallback(name, done) {
      names.push(name);
      done(new Error("no certificate"));
    },
  }).listen(0, host);
  await once(server, "listening");
  onTestFinished(() => server.close());
  await expect(openRedisStore(`rediss://${host}:${server.address().port}`)).rejects.toThrow("cannot reach");
  expect(names).toEqual(expected);
});
