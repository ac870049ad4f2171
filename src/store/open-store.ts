// A store's driver is loaded only here, when that store is opened, so a host without one can use the others.
import type { PlayerStore } from "../../rooms/players/player-store.js";

/**
 * Opens, or creates, `players.db` in a folder. Any process may read it, but only one may write: the first
 * to do so, until it closes its stores or ends.
 */
export async function openSqliteStore(folder: string): Promise<PlayerStore> {
  const { SqliteStore } = await import("./sqlite-store.js").catch((error: Error) => {
    const host = `${process.platform} on ${process.arch}`;
    throw new Error(`cannot load the SQLite driver for ${host}: ${error.message.trim().split("\n")[0]}`);
  });
  return SqliteStore.open(folder);
}
