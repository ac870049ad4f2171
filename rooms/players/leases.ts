import { setImmediate } from "node:timers/promises";
import { matchMaker, ServerError } from "@colyseus/core";
import { type Clock, sleep, withDeadline } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import type { Membership } from "../cluster/membership.js";
import { REMEMBER_MS } from "./ended-leases.js";
import { Lease, type Leased, type RemovalReason } from "./lease.js";
import { fromStored, type LiveRecord } from "./live-record.js";
import { checkIsStore } from "./own-store.js";
import { type Answer, Peers, type Question } from "./peers.js";
import { type PlayerStore, STORE_TIMEOUT_MS, withinStoreTimeout } from "./player-store.js";
import { reclaim } from "./reclaim.js";
import { deletePlayer } from "./removal.js";
import { Saver } from "./saver.js";
import { ASK_AGAIN_MS, Takeover, tryAgain } from "./takeover.js";
import { formatHolder, parseHolder, type Ticket } from "./ticket.js";
import { WatchedStore } from "./watched-store.js";

/** Time for the old room to save, and then for the claim. */
const TRANSFER_TIMEOUT_MS = 2 * STORE_TIMEOUT_MS;
/** Half of the time that Colyseus waits for another process's answer. */
const ANSWER_WITHIN_MS = 1000;

/** The leases of one process. They keep each player on exactly one map, and each room's data with one room. */
export class Leases {
  readonly saver: Saver;
  readonly store: WatchedStore;
  readonly #ownStore: PlayerStore;
  readonly #membership: Membership;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #peers: Peers;
  readonly #bySession = new Map<string, Lease>();
  #roomLeaseCount = 0;

  constructor(store: PlayerStore, membership: Membership, clock: Clock, log: Log) {
    checkIsStore(store);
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
      for (const lease of this.#bySession.values()) if (lease.playerId === playerId) lease.evict("deleted");
    });
  }

  /** Resolves to whether there was such a player. */
  async delete(playerId: string): Promise<boolean> {
    await this.#untilRestored();
    return deletePlayer(playerId, this.#ownStore, this.#clock, async (holder) => {
      const before = await this.#takeover(STORE_TIMEOUT_MS).claim(playerId, holder, "deleted");
      // Other processes may remember the player too, and would write them again if Redis lost data.
      await this.#peers.announceDeletion(playerId);
      return before;
    });
  }

  /** Where a player is. Its lease knows that better than the store, which lags a transfer. */
  async find(playerId: string): Promise<{ holder?: string; record?: LiveRecord }> {
    const loading = this.#untilRestored().then(() => this.store.load(playerId));
    const { record, holder } = await this.#orUnavailable(withinStoreTimeout(this.#clock, loading));
    const answer = holder ? await this.#peers.ask(holder, ["locate"]) : undefined;
    return { holder, record: typeof answer === "object" ? answer.record : fromStored(record) };
  }

  /** Resolves when the player is nowhere else. The caller must `release` the lease, also if it never activates it. */
  async acquire(sessionId: string, ticket: Ticket, isConnected: () => boolean): Promise<Lease> {
    if (ticket.playerId) await this.#orUnavailable(this.#untilRestored());
    // The client may be joining again by now, and this claim would push that session out.
    if (!isConnected()) throw tryAgain("the connection closed while joining");
    const lease = this.#add(sessionId, ticket.playerId, ticket.login);
    const timeoutMs = ticket.transfer ? TRANSFER_TIMEOUT_MS : STORE_TIMEOUT_MS;
    lease.acquisition = this.#takeover(timeoutMs).acquire(lease, ticket);
    return this.#orUnavailable(this.#untilAcquired(lease, timeoutMs));
  }

  /** As `acquire`, for a room's own data. A room that has none claims nothing until it sets some. */
  async acquireRoom(roomId: string, recordId: string): Promise<Lease> {
    const clock = this.#clock;
    await this.#untilRestored();
    // The room before this one, on any process, may have first data of which the store knows nothing yet.
    const deadlineMs = clock.nowMs() + STORE_TIMEOUT_MS;
    while (!(await withinStoreTimeout(clock, this.#peers.claimRoom(recordId)))) {
      if (clock.nowMs() >= deadlineMs) throw new Error("the room before this one has not been able to save");
      await sleep(clock, ASK_AGAIN_MS);
    }
    const { record, holder } = await withinStoreTimeout(clock, this.store.load(recordId));
    const lease = this.#add(`${roomId}.${this.#roomLeaseCount++}`, recordId, "");
    lease.isUnclaimed = !record && !holder;
    if (lease.isUnclaimed) lease.inherit(undefined, clock.unixMs());
    else lease.acquisition = this.#takeover(STORE_TIMEOUT_MS).acquire(lease, { login: "", rejoin: false });
    return this.#untilAcquired(lease, STORE_TIMEOUT_MS);
  }

  activate(lease: Lease, leased: Leased): void {
    lease.activate(leased);
    if (lease.isStored) this.saver.saveSoon(lease);
  }

  release(lease: Lease): void {
    lease.release();
    if (lease.isLost) return;
    if (!lease.isStored || !lease.record) {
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

  #add(sessionId: string, playerId: string | undefined, login: string): Lease {
    const lease = new Lease(formatHolder({ processId: matchMaker.processId, sessionId, login }), playerId);
    this.#bySession.set(sessionId, lease);
    return lease;
  }

  /** Unless it has cleared the holder, the store may go on naming it. Whoever finds that asks for its last record. */
  #forget(lease: Lease): void {
    const forget = (): boolean => this.#bySession.delete(parseHolder(lease.holder).sessionId);
    if (lease.state === "left") forget();
    else this.#clock.after(REMEMBER_MS, forget, { background: true });
  }

  #takeover(timeoutMs: number): Takeover {
    const clock = this.#clock;
    return new Takeover({
      store: this.store,
      peers: this.#peers,
      untilRestored: () => this.#untilRestored(),
      clock,
      deadlineMs: clock.nowMs() + timeoutMs,
    });
  }

  async #untilAcquired(lease: Lease, timeoutMs: number): Promise<Lease> {
    try {
      await withDeadline(
        this.#clock,
        lease.acquisition,
        timeoutMs,
        "the player store or the previous holder",
      );
      return lease;
    } catch (error) {
      // A claim that timed out may yet go through, and then only this lease can save the player's last steps.
      void lease.acquisition.catch(() => {}).then(() => this.release(lease));
      throw error;
    }
  }

  #orUnavailable<T>(work: Promise<T>): Promise<T> {
    return work.catch((err) => {
      if (err instanceof ServerError) throw err;
      this.#log.error({ err }, "reading a player failed; the join was refused");
      throw tryAgain("the player store is unavailable; try again shortly");
    });
  }

  async #answer(sessionId: string, question: Question): Promise<Answer> {
    if (question[0] === "claimRoom") return this.#claimRoom(sessionId);
    const lease = this.#bySession.get(sessionId);
    if (!lease) return undefined;
    if (question[0] === "evict")
      return lease.isRoom && !lease.ended ? "busy" : this.#giveUp(lease, question[1]);
    if (question[0] === "locate") {
      const record = lease.handover?.record;
      return record && { record: { ...record, data: undefined, dataVersion: undefined } };
    }
    const [, transferId, toHolder] = question;
    const { transfer } = lease;
    if (transfer?.id !== transferId || (transfer.takenBy ?? toHolder) !== toHolder) return undefined;
    // Once off the map, a guest without a key would have nowhere to wait for the store.
    if (!lease.isStored && this.saver.failing && this.saver.groups.has(lease)) return "busy";
    transfer.takenBy = toHolder;
    return this.#giveUp(lease, "transferred");
  }

  async #claimRoom(recordId: string): Promise<Answer> {
    const earlier = [...this.#bySession.values()].filter(
      (lease) => lease.isUnclaimed && !lease.isLost && lease.playerId === recordId,
    );
    const withData = earlier.find(({ isStored }) => isStored);
    if (!withData) return earlier.some(({ isUnlisted }) => isUnlisted) ? "busy" : undefined;
    return withDeadline(
      this.#clock,
      reclaim(this.store, withData, undefined),
      ANSWER_WITHIN_MS,
      "claiming",
    ).then(
      () => undefined,
      () => "busy",
    );
  }

  /** Unsaved data may go along with the player, unless it belongs to a group or a `save()` waits for it. */
  async #giveUp(lease: Lease, why: RemovalReason): Promise<Answer> {
    lease.evict(why);
    const mustSave = (): boolean => lease.pendingSaves.size > 0 || this.saver.groups.has(lease);
    const saving = lease.acquisition.catch(() => {}).then(() => mustSave() && this.saver.saveNow(lease));
    const isLate = await withDeadline(this.#clock, saving, ANSWER_WITHIN_MS, "saving").then(
      () => false,
      () => true,
    );
    if (isLate || mustSave()) return "busy";
    lease.handedOver = true;
    return lease.handover;
  }
}
