import { matchMaker, requestFromIPC, subscribeIPC } from "@colyseus/core";
import type { Log } from "../base/log.js";
import type { PlayerRecord } from "./player-store.js";
import { parseHolder } from "./ticket.js";

// In a rolling deploy, processes of different releases exchange these. Only ever add to them.

/** What a lease can be asked: where its player is, to give them up to a login, or to hand them over. */
export type Question =
  readonly [name: "locate" | "evict"] | readonly [name: "handOver", transferId: string, toHolder?: string];

/** The player's latest record; nothing if the lease has none to give; or that a login has come first. */
export type Answer = PlayerRecord | undefined | "replaced";

export type AnswerQuestion = (sessionId: string, question: Question) => Promise<Answer>;

function topicOf(processId: string): string {
  return `truestep:roster:${processId}`;
}

/** Carries questions to the lease of a holder, in this process or another. */
export class Peers {
  readonly #answer: AnswerQuestion;
  readonly #log: Log;

  constructor(answer: AnswerQuestion, log: Log) {
    this.#answer = answer;
    this.#log = log;
  }

  listen(): Promise<void> {
    return subscribeIPC(matchMaker.presence, topicOf(matchMaker.processId), (name, [sessionId, ...rest]) =>
      this.#answer(sessionId, [name, ...rest] as unknown as Question),
    );
  }

  /** A process that is gone has nothing to give up, and its players' records are in the store. */
  async ask(holder: string, question: Question, timeoutMs?: number): Promise<Answer> {
    const { processId, sessionId } = parseHolder(holder);
    if (processId === matchMaker.processId) return this.#answer(sessionId, question);
    const { presence } = matchMaker;
    const topic = topicOf(processId);
    if ((await presence.channels(topic)).length === 0) return undefined;
    const [name, ...rest] = question;
    try {
      return (
        (await requestFromIPC<Answer | null>(presence, topic, name, [sessionId, ...rest], timeoutMs)) ??
        undefined
      );
    } catch (err) {
      this.#log.warn({ err, processId }, "another process did not answer for its player");
      return undefined;
    }
  }
}
