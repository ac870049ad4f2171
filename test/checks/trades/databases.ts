import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { PlayerStore } from "../../../rooms/players/player-store.js";
import { openPostgresStore, openRedisStore, openSqliteStore } from "../../../src/index.js";
import { PostgresServer } from "../../support/postgres-server.js";
import { RedisServer } from "../../support/redis-server.js";

export const STORES = ["sqlite", "redis", "postgres"] as const;
export type StoreName = (typeof STORES)[number];

/** Of a URL, or else of a folder. */
export function openStoreAt(place: string): Promise<PlayerStore> {
  if (place.startsWith("postgres:")) return openPostgresStore(place);
  return place.startsWith("redis:") ? openRedisStore(place) : openSqliteStore(place);
}

/** A store of our own, on loopback or in a folder, with the Redis that a cluster on it needs. */
export class Databases {
  readonly #folder: string;
  #redis: RedisServer | undefined;
  #postgres: PostgresServer | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  get storePlace(): string {
    return this.#postgres?.url ?? this.#redis?.url ?? join(this.#folder, "data");
  }

  get redisUrl(): string | undefined {
    return this.#redis?.url;
  }

  async start(store: StoreName): Promise<void> {
    if (store === "sqlite") return;
    const redisFolder = join(this.#folder, "redis");
    mkdirSync(redisFolder);
    this.#redis = await RedisServer.start(redisFolder);
    if (store === "postgres") this.#postgres = await PostgresServer.start();
  }

  /** It crashes, and comes back with what its files have. */
  async restartStore(awayMs: number): Promise<void> {
    await (this.#postgres ?? this.#redis)?.kill();
    await sleep(awayMs);
    await (this.#postgres ? this.#postgres.launch() : this.#redis?.launch({ keep: true }));
  }

  async restartRedisEmpty(awayMs: number): Promise<void> {
    await this.#redis?.kill();
    await sleep(awayMs);
    await this.#redis?.launch();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#redis?.kill(), this.#postgres?.close()]);
  }
}
