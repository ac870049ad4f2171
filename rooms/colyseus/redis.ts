import type { EventEmitter } from "node:events";
import { matchMaker } from "@colyseus/core";
import { type Clock, sleep } from "../../shared/time/clock.js";

const RETRY_MS = 200;
/** Redis did not take the command, and may later. The last is ioredis giving up on a Redis that is away. */
const PASSING_FAILURE =
  /^(BUSY|LOADING|READONLY|MASTERDOWN|OOM|MISCONF|NOREPLICAS|Reached the max retries per request) /;

type RedisClient = Record<string, (...args: unknown[]) => Promise<unknown>>;

/** The private members of `@colyseus/redis-driver` and `@colyseus/redis-presence` 0.18. Others have none of them. */
interface DriverInternals {
  _client?: RedisClient;
  _concurrentRoomCacheRequest?: unknown;
  _roomCacheRequestByName: Record<string, unknown>;
  getRooms?(name?: string): Promise<unknown>;
}
interface PresenceInternals {
  pub?: RedisClient & Partial<EventEmitter>;
  sub?: RedisClient;
}

const patched = new WeakSet<object>();

/** Keeps one failed Redis command from breaking Colyseus's matchmaking for good, whoever made the connections. */
export function surviveRedisFailures(clock: Clock): void {
  const driver = matchMaker.driver as unknown as DriverInternals;
  const { pub, sub } = matchMaker.presence as PresenceInternals;
  if (patched.has(driver)) return;
  patched.add(driver);
  forgetFailedListings(driver);
  if (driver._client) retryInOrder(driver._client, ["hset", "hdel"], clock);
  if (pub) retryInOrder(pub, ["publish", "hset", "hdel"], clock);
  if (sub) retryInOrder(sub, ["subscribe", "unsubscribe"], clock);
}

/** The presence's connection, for its `close` and `ready` events. Colyseus itself does not pass them on. */
export function redisConnection(): EventEmitter | undefined {
  const { pub } = matchMaker.presence as PresenceInternals;
  return typeof pub?.on === "function" ? (pub as unknown as EventEmitter) : undefined;
}

/** The driver shares one request for the list of rooms among its callers, and drops it only when it succeeds. */
function forgetFailedListings(driver: DriverInternals): void {
  const stock = driver.getRooms;
  if (!stock || !driver._roomCacheRequestByName) return;
  driver.getRooms = (name) =>
    stock.call(driver, name).catch((error) => {
      driver._concurrentRoomCacheRequest = undefined;
      delete driver._roomCacheRequestByName[String(name)];
      throw error;
    });
}

/**
 * Colyseus sends these commands where nothing catches a rejection, which ends the process. A failed subscription
 * also leaves a room deaf, or a request to another process pending, for ever.
 */
function retryInOrder(client: RedisClient, commands: readonly string[], clock: Clock): void {
  let backlog: Promise<unknown> | undefined;
  const enqueue = (send: () => Promise<unknown>): Promise<unknown> => {
    const result = (backlog ?? Promise.resolve()).then(() => untilTaken(send, clock));
    const done = (): void => {
      if (backlog === tail) backlog = undefined;
    };
    const tail: Promise<void> = result.then(done, done);
    backlog = tail;
    return result;
  };
  for (const command of commands) {
    const stock = client[command];
    if (typeof stock !== "function") continue;
    client[command] = (...args) => {
      // A callback would be called once for each try.
      if (typeof args.at(-1) === "function") return stock.apply(client, args);
      const send = (): Promise<unknown> => stock.apply(client, args).catch(ignoreWhenStopping);
      if (backlog) return enqueue(send);
      return send().catch((error) => (isPassing(error) ? enqueue(send) : Promise.reject(error)));
    };
  }
}

async function untilTaken(send: () => Promise<unknown>, clock: Clock): Promise<unknown> {
  for (;;) {
    try {
      return await send();
    } catch (error) {
      if (!isPassing(error)) throw error;
    }
    await sleep(clock, RETRY_MS);
  }
}

/** Colyseus closes its connections while requests from other processes are still being answered. */
function ignoreWhenStopping(error: Error): void {
  const stopping = matchMaker.state === matchMaker.MatchMakerState.SHUTTING_DOWN;
  if (!stopping || error.message !== "Connection is closed.") throw error;
}

function isPassing(error: unknown): boolean {
  return error instanceof Error && PASSING_FAILURE.test(error.message);
}
