import type { PlayerRecord } from "./player-store.js";
import type { BoundTravel } from "./ticket.js";

/** A record's `extra`. Times count from its `savedAtMs`. It is stored, so only ever add to it. */
interface Extra {
  /** Absent if they have never dashed. */
  readonly sinceDashMs?: number;
  /** By kind, what is left of the cooldowns of shots. */
  readonly shotCooldownsMs?: readonly (readonly [kind: string, ms: number])[];
  /** What is left of a root with a duration. */
  readonly rootedMs?: number;
  /** They stand where the map has a wall, which the game has opened. */
  readonly inDoorway?: true;
  /** Where they are when they are next in the world. */
  readonly travel?: BoundTravel;
}

export type Writable<T> = { -readonly [Key in keyof T]: T[Key] };

/** A record as rooms use it. */
export interface LiveRecord extends Omit<PlayerRecord, "extra">, Extra {}

/** Written out, since every player's is made every two seconds, and a rest or a spread takes several times as long. */
export function toStored(record: LiveRecord): PlayerRecord {
  const { sinceDashMs, shotCooldownsMs, rootedMs, inDoorway, travel } = record;
  const extra: Record<keyof Extra, unknown> = { sinceDashMs, shotCooldownsMs, rootedMs, inDoorway, travel };
  const { map, x, y, allowance, savedAtMs, instance, data, dataVersion } = record;
  const stored: Writable<PlayerRecord> = { map, x, y, allowance, savedAtMs, extra: JSON.stringify(extra) };
  if (instance) stored.instance = instance;
  if (data !== undefined) stored.data = data;
  if (dataVersion !== undefined) stored.dataVersion = dataVersion;
  return stored;
}

export function fromStored(stored: PlayerRecord | undefined): LiveRecord | undefined {
  if (!stored) return undefined;
  const { extra, ...record } = stored;
  // Where that was not kept, the last dash may have been the moment of leaving.
  return { ...(extra ? (JSON.parse(extra) as Extra) : { sinceDashMs: 0 }), ...record };
}

/** By the data's version where that tells them apart, since a stale session's write may be the latest in time. */
export function isOlder(record: LiveRecord | undefined, than: LiveRecord): boolean {
  const [own, other] = [record?.dataVersion, than.dataVersion];
  return own && other && own !== other ? own < other : (record?.savedAtMs ?? 0) < than.savedAtMs;
}

/** Whether `record` has data that was set after whatever `than` has. */
export function hasLaterData(record: LiveRecord | undefined, than: LiveRecord | undefined): boolean {
  return (record?.dataVersion ?? "") > (than?.dataVersion ?? "");
}
