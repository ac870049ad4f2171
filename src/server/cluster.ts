import { matchMaker, type ServerOptions } from "@colyseus/core";
import { RedisDriver } from "@colyseus/redis-driver";
import { RedisPresence } from "@colyseus/redis-presence";
import type { Redis } from "ioredis";
import { SERVERS } from "../../rooms/matchmaking/room-opener.js";
import { pick } from "../../shared/math/random.js";
import { connectRedis } from "../store/redis-connection.js";

/** Rooms that open at the same moment are not listed yet, so each choice is noted for a few seconds. */
const PLACE_SCRIPT = `
  local room, processes, places = ARGV[1], cjson.decode(ARGV[2]), cjson.decode(ARGV[3])
  local noted = redis.call("HGETALL", KEYS[1])
  for index = 1, #noted, 2 do
    if noted[index] ~= room then places[noted[index]] = places[noted[index]] or noted[index + 1] end
  end
  local counts, best = {}, processes[1]
  for _, process in pairs(places) do counts[process] = (counts[process] or 0) + 1 end
  for _, process in ipairs(processes) do
    if (counts[process] or 0) < (counts[best] or 0) then best = process end
  end
  redis.call("HSET", KEYS[1], room, best)
  redis.call("EXPIRE", KEYS[1], 3)
  return best`;

/** What Colyseus needs in order to share matchmaking with the other processes on a Redis. */
export async function clusterOptions(redisUrl: string, publicAddress: string): Promise<ServerOptions> {
  // Colyseus leaves many of its commands unawaited, so they must wait out an outage and not reject.
  const patient = { maxRetriesPerRequest: null };
  const forPresence = await connectRedis(redisUrl, patient);
  const forDriver = await connectRedis(redisUrl, patient).catch((error) => {
    forPresence.disconnect();
    throw error;
  });
  const driver = new RedisDriver(forDriver);
  return {
    presence: new RedisPresence(forPresence),
    driver,
    publicAddress,
    // Colyseus keeps this function for any later server of the process, by when its connection is closed.
    selectProcessIdToCreateRoom: async (name, options) => {
      if (matchMaker.driver !== driver) return matchMaker.processId;
      const servers: string[] | undefined = options?.[SERVERS];
      // Instances are many and small, so chance spreads them well, and their notes would never get to expire.
      if (servers && options.instance !== undefined) return pick(servers, Math.random);
      return processWithFewestRooms(forDriver, roomKey(name, options?.channel), servers);
    },
  };
}

/** Colyseus's own choice goes by counts that are up to a second old. A map's room names the processes that serve it. */
async function processWithFewestRooms(
  redis: Redis,
  room: string,
  servers: string[] | undefined,
): Promise<string> {
  const [stats, rooms] = await Promise.all([matchMaker.stats.fetchAll(), matchMaker.query({})]);
  const players = new Map(stats.map(({ processId, ccu }) => [processId, ccu]));
  const leastBusyFirst = [...(servers ?? players.keys())].sort(
    (a, b) => (players.get(a) ?? 0) - (players.get(b) ?? 0),
  );
  if (leastBusyFirst.length === 0) return matchMaker.processId;
  const listed = Object.fromEntries(
    rooms.map(({ name, metadata, roomId, processId }) => [
      roomKey(name, metadata?.channel || roomId),
      processId,
    ]),
  );
  const args = [room, JSON.stringify(leastBusyFirst), JSON.stringify(listed)];
  return (await redis.eval(PLACE_SCRIPT, 1, "truestep:placements", ...args)) as string;
}

function roomKey(name: string, channel: unknown): string {
  return JSON.stringify([name, channel]);
}
