import type { Wire } from "../colyseus/wire.js";
import { joinFrames } from "./frames.js";

/** One connection of a player: what waits to be sent on it, and what its client is known to know. */
export class Link {
  readonly wire: Wire;
  /** Whether the client has its first state. Nothing is written before. */
  ready = false;
  /** Whether it has been sent the map, and so hears of changed cells. */
  hasMap = false;
  /** Whether it times its MoveReqs and acknowledges OwnMotion. */
  predicts = false;
  /** Requests judged so far. */
  requestCount = 0;
  /** When a request last arrived after the tick at which it was to start. */
  lateAtTick = Number.NEGATIVE_INFINITY;
  /** The latest of the entity's epochs that the client is known to have heard of. */
  heardEpoch: number;
  /** The latest that it has been told of. */
  toldEpoch: number;
  /** Whether the entity has been teleported since the client was last told of its motion. */
  teleported = false;
  /** Backlog that is no sign of a client not reading: the map's download. */
  extraBacklogBytes = 0;
  /** Whether what waits must leave this tick, even when patches are being held back. */
  urgent = false;
  #first: Uint8Array | undefined;
  /** All the waiting frames, once there is more than one. */
  #all: Uint8Array[] | undefined;

  constructor(wire: Wire, epoch: number) {
    this.wire = wire;
    this.heardEpoch = epoch;
    this.toldEpoch = epoch;
  }

  queue(frame: Uint8Array): void {
    // Most ticks have one frame for a client, and then no array is needed.
    if (this.#all) this.#all.push(frame);
    else if (this.#first) this.#all = [this.#first, frame];
    else this.#first = frame;
  }

  queueUrgent(frame: Uint8Array): void {
    this.queue(frame);
    this.urgent = true;
  }

  /** Sends everything that waits, and then `last`, in one write. Returns how many bytes that was. */
  flush(last?: Uint8Array): number {
    if (last && (this.#first || !this.ready)) this.queue(last);
    let frames = this.#first ?? last;
    if (!frames || !this.ready) return 0;
    if (this.#all) frames = joinFrames(this.#all);
    this.#first = this.#all = undefined;
    this.urgent = false;
    this.wire.write(frames);
    return frames.length;
  }
}
