import { expect, onTestFinished, test } from "vitest";
import { openRedisStore } from "../../src/index.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { connectRedis } from "../../src/store/redis-connection.js";
import { describeWithRedis, movableAddress, run, testRedis } from "../support/redis.js";
import { freePort } from "../support/redis-server.js";
import { testServer, until } from "../support/server.js";
import { maps } from "../world/support.js";

/** As most hosted Redis is. */
const NO_CONFIG = ["--rename-command", "CONFIG", ""];

describeWithRedis("a Redis that would lose players", () => {
  test.each([
    [["--appendonly", "no"], "with appendonly no it would lose players. Set appendonly yes"],
    [["--appendfsync", "no"], "with appendfsync no"],
    [["--maxmemory-policy", "allkeys-lru"], "with maxmemory-policy allkeys-lru"],
    [
      [...NO_CONFIG, "--appendonly", "no", "--maxmemory-policy", "volatile-lru"],
      "with appendonly no and maxmemory-policy volatile-lru",
    ],
  ])("is refused with %j, naming the setting, and nothing is written", async (settings, words) => {
    const redis = await testRedis(...settings);
    await expect(testServer({ maps, redis: redis.url })).rejects.toThrow(words);
    expect(await run(redis, ["DBSIZE"])).toEqual([0]);
  });

  test("is refused in cluster mode, even for matchmaking alone", async () => {
    const redis = await testRedis("--cluster-enabled", "yes", "--cluster-port", `${await freePort()}`);
    for (const store of [undefined, memoryStore()])
      await expect(testServer({ maps, redis: redis.url, store })).rejects.toThrow("cluster-enabled yes");
  });

  test("will do for matchmaking alone", async () => {
    const redis = await testRedis("--appendonly", "no");
    const server = await testServer({ maps, redis: redis.url, store: memoryStore() });
    expect((await server.join()).self).toBeDefined();
  });

  test("is not suspected for refusing CONFIG", async () => {
    const store = await openRedisStore((await testRedis(...NO_CONFIG)).url);
    onTestFinished(() => store.close());
    expect(await store.claim("ada", "one")).toEqual({});
  });
});

describeWithRedis("a database that cannot be selected", () => {
  test.each([
    ["/16", "database 16 cannot be selected"],
    ["/world", "must look like"],
  ])("stops the start: %s", async (path, words) => {
    const redis = await testRedis();
    await expect(testServer({ maps, redis: redis.url + path })).rejects.toThrow(words);
    expect(await run(redis, ["DBSIZE"])).toEqual([0]);
  });

  test("after a failover is waited out, and database 0 is never written", async () => {
    const [whole, small] = [await testRedis(), await testRedis("--databases", "1")];
    const address = await movableAddress(whole);
    const connection = await connectRedis(`${address.url}/1`, { maxRetriesPerRequest: null });
    onTestFinished(() => connection.disconnect());
    let refusals = 0;
    connection.on("error", ({ message }) => {
      if (message.includes("cannot be selected")) refusals++;
    });
    address.moveTo(small.port);
    address.cut();
    const written = connection.set("key", "value");
    await until(() => refusals >= 2);
    address.moveTo(whole.port);
    await written;
    expect(await run(small, ["DBSIZE"])).toEqual([0]);
    expect(await run(whole, ["DBSIZE"], ["SELECT", 1], ["GET", "key"])).toEqual([0, "OK", "value"]);
  });
});
