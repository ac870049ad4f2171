import { isIP } from "node:net";
import type { Redis, RedisOptions } from "ioredis";
import { systemClock } from "../../rooms/base/system-clock.js";
import { type Clock, withDeadline } from "../../shared/time/clock.js";
import { clusterModeFault, infoOf } from "./redis-settings.js";
import { SelfHealingRedis } from "./self-healing-redis.js";
import { bareError, ENCODING_ADVICE, withoutSecrets } from "./store-url.js";

const CONNECT_TIMEOUT_MS = 10_000;

/** The URL without its password, for messages. */
export function describeRedis(url: string): string {
  const description = withoutSecrets(url);
  // ioredis would take a database that is no number for 0.
  if (description && /^rediss?:\/\/[^/]+\/?\d*$/.test(description)) return description;
  throw new Error(
    `the Redis URL must look like redis://HOST:PORT or rediss://USER:PASSWORD@HOST:PORT/NUMBER, ${ENCODING_ADVICE}`,
  );
}

/** Fails at once if Redis is not there now. Later outages are ridden out by reconnecting. */
export async function connectRedis(
  url: string,
  options: Pick<RedisOptions, "maxRetriesPerRequest" | "enableOfflineQueue">,
  heartbeatClock: Clock = systemClock,
): Promise<SelfHealingRedis> {
  const where = describeRedis(url);
  const settings = { ...options, tls: tlsOptions(new URL(url)), lazyConnect: true, disconnectTimeout: 200 };
  const redis = new SelfHealingRedis(url, settings, heartbeatClock);
  let firstError: Error | undefined;
  redis.on("error", (error: Error) => {
    firstError ??= error;
  });
  try {
    await withDeadline(systemClock, redis.connect(), CONNECT_TIMEOUT_MS, "it");
  } catch (error) {
    redis.disconnect();
    throw new Error(`cannot reach Redis at ${where}: ${bareError(firstError ?? error).message}`);
  }
  const fault = clusterModeFault(await infoOf(redis).catch(() => ({})));
  if (!fault) return redis;
  redis.disconnect();
  throw new Error(`cannot use Redis at ${where}: ${fault}`);
}

/** Resolves once Redis no longer counts the connection. */
export async function disconnect(redis: Redis): Promise<void> {
  redis.disconnect();
  if (!redis.stream.destroyed) await new Promise((resolve) => redis.stream.once("close", resolve));
}

/** Node sends no server name unless told to, and hosted Redis is often routed by it. An IP address is not a name. */
function tlsOptions({ protocol, hostname }: URL): RedisOptions["tls"] {
  if (protocol !== "rediss:") return undefined;
  return hostname.startsWith("[") || isIP(hostname) ? {} : { servername: hostname };
}
