import type Database from "libsql";
import { isClaimable, type PlayerWrite, type StoredPlayer } from "../../rooms/players/player-store.js";
import { CREATE_TABLES, checkedFormatOf, checkIntegrity, openExisting } from "./sqlite-file.js";
import { SqliteFileWatch } from "./sqlite-file-watch.js";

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
  readonly watch: SqliteFileWatch;
  readonly #db: Database.Database;
  readonly #select: Database.Statement;
  readonly #claim: Database.Statement;
  readonly #update: Database.Statement;

  constructor(file: string) {
    const version = checkedFormatOf(file);
    const db = openExisting(file, "rw");
    this.#db = db;
    try {
      db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
      if (version === 0) this.#inTransaction(() => db.exec(CREATE_TABLES));
      this.#select = db.prepare("SELECT * FROM players WHERE id = ?");
      this.#claim = db.prepare(
        "INSERT INTO players (id, holder) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET holder = excluded.holder",
      );
      this.#update = db.prepare(
        "UPDATE players SET map = ?, x = ?, y = ?, allowance = ?, saved_at_ms = ?, holder = ? WHERE id = ? AND holder = ?",
      );
      // The write-ahead log is there to be watched only after a read.
      this.load("");
      this.watch = new SqliteFileWatch(file, () => checkIntegrity(db));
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

  /** SQLite opens a file that it cannot write without a word, and complains only at the first write. */
  checkWritable(): void {
    this.#inTransaction(() => this.#db.exec("DELETE FROM players WHERE false"));
  }

  close(): void {
    // After this the main file is whole by itself, for whoever copies only that.
    this.#db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    this.#db.close();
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
