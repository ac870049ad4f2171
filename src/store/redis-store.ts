import type { Redis } from "ioredis";
import type { PlayerStore, PlayerWrite, StoredPlayer } from "../../rooms/players/player-store.js";
import { STORE_FORMAT_VERSION, unknownFormat } from "./format.js";
import { connectRedis, describeRedis } from "./redis-connection.js";

const FORMAT_KEY = "truestep:format";

const CLAIM_SCRIPT = `
  local before = redis.call("HMGET", KEYS[1], "holder", "record")
  local held = before[1] and before[1] ~= ""
  if not (ARGV[2] and held and before[1] ~= ARGV[2]) then
    redis.call("HSET", KEYS[1], "holder", ARGV[1])
  end
  return before`;

const SAVE_SCRIPT = `
  local applied = {}
  for index, key in ipairs(KEYS) do
    local holder, nextHolder, record = ARGV[index * 3 - 2], ARGV[index * 3 - 1], ARGV[index * 3]
    if redis.call("HGET", key, "holder") == holder then
      redis.call("HSET", key, "holder", nextHolder, "record", record)
      applied[index] = 1
    else
      applied[index] = 0
    end
  end
  return applied`;

type Fields = (string | null)[];

/** Keeps players in Redis, a hash each, for a cluster. */
export async function openRedisStore(url: string): Promise<PlayerStore> {
  // Commands fail rather than queue while Redis is away: a claim that ran late would unseat a live login.
  const redis = await connectRedis(url, { enableOfflineQueue: false, maxRetriesPerRequest: 0 });
  try {
    await redis.set(FORMAT_KEY, STORE_FORMAT_VERSION, "NX");
    const format = await redis.get(FORMAT_KEY);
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
    return parse(await this.#redis.hmget(keyOf(playerId), "holder", "record"));
  }

  async claim(playerId: string, holder: string, onlyFrom?: string): Promise<StoredPlayer> {
    const holders = onlyFrom === undefined ? [holder] : [holder, onlyFrom];
    return parse((await this.#redis.eval(CLAIM_SCRIPT, 1, keyOf(playerId), ...holders)) as Fields);
  }

  async save(writes: readonly PlayerWrite[]): Promise<boolean[]> {
    const keys = writes.map(({ playerId }) => keyOf(playerId));
    const values = writes.flatMap(({ holder, release, record }) => [
      holder,
      release ? "" : holder,
      JSON.stringify(record),
    ]);
    const applied = (await this.#redis.call("EVAL", [
      SAVE_SCRIPT,
      keys.length,
      ...keys,
      ...values,
    ])) as number[];
    return applied.map((flag) => flag === 1);
  }

  async close(): Promise<void> {
    this.#redis.disconnect();
  }
}

function keyOf(playerId: string): string {
  return `truestep:player:${playerId}`;
}

function parse([holder, record]: Fields): StoredPlayer {
  return { holder: holder || undefined, record: record ? JSON.parse(record) : undefined };
}
