import { length } from "../../shared/math/geometry.js";
import { type Leg, legPosition } from "../../shared/movement/leg.js";
import { FIRST_HEADING, LEG_ROUNDING_UNITS, packHeading, packTurn } from "../../shared/protocol/entity.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { TICK_HZ } from "../../shared/time/ticks.js";
import { empty } from "../base/empty.js";
import { LegHistory } from "./leg-history.js";
import type { Replica } from "./replica.js";
import { LEG_INDEX, setNumber } from "./state.js";

/** How far a rounded `endTick` may put an entity from where it is, in units. */
const END_TICK_ERROR_UNITS = 1 / 64;
/** A long leg is shown in parts, this often, or clients could read where somebody is going. */
const RENEWAL_TICKS = TICK_HZ;
/** A part reaches to the patch after that. Screens are behind their patches by more than a tick besides. */
const SHOWN_TICKS = RENEWAL_TICKS + 1;

/** Puts the simulation's legs into the entities, a second at a time. */
export class ShownLegs {
  readonly history: LegHistory;
  readonly #simulation: Simulation;
  readonly #replicaOf: (id: number) => Replica;
  /** By tick, those whose leg goes on beyond what is shown. Some have had a new one since. */
  readonly #renewals = new Map<number, Replica[]>();

  constructor(simulation: Simulation, keptTicks: number, replicaOf: (id: number) => Replica) {
    this.history = new LegHistory(keptTicks);
    this.#simulation = simulation;
    this.#replicaOf = replicaOf;
  }

  add(replica: Replica): void {
    write(replica, replica.body.leg);
  }

  /** For one who was hidden: its leg starts where it is now, and does not tell where it came from. */
  startAfresh(replica: Replica): void {
    this.#show(replica, true);
  }

  /** Call before each patch and first state. Where there is fog, a leg's past is kept as short as its future. */
  show(hidesPast: boolean): void {
    const { newLegs, bodies, tick } = this.#simulation;
    for (const body of newLegs) if (bodies[body.id] === body) this.#show(this.#replicaOf(body.id), false);
    empty(newLegs);
    for (const [dueTick, replicas] of this.#renewals) {
      if (dueTick > tick) break;
      this.#renewals.delete(dueTick);
      for (const replica of replicas)
        if (replica.renewalTick === dueTick && bodies[replica.id] === replica.body)
          this.#show(replica, hidesPast);
    }
  }

  #show(replica: Replica, fromNow: boolean): void {
    const { tick } = this.#simulation;
    const { leg } = replica.body;
    const startTick = fromNow ? tick : Math.max(leg.startTick, replica.entity.startTick);
    const endTick = Math.min(Math.max(leg.endTick, startTick), tick + SHOWN_TICKS);
    this.history.noteReplaced(replica, leg, tick);
    write(
      replica,
      startTick === leg.startTick && endTick === leg.endTick ? leg : partOf(leg, startTick, endTick),
    );
    replica.renewalTick = endTick < leg.endTick ? tick + RENEWAL_TICKS : -1;
    if (replica.renewalTick < 0) return;
    const others = this.#renewals.get(replica.renewalTick);
    if (others) others.push(replica);
    else this.#renewals.set(replica.renewalTick, [replica]);
  }
}

function partOf(leg: Leg, startTick: number, endTick: number): Leg {
  const from = legPosition(leg, startTick);
  const to = legPosition(leg, endTick);
  return { fromX: from.x, fromY: from.y, toX: to.x, toY: to.y, startTick, endTick };
}

export function showFacing({ entity, body }: Replica): void {
  const packed = packTurn(body.turn, body.isPushed && body.mover.moving);
  if (packed !== (entity.packedTurn ?? 0)) entity.packedTurn = packed;
}

function write(replica: Replica, leg: Leg): void {
  const { entity, body } = replica;
  showFacing(replica);
  setNumber(entity, LEG_INDEX, leg.fromX);
  setNumber(entity, LEG_INDEX + 1, leg.fromY);
  setNumber(entity, LEG_INDEX + 2, leg.toX);
  setNumber(entity, LEG_INDEX + 3, leg.toY);
  setNumber(entity, LEG_INDEX + 4, leg.startTick);
  setNumber(entity, LEG_INDEX + 5, compactEndTick(leg));
  // Otherwise the leg shows it, also to those who come into view later. Rounding may shorten it for them.
  const standing = length(leg.toX - leg.fromX, leg.toY - leg.fromY) <= 2 * LEG_ROUNDING_UNITS;
  if (standing && body.heading !== FIRST_HEADING) entity.standingHeading = packHeading(body.heading);
}

/** A tick that fits a float32 takes four bytes less. */
function compactEndTick({ fromX, fromY, toX, toY, startTick, endTick }: Leg): number {
  if (Number.isInteger(endTick)) return endTick;
  const rounded = Math.fround(endTick);
  const unitsPerTick = length(toX - fromX, toY - fromY) / (endTick - startTick);
  return Math.abs(rounded - endTick) * unitsPerTick <= END_TICK_ERROR_UNITS ? rounded : endTick;
}
