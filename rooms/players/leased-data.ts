import { setImmediate } from "node:timers/promises";
import type { Log } from "../base/log.js";
import { type DataKeeper, NO_DATA } from "../zone/data-keeper.js";
import { dataTextOf } from "./data-text.js";
import type { Lease } from "./lease.js";
import { lostError, type Saver } from "./saver.js";
import { noteChange, undoAfterError, undoAndIgnoreRest, whenUndone } from "./undo-log.js";
import { DELETED_DATA } from "./versioned-data.js";

const UNDONE_MESSAGE = "a setData was undone, because one that was made together with it did not count";

const GONE = { player: "the player has left this map", room: "the room has closed" };

/** A trade with an NPC throws, and must cost the other side nothing. */
export const NPC_DATA: DataKeeper = {
  ...NO_DATA,
  setData(json) {
    undoAfterError();
    NO_DATA.setData(json);
  },
};

/** `data`, `setData` and `save`, until the player has left the map or the room has closed. */
export class LeasedData {
  readonly #lease: Lease;
  readonly #owner: keyof typeof GONE;
  readonly #saver: Saver;
  readonly #log: Log;

  constructor(lease: Lease, saver: Saver, log: Log) {
    this.#lease = lease;
    this.#owner = lease.isRoom ? "room" : "player";
    this.#saver = saver;
    this.#log = log;
  }

  get data(): unknown {
    return this.#lease.isEmptyRoom ? undefined : this.#lease.data.value;
  }

  setData(json: unknown): void {
    const lease = this.#lease;
    if (!lease.onMap || lease.isLost) {
      if (!lease.onMap) this.#log.warn({}, `setData was ignored: ${GONE[this.#owner]}`);
      if (undoAndIgnoreRest()) this.#log.warn({}, UNDONE_MESSAGE);
      return;
    }
    const text = this.#textOf(json);
    if (text === lease.data.fields.data || (text === DELETED_DATA && lease.isEmptyRoom)) return;
    if (!noteChange(lease)) {
      this.#log.warn({}, UNDONE_MESSAGE);
      return;
    }
    lease.data.set(text);
    this.#saver.groups.noteChange(lease);
    if (!lease.isRoom || lease.isStored) return;
    lease.isStored = true;
    this.#saver.saveSoon(lease);
  }

  save(): Promise<void> {
    // Those who wait for one write go on one at a time, or their next changes would count as made together.
    const saving = this.#save().finally(() => setImmediate());
    // Node ends the process for a rejection that nobody awaits, and a client can bring one about.
    saving.catch((err) => this.#log.warn({ err }, `a ${this.#owner}'s save() failed`));
    return saving;
  }

  async #save(): Promise<void> {
    const lease = this.#lease;
    if (!lease.onMap) throw new Error(`${GONE[this.#owner]}, so nothing more is saved from here`);
    if (lease.isLost) throw lostError(lease);
    let isUndone = false;
    whenUndone(lease, () => {
      isUndone = true;
    });
    if (isUndone) throw new Error(UNDONE_MESSAGE);
    this.#saver.groups.includeInChange(lease);
    if (!lease.playerId && !lease.changedWithOthers)
      throw new Error("a guest without a guestKey is not stored");
    await this.#saver.confirm(lease).finally(() => {
      if (isUndone) throw new Error(UNDONE_MESSAGE);
    });
  }

  #textOf(json: unknown): string {
    if (json === undefined && this.#lease.isRoom) return DELETED_DATA;
    try {
      return dataTextOf(json, this.#owner);
    } catch (error) {
      if (undoAfterError(this.#lease)) this.#log.warn({}, UNDONE_MESSAGE);
      throw error;
    }
  }
}
