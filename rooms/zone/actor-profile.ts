import { pointBlocked } from "../../shared/map/line.js";
import type { MovementProfile } from "../../shared/map/profile.js";
import type { Body } from "../../shared/simulation/body.js";
import type { BodyCommand } from "../../shared/simulation/commands.js";
import type { ActorHost, GameChange } from "./actor-host.js";
import { nearestPlaceAfterChange } from "./placement.js";

type Host = Pick<ActorHost<never>, "simulation" | "refugeOn">;
type Control = (command: BodyCommand, how: GameChange) => void;

/** Gives a body the radius and terrain speeds that the game asks for, and moves it to where it then fits. */
export class ActorProfile {
  /** What the game has asked for. Only a player who has just entered may have another. */
  wanted: MovementProfile;
  readonly #host: Host;
  readonly #body: Body;
  readonly #control: Control;

  constructor(host: Host, body: Body, wanted: MovementProfile, control: Control) {
    this.wanted = wanted;
    this.#host = host;
    this.#body = body;
    this.#control = control;
  }

  get isPending(): boolean {
    return this.#body.profile !== this.wanted;
  }

  /** While one is pending, a profile that does not fit here is only noted, since the game's next call may mend that. */
  change(profile: MovementProfile): void {
    this.#apply(profile, this.isPending);
  }

  settle(): void {
    this.#apply(this.wanted, false);
  }

  #apply(profile: MovementProfile, mayWait: boolean): void {
    const body = this.#body;
    const ground = this.#host.simulation.grounds.for(profile);
    const fits = !pointBlocked(ground, body.mover.pos);
    const to = fits ? undefined : (nearestPlaceAfterChange(body, ground) ?? this.#host.refugeOn(ground));
    this.wanted = profile;
    if (!fits && mayWait) return;
    if (ground === body.ground) body.profile = profile;
    else this.#control({ op: "profile", id: body.id, profile, to }, to ? "teleported" : "adjusted");
  }
}
