import { TokenBucket } from "../../shared/time/token-bucket.js";
import type { Limits } from "../base/limits.js";

export type MessageRate = "within" | "over" | "flood";
export type RateLimits = Pick<
  Limits,
  "messagesPerSecond" | "messageBurst" | "floodSeconds" | "floodMessages"
>;

/** This long without an excess message ends a spell of sending too fast. */
const CALM_MS = 1000;

/** Tells a client's burst from its excess, and its excess from a flood. */
export class MessageMeter {
  readonly #floodMs: number;
  readonly #allowed: TokenBucket;
  /** Forgiven only slowly, so that a flood sent in pulses is still one. */
  readonly #tolerated: TokenBucket;
  #excessSinceMs = 0;
  #lastExcessMs = Number.NEGATIVE_INFINITY;

  constructor(limits: RateLimits, nowMs: number) {
    this.#floodMs = limits.floodSeconds * 1000;
    this.#allowed = new TokenBucket(limits.messagesPerSecond, limits.messageBurst, nowMs);
    this.#tolerated = new TokenBucket(limits.messagesPerSecond, limits.floodMessages, nowMs);
  }

  /** A message that is costly to decode has the `weight` of several. */
  count(nowMs: number, weight = 1, overdraft = 0): MessageRate {
    if (this.#allowed.take(nowMs, weight, overdraft)) return "within";
    if (nowMs - this.#lastExcessMs > CALM_MS) this.#excessSinceMs = nowMs;
    this.#lastExcessMs = nowMs;
    const lasting = nowMs - this.#excessSinceMs > this.#floodMs;
    return lasting || !this.#tolerated.take(nowMs, weight) ? "flood" : "over";
  }
}

/** Each kind of traffic has the whole rate, so that none can crowd another out. */
export class Meters {
  readonly limits: Limits;
  /** Truestep's own messages, and Colyseus's. */
  readonly movement: MessageMeter;
  readonly gameMessages: MessageMeter;
  /** WebSocket pings and pongs. */
  readonly controlFrames: MessageMeter;
  /** Colyseus's inputs, in a room that takes them. */
  inputs: MessageMeter | undefined;
  shots: MessageMeter | undefined;

  constructor(limits: Limits, nowMs: number) {
    this.limits = limits;
    this.movement = new MessageMeter(limits, nowMs);
    this.gameMessages = new MessageMeter(limits, nowMs);
    this.controlFrames = new MessageMeter(limits, nowMs);
  }
}
