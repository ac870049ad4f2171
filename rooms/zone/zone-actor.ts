import type { Client } from "@colyseus/core";
import type { Portal } from "../../shared/map/game-map.js";
import { pointBlocked } from "../../shared/map/line.js";
import { type Cell, cellOf, isFinitePoint, type Point } from "../../shared/math/geometry.js";
import { lastWaypoint } from "../../shared/movement/track.js";
import type { PathOptions } from "../../shared/pathfinding/find-path.js";
import { planRoute } from "../../shared/pathfinding/plan-route.js";
import type { Body } from "../../shared/simulation/body.js";
import type { BodyCommand } from "../../shared/simulation/commands.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { Replica } from "../replication/replica.js";
import type { Entity } from "../replication/state.js";
import type { Actor } from "./actor.js";

/** What a call by the game did to an actor. All but an adjustment void its client's requests in flight. */
export type GameChange = "adjusted" | "takenOver" | "teleported";

/** A player's connection, as far as the zone knows it. */
export interface ActorOwner {
  /** The game has changed the actor's motion, which its client cannot have predicted. */
  motionChanged(how: GameChange): void;
}

export interface ActorHost {
  readonly simulation: Simulation;
  changedByGame(actor: ZoneActor, how: GameChange): void;
}

export function checkSpeed(unitsPerSecond: number): void {
  if (!(Number.isFinite(unitsPerSecond) && unitsPerSecond >= 0)) {
    throw new RangeError(
      `a speed must be a finite number of units a second, 0 or more; got ${unitsPerSecond}`,
    );
  }
}

export function checkStandable(simulation: Simulation, point: Point): void {
  if (pointBlocked(simulation.grid, point)) {
    throw new RangeError(
      `nobody can stand at (${point.x}, ${point.y}): it is in or on a wall, or off the map`,
    );
  }
}

/** The Actor that a game holds, with what the zone keeps for it. */
export class ZoneActor implements Actor {
  readonly body: Body;
  readonly replica: Replica;
  readonly isPlayer: boolean;
  client: Client | undefined = undefined;
  owner: ActorOwner | undefined = undefined;
  present = true;
  /** The cell that hooks last heard of. */
  cellX: number;
  cellY: number;
  /** The cells of this tick's step, when it did not just go to the next one. */
  passedCells: Cell[] | undefined = undefined;
  /** Its epoch when it last arrived. A hook that takes it over first makes the arrival void. */
  arrivedInEpoch = 0;
  /** The portal that it stands on. Only stepping onto one counts, so nobody bounces back on arrival. */
  portal: Portal | undefined = undefined;
  /** Counts the times that the game has taken it over: stopped, rooted, walked or teleported it. */
  epoch = 0;
  changedAtTick = Number.NEGATIVE_INFINITY;
  readonly #host: ActorHost;
  #rootedByGame = false;
  #held = false;

  constructor(host: ActorHost, body: Body, entity: Entity, isPlayer: boolean) {
    this.#host = host;
    this.body = body;
    this.replica = new Replica(body.id, body.key, entity);
    this.isPlayer = isPlayer;
    ({ x: this.cellX, y: this.cellY } = this.cell);
  }

  get id(): string {
    return this.body.key;
  }

  get entity(): Entity {
    return this.replica.entity;
  }

  get playerId(): string | undefined {
    return this.body.playerId;
  }

  get position(): Point {
    return this.body.mover.pos;
  }

  get cell(): Cell {
    return cellOf(this.position);
  }

  get moving(): boolean {
    return this.present && lastWaypoint(this.body.motion.track).tick > this.#host.simulation.tick;
  }

  get speed(): number {
    return this.body.motion.speed;
  }

  get rooted(): boolean {
    return this.#rootedByGame;
  }

  setSpeed(unitsPerSecond: number): void {
    checkSpeed(unitsPerSecond);
    if (unitsPerSecond === this.speed) return;
    this.#control({ op: "speed", id: this.body.id, speed: unitsPerSecond }, "adjusted");
  }

  stop(): void {
    this.#control({ op: "stop", id: this.body.id }, "takenOver");
  }

  root(): void {
    this.#rootedByGame = true;
    this.#applyRoot(true);
  }

  unroot(): void {
    this.#rootedByGame = false;
    this.#applyRoot(false);
  }

  /** Roots it for the length of a transfer, apart from whatever the game does. */
  hold(held: boolean): void {
    this.#held = held;
    this.#applyRoot(held);
  }

  teleport({ x, y }: Point): void {
    checkStandable(this.#host.simulation, { x, y });
    this.#control({ op: "teleport", id: this.body.id, to: { x, y } }, "teleported");
  }

  walkTo(to: Point, options?: PathOptions): boolean {
    if (!isFinitePoint(to)) throw new RangeError(`nobody can walk to (${to.x}, ${to.y})`);
    if (!this.present || this.speed === 0) return false;
    const route = planRoute(this.#host.simulation.grid, this.cell, cellOf(to), options);
    if (route.ok) this.#control({ op: "walk", id: this.body.id, corners: route.corners }, "takenOver");
    return route.ok;
  }

  /** The game may have walked an actor that is rooted already, so rooting it again `stops` it. */
  #applyRoot(stops: boolean): void {
    const rooted = this.#rootedByGame || this.#held;
    if (rooted === this.body.motion.rooted && !(stops && this.moving)) return;
    this.#control({ op: "root", id: this.body.id, rooted }, rooted ? "takenOver" : "adjusted");
  }

  #control(command: BodyCommand, how: GameChange): void {
    if (!this.present) return;
    this.#host.simulation.control(command);
    this.#host.changedByGame(this, how);
  }
}
