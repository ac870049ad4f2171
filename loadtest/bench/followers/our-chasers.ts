import { runTick, sendTick } from "../../../rooms/engine/tick.js";
import type { Zone } from "../../../rooms/zone/zone.js";
import type { ZoneActor } from "../../../rooms/zone/zone-actor.js";
import type { Point } from "../../../shared/math/geometry.js";
import { addNpc, type Chase, type Chasers } from "./chase.js";

/** The room's whole tick: the targets' own routes, stepping, planning, and writing and encoding the legs. */
export class OurChasers implements Chasers {
  readonly actors: ZoneActor[];
  legCount = 0;
  readonly #zone: Zone;
  readonly #chase: Chase;

  constructor(zone: Zone, chase: Chase, range: number) {
    this.#zone = zone;
    this.#chase = chase;
    this.actors = chase.starts.map((at) => addNpc(zone, at));
    for (const [index, actor] of this.actors.entries()) actor.follow(chase.targetOf(index), { range });
  }

  tick(): void {
    const zone = this.#zone;
    this.#chase.wander();
    runTick({ zone });
    for (const { id } of zone.simulation.newLegs) if (id >= this.#chase.targets.length) this.legCount++;
    sendTick({ zone });
  }

  positions(): Point[] {
    return this.actors.map(({ position }) => position);
  }
}
