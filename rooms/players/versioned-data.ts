import { parseFrozen } from "./data-text.js";
import type { PlayerRecord } from "./player-store.js";

type DataFields = Pick<PlayerRecord, "data" | "dataVersion">;

const VERSION_PART_DIGITS = 14;
/** A room's data after `setData(undefined)`. A write without data would keep what is stored. */
export const DELETED_DATA = '{"truestep:deleted":true}';

/**
 * The game's data in one session. Its version is the session's generation and then a count of changes, so
 * whatever a session writes sorts after all that an earlier session has written, or may yet try to.
 */
export class VersionedData {
  #generation = 0;
  #changes = 0;
  #fields: DataFields = {};
  /** Parsed when it is first read, since many games only write. */
  #value: unknown;

  /** Throws if the record's data is not JSON. */
  begin(record: DataFields | undefined, unixMs: number): void {
    // The time orders sessions that know nothing of each other, and the count those whose clocks differ.
    this.#generation = Math.max(generationOf(record) + 1, Math.floor(unixMs));
    if (record?.data === undefined) return;
    this.set(record.data);
    this.#value = parseFrozen(record.data);
  }

  get value(): unknown {
    const { data } = this.#fields;
    if (this.#value === undefined && data !== undefined) this.#value = parseFrozen(data);
    return this.#value;
  }

  /** What goes into the record. */
  get fields(): DataFields {
    return this.#fields;
  }

  set(data: string): void {
    const parts = [this.#generation, this.#changes++];
    const dataVersion = parts.map((part) => `${part}`.padStart(VERSION_PART_DIGITS, "0")).join(".");
    this.revertTo({ data, dataVersion });
  }

  /** Only before anything later can have been written. */
  revertTo(fields: DataFields): void {
    this.#fields = fields;
    this.#value = undefined;
  }

  /** Whether a later session has written this record. */
  isOvertakenBy(record: PlayerRecord | undefined): boolean {
    return generationOf(record) > this.#generation;
  }
}

function generationOf(record: DataFields | undefined): number {
  return Number.parseInt(record?.dataVersion ?? "", 10) || 0;
}
