import { Protocol } from "@colyseus/sdk";
import type { MessageLimits } from "../../../shared/protocol/control.js";
import { msgpackWeight } from "../../../shared/protocol/msgpack-weight.js";
import { TokenBucket } from "../../../shared/time/token-bucket.js";

/** A type that is sent on every frame would leave nothing for the others, so those may overdraw the burst by this much. */
const OVERDRAFT_SHARE = 0.1;
const FREQUENT_MS = 100;
/** Once a ping has gone unanswered for this long, messages are piling up, and the budget stops growing. */
const PILING_UP_MS = 500;

/** Keeps the game's own messages within the room's limits, past which it would drop them and then the player. */
export class SendBudget {
  /** The message that is being sent, unless the game has gone to the Colyseus room itself. */
  #message: { readonly type: string | number; sent: boolean } | undefined;
  #known: { readonly limits: MessageLimits; readonly bucket: TokenBucket } | undefined;
  readonly #triedAtMs = new Map<unknown, number>();
  readonly #warnings = new Set<string>();

  get messagesPerSecond(): number {
    return this.#known?.limits.messagesPerSecond ?? Number.POSITIVE_INFINITY;
  }

  /** A room remembers what a player has spent through a reconnection, so the same limits change nothing. */
  setLimits(limits: MessageLimits, nowMs: number): void {
    if (JSON.stringify(limits) === JSON.stringify(this.#known?.limits)) return;
    this.#known = { limits, bucket: new TokenBucket(limits.messagesPerSecond, limits.messageBurst, nowMs) };
  }

  /** Returns whether the message that `send` hands to the SDK was admitted. */
  sending(type: string | number, send: () => void): boolean {
    this.#message = { type, sent: true };
    try {
      send();
      return this.#message.sent;
    } finally {
      this.#message = undefined;
    }
  }

  /** Takes a whole Colyseus frame and how long the latest ping has waited. Returns whether the frame may go. */
  admit(frame: Uint8Array, nowMs: number, silenceMs: number): boolean {
    if (!this.#known) return true;
    const { limits, bucket } = this.#known;
    if (frame.length > limits.maxPayloadBytes)
      return this.#refuse(`it is larger than the ${limits.maxPayloadBytes} bytes that the server takes`);
    const weight = frame[0] === Protocol.ROOM_DATA_BYTES ? 1 : msgpackWeight(frame, 1);
    if (weight === undefined) return this.#refuse("it holds a kind of value that the server does not read");
    const overdraft = this.#isFrequent(nowMs) ? 0 : Math.floor(limits.messageBurst * OVERDRAFT_SHARE);
    return (
      bucket.take(nowMs - Math.max(0, silenceMs - PILING_UP_MS), weight, overdraft) ||
      this.#refuse(`the room takes ${limits.messagesPerSecond} a second (limits.messagesPerSecond)`)
    );
  }

  #isFrequent(nowMs: number): boolean {
    for (const [type, atMs] of this.#triedAtMs) if (nowMs - atMs > FREQUENT_MS) this.#triedAtMs.delete(type);
    const frequent = this.#triedAtMs.has(this.#message?.type);
    this.#triedAtMs.set(this.#message?.type, nowMs);
    return frequent;
  }

  #refuse(why: string): false {
    if (this.#message) this.#message.sent = false;
    if (!this.#warnings.has(why))
      console.warn(`truestep: a message was not sent, since ${why}. This is said only once`);
    this.#warnings.add(why);
    return false;
  }
}
