import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Server } from "@colyseus/core";
import { RedisDriver } from "@colyseus/redis-driver";
import { RedisPresence } from "@colyseus/redis-presence";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { onTestFinished } from "vitest";
import { createLog } from "../../rooms/base/log.js";
import { connect } from "../../src/client/index.js";
import { loadMaps, mountWorld, openRedisStore } from "../../src/index.js";
import { serveProcess } from "../support/cli.js";
import { run } from "../support/redis.js";
import { freePort } from "../support/redis-server.js";
import { until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { guestId } from "../world/support.js";

/** A folder of maps with one-letter names. Each is a corridor with its spawn at (4, 4). */
export function corridors(names, length = 40) {
  const folder = tempFolder();
  for (const name of names) writeFileSync(join(folder, `${name}.txt`), `S${".".repeat(length)}#\n`);
  return folder;
}

export const corridorMaps = (names) => loadMaps([corridors(names)]);

/** A `truestep serve` process with these maps. */
export const member = (redis, names, ...flags) =>
  serveProcess([corridors(names), "--redis", redis.url, ...flags]);

/** A world in this process, in an app with Colyseus's stock connections to Redis. */
export async function ownApp(redis, options) {
  const [store, port] = await Promise.all([openRedisStore(redis.url), freePort()]);
  const server = new Server({
    transport: new WebSocketTransport(),
    presence: new RedisPresence(redis.url),
    driver: new RedisDriver(redis.url),
    publicAddress: `127.0.0.1:${port}`,
    greet: false,
    gracefullyShutdown: false,
  });
  const world = await mountWorld({ store, log: createLog("silent"), ...options });
  await server.listen(port, "127.0.0.1");
  onTestFinished(async () => {
    await server.gracefullyShutdown(false);
    await world.close();
    await store.close();
  });
  return { host: world.host, url: `http://127.0.0.1:${port}` };
}

export async function play(url, options) {
  const player = await connect({ url, ...options });
  onTestFinished(() => player.leave());
  return player;
}

export async function walkTo(player, x) {
  player.moveTo({ x, y: player.position.y });
  await until(() => player.debug.serverPosition.x === x);
}

export const portOf = (player) => new URL(player.room.connection.url).port;

export async function listedRooms(redis) {
  return (await run(redis, ["HVALS", "roomcaches"]))[0].map((text) => JSON.parse(text));
}

export async function storedPlayer(redis) {
  const [[holder, record]] = await run(redis, ["HMGET", `truestep:player:${guestId()}`, "holder", "record"]);
  return { holder, ...JSON.parse(record) };
}

/** Has the guest walk to `x` on a map, and leave. */
export async function saveAt(redis, url, options, x) {
  const player = await play(url, options);
  await walkTo(player, x);
  await player.leave();
  await until(async () => (await storedPlayer(redis)).holder === "");
}
