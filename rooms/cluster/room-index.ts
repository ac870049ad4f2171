import { matchMaker } from "@colyseus/core";
import { checkRequestsKey, roomIndexKey } from "./keys.js";

/** A room of this process. */
export interface IndexedRoom {
  readonly roomId: string;
  readonly channel: number;
}

export interface IndexEntry extends IndexedRoom {
  readonly processId: string;
}

/** A place is what a join asks for: all the channels of a map, or one instance. */
export function placeOf(map: string, instance?: string): string {
  return JSON.stringify([map, instance]);
}

/**
 * The ids of each place's rooms. Colyseus's drivers can fetch listings by id, but read all of them for any other
 * question. Each process writes only its own hash, so no writes race, and a dead one's entries go with one key.
 */
export class RoomIndex {
  /** How often this process has had to write all its entries again. */
  restoreCount = 0;
  readonly #otherProcessIds: () => readonly string[];
  readonly #own = new Map<string, Set<IndexedRoom>>();
  /** By place, what Redis should have. */
  readonly #written = new Map<string, string>();

  constructor(otherProcessIds: () => readonly string[]) {
    this.#otherProcessIds = otherProcessIds;
  }

  /** The others learn of it from `write`, once Colyseus has listed it. */
  add(place: string, room: IndexedRoom): void {
    this.#own.set(place, (this.#own.get(place) ?? new Set()).add(room));
  }

  delete(place: string, room: IndexedRoom): void {
    const rooms = this.#own.get(place);
    if (rooms?.delete(room) && rooms.size === 0) this.#own.delete(place);
  }

  async find(place: string): Promise<IndexEntry[]> {
    const ofOthers = await Promise.all(
      this.#otherProcessIds().map(async (processId) => {
        const text = await matchMaker.presence.hget(roomIndexKey(processId), place);
        return (JSON.parse(text ?? "[]") as IndexedRoom[]).map((room) => ({ ...room, processId }));
      }),
    );
    const { processId } = matchMaker;
    return [...this.#ownEntries(place).map((room) => ({ ...room, processId })), ...ofOthers.flat()];
  }

  /** Tells the others of any change in this process's rooms of the place. */
  async write(place: string): Promise<void> {
    const entries = this.#ownEntries(place);
    const key = roomIndexKey(matchMaker.processId);
    if (entries.length === 0) {
      if (this.#written.delete(place)) await matchMaker.presence.hdel(key, place);
      return;
    }
    const text = JSON.stringify(entries);
    if (text === this.#written.get(place)) return;
    this.#written.set(place, text);
    await matchMaker.presence.hset(key, place, text);
  }

  /** If Redis lacks what was written for this place, it may lack any. */
  async verify(place: string): Promise<void> {
    const written = this.#written.get(place);
    const stored = await matchMaker.presence.hget(roomIndexKey(matchMaker.processId), place);
    if ((stored ?? undefined) !== written) await this.restore();
  }

  /** For a Redis that has come back empty, or with an older copy. */
  async restore(): Promise<void> {
    const stored = await matchMaker.presence.hgetall(roomIndexKey(matchMaker.processId));
    this.#written.clear();
    for (const [place, text] of Object.entries(stored)) this.#written.set(place, text);
    this.restoreCount++;
    const places = new Set([...this.#written.keys(), ...this.#own.keys()]);
    await Promise.all([...places].map((place) => this.write(place)));
  }

  /** Has another process look at its rooms of a place. The request waits in Redis for one that is frozen or deaf. */
  async requestCheck(processId: string, place: string): Promise<void> {
    await matchMaker.presence.hset(checkRequestsKey(processId), place, "");
  }

  /** Hands each place that another process has asked about to `take`. */
  async takeCheckRequests(take: (place: string) => void): Promise<void> {
    const key = checkRequestsKey(matchMaker.processId);
    const places = Object.keys(await matchMaker.presence.hgetall(key));
    for (const place of places) take(place);
    await Promise.all(places.map((place) => matchMaker.presence.hdel(key, place)));
  }

  /** Call for a process that is long gone. */
  async forget(processId: string): Promise<void> {
    const keys = [roomIndexKey(processId), checkRequestsKey(processId)];
    await Promise.all(keys.map((key) => matchMaker.presence.del(key)));
  }

  #ownEntries(place: string): IndexedRoom[] {
    return [...(this.#own.get(place) ?? [])]
      .filter(({ roomId }) => matchMaker.getLocalRoomById(roomId))
      .map(({ roomId, channel }) => ({ roomId, channel }));
  }
}
