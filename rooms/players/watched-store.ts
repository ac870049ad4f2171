import { type CancelTimer, type Clock, repeat } from "../../shared/time/clock.js";
import { savingTo } from "./own-store.js";
import {
  type PlayerRecord,
  type PlayerStore,
  type PlayerWrite,
  RESTORE,
  type RestoredPlayer,
  type StoredPlayer,
  withinStoreTimeout,
} from "./player-store.js";

const RETRY_MS = 1000;
/** A guest's id that no key leads to. */
const NOBODY = `guest:${"0".repeat(64)}`;
/** It never claims anyone, so every store refuses its write. */
const PROBE_HOLDER = "probe";
const PROBE_RECORD: PlayerRecord = { map: "", x: 0, y: 0, allowance: 0, savedAtMs: 0 };

export type StoreOperation = "loads" | "claims" | "saves";

/** A store that knows which of its operations fail or hang, and finds out by itself when they work again. */
export class WatchedStore implements Pick<PlayerStore, "load" | "claim" | "save"> {
  readonly failing = new Set<StoreOperation>();
  readonly failureCounts: Record<StoreOperation, number> = { loads: 0, claims: 0, saves: 0 };
  readonly #store: PlayerStore;
  readonly #save: PlayerStore["save"];
  readonly #clock: Clock;
  readonly #stopRetrying: CancelTimer;
  /** Probes ask about a player whom the store has accepted, so that one bad record is not taken for an outage. */
  #lastClaimedId: string | undefined;
  #lastTriedId = NOBODY;
  #probing: Promise<unknown> | undefined;

  constructor(store: PlayerStore, clock: Clock) {
    this.#store = store;
    this.#save = savingTo(store);
    this.#clock = clock;
    const retry = (): void => void (this.failing.size > 0 && this.probe());
    this.#stopRetrying = repeat(clock, RETRY_MS, retry, { background: true });
  }

  load(playerId: string): Promise<StoredPlayer> {
    return this.#watch("loads", async () => this.#store.load(playerId));
  }

  claim(playerId: string, holder: string, onlyFrom?: string): Promise<StoredPlayer> {
    this.#lastTriedId = playerId;
    return this.#watch("claims", async () => {
      const before = await this.#store.claim(playerId, holder, onlyFrom);
      this.#lastClaimedId = playerId;
      return before;
    });
  }

  save(writes: readonly PlayerWrite[]): Promise<boolean[]> {
    return this.#watch("saves", () => this.#save(writes));
  }

  /** Removes the record that was last written so, where the store can. */
  async deleteHeld({ playerId, holder }: PlayerWrite): Promise<void> {
    await withinStoreTimeout(this.#clock, Promise.resolve(this.#store.deleteHeld?.(playerId, holder)));
  }

  [RESTORE](players: readonly RestoredPlayer[]): Promise<void> {
    return this.#watch("saves", async () => this.#store[RESTORE]?.(players));
  }

  /** Brings `failing` up to date with calls that change no player. Never rejects. */
  probe(): Promise<unknown> {
    this.#probing ??= Promise.allSettled(
      this.#probeCalls().map((call) => withinStoreTimeout(this.#clock, call)),
    ).finally(() => {
      this.#probing = undefined;
    });
    return this.#probing;
  }

  stopProbing(): void {
    this.#stopRetrying();
  }

  #probeCalls(): Promise<unknown>[] {
    const playerId = this.#lastClaimedId ?? NOBODY;
    const calls: Promise<unknown>[] = [
      this.load(playerId),
      this.save([{ playerId, holder: PROBE_HOLDER, record: PROBE_RECORD, release: false }]),
    ];
    // This takes a player from nobody, for nobody. It would create one, so it is made only for a real player.
    if (this.failing.has("claims")) calls.push(this.claim(this.#lastClaimedId ?? this.#lastTriedId, "", ""));
    return calls;
  }

  #watch<T>(operation: StoreOperation, call: () => Promise<T>): Promise<T> {
    const result = call();
    withinStoreTimeout(this.#clock, result).then(
      () => this.failing.delete(operation),
      () => {
        this.failing.add(operation);
        this.failureCounts[operation]++;
      },
    );
    return result;
  }
}
