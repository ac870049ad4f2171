import { type Clock, withDeadline } from "../../shared/time/clock.js";

/** What is remembered of a player. A room's own data is kept in one too, under an id that begins with `room:`. */
export interface PlayerRecord {
  readonly map: string;
  /** In units. */
  readonly x: number;
  readonly y: number;
  /** The distance allowance that was left, so that joining again does not refill it. */
  readonly allowance: number;
  /** Unix time. */
  readonly savedAtMs: number;
  /** Where they are in an instance. `map`, `x` and `y` are then where they entered it from. */
  readonly instance?: InstancePlace;
  /** What else outlasts a session, such as a root or a travel that has begun, as JSON text. Each write replaces it. */
  readonly extra?: string;
  /** The game's own data, as JSON text. */
  readonly data?: string;
  /** Comes with `data`. Of two versions of one player's data, the later one sorts last. */
  readonly dataVersion?: string;
}

export interface InstancePlace {
  readonly map: string;
  readonly instance: string;
  readonly roomId: string;
  readonly x: number;
  readonly y: number;
}

export interface StoredPlayer {
  readonly record?: PlayerRecord;
  /** An opaque name for the session that the player is in, or was in when its process died. */
  readonly holder?: string;
}

export interface PlayerWrite {
  readonly playerId: string;
  readonly holder: string;
  readonly record: PlayerRecord;
  /** The session is over: clear the holder. */
  readonly release: boolean;
  /** This holder has written the record's `data` before, so a store that keeps it apart may skip it. */
  readonly dataUnchanged?: boolean;
  /** Writes of one call with the same number are next to each other, and are applied all together or not at all. */
  readonly group?: number;
  /** Neither a `save()` nor another record depends on it, so the store need not wait for a disk or a replica. */
  readonly unconfirmed?: boolean;
}

export interface ListedRecord {
  readonly playerId: string;
  readonly record: PlayerRecord;
}

/** A player as the store had them before it lost writes. */
export interface RestoredPlayer extends StoredPlayer {
  readonly playerId: string;
  readonly record: PlayerRecord;
}

// Symbols, so that no method of a game's own store can be taken for one of these.
export const TAKE_LOCK: unique symbol = Symbol.for("truestep.takeLock");
export const RESTORE: unique symbol = Symbol.for("truestep.restore");

export const GUEST_PREFIX = "guest:";
export const ROOM_PREFIX = "room:";

/**
 * Keeps players between visits. Only a player's holder may write its record, which is what keeps a
 * player in one place across logins and processes. A method that cannot do its work must reject:
 * an empty answer would be taken for a new player.
 */
export interface PlayerStore {
  /** Says that `save` honours `group`, and keeps a record's `extra`. */
  readonly savesGroups?: boolean;
  load(playerId: string): Promise<StoredPlayer>;
  /**
   * Makes `holder` the holder and returns what was stored before, in one atomic step. When `onlyFrom`
   * is given, even as "", a player who is held by anyone else is left as they are.
   */
  claim(playerId: string, holder: string, onlyFrom?: string): Promise<StoredPlayer>;
  /**
   * Applies each write whose holder is the stored one and whose `dataVersion` is not below the stored one, and says
   * for each whether it was. One refused write refuses its whole group. After a rejection any groups may be stored.
   */
  save(writes: readonly PlayerWrite[]): Promise<boolean[]>;
  close(): Promise<void>;
  /** Removes all that is kept of a player if `holder` is the stored one, and says whether it was. */
  deleteHeld?(playerId: string, holder: string): Promise<boolean>;
  /** Removes the guests who were last saved before this Unix time, and counts them. */
  expireGuests?(savedBeforeMs: number): Promise<number>;
  /** Every record, of players and rooms, a page at a time and in any order. */
  list?(): AsyncIterable<readonly ListedRecord[]>;
  /** @internal Rejects if this process cannot be the store's only writer. */
  [TAKE_LOCK]?(): Promise<void>;
  /**
   * @internal Puts each player back, in one atomic step, unless they are deleted or stored with a later record.
   * Beside an equal record it only fills in a missing holder. So the order of these calls makes no difference.
   */
  [RESTORE]?(players: readonly RestoredPlayer[]): Promise<void>;
}

export const STORE_TIMEOUT_MS = 4000;

/** A store that hangs has to count as failing, or nothing would be reported or tried again. */
export function withinStoreTimeout<T>(clock: Clock, work: Promise<T>): Promise<T> {
  return withDeadline(clock, work, STORE_TIMEOUT_MS, "the player store");
}

/** Whether a claim with this `onlyFrom` takes a player who is stored like this. */
export function isClaimable({ holder }: StoredPlayer, onlyFrom: string | undefined): boolean {
  return onlyFrom === undefined || holder === undefined || holder === onlyFrom;
}

/** Splits the writes of one `save` into the runs that are applied together. A write with no `group` is a run of one. */
export function groupsOf(writes: readonly PlayerWrite[]): PlayerWrite[][] {
  const groups: PlayerWrite[][] = [];
  for (const [index, write] of writes.entries()) {
    if (write.group === undefined || write.group !== writes[index - 1]?.group) groups.push([]);
    groups[groups.length - 1].push(write);
  }
  return groups;
}
