import { matchMaker } from "@colyseus/core";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { trafficOf } from "../../loadtest/bench/instances/counted-redis.js";
import { checkRequestsKey, HEARTBEATS_KEY, roomIndexKey } from "../../rooms/cluster/keys.js";
import { placeOf } from "../../rooms/cluster/room-index.js";
import { openMap } from "../support/maps.js";
import { describeWithRedis, run, testRedis } from "../support/redis.js";
import { testServer } from "../support/server.js";
import { guestKey, offeredSeat, takeSeat } from "../world/support.js";
import { listedRooms } from "./support.js";

const maps = ["town", "cave", "keep"].map((name) => openMap(name, 10, 10));

async function withInstances(count, options = {}) {
  const redis = await testRedis();
  const server = await testServer({ maps, redis: redis.url, ...options });
  const client = new Redis(redis.url);
  onTestFinished(() => client.disconnect());
  await Promise.all(Array.from({ length: count }, (_, id) => server.host.instances.open("cave", `${id}`)));
  /** The first run may be one that was under way. */
  const rounds = async (wanted) => {
    for (let run = 0; run <= wanted; run++) await server.host.upkeep.runNow();
  };
  await rounds(1);
  return { redis, server, client, rounds, index: roomIndexKey(matchMaker.processId) };
}

describeWithRedis("the index of rooms", () => {
  test("keeps joins, travel and rest from reading or writing the whole list", async () => {
    const { redis, server, client, rounds } = await withInstances(300);
    const listBytes = JSON.stringify(await listedRooms(redis)).length;
    let ada;
    const travel = async (to) => {
      const room = matchMaker.getLocalRoomById(ada.room.roomId);
      void room.travel(room.actors.get(ada.id), to);
      ada = await takeSeat(server, await offeredSeat(server, ada));
    };
    const steps = {
      "a join that opens a channel": async () => {
        ada = await server.join({ guestKey });
      },
      "a join": () => server.join(),
      "a travel to a map": () => travel({ map: "keep" }),
      "a travel to an open instance": () => travel({ map: "cave", instance: "7" }),
      "a travel to a new instance": () => travel({ map: "cave", instance: "new" }),
      "rounds of upkeep": () => rounds(3),
      "the ticks of 11 s": () => server.step(220).then(() => rounds(1)),
    };
    for (const [what, step] of Object.entries(steps))
      expect(await trafficOf(client, step), what).toBeLessThan(listBytes / 3);
  });

  test("an instance that was unlisted as a dead process's is found, and all are listed again", async () => {
    const { redis, server, rounds } = await withInstances(5);
    const ids = async () => (await listedRooms(redis)).map(({ roomId }) => roomId).sort();
    const before = await ids();
    await matchMaker.driver.cleanup(matchMaker.processId);
    await server.host.instances.open("cave", "3");
    expect([await ids(), server.host.rooms.size]).toEqual([before, 5]);
    await matchMaker.driver.cleanup(matchMaker.processId);
    await rounds(1);
    expect(await ids()).toEqual(before);
  });

  test("an older copy of Redis, or a lost index, is mended for every room at once", async () => {
    const { redis, client, rounds, index } = await withInstances(30);
    const [listings, entries] = await Promise.all([client.hgetall("roomcaches"), client.hgetall(index)]);
    const older = Object.entries(listings).map(([id, text]) => [
      id,
      text.replace('"clients":0', '"clients":9'),
    ]);
    await run(
      redis,
      ["HSET", "roomcaches", ...older.flat()],
      ["DEL", index],
      ["HSET", index, placeOf("cave", "over"), '[{"roomId":"over","channel":0}]'],
    );
    await rounds(3);
    expect([await client.hgetall("roomcaches"), await client.hgetall(index)]).toEqual([listings, entries]);
  });

  test("a room that has closed leaves nothing, although the game locks it afterwards", async () => {
    const { redis, server, client, rounds, index } = await withInstances(1);
    const room = matchMaker.getLocalRoomById([...server.host.rooms][0].roomId);
    await room.disconnect();
    await room.lock();
    await rounds(1);
    expect([await listedRooms(redis), await client.exists(index)]).toEqual([[], 0]);
  });

  test("a silent process is told of its room's replacement, and its keys go when it is forgotten", async () => {
    const { redis, server, client, rounds } = await withInstances(0, { limits: { missingMapSeconds: 30 } });
    const { directory } = server.host.membership;
    const place = placeOf("cave", "red");
    await run(
      redis,
      ["HSET", HEARTBEATS_KEY, "frozen", 1],
      ["HSET", roomIndexKey("frozen"), place, '[{"roomId":"first","channel":0}]'],
    );
    await server.host.instances.open("cave", "red");
    await rounds(1);
    expect(await client.hkeys(checkRequestsKey("frozen"))).toEqual([place]);
    server.host.upkeep.stop();
    await rounds(0);
    for (let beat = 0; beat < 30; beat++) await directory.countSilence();
    expect(await client.keys("*frozen*")).toEqual([]);
  });

  test("a duplicate that another process reports is looked at out of turn", async () => {
    const { redis, server, client, rounds } = await withInstances(40);
    const place = placeOf("cave", "30");
    await run(
      redis,
      ["HSET", HEARTBEATS_KEY, "other", 1],
      ["HSET", roomIndexKey("other"), place, '[{"roomId":"twin","channel":0}]'],
    );
    await server.host.membership.directory.refresh();
    await client.hset(checkRequestsKey(matchMaker.processId), place, "");
    await rounds(1);
    expect(await client.hkeys(checkRequestsKey("other"))).toEqual([place]);
  });
});
