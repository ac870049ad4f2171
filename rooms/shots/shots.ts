import type { Grid } from "../../shared/map/grid.js";
import { along, GRID_SIZE, type Point, unitVector } from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import { standpoint } from "../../shared/movement/motion.js";
import { type ShotKey, shotIdOf } from "../../shared/shots/marks.js";
import type { ShotRequest, ShotRule } from "../../shared/shots/shot-rule.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import type { Replica } from "../replication/replica.js";
import type { Aoi } from "../sight/aoi.js";
import type { Armament, Fighter } from "./armament.js";
import { Flight, type Launch } from "./flight.js";
import type { ShotEndReason, ShotOf } from "./shot.js";
import { type Target, Targets } from "./targets.js";

/** The game's shot waits for the screens of those who are this near to its way as it starts. */
const DODGING_UNITS = 16 * GRID_SIZE;

/** None of these may throw. */
export interface ShotEvents<A> {
  fired(shot: ShotOf<A>): void;
  hit(shot: ShotOf<A>, target: A): void;
  ended(shot: ShotOf<A>, why: ShotEndReason): void;
}

export interface ShotsOptions<A> {
  readonly simulation: Simulation;
  readonly aoi: Aoi<Replica>;
  /** By id, with holes. */
  readonly actors: readonly (A | undefined)[];
  readonly maxRewindTicks: number;
  readonly random: Random;
  readonly events: ShotEvents<A> | undefined;
}

/** A player's shot that has been accepted, until the room has reached the tick at which it leaves. */
interface Order<A> extends Omit<Launch<A>, "from"> {
  readonly tick: number;
  readonly teleportCount: number | undefined;
}

/** A zone's shots. They move nobody, so they are no part of the simulation or of a recording. */
export class Shots<A extends Fighter> {
  readonly maxRewindTicks: number;
  readonly targets: Targets<A>;
  /** Since the latest patch. Whoever tells the clients empties these two. */
  readonly launched: Flight<A>[] = [];
  readonly calledOff: { readonly id: number; readonly by: A }[] = [];
  readonly #options: ShotsOptions<A>;
  readonly #flights: Flight<A>[] = [];
  #orders: Order<A>[] = [];
  readonly #leaving: Launch<A>[] = [];
  #grid: Grid | undefined;
  #gridRevision = 0;

  constructor(options: ShotsOptions<A>) {
    const { actors, maxRewindTicks, simulation } = options;
    this.#options = options;
    this.maxRewindTicks = maxRewindTicks;
    this.targets = new Targets(actors, Math.ceil(maxRewindTicks) + 2, simulation.tick, this.#randomWord());
  }

  get isAnyUnderWay(): boolean {
    return this.#flights.length + this.#orders.length > 0;
  }

  keyOf(armament: Armament): ShotKey {
    armament.key ??= [this.#randomWord(), this.#randomWord()];
    return armament.key;
  }

  /** Takes a request that its rule has accepted for `tick`. `viewTick` is as much of the past as the shooter is granted. */
  order(by: A, { kind, serial, direction }: ShotRequest, tick: number, viewTick: number): void {
    const armament = by.armament as Armament;
    const rule = armament.rules.get(kind) as ShotRule;
    armament.serial = serial;
    armament.readyTicks.set(kind, tick + rule.cooldownTicks);
    this.#orders.push({
      id: shotIdOf(this.keyOf(armament), serial),
      by,
      rule,
      direction: unitVector(direction) as Point,
      startTick: Math.min(viewTick, tick),
      waitTicks: undefined,
      tick,
      teleportCount: by.replica.entity.teleportCount,
    });
  }

  /** The game's own shot, from where the actor is now. */
  fire(by: A, rule: ShotRule, direction: Point): void {
    const armament = by.armament as Armament;
    const { tick } = this.#options.simulation;
    const from = by.replica.body.mover.pos;
    armament.readyTicks.set(rule.kind, tick + rule.cooldownTicks);
    if (rule.cooldownTicks > 0) armament.noteChange(tick);
    const id = shotIdOf(this.keyOf(armament), --armament.gameSerial);
    const waitTicks = this.#waitTicksOf(by, along(from, direction, rule.range / 2), rule.range / 2);
    this.#launch({ id, by, rule, from, direction, startTick: tick, waitTicks });
  }

  /** Call just before the simulation's step. */
  beforeMove(): void {
    this.targets.beginSteps(this.#options.simulation.tick + 1);
  }

  /** Call before any hook. Only now is it known whom someone solid has stopped, so shots leave from true places. */
  afterMove(): void {
    const { tick } = this.#options.simulation;
    this.targets.endSteps();
    if (this.#orders.length > 0) this.#orders = this.#orders.filter((order) => this.#waits(order, tick));
  }

  /** Launches the players' shots that are due, sweeps all, and calls the hooks. */
  fly(): void {
    for (const launch of this.#leaving.splice(0)) this.#launch(launch);
    const flights = this.#flights;
    if (flights.length === 0) return;
    const { tick } = this.#options.simulation;
    this.targets.index();
    // A hook may fire more. Those have nothing to be judged on yet.
    for (let index = 0, count = flights.length; index < count; index++) {
      this.#followWalls();
      this.#sweep(flights[index], tick - (flights[index].waitTicks ?? 0));
    }
    let kept = 0;
    for (const flight of flights) if (!flight.end) flights[kept++] = flight;
    flights.length = kept;
  }

  #waits(order: Order<A>, nowTick: number): boolean {
    const { id, by, rule, direction, tick } = order;
    const { body, entity } = by.replica;
    if (!by.present || !by.armament?.rules.has(rule.kind) || entity.teleportCount !== order.teleportCount) {
      this.calledOff.push(order);
      return false;
    }
    if (tick > nowTick) return true;
    const { x, y } = standpoint(body.ground, body.motion, tick);
    const startTick = Math.max(order.startTick, nowTick - this.maxRewindTicks, this.targets.sinceTick);
    this.#leaving.push({ id, by, rule, from: { x, y }, direction, startTick, waitTicks: undefined });
    return false;
  }

  #launch(launch: Launch<A>): void {
    const flight = new Flight(launch);
    this.#followWalls();
    flight.findWall(this.#options.simulation.grid);
    this.#flights.push(flight);
    this.launched.push(flight);
    this.#options.events?.fired(flight.shot);
  }

  /** After a door or a reload. */
  #followWalls(): void {
    const { grid } = this.#options.simulation;
    if (grid === this.#grid && grid.revision === this.#gridRevision) return;
    this.#grid = grid;
    this.#gridRevision = grid.revision;
    for (const flight of this.#flights) flight.findWall(grid);
  }

  #sweep(flight: Flight<A>, untilTick: number): void {
    if (untilTick <= flight.judgedTick) return;
    const { lastUnits } = flight;
    const why = flight.wallUnits <= flight.range ? "wall" : "range";
    const untilUnits = Math.min(flight.unitsAt(untilTick), lastUnits);
    const touches = this.#touchesOf(flight, untilTick, untilUnits);
    if (touches) for (const { target, units } of touches) if (!flight.end) this.#hit(flight, target, units);
    if (flight.end) return;
    flight.judgedTick = untilTick;
    flight.judgedUnits = untilUnits;
    if (untilUnits < lastUnits) return;
    flight.end = { units: untilUnits, why, target: undefined };
    this.#options.events?.ended(flight.shot, why);
  }

  /** Nearest first. */
  #touchesOf(
    flight: Flight<A>,
    untilTick: number,
    untilUnits: number,
  ): { target: Target<A>; units: number }[] | undefined {
    const { from, direction, judgedUnits } = flight;
    const { boxes, byId } = this.targets;
    const middle = (judgedUnits + untilUnits) / 2;
    const x = from.x + direction.x * middle;
    const y = from.y + direction.y * middle;
    const reachX = Math.abs(direction.x) * (untilUnits - middle) + flight.rule.radius + 1;
    const reachY = Math.abs(direction.y) * (untilUnits - middle) + flight.rule.radius + 1;
    let touches: { target: Target<A>; units: number }[] | undefined;
    for (let index = boxes.search(x - reachX, y - reachY, x + reachX, y + reachY) - 1; index >= 0; index--) {
      const target = byId[boxes.found[index]] as Target<A>;
      if (!flight.mayHit(target)) continue;
      const units = flight.unitsTo(target, untilTick, this.#options.simulation.grid);
      if (units === Number.POSITIVE_INFINITY) continue;
      touches ??= [];
      touches.push({ target, units });
    }
    return touches?.sort((a, b) => a.units - b.units);
  }

  #hit(flight: Flight<A>, target: Target<A>, units: number): void {
    // The hook of an earlier hit may have removed it.
    if (!flight.mayHit(target)) return;
    const { events } = this.#options;
    const { actor } = target;
    flight.judgedUnits = units;
    if (flight.rule.pierces) flight.pierced = (flight.pierced ?? new Set<A>()).add(actor);
    else flight.end = { units, why: "hit", target: actor.replica };
    events?.hit(flight.shot, actor);
    if (flight.end) events?.ended(flight.shot, "hit");
  }

  /** The most by which anyone whom it may hit, within a circle, is drawn ahead of it. */
  #waitTicksOf({ replica: shooter }: A, { x, y }: Point, radius: number): number {
    const { aoi, actors } = this.#options;
    let ticks = 0;
    for (const { members } of aoi.blocksNear(x, y, radius + DODGING_UNITS)) {
      for (const member of members) {
        if (!member.isViewer || member === shooter) continue;
        if (member.team === undefined || member.team !== shooter.team)
          ticks = Math.max(ticks, actors[member.id]?.armament?.dodgeTicks.now ?? 0);
      }
    }
    return ticks;
  }

  #randomWord(): number {
    return Math.floor(this.#options.random() * 2 ** 32);
  }
}
