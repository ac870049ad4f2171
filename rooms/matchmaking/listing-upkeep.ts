import { CloseCode, type IRoomCache, matchMaker } from "@colyseus/core";
import type { Limits } from "../base/limits.js";
import type { Log } from "../base/log.js";
import type { Directory } from "../cluster/directory.js";
import { TASK_INTERVAL_MS } from "../cluster/recurring-task.js";
import { placeOf } from "../cluster/room-index.js";
import { isRunning, mendListing } from "../colyseus/listings.js";
import { byPrecedence, instanceOf, isMerging, listingsOf } from "./listing.js";

/** The counts in a listing are up to 2 s old, and those of a process that was frozen are about to fall. */
const ROUNDS_BEFORE_MERGING = 3;

/** A room of this process. */
export interface MergeableRoom {
  readonly roomId: string;
  readonly map: { readonly name: string };
  readonly instance: string | undefined;
  readonly channel: number;
  readonly players: { moveAllTo(roomId: string): void };
}

export interface UpkeepOptions {
  readonly mapNames: ReadonlySet<string>;
  readonly rooms: ReadonlySet<MergeableRoom>;
  /** It adds itself to these. */
  readonly observers: { push(observer: Pick<ListingUpkeep, "opened" | "closed">): unknown };
  readonly directory: Directory;
  readonly limits: Limits;
  readonly log: Log;
}

/**
 * Keeps the cluster's list of rooms true for this process, and merges its duplicate rooms away. A round looks only
 * at the places that are in doubt, and at one more in turn, so its cost does not grow with the number of rooms.
 */
export class ListingUpkeep {
  readonly #options: UpkeepOptions;
  /** This process's rooms by place, the one that has waited longest for its turn first. */
  readonly #places = new Map<string, Set<MergeableRoom>>();
  /** Where a room has just opened, has a duplicate, or may have lost its listing. */
  readonly #inDoubt = new Set<string>();
  readonly #closedIds = new Set<string>();
  /** For how many rounds each duplicate has had somewhere to send its players. */
  readonly #rounds = new WeakMap<MergeableRoom, number>();
  #restoreCount = 0;
  #anyUnlisted = false;

  constructor(options: UpkeepOptions) {
    this.#options = options;
    options.observers.push(this);
  }

  opened(room: MergeableRoom): void {
    const place = placeOf(room.map.name, room.instance);
    this.#places.set(place, (this.#places.get(place) ?? new Set()).add(room));
    this.#inDoubt.add(place);
    this.#options.directory.rooms.add(place, room);
  }

  closed(room: MergeableRoom): void {
    const { rooms: index } = this.#options.directory;
    const place = placeOf(room.map.name, room.instance);
    const rooms = this.#places.get(place);
    if (rooms?.delete(room) && rooms.size === 0) this.#places.delete(place);
    this.#closedIds.add(room.roomId);
    index.delete(place, room);
    index.write(place).catch(() => this.#inDoubt.add(place));
  }

  async run(): Promise<void> {
    const { rooms: index } = this.#options.directory;
    await index.takeCheckRequests((place) => this.#inDoubt.add(place));
    if (this.#restoreCount !== index.restoreCount) await this.#doubtEverything();
    this.#doubtNextInTurn();
    await Promise.all([this.#unlistClosed(), ...[...this.#inDoubt].map((place) => this.#settle(place))]);
    if (!this.#anyUnlisted) return;
    this.#anyUnlisted = false;
    await matchMaker.restoreMissingRoomCaches();
  }

  /** Redis may have come back with an older copy, which lists rooms that have closed. Only this reads the whole list. */
  async #doubtEverything(): Promise<void> {
    const { directory, mapNames } = this.#options;
    const { restoreCount } = directory.rooms;
    for (const { name, roomId } of await matchMaker.query({ processId: matchMaker.processId }))
      if (mapNames.has(name) && !matchMaker.getLocalRoomById(roomId)) this.#closedIds.add(roomId);
    for (const place of this.#places.keys()) this.#inDoubt.add(place);
    this.#restoreCount = restoreCount;
  }

  /** Colyseus unlists all of a process's rooms at once, so any one of them shows it. */
  #doubtNextInTurn(): void {
    const [next] = this.#places;
    if (!next) return;
    const [place, rooms] = next;
    this.#places.delete(place);
    this.#places.set(place, rooms);
    this.#inDoubt.add(place);
  }

  /** A write that comes after a room has closed, such as a game's `lock()`, lists it again. */
  async #unlistClosed(): Promise<void> {
    const ids = [...this.#closedIds];
    this.#closedIds.clear();
    if (ids.length === 0) return;
    const open = new Set([...this.#options.rooms].map(({ roomId }) => roomId));
    await Promise.all(ids.filter((id) => !open.has(id)).map((id) => matchMaker.driver.remove(id)));
  }

  async #settle(place: string): Promise<void> {
    this.#inDoubt.delete(place);
    let isSettled = false;
    try {
      isSettled = await this.#check(place);
    } finally {
      if (!isSettled) this.#inDoubt.add(place);
    }
  }

  /** Resolves to whether all is well there. */
  async #check(place: string): Promise<boolean> {
    const { rooms: index } = this.#options.directory;
    const all = [...(this.#places.get(place) ?? [])];
    const rooms = all.filter(({ roomId }) => isRunning(roomId));
    // Of two processes that write and then read, at least one finds the other's room, and tells it.
    await index.write(place);
    const [entries] = await Promise.all([index.find(place), index.verify(place)]);
    const listings = await listingsOf(entries);
    const work: Promise<unknown>[] = [];
    let isWell = rooms.length === all.length;
    for (const room of rooms) {
      if (!isRunning(room.roomId)) continue;
      const ofChannel = entries.filter(({ channel }) => channel === room.channel);
      for (const { processId } of ofChannel)
        if (processId !== matchMaker.processId) work.push(index.requestCheck(processId, place));
      const listed = listings.get(room.roomId);
      const rivals = ofChannel.flatMap(({ roomId }) => listings.get(roomId) ?? []);
      if (listed) work.push(mendListing(listed));
      if (listed && rivals.length === 1 && !isMerging(listed)) {
        this.#rounds.delete(room);
        continue;
      }
      isWell = false;
      if (listed) work.push(this.#mergeIfDuplicate(room, listed, rivals));
      else this.#anyUnlisted = true;
    }
    await Promise.all(work);
    return isWell;
  }

  async #mergeIfDuplicate(running: MergeableRoom, listed: IRoomCache, rivals: IRoomCache[]): Promise<void> {
    const { directory, limits, log } = this.#options;
    const { roomId, channel } = running;
    const room = matchMaker.getLocalRoomById(roomId);
    if (!room) return;
    const [survivor] = rivals
      .filter((other) => !isMerging(other) && directory.isReachable(other.processId))
      .sort(byPrecedence);
    if (!survivor || survivor.roomId === roomId) {
      this.#rounds.delete(running);
      // The other room has gone meanwhile, or each gave way to the other.
      if (isMerging(listed)) await room.setMetadata({ ...room.metadata, merging: undefined });
      return;
    }

    const before = this.#rounds.get(running) ?? 0;
    const rounds = survivor.locked && before >= ROUNDS_BEFORE_MERGING ? before : before + 1;
    this.#rounds.set(running, rounds);
    if (rounds < ROUNDS_BEFORE_MERGING) return;
    if (!isMerging(listed)) {
      log.warn(
        { map: listed.name, channel, instance: instanceOf(listed) },
        "a channel is open twice; handing this room's players to the other",
      );
      await room.setMetadata({ ...room.metadata, merging: true });
    } else if (listed.clients === 0 || rounds * TASK_INTERVAL_MS > handoverMs(limits)) {
      // Whoever is still here has not followed their offers. With this code they join again.
      room
        .disconnect(CloseCode.SERVER_SHUTDOWN)
        .catch((err) => log.error({ err }, "a room could not be closed"));
      return;
    }
    running.players.moveAllTo(survivor.roomId);
  }
}

/** Time for a dropped connection to come back, and then to follow an offer. */
function handoverMs({ reconnectSeconds, transferSeconds }: Limits): number {
  return ROUNDS_BEFORE_MERGING * TASK_INTERVAL_MS + (reconnectSeconds + transferSeconds) * 1000;
}
