import type { CancelTimer, Clock } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import { isRunning } from "../colyseus/listings.js";
import type { Lease } from "./lease.js";
import { LeasedData } from "./leased-data.js";
import type { Leases } from "./leases.js";
import { ROOM_PREFIX } from "./player-store.js";
import { undoAfterError } from "./undo-log.js";

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 600_000;

/** A room's own JSON. It is kept by map and channel, or by map and instance. */
export interface SavedData {
  /** What was last set, frozen. `undefined` until the first `setData`. */
  readonly data: unknown;
  /** Replaces it, or with `undefined` deletes it. Throws, and changes nothing, if it is not JSON or has more than 1 MiB. */
  setData(json: unknown): void;
  /** Resolves when it is stored, and rejects if that cannot be confirmed. */
  save(): Promise<void>;
}

export interface RoomDataOptions {
  readonly host: { readonly leases: Leases; readonly clock: Clock; readonly log: Log };
  readonly roomId: string;
  readonly map: string;
  readonly channelOrInstance: number | string;
  /** The data that the game has built on no longer counts, so the room has to start again from the store. */
  readonly closeRoom: () => void;
}

/** `this.saved`. A room opens without it while the store fails, so that a game that never uses it plays on. */
export class RoomData implements SavedData {
  readonly #options: RoomDataOptions;
  #lease: Lease | undefined;
  #data: LeasedData | undefined;
  #opening: Promise<void> | undefined;
  #failure: Error | undefined = new Error("the room is not ready yet");
  #closed = false;
  #retryMs = FIRST_RETRY_MS;
  #cancelRetry: CancelTimer | undefined;

  constructor(options: RoomDataOptions) {
    this.#options = options;
  }

  get data(): unknown {
    return this.#opened().data;
  }

  setData(json: unknown): void {
    this.#opened().setData(json);
  }

  save(): Promise<void> {
    return this.#opened().save();
  }

  /** @internal Never rejects. */
  open(): Promise<void> {
    this.#opening ??= this.#acquire().catch((err) => {
      this.#options.host.log.warn({ err, map: this.#options.map }, "a room's saved data could not be read");
      this.#failure = err;
      this.#opening = undefined;
      this.#retryLater();
    });
    return this.#opening;
  }

  /** @internal What the game sets in the rest of its `onDispose` still counts. */
  close(): void {
    this.#closed = true;
    this.#cancelRetry?.();
    queueMicrotask(() => this.#lease && this.#options.host.leases.release(this.#lease));
  }

  #opened(): LeasedData {
    if (this.#data) return this.#data;
    // A trade reads the chest before it sets it, and may have set the other side by then.
    undoAfterError();
    if (!this.#closed) void this.open();
    throw new Error(`this room's saved data could not be read: ${this.#failure?.message}`, {
      cause: this.#failure,
    });
  }

  #retryLater(): void {
    this.#cancelRetry?.();
    if (this.#closed) return;
    this.#cancelRetry = this.#options.host.clock.after(this.#retryMs, () => void this.open(), {
      background: true,
    });
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
  }

  async #acquire(): Promise<void> {
    const { host, roomId, map, channelOrInstance, closeRoom } = this.#options;
    const { leases, clock, log } = host;
    const lease = await leases.acquireRoom(roomId, ROOM_PREFIX + JSON.stringify([map, channelOrInstance]));
    if (this.#closed) return leases.release(lease);
    leases.activate(lease, {
      record: () => ({ map, x: 0, y: 0, allowance: 0, savedAtMs: clock.unixMs() }),
      remove: closeRoom,
      isUnlisted: () => !isRunning(roomId),
    });
    this.#lease = lease;
    this.#data = new LeasedData(lease, leases.saver, log);
  }
}
