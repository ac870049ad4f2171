import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import Database from "libsql";
import { isClaimable, type PlayerWrite, type StoredPlayer } from "../../rooms/players/player-store.js";
import { STORE_FORMAT_VERSION, unknownFormat } from "./format.js";

/** Shorter than the callers' own timeout, so that a locked file is reported as what it is. */
const BUSY_TIMEOUT_MS = 2000;

interface Row {
  readonly holder: string | null;
  readonly map: string | null;
  readonly x: number;
  readonly y: number;
  readonly allowance: number;
  readonly saved_at_ms: number;
}

/** The players' table. Every call blocks, so this runs in a worker thread. */
export class SqliteDatabase {
  readonly #db: Database.Database;
  readonly #select: Database.Statement;
  readonly #claim: Database.Statement;
  readonly #update: Database.Statement;

  constructor(file: string) {
    const version = existsSync(file) ? knownFormatOf(file) : 0;
    const db = new Database(file);
    this.#db = db;
    try {
      db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
      db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
      if (version === 0) this.#inTransaction(() => this.#create());
      this.#select = db.prepare("SELECT * FROM players WHERE id = ?");
      this.#claim = db.prepare(
        "INSERT INTO players (id, holder) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET holder = excluded.holder",
      );
      this.#update = db.prepare(
        "UPDATE players SET map = ?, x = ?, y = ?, allowance = ?, saved_at_ms = ?, holder = ? WHERE id = ? AND holder = ?",
      );
    } catch (error) {
      db.close();
      throw error;
    }
  }

  load(playerId: string): StoredPlayer {
    const [row] = this.#select.all([playerId]) as (Row | undefined)[];
    if (!row) return {};
    const { map, x, y, allowance, saved_at_ms: savedAtMs } = row;
    return {
      holder: row.holder ?? undefined,
      record: map === null ? undefined : { map, x, y, allowance, savedAtMs },
    };
  }

  claim(playerId: string, holder: string, onlyFrom?: string): StoredPlayer {
    // A power cut ends every session anyway, so a rush of joins need not wait for the disk one by one.
    this.#db.exec("PRAGMA synchronous = NORMAL");
    return this.#inTransaction(() => {
      const before = this.load(playerId);
      if (isClaimable(before, onlyFrom)) this.#claim.run([playerId, holder]);
      return before;
    });
  }

  save(writes: readonly PlayerWrite[]): boolean[] {
    this.#db.exec("PRAGMA synchronous = FULL");
    return this.#inTransaction(() =>
      writes.map(({ playerId, holder, release, record: { map, x, y, allowance, savedAtMs } }) => {
        return (
          this.#update.run([map, x, y, allowance, savedAtMs, release ? null : holder, playerId, holder])
            .changes > 0
        );
      }),
    );
  }

  close(): void {
    // After this the main file is whole by itself, for whoever copies only that.
    this.#db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    this.#db.close();
  }

  #create(): void {
    this.#db.exec(`
      CREATE TABLE IF NOT EXISTS players (
        id TEXT PRIMARY KEY, holder TEXT, map TEXT, x REAL, y REAL, allowance REAL, saved_at_ms INTEGER
      ) WITHOUT ROWID;
      PRAGMA user_version = ${STORE_FORMAT_VERSION}`);
  }

  #inTransaction<T>(work: () => T): T {
    this.#db.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.#db.exec("COMMIT");
      return result;
    } catch (error) {
      if (this.#db.inTransaction) this.#db.exec("ROLLBACK");
      throw error;
    }
  }
}

/** Read-only, because merely closing a writable connection folds the write-ahead log into the file. */
function knownFormatOf(file: string): number {
  const db = new Database(`${pathToFileURL(file)}?mode=ro`);
  try {
    db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    const [{ version, tables }] = db
      .prepare(
        "SELECT user_version AS version, (SELECT count(*) FROM sqlite_master) AS tables FROM pragma_user_version",
      )
      .all() as { version: number; tables: number }[];
    if (version === 0 && tables > 0) throw new Error("it is some other program's database");
    if (version !== 0 && version !== STORE_FORMAT_VERSION) throw unknownFormat("it", version);
    return version;
  } finally {
    db.close();
  }
}
