import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { STORE_FORMAT_VERSION, unknownFormat } from "./format.js";
import { ResultCode, resultCodeOf, SqliteConnection } from "./sqlite-connection.js";

/** Shorter than the callers' own timeout, so that a locked file is reported as what it is. */
const BUSY_TIMEOUT_MS = 2000;
const SMALLEST_PAGE_BYTES = 512;
/** On macOS, a plain fsync leaves the bytes in the drive's cache. */
const SYNC_FULLY = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";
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
  "ALTER TABLE players ADD COLUMN extra TEXT",
];

/** Brings a database up to the current format, in one transaction, so that a crash leaves it as it was. */
function migrate(db: SqliteConnection): void {
  db.inTransaction(() => {
    // Another connection may have done this since the format was checked.
    const [{ user_version: version }] = db.all<{ user_version: number }>("PRAGMA user_version");
    if (version > STORE_FORMAT_VERSION) throw unknownFormat("it", version);
    for (const migration of MIGRATIONS.slice(version)) db.exec(migration);
    db.exec(`PRAGMA user_version = ${STORE_FORMAT_VERSION}`);
  });
}

/** The caller holds the lock. */
export function migrateFile(file: string): void {
  const db = openExisting(file);
  try {
    migrate(db);
  } finally {
    db.close();
  }
}

/** The file gets its name only when it is whole, so an empty one is always damage. The caller holds the lock. */
export function createIfMissing(file: string): void {
  if (existsSync(file)) return;
  if (statSync(`${file}-wal`, { throwIfNoEntry: false })?.size)
    throw new Error(`it is missing, though its write-ahead log is there. ${ADVICE}`);
  const draft = join(dirname(file), "players.new");
  rmSync(draft, { force: true });
  const db = new SqliteConnection(draft);
  try {
    db.exec(`PRAGMA journal_mode = MEMORY; ${SYNC_FULLY}`);
    migrate(db);
    // Done later, a crash could leave a journal, which the read-only check at the next start cannot roll back.
    db.exec("PRAGMA journal_mode = WAL");
  } finally {
    db.close();
  }
  renameSync(draft, file);
}

export function openExisting(file: string, { readOnly = false } = {}): SqliteConnection {
  checkLength(statSync(file).size);
  const db = new SqliteConnection(file, { readOnly, busyTimeoutMs: BUSY_TIMEOUT_MS });
  try {
    if (!readOnly) db.exec(`PRAGMA journal_mode = WAL; ${SYNC_FULLY}`);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Gives 0 for a database with nothing in it yet, and throws for one that must not be used. */
export function checkedFormatOf(file: string): number {
  // Read-only, because merely closing a writable connection folds the write-ahead log into the file.
  const db = openExisting(file, { readOnly: true });
  try {
    const [{ version, tables }] = db.all<{ version: number; tables: number }>(
      "SELECT user_version AS version, (SELECT count(*) FROM sqlite_master) AS tables FROM pragma_user_version",
    );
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
export function checkIntegrity(db: SqliteConnection): void {
  db.exec("PRAGMA shrink_memory");
  const [{ integrity_check: verdict }] = db.all<{ integrity_check: string }>("PRAGMA integrity_check(1)");
  if (verdict !== "ok") throw new Error(damaged(verdict.split("\n").at(-1)));
}

/** An error's message, with what to do about it where SQLite's own words do not say. */
export function explain(error: unknown): string {
  const { code = "", message } = error as NodeJS.ErrnoException;
  const result = resultCodeOf(error);
  if (result === ResultCode.Corrupt || result === ResultCode.NotADatabase) return damaged(message);
  if (result === ResultCode.ReadOnly || result === ResultCode.CannotOpen || /^(EACCES|EROFS)$/.test(code))
    return `${message}. Check that the disk, the folder and its files are not read-only for this user`;
  return message;
}

function damaged(detail: string | undefined): string {
  return `the file is damaged (${detail}). ${ADVICE}`;
}
