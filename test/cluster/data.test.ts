import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { LeaveCode } from "../../shared/protocol/messages.js";
import { PROTOCOL_VERSION } from "../../shared/protocol/version.js";
import { MapRoom } from "../../src/index.js";
import { describeWithRedis, run, testRedis } from "../support/redis.js";
import { testServer, until } from "../support/server.js";
import { closureOf, everyone, failure, guestId, guestKey, maps } from "../world/support.js";
import { corridorMaps, member, play, storedPlayer, walkTo } from "./support.js";

const KEY = `truestep:player:${guestId()}`;
const storedData = async (redis) => (await run(redis, ["HGET", KEY, "data"]))[0];

async function playing() {
  const redis = await testRedis();
  const entered = [];
  class Game extends MapRoom {
    onEnter = (player) => entered.push(player.data);
  }
  const server = await testServer({ maps, redis: redis.url, room: Game });
  const ada = await server.join({ guestKey });
  const actor = server.room().actors.get(ada.id);
  const save = (data) => {
    actor.setData(data);
    return actor.save();
  };
  return { redis, server, ada, entered, save };
}

describeWithRedis("the game's data in Redis", () => {
  test.each(["an older copy", "nothing"])("is written again when Redis comes back with %s", async (what) => {
    const { redis, server, entered, save } = await playing();
    await save(1);
    if (what === "an older copy") await run(redis, ["SAVE"]);
    await save(2);
    await redis.kill();
    await redis.launch();
    await until(async () => (await storedData(redis)) === "2");
    await server.join({ guestKey });
    expect(entered).toEqual([undefined, 2]);
  });

  test("is taken back from an earlier session that has written to a Redis that lost it", async () => {
    const { redis, server, ada, save } = await playing();
    await save("sold");
    const { holder: _, ...record } = await storedPlayer(redis);
    const stale = JSON.stringify({ ...record, savedAtMs: Date.now() + 60_000 });
    const version = "00000000000001.00000000000009";
    await run(redis, [
      "HSET",
      KEY,
      "holder",
      "woken/s/",
      "record",
      stale,
      "data",
      '"sword"',
      "dataVersion",
      version,
    ]);
    await save("sold");
    expect([await storedData(redis), everyone(server)]).toMatchObject(['"sold"', [{ id: ada.id }]]);
  });

  test("a room's first data, which is not stored yet, goes to the next room on another process", async () => {
    const redis = await testRedis();
    const server = await testServer({ maps: corridorMaps("a"), redis: redis.url });
    const { leases, channels, membership } = server.host;
    await channels.open("a");
    const save = vi.spyOn(leases.store, "save").mockImplementation(failure);
    onTestFinished(() => save.mockRestore());
    server.room().saved.setData("looted");
    await server.room().disconnect();

    await member(redis, "a");
    const { directory } = membership;
    vi.spyOn(directory, "serversOf").mockImplementation(() => directory.processIds.slice(1));
    await channels.open("a");
    const stored = async () => (await leases.store.load('room:["a",1]')).record?.data;
    expect(await until(stored)).toBe('"looted"');
  });

  test("a world on another database of the same Redis is apart", async () => {
    const redis = await testRedis();
    const other = await member({ url: `${redis.url}/1` }, "a");
    const ada = await play(other.url, { guestKey });
    const server = await testServer({ maps: corridorMaps("a"), redis: redis.url });
    await server.join({ guestKey });
    expect(await server.deletePlayer(guestId())).toBe(true);
    await walkTo(ada, 20);
    expect([ada.status, server.host.membership.directory.processIds.length]).toEqual(["connected", 1]);
  });

  test.each([
    [undefined, "has Truestep 0.1.0, and this one has protocol \\d+: stop all the older processes"],
    [PROTOCOL_VERSION + 1, "update truestep here"],
  ])("a process does not start beside a running one of protocol %s", async (protocolVersion, advice) => {
    const redis = await testRedis();
    const catalog = JSON.stringify({
      protocolVersion,
      maps: [["town", "0"]],
      entries: ["town"],
    });
    await run(
      redis,
      ["HSET", "truestep:heartbeats", "other", 1],
      ["HSET", "truestep:catalogs", "other", catalog],
    );
    const other = new Redis(redis.url);
    await other.subscribe("truestep:roster:other");
    const starting = testServer({ maps, redis: redis.url }).finally(() => other.quit());
    await expect(starting).rejects.toThrow(new RegExp(advice));
    await (await testServer({ maps, redis: redis.url })).join();
  });

  test("a player on another process is deleted, and Redis losing its data does not bring them back", async () => {
    const redis = await testRedis();
    const other = await member(redis, "a");
    // The other process remembers this visit for a minute.
    await (await play(other.url, { guestKey })).leave();
    const closure = closureOf(await play(other.url, { guestKey }));
    const server = await testServer({ maps: corridorMaps("a"), redis: redis.url });
    expect(await server.deletePlayer(guestId())).toBe(true);
    expect(await closure).toMatchObject({ code: LeaveCode.Kicked });
    const [fields, seconds] = await run(redis, ["HKEYS", KEY], ["TTL", KEY]);
    expect([fields, seconds > 0]).toEqual([["holder"], true]);

    await run(redis, ["FLUSHALL"]);
    await server.host.membership.untilRestored();
    await until(async () => (await run(redis, ["HLEN", "truestep:catalogs"]))[0] === 2);
    await server.host.membership.untilRestored();
    expect(await run(redis, ["EXISTS", KEY])).toEqual([0]);
  });
});
