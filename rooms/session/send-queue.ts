import type { Counters } from "../base/counters.js";
import type { PatchSink } from "../replication/replica.js";
import { joinFrames } from "../wire/frames.js";
import type { Wire } from "../wire/wire.js";

/** The frames that wait to be sent on one connection, so that a tick's replies and patch leave in one write. */
export class SendQueue implements PatchSink {
  ready = false;
  readonly #wire: Wire;
  readonly #counters: Counters;
  /** Whether what waits must leave this tick, even when patches are being held back. */
  #urgent = false;
  #first: Uint8Array | undefined;
  /** All the waiting frames, once there is more than one. */
  #all: Uint8Array[] | undefined;

  constructor(wire: Wire, counters: Counters) {
    this.#wire = wire;
    this.#counters = counters;
  }

  /** Adds a message that leaves by the end of the tick. */
  push(frame: Uint8Array): void {
    this.#append(frame);
    this.#urgent = true;
  }

  /** Adds a message that may wait with the patches, while those are thinned out. */
  pushWithPatch(frame: Uint8Array): void {
    this.#append(frame);
  }

  deliver(patch: Uint8Array | undefined, due: boolean): boolean {
    if (patch && due && !this.#first) return this.#write(patch);
    if (patch) this.#append(patch);
    return (due || this.#urgent) && this.flush();
  }

  /** Returns whether anything was sent. */
  flush(): boolean {
    if (!this.#first || !this.ready) return false;
    const frames = this.#all ? joinFrames(this.#all) : this.#first;
    this.#first = this.#all = undefined;
    this.#urgent = false;
    return this.#write(frames);
  }

  #write(frames: Uint8Array): true {
    this.#counters.bytesSent += frames.length;
    this.#wire.write(frames);
    return true;
  }

  #append(frame: Uint8Array): void {
    // Most ticks have one frame for a client, and then no array is needed.
    if (this.#all) this.#all.push(frame);
    else if (this.#first) this.#all = [this.#first, frame];
    else this.#first = frame;
  }
}
