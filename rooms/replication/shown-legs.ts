import { length } from "../../shared/math/geometry.js";
import type { Leg } from "../../shared/movement/leg.js";
import { FIRST_HEADING, packHeading } from "../../shared/protocol/entity.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { empty } from "../base/empty.js";
import { LegHistory } from "./leg-history.js";
import type { Replica } from "./replica.js";

/** How far a rounded `endTick` may put an entity from where it is, in units. */
const END_TICK_ERROR_UNITS = 1 / 64;

/** Puts the simulation's legs into the entities. */
export class ShownLegs {
  readonly history: LegHistory;
  readonly #simulation: Simulation;
  readonly #replicaOf: (id: number) => Replica;

  constructor(simulation: Simulation, keptTicks: number, replicaOf: (id: number) => Replica) {
    this.history = new LegHistory(keptTicks);
    this.#simulation = simulation;
    this.#replicaOf = replicaOf;
  }

  add(replica: Replica): void {
    write(replica, replica.body.leg);
  }

  /** Call before each patch and first state. */
  show(): void {
    const { newLegs, bodies, tick } = this.#simulation;
    for (const body of newLegs) {
      if (bodies[body.id] !== body) continue;
      const replica = this.#replicaOf(body.id);
      this.history.noteReplaced(replica, body.leg, tick);
      write(replica, body.leg);
    }
    empty(newLegs);
  }
}

function write({ entity, body }: Replica, leg: Leg): void {
  entity.fromX = leg.fromX;
  entity.fromY = leg.fromY;
  entity.toX = leg.toX;
  entity.toY = leg.toY;
  entity.startTick = leg.startTick;
  entity.endTick = compactEndTick(leg);
  // Otherwise the leg shows it, also to those who come into view later.
  const standing = entity.fromX === entity.toX && entity.fromY === entity.toY;
  if (standing && body.heading !== FIRST_HEADING) entity.standingHeading = packHeading(body.heading);
}

/** A tick that fits a float32 takes four bytes less. */
function compactEndTick({ fromX, fromY, toX, toY, startTick, endTick }: Leg): number {
  if (Number.isInteger(endTick)) return endTick;
  const rounded = Math.fround(endTick);
  const unitsPerTick = length(toX - fromX, toY - fromY) / (endTick - startTick);
  return Math.abs(rounded - endTick) * unitsPerTick <= END_TICK_ERROR_UNITS ? rounded : endTick;
}
