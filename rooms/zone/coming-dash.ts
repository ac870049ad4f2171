import type { Motion } from "../../shared/movement/motion.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { Actor } from "./actor.js";

/** A client may ask for a dash well ahead. A dash or push that is under way until then still runs its course. */
export function callOffComingDash(actor: Pick<Actor, "push" | "stop">, motion: Motion, tick: number): void {
  const { dashOrPush: coming, earlierDashOrPush: present } = motion;
  if (coming?.kind !== "dash" || coming.startTick < tick) return;
  const ticks = present && (present.kind === "push" || present.startTick < tick) ? present.endTick - tick : 0;
  if (present && ticks > 0)
    actor.push({ x: present.velocity.x * ticks, y: present.velocity.y * ticks }, ticks * TICK_MS);
  else actor.stop();
}
