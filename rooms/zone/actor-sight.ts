import { isFinitePoint, type Point } from "../../shared/math/geometry.js";
import { MAX_SIGHT_UNITS } from "../../shared/sight/sight-lines.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import type { Replica } from "../replication/replica.js";
import type { ShownLegs } from "../replication/shown-legs.js";
import type { Visibility } from "../sight/visibility.js";
import { BodyView } from "./body-view.js";

const MAX_TEAM_LENGTH = 256;

export interface SightHost {
  readonly simulation: Simulation;
  readonly visibility: Visibility<Replica>;
  readonly legs: ShownLegs;
}

/** The part of an Actor that says who sees it, and whom it sees. */
export class ActorSight extends BodyView {
  readonly replica: Replica;
  readonly isPlayer: boolean;
  readonly #host: SightHost;

  constructor(host: SightHost, replica: Replica) {
    super(host.simulation, replica.body);
    this.#host = host;
    this.replica = replica;
    this.isPlayer = replica.isViewer;
  }

  get hidden(): boolean {
    return this.replica.nextHidden;
  }

  get sight(): number | undefined {
    return this.replica.sight;
  }

  get team(): string | undefined {
    return this.replica.team;
  }

  isOf(host: SightHost): boolean {
    return host === this.#host;
  }

  setHidden(hidden: boolean): void {
    if (typeof hidden !== "boolean") throw new TypeError("setHidden() needs true or false");
    if (!this.present || hidden === this.hidden) return;
    this.#host.visibility.setHidden(this.replica, hidden);
    if (!hidden) this.#host.legs.startAfresh(this.replica);
  }

  setSight(range: number | undefined): void {
    if (range !== undefined && !(typeof range === "number" && range >= 0 && range <= MAX_SIGHT_UNITS))
      throw new RangeError(
        `a sight's range must be from 0 to ${MAX_SIGHT_UNITS} units, or undefined; got ${shown(range)}`,
      );
    if (this.present) this.#host.visibility.setSight(this.replica, range, this.team);
  }

  setTeam(name: string | undefined): void {
    if (name !== undefined && !(typeof name === "string" && name !== "" && name.length <= MAX_TEAM_LENGTH))
      throw new TypeError(
        `a team's name must be a text of 1 to ${MAX_TEAM_LENGTH} characters, or undefined; got ${shown(name)}`,
      );
    if (this.present) this.#host.visibility.setSight(this.replica, this.sight, name);
  }

  canSee(point: Point): boolean {
    if (!(point && isFinitePoint(point)))
      throw new RangeError(`canSee() needs a finite point; got (${point?.x}, ${point?.y})`);
    return this.#host.visibility.sights.lines.canSee(this.position, this.sight ?? MAX_SIGHT_UNITS, point);
  }

  watch(actor: unknown): void {
    this.#host.visibility.setWatching(this.replica, this.#target("watch", actor).replica, true);
  }

  unwatch(actor: unknown): void {
    this.#host.visibility.setWatching(this.replica, this.#target("watch", actor).replica, false);
  }

  viewFrom(actor: unknown): void {
    const { present, replica } = this.#target("view from", actor === undefined ? this : actor);
    if (this.present) this.#host.visibility.setViewpoint(this.replica, present ? replica : this.replica);
  }

  #target(verb: string, actor: unknown): ActorSight {
    if (!this.isPlayer) throw new TypeError(`only a player can ${verb} an actor: an NPC has no client`);
    if (actor instanceof ActorSight && actor.isOf(this.#host)) return actor;
    throw new TypeError(`a player can ${verb} only an actor of the same room`);
  }
}

function shown(value: unknown): string {
  return typeof value === "string" ? `the text "${value.slice(0, 40)}"` : String(value);
}
