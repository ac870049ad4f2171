import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { RESTORE } from "../../rooms/players/player-store.js";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { openRedisStore } from "../../src/index.js";
import { describeWithRedis, run, testRedis } from "../support/redis.js";
import { testServer, until } from "../support/server.js";
import {
  everyone,
  guestId,
  guestKey,
  maps,
  offeredSeat,
  TOWN_PORTAL,
  takeSeat,
  walk,
} from "../world/support.js";
import { releasedFormats, sharedStoreContract, storeContract } from "./contract.js";

// Every later release must open these, so never edit the files.
const [FORMAT_1, FORMAT_2] = [1, 2].map((format) =>
  JSON.parse(readFileSync(new URL(`format-${format}.redis.json`, import.meta.url), "utf8")),
);

async function savedRecord(redis) {
  const [record] = await run(redis, ["HGET", `truestep:player:${guestId()}`, "record"]);
  return JSON.parse(record);
}

describeWithRedis("the Redis store", () => {
  async function place() {
    const redis = await testRedis();
    return {
      open: () => openRedisStore(redis.url),
      writeFormat1: () => run(redis, ...FORMAT_1),
      writeFormat2: () => run(redis, ...FORMAT_2),
    };
  }

  storeContract(place);
  sharedStoreContract(place);
  releasedFormats(place);

  test("restoring keeps the latest record with its holder, in whichever order, and nobody who is deleted", async () => {
    const store = await openRedisStore((await testRedis()).url);
    onTestFinished(() => store.close());
    const at = (savedAtMs, data = {}) => ({ map: "town", x: 1, y: 2, allowance: 3, savedAtMs, ...data });
    const version = (count) => ({ data: `${count}`, dataVersion: `01.0${count}` });
    const losersAndWinners = [
      [{ record: at(1767225600123), holder: "old" }, { record: at(1767225600124) }],
      [{ record: at(1) }, { record: at(2), holder: "new" }],
      [{ record: at(1) }, { record: at(1), holder: "new" }],
      [
        { record: at(9, version(1)), holder: "stale" },
        { record: at(1, version(2)), holder: "new" },
      ],
      [{ record: at(1, version(1)), holder: "old" }, { record: at(2, version(1)) }],
    ];
    for (const [index, pair] of losersAndWinners.entries()) {
      await store[RESTORE](pair.map((player) => ({ ...player, playerId: `forwards ${index}` })));
      await store[RESTORE](
        pair.toReversed().map((player) => ({ ...player, playerId: `backwards ${index}` })),
      );
      expect([await store.load(`forwards ${index}`), await store.load(`backwards ${index}`)]).toEqual([
        pair[1],
        pair[1],
      ]);
    }
    await store.claim("gone", "deleted//login");
    await store[RESTORE]([{ playerId: "gone", record: at(1), holder: "old" }]);
    expect(await store.load("gone")).toEqual({ holder: "deleted//login" });
  });

  test.each([
    [1, FORMAT_1],
    [2, FORMAT_2],
  ])("the migration from format %i is one write, so it has no halfway", async (_, commands) => {
    const redis = await testRedis();
    await run(redis, ...commands);
    const writes = async () => Number(/changes_since_last_save:(\d+)/.exec(await run(redis, ["INFO"]))[1]);
    const before = await writes();
    await (await openRedisStore(redis.url)).close();
    expect([(await writes()) - before, ...(await run(redis, ["GET", "truestep:format"]))]).toEqual([1, "3"]);
  });

  test("a newer format is refused, untouched", async () => {
    const redis = await testRedis();
    await run(redis, ["SET", "truestep:format", "4"]);
    await expect(testServer({ maps, redis: redis.url })).rejects.toThrow("store format 4");
    expect(await run(redis, ["KEYS", "*"], ["GET", "truestep:format"])).toEqual([["truestep:format"], "4"]);
  });

  test("a Redis that is not there is named, without its password", async () => {
    const redis = await testRedis();
    await redis.kill();
    const { message } = await openRedisStore(redis.url.replace("//", "//user:hunter2@")).catch(
      (error) => error,
    );
    expect(message).toContain(`cannot reach Redis at ${redis.url}`);
    expect(message).not.toContain("hunter2");
  });

  test.each(["all its data", "an older copy", "no data"])(
    "play goes on while Redis is away, and it comes back with %s",
    async (what) => {
      const redis = await testRedis();
      const server = await testServer({ maps, redis: redis.url });
      const { saver } = server.host.leases;
      const inTown = await server.join({ guestKey });
      await saver.flush();
      if (what === "an older copy") await run(redis, ["SAVE"]);
      inTown.move(TOWN_PORTAL.x, TOWN_PORTAL.y);
      const ada = await takeSeat(server, await offeredSeat(server, inTown));
      await saver.flush();
      if (what === "all its data") await run(redis, ["SAVE"]);

      await redis.kill();
      await walk(server, ada, 84, 68);
      expect(await saver.flush()).toBe(false);
      expect(server.logs).toContainEqual(
        expect.objectContaining({ message: "saving players failed; trying again" }),
      );
      await expect(server.join({ guestKey })).rejects.toMatchObject({ code: JoinErrorCode.TryAgain });

      await redis.launch();
      await until(async () => (await saver.flush()) && (await savedRecord(redis))?.x === 84);
      expect(everyone(server)).toEqual([{ id: ada.id, map: "cave", x: 84, y: 68 }]);
      const again = await server.join({ guestKey });
      expect(everyone(server)).toEqual([{ id: again.id, map: "cave", x: 84, y: 68 }]);
      expect(again.room.roomId).toBe(ada.room.roomId);
    },
  );
});
