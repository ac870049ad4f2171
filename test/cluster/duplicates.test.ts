import { CloseCode, matchMaker } from "@colyseus/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ClockSync } from "../../src/client/interpolation/clock-sync.js";
import { openMap } from "../support/maps.js";
import { describeWithRedis, testRedis } from "../support/redis.js";
import { testServer, until } from "../support/server.js";
import { openWorld } from "../support/world.js";
import { everyone, guestKey, joinAt } from "../world/support.js";
import { listedRooms, member, play, portOf, walkTo } from "./support.js";

const maps = [openMap("field", 40, 40)];

/** Opens channel 1 again, with the first room out of sight, and fills it with `join`. */
async function openTwin(host, join) {
  const first = matchMaker.getLocalRoomById([...host.rooms][0].roomId);
  await first.lock();
  const { roomId } = await matchMaker.handleCreateRoom("field", { channel: 1 });
  const joined = [await join(), await join(), await join()];
  await first.unlock();
  return { first, roomId, joined };
}

describe("a second room of one channel", () => {
  test("takes the emptier room's players where they stand, with or without a key, and that room closes", async () => {
    const world = await openWorld({ maps });
    const movers = [await world.join({ name: "Ada", guestKey }), await world.join({ name: "Bob" })];
    for (const [index, player] of movers.entries())
      world.actorOf(player).teleport({ x: 101.5 + index, y: 77.25 });
    const { roomId, joined } = await openTwin(world.host, () => world.join());
    const ids = joined.map(({ id }) => id);
    await world.stepUntil(() => world.host.rooms.size === 1, 200);
    expect(movers.map((player) => [player.room.roomId, player.position, player.entity.name])).toEqual([
      [roomId, { x: 101.5, y: 77.25 }, "Ada"],
      [roomId, { x: 102.5, y: 77.25 }, "Bob"],
    ]);
    expect([everyone(world).length, joined.map(({ id }) => id)]).toEqual([5, ids]);
  });

  test("waits for a guest whose connection is away", async () => {
    const world = await openWorld({ maps });
    const guest = await world.join();
    world.actorOf(guest).teleport({ x: 100, y: 76 });
    world.cut(guest, 12_000);
    const { roomId } = await openTwin(world.host, () => world.join());
    await world.stepUntil(() => world.host.rooms.size === 1);
    expect([guest.room.roomId, guest.position]).toEqual([roomId, { x: 100, y: 76 }]);
  });

  test("that is full sends nobody away, and if it closes, the first takes joins again", async () => {
    const world = await openWorld({ maps, limits: { roomSize: 3, maxChannels: 1 } });
    const guest = await world.join();
    const { first, roomId, joined } = await openTwin(world.host, () => world.join());
    await world.step(800);
    expect([guest.status, guest.room.roomId, first.metadata.merging]).toEqual([
      "connected",
      first.roomId,
      true,
    ]);
    const closed = matchMaker.getLocalRoomById(roomId).disconnect();
    await world.step(60);
    await closed;
    expect([joined[0].status, (await world.join()).room.roomId]).toEqual(["closed", first.roomId]);
  });

  test("leaves a client that follows no transfer only so long", async () => {
    const server = await testServer({
      maps,
      realTime: true,
      limits: { reconnectSeconds: 0, transferSeconds: 1 },
    });
    const stubborn = await server.join({ guestKey });
    await openTwin(server.host, () => server.join());
    expect((await until(() => stubborn.left)).code).toBe(CloseCode.SERVER_SHUTDOWN);
    await until(() => server.host.rooms.size === 1);
  });
});

describeWithRedis("a process that was frozen", () => {
  test("and the one that replaced its room end with one room, and everyone in it at their spot", async () => {
    const redis = await testRedis();
    const servers = await Promise.all([member(redis, "a"), member(redis, "a")]);
    const early = await play(servers[0].url, { map: "a" });
    await walkTo(early, 28);
    const [frozen, other] = servers[0].url.endsWith(`:${portOf(early)}`) ? servers : [...servers].reverse();
    // On a busy machine the freeze outlasts a client's patience, and a guest without a key would begin again.
    const silence = vi.spyOn(ClockSync.prototype, "silenceMs").mockReturnValue(0);
    onTestFinished(() => silence.mockRestore());
    frozen.child.kill("SIGSTOP");
    onTestFinished(() => void frozen.child.kill("SIGCONT"));
    const late = await play(other.url, { map: "a" });
    frozen.child.kill("SIGCONT");
    expect(late.room.roomId).not.toBe(early.room.roomId);
    await walkTo(late, 12);

    await until(() => late.room.roomId === early.room.roomId, 30_000);
    await until(async () => (await listedRooms(redis)).length === 1, 30_000);
    const { room } = await joinAt(frozen.url, "a");
    expect(room.roomId).toBe(early.room.roomId);
    expect([early.position.x, late.position.x]).toEqual([28, 12]);
  });
});
