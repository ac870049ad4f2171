import { costOfHolder, type HeldCost } from "../../shared/map/held-cells.js";
import type { Body } from "../../shared/simulation/body.js";
import type { Replica } from "../replication/replica.js";
import { ActorFacing } from "./actor-facing.js";
import type { SightHost } from "./actor-sight.js";

export interface SolidHost extends SightHost {
  replicaOf(body: Body): Replica;
}

/** The part of an Actor that stands in others' way, and has others in its own. */
export abstract class ActorSolid extends ActorFacing {
  /** Who stopped it last. */
  blockedBy: Body | undefined = undefined;
  readonly #host: SolidHost;
  #solid: boolean;

  constructor(host: SolidHost, replica: Replica) {
    super(host, replica);
    this.#host = host;
    this.#solid = replica.body.solid;
    this.showSolid();
  }

  get solid(): boolean {
    return this.#solid;
  }

  /** For its routes. A player's go round only those whom they see or have met, or their shape would give the others away. */
  get heldCost(): HeldCost | undefined {
    const { simulation, visibility } = this.#host;
    const { solids, tick } = simulation;
    const knows = (holder: Body): boolean =>
      !this.isPlayer ||
      holder === this.blockedBy ||
      visibility.has(this.replica, this.#host.replicaOf(holder));
    return (
      solids &&
      ((x, y) => {
        const holder = solids.holderAt(x, y, this.body);
        return holder && !holder.mover.moving && knows(holder) ? costOfHolder(tick - holder.leg.endTick) : 0;
      })
    );
  }

  setSolid(solid: boolean): void {
    checkSolid(solid, "setSolid()");
    this.#solid = solid;
    this.#applySolid();
  }

  override setHidden(hidden: boolean): void {
    // Whoever has to make room on appearing does so unseen.
    if (hidden === false) this.#applySolid(false);
    super.setHidden(hidden);
    this.#applySolid();
  }

  /** Clients work the held cells out from this. */
  showSolid(): void {
    const { entity, body } = this.replica;
    const radius = body.solid ? body.ground.radius : -1;
    if (radius !== (entity.solidRadius ?? -1)) entity.solidRadius = radius;
  }

  protected abstract madeRoom(): void;

  #applySolid(hidden = this.hidden): void {
    const { body } = this;
    const solid = this.#solid && !hidden;
    if (!this.present || solid === body.solid) return;
    const { motion } = body;
    this.#host.simulation.control({ op: "solid", id: body.id, solid });
    this.showSolid();
    if (body.motion !== motion) this.madeRoom();
  }
}

export function checkSolid(solid: unknown, what: string): asserts solid is boolean {
  if (typeof solid !== "boolean") throw new TypeError(`${what} needs true or false; got ${solid}`);
}
