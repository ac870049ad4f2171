import { matchMaker, requestFromIPC } from "@colyseus/core";
import { type Clock, sleep } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import { deletionTopic, leaseTopic } from "../cluster/keys.js";
import type { Membership } from "../cluster/membership.js";
import { answerRequests } from "../colyseus/ipc.js";
import type { Handover } from "./lease.js";
import { parseHolder } from "./ticket.js";

const POLL_MS = 100;
/** How long a process that has lost its connection to Redis takes to be back, when Redis itself is well. */
const RECONNECT_POLLS = 5;
const MAX_POLLS = 100;
const MAX_ATTEMPTS = 3;
/** A process that seems frozen is still told, for when it wakes, but is hardly waited for. */
const SILENT_TIMEOUT_MS = 250;

/**
 * What a lease can be asked: where its player is, to give them up to a login or a deletion, or to hand them over.
 * `claimRoom` is for leases that the store does not name, so it comes with a record's id in place of a session's.
 */
export type Question =
  | readonly [name: "claimRoom"]
  | readonly [name: "locate"]
  | readonly [name: "evict", why: "replaced" | "deleted"]
  | readonly [name: "handOver", transferId: string, toHolder: string];

/** The player's latest record; nothing if the lease has none to give; or that it has to be asked again. */
export type Answer = Handover | undefined | "busy";

export type AnswerQuestion = (sessionId: string, question: Question) => Promise<Answer>;

/** Carries questions to the lease of a holder, in this process or another. */
export class Peers {
  readonly #answer: AnswerQuestion;
  readonly #membership: Membership;
  readonly #clock: Clock;
  readonly #log: Log;

  constructor(answer: AnswerQuestion, membership: Membership, clock: Clock, log: Log) {
    this.#answer = answer;
    this.#membership = membership;
    this.#clock = clock;
    this.#log = log;
  }

  async listen(onDeletion: (playerId: string) => void): Promise<void> {
    // The presence outlives devMode's reloads, and an earlier world would listen too.
    await matchMaker.presence.unsubscribe(deletionTopic(matchMaker.processId));
    await matchMaker.presence.subscribe(deletionTopic(matchMaker.processId), onDeletion);
    await answerRequests(leaseTopic(matchMaker.processId), (name, [sessionId, ...rest]) =>
      this.#answer(sessionId, [name, ...rest] as unknown as Question),
    );
  }

  /** Tells each process of this world, this one too. A topic for all would reach the worlds on Redis's other databases. */
  async announceDeletion(playerId: string): Promise<void> {
    const { processIds } = this.#membership.directory;
    await Promise.all(processIds.map((id) => matchMaker.presence.publish(deletionTopic(id), playerId)));
  }

  ask(holder: string, question: Question): Promise<Answer> {
    const { processId, sessionId } = parseHolder(holder);
    return this.#ask(processId, sessionId, question);
  }

  /** Has every process claim a room's record if it has unstored first data for it. Resolves to whether all are done. */
  async claimRoom(recordId: string): Promise<boolean> {
    const { directory } = this.#membership;
    const ids = directory.processIds.filter((id) => id === matchMaker.processId || directory.isReachable(id));
    return !(await Promise.all(ids.map((id) => this.#ask(id, recordId, ["claimRoom"])))).includes("busy");
  }

  /** A process that is gone has nothing to give up, and its players' records are in the store. */
  async #ask(processId: string, sessionId: string, question: Question): Promise<Answer> {
    if (processId === matchMaker.processId) return this.#answer(sessionId, question);
    const { directory } = this.#membership;
    const [name, ...rest] = question;
    for (let attempt = 1; await this.#isListening(processId); attempt++) {
      const waitMs = directory.livenessOf(processId) === "silent" ? SILENT_TIMEOUT_MS : undefined;
      try {
        const args = [sessionId, ...rest];
        return (
          (await requestFromIPC<Answer | null>(
            matchMaker.presence,
            leaseTopic(processId),
            name,
            args,
            waitMs,
          )) ?? undefined
        );
      } catch (err) {
        this.#log.warn({ err, processId }, "another process did not answer for its player");
        // Redis may have lost the message, and going on would leave the player on two maps.
        const movesPlayer = name === "evict" || name === "handOver";
        if (!movesPlayer || directory.livenessOf(processId) !== "live" || attempt === MAX_ATTEMPTS) break;
      }
    }
    return undefined;
  }

  /** After an outage of Redis, the processes do not all subscribe again at the same moment. */
  async #isListening(processId: string): Promise<boolean> {
    const { directory, heartbeat } = this.#membership;
    for (let polls = 0; (await matchMaker.presence.channels(leaseTopic(processId))).length === 0; polls++) {
      const patience = heartbeat.steady ? RECONNECT_POLLS : MAX_POLLS;
      if (directory.livenessOf(processId) !== "live" || polls >= patience) return false;
      await sleep(this.#clock, POLL_MS);
    }
    return true;
  }
}
