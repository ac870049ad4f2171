import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { matchMaker, requestFromIPC, ServerError, subscribeIPC } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { Log } from "../base/log.js";
import {
  isClaimable,
  type PlayerRecord,
  type PlayerStore,
  type StoredPlayer,
  withinStoreTimeout,
} from "./player-store.js";
import { type Saveable, Saver } from "./saver.js";
import { formatHolder, parseHolder, type Ticket } from "./ticket.js";

/** A player's entity on some map of this process. */
export interface Resident {
  record(): PlayerRecord;
  /** The transfer that it is waiting to make. */
  readonly transferId: string | undefined;
  /** Takes it off its map at once, which ends its stay. */
  dismiss(why: "Replaced" | "Transferred"): void;
}

/** One session of a player: from asking for its record until that record is safely stored again. */
export class Stay {
  readonly holder: string;
  resident: Resident | undefined;
  /** Where the player was before this stay and, once it is over, after it. */
  lastRecord: PlayerRecord | undefined;
  /** A later session has asked for the player. */
  overtaken = false;
  arrival: Promise<void> = Promise.resolve();
  saveable: Saveable | undefined;

  constructor(holder: string) {
    this.holder = holder;
  }
}

/** Much more than a tick, since the clocks of a cluster's machines differ. */
const JUST_LEFT_MS = 1000;

type Question = "locate" | "evict" | "handOver";

export const REPLACED_MESSAGE = "this player has logged in somewhere else";

function channelOf(processId: string): string {
  return `truestep:roster:${processId}`;
}

export function replaced(): ServerError {
  return new ServerError(JoinErrorCode.Replaced, REPLACED_MESSAGE);
}

/**
 * Keeps each player on exactly one map. A session first claims the player in the store, then has the
 * previous holder give up its entity, in whichever process, and only then gets an entity of its own.
 */
export class Roster {
  readonly saver: Saver;
  readonly #store: PlayerStore;
  readonly #log: Log;
  readonly #stays = new Map<string, Stay>();

  constructor(store: PlayerStore, log: Log) {
    this.#store = store;
    this.#log = log;
    this.saver = new Saver(store, log);
  }

  listen(): Promise<void> {
    return subscribeIPC(
      matchMaker.presence,
      channelOf(matchMaker.processId),
      (question, [sessionId, transferId]) => this.#answer(question as Question, sessionId, transferId),
    );
  }

  /** Where a player is. Its session knows that better than the store, which lags a transfer. */
  async find(playerId: string): Promise<StoredPlayer> {
    const { record, holder } = await this.#orUnavailable(this.#store.load(playerId));
    return { holder, record: (holder ? await this.#ask(holder, "locate") : undefined) ?? record };
  }

  /** Resolves when the player is nowhere else. The caller must `end` the stay, also if it never settles. */
  async begin(sessionId: string, ticket: Ticket): Promise<Stay> {
    const stay = new Stay(formatHolder({ processId: matchMaker.processId, sessionId, login: ticket.login }));
    this.#stays.set(sessionId, stay);
    stay.arrival = this.#takeOver(stay, ticket);
    try {
      await this.#orUnavailable(stay.arrival);
      return stay;
    } catch (error) {
      // A claim that timed out may yet go through, and then only this stay can save the player's last steps.
      void stay.arrival.catch(() => {}).then(() => this.end(stay));
      throw error;
    }
  }

  settle(stay: Stay, resident: Resident): void {
    stay.resident = resident;
    if (stay.saveable) this.saver.saveSoon(stay.saveable);
  }

  end(stay: Stay): void {
    stay.lastRecord = stay.resident?.record() ?? stay.lastRecord;
    stay.resident = undefined;
    if (!stay.saveable || !stay.lastRecord) {
      this.#stays.delete(parseHolder(stay.holder).sessionId);
    } else if (matchMaker.state === matchMaker.MatchMakerState.SHUTTING_DOWN) {
      // The client goes straight to another process, and this one will not be there to be asked.
      void this.saver.saveNow(stay.saveable);
    } else {
      this.saver.saveSoon(stay.saveable);
    }
  }

  /** Saves everyone, also those who were between two sessions. */
  async close(): Promise<void> {
    const arrivals = [...this.#stays.values()].map(({ arrival }) => arrival);
    await withinStoreTimeout(Promise.allSettled(arrivals)).catch(() => {});
    // Whoever waited for an arrival ends its stay some promise steps later.
    await setImmediate();
    await this.saver.close();
  }

  #saveable(stay: Stay, playerId: string): Saveable {
    return {
      playerId,
      holder: stay.holder,
      get departed(): boolean {
        return !stay.resident;
      },
      get overtaken(): boolean {
        return stay.overtaken;
      },
      record: () => stay.resident?.record() ?? (stay.lastRecord as PlayerRecord),
      superseded: () => stay.resident?.dismiss("Replaced"),
      forgotten: () => this.#stays.delete(parseHolder(stay.holder).sessionId),
    };
  }

  async #takeOver(stay: Stay, ticket: Ticket): Promise<void> {
    const { playerId, transfer } = ticket;
    if (transfer) {
      stay.lastRecord = await this.#ask(transfer.fromHolder, "handOver", transfer.id);
      if (!stay.lastRecord) throw new ServerError(JoinErrorCode.TryAgain, "the transfer was called off");
    }
    if (playerId) {
      const { holder, record } = await this.#claim(playerId, stay.holder, ticket);
      stay.lastRecord ??= (holder ? await this.#ask(holder, "evict") : undefined) ?? record;
      stay.saveable = this.#saveable(stay, playerId);
    }
    // Rooms tick out of step, so going straight from one to another would gain part of a tick each time.
    const justLeft = transfer || Date.now() - (stay.lastRecord?.savedAtMs ?? 0) < JUST_LEFT_MS;
    if (justLeft && !stay.overtaken) await sleep(TICK_MS);
  }

  /** A login takes the player from anyone. A transfer or a rejoin gives way to a login made meanwhile. */
  async #claim(playerId: string, holder: string, { transfer, rejoin, login }: Ticket): Promise<StoredPlayer> {
    for (let onlyFrom = transfer?.fromHolder ?? (rejoin ? "" : undefined); ; ) {
      const before = await this.#store.claim(playerId, holder, onlyFrom);
      if (isClaimable(before, onlyFrom)) return before;
      onlyFrom = before.holder as string;
      if (transfer || parseHolder(onlyFrom).login !== login) throw replaced();
    }
  }

  async #orUnavailable<T>(work: Promise<T>): Promise<T> {
    try {
      return await withinStoreTimeout(work);
    } catch (err) {
      if (err instanceof ServerError) throw err;
      this.#log.error({ err }, "reading a player failed; the join was refused");
      throw new ServerError(JoinErrorCode.TryAgain, "the player store is unavailable; try again shortly");
    }
  }

  /** A process that is gone has nothing to give up, and its players' records are in the store. */
  async #ask(holder: string, question: Question, transferId?: string): Promise<PlayerRecord | undefined> {
    const { processId, sessionId } = parseHolder(holder);
    if (processId === matchMaker.processId) return this.#answer(question, sessionId, transferId);
    const { presence } = matchMaker;
    const channel = channelOf(processId);
    if ((await presence.channels(channel)).length === 0) return undefined;
    try {
      return (
        (await requestFromIPC<PlayerRecord | null>(presence, channel, question, [sessionId, transferId])) ??
        undefined
      );
    } catch (err) {
      this.#log.warn({ err, processId }, "another process did not answer for its player");
      return undefined;
    }
  }

  async #answer(
    question: Question,
    sessionId: string,
    transferId?: string,
  ): Promise<PlayerRecord | undefined> {
    const stay = this.#stays.get(sessionId);
    if (!stay) return undefined;
    if (question === "locate") return stay.resident?.record() ?? stay.lastRecord;
    if (question === "handOver") {
      if (!stay.resident || stay.resident.transferId !== transferId) return undefined;
      stay.overtaken = true;
      stay.resident.dismiss("Transferred");
      return stay.lastRecord;
    }
    stay.overtaken = true;
    stay.resident?.dismiss("Replaced");
    await stay.arrival.catch(() => {});
    return stay.lastRecord;
  }
}
