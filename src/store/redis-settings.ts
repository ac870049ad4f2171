import type { Redis } from "ioredis";

export type RedisInfo = Readonly<Record<string, string | undefined>>;

const OTHER_STORE = "or keep the players in PostgreSQL with --store";

/** Hosted Redis mostly refuses CONFIG, but INFO tells the same. */
export async function infoOf(redis: Redis): Promise<RedisInfo> {
  const lines = (await redis.info()).matchAll(/^(\w+):(.*)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
}

/** Why this Redis is of no use to Truestep at all. */
export function clusterModeFault(info: RedisInfo): string | undefined {
  return info.cluster_enabled === "1" || info.redis_mode === "cluster"
    ? "it has cluster-enabled yes, which parts keys that are written together. Use a Redis with cluster-enabled no"
    : undefined;
}

/** Why this Redis would lose players. */
export async function durabilityFault(redis: Redis): Promise<string | undefined> {
  const info = await infoOf(redis).catch((error: Error) => error);
  if (info instanceof Error)
    return `appendonly and maxmemory-policy cannot be checked (${info.message}). Allow INFO, ${OTHER_STORE}`;
  const { aof_enabled: appends, maxmemory_policy: policy = "unknown" } = info;
  const syncing = await redis.config("GET", "appendfsync").catch(() => []);
  const wrong = [
    appends !== "1" && [`appendonly ${appends ? "no" : "unknown"}`, "appendonly yes"],
    (syncing as string[])[1] === "no" && ["appendfsync no", "appendfsync always"],
    policy !== "noeviction" && [`maxmemory-policy ${policy}`, "maxmemory-policy noeviction"],
  ].filter((pair) => pair !== false);
  if (wrong.length === 0) return undefined;
  const [found, wanted] = [0, 1].map((side) => wrong.map((pair) => pair[side]).join(" and "));
  return `with ${found} it would lose players. Set ${wanted}, ${OTHER_STORE}`;
}
