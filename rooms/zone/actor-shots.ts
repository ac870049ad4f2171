import { isDeepStrictEqual } from "node:util";
import { isFinitePoint, type Point, unitVector } from "../../shared/math/geometry.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { Replica } from "../replication/replica.js";
import { Armament, type Fighter } from "../shots/armament.js";
import { checkKind, type ShotOptions, shotRuleOf } from "../shots/shot.js";
import type { Shots } from "../shots/shots.js";
import { ActorSolid, type SolidHost } from "./actor-solid.js";

export interface ShotHost extends SolidHost {
  /** There are none until somebody is allowed a shot, so that other rooms pay nothing for them. */
  startShots(): Pick<Shots<Fighter>, "fire">;
}

/** The part of an Actor that shoots. */
export abstract class ActorShots extends ActorSolid implements Fighter {
  armament: Armament | undefined = undefined;
  readonly #host: ShotHost;

  constructor(host: ShotHost, replica: Replica) {
    super(host, replica);
    this.#host = host;
  }

  allowShot(kind: string, options: ShotOptions | undefined): void {
    checkKind(kind);
    const rule = options === undefined ? undefined : shotRuleOf(kind, options);
    if (!this.present || isDeepStrictEqual(rule, this.armament?.rules.get(kind))) return;
    this.#host.startShots();
    const armament = this.arm();
    if (rule) armament.rules.set(kind, rule);
    else armament.rules.delete(kind);
    armament.noteChange(this.#host.simulation.tick);
  }

  shoot(kind: string, direction: Point): boolean {
    if (typeof kind !== "string") checkKind(kind);
    if (!(direction && isFinitePoint(direction)))
      throw new RangeError(`shoot() needs a finite direction; got (${direction?.x}, ${direction?.y})`);
    const rule = this.armament?.rules.get(kind);
    const unit = unitVector(direction);
    const isReady = (this.armament?.readyTicks.get(kind) ?? 0) <= this.#host.simulation.tick;
    if (!(this.present && rule && unit && isReady)) return false;
    this.#host.startShots().fire(this, rule, unit);
    return true;
  }

  arm(): Armament {
    this.armament ??= new Armament();
    return this.armament;
  }

  /** By kind, what is left of the cooldowns that are running, if any is. */
  get shotCooldownsMs(): [kind: string, ms: number][] | undefined {
    if (!this.armament) return undefined;
    const { tick } = this.#host.simulation;
    const running = [...this.armament.readyTicks].filter(([, readyTick]) => readyTick > tick);
    return running.length > 0 ? running.map(([kind, ready]) => [kind, (ready - tick) * TICK_MS]) : undefined;
  }

  resumeShotCooldowns(cooldownsMs: readonly (readonly [kind: string, ms: number])[]): void {
    for (const [kind, ms] of cooldownsMs)
      if (ms > 0) this.arm().readyTicks.set(kind, this.#host.simulation.tick + ms / TICK_MS);
  }
}
