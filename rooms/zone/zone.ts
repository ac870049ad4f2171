import type { GameMap, Portal } from "../../shared/map/game-map.js";
import { directionsOf, type Ground } from "../../shared/map/ground.js";
import { restingPlace } from "../../shared/map/place.js";
import { DEFAULT_PROFILE, type MovementProfile } from "../../shared/map/profile.js";
import type { Steps } from "../../shared/map/steps.js";
import { type Cell, distance, type Point } from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import type { CellChange } from "../../shared/protocol/map-info.js";
import type { Body } from "../../shared/simulation/body.js";
import type { AddCommand } from "../../shared/simulation/commands.js";
import { type MapChange, Simulation } from "../../shared/simulation/simulation.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import { empty } from "../base/empty.js";
import type { Log } from "../base/log.js";
import { PlanningBudget } from "../following/budget.js";
import { type FollowEvents, Followers } from "../following/followers.js";
import type { PackPatch, Replica } from "../replication/replica.js";
import { Replicator } from "../replication/replicator.js";
import { ShownLegs } from "../replication/shown-legs.js";
import { type Entity, entityClassOf, type MapState, setGameFields } from "../replication/state.js";
import { type ShotEvents, Shots } from "../shots/shots.js";
import { Visibility } from "../sight/visibility.js";
import type { ActorHost, GameChange } from "./actor-host.js";
import { type AreaEvents, AreaTracker } from "./area-tracker.js";
import { type CellEvents, CellTracker } from "./cell-tracker.js";
import { checkSpeed, checkStandable } from "./checks.js";
import type { DataKeeper } from "./data-keeper.js";
import { cellsCommand } from "./doors.js";
import { isTakenIn, type PlaceWish, placeOn } from "./placement.js";
import { ZoneActor } from "./zone-actor.js";

/** What happens in a tick, for the room to pass on to the game. None of these may throw. */
export interface ZoneEvents extends CellEvents, FollowEvents<ZoneActor> {
  readonly areas?: AreaEvents;
  readonly shots?: ShotEvents<ZoneActor>;
  dashed(player: ZoneActor): void;
  arrived(actor: ZoneActor): void;
  blocked?(actor: ZoneActor, by: ZoneActor | undefined): void;
  ticked(tick: number): void;
  cellsChanged(changes: readonly CellChange[]): void;
}

export interface ZoneOptions {
  readonly map: GameMap;
  readonly state: MapState;
  readonly aoiBlockCells: number;
  /** For a map that has none of its own. */
  readonly steps?: Steps;
  readonly maxRewindMs: number;
  readonly pack: PackPatch;
  readonly log: Log;
  readonly random: Random;
  readonly events: ZoneEvents;
}

export interface NewActor extends Omit<AddCommand, "op" | "id"> {
  readonly isPlayer: boolean;
  readonly dataKeeper?: DataKeeper;
  /** Values for the game's own fields of its entity. */
  readonly entityFields?: object;
  /** For a player whom `profile` would not allow at `at`: what they have until `settleProfile`. */
  readonly enteringProfile?: MovementProfile;
}

/** One running copy of a map: its simulation, its actors and their replication. It has no clock and no sockets. */
export class Zone implements ActorHost<ZoneActor> {
  readonly simulation: Simulation;
  readonly replicator: Replicator;
  readonly legs: ShownLegs;
  readonly visibility: Visibility<Replica>;
  map: GameMap;
  readonly actors = new Map<string, ZoneActor>();
  readonly planningBudget = new PlanningBudget();
  readonly rootedForATime = new Set<ZoneActor>();
  followers: Followers<ZoneActor> | undefined;
  shots: Shots<ZoneActor> | undefined;
  readonly #options: ZoneOptions;
  readonly #entityClass: new () => Entity;
  readonly #cells: CellTracker;
  readonly #byId: (ZoneActor | undefined)[] = [];
  readonly #arrivals: ZoneActor[] = [];
  /** Those whose way was cut short, and by whom, until the game has been told. */
  #blocked: (readonly [ZoneActor, ZoneActor | undefined])[] = [];
  #areas: AreaTracker | undefined;
  /** Those who moved in this tick, unless everything was at rest. */
  #movedIds: readonly number[] | undefined;

  constructor(options: ZoneOptions) {
    const { map, state, aoiBlockCells, pack, log, events } = options;
    this.#options = options;
    this.#entityClass = entityClassOf(state);
    state.mapVersion = map.grid.version;
    this.simulation = new Simulation(map.grid.share(), 0, map.terrain, directionsOf(map, options.steps));
    this.map = map;
    const keptTicks = Math.ceil(options.maxRewindMs / TICK_MS) + 1;
    this.legs = new ShownLegs(this.simulation, keptTicks, (id) => (this.#byId[id] as ZoneActor).replica);
    this.visibility = new Visibility(this.simulation, aoiBlockCells, keptTicks + 1);
    this.#cells = new CellTracker({
      simulation: this.simulation,
      aoi: this.visibility.aoi,
      byId: this.#byId,
      portals: map.portals,
      events,
    });
    this.replicator = new Replicator(state, this.visibility, pack, log);
  }

  /** Whether a step would only count the tick, and call `ticked`. A recording needs each one at its time. */
  get atRest(): boolean {
    const { atRest, journal } = this.simulation;
    const isWaiting =
      this.followers?.isAnyoneFollowing || this.#areas?.hasJumpers || this.rootedForATime.size > 0;
    return atRest && !journal && !isWaiting && !this.shots?.isAnyUnderWay;
  }

  /** The players. */
  get viewers(): readonly Replica[] {
    return this.replicator.viewers;
  }

  get portals(): readonly Portal[] {
    return this.map.portals;
  }

  add({
    isPlayer,
    dataKeeper,
    entityFields,
    profile = DEFAULT_PROFILE,
    enteringProfile = profile,
    ...fields
  }: NewActor): ZoneActor {
    const { simulation } = this;
    checkSpeed(fields.speed);
    const at = restingPlace(simulation.grounds, fields.at);
    checkStandable(simulation.grounds.for(enteringProfile), at);
    const entity = new this.#entityClass();
    if (entityFields !== undefined) setGameFields(entity, entityFields);
    entity.name = fields.name;
    const body = simulation.add({
      op: "add",
      id: simulation.freeId(),
      profile: enteringProfile,
      ...fields,
      at,
    });
    const actor = new ZoneActor(this, { body, entity, isPlayer, profile, dataKeeper });
    const { replica } = actor;
    this.legs.add(replica);
    this.#byId[body.id] = actor;
    this.actors.set(body.key, actor);
    this.replicator.add(replica);
    this.#cells.add(actor);
    this.#areas?.placed(actor);
    this.followers?.motionChanged(actor);
    return actor;
  }

  /** For someone who is about to be off the map. */
  leaveAreas(actor: ZoneActor): void {
    this.#areas?.remove(actor);
  }

  remove(actor: ZoneActor): void {
    this.leaveAreas(actor);
    if (!actor.present) return;
    const { body, replica } = actor;
    actor.markRemoved();
    this.rootedForATime.delete(actor);
    this.followers?.removed(actor);
    this.simulation.control({ op: "remove", id: body.id });
    this.#byId[body.id] = undefined;
    this.actors.delete(body.key);
    this.replicator.remove(replica);
    this.visibility.remove(replica);
  }

  /** Nearest first. */
  near(point: Point, radius: number, filter?: (actor: ZoneActor) => unknown): ZoneActor[] {
    return this.visibility.aoi
      .candidatesNear(point.x, point.y, radius)
      .map(({ id }) => this.#byId[id] as ZoneActor)
      .map((actor) => ({ actor, away: distance(point, actor.position) }))
      .filter(({ actor, away }) => away <= radius && (!filter || filter(actor)))
      .sort((a, b) => a.away - b.away)
      .map(({ actor }) => actor);
  }

  replicaOf({ id }: Body): Replica {
    return (this.#byId[id] as ZoneActor).replica;
  }

  /** The players whose clients have the actor. */
  viewersOf({ replica }: ZoneActor): ZoneActor[] {
    return this.visibility.viewersOf(replica).map(({ id }) => this.#byId[id] as ZoneActor);
  }

  setCells(cells: readonly Cell[], blocked: boolean): void {
    const { simulation } = this;
    const command = cellsCommand(simulation, cells, blocked, (ground) => this.refugeOn(ground));
    if (!command) return;
    const { stopped, pushed, cutShort } = simulation.setCells(command);
    for (const { id } of cutShort) this.#blocked.push([this.#byId[id] as ZoneActor, undefined]);
    this.#options.state.mapVersion = simulation.grid.version;
    this.#options.events.cellsChanged(command.cells.map((cell) => ({ ...cell, blocked })));
    this.followers?.cellsChanged(!blocked);
    for (const { id } of stopped) this.changedByGame(this.#byId[id] as ZoneActor, "adjusted");
    for (const { id } of pushed) this.changedByGame(this.#byId[id] as ZoneActor, "teleported");
  }

  /** Call between ticks, with what `planMapChange` has just given. */
  changeMap(map: GameMap, change: MapChange): void {
    const earlierFollowers = this.followers;
    this.followers = undefined;
    this.map = map;
    this.simulation.changeMap(change);
    this.#options.state.mapVersion = this.simulation.grid.version;
    this.#cells.portalsChanged(map.portals, this.actors.values());
    this.#areas?.mapChanged(map);
    for (const actor of this.actors.values())
      this.changedByGame(actor, change.moves.has(actor.body.id) ? "teleported" : "adjusted");
    if (earlierFollowers) this.startFollowers().takeOver(earlierFollowers);
  }

  /** At or beside the cell or spawn asked for, or else at a spawn. Throws if the body fits nowhere. */
  placeFor(wish: PlaceWish, ground: Ground): Point {
    return placeOn(ground, this.map, wish, this.#options.random, (cell) => isTakenIn(this, cell));
  }

  refugeOn(ground: Ground): Point {
    return this.placeFor({}, ground);
  }

  /** A player has clicked the portal that they stand on. It counts as a step onto it, in the next tick. */
  clickPortal(player: ZoneActor): void {
    this.#cells.portalClickers.add(player);
  }

  startFollowers(): Followers<ZoneActor> {
    const { simulation, portals, planningBudget, actors } = this;
    this.followers ??= new Followers(
      simulation,
      portals,
      planningBudget,
      this.#options.events,
      actors.values(),
    );
    return this.followers;
  }

  startShots(): Shots<ZoneActor> {
    this.shots ??= new Shots({
      simulation: this.simulation,
      aoi: this.visibility.aoi,
      actors: this.#byId,
      maxRewindTicks: this.#options.maxRewindMs / TICK_MS,
      random: this.#options.random,
      events: this.#options.events.shots,
    });
    return this.shots;
  }

  changedByGame(actor: ZoneActor, how: GameChange, bumpedInto?: Cell): void {
    actor.noteChange(how, bumpedInto);
    this.followers?.motionChanged(actor);
    if (how !== "teleported") return;
    actor.entity.teleportCount = ((actor.entity.teleportCount ?? 0) + 1) & 0xff;
    this.#cells.teleported(actor);
    this.#areas?.placed(actor);
    this.visibility.sights.noteJump(actor.replica);
    this.legs.history.noteFarMove(actor.replica, this.simulation.tick);
  }

  /** The first message for a player's client. It shows whatever the game has done so far. */
  firstState({ replica }: ZoneActor): Uint8Array {
    this.showLegs();
    return this.replicator.firstState(replica);
  }

  // The phases of a tick. `runTick` has their order.

  move(): void {
    const { events } = this.#options;
    if (!this.#areas && events.areas?.isListening())
      this.#areas = new AreaTracker(this.map, events.areas, this.actors.values());
    const { atRest } = this.simulation;
    const movedIds = this.simulation.step();
    for (const { body, by, ahead } of this.simulation.blocked) {
      const actor = this.#byId[body.id] as ZoneActor;
      actor.blockedBy = by;
      this.followers?.blocked(actor);
      this.changedByGame(actor, "blocked", ahead);
      this.#blocked.push([actor, this.#byId[by.id]]);
    }
    this.#movedIds = atRest && !this.#areas?.hasJumpers ? undefined : movedIds;
  }

  /** Calls the hooks for dashes, areas, cells, portals, arrivals and bumps. */
  reportMovement(): void {
    if (this.#movedIds) this.#reportMoves(this.#movedIds);
    this.#cells.reportPortalClicks();
    if (this.#blocked.length === 0) return;
    const blocked = this.#blocked;
    this.#blocked = [];
    for (const [actor, by] of blocked) if (actor.present) this.#options.events.blocked?.(actor, by);
  }

  runGame(): void {
    this.#options.events.ticked(this.simulation.tick);
  }

  planRoutes(): void {
    this.followers?.plan();
    this.planningBudget.spent = 0;
  }

  showLegs(): void {
    this.legs.show(this.visibility.sights.active.size > 0);
  }

  endTimedRoots(): void {
    if (this.rootedForATime.size === 0) return;
    for (const actor of this.rootedForATime)
      if ((actor.rootEndTick as number) <= this.simulation.tick) actor.endTimedRoot();
  }

  #reportMoves(movedIds: readonly number[]): void {
    const { events } = this.#options;
    this.#cells.noteMoves();
    this.#areas?.noteMoves(movedIds);
    this.legs.history.forgetFarMovers(this.simulation.tick);
    // Hooks may remove actors and give their ids to others, so ids are resolved before any runs.
    for (const { id } of this.simulation.arrivals) {
      const actor = this.#byId[id] as ZoneActor;
      if (actor.onFollowedRoute) continue;
      actor.arrivedInEpoch = actor.epoch;
      this.#arrivals.push(actor);
    }
    const dashers = this.simulation.dashes.map(({ id }) => this.#byId[id] as ZoneActor);
    for (const player of dashers) if (player.present) events.dashed(player);
    this.#areas?.report();
    this.#cells.reportCells();
    for (const actor of this.#arrivals) {
      if (actor.present && actor.arrivedInEpoch === actor.epoch) events.arrived(actor);
    }
    empty(this.#arrivals);
  }
}
