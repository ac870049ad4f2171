import { GUEST_PREFIX } from "../../rooms/players/player-store.js";
import { PAGE_DATA_LENGTH, PAGE_RECORDS } from "./built-in-store.js";
import { STORE_FORMAT_VERSION } from "./format.js";
import { Outcome } from "./paged-writes.js";

// Each is one statement, and so one transaction. A process that froze between two would keep its rows locked.

/** Any number that no other program is likely to choose. */
const CREATION_LOCK = 0x7472_7565_7374;

/** Processes that start at once take turns, since IF NOT EXISTS does not see what another is creating. */
export const CREATE = `
  SELECT pg_advisory_xact_lock(${CREATION_LOCK});
  CREATE TABLE IF NOT EXISTS truestep_format (version integer NOT NULL);
  CREATE TABLE IF NOT EXISTS truestep_records (
    id text COLLATE "C" PRIMARY KEY,
    holder text,
    previous_holder text,
    record text,
    saved_at_ms double precision,
    data_version text COLLATE "C",
    data text,
    forget_at timestamptz
  ) WITH (fillfactor = 70);
  CREATE INDEX IF NOT EXISTS truestep_records_forget_at ON truestep_records (forget_at) WHERE forget_at IS NOT NULL;
  INSERT INTO truestep_format SELECT ${STORE_FORMAT_VERSION} WHERE NOT EXISTS (SELECT FROM truestep_format)`;

export const INSPECT = `
  SELECT to_regclass('truestep_format') IS NOT NULL AS has_tables, current_setting('server_encoding') AS encoding,
    current_setting('transaction_read_only') = 'on' AS is_read_only`;

/** Whatever the database's defaults are, a commit waits for the disk, and a locked row is read as it is afterwards. */
export const PREPARE_SESSION = `
  SELECT set_config('application_name', $1, false), set_config('statement_timeout', $2, false),
    set_config('default_transaction_isolation', 'read committed', false),
    CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', false) END`;

export const FIND_OTHER_USER = `
  SELECT FROM pg_stat_activity
  WHERE datname = current_database() AND starts_with(application_name, $1) AND application_name <> $2`;

export const LOAD = "SELECT holder, record, data_version, data FROM truestep_records WHERE id = $1";

/** RETURNING sees only the new row, so the holder before it goes into a column. */
export const CLAIM = `
  INSERT INTO truestep_records AS stored (id, holder) VALUES ($1, $2)
  ON CONFLICT (id) DO UPDATE SET
    previous_holder = stored.holder,
    holder = CASE WHEN stored.holder <> $3 THEN stored.holder ELSE excluded.holder END,
    forget_at = CASE WHEN stored.holder <> $3 THEN stored.forget_at END
  RETURNING previous_holder AS holder, record, data_version, data`;

const WRITES = `json_to_recordset($1) AS (
  id text, group_index integer, holder text, next_holder text, record text, saved_at_ms double precision,
  data_version text, data text)`;

/** Rows are locked in the order of their ids, so that two saves cannot wait for each other. */
export const SAVE = `
  WITH writes AS (SELECT * FROM ${WRITES}),
  locked AS MATERIALIZED (
    SELECT id, holder, data_version FROM truestep_records WHERE id = ANY (ARRAY(SELECT id FROM writes))
    ORDER BY id FOR UPDATE
  ),
  outcomes AS (
    SELECT group_index, max(CASE
      WHEN locked.holder IS DISTINCT FROM writes.holder OR locked.data_version > writes.data_version
        THEN ${Outcome.Refused}
      WHEN writes.data IS NULL AND writes.data_version <> coalesce(locked.data_version, '') THEN ${Outcome.LacksData}
      ELSE ${Outcome.Applied} END) AS outcome
    FROM writes LEFT JOIN locked USING (id) GROUP BY group_index
  ),
  applied AS (
    UPDATE truestep_records AS stored SET
      holder = next_holder, record = writes.record, saved_at_ms = writes.saved_at_ms, forget_at = NULL,
      data_version = CASE WHEN writes.data IS NULL THEN stored.data_version ELSE writes.data_version END,
      data = coalesce(writes.data, stored.data)
    FROM writes JOIN outcomes USING (group_index)
    WHERE stored.id = ANY (ARRAY(SELECT id FROM locked)) AND stored.id = writes.id AND outcome = ${Outcome.Applied}
  )
  SELECT array_agg(outcome ORDER BY group_index) AS outcomes FROM outcomes`;

export const INSERT = `
  INSERT INTO truestep_records (id, record, saved_at_ms, data_version, data)
  SELECT id, record, saved_at_ms, data_version, data FROM ${WRITES}
  ON CONFLICT (id) DO UPDATE SET holder = NULL, record = excluded.record, saved_at_ms = excluded.saved_at_ms,
    data_version = excluded.data_version, data = excluded.data, forget_at = NULL`;

export const DELETE = "DELETE FROM truestep_records WHERE id = $1 AND holder = $2 RETURNING 1";

export const LEAVE_TOMBSTONE = `
  UPDATE truestep_records SET record = NULL, saved_at_ms = NULL, data_version = NULL, data = NULL,
    previous_holder = NULL, forget_at = now() + make_interval(secs => $3)
  WHERE id = $1 AND holder = $2 RETURNING 1`;

export const FORGET_TOMBSTONES = `
  DELETE FROM truestep_records
  WHERE id IN (SELECT id FROM truestep_records WHERE forget_at < now() FOR UPDATE SKIP LOCKED)`;

export const EXPIRE_PAGE = `
  WITH page AS (SELECT id FROM truestep_records WHERE id > $1 ORDER BY id LIMIT ${PAGE_RECORDS}),
  guests AS (SELECT id FROM page WHERE starts_with(id, '${GUEST_PREFIX}')),
  expired AS (
    DELETE FROM truestep_records WHERE id IN (
      SELECT id FROM truestep_records WHERE id = ANY (ARRAY(SELECT id FROM guests)) AND saved_at_ms < $2
      FOR UPDATE SKIP LOCKED
    ) RETURNING 1
  )
  SELECT (SELECT count(*) FROM expired)::integer AS count, (SELECT max(id) FROM guests) AS last_id`;

export const LIST_PAGE = `
  SELECT id, record, data_version, data FROM (
    SELECT *, sum(octet_length(data)) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS bytes_before
    FROM (SELECT * FROM truestep_records WHERE id > $1 AND record IS NOT NULL ORDER BY id LIMIT ${PAGE_RECORDS}) AS page
  ) AS sized WHERE coalesce(bytes_before, 0) < ${PAGE_DATA_LENGTH} ORDER BY id`;
