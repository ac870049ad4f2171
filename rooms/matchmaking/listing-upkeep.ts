import { CloseCode, type IRoomCache, matchMaker } from "@colyseus/core";
import type { Limits } from "../base/limits.js";
import type { Log } from "../base/log.js";
import type { Directory } from "../cluster/directory.js";
import { TASK_INTERVAL_MS } from "../cluster/recurring-task.js";
import { byPrecedence, channelOf, instanceOf, isMerging } from "./listing.js";

/** The counts in a listing are up to 2 s old, and those of a process that was frozen are about to fall. */
const ROUNDS_BEFORE_MERGING = 3;

/** A room of this process. */
export interface MergeableRoom {
  readonly roomId: string;
  readonly channel: number;
  readonly players: { moveAllTo(roomId: string): void };
}

export interface UpkeepOptions {
  readonly mapNames: ReadonlySet<string>;
  readonly rooms: ReadonlySet<MergeableRoom>;
  readonly directory: Directory;
  readonly limits: Limits;
  readonly log: Log;
}

/** Keeps the cluster's list of rooms true for this process, and merges its duplicate rooms away. */
export class ListingUpkeep {
  readonly #options: UpkeepOptions;
  /** For how many rounds each duplicate has had somewhere to send its players. */
  readonly #rounds = new WeakMap<MergeableRoom, number>();

  constructor(options: UpkeepOptions) {
    this.#options = options;
  }

  async run(): Promise<void> {
    const { mapNames, rooms } = this.#options;
    const byPlace = new Map<string, IRoomCache[]>();
    const own = new Map<string, { room: IRoomCache; ofPlace: IRoomCache[] }>();
    for (const listed of await matchMaker.query({})) {
      if (!mapNames.has(listed.name)) continue;
      const place = placeOf(listed);
      const ofPlace = byPlace.get(place) ?? [];
      if (ofPlace.push(listed) === 1) byPlace.set(place, ofPlace);
      if (listed.processId === matchMaker.processId) own.set(listed.roomId, { room: listed, ofPlace });
    }
    const work: Promise<unknown>[] = [];
    let anyUnlisted = false;
    for (const room of [...rooms]) {
      const listed = own.get(room.roomId);
      own.delete(room.roomId);
      if (!listed) anyUnlisted = true;
      else if (listed.ofPlace.length === 1 && !isMerging(listed.room)) this.#rounds.delete(room);
      else work.push(this.#mergeIfDuplicate(room, listed.room, listed.ofPlace));
    }
    if (anyUnlisted) work.push(matchMaker.restoreMissingRoomCaches());
    // Those left have closed, and Redis has come back with an older copy. Every join would wait for them.
    for (const roomId of own.keys()) work.push(Promise.resolve(matchMaker.driver.remove(roomId)));
    await Promise.all(work);
  }

  async #mergeIfDuplicate(running: MergeableRoom, listed: IRoomCache, ofPlace: IRoomCache[]): Promise<void> {
    const { directory, limits, log } = this.#options;
    const { roomId, channel } = running;
    const room = matchMaker.getLocalRoomById(roomId);
    if (!room) return;
    const [survivor] = ofPlace
      .filter((other) => other.metadata?.channel === channel && !isMerging(other))
      .filter(({ processId }) => directory.isReachable(processId))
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

/** Rooms that agree in this are duplicates. */
function placeOf(room: IRoomCache): string {
  return JSON.stringify([room.name, channelOf(room), instanceOf(room)]);
}

/** Time for a dropped connection to come back, and then to follow an offer. */
function handoverMs({ reconnectSeconds, transferSeconds }: Limits): number {
  return ROUNDS_BEFORE_MERGING * TASK_INTERVAL_MS + (reconnectSeconds + transferSeconds) * 1000;
}
