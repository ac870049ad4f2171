import { isDeepStrictEqual } from "node:util";
import type { Client } from "@colyseus/core";
import type { Portal } from "../../shared/map/game-map.js";
import { restingPlace } from "../../shared/map/place.js";
import { checkTerrainSpeeds, type MovementProfile, type TerrainSpeeds } from "../../shared/map/profile.js";
import { type Cell, GRID_SIZE, isFinitePoint, type Point } from "../../shared/math/geometry.js";
import type { Turn } from "../../shared/movement/facing.js";
import { MIN_PACE } from "../../shared/movement/motion.js";
import { outsetAt } from "../../shared/movement/stepping.js";
import { planWalk, type WalkResult } from "../../shared/pathfinding/plan-walk.js";
import type { Body } from "../../shared/simulation/body.js";
import type { BodyCommand, RouteCommand } from "../../shared/simulation/commands.js";
import { WORK } from "../following/budget.js";
import type { Walker } from "../following/follower.js";
import { Replica } from "../replication/replica.js";
import type { Entity } from "../replication/state.js";
import type { Actor, DashOptions, FollowOptions, WalkToOptions } from "./actor.js";
import type { ActorHost, ActorOwner, GameChange } from "./actor-host.js";
import { ActorProfile } from "./actor-profile.js";
import { ActorRoot } from "./actor-root.js";
import { ActorShots } from "./actor-shots.js";
import {
  checkBetween,
  checkPush,
  checkSpeed,
  checkStandable,
  dashRuleOf,
  followOptionsOf,
  rootTicksOf,
} from "./checks.js";
import { callOffComingDash } from "./coming-dash.js";
import { type DataKeeper, NO_DATA } from "./data-keeper.js";

const MAX_PACE = 100;
/** For a player whose delay is not known. */
const ASSUMED_ROUND_TRIP_TICKS = 6;
/** A client's own clock runs this far ahead of what its round trip explains. */
const NOTICE_SLACK_TICKS = 2;
const MAX_NOTICE_TICKS = 16;

export interface ActorParts {
  readonly body: Body;
  readonly entity: Entity;
  readonly isPlayer: boolean;
  readonly profile: MovementProfile;
  readonly dataKeeper?: DataKeeper;
}

/** The Actor that a game holds, with what the zone keeps for it. */
export class ZoneActor extends ActorShots implements Actor, Walker {
  /** The cell that hooks last heard of. */
  cellX: number;
  cellY: number;
  /** The cells of this tick's step, when it did not just go to the next one. */
  passedCells: Cell[] | undefined = undefined;
  /** Its epoch when it last arrived. A hook that takes it over first makes the arrival void. */
  arrivedInEpoch = 0;
  /** The portal that it stands on. Only stepping onto one counts, so nobody bounces back on arrival. */
  portal: Portal | undefined = undefined;
  /** Where it was just before it walked onto that portal, if it did. */
  beforePortal: Point | undefined = undefined;
  /** Counts the times that the game has taken it over: stopped, rooted, walked, pushed or teleported it. */
  epoch = 0;
  changedAtTick = Number.NEGATIVE_INFINITY;
  /** Whether its route is one that it walks to follow someone, whose end is no arrival. */
  onFollowedRoute = false;
  readonly #host: ActorHost<ZoneActor>;
  readonly #root = new ActorRoot();
  readonly #profile: ActorProfile;
  readonly #dataKeeper: DataKeeper;
  #client: Client | undefined = undefined;
  #owner: ActorOwner | undefined = undefined;

  constructor(
    host: ActorHost<ZoneActor>,
    { body, entity, isPlayer, profile, dataKeeper = NO_DATA }: ActorParts,
  ) {
    super(host, new Replica(body, entity, isPlayer));
    this.#profile = new ActorProfile(host, body, profile, (command, how) => this.#control(command, how));
    this.#host = host;
    this.#dataKeeper = dataKeeper;
    ({ x: this.cellX, y: this.cellY } = this.cell);
  }

  get entity(): Entity {
    return this.replica.entity;
  }

  get client(): Client | undefined {
    return this.#client;
  }

  /** The session of that connection, while it is open. */
  get owner(): ActorOwner | undefined {
    return this.#owner;
  }

  connect(owner: ActorOwner, client: Client | undefined): void {
    this.#owner = owner;
    this.#client = client;
  }

  disconnect(): void {
    this.#owner = undefined;
  }

  get data(): unknown {
    return this.#dataKeeper.data;
  }

  setData(json: unknown): void {
    this.#dataKeeper.setData(json);
  }

  save(): Promise<void> {
    return this.#dataKeeper.save();
  }

  get rooted(): boolean {
    return this.#root.byGame;
  }

  get rootEndTick(): number | undefined {
    return this.#root.endTick;
  }

  get radius(): number {
    return this.#profile.wanted.radius;
  }

  get following(): ZoneActor | undefined {
    return this.#host.followers?.targetOf(this);
  }

  get inRange(): boolean {
    return this.#host.followers?.isInRange(this) ?? false;
  }

  get held(): boolean {
    return this.#root.has("travel");
  }

  get noticeTicks(): number {
    if (!this.isPlayer) return 0;
    return Math.min(
      Math.ceil(this.owner?.roundTripTicks ?? ASSUMED_ROUND_TRIP_TICKS) + NOTICE_SLACK_TICKS,
      MAX_NOTICE_TICKS,
    );
  }

  setSpeed(unitsPerSecond: number): void {
    checkSpeed(unitsPerSecond);
    if (unitsPerSecond === this.speed) return;
    this.#control({ op: "speed", id: this.body.id, speed: unitsPerSecond }, "adjusted");
  }

  setTerrainSpeeds(speeds: TerrainSpeeds): void {
    checkTerrainSpeeds(speeds);
    if (this.present) this.#profile.change({ radius: this.radius, terrainSpeeds: { ...speeds } });
  }

  setRadius(radius: number): void {
    if (this.present) this.#profile.change({ ...this.#profile.wanted, radius });
  }

  /** Gives a player who entered where their profile does not fit the one that the game has settled on. */
  settleProfile(): void {
    if (this.present) this.#profile.settle();
    this.#root.set("profile", false);
    this.#applyRoot(false);
  }

  /** Keeps such a player still until then, or they could cross what is a wall to them. */
  awaitProfile(): void {
    this.#root.set("profile", this.#profile.isPending);
    this.#applyRoot(false);
  }

  setMaxPace(maxPace: number): void {
    checkBetween("a maximum pace", maxPace, MIN_PACE, MAX_PACE);
    if (maxPace !== (this.body.motion.maxPace ?? 1))
      this.#control({ op: "maxPace", id: this.body.id, maxPace }, "adjusted");
  }

  allowDash(options: DashOptions | undefined): void {
    const rule = options && dashRuleOf(options);
    if (!isDeepStrictEqual(rule, this.body.motion.dashRule))
      this.#control({ op: "dashRule", id: this.body.id, rule }, "adjusted");
    if (!rule) callOffComingDash(this, this.body.motion, this.#host.simulation.tick);
  }

  push({ x, y }: Point, durationMs: number): void {
    const ticks = checkPush({ x, y }, durationMs);
    this.#control({ op: "push", id: this.body.id, offset: { x, y }, ticks }, "takenOver");
  }

  stop(): void {
    this.#endFollowing();
    this.#control({ op: "stop", id: this.body.id }, "takenOver");
  }

  root(durationMs?: number): void {
    if (durationMs === undefined) this.#root.set("game", true);
    else this.#root.lastUntil(this.#host.simulation.tick + rootTicksOf(durationMs));
    if (durationMs !== undefined && this.present) this.#host.rootedForATime.add(this);
    this.#endFollowing();
    this.#applyRoot(true);
  }

  unroot(): void {
    this.#root.set("game", false);
    this.endTimedRoot();
  }

  endTimedRoot(): void {
    this.#root.endTick = undefined;
    this.#host.rootedForATime.delete(this);
    this.#applyRoot(false);
  }

  /** Roots it for the length of a transfer, apart from whatever the game does. */
  hold(held: boolean): void {
    this.#root.set("travel", held);
    this.#applyRoot(held);
    if (this.following) this.#host.followers?.motionChanged(this);
  }

  teleport(point: Point): void {
    const to = restingPlace(this.body.ground, point);
    checkStandable(this.body.ground, to);
    this.#endFollowing();
    this.#control({ op: "teleport", id: this.body.id, to }, "teleported");
  }

  walkTo(to: Point, { exact, maxExpansions }: WalkToOptions = {}): boolean {
    if (!isFinitePoint(to)) throw new RangeError(`nobody can walk to (${to.x}, ${to.y})`);
    if (!this.present) return false;
    const route = this.speed > 0 ? this.#planWalk(to, { exact, maxExpansions }) : undefined;
    if (!route?.ok) {
      // It is a movement call all the same, so the chase is over.
      if (this.following) this.stop();
      return false;
    }
    this.#endFollowing();
    this.#control({ op: "route", id: this.body.id, corners: route.corners }, "takenOver");
    this.body.expectWalk();
    return true;
  }

  follow(target: Actor, options: FollowOptions = {}): void {
    if (!(target instanceof ZoneActor))
      throw new TypeError(`follow()'s target must be an actor; got ${target}`);
    if (target === this) throw new RangeError("follow()'s target must be another actor than the follower");
    const { range, giveUpDistance } = followOptionsOf(options, this.radius + target.radius + GRID_SIZE);
    if (!this.present) return;
    if (!target.isOf(this.#host)) throw new RangeError("follow()'s target must be in the follower's room");
    if (!this.#host.startFollowers().start(this, target, range, giveUpDistance)) return;
    this.onFollowedRoute = true;
    this.#host.changedByGame(this, "takenOver");
  }

  takeRoute(route: RouteCommand): void {
    this.onFollowedRoute = true;
    this.#host.simulation.control(route);
    if (route.corners.length > 0) this.body.expectWalk();
    this.#host.followers?.plansChanged(this);
    // Not a takeover, or a player could never get a move of their own in.
    this.noteChange("adjusted");
  }

  /** Its motion is no longer what its client has predicted. */
  noteChange(how: GameChange, bumpedInto?: Cell): void {
    this.changedAtTick = this.#host.simulation.tick;
    // A client that does not predict has planned nothing that a bump could make wrong.
    if (how === "blocked" ? this.#owner?.predicts : how !== "adjusted") this.epoch++;
    this.#owner?.motionChanged(how, bumpedInto);
  }

  ownRequestAccepted(isMove: boolean): void {
    this.#host.followers?.plansChanged(this);
    if (isMove) this.walksByRequest(this.#host.simulation.tick);
    if (isMove) this.#endFollowing();
    else this.#host.followers?.motionChanged(this);
  }

  protected madeRoom(): void {
    this.#host.changedByGame(this, "teleported");
  }

  protected turnedByGame(turn: Turn | undefined): void {
    this.#owner?.turned(turn);
  }

  #endFollowing(): void {
    this.onFollowedRoute = false;
    this.#host.followers?.end(this);
  }

  #planWalk(to: Point, options: WalkToOptions): WalkResult {
    const avoid = this.isPlayer ? this.#host.portals : undefined;
    const { ground, motion } = this.body;
    const from = ground.steps ? outsetAt(ground, motion, this.#host.simulation.tick) : this.position;
    const route = planWalk(ground, from, to, { ...options, avoid, held: this.heldCost });
    this.#host.planningBudget.spend(WORK.setUp + WORK.route + route.expansions * WORK.expansion);
    return route;
  }

  /** The game may have walked an actor that is rooted already, so rooting it again `stops` it. */
  #applyRoot(stops: boolean): void {
    const rooted = this.#root.byAnything;
    if (rooted === this.body.motion.rooted && !(stops && this.moving)) return;
    const { id } = this.body;
    const paceBefore = this.pace;
    this.#control({ op: "root", id, rooted }, rooted ? "takenOver" : "adjusted");
    // The rest of a walk that the game began goes at the player's own pace again.
    if (!rooted && this.moving && this.pace !== paceBefore)
      this.#control({ op: "speed", id, speed: this.speed }, "adjusted");
  }

  #control(command: BodyCommand, how: GameChange): void {
    if (!this.present) return;
    this.#host.simulation.control(command);
    if (command.op === "profile") this.showSolid();
    this.#host.changedByGame(this, how);
  }
}
