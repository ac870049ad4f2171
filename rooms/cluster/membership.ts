import { LocalPresence, matchMaker } from "@colyseus/core";
import { type Clock, sleep, withDeadline } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import { redisConnection } from "../colyseus/redis.js";
import type { Directory } from "./directory.js";
import { CATALOG_REVISIONS_KEY, CATALOGS_KEY, HEARTBEATS_KEY } from "./keys.js";
import { RecurringTask } from "./recurring-task.js";

const POLL_MS = 100;
/** Less than it takes the others to find this process silent. */
const RESTORE_TIMEOUT_MS = 3000;
const MAX_POLLS = 100;
const MAX_READS = 5;
/** While a process restores, its heartbeat is this much lower: far below any that the others remember. */
const RESTORING_BEATS = 1e6;

/**
 * This process's place in the cluster, which may be a cluster of one. Its heartbeat tells the others that it
 * runs, and tells it when Redis has lost data. It then writes its part again before anyone relies on Redis.
 */
export class Membership {
  readonly directory: Directory;
  readonly heartbeat: RecurringTask;
  readonly #clock: Clock;
  readonly #log: Log;
  /** The number that Redis has confirmed. It starts at the time of day, so that it is above any from before. */
  #count: number;
  #announcedRevision = 0;
  /** From losing the connection to Redis until the others have been told of that. */
  #disconnected = false;
  #stopWatching: (() => void) | undefined;
  #restorePlayers: () => Promise<void> = async () => {};

  constructor(directory: Directory, clock: Clock, log: Log) {
    this.directory = directory;
    this.#clock = clock;
    this.#log = log;
    this.#count = Math.floor(clock.unixMs());
    this.heartbeat = new RecurringTask("heartbeat", () => this.#beat(), log);
  }

  /** Call before the others can hear of this process. */
  async prepare(): Promise<void> {
    await this.directory.refresh();
    const { versionFault } = this.directory;
    if (versionFault) throw new Error(versionFault);
    await this.directory.forgetLonePredecessor();
  }

  async join(restorePlayers: () => Promise<void>): Promise<void> {
    this.#restorePlayers = restorePlayers;
    await this.directory.refresh();
    await this.#announce();
    await matchMaker.presence.hset(HEARTBEATS_KEY, matchMaker.processId, `${this.#count}`);
    this.heartbeat.start(this.#clock);
    this.#watchConnection();
  }

  /** The others go on remembering its maps for `missingMapSeconds`. */
  leave(): void {
    this.heartbeat.stop();
    this.#stopWatching?.();
  }

  /** Whether what Redis lacks can be believed not to exist: a room that is not listed, or a player whom nobody holds. */
  async isRestored(): Promise<boolean> {
    // A process's own memory loses nothing, and asking it would go through every room's topic at each join.
    if (matchMaker.presence instanceof LocalPresence) return true;
    const [confirmed, wasDisconnected] = [this.#count, this.#disconnected];
    await this.directory.refresh();
    const isBehind = this.directory.ownHeartbeat < confirmed;
    if (isBehind) void this.heartbeat.runNow();
    return !isBehind && !this.directory.hasPeerBehind && !wasDisconnected && !this.#disconnected;
  }

  async untilRestored(): Promise<void> {
    for (let polls = 0; polls < MAX_POLLS; polls++) {
      if (await this.isRestored()) return;
      await sleep(this.#clock, POLL_MS);
    }
    throw new Error("Redis has lost data, and the cluster has not yet written it again");
  }

  /** Reads again if Redis lost data meanwhile, so that what the result lacks does not exist. */
  async whileRestored<T>(read: () => Promise<T>): Promise<T> {
    for (let reads = 0; reads < MAX_READS; reads++) {
      await this.untilRestored();
      const { restoreCount } = this.directory.rooms;
      const result = await read();
      if ((await this.isRestored()) && restoreCount === this.directory.rooms.restoreCount) return result;
    }
    throw new Error("Redis keeps losing data");
  }

  /** A failover may lose less than a heartbeat's writes. Deleting the heartbeats has every process restore. */
  #watchConnection(): void {
    const connection = redisConnection();
    const onClose = (): void => {
      this.#disconnected = true;
    };
    const onReady = async (): Promise<void> => {
      if (!this.#disconnected) return;
      await matchMaker.presence.del(HEARTBEATS_KEY);
      this.#disconnected = false;
      void this.heartbeat.runNow();
    };
    connection?.on("close", onClose).on("ready", onReady);
    this.#stopWatching = () => connection?.off("close", onClose).off("ready", onReady);
  }

  async #beat(): Promise<void> {
    const { directory } = this;
    if (!(await this.#raise(1))) await this.#restore();
    await directory.refresh();
    await directory.countSilence();
    if (this.#announcedRevision !== directory.catalogRevision) await this.#announce();
    if (!directory.isReachable(matchMaker.processId))
      throw new Error("this process's subscriptions are lost");
  }

  /** Resolves to false if Redis had lost the heartbeat, or had an older one. */
  async #raise(beats: number): Promise<boolean> {
    const count = await matchMaker.presence.hincrby(HEARTBEATS_KEY, matchMaker.processId, beats);
    if (count <= this.#count) return false;
    this.#count = count;
    return true;
  }

  /** It ends by raising the heartbeat, not by setting it, so another loss meanwhile leaves it behind. */
  async #restore(): Promise<void> {
    this.#log.warn({}, "Redis may have lost data; writing this process's rooms and players again");
    await matchMaker.presence.hset(HEARTBEATS_KEY, matchMaker.processId, `${this.#count - RESTORING_BEATS}`);
    const players = withDeadline(this.#clock, this.#restorePlayers(), RESTORE_TIMEOUT_MS, "the player store");
    await Promise.all([
      // Saving goes on trying by itself, and a store that stays away must not hold up the whole cluster.
      players.catch((err) => this.#log.warn({ err }, "the players could not be written again yet")),
      matchMaker.restoreMissingRoomCaches(),
      this.directory.rooms.restore(),
      matchMaker.stats.persist(true),
      this.#announce(),
    ]);
    await this.#raise(RESTORING_BEATS + 1);
  }

  async #announce(): Promise<void> {
    const { catalog, catalogRevision } = this.directory;
    await matchMaker.presence.hset(CATALOGS_KEY, matchMaker.processId, JSON.stringify(catalog));
    await matchMaker.presence.hset(CATALOG_REVISIONS_KEY, matchMaker.processId, `${catalogRevision}`);
    this.#announcedRevision = catalogRevision;
  }
}
