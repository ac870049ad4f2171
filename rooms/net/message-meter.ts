import type { Limits } from "../limits.js";
import { TokenBucket } from "./token-bucket.js";

export type MessageRate = "within" | "over" | "flood";

/** This long without an excess message ends a spell of sending too fast. */
const CALM_MS = 1000;

/** Tells a client's burst from its excess, and its excess from a flood. */
export class MessageMeter {
  readonly #limits: Limits;
  readonly #bucket: TokenBucket;
  #excessSinceMs = 0;
  #lastExcessMs = Number.NEGATIVE_INFINITY;
  #excessCount = 0;

  constructor(limits: Limits, nowMs: number) {
    this.#limits = limits;
    this.#bucket = new TokenBucket(limits.messagesPerSecond, limits.messageBurst, nowMs);
  }

  count(nowMs: number): MessageRate {
    if (this.#bucket.take(nowMs)) return "within";
    if (nowMs - this.#lastExcessMs > CALM_MS) {
      this.#excessSinceMs = nowMs;
      this.#excessCount = 0;
    }
    this.#lastExcessMs = nowMs;
    const lasting = nowMs - this.#excessSinceMs > this.#limits.floodSeconds * 1000;
    return lasting || ++this.#excessCount > this.#limits.floodMessages ? "flood" : "over";
  }
}
