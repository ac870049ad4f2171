import { matchMaker, requestFromIPC, ServerError, subscribeIPC } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/wire/messages.js";
import type { Log } from "../log.js";
import {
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
  /** A newer login asked for the player before this one was on a map. */
  overtaken = false;
  arrival: Promise<void> = Promise.resolve();
  saveable: Saveable | undefined;

  constructor(holder: string) {
    this.holder = holder;
  }
}

type Question = "evict" | "handOver";

function channelOf(processId: string): string {
  return `truestep:roster:${processId}`;
}

export function storeUnavailable(): ServerError {
  return new ServerError(JoinErrorCode.TryAgain, "the player store is unavailable; try again shortly");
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

  async load(playerId: string): Promise<StoredPlayer> {
    return this.#fromStore(() => this.#store.load(playerId));
  }

  /** Resolves when the player is nowhere else. The caller must `end` the stay, also if it never settles. */
  async begin(sessionId: string, ticket: Ticket): Promise<Stay> {
    const stay = new Stay(formatHolder({ processId: matchMaker.processId, sessionId, login: ticket.login }));
    this.#stays.set(sessionId, stay);
    stay.arrival = this.#takeOver(stay, ticket);
    try {
      await stay.arrival;
    } catch (error) {
      this.#stays.delete(sessionId);
      throw error;
    }
    const { playerId } = ticket;
    if (playerId) stay.saveable = this.#saveable(stay, sessionId, playerId);
    return stay;
  }

  settle(stay: Stay, resident: Resident): void {
    stay.resident = resident;
    if (stay.saveable) this.saver.saveSoon(stay.saveable);
  }

  end(stay: Stay): void {
    stay.lastRecord = stay.resident?.record() ?? stay.lastRecord;
    stay.resident = undefined;
    if (stay.saveable && stay.lastRecord) this.saver.saveSoon(stay.saveable);
    else this.#stays.delete(parseHolder(stay.holder).sessionId);
  }

  #saveable(stay: Stay, sessionId: string, playerId: string): Saveable {
    return {
      playerId,
      holder: stay.holder,
      get departed(): boolean {
        return !stay.resident;
      },
      record: () => stay.resident?.record() ?? (stay.lastRecord as PlayerRecord),
      superseded: () => stay.resident?.dismiss("Replaced"),
      forgotten: () => this.#stays.delete(sessionId),
    };
  }

  async #takeOver(stay: Stay, { playerId, transfer }: Ticket): Promise<void> {
    if (transfer) {
      stay.lastRecord = await this.#ask(transfer.fromHolder, "handOver", transfer.id);
      if (!stay.lastRecord) throw new ServerError(JoinErrorCode.TryAgain, "the transfer was called off");
    }
    if (!playerId) return;
    const stored = await this.#fromStore(() => this.#store.claim(playerId, stay.holder));
    const fresher = stored.holder ? await this.#ask(stored.holder, "evict") : undefined;
    stay.lastRecord = fresher ?? stay.lastRecord ?? stored.record;
  }

  async #fromStore(read: () => Promise<StoredPlayer>): Promise<StoredPlayer> {
    try {
      return await withinStoreTimeout(read());
    } catch (err) {
      this.#log.error({ err }, "reading a player failed; the join was refused");
      throw storeUnavailable();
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
    if (question === "handOver") {
      if (!stay.resident || stay.resident.transferId !== transferId) return undefined;
      stay.resident.dismiss("Transferred");
      return stay.lastRecord;
    }
    stay.overtaken = true;
    stay.resident?.dismiss("Replaced");
    await stay.arrival.catch(() => {});
    return stay.lastRecord;
  }
}
