import type { Actor } from "../../../src/index.js";
import type { Counter, CounterEvent } from "./counter-ledger.js";
import { machineNowMs } from "./ledger.js";

/** For each player and tick. */
const COUNT_CHANCE = 0.2;
/** For each count. The others are left to the regular saves and to the handovers. */
const SAVE_CHANCE = 0.25;

/** The game's side of the drill: it raises a counter in each player's data, and reports what becomes of it. */
export class CounterKeeper {
  readonly #report: (event: CounterEvent) => void;

  constructor(report: (event: CounterEvent) => void) {
    this.#report = report;
  }

  entered(player: Actor): void {
    this.#report({ ...eventOf(player), kind: "enter" });
  }

  ticked(player: Actor): void {
    if (Math.random() < COUNT_CHANCE) this.#count(player);
  }

  exiting(player: Actor): void {
    this.#count(player);
    this.#report({ ...eventOf(player), kind: "exit" });
  }

  #count(player: Actor): void {
    player.setData({ count: counterOf(player).count + 1, writer: player.id } satisfies Counter);
    if (Math.random() >= SAVE_CHANCE) return;
    const asked = eventOf(player);
    player.save().then(
      () => this.#report({ ...asked, kind: "confirmed", confirmedAtMs: machineNowMs() }),
      () => this.#report({ ...asked, kind: "rejected" }),
    );
  }
}

function counterOf({ data }: Actor): Counter {
  return (data as Counter | undefined) ?? { count: 0 };
}

function eventOf(player: Actor): Omit<CounterEvent, "kind"> {
  return {
    ...counterOf(player),
    playerId: player.playerId ?? "",
    sessionId: player.id,
    atMs: machineNowMs(),
  };
}
