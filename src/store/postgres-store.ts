import { randomUUID } from "node:crypto";
import pg from "pg";
import {
  GUEST_PREFIX,
  type ListedRecord,
  type PlayerRecord,
  type PlayerWrite,
  STORE_TIMEOUT_MS,
  type StoredPlayer,
} from "../../rooms/players/player-store.js";
import { type BuiltInStore, tombstoneSeconds } from "./built-in-store.js";
import { STORE_FORMAT_VERSION, unknownFormat } from "./format.js";
import { saveInPages } from "./paged-writes.js";
import * as SQL from "./postgres-statements.js";
import { bareError, ENCODING_ADVICE, throwBare, withoutSecrets } from "./store-url.js";

/** Small hosted databases allow about 20 in all. */
const MAX_CONNECTIONS = 5;
const CONNECT_TIMEOUT_MS = 10_000;
/** The server gives a statement up first, so this ends only a connection that has gone silent. */
const SILENCE_TIMEOUT_MS = STORE_TIMEOUT_MS + 1000;
const APPLICATION = "truestep ";

interface Row {
  readonly id: string;
  readonly holder: string | null;
  readonly record: string | null;
  readonly data_version: string | null;
  readonly data: string | null;
}

/** Keeps players and rooms in PostgreSQL, a row each. */
export class PostgresStore implements BuiltInStore {
  readonly savesGroups = true;
  readonly description: string;
  readonly #name = APPLICATION + randomUUID();
  readonly #pool: pg.Pool;
  #closing: Promise<void> | undefined;

  private constructor(url: string, description: string) {
    this.description = description;
    this.#pool = new pg.Pool({
      connectionString: url,
      // The one that stays open shows that the store is in use.
      min: 1,
      max: MAX_CONNECTIONS,
      keepAlive: true,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: SILENCE_TIMEOUT_MS,
      onConnect: (client) => client.query(SQL.PREPARE_SESSION, [this.#name, STORE_TIMEOUT_MS]),
    });
    // The pool drops an idle connection that has failed, and any whose statement fails, as on a demoted primary.
    this.#pool.on("error", () => {});
  }

  static async open(url: string, { onlyToRead = false } = {}): Promise<PostgresStore> {
    const description = withoutSecrets(url);
    if (!description || !/^postgres(ql)?:/.test(description))
      throw new Error(
        `the PostgreSQL URL must look like postgres://USER:PASSWORD@HOST:PORT/NAME, ${ENCODING_ADVICE}`,
      );
    const store = new PostgresStore(url, description);
    try {
      await store.#prepareTables(onlyToRead);
      return store;
    } catch (error) {
      await store.close();
      throw new Error(`cannot open the player store ${description}: ${bareError(error).message}`);
    }
  }

  async load(playerId: string): Promise<StoredPlayer> {
    const [row] = await this.#query<Row>(SQL.LOAD, escaped(playerId));
    return row ? parse(row) : {};
  }

  async claim(playerId: string, holder: string, onlyFrom?: string): Promise<StoredPlayer> {
    const [before] = await this.#query<Row>(
      SQL.CLAIM,
      ...[playerId, holder || undefined, onlyFrom].map(escaped),
    );
    return parse(before);
  }

  save(writes: readonly PlayerWrite[]): Promise<boolean[]> {
    return saveInPages(writes, async (groups) => {
      const rows = groups.flatMap((group, index) =>
        group.map((write) => {
          const holder = escaped(write.holder);
          return {
            group_index: index,
            holder,
            next_holder: write.release ? null : holder,
            ...columnsOf(write),
          };
        }),
      );
      const [{ outcomes }] = await this.#query<{ outcomes: number[] }>(SQL.SAVE, JSON.stringify(rows));
      return outcomes;
    });
  }

  async insert(records: readonly ListedRecord[]): Promise<void> {
    await this.#query(SQL.INSERT, JSON.stringify(records.map(columnsOf)));
  }

  async deleteHeld(playerId: string, holder: string): Promise<boolean> {
    const [values, seconds] = [[playerId, holder].map(escaped), tombstoneSeconds(holder)];
    if (seconds === 0) return (await this.#query(SQL.DELETE, ...values)).length > 0;
    await this.#query(SQL.FORGET_TOMBSTONES);
    return (await this.#query(SQL.LEAVE_TOMBSTONE, ...values, seconds)).length > 0;
  }

  async expireGuests(savedBeforeMs: number): Promise<number> {
    type Page = { readonly count: number; readonly last_id: string | null };
    let total = 0;
    for (let afterId: string | null = GUEST_PREFIX; afterId !== null; ) {
      const [page]: Page[] = await this.#query<Page>(SQL.EXPIRE_PAGE, afterId, savedBeforeMs);
      total += page.count;
      afterId = page.last_id;
    }
    return total;
  }

  async *list(): AsyncIterable<ListedRecord[]> {
    let rows = await this.#query<Row>(SQL.LIST_PAGE, "");
    while (rows.length > 0) {
      yield rows.map((row) => ({ playerId: unescaped(row.id), record: parse(row).record as PlayerRecord }));
      rows = await this.#query<Row>(SQL.LIST_PAGE, rows[rows.length - 1].id);
    }
  }

  async isInUse(): Promise<boolean> {
    return (await this.#query(SQL.FIND_OTHER_USER, APPLICATION, this.#name)).length > 0;
  }

  close(): Promise<void> {
    this.#closing ??= this.#pool.end();
    return this.#closing;
  }

  async #prepareTables(mustExist: boolean): Promise<void> {
    const [found] = await this.#query<{ has_tables: boolean; encoding: string; is_read_only: boolean }>(
      SQL.INSPECT,
    );
    if (found.encoding !== "UTF8" && found.encoding !== "SQL_ASCII")
      throw new Error(
        `its encoding is ${found.encoding}, which cannot hold all text. Create it with ENCODING UTF8`,
      );
    if (found.is_read_only) throw new Error("it is read-only, as a standby is. Give the primary's address");
    if (!found.has_tables && mustExist) throw new Error("it has no tables of Truestep's");
    if (!found.has_tables) await this.#query(SQL.CREATE);
    const [format] = await this.#query<{ version: number }>("SELECT version FROM truestep_format");
    if (format?.version !== STORE_FORMAT_VERSION) throw unknownFormat("it", format?.version);
    await this.#query(SQL.FORGET_TOMBSTONES);
  }

  async #query<Result>(sql: string, ...values: unknown[]): Promise<Result[]> {
    return (await this.#pool.query(sql, values).catch(throwBare)).rows;
  }
}

/** PostgreSQL's text holds no NUL and no lone surrogate. They become U+FFFD and their code, and so does U+FFFD. */
function escaped(text: string | undefined): string | undefined {
  return text?.replace(
    /[\0\uFFFD\p{Surrogate}]/gu,
    (unit) => `\uFFFD${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function unescaped(text: string): string {
  return text.replace(/\uFFFD([\da-f]{4})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

function columnsOf({ playerId, record, dataUnchanged }: ListedRecord & { dataUnchanged?: boolean }): object {
  const { data, dataVersion, ...place } = record;
  return {
    id: escaped(playerId),
    // JSON has escapes of its own for both.
    record: JSON.stringify(place),
    saved_at_ms: record.savedAtMs,
    data_version: escaped(dataVersion),
    data: dataUnchanged ? undefined : escaped(data),
  };
}

function parse({ holder, record, data, data_version: version }: Row): StoredPlayer {
  const gameData =
    data === null ? {} : { data: unescaped(data), dataVersion: version ? unescaped(version) : undefined };
  return {
    holder: holder ? unescaped(holder) : undefined,
    record: record === null ? undefined : { ...JSON.parse(record), ...gameData },
  };
}
