import { dataTextOf, parseFrozen } from "./data-text.js";
import type { PlayerRecord } from "./player-store.js";

type DataFields = Pick<PlayerRecord, "data" | "dataVersion">;

const VERSION_PART_DIGITS = 14;

/**
 * The game's data in one session. Its version is the session's generation and then a count of changes, so
 * whatever a session writes sorts after all that an earlier session has written, or may yet try to.
 */
export class PlayerData {
  #generation = 0;
  #changes = 0;
  #fields: DataFields = {};
  /** Parsed when it is first read, since many games only write. */
  #value: unknown;

  /** Throws if the record's data is not JSON. */
  begin(record: DataFields | undefined, unixMs: number): void {
    // The time orders sessions that know nothing of each other, and the count those whose clocks differ.
    this.#generation = Math.max(generationOf(record) + 1, Math.floor(unixMs));
    if (record?.data !== undefined) this.#take(record.data, parseFrozen(record.data));
  }

  get value(): unknown {
    const { data } = this.#fields;
    if (this.#value === undefined && data !== undefined) this.#value = parseFrozen(data);
    return this.#value;
  }

  /** What goes into the player's record. */
  get fields(): DataFields {
    return this.#fields;
  }

  set(value: unknown): void {
    const text = dataTextOf(value);
    if (text !== this.#fields.data) this.#take(text);
  }

  /** Whether a later session has written this record. */
  isOvertakenBy(record: PlayerRecord | undefined): boolean {
    return generationOf(record) > this.#generation;
  }

  #take(data: string, value?: unknown): void {
    this.#value = value;
    const parts = [this.#generation, this.#changes++];
    const dataVersion = parts.map((part) => `${part}`.padStart(VERSION_PART_DIGITS, "0")).join(".");
    this.#fields = { data, dataVersion };
  }
}

/** By the data's version where that tells them apart, since a stale session's write may be the latest in time. */
export function isOlder(record: PlayerRecord | undefined, than: PlayerRecord): boolean {
  const [own, other] = [record?.dataVersion, than.dataVersion];
  return own && other && own !== other ? own < other : (record?.savedAtMs ?? 0) < than.savedAtMs;
}

/** A process of the first release tells where its player is, and knows nothing of their data. */
export function withLatestData<Live extends PlayerRecord>(
  live: Live,
  stored: PlayerRecord | undefined,
): Live {
  if (stored?.data === undefined) return live;
  const liveIsLatest = live.data !== undefined && (live.dataVersion ?? "") >= (stored.dataVersion ?? "");
  return liveIsLatest ? live : { ...live, data: stored.data, dataVersion: stored.dataVersion };
}

function generationOf(record: DataFields | undefined): number {
  return Number.parseInt(record?.dataVersion ?? "", 10) || 0;
}
