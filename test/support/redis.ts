import { describe, onTestFinished } from "vitest";
import { hasRedisServer, RedisServer } from "./redis-server.js";
import { TcpProxy } from "./tcp-proxy.js";
import { tempFolder } from "./temp.js";

export { keepBusy, run } from "./redis-server.js";

/** `describe` for tests that need `redis-server`. Without it they are skipped aloud, and in CI they fail. */
export function describeWithRedis(name, tests) {
  if (process.env.CI || hasRedisServer()) return describe(name, tests);
  // Vitest does not show what a skipped file prints through `console`.
  process.stderr.write(`SKIPPED, because redis-server is not installed: ${name}\n`);
  return describe.skip(name, tests);
}

/** A Redis of the test's own, killed when the test ends. */
export async function testRedis(...settings) {
  const redis = await RedisServer.start(tempFolder(), settings);
  onTestFinished(() => redis.kill());
  return redis;
}

/** An address for a Redis that the test can move or silence. */
export async function movableAddress(redis) {
  const proxy = await TcpProxy.start(redis.port);
  onTestFinished(() => proxy.close());
  return Object.assign(proxy, { url: `redis://127.0.0.1:${proxy.port}` });
}
