import { setImmediate } from "node:timers/promises";
import { matchMaker, ServerError } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { type Clock, sleep, withDeadline } from "../../shared/time/clock.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { Log } from "../base/log.js";
import type { Membership } from "../cluster/membership.js";
import { Lease, type LeasedEntity, type LiveRecord } from "./lease.js";
import { type Answer, Peers, type Question } from "./peers.js";
import { withLatestData } from "./player-data.js";
import {
  isClaimable,
  type PlayerStore,
  STORE_TIMEOUT_MS,
  type StoredPlayer,
  withinStoreTimeout,
} from "./player-store.js";
import { claimUnlessOvertaken } from "./reclaim.js";
import { deletePlayer } from "./removal.js";
import { Saver } from "./saver.js";
import { formatHolder, parseHolder, type Ticket, type TransferTicket } from "./ticket.js";
import { WatchedStore } from "./watched-store.js";

/** Much more than a tick, since the clocks of a cluster's machines differ. */
const JUST_LEFT_MS = 1000;
/** Longer than the old room waits for the store, so that the new one never gives up on a transfer first. */
const HANDOVER_TIMEOUT_MS = STORE_TIMEOUT_MS + 2000;
/** Less than another process waits for this one before it takes a player without an answer. */
const SLOW_TAKEOVER_MS = 2000;

export const REPLACED_MESSAGE = "this player has logged in somewhere else";

export function replaced(): ServerError {
  return new ServerError(JoinErrorCode.Replaced, REPLACED_MESSAGE);
}

/** Whether a client that comes back by itself has to give way to this holder. */
export function isOtherLogin(holder: string | undefined, login: string): boolean {
  return Boolean(holder) && parseHolder(holder as string).login !== login;
}

/**
 * The leases of one process. They keep each player on exactly one map: the store names a new holder, then
 * the previous one gives up its entity, in whichever process, and only then does the new one get its own.
 */
export class Leases {
  readonly saver: Saver;
  readonly store: WatchedStore;
  readonly #ownStore: PlayerStore;
  readonly #membership: Membership;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #peers: Peers;
  readonly #bySession = new Map<string, Lease>();

  constructor(store: PlayerStore, membership: Membership, clock: Clock, log: Log) {
    this.store = new WatchedStore(store, clock);
    this.#ownStore = store;
    this.#membership = membership;
    this.#clock = clock;
    this.#log = log;
    this.#peers = new Peers(
      (sessionId, question) => this.#answer(sessionId, question),
      membership,
      clock,
      log,
    );
    this.saver = new Saver({
      store: this.store,
      membership,
      clock,
      log,
      forget: (lease) => this.#forget(lease),
    });
  }

  listen(): Promise<void> {
    return this.#peers.listen((playerId) => {
      this.saver.ended.forget(playerId);
      for (const lease of this.#bySession.values())
        if (lease.playerId === playerId) lease.supersede("Deleted");
    });
  }

  /** Resolves to whether there was such a player. */
  async delete(playerId: string): Promise<boolean> {
    await this.#untilRestored();
    return deletePlayer(playerId, this.#ownStore, this.#clock, async (holder) => {
      // Other processes may remember the player too, and would write them again if Redis lost data.
      await withinStoreTimeout(this.#clock, this.#peers.announceDeletion(playerId));
      if (holder) await this.#peers.ask(holder, ["evict", "Deleted"]);
    });
  }

  /** Where a player is. Its lease knows that better than the store, which lags a transfer. */
  async find(playerId: string): Promise<StoredPlayer> {
    const loading = this.#untilRestored().then(() => this.store.load(playerId));
    const { record, holder } = await this.#orUnavailable(loading, STORE_TIMEOUT_MS);
    return { holder, record: (await this.#recordFrom(holder, "locate")) ?? record };
  }

  /** Resolves when the player is nowhere else. The caller must `release` the lease, also if it never activates it. */
  async acquire(sessionId: string, ticket: Ticket, isConnected: () => boolean): Promise<Lease> {
    if (ticket.playerId) await this.#orUnavailable(this.#untilRestored(), STORE_TIMEOUT_MS);
    // The client may be joining again by now, and this claim would push that session out.
    if (!isConnected()) throw new ServerError(JoinErrorCode.TryAgain, "the connection closed while joining");
    const holder = formatHolder({ processId: matchMaker.processId, sessionId, login: ticket.login });
    const lease = new Lease(holder, ticket.playerId);
    this.#bySession.set(sessionId, lease);
    lease.acquisition = this.#takeOver(lease, ticket);
    try {
      await this.#orUnavailable(lease.acquisition, ticket.transfer ? HANDOVER_TIMEOUT_MS : STORE_TIMEOUT_MS);
      return lease;
    } catch (error) {
      // A claim that timed out may yet go through, and then only this lease can save the player's last steps.
      void lease.acquisition.catch(() => {}).then(() => this.release(lease));
      throw error;
    }
  }

  activate(lease: Lease, entity: LeasedEntity): void {
    lease.activate(entity);
    if (lease.claimed) this.saver.saveSoon(lease);
  }

  release(lease: Lease): void {
    lease.release();
    if (!lease.claimed || !lease.record) {
      this.#forget(lease);
    } else if (matchMaker.state === matchMaker.MatchMakerState.SHUTTING_DOWN) {
      // The client goes straight to another process, and this one will not be there to be asked.
      void this.saver.saveNow(lease);
    } else {
      this.saver.saveSoon(lease);
    }
  }

  /** Writes this process's players again, after the store may have lost data. */
  restore(): Promise<void> {
    for (const lease of this.#bySession.values())
      lease.claimInDoubt = lease.state === "acquiring" && lease.playerId !== undefined;
    return this.saver.restore();
  }

  /** Saves everyone, also those who were between two sessions. */
  async close(): Promise<void> {
    this.store.stopProbing();
    const acquisitions = [...this.#bySession.values()].map(({ acquisition }) => acquisition);
    await withinStoreTimeout(this.#clock, Promise.allSettled(acquisitions)).catch(() => {});
    // Whoever waited for an acquisition releases its lease some promise steps later.
    await setImmediate();
    await this.saver.close();
  }

  /** A Redis that has just lost its data knows neither a player's record nor the session that has them. */
  #untilRestored(): Promise<void> {
    return withinStoreTimeout(this.#clock, this.#membership.untilRestored());
  }

  #forget({ holder }: Lease): void {
    this.#bySession.delete(parseHolder(holder).sessionId);
  }

  async #takeOver(lease: Lease, ticket: Ticket): Promise<void> {
    const { playerId, transfer } = ticket;
    const beganMs = this.#clock.nowMs();
    let fromHolder = transfer?.fromHolder;
    let live: LiveRecord | undefined;
    let stored: LiveRecord | undefined;
    if (transfer) {
      lease.voidHolders.add(transfer.fromHolder);
      lease.storedAtClaimMs = transfer.storedAtMs ?? 0;
      live = await this.#askForHandover(lease, transfer);
    }
    if (playerId && !transfer?.claimsForSuccessor) {
      const { holder, record } = await this.#claim(playerId, lease.holder, ticket);
      stored = record;
      lease.storedAtClaimMs = record?.savedAtMs ?? 0;
      if (holder) lease.voidHolders.add(holder);
      if (!transfer) [fromHolder, live] = [holder, await this.#recordFrom(holder, "evict")];
    } else if (playerId && live?.awaitsSave === undefined) {
      stored = (await this.store.load(playerId)).record;
    }
    const record = live ? withLatestData(live, stored) : stored;
    lease.inherit(record, this.#clock.unixMs());
    lease.claimed = playerId !== undefined;
    if (fromHolder && live?.awaitsSave && record === live) void this.#saveFor(fromHolder, lease);
    // Rooms tick out of step, so going straight from one to another would gain part of a tick each time.
    const justLeft = transfer || this.#clock.unixMs() - (lease.record?.savedAtMs ?? 0) < JUST_LEFT_MS;
    if (justLeft && !lease.ended) await sleep(this.#clock, TICK_MS);
    if (this.#clock.nowMs() - beganMs > SLOW_TAKEOVER_MS) await this.#checkStillHolder(lease, ticket);
    // Another login would not have found this one, and both would enter.
    if (lease.claimInDoubt)
      throw new ServerError(JoinErrorCode.TryAgain, "the player store was interrupted; try again");
  }

  /** A process that was frozen runs its timers before it reads its messages, so it would hear of an eviction too late. */
  async #checkStillHolder(lease: Lease, { playerId, login }: Ticket): Promise<void> {
    if (!playerId || lease.ended) return;
    const { holder } = await this.store.load(playerId);
    if (holder === lease.holder || lease.ended) return;
    if (isOtherLogin(holder, login)) throw replaced();
    throw new ServerError(JoinErrorCode.TryAgain, "the join was overtaken; try again");
  }

  /** The store no longer takes the previous holder's writes, so its last `save()` ends with ours. */
  async #saveFor(previousHolder: string, lease: Lease): Promise<void> {
    try {
      await this.saver.confirm(lease);
      await this.#peers.ask(previousHolder, ["saved"]);
    } catch {
      // That save() rejects when it has heard nothing.
    }
  }

  async #askForHandover({ holder }: Lease, { id, fromHolder }: TransferTicket): Promise<LiveRecord> {
    const answer = await this.#peers.ask(fromHolder, ["handOver", id, holder], HANDOVER_TIMEOUT_MS);
    if (answer === "replaced") throw replaced();
    if (!answer) throw new ServerError(JoinErrorCode.TryAgain, "the transfer was called off");
    return answer;
  }

  async #recordFrom(holder: string | undefined, name: "locate" | "evict"): Promise<LiveRecord | undefined> {
    return holder ? ((await this.#peers.ask(holder, [name])) as LiveRecord | undefined) : undefined;
  }

  /** A login takes the player from anyone. A transfer or a rejoin gives way to a login made meanwhile. */
  async #claim(playerId: string, holder: string, { transfer, rejoin, login }: Ticket): Promise<StoredPlayer> {
    for (let onlyFrom = transfer?.fromHolder ?? (rejoin ? "" : undefined); ; ) {
      const before = await this.store.claim(playerId, holder, onlyFrom);
      if (isClaimable(before, onlyFrom)) return before;
      onlyFrom = before.holder as string;
      if (transfer || isOtherLogin(onlyFrom, login)) throw replaced();
    }
  }

  async #orUnavailable<T>(work: Promise<T>, timeoutMs: number): Promise<T> {
    try {
      return await withDeadline(this.#clock, work, timeoutMs, "the player store");
    } catch (err) {
      if (err instanceof ServerError) throw err;
      this.#log.error({ err }, "reading a player failed; the join was refused");
      throw new ServerError(JoinErrorCode.TryAgain, "the player store is unavailable; try again shortly");
    }
  }

  async #answer(sessionId: string, question: Question): Promise<Answer> {
    const lease = this.#bySession.get(sessionId);
    if (!lease) return undefined;
    if (question[0] === "handOver") return this.#handOver(lease, question[1], question[2]);
    if (question[0] === "evict") {
      lease.supersede(question[1] ?? "Replaced");
      await lease.acquisition.catch(() => {});
      return lease.recordToHandOn;
    }
    if (question[0] === "saved") for (const settle of lease.pendingSaves) settle();
    const { record } = lease;
    return record && { ...record, data: undefined, dataVersion: undefined };
  }

  /** The old room tells the store, and keeps the player until that has worked. So a failure leaves them there. */
  async #handOver(lease: Lease, transferId: string, toHolder: string | undefined): Promise<Answer> {
    if (!lease.isOffering(transferId)) return undefined;
    lease.beginCommit();
    const outcome = lease.playerId && toHolder ? await this.#claimFor(toHolder, lease) : "claimed";
    const committed = outcome === "claimed" && lease.state !== "superseded";
    if (committed) lease.commit();
    else lease.rollBack();
    if (lease.claimed) this.saver.saveSoon(lease);
    // A process of the first release would not store the data that it is handed.
    if (committed && lease.claimed && !toHolder && lease.data.value !== undefined)
      await this.saver.saveNow(lease);
    if (committed) return lease.recordToHandOn;
    return outcome === "failed" ? undefined : "replaced";
  }

  async #claimFor(toHolder: string, lease: Lease): Promise<"claimed" | "replaced" | "failed"> {
    const claim = claimUnlessOvertaken(this.store, lease, toHolder, lease.holder);
    try {
      return (await withinStoreTimeout(this.#clock, claim)) ? "claimed" : "replaced";
    } catch (err) {
      this.#log.warn({ err }, "a transfer failed; the player stays");
      // The claim may have gone through, or yet do so. The next save finds that out, and takes the player back.
      lease.voidHolders.add(toHolder);
      void claim.catch(() => {}).then(() => this.saver.saveSoon(lease));
      return "failed";
    }
  }
}
