import { matchMaker } from "@colyseus/core";
import { expect, test, vi } from "vitest";
import { CATALOGS_KEY, HEARTBEATS_KEY, roomIndexKey } from "../../rooms/cluster/keys.js";
import { PROTOCOL_VERSION } from "../../shared/protocol/version.js";
import { describeWithRedis, run, testRedis } from "../support/redis.js";
import { testServer } from "../support/server.js";
import { maps } from "../world/support.js";

/** Has Redis remember a process that has ended, and served a map of its own name. */
function leaveTraces(redis, name) {
  const bounds = { x: 0, y: 0, width: 9, height: 9 };
  const catalog = {
    protocolVersion: PROTOCOL_VERSION,
    maps: [[name, "0", bounds]],
    generators: [],
    entries: [],
  };
  return run(redis, ["HSET", HEARTBEATS_KEY, name, 1], ["HSET", CATALOGS_KEY, name, JSON.stringify(catalog)]);
}

describeWithRedis("a process in a cluster", () => {
  test.each([
    [["lone"], false],
    [["first", "second"], true],
  ])("that starts after %j have ended waits for their maps: %s", async (names, waits) => {
    const redis = await testRedis();
    for (const name of names) await leaveTraces(redis, name);
    const { host } = await testServer({ maps, redis: redis.url });
    expect(names.map((name) => host.membership.directory.has(name))).toEqual(names.map(() => waits));
  });

  test("does not count as restored if Redis loses data again while it writes", async () => {
    const redis = await testRedis();
    const server = await testServer({ maps, redis: redis.url });
    await server.join();
    const { membership, upkeep } = server.host;
    const { rooms } = membership.directory;
    // It would mend the index within a second, in which another process may open the map again.
    upkeep.stop();
    await upkeep.runNow();
    vi.spyOn(rooms, "restore").mockImplementationOnce(async () => {
      await rooms.restore();
      await run(redis, ["FLUSHALL"]);
    });
    await run(redis, ["FLUSHALL"]);
    await membership.untilRestored();
    expect(await run(redis, ["HLEN", roomIndexKey(matchMaker.processId)], ["HLEN", "roomcaches"])).toEqual([
      1, 1,
    ]);
  });

  test("reads again if Redis loses data during a read, and gives up if it always does", async () => {
    const redis = await testRedis();
    const { membership } = (await testServer({ maps, redis: redis.url })).host;
    const losing = (losses) => {
      let reads = 0;
      return membership.whileRestored(async () => {
        if (++reads <= losses) await run(redis, ["FLUSHALL"]);
        // By then nothing shows the loss any more.
        if (reads === 2) await membership.untilRestored();
        return reads;
      });
    };
    expect([await losing(0), await losing(2)]).toEqual([1, 3]);
    await expect(losing(Infinity)).rejects.toThrow("Redis keeps losing data");
  });
});
