import { expect, test } from "vitest";
import { openRedisStore } from "../../src/index.js";
import { describeWithRedis, movableAddress, run, testRedis } from "../support/redis.js";
import { until } from "../support/server.js";
import { closedAtTheEnd, dataOf, write } from "./contract.js";

async function storeWithAda(url) {
  const store = await closedAtTheEnd(openRedisStore(url));
  await store.claim("ada", "one");
  return { store, save: (version, rest) => store.save([write("ada", "one", dataOf(version), rest)]) };
}

describeWithRedis("a save to Redis", () => {
  test("is confirmed only once the replicas have it, and holds up nothing else meanwhile", async () => {
    const primary = await testRedis("--repl-diskless-sync-delay", "0");
    const replica = await testRedis("--replicaof", "127.0.0.1", `${primary.port}`);
    await until(async () => String(await run(primary, ["INFO"])).includes("state=online"));
    const { store, save } = await storeWithAda(primary.url);
    expect(await save(1)).toEqual([true]);
    expect(await run(replica, ["HGET", "truestep:player:ada", "data"])).toEqual(["1"]);

    replica.signal("SIGSTOP");
    const waiting = save(2);
    const others = Promise.all([store.claim("bob", "two"), save(3, { unconfirmed: true })]);
    expect(await Promise.race([waiting, others])).toEqual([{}, [true]]);
    await expect(waiting).rejects.toThrow("only 0 of Redis's 1 replicas");
    replica.signal("SIGCONT");
    expect(await save(4)).toEqual([true]);
  });

  test("outlasts a crash of Redis, and is rejected once there is no append-only file", async () => {
    const redis = await testRedis("--appendfsync", "everysec");
    const { store, save } = await storeWithAda(redis.url);
    expect(
      (await Promise.all([1, 2, 3, 4, 5, 6, 7, 8].map((version) => save(version)))).flat(),
    ).not.toContain(false);
    await redis.kill();
    await redis.launch({ keep: true });
    expect((await until(() => store.load("ada").catch(() => false))).record.data).toBe("8");
    await run(redis, ["CONFIG", "SET", "appendonly", "no"]);
    await until(() =>
      save(9).then(
        () => expect.unreachable(),
        ({ message }) => message.includes("appendonly no"),
      ),
    );
  });

  test("waits for the disk, where Redis can tell", async ({ skip }) => {
    const redis = await testRedis();
    const [[command]] = await run(redis, ["COMMAND", "INFO", "WAITAOF"]);
    skip(!command, "this Redis is older than 7.2");
    const { save } = await storeWithAda(redis.url);
    expect(await save(1)).toEqual([true]);
    await run(redis, ["CONFIG", "SET", "appendfsync", "no"]);
    await expect(save(2)).rejects.toThrow("has not synced");
  });

  test("is not confirmed by another Redis than the one that took it", async () => {
    const [old, next] = [await testRedis(), await testRedis()];
    const address = await movableAddress(old);
    const { save } = await storeWithAda(address.url);
    await save(1);
    address.moveTo(next.port);
    const [clients] = await run(old, ["CLIENT", "LIST"]);
    const confirming = [...clients.matchAll(/^id=(\d+)/gm)]
      .map(([, id]) => Number(id))
      .sort((a, b) => a - b)[1];
    await run(old, ["CLIENT", "KILL", "ID", confirming]);
    await until(() =>
      save(2).then(
        () => expect.unreachable(),
        ({ message }) => message.includes("lost a write"),
      ),
    );
  });

  test("fails with an error that holds nobody's data", async () => {
    const redis = await testRedis();
    const { save } = await storeWithAda(redis.url);
    await run(redis, ["CONFIG", "SET", "maxmemory", "1"]);
    const error = await save(1).catch((error) => error);
    expect([error.message, Object.keys(error)]).toEqual([expect.stringContaining("OOM"), []]);
  });
});
