import { matchMaker, type ServerOptions } from "@colyseus/core";
import { RedisDriver } from "@colyseus/redis-driver";
import { RedisPresence } from "@colyseus/redis-presence";
import { connectRedis } from "../store/redis-connection.js";

/** What Colyseus needs in order to share matchmaking with the other processes on a Redis. */
export async function clusterOptions(redisUrl: string, publicAddress: string): Promise<ServerOptions> {
  // Colyseus leaves many of its commands unawaited, so they must wait out an outage and not reject.
  const patient = { maxRetriesPerRequest: null };
  return {
    presence: new RedisPresence(await connectRedis(redisUrl, patient)),
    driver: new RedisDriver(await connectRedis(redisUrl, patient)),
    publicAddress,
    selectProcessIdToCreateRoom: processWithFewestRooms,
  };
}

/** Counts the listed rooms. Colyseus's own choice goes by counts that are up to a second old. */
async function processWithFewestRooms(): Promise<string> {
  const [processes, rooms] = await Promise.all([matchMaker.stats.fetchAll(), matchMaker.query({})]);
  const loads = processes.map(({ processId, ccu }) => ({
    processId,
    ccu,
    roomCount: rooms.filter((room) => room.processId === processId).length,
  }));
  loads.sort((a, b) => a.roomCount - b.roomCount || a.ccu - b.ccu);
  return loads[0]?.processId ?? matchMaker.processId;
}
