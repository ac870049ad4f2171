import { matchMaker, type ServerOptions } from "@colyseus/core";
import { RedisDriver } from "@colyseus/redis-driver";
import { RedisPresence } from "@colyseus/redis-presence";
import { connectRedis } from "../store/redis-connection.js";

/** What Colyseus needs in order to share matchmaking with the other processes on a Redis. */
export async function clusterOptions(redisUrl: string, publicAddress: string): Promise<ServerOptions> {
  // Colyseus leaves many of its commands unawaited, so they must wait out an outage and not reject.
  const patient = { maxRetriesPerRequest: null };
  const forPresence = await connectRedis(redisUrl, patient);
  const forDriver = await connectRedis(redisUrl, patient).catch((error) => {
    forPresence.disconnect();
    throw error;
  });
  // Redis may be back without its data, and a map that is not listed would be opened a second time.
  forDriver.on("ready", () => {
    void Promise.allSettled([matchMaker.restoreMissingRoomCaches(), matchMaker.stats.persist(true)]);
  });
  return {
    presence: new RedisPresence(forPresence),
    driver: new RedisDriver(forDriver),
    publicAddress,
    selectProcessIdToCreateRoom: processWithFewestRooms,
  };
}

/** Counts the listed rooms. Colyseus's own choice goes by counts that are up to a second old. */
async function processWithFewestRooms(): Promise<string> {
  const [processes, rooms, turn] = await Promise.all([
    matchMaker.stats.fetchAll(),
    matchMaker.query({}),
    matchMaker.presence.incr("truestep:placements"),
  ]);
  const roomCountOf = (id: string): number => rooms.filter(({ processId }) => processId === id).length;
  const ids = processes.map(({ processId }) => processId).sort();
  const fewest = Math.min(...ids.map(roomCountOf));
  const emptiest = ids.filter((id) => roomCountOf(id) === fewest);
  // Maps that open at the same moment all see the same counts, so they take turns.
  return emptiest[turn % emptiest.length] ?? matchMaker.processId;
}
