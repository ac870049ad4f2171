// A store's driver is loaded only here, when that store is opened, so a host without one can use the others.
import type { PlayerStore } from "../../rooms/players/player-store.js";
import type { BuiltInStore } from "./built-in-store.js";

/** A copy holds this id in its target until it has been checked. */
export const UNFINISHED_COPY = "copy:unfinished";

export interface OpenOptions {
  /** It has to be there already, but need not be fit to keep players. */
  readonly onlyToRead?: boolean;
}

/**
 * Opens, or creates, `players.db` in a folder. Any process may read it, but only one may write: the first
 * to do so, until it closes its stores or ends.
 */
export async function openSqliteStore(folder: string): Promise<PlayerStore> {
  // It would become a folder that is named after its password, on a disk that the next deploy may not have.
  if (/^[a-z][\w+.-]+:\/\//i.test(folder))
    throw new Error("the data folder is a URL: give that as --store, or as the option store");
  return ifWhole(await openFolder(folder));
}

/** Keeps players and rooms in Redis. Rejects if that Redis is set up so that it would lose them. */
export async function openRedisStore(url: string): Promise<PlayerStore> {
  return ifWhole(await openRedis(url));
}

/** Keeps players and rooms in PostgreSQL, and makes its tables if they are missing. */
export async function openPostgresStore(url: string): Promise<PlayerStore> {
  return ifWhole(await openPostgres(url));
}

export async function openUrl(url: string, options?: OpenOptions): Promise<BuiltInStore> {
  if (/^postgres(ql)?:/i.test(url)) return openPostgres(url, options);
  if (/^rediss?:/i.test(url)) return openRedis(url, options);
  throw new Error("a store's URL must begin with postgres://, redis:// or rediss://");
}

export async function openFolder(folder: string, options?: OpenOptions): Promise<BuiltInStore> {
  const { SqliteStore } = await import("./sqlite-store.js").catch((error: Error) => {
    const [host, cause] = [`${process.platform} on ${process.arch}`, error.message.trim().split("\n")[0]];
    throw new Error(
      `cannot load the SQLite driver for ${host} (${cause}). Keep the players elsewhere with --store`,
    );
  });
  return SqliteStore.open(folder, { mustExist: options?.onlyToRead });
}

/** Whoever is missing from half a copy would come back as a new player. */
export async function ifWhole(store: BuiltInStore): Promise<BuiltInStore> {
  try {
    if (!(await store.load(UNFINISHED_COPY)).holder) return store;
    throw new Error(`${store.description} holds an unfinished copy. Run truestep store copy again`);
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function openRedis(url: string, options?: OpenOptions): Promise<BuiltInStore> {
  return (await import("./redis-store.js")).RedisStore.open(url, options);
}

async function openPostgres(url: string, options?: OpenOptions): Promise<BuiltInStore> {
  return (await import("./postgres-store.js")).PostgresStore.open(url, options);
}
