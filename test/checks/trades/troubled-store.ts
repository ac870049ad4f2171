import { setTimeout as sleep } from "node:timers/promises";
import type { PlayerStore } from "../../../rooms/players/player-store.js";
import { pick } from "../../../shared/math/random.js";

/** Faults that no store may have. The drill has to notice each. */
export const PLANTED_FAULTS = ["no-groups", "early-answers"] as const;
export type PlantedFault = (typeof PLANTED_FAULTS)[number];

const FAILING_SHARE = 0.7;
const MOST_DELAY_MS = 3000;

/** While `isTroubled`, most writes reject: unstored, stored, or stored later, after others. */
export function troubleWrites(store: PlayerStore, isTroubled: () => boolean, planted?: PlantedFault): void {
  const save = withFault(store.save.bind(store), planted);
  store.save = async (writes) => {
    if (!isTroubled() || Math.random() > FAILING_SHARE) return save(writes);
    const fate = pick(["unstored", "stored", "late"], Math.random);
    if (fate === "stored") await save(writes);
    if (fate === "late") sleep(MOST_DELAY_MS * Math.random()).then(() => save(writes).catch(() => {}));
    throw new Error("a write failed, as the drill ordered");
  };
}

function withFault(save: PlayerStore["save"], planted: PlantedFault | undefined): PlayerStore["save"] {
  if (planted === "early-answers") {
    return async (writes) => {
      sleep(200).then(() => save(writes).catch(() => {}));
      return writes.map(() => true);
    };
  }
  if (planted !== "no-groups") return save;
  return async (writes) => {
    const applied: boolean[] = [];
    for (const write of writes) applied.push(...(await save([write])));
    return applied;
  };
}
