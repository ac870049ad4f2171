import { randomUUID } from "node:crypto";
import { systemClock } from "../../rooms/base/system-clock.js";
import type { PlayerStore } from "../../rooms/players/player-store.js";
import { withDeadline } from "../../shared/time/clock.js";
import { STORE_RULES, type Trial } from "./store-rules.js";

const RULE_TIMEOUT_MS = 60_000;

export interface StoreCheck {
  readonly passed: readonly string[];
  /** The rules that were not tried, each with the reason: an optional method is missing, or `open` gives a new place each time. */
  readonly skipped: readonly string[];
}

/**
 * Holds a store to the contract that the built-in ones pass, and rejects with every rule that it breaks. `open` is
 * called many times, and should lead to the same test database each time. The records that this leaves have ids of
 * their own.
 */
export async function checkStore(open: () => PlayerStore | Promise<PlayerStore>): Promise<StoreCheck> {
  const [passed, skipped, failures]: [string[], string[], Error[]] = [[], [], []];
  for (const [name, rule] of Object.entries(STORE_RULES)) {
    const opened = new Set<PlayerStore>();
    const close = async (store: PlayerStore): Promise<void> =>
      void (opened.delete(store) && (await store.close()));
    const openOne = async (): Promise<PlayerStore> => {
      const store = await open();
      opened.add(store);
      return store;
    };
    const tag = randomUUID();
    const id = (text: string | number, prefix = "account:"): string => `${prefix}${tag}:${text}`;
    const trial: Trial = { store: await openOne(), open: openOne, close, id };
    try {
      const why = await withDeadline(systemClock, rule(trial), RULE_TIMEOUT_MS, "the store");
      if (why) skipped.push(`${name}: ${why}`);
      else passed.push(name);
    } catch (cause) {
      failures.push(new Error(`${name}: ${(cause as Error).message}`, { cause }));
    } finally {
      await Promise.all([...opened].map(close));
    }
  }
  if (failures.length === 0) return { passed, skipped };
  const lines = failures.map(({ message }) => `\n- ${message}`).join("");
  throw new AggregateError(failures, `the store breaks ${failures.length} of the contract's rules:${lines}`);
}
