import { type Ground, Grounds } from "../../../shared/map/ground.js";
import {
  type Cell,
  cellOf,
  distance,
  normalize,
  type Point,
  samePlace,
} from "../../../shared/math/geometry.js";
import type { Turn } from "../../../shared/movement/facing.js";
import { clampPace, isWalkedRootedAt, paceAt } from "../../../shared/movement/motion.js";
import { cornersAfter, lastWaypoint } from "../../../shared/movement/track.js";
import { holds } from "../../../shared/pathfinding/avoid.js";
import { encodeU32, HELLO, type Pong } from "../../../shared/protocol/control.js";
import type { CellChange, MapInfo } from "../../../shared/protocol/map-info.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { type OwnState, profileOf } from "../../../shared/protocol/own-state.js";
import type { Reply } from "../../../shared/protocol/reply.js";
import { encodeDash } from "../../../shared/protocol/timed-requests.js";
import type { RequestName, RequestType } from "../../../shared/simulation/requests.js";
import { TICK_MS } from "../../../shared/time/ticks.js";
import type { ClockSync } from "../interpolation/clock-sync.js";
import type { Other } from "../interpolation/others.js";
import type { AvatarEvents } from "./avatar-events.js";
import { Holders, type Neighbour } from "./holders.js";
import { afterPortal, destinationOf, type Intent } from "./intent.js";
import { MovePlanner } from "./move-planner.js";
import { OwnFacing } from "./own-facing.js";
import { Predictor } from "./predictor.js";
import { NOTICEABLE_UNITS, Smoothing } from "./smoothing.js";

/** A push may be over by the time that the client hears of it. It is shown for this long all the same. */
const PUSH_SHOWN_TICKS = 3;
/** Calls of `moveTo` that are closer together are a button that is held, which must not take the portal back. */
const SAME_CLICK_MS = 250;
const BUMP_NEWS_TICKS = 2;

/** How an avatar reaches its room and its listeners. */
export interface AvatarLink {
  send(type: number, payload: Uint8Array): void;
  emit<Name extends keyof AvatarEvents>(name: Name, event: AvatarEvents[Name]): void;
  nowMs(): number;
  /** The rate that the room allows. */
  messagesPerSecond(): number;
}

/** The player's own entity on one connection: predicted, steered, and drawn without jumps. */
export class Avatar {
  #map: MapInfo;
  #grounds: Grounds;
  readonly #predictor: Predictor;
  readonly #planner: MovePlanner;
  readonly #holders: Holders;
  readonly #smoothing: Smoothing;
  readonly #facing: OwnFacing;
  readonly #clock: ClockSync;
  readonly #link: AvatarLink;
  #epoch: number;
  /** Whether it has asked the room for its motion since the latest one came. */
  #hasAsked = false;
  #clickedAtMs = Number.NEGATIVE_INFINITY;
  /** While the room is silent, the tick at which the avatar stands. */
  #pausedAtTick: number | undefined;

  constructor(
    map: MapInfo,
    clock: ClockSync,
    link: AvatarLink,
    first: OwnState,
    others: ReadonlyMap<string, Neighbour>,
  ) {
    this.#map = map;
    this.#grounds = new Grounds(map.grid, map.terrain, map);
    this.#clock = clock;
    this.#link = link;
    this.#epoch = first.epoch;
    const holders = new Holders(others, () => clock.viewTick(link.nowMs()));
    this.#holders = holders;
    this.#predictor = new Predictor(this.#groundOf(first), first.motion, () => {
      holders.look(this.#predictor.ground);
      return holders.cost && holders.isHeld;
    });
    this.#smoothing = new Smoothing(this.#predictor);
    this.#planner = new MovePlanner(this.#predictor, holders, {
      portals: () => this.#map.portals,
      messagesPerSecond: link.messagesPerSecond,
      positionOf: (id) => others.get(id)?.position,
      drawnTick: (ownTick) => this.#smoothing.drawnTick(ownTick),
      send: (type, payload, tick) => this.request(type, payload, tick),
      bumped: (direction) => this.#facing.bumped(normalize(direction)),
      arrived: (at) => link.emit("arrive", at),
      abandoned: (target) => link.emit("abandon", target),
    });
    this.#facing = new OwnFacing(this, this.#predictor, this.#planner, (payload) =>
      link.send(MessageType.Face, payload),
    );
    link.send(MessageType.MotionAck, encodeU32(first.epoch));
  }

  get tick(): number {
    return this.#tickAt(this.#link.nowMs());
  }

  get drawnTick(): number {
    return this.#smoothing.drawnTick(this.tick);
  }

  /** The tick of the track that is drawn, as far as a request can still name it. */
  get actingTick(): number {
    return Math.max(this.drawnTick, Math.floor(this.tick));
  }

  /** Where the room is expected to have the avatar. */
  placeAt(tick: number): Point {
    const { x, y } = this.#predictor.at(tick);
    return { x, y };
  }

  get position(): Point {
    return this.#smoothing.position(this.tick, this.#link.nowMs());
  }

  get heading(): Point {
    return this.#smoothing.heading(this.tick);
  }

  get facing(): Point {
    return this.#facing.direction;
  }

  get moving(): boolean {
    return this.#pausedAtTick === undefined && lastWaypoint(this.#predictor.motion.track).tick > this.tick;
  }

  get speed(): number {
    return this.#predictor.motion.speed;
  }

  get pace(): number {
    const { motion } = this.#predictor;
    return isWalkedRootedAt(motion, this.tick) ? clampPace(motion, 1) : paceAt(motion, this.tick);
  }

  get maxPace(): number {
    return this.#predictor.motion.maxPace ?? 1;
  }

  get dashReadyInMs(): number | undefined {
    const { dashRule, lastDashTick = Number.NEGATIVE_INFINITY } = this.#predictor.motion;
    return dashRule && Math.max(0, lastDashTick + dashRule.cooldownTicks - this.tick) * TICK_MS;
  }

  get rooted(): boolean {
    return this.#predictor.motion.rooted;
  }

  get route(): Point[] {
    const sent = cornersAfter(this.#predictor.motion.track, this.tick);
    return [...sent, ...this.#planner.unsentCorners].map(({ x, y }) => ({ x, y }));
  }

  get lastPathId(): number | null {
    return this.#predictor.motion.lastPathId;
  }

  get intent(): Intent | undefined {
    return this.#planner.intent;
  }

  want(intent: Intent): void {
    this.#planner.want(intent);
    this.update();
  }

  /** Only a step onto a portal takes it, so a click on the one underfoot has a message of its own. */
  moveTo(target: Cell): void {
    const { intent } = this;
    const nowMs = this.#link.nowMs();
    const isNewClick = nowMs - this.#clickedAtMs > SAME_CLICK_MS;
    this.#clickedAtMs = nowMs;
    if (isNewClick && !this.moving && this.#isOnPortalWith(target))
      this.#link.send(MessageType.TakePortal, new Uint8Array());
    if (intent?.kind !== "route" || !samePlace(intent.target, target)) this.want({ kind: "route", target });
  }

  face(turn: Turn | undefined): void {
    this.#facing.face(turn);
  }

  /** So that the handler of the game's next message reads the facing that the screen shows. */
  flushFacing(): void {
    this.#facing.tell(0);
  }

  onFace(turn: Turn | undefined): void {
    this.#facing.takeFromRoom(turn);
  }

  wantPace(pace: number): void {
    this.#planner.wantedPace = pace;
    this.update();
  }

  /** Returns false, and sends nothing, if the room would refuse it. */
  dash(direction: Point): boolean {
    const startTick = Math.floor(this.tick);
    const payload = encodeDash({ startTick, direction });
    if (!this.mayRequest || !this.#predictor.wouldAccept(MessageType.Dash, payload, startTick)) return false;
    this.#planner.waitUntilTick = 0;
    this.request(MessageType.Dash, payload, startTick);
    const dropped = this.#dropDestination();
    this.update();
    if (dropped) this.#link.emit("abandon", dropped);
    return true;
  }

  /** Takes up the place and the wishes of the avatar of the connection before. */
  continueFrom(previous: Avatar, sameEntity: boolean, travelled: boolean): void {
    const { intent } = previous;
    const destination = destinationOf(intent);
    const sameMap = !travelled && previous.#map.name === this.#map.name;
    this.#smoothing.earlierHeading = previous.heading;
    this.#facing.continueFrom(previous.#facing, sameEntity);
    this.#clickedAtMs = previous.#clickedAtMs;
    this.#planner.wantedPace = previous.#planner.wantedPace;
    if (sameMap) this.#smoothing.keepAt(previous.position, this.tick, this.#link.nowMs());
    // The epoch carries on through a resumed connection, so a new one means that the game took over meanwhile.
    const takenOver = sameEntity && previous.#epoch !== this.#epoch;
    if (sameMap && !takenOver) this.#planner.intent = intent;
    else if (intent?.kind === "steer")
      this.#planner.intent = afterPortal(intent, this.#map.portals, this.position, previous.#map);
    else if (destination) this.#link.emit("abandon", destination);
  }

  /** While it is paused the avatar stands and sends nothing, and what the player wants only waits. */
  setPaused(paused: boolean): void {
    this.#smoothly(() => {
      this.#pausedAtTick = paused ? this.tick : undefined;
    });
  }

  /** `shown` is the player as others see them. */
  update(shown?: Other): void {
    if (this.mayRequest) this.#planner.update(this.tick);
    // Had the one in the way stepped aside, the room would have nothing to say by itself.
    if (this.tick > (this.#predictor.bumpTick ?? Infinity) + BUMP_NEWS_TICKS && !this.#hasAsked) {
      this.#hasAsked = true;
      this.#link.send(MessageType.Hello, HELLO);
    }
    if (shown && this.mayRequest) this.#facing.reconcile(shown, this.#clock.viewTick(this.#link.nowMs()));
    this.#facing.tell(1);
  }

  request(type: RequestType, payload: Uint8Array, tick: number): void {
    this.#smoothly(() => this.#predictor.add(type, payload, tick));
    if (type !== MessageType.Pace && this.#facing.isWalking) this.#facing.walked();
    this.#link.send(type, payload);
  }

  onReply(request: RequestName, { reason, x, y }: Reply): void {
    if (request !== "Shoot" && !this.#predictor.settle(reason)) this.#link.send(MessageType.Hello, HELLO);
    if (reason === "Ok") return;
    if (reason === "TimeOrder") this.#clock.doubt();
    this.#link.emit("refusal", { request, reason, position: { x, y } });
  }

  /** Reconciliation: starts again from the room's word, with the unanswered requests on top. */
  onMotion(own: OwnState): void {
    const planner = this.#planner;
    const ground = this.#groundOf(own);
    const takenOver = own.epoch !== this.#epoch;
    this.#epoch = own.epoch;
    if (takenOver) this.#link.send(MessageType.MotionAck, encodeU32(own.epoch));
    this.#hasAsked = false;
    if (own.bumpedInto) this.#holders.bumpedInto(own.bumpedInto);
    const pushed = takenOver && !own.bumpedInto && own.motion.dashOrPush?.kind === "push";
    const goesOn = own.bumpedInto || (pushed && planner.intent?.kind === "follow");
    const dropped = takenOver && !goesOn ? this.#dropDestination() : undefined;
    // Other ways may be open now, or quicker.
    if (ground !== this.#predictor.ground) planner.planAgain();
    if (takenOver) planner.overruled();
    if (pushed)
      planner.waitUntilTick = Math.max(
        own.motion.dashOrPush.endTick,
        Math.floor(this.tick) + PUSH_SHOWN_TICKS,
      );
    if (own.teleported && planner.intent?.kind === "steer")
      planner.intent = afterPortal(planner.intent, this.#map.portals, own.motion.track[0], this.#map);
    const resumeTick = pushed ? planner.waitUntilTick : undefined;
    const end = lastWaypoint(own.motion.track);
    const isNewWalk =
      !own.bumpedInto &&
      own.motion.track.length > 1 &&
      !samePlace(end, lastWaypoint(this.#predictor.motion.track));
    if (pushed) this.#facing.pushed();
    else if (isNewWalk) this.#facing.walked();
    // Listeners come last, since they may give the next order.
    this.#correct(() => this.#predictor.correct(own, ground, takenOver), own.teleported, resumeTick);
    if (dropped) this.#link.emit("abandon", dropped);
  }

  /** A clock that was far off jumps, and the prediction with it. */
  onPong(pong: Pong): void {
    this.#correct(() => this.#clock.receive(pong, this.#link.nowMs()));
  }

  /** Call when the round trip is known to have changed by this much. */
  onDelayChanged(roundTripMs: number): void {
    this.#smoothly(() => this.#clock.shift(roundTripMs));
  }

  /** The room has reloaded its map, and this is its first word on the new one. */
  onMapReloaded(map: MapInfo, own: OwnState): void {
    this.#map = map;
    this.#grounds = new Grounds(map.grid, map.terrain, map);
    this.onMotion(own);
  }

  /** Call when the grid has the changes. */
  onCellsChanged(changes: readonly CellChange[]): void {
    if (changes.some(({ blocked }) => !blocked)) this.#planner.cellsOpened();
    this.#correct(() => this.#predictor.wallsChanged());
  }

  get mayRequest(): boolean {
    const isSure = !this.#clock.doubted && this.#predictor.bumpTick === undefined;
    return this.#clock.synced && isSure && this.#pausedAtTick === undefined;
  }

  #isOnPortalWith(cell: Cell): boolean {
    const own = cellOf(this.#predictedAt(this.#link.nowMs()));
    return this.#map.portals.some((portal) => holds(portal, own) && holds(portal, cell));
  }

  #groundOf(own: OwnState): Ground {
    return this.#grounds.for(profileOf(own, this.#map.terrain));
  }

  /** Keys that are still held go on counting, but a click from before does not. Returns the click's cell. */
  #dropDestination(): Cell | undefined {
    const { intent } = this.#planner;
    this.#planner.intent = intent?.kind === "steer" ? intent : undefined;
    return destinationOf(intent);
  }

  #correct(change: () => void, teleported = false, resumeTick?: number): void {
    const { from, to } = this.#smoothly(change, resumeTick);
    if (teleported) this.#smoothing.clear();
    const units = distance(from, to);
    if (units > NOTICEABLE_UNITS) this.#link.emit("correction", { from, to, distance: units, teleported });
  }

  /** Makes a change to the prediction without a jump in what is drawn. Returns the prediction before and after. */
  #smoothly(change: () => void, resumeTick?: number): { from: Point; to: Point } {
    const nowMs = this.#link.nowMs();
    const from = this.#predictedAt(nowMs);
    const drawn = this.#smoothing.position(this.#tickAt(nowMs), nowMs);
    this.#smoothing.earlierHeading = this.heading;
    change();
    this.#smoothing.keepAt(drawn, this.#tickAt(nowMs), nowMs, resumeTick);
    return { from, to: this.#predictedAt(nowMs) };
  }

  /** A message can come before the first pong, and then the track's start has to do. */
  #tickAt(nowMs: number): number {
    return this.#pausedAtTick ?? (this.#clock.synced ? this.#clock.ownTick(nowMs) : 0);
  }

  #predictedAt(nowMs: number): Point {
    return this.placeAt(this.#tickAt(nowMs));
  }
}
