import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import Database from "libsql";
import { STORE_FORMAT_VERSION, unknownFormat } from "./format.js";

/** Shorter than the callers' own timeout, so that a locked file is reported as what it is. */
const BUSY_TIMEOUT_MS = 2000;
const SMALLEST_PAGE_BYTES = 512;
const ADVICE = "Restore a backup, or move every players.db* file away to start with no players";

/**
 * Each leads from the format of its index to the next, and 0 is an empty database. The game's data has a
 * table of its own, since SQLite writes a whole row again when any column changes.
 */
const MIGRATIONS = [
  `CREATE TABLE players (
    id TEXT PRIMARY KEY, holder TEXT, map TEXT, x REAL, y REAL, allowance REAL, saved_at_ms INTEGER
  ) WITHOUT ROWID`,
  `ALTER TABLE players ADD COLUMN instance TEXT;
  CREATE TABLE player_data (id TEXT PRIMARY KEY, version TEXT, data TEXT NOT NULL)`,
];

/** Brings a database up to the current format. Call it in a transaction, so that a crash leaves it as it was. */
export function migrate(db: Database.Database): void {
  // Another connection may have done this since the format was checked.
  const [{ user_version: version }] = db.prepare("PRAGMA user_version").all() as { user_version: number }[];
  if (version > STORE_FORMAT_VERSION) throw unknownFormat("it", version);
  for (const migration of MIGRATIONS.slice(version)) db.exec(migration);
  db.exec(`PRAGMA user_version = ${STORE_FORMAT_VERSION}`);
}

/** The file gets its name only when it is whole, so an empty one is always damage. The caller holds the lock. */
export function createIfMissing(file: string): void {
  if (existsSync(file)) return;
  if (statSync(`${file}-wal`, { throwIfNoEntry: false })?.size)
    throw new Error(`it is missing, though its write-ahead log is there. ${ADVICE}`);
  const draft = join(dirname(file), "players.new");
  rmSync(draft, { force: true });
  const db = new Database(draft);
  try {
    db.exec("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = FULL; BEGIN");
    migrate(db);
    db.exec("COMMIT");
  } finally {
    db.close();
  }
  renameSync(draft, file);
}

export function openExisting(file: string, mode: "ro" | "rw"): Database.Database {
  checkLength(statSync(file).size);
  const db = new Database(`${pathToFileURL(file)}?mode=${mode}`);
  db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  return db;
}

/** Gives 0 for a database with nothing in it yet, and throws for one that must not be used. */
export function checkedFormatOf(file: string): number {
  // Read-only, because merely closing a writable connection folds the write-ahead log into the file.
  const db = openExisting(file, "ro");
  try {
    const [{ version, tables }] = db
      .prepare(
        "SELECT user_version AS version, (SELECT count(*) FROM sqlite_master) AS tables FROM pragma_user_version",
      )
      .all() as { version: number; tables: number }[];
    if (version === 0 && tables > 0) throw new Error("it is some other program's database");
    if (version < 0 || version > STORE_FORMAT_VERSION) throw unknownFormat("it", version);
    checkIntegrity(db);
    return version;
  } finally {
    db.close();
  }
}

/** SQLite would take such a file for a new database, and delete its write-ahead log. */
export function checkLength(bytes: number): void {
  if (bytes < SMALLEST_PAGE_BYTES) throw new Error(damaged(`cut to ${bytes} bytes`));
}

/** Reads every page from the disk, past the cache. */
export function checkIntegrity(db: Database.Database): void {
  db.exec("PRAGMA shrink_memory");
  const [{ integrity_check: verdict }] = db.prepare("PRAGMA integrity_check(1)").all() as {
    integrity_check: string;
  }[];
  if (verdict !== "ok") throw new Error(damaged(verdict.split("\n").at(-1)));
}

/** An error's message, with what to do about it where SQLite's own words do not say. */
export function explain(error: unknown): string {
  const { code = "", message } = error as NodeJS.ErrnoException;
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return damaged(message);
  if (/^(SQLITE_READONLY|SQLITE_CANTOPEN|EACCES|EROFS)/.test(code))
    return `${message}. Check that the disk, the folder and its files are not read-only for this user`;
  return message;
}

function damaged(detail: string | undefined): string {
  return `the file is damaged (${detail}). ${ADVICE}`;
}
