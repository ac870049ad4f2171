import { accessSync, constants, existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { ResultCode, resultCodeOf, SqliteConnection } from "./sqlite-connection.js";

/** The locks of this process, whose stores share them, by file. */
const held = new Map<string, { readonly db: SqliteConnection; users: number }>();

export class FolderInUse extends Error {}

export function lockFileIn(folder: string): string {
  return join(folder, "players.lock");
}

/**
 * Keeps other processes from writing to a store, and returns the function that ends this. The lock is an
 * open transaction on an empty database: the operating system's own file lock, which ends with its process.
 * The store itself is not locked, so readers and backups go on.
 */
export function lockStore(storeFile: string): () => void {
  const file = lockFileIn(realpathSync(dirname(storeFile)));
  const lock = held.get(file) ?? { db: take(file), users: 0 };
  held.set(file, lock);
  lock.users++;
  return () => {
    if (--lock.users > 0) return;
    held.delete(file);
    lock.db.close();
  };
}

function take(file: string): SqliteConnection {
  // SQLite would open a read-only file, and take no lock on it.
  accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
  const db = new SqliteConnection(file);
  try {
    db.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return db;
  } catch (error) {
    db.close();
    if (resultCodeOf(error) !== ResultCode.Busy) throw error;
    throw new FolderInUse(
      "another process is using its folder. Stop that one, or give each server a folder of its own",
    );
  }
}
