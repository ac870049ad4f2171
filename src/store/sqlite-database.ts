import type Database from "libsql";
import {
  GUEST_PREFIX,
  isClaimable,
  type PlayerWrite,
  type StoredPlayer,
} from "../../rooms/players/player-store.js";
import { STORE_FORMAT_VERSION } from "./format.js";
import { checkedFormatOf, checkIntegrity, migrate, openExisting } from "./sqlite-file.js";
import { SqliteFileWatch } from "./sqlite-file-watch.js";

interface Row {
  readonly holder: string | null;
  readonly map: string | null;
  readonly x: number;
  readonly y: number;
  readonly allowance: number;
  readonly saved_at_ms: number;
  readonly instance: string | null;
  readonly version: string | null;
  readonly data: string | null;
}

export interface ExpiredPage {
  readonly count: number;
  /** Where the next page begins, if there is one. */
  readonly lastId: string | undefined;
}

/** Guests looked at in one transaction, so that saves get their turn in between. */
const EXPIRY_PAGE_ROWS = 500;

/** The players' tables. Every call blocks, so this runs in a worker thread. */
export class SqliteDatabase {
  readonly watch: SqliteFileWatch;
  readonly #db: Database.Database;
  readonly #select: Database.Statement;
  readonly #claim: Database.Statement;
  readonly #update: Database.Statement;
  readonly #updateData: Database.Statement;
  readonly #deletions: readonly Database.Statement[];

  constructor(file: string) {
    const version = checkedFormatOf(file);
    const db = openExisting(file, "rw");
    this.#db = db;
    try {
      db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
      if (version < STORE_FORMAT_VERSION) this.#inTransaction(() => migrate(db));
      this.#select = db.prepare("SELECT * FROM players LEFT JOIN player_data USING (id) WHERE id = ?");
      this.#claim = db.prepare(
        "INSERT INTO players (id, holder) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET holder = excluded.holder",
      );
      // The last condition is `isBehind`. Reading the version first would take ten times as long as the update.
      this.#update = db.prepare(
        `UPDATE players SET map = ?, x = ?, y = ?, allowance = ?, saved_at_ms = ?, instance = ?, holder = ?
         WHERE id = ? AND holder = ?
         AND NOT EXISTS (SELECT 1 FROM player_data WHERE player_data.id = players.id AND version > ?)`,
      );
      this.#updateData = db.prepare(
        "INSERT OR REPLACE INTO player_data (id, version, data) VALUES (?, ?, ?)",
      );
      this.#deletions = ["players", "player_data"].map((table) =>
        db.prepare(`DELETE FROM ${table} WHERE id = ?`),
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
    const { map, x, y, allowance, saved_at_ms: savedAtMs, instance, version, data } = row;
    const optional = {
      ...(instance !== null && { instance: JSON.parse(instance) }),
      ...(data !== null && { data, dataVersion: version ?? undefined }),
    };
    return {
      holder: row.holder ?? undefined,
      record: map === null ? undefined : { map, x, y, allowance, savedAtMs, ...optional },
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
    return this.#inTransaction(() => writes.map((write) => this.#write(write)));
  }

  deleteHeld(playerId: string, holder: string): boolean {
    this.#db.exec("PRAGMA synchronous = FULL");
    return this.#inTransaction(() => {
      const held = this.load(playerId).holder === holder;
      if (held) this.#delete(playerId);
      return held;
    });
  }

  expireGuests(savedBeforeMs: number, afterId = GUEST_PREFIX): ExpiredPage {
    return this.#inTransaction(() => {
      const rows = this.#db
        .prepare("SELECT id, saved_at_ms FROM players WHERE id > ? ORDER BY id LIMIT ?")
        .all([afterId, EXPIRY_PAGE_ROWS]) as { id: string; saved_at_ms: number | null }[];
      const guests = rows.filter(({ id }) => id.startsWith(GUEST_PREFIX));
      const expired = guests.filter(({ saved_at_ms: atMs }) => atMs !== null && atMs < savedBeforeMs);
      for (const { id } of expired) this.#delete(id);
      return { count: expired.length, lastId: guests[EXPIRY_PAGE_ROWS - 1]?.id };
    });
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

  #write({ playerId, holder, release, record }: PlayerWrite): boolean {
    const { map, x, y, allowance, savedAtMs, instance, data, dataVersion = null } = record;
    const place = [map, x, y, allowance, savedAtMs, instance ? JSON.stringify(instance) : null];
    if (this.#update.run([...place, release ? null : holder, playerId, holder, dataVersion]).changes === 0)
      return false;
    if (data !== undefined) this.#updateData.run([playerId, dataVersion, data]);
    return true;
  }

  #delete(playerId: string): void {
    for (const deletion of this.#deletions) deletion.run([playerId]);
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
