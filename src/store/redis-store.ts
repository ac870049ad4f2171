import type { Redis } from "ioredis";
import {
  GUEST_PREFIX,
  type PlayerStore,
  type PlayerWrite,
  RESTORE,
  type RestoredPlayer,
  type StoredPlayer,
} from "../../rooms/players/player-store.js";
import { STORE_FORMAT_VERSION, unknownFormat } from "./format.js";
import { connectRedis, describeRedis } from "./redis-connection.js";
import {
  CLAIM_SCRIPT,
  DELETE_SCRIPT,
  EXPIRE_SCRIPT,
  FIELDS,
  MIGRATE_SCRIPT,
  RESTORE_SCRIPT,
  SAVE_SCRIPT,
  SaveOutcome,
} from "./redis-scripts.js";
import { durabilityFault } from "./redis-settings.js";

const FORMAT_KEY = "truestep:format";
const TOMBSTONE_SECONDS = 24 * 60 * 60;
const SCAN_PAGE_KEYS = 500;
/** Redis does nothing else while a script runs, so a crowd's data goes in several. */
const SCRIPT_DATA_LENGTH = 2 ** 20;

type Fields = (string | null)[];
type Entry = Pick<PlayerWrite, "playerId" | "record" | "dataUnchanged">;

/** Keeps players in Redis, a hash each, for a cluster. */
export async function openRedisStore(url: string): Promise<PlayerStore> {
  // Commands fail rather than queue while Redis is away: a claim that ran late would unseat a live login.
  const redis = await connectRedis(url, { enableOfflineQueue: false, maxRetriesPerRequest: 0 });
  try {
    const fault = await durabilityFault(redis);
    if (fault) throw new Error(`cannot use Redis at ${describeRedis(url)}: ${fault}`);
    const format = await redis.eval(MIGRATE_SCRIPT, 1, FORMAT_KEY, STORE_FORMAT_VERSION);
    if (format !== String(STORE_FORMAT_VERSION))
      throw unknownFormat(`Redis at ${describeRedis(url)}`, format);
  } catch (error) {
    redis.disconnect();
    throw error;
  }
  return new RedisStore(redis);
}

class RedisStore implements PlayerStore {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async load(playerId: string): Promise<StoredPlayer> {
    return parse(await this.#redis.hmget(keyOf(playerId), ...FIELDS));
  }

  async claim(playerId: string, holder: string, onlyFrom?: string): Promise<StoredPlayer> {
    const holders = onlyFrom === undefined ? [holder] : [holder, onlyFrom];
    return parse((await this.#redis.eval(CLAIM_SCRIPT, 1, keyOf(playerId), ...holders)) as Fields);
  }

  async save(writes: readonly PlayerWrite[]): Promise<boolean[]> {
    const outcomes = await this.#write(writes);
    const lacking = writes.filter((_, index) => outcomes[index] === SaveOutcome.LacksData);
    const again = await this.#write(lacking.map((write) => ({ ...write, dataUnchanged: false })));
    return outcomes.map(
      (outcome) => (outcome === SaveOutcome.LacksData ? again.shift() : outcome) === SaveOutcome.Applied,
    );
  }

  async [RESTORE](players: readonly RestoredPlayer[]): Promise<void> {
    await this.#evalInPages(RESTORE_SCRIPT, players, (player) => [player.holder ?? "", ...fieldsOf(player)]);
  }

  async deleteHeld(playerId: string, holder: string): Promise<boolean> {
    return (await this.#redis.eval(DELETE_SCRIPT, 1, keyOf(playerId), holder, TOMBSTONE_SECONDS)) === 1;
  }

  async expireGuests(savedBeforeMs: number): Promise<number> {
    let count = 0;
    const pages = this.#redis.scanStream({ match: `${keyOf(GUEST_PREFIX)}*`, count: SCAN_PAGE_KEYS });
    for await (const keys of pages as AsyncIterable<string[]>)
      count += (await this.#redis.eval(EXPIRE_SCRIPT, keys.length, ...keys, savedBeforeMs)) as number;
    return count;
  }

  async close(): Promise<void> {
    this.#redis.disconnect();
  }

  async #write(writes: readonly PlayerWrite[]): Promise<number[]> {
    const valuesOf = (write: PlayerWrite): string[] => [
      write.holder,
      write.release ? "" : write.holder,
      ...fieldsOf(write),
    ];
    return (await this.#evalInPages(SAVE_SCRIPT, writes, valuesOf)) as number[];
  }

  async #evalInPages<T extends Entry>(
    script: string,
    entries: readonly T[],
    valuesOf: (entry: T) => string[],
  ): Promise<unknown[]> {
    const calls = pagesOf(entries).map((page) => {
      const keys = page.map(({ playerId }) => keyOf(playerId));
      return this.#redis.call("EVAL", [script, keys.length, ...keys, ...page.flatMap(valuesOf)]);
    });
    return (await Promise.all(calls)).flat();
  }
}

function pagesOf<T extends Entry>(writes: readonly T[]): T[][] {
  const pages: T[][] = [];
  let length = Number.POSITIVE_INFINITY;
  for (const write of writes) {
    if (length >= SCRIPT_DATA_LENGTH) {
      pages.push([]);
      length = 0;
    }
    pages[pages.length - 1].push(write);
    if (!write.dataUnchanged) length += write.record.data?.length ?? 0;
  }
  return pages;
}

function fieldsOf({ record, dataUnchanged }: Entry): string[] {
  const { data = "", dataVersion = "", ...place } = record;
  return [JSON.stringify(place), dataVersion, dataUnchanged ? "" : data];
}

function keyOf(playerId: string): string {
  return `truestep:player:${playerId}`;
}

function parse([holder, record, data, dataVersion]: Fields): StoredPlayer {
  const gameData = data ? { data, dataVersion: dataVersion || undefined } : {};
  return { holder: holder || undefined, record: record ? { ...JSON.parse(record), ...gameData } : undefined };
}
