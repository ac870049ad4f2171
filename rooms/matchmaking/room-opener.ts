import { randomUUID } from "node:crypto";
import { type IRoomCache, matchMaker, requestFromIPC } from "@colyseus/core";
import { type Clock, withDeadline } from "../../shared/time/clock.js";
import type { Directory } from "../cluster/directory.js";
import { roomTopic } from "../cluster/keys.js";
import { placeOf } from "../cluster/room-index.js";
import { answerRequests } from "../colyseus/ipc.js";
import { channelOf, inFillingOrder, listingsOf, ownSeatIn } from "./listing.js";
import type { CreateOptions, LocalRooms, Outcome, RoomAddress } from "./local-rooms.js";

/** Half of the time that Colyseus waits for another process's answer. */
const ANSWER_WITHIN_MS = 1000;
const KEEP_OUTCOME_MS = 10_000;
const MAX_UNANSWERED = 3;

/** The option that tells `selectProcessIdToCreateRoom` which processes serve the map. No client can send a symbol. */
export const SERVERS = Symbol("servers");

/**
 * Opens rooms on the processes that serve their map. Colyseus's `createRoom` picks any process,
 * and when that takes over 2 s, opens a second room on the one that asked.
 */
export class RoomOpener {
  readonly #directory: Directory;
  readonly #local: LocalRooms;
  readonly #clock: Clock;
  /** What other processes have asked of this one, by request. They ask again until it has ended. */
  readonly #requests = new Map<string, Promise<Outcome>>();

  constructor(directory: Directory, local: LocalRooms, clock: Clock) {
    this.#local = local;
    this.#directory = directory;
    this.#clock = clock;
  }

  listen(): Promise<void> {
    return answerRequests(roomTopic(matchMaker.processId), (method, [first, ...rest]) => {
      if (method === "seat") return ownSeatIn(first, rest[0]);
      if (method === "open") return this.#answer(first, rest[0], rest[1]);
      return method === "find" ? this.#local.addressOf(first) : matchMaker.restoreMissingRoomCaches();
    });
  }

  /** The room that a session of that process is in. */
  async addressOf(processId: string, sessionId: string): Promise<RoomAddress | undefined> {
    if (processId === matchMaker.processId) return this.#local.addressOf(sessionId);
    if (!this.#directory.isReachable(processId)) await this.#directory.refresh();
    if (!this.#directory.isReachable(processId)) return undefined;
    const topic = roomTopic(processId);
    return (
      (await requestFromIPC<RoomAddress | null>(matchMaker.presence, topic, "find", [sessionId])) ?? undefined
    );
  }

  /** A map's channels, or the rooms of one instance, on all processes and in the order in which they are filled. */
  async roomsOf(map: string, instance?: string): Promise<IRoomCache[]> {
    const listings = await listingsOf(await this.#directory.rooms.find(placeOf(map, instance)));
    return inFillingOrder(listings.values());
  }

  /** Has those rooms listed that are not. Colyseus unlists the rooms of a process that is once slow to answer. */
  async relist(map: string, instance?: string): Promise<void> {
    const entries = await this.#directory.rooms.find(placeOf(map, instance));
    const listings = await listingsOf(entries);
    const unlisted = entries.filter(({ roomId }) => !listings.has(roomId));
    await Promise.allSettled(
      [...new Set(unlisted.map(({ processId }) => processId))].map((id) =>
        id === matchMaker.processId
          ? matchMaker.restoreMissingRoomCaches()
          : this.#directory.isReachable(id) &&
            requestFromIPC(matchMaker.presence, roomTopic(id), "relist", []),
      ),
    );
  }

  async open(map: string, options: CreateOptions): Promise<Outcome> {
    let processIds = this.#directory.serversOf(map);
    while (processIds.length > 0) {
      const chosen = await this.#choose(map, options, processIds);
      const outcome = await (chosen === matchMaker.processId
        ? this.#openHere(map, options)
        : this.#ask(chosen, map, options));
      if (outcome !== "declined") return outcome;
      processIds = processIds.filter((id) => id !== chosen);
    }
    return "declined";
  }

  /** The app's own choice stands, if that process serves the map. */
  async #choose(map: string, options: CreateOptions, processIds: readonly string[]): Promise<string> {
    const starting = matchMaker.state === matchMaker.MatchMakerState.INITIALIZING;
    const wanted = starting
      ? matchMaker.processId
      : await matchMaker.selectProcessIdToCreateRoom(map, { ...options, [SERVERS]: processIds });
    return processIds.includes(wanted) ? wanted : processIds[Math.floor(Math.random() * processIds.length)];
  }

  async #ask(processId: string, map: string, options: CreateOptions): Promise<Outcome> {
    const request = [randomUUID(), map, options];
    for (let unanswered = 0; unanswered < MAX_UNANSWERED && this.#directory.isReachable(processId); ) {
      try {
        const answer = await requestFromIPC<Outcome | "opening">(
          matchMaker.presence,
          roomTopic(processId),
          "open",
          request,
        );
        if (answer !== "opening") return answer;
      } catch {
        unanswered++;
      }
    }
    return "declined";
  }

  async #answer(id: string, map: string, options: CreateOptions): Promise<Outcome | "opening"> {
    let outcome = this.#requests.get(id);
    if (!outcome) {
      outcome = this.#openIfStillNeeded(map, options).catch(() => "declined");
      this.#requests.set(id, outcome);
      void outcome.then(() =>
        this.#clock.after(KEEP_OUTCOME_MS, () => this.#requests.delete(id), { background: true }),
      );
    }
    return withDeadline(this.#clock, outcome, ANSWER_WITHIN_MS, "the room").catch(() => "opening");
  }

  /** A process that was frozen gets requests that another has met since. */
  async #openIfStillNeeded(map: string, options: CreateOptions): Promise<Outcome> {
    if (matchMaker.state !== matchMaker.MatchMakerState.READY) return "declined";
    const rooms = await this.roomsOf(map, options.instance);
    return rooms.some((room) => channelOf(room) === options.channel) ? "open" : this.#openHere(map, options);
  }

  async #openHere(map: string, options: CreateOptions): Promise<Outcome> {
    const outcome = await this.#local.open(map, options);
    await this.#directory.rooms.write(placeOf(map, options.instance));
    return outcome;
  }
}
