import { matchMaker, type ServerOptions } from "@colyseus/core";
import { RedisDriver } from "@colyseus/redis-driver";
import { RedisPresence } from "@colyseus/redis-presence";
import type { Redis } from "ioredis";
import { SERVERS } from "../../rooms/matchmaking/room-opener.js";
import { pick } from "../../shared/math/random.js";
import { connectRedis } from "../store/redis-connection.js";

/**
 * Colyseus's counts of rooms are up to 2 s old, so the count after each choice is noted for a few seconds. Only a
 * map's room prolongs the notes: a game may open its own all the time, and the notes know of no room that closes.
 */
const PLACE_SCRIPT = `
  local best, fewest
  for _, process in ipairs(cjson.decode(ARGV[1])) do
    local rooms = math.max(process.rooms, tonumber(redis.call("HGET", KEYS[1], process.id) or 0))
    if not best or rooms < fewest then best, fewest = process.id, rooms end
  end
  redis.call("HSET", KEYS[1], best, fewest + 1)
  if ARGV[2] == "true" or redis.call("TTL", KEYS[1]) < 0 then redis.call("EXPIRE", KEYS[1], 3) end
  return best`;

export interface ClusterConnection {
  /** What Colyseus needs in order to share matchmaking with the other processes on a Redis. */
  readonly options: ServerOptions;
  /** Colyseus ends its timer and connections only if Redis answers. Otherwise they would keep the process alive. */
  close(): void;
}

export async function connectCluster(redisUrl: string, publicAddress: string): Promise<ClusterConnection> {
  // Colyseus leaves many of its commands unawaited, so they must wait out an outage and not reject.
  const patient = { maxRetriesPerRequest: null };
  const forPresence = await connectRedis(redisUrl, patient);
  const forDriver = await connectRedis(redisUrl, patient).catch((error) => {
    forPresence.disconnect();
    throw error;
  });
  const driver = new RedisDriver(forDriver);
  const options: ServerOptions = {
    presence: new RedisPresence(forPresence),
    driver,
    publicAddress,
    // Colyseus keeps this function for any later server of the process, by when its connection is closed.
    selectProcessIdToCreateRoom: async (_name, roomOptions) => {
      if (matchMaker.driver !== driver) return matchMaker.processId;
      const servers: string[] | undefined = roomOptions?.[SERVERS];
      // Instances are many and small, so chance spreads them well, and their notes would never get to expire.
      if (servers && roomOptions.instance !== undefined) return pick(servers, Math.random);
      return processWithFewestRooms(forDriver, servers);
    },
  };
  const close = (): void => {
    matchMaker.stats.clearAutoPersistInterval();
    forPresence.abandon();
    forDriver.abandon();
  };
  return { options, close };
}

/** A map's room names the processes that serve it. Of those with equally few rooms, the least busy is chosen. */
async function processWithFewestRooms(redis: Redis, servers: string[] | undefined): Promise<string> {
  const stats = new Map((await matchMaker.stats.fetchAll()).map((counts) => [counts.processId, counts]));
  const processes = [...(servers ?? stats.keys())]
    .map((id) => ({ id, rooms: stats.get(id)?.roomCount ?? 0, players: stats.get(id)?.ccu ?? 0 }))
    .sort((a, b) => a.players - b.players);
  if (processes.length === 0) return matchMaker.processId;
  const args = [JSON.stringify(processes), `${servers !== undefined}`];
  return (await redis.eval(PLACE_SCRIPT, 1, "truestep:placements", ...args)) as string;
}
