import { Redis, type RedisOptions } from "ioredis";
import { systemClock } from "../../rooms/base/system-clock.js";
import { withDeadline } from "../../shared/time/clock.js";

const CONNECT_TIMEOUT_MS = 10_000;
/** Without back-off, so that after an outage all of a cluster's connections are back at about one time. */
const RETRY_MS = 200;

/** The URL without its password, for messages. */
export function describeRedis(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed?.host || !/^rediss?:$/.test(parsed.protocol)) {
    throw new Error("the Redis URL must look like redis://HOST:PORT or rediss://HOST:PORT");
  }
  return `${parsed.protocol}//${parsed.host}`;
}

/** Fails at once if Redis is not there now. Later outages are ridden out by reconnecting. */
export async function connectRedis(
  url: string,
  options: Pick<RedisOptions, "maxRetriesPerRequest" | "enableOfflineQueue">,
): Promise<Redis> {
  const where = describeRedis(url);
  const redis = new Redis(url, {
    ...options,
    lazyConnect: true,
    disconnectTimeout: 200,
    retryStrategy: () => RETRY_MS,
  });
  let firstError: Error | undefined;
  // Whoever sends a command hears of a failure. Without a listener, ioredis would print each one too.
  redis.on("error", (error: Error) => {
    firstError ??= error;
  });
  try {
    await withDeadline(systemClock, redis.connect(), CONNECT_TIMEOUT_MS, "it");
    return redis;
  } catch (error) {
    redis.disconnect();
    const cause = (firstError ?? error) as NodeJS.ErrnoException;
    throw new Error(`cannot reach Redis at ${where}: ${cause.message || cause.code}`);
  }
}
