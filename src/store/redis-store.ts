import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import {
  GUEST_PREFIX,
  type ListedRecord,
  type PlayerWrite,
  RESTORE,
  type RestoredPlayer,
  type StoredPlayer,
} from "../../rooms/players/player-store.js";
import {
  type BuiltInStore,
  isEmpty,
  PAGE_DATA_LENGTH,
  PAGE_RECORDS,
  tombstoneSeconds,
} from "./built-in-store.js";
import { STORE_FORMAT_VERSION, unknownFormat } from "./format.js";
import { Outcome, pagesOf, saveInPages } from "./paged-writes.js";
import { RedisConfirmer } from "./redis-confirmer.js";
import { connectRedis, describeRedis, disconnect } from "./redis-connection.js";
import {
  CLAIM_SCRIPT,
  DELETE_SCRIPT,
  EXPIRE_SCRIPT,
  FIELDS,
  INSERT_SCRIPT,
  LIST_SCRIPT,
  MIGRATE_SCRIPT,
  RESTORE_SCRIPT,
  SAVE_SCRIPT,
} from "./redis-scripts.js";
import { durabilityFault } from "./redis-settings.js";
import { throwBare } from "./store-url.js";

const FORMAT_KEY = "truestep:format";
const KEY_PREFIX = "truestep:player:";
/** Commands fail rather than queue while Redis is away: a claim that ran late would unseat a live login. */
const IMPATIENT = { enableOfflineQueue: false, maxRetriesPerRequest: 0 };

type Fields = (string | null)[];
type Entry = Pick<PlayerWrite, "playerId" | "record" | "dataUnchanged">;

/** Keeps players and rooms in Redis, a hash each. */
export class RedisStore implements BuiltInStore {
  readonly savesGroups = true;
  readonly description: string;
  readonly #redis: Redis;
  readonly #confirmer: RedisConfirmer;
  readonly #connections: readonly Redis[];

  private constructor(description: string, connections: readonly Redis[]) {
    this.description = description;
    this.#connections = connections;
    this.#redis = connections[0];
    this.#confirmer = new RedisConfirmer(connections[1]);
  }

  /** A Redis that would lose players is refused, unless they are only to be read from it. */
  static async open(url: string, { onlyToRead = false } = {}): Promise<RedisStore> {
    const description = describeRedis(url);
    const connections: Redis[] = [];
    try {
      while (connections.length < 3) connections.push(await connectRedis(url, IMPATIENT));
      const [redis, , listener] = connections;
      const fault = onlyToRead ? undefined : await durabilityFault(redis);
      if (fault) throw new Error(`cannot use Redis at ${description}: ${fault}`);
      const store = new RedisStore(description, connections);
      if (onlyToRead && !(await redis.exists(FORMAT_KEY)) && (await isEmpty(store)))
        throw new Error(`Redis at ${description} has no store of Truestep's. Check its database number`);
      const format = await redis.eval(MIGRATE_SCRIPT, 1, FORMAT_KEY, STORE_FORMAT_VERSION);
      if (format !== String(STORE_FORMAT_VERSION)) throw unknownFormat(`Redis at ${description}`, format);
      // Every open store listens on one silent channel, so that Redis can count them.
      await listener.subscribe(usersChannelOf(redis));
      return store;
    } catch (error) {
      await Promise.all(connections.map(disconnect));
      return throwBare(error);
    }
  }

  async load(playerId: string): Promise<StoredPlayer> {
    return parse(await this.#redis.hmget(keyOf(playerId), ...FIELDS).catch(throwBare));
  }

  async claim(playerId: string, holder: string, onlyFrom?: string): Promise<StoredPlayer> {
    const holders = onlyFrom === undefined ? [holder] : [holder, onlyFrom];
    return parse(await this.#run(CLAIM_SCRIPT, [keyOf(playerId)], holders));
  }

  async save(writes: readonly PlayerWrite[]): Promise<boolean[]> {
    const confirming = writes.some((write) => !write.unconfirmed);
    const receipts: string[] = [];
    const applied = await saveInPages(writes, async (groups) => {
      const receipt = confirming ? [newReceipt()] : [];
      const values = groups.flatMap((group, index) =>
        group.flatMap((write) => [
          index + 1,
          write.holder,
          write.release ? "" : write.holder,
          ...fieldsOf(write),
        ]),
      );
      const outcomes = await this.#run<number[]>(SAVE_SCRIPT, [...keysOf(groups.flat()), ...receipt], values);
      if (outcomes.includes(Outcome.Applied)) receipts.push(...receipt);
      return outcomes;
    });
    await this.#confirmer.confirm(receipts).catch(throwBare);
    return applied;
  }

  async [RESTORE](players: readonly RestoredPlayer[]): Promise<void> {
    const restore = (page: RestoredPlayer[]): Promise<unknown> =>
      this.#run(
        RESTORE_SCRIPT,
        keysOf(page),
        page.flatMap((player) => [player.holder ?? "", ...fieldsOf(player)]),
      );
    await Promise.all(pagesOf(players.map((player) => [player])).map((page) => restore(page.flat())));
  }

  async insert(records: readonly ListedRecord[]): Promise<void> {
    await this.#run(INSERT_SCRIPT, keysOf(records), records.flatMap(fieldsOf));
  }

  async deleteHeld(playerId: string, holder: string): Promise<boolean> {
    const receipt = newReceipt();
    const values = [holder, tombstoneSeconds(holder)];
    if ((await this.#run(DELETE_SCRIPT, [keyOf(playerId), receipt], values)) !== 1) return false;
    await this.#confirmer.confirm([receipt]).catch(throwBare);
    return true;
  }

  async expireGuests(savedBeforeMs: number): Promise<number> {
    let count = 0;
    for await (const keys of this.#scan(GUEST_PREFIX))
      count += await this.#run<number>(EXPIRE_SCRIPT, keys, [savedBeforeMs]);
    return count;
  }

  async *list(): AsyncIterable<ListedRecord[]> {
    for await (const keys of this.#scan("")) {
      while (keys.length > 0) {
        const rows = await this.#run<Fields[]>(LIST_SCRIPT, keys, [PAGE_DATA_LENGTH]);
        yield keys.splice(0, rows.length).flatMap((key, index) => {
          const { record } = parse(rows[index]);
          return record ? [{ playerId: key.slice(KEY_PREFIX.length), record }] : [];
        });
      }
    }
  }

  async isInUse(): Promise<boolean> {
    const [, listeners] = await this.#redis.pubsub("NUMSUB", usersChannelOf(this.#redis));
    return (listeners as number) > 1;
  }

  async close(): Promise<void> {
    await Promise.all(this.#connections.map(disconnect));
  }

  /** ioredis puts a URL's `keyPrefix` before every key, but knows nothing of patterns and answers. */
  async *#scan(idPrefix: string): AsyncIterable<string[]> {
    const { keyPrefix = "" } = this.#redis.options;
    const match = `${keyPrefix.replace(/[*?[\\]/g, "\\$&")}${keyOf(idPrefix)}*`;
    for await (const keys of this.#redis.scanStream({ match, count: PAGE_RECORDS }))
      yield (keys as string[]).map((key) => key.slice(keyPrefix.length));
  }

  #run<T>(script: string, keys: readonly string[], values: readonly (string | number)[]): Promise<T> {
    return this.#redis.call("EVAL", [script, keys.length, ...keys, ...values]).catch(throwBare) as Promise<T>;
  }
}

/** Channels belong to no database. */
function usersChannelOf(redis: Redis): string {
  return `truestep:stores:${redis.options.db}`;
}

function newReceipt(): string {
  return `truestep:receipt:${randomUUID()}`;
}

function fieldsOf({ record, dataUnchanged }: Entry): string[] {
  const { data = "", dataVersion = "", ...place } = record;
  return [JSON.stringify(place), dataVersion, dataUnchanged ? "" : data];
}

function keyOf(playerId: string): string {
  return KEY_PREFIX + playerId;
}

function keysOf(entries: readonly Entry[]): string[] {
  return entries.map(({ playerId }) => keyOf(playerId));
}

function parse([holder, record, data, dataVersion]: Fields): StoredPlayer {
  const gameData = data ? { data, dataVersion: dataVersion || undefined } : {};
  return { holder: holder || undefined, record: record ? { ...JSON.parse(record), ...gameData } : undefined };
}
