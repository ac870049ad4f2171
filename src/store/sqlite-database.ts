import {
  GUEST_PREFIX,
  groupsOf,
  isClaimable,
  type ListedRecord,
  type PlayerRecord,
  type PlayerWrite,
  type StoredPlayer,
} from "../../rooms/players/player-store.js";
import { PAGE_DATA_LENGTH, PAGE_RECORDS } from "./built-in-store.js";
import { isBehind } from "./format.js";
import type { SqliteConnection } from "./sqlite-connection.js";
import { checkIntegrity, openExisting } from "./sqlite-file.js";
import { SqliteFileWatch } from "./sqlite-file-watch.js";

interface Row {
  readonly holder: string | null;
  readonly map: string | null;
  readonly x: number;
  readonly y: number;
  readonly allowance: number;
  readonly saved_at_ms: number;
  readonly instance: string | null;
  readonly extra: string | null;
  readonly version: string | null;
  readonly data: string | null;
}

export interface ExpiredPage {
  readonly count: number;
  /** Where the next page begins, if there is one. */
  readonly lastId: string | undefined;
}

/** The driver would end a text at a NUL, and so make two ids one. They go to it as bytes. */
const ID = "CAST(? AS TEXT)";
const PLAYERS = "players LEFT JOIN player_data USING (id)";

/** The players' tables. Every call blocks, so this runs in a worker thread. */
export class SqliteDatabase {
  readonly watch: SqliteFileWatch;
  readonly #db: SqliteConnection;

  constructor(file: string) {
    const db = openExisting(file);
    this.#db = db;
    try {
      // The write-ahead log is there to be watched only after a read.
      this.load("");
      this.watch = new SqliteFileWatch(file, () => checkIntegrity(db));
    } catch (error) {
      db.close();
      throw error;
    }
  }

  load(playerId: string): StoredPlayer {
    const [row] = this.#db.all<Row>(`SELECT * FROM ${PLAYERS} WHERE id = ${ID}`, Buffer.from(playerId));
    return row ? { holder: row.holder || undefined, record: recordOf(row) } : {};
  }

  claim(playerId: string, holder: string, onlyFrom?: string): StoredPlayer {
    // A power cut ends every session anyway, so a rush of joins need not wait for the disk one by one.
    this.#db.exec("PRAGMA synchronous = NORMAL");
    return this.#db.inTransaction(() => {
      const before = this.load(playerId);
      if (isClaimable(before, onlyFrom)) {
        const sql = `INSERT INTO players (id, holder) VALUES (${ID}, ?) ON CONFLICT DO UPDATE SET holder = excluded.holder`;
        this.#db.run(sql, Buffer.from(playerId), holder || null);
      }
      return before;
    });
  }

  save(writes: readonly PlayerWrite[]): boolean[] {
    return this.#durably(() =>
      groupsOf(writes).flatMap((group) => {
        const applied = group.every((write) => this.#allows(write));
        if (applied) for (const write of group) this.#put(write, write.release ? null : write.holder);
        return group.map(() => applied);
      }),
    );
  }

  insert(records: readonly ListedRecord[]): void {
    this.#durably(() => {
      for (const listed of records) this.#put(listed, null);
    });
  }

  deleteHeld(playerId: string, holder: string): boolean {
    return this.#durably(() => {
      const held = this.load(playerId).holder === holder;
      if (held) this.#delete(playerId);
      return held;
    });
  }

  expireGuests(savedBeforeMs: number, afterId = GUEST_PREFIX): ExpiredPage {
    return this.#db.inTransaction(() => {
      const rows = this.#db.all<{ id: string; saved_at_ms: number | null }>(
        "SELECT id, saved_at_ms FROM players WHERE id > ? ORDER BY id LIMIT ?",
        afterId,
        PAGE_RECORDS,
      );
      const guests = rows.filter(({ id }) => id.startsWith(GUEST_PREFIX));
      const expired = guests.filter(({ saved_at_ms: atMs }) => atMs !== null && atMs < savedBeforeMs);
      for (const { id } of expired) this.#delete(id);
      return { count: expired.length, lastId: guests[PAGE_RECORDS - 1]?.id };
    });
  }

  listAfter(afterId: string): ListedRecord[] {
    const sql = `SELECT * FROM ${PLAYERS} WHERE id > ${ID} AND map IS NOT NULL ORDER BY id`;
    const page: ListedRecord[] = [];
    let dataLength = 0;
    for (const row of this.#db.iterate<Row & { id: string }>(sql, Buffer.from(afterId))) {
      page.push({ playerId: row.id, record: recordOf(row) as PlayerRecord });
      dataLength += row.data?.length ?? 0;
      if (page.length === PAGE_RECORDS || dataLength >= PAGE_DATA_LENGTH) break;
    }
    return page;
  }

  /** SQLite opens a file that it cannot write without a word, and complains only at the first write. */
  checkWritable(): void {
    this.#db.inTransaction(() => this.#db.exec("DELETE FROM players WHERE false"));
  }

  close(): void {
    try {
      // After this the main file is whole by itself, for whoever copies only that.
      this.#db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } finally {
      this.#db.close();
    }
  }

  #allows({ playerId, holder, record }: PlayerWrite): boolean {
    const sql = `SELECT holder, version FROM ${PLAYERS} WHERE id = ${ID}`;
    const [row] = this.#db.all<Pick<Row, "holder" | "version">>(sql, Buffer.from(playerId));
    return row?.holder === holder && !isBehind(record, row.version ?? undefined);
  }

  #put({ playerId, record }: ListedRecord, holder: string | null): void {
    const { map, x, y, allowance, savedAtMs, instance, extra = null, data, dataVersion = null } = record;
    const id = Buffer.from(playerId);
    this.#db.run(
      `REPLACE INTO players (id, holder, map, x, y, allowance, saved_at_ms, instance, extra)
       VALUES (${ID}, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[id, holder, map, x, y, allowance, savedAtMs, instance ? JSON.stringify(instance) : null, extra],
    );
    if (data !== undefined)
      this.#db.run(
        `REPLACE INTO player_data (id, version, data) VALUES (${ID}, ?, ?)`,
        id,
        dataVersion,
        data,
      );
  }

  #delete(playerId: string): void {
    for (const table of ["players", "player_data"])
      this.#db.run(`DELETE FROM ${table} WHERE id = ${ID}`, Buffer.from(playerId));
  }

  #durably<T>(work: () => T): T {
    this.#db.exec("PRAGMA synchronous = FULL");
    return this.#db.inTransaction(work);
  }
}

function recordOf(row: Row): PlayerRecord | undefined {
  const { map, x, y, allowance, saved_at_ms: savedAtMs, instance, extra, version, data } = row;
  if (map === null) return undefined;
  return {
    ...{ map, x, y, allowance, savedAtMs },
    ...(instance !== null && { instance: JSON.parse(instance) }),
    ...(extra !== null && { extra }),
    ...(data !== null && { data, dataVersion: version ?? undefined }),
  };
}
