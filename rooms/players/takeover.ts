import { ServerError } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { type Clock, sleep } from "../../shared/time/clock.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { Handover, Lease } from "./lease.js";
import { fromStored, hasLaterData, isOlder } from "./live-record.js";
import type { Peers, Question } from "./peers.js";
import { isClaimable, type PlayerStore, type StoredPlayer } from "./player-store.js";
import { parseHolder, type Ticket } from "./ticket.js";

/** Much more than a tick, since the clocks of a cluster's machines differ. */
const JUST_LEFT_MS = 1000;
/** Less than another process waits for this one before it takes a player without an answer. */
const SLOW_TAKEOVER_MS = 2000;
export const ASK_AGAIN_MS = 200;

export const REPLACED_MESSAGE = "this player has logged in somewhere else";

export function replaced(): ServerError {
  return new ServerError(JoinErrorCode.Replaced, REPLACED_MESSAGE);
}

export function tryAgain(message: string): ServerError {
  return new ServerError(JoinErrorCode.TryAgain, message);
}

/** Whether a client that comes back by itself has to give way to this holder. */
export function isOtherLogin(holder: string | undefined, login: string): boolean {
  return Boolean(holder) && parseHolder(holder as string).login !== login;
}

export type Claimant = Pick<Ticket, "login" | "rejoin" | "transfer">;

export interface TakeoverOptions {
  readonly store: Pick<PlayerStore, "load" | "claim">;
  readonly peers: Peers;
  readonly clock: Clock;
  /** Resolves when the store can be believed, which it cannot just after losing writes. */
  readonly untilRestored: () => Promise<void>;
  /** From then on nobody waits for the outcome, so no further session is ended for it. */
  readonly deadlineMs: number;
}

/**
 * Takes a player from whoever has them. The previous holder is asked first, and answers when the player is off its
 * map and nobody else's data depends on theirs. Only then is the store told, which fences that holder out.
 */
export class Takeover {
  readonly #options: TakeoverOptions;
  /** The holder that was last asked, and its answer. */
  #asked = "";
  #handover: Handover | undefined;

  constructor(options: TakeoverOptions) {
    this.#options = options;
  }

  async acquire(lease: Lease, claimant: Claimant): Promise<void> {
    const { clock } = this.#options;
    const { transfer } = claimant;
    const beganMs = clock.nowMs();
    if (transfer) {
      await this.#ask(transfer.fromHolder, ["handOver", transfer.id, lease.holder]);
      if (!this.#handover) throw tryAgain("the transfer was called off");
    }
    const before = lease.playerId
      ? await this.claim(lease.playerId, lease.holder, "replaced", (other) =>
          this.#checkMayEvict(other, claimant),
        )
      : {};
    const isOvertaken = this.#inherit(lease, before);
    if (transfer && isOvertaken) throw replaced();
    // Rooms tick out of step, so going straight from one to another would gain part of a tick each time.
    const justLeft = transfer || clock.unixMs() - (lease.record?.savedAtMs ?? 0) < JUST_LEFT_MS;
    if (justLeft && !lease.ended && !lease.isRoom) await sleep(clock, TICK_MS);
    if (clock.nowMs() - beganMs > SLOW_TAKEOVER_MS) await this.#checkStillHolder(lease, claimant);
    // Another login would not have found this one, and both would enter.
    if (lease.claimInDoubt) throw tryAgain("the player store was interrupted; try again");
  }

  /** Resolves to what was stored before. */
  async claim(
    playerId: string,
    holder: string,
    why: "replaced" | "deleted",
    checkMayEvict?: (other: string) => void,
  ): Promise<StoredPlayer> {
    for (;;) {
      if (this.#asked) await this.#options.untilRestored();
      const before = await this.#options.store.claim(playerId, holder, this.#asked);
      if (isClaimable(before, this.#asked)) return before;
      checkMayEvict?.(before.holder as string);
      await this.#ask(before.holder as string, ["evict", why]);
    }
  }

  /** A login takes the player from anyone. A transfer or a rejoin gives way to a login made meanwhile. */
  #checkMayEvict(other: string, { transfer, rejoin, login }: Claimant): void {
    if ((transfer || rejoin) && isOtherLogin(other, login)) throw replaced();
    if (transfer) throw tryAgain("the transfer was overtaken; join again");
  }

  async #ask(holder: string, question: Question): Promise<void> {
    const { peers, clock, deadlineMs } = this.#options;
    for (; clock.nowMs() < deadlineMs; await sleep(clock, ASK_AGAIN_MS)) {
      const answer = await peers.ask(holder, question);
      if (answer === "busy") continue;
      [this.#asked, this.#handover] = [holder, answer];
      return;
    }
    throw new Error("the previous holder is still running, or has not been able to save");
  }

  /** Returns whether yet another session has come and gone since the one that answered. */
  #inherit(lease: Lease, before: StoredPlayer): boolean {
    const stored = fromStored(before.record);
    const { record: live, earlierHolders = [], storedAtMs = 0 } = this.#handover ?? {};
    const isOvertaken =
      live !== undefined &&
      stored !== undefined &&
      (hasLaterData(stored, live) || (before.holder !== this.#asked && isOlder(live, stored)));
    lease.earlierHolders = [...new Set([...earlierHolders, this.#asked])].filter(Boolean);
    lease.storedAtMs = Math.max(storedAtMs, stored?.savedAtMs ?? 0);
    lease.inherit(live && !isOvertaken ? live : stored, this.#options.clock.unixMs());
    lease.isStored = lease.playerId !== undefined;
    return isOvertaken;
  }

  /** A process that was frozen runs its timers before it reads its messages, so it would hear of an eviction too late. */
  async #checkStillHolder(lease: Lease, { login }: Claimant): Promise<void> {
    if (!lease.playerId || lease.ended) return;
    const { holder } = await this.#options.store.load(lease.playerId);
    if (holder === lease.holder || lease.ended) return;
    throw isOtherLogin(holder, login) ? replaced() : tryAgain("the join was overtaken; try again");
  }
}
