import { expect, onTestFinished, test } from "vitest";
import { openPostgresStore } from "../../src/index.js";
import { describeWithPostgres, query, testPostgres } from "../support/postgres.js";
import { run, testRedis } from "../support/redis.js";
import { testServer, until } from "../support/server.js";
import { TcpProxy } from "../support/tcp-proxy.js";
import { guestId, guestKey, maps, walk } from "../world/support.js";
import { closedAtTheEnd, dataOf, write } from "./contract.js";

const storeHealth = async (server) => (await (await fetch(`${server.url}/healthz`)).json()).store;

describeWithPostgres("a PostgreSQL that fails", () => {
  test.each(["kill", "stop"])("after a %s play goes on, health says so, and nothing is lost", async (end) => {
    const postgres = await testPostgres();
    const server = await testServer({ maps, store: postgres.url });
    const ada = await server.join({ guestKey });
    const actor = server.room().actors.get(ada.id);
    await postgres[end]();
    actor.setData({ gold: 7 });
    await walk(server, ada, 28, 20);
    await until(async () => (await storeHealth(server)) === "failing");

    await postgres.launch();
    await until(async () => (await storeHealth(server)) === "ok");
    const store = await closedAtTheEnd(openPostgresStore(postgres.url));
    await until(async () => (await store.load(guestId())).record?.x === 28);
    expect((await store.load(guestId())).record.data).toBe('{"gold":7}');
  });

  test("a crash undoes no save, even where the database's default is not to wait for the disk", async () => {
    const postgres = await testPostgres();
    for (const setting of ["synchronous_commit = off", "wal_writer_delay = '10s'"])
      await query(postgres.url, `ALTER SYSTEM SET ${setting}`);
    await postgres.stop();
    await postgres.launch();
    const store = await closedAtTheEnd(openPostgresStore(postgres.url));
    await store.claim("ada", "one");
    for (const version of [1, 2, 3]) await store.save([write("ada", "one", dataOf(version))]);
    await postgres.kill();
    await postgres.launch();
    expect((await store.load("ada")).record.data).toBe("3");
  });

  test("a connection that has gone silent is replaced", async () => {
    const postgres = await testPostgres();
    const proxy = await TcpProxy.start(postgres.port);
    onTestFinished(() => proxy.close());
    const store = await closedAtTheEnd(openPostgresStore(postgres.url.replace(postgres.port, proxy.port)));
    proxy.silence();
    proxy.moveTo(postgres.port);
    await expect(store.claim("ada", "one")).rejects.toThrow("timeout");
    expect(await store.claim("ada", "two")).toEqual({});
  });

  test("a cluster that loses its Redis loses no saved data", async () => {
    const [postgres, redis] = [await testPostgres(), await testRedis("--appendonly", "no")];
    const options = { maps, store: postgres.url, redis: redis.url };
    const first = await testServer(options);
    const { id } = await first.join({ guestKey });
    const actor = first.room().actors.get(id);
    actor.setData({ gold: 7 });
    await actor.save();
    expect(await run(redis, ["KEYS", "truestep:player:*"])).toEqual([[]]);
    await first.close();
    await run(redis, ["FLUSHALL"]);
    const second = await testServer(options);
    const again = await second.join({ guestKey });
    expect(second.room().actors.get(again.id).data).toEqual({ gold: 7 });
  });
});
