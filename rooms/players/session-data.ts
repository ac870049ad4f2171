import type { Log } from "../base/log.js";
import type { Lease } from "./lease.js";
import type { Saver } from "./saver.js";

/** A player's `data`, `setData` and `save`, which work until the player has left the map. */
export class SessionData {
  readonly #lease: Lease;
  readonly #saver: Saver;
  readonly #log: Log;

  constructor(lease: Lease, saver: Saver, log: Log) {
    this.#lease = lease;
    this.#saver = saver;
    this.#log = log;
  }

  get data(): unknown {
    return this.#lease.data.value;
  }

  setData(value: unknown): void {
    if (this.#lease.onMap) this.#lease.data.set(value);
    else this.#log.warn({}, "setData was ignored: the player has left this map");
  }

  save(): Promise<void> {
    const saving = this.#save();
    // Node ends the process for a rejection that nobody awaits, and a client can bring one about.
    saving.catch((err) => this.#log.warn({ err }, "a player's save() failed"));
    return saving;
  }

  async #save(): Promise<void> {
    if (!this.#lease.claimed) throw new Error("a guest without a guestKey is not stored");
    if (!this.#lease.onMap)
      throw new Error("the player has left this map, so nothing more is saved from here");
    await this.#saver.confirm(this.#lease);
  }
}
