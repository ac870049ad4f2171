import type { Grid } from "../../../shared/map/grid.js";
import { distance, type Point } from "../../../shared/math/geometry.js";
import { indexAfter, lastWaypoint } from "../../../shared/movement/track.js";
import { encodeU32, HELLO_PREDICTS, type Pong } from "../../../shared/protocol/control.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import type { OwnMotion } from "../../../shared/protocol/own-motion.js";
import type { Reply } from "../../../shared/protocol/reply.js";
import type { RequestName, RequestType } from "../../../shared/simulation/requests.js";
import { Blend } from "../interpolation/blend.js";
import type { ClockSync } from "../interpolation/clock-sync.js";
import type { AvatarEvents } from "./avatar-events.js";
import { type Intent, MovePlanner } from "./move-planner.js";
import { Predictor } from "./predictor.js";

/** Smaller differences are rounding, not corrections. */
const NOTICEABLE_UNITS = 1e-3;

/** How an avatar reaches its room and its listeners. */
export interface AvatarLink {
  send(type: number, payload: Uint8Array): void;
  emit<Name extends keyof AvatarEvents>(name: Name, event: AvatarEvents[Name]): void;
  nowMs(): number;
}

/** The player's own entity on one connection: predicted, steered, and drawn without jumps. */
export class Avatar {
  readonly #planner: MovePlanner;
  readonly #predictor: Predictor;
  readonly #blend = new Blend();
  readonly #grid: Grid;
  readonly #clock: ClockSync;
  readonly #link: AvatarLink;
  #epoch: number;

  constructor(grid: Grid, clock: ClockSync, link: AvatarLink, first: OwnMotion) {
    this.#grid = grid;
    this.#clock = clock;
    this.#link = link;
    this.#epoch = first.epoch;
    this.#predictor = new Predictor(grid, first.motion);
    this.#planner = new MovePlanner(grid, this.#predictor, {
      send: (type, payload, tick) => this.request(type, payload, tick),
      arrived: (at) => link.emit("arrive", at),
      abandoned: (target) => link.emit("abandon", target),
    });
    link.send(MessageType.MotionAck, encodeU32(first.epoch));
  }

  get tick(): number {
    return this.#clock.ownTick(this.#link.nowMs());
  }

  get position(): Point {
    const nowMs = this.#link.nowMs();
    return this.#blend.apply(this.#grid, this.#predictedAt(nowMs), nowMs);
  }

  get moving(): boolean {
    return lastWaypoint(this.#predictor.motion.track).tick > this.tick;
  }

  get speed(): number {
    return this.#predictor.motion.speed;
  }

  get rooted(): boolean {
    return this.#predictor.motion.rooted;
  }

  get route(): Point[] {
    const { track } = this.#predictor.motion;
    return track.slice(indexAfter(track, this.tick)).map(({ x, y }) => ({ x, y }));
  }

  /** What the player wants. Setting it sends nothing until the next `update`. */
  get intent(): Intent | undefined {
    return this.#planner.intent;
  }

  set intent(intent: Intent | undefined) {
    this.#planner.intent = intent;
  }

  nextPathId(): number {
    return this.#planner.nextPathId();
  }

  /** Takes up the place and the intent of the avatar of the connection before. */
  continueFrom(previous: Avatar, { sameMap, sameEntity }: { sameMap: boolean; sameEntity: boolean }): void {
    const { intent } = previous;
    const nowMs = this.#link.nowMs();
    if (sameMap) this.#blend.absorb(previous.position, this.#predictedAt(nowMs), nowMs);
    // The epoch carries on through a resumed connection, so a new one means that the game took over meanwhile.
    const takenOver = sameEntity && previous.#epoch !== this.#epoch;
    if ((sameMap && !takenOver) || intent?.kind === "steer") this.intent = intent;
    else if (intent?.kind === "route") this.#link.emit("abandon", intent.target);
  }

  update(): void {
    if (!this.#clock.doubted) this.#planner.update(this.tick);
  }

  request(type: RequestType, payload: Uint8Array, tick: number): void {
    this.#smoothly(() => this.#predictor.add(type, payload, tick));
    this.#link.send(type, payload);
  }

  onReply(request: RequestName, { reason, x, y }: Reply): void {
    if (!this.#predictor.settle(reason)) this.#link.send(MessageType.Hello, Uint8Array.of(HELLO_PREDICTS));
    if (reason === "Ok") return;
    if (reason === "TimeOrder") this.#clock.doubt();
    if (reason === "MapVersion") this.#planner.avoidClaims(this.tick);
    this.#link.emit("refusal", { request, reason, position: { x, y } });
  }

  onMotion(own: OwnMotion): void {
    const planner = this.#planner;
    const takenOver = own.epoch !== this.#epoch;
    const speedChanged = own.motion.speed !== this.speed;
    this.#epoch = own.epoch;
    const dropped = takenOver && planner.intent?.kind === "route" ? planner.intent.target : undefined;
    if (takenOver) {
      this.#link.send(MessageType.MotionAck, encodeU32(own.epoch));
      // Keys that are still held go on counting; a click from before the game took over does not.
      if (planner.intent?.kind !== "steer") planner.intent = undefined;
    }
    // A claim in flight was timed for the old speed.
    if (speedChanged && this.#predictor.hasPending) planner.planAgain();
    // Listeners come last, since they may give the next order.
    this.#correct(own.teleported, () => this.#predictor.correct(own, takenOver));
    if (dropped) this.#link.emit("abandon", dropped);
  }

  /** A clock that was far off jumps, and the prediction with it. */
  onPong(pong: Pong): void {
    this.#correct(false, () => this.#clock.receive(pong, this.#link.nowMs()));
  }

  onWallsChanged(): void {
    this.#correct(false, () => this.#predictor.wallsChanged());
  }

  #correct(teleported: boolean, change: () => void): void {
    const { from, to } = this.#smoothly(change);
    if (teleported) this.#blend.clear();
    const units = distance(from, to);
    if (units > NOTICEABLE_UNITS) this.#link.emit("correction", { from, to, distance: units, teleported });
  }

  /** Makes a change to the prediction without a jump in what is drawn. */
  #smoothly(change: () => void): { from: Point; to: Point } {
    const nowMs = this.#link.nowMs();
    const from = this.#predictedAt(nowMs);
    const drawn = this.#blend.apply(this.#grid, from, nowMs);
    change();
    const to = this.#predictedAt(nowMs);
    if (distance(from, to) > NOTICEABLE_UNITS) this.#blend.absorb(drawn, to, nowMs);
    return { from, to };
  }

  /** A message can come before the first pong, and then the track's start has to do. */
  #predictedAt(nowMs: number): Point {
    const { x, y } = this.#predictor.at(this.#clock.synced ? this.#clock.ownTick(nowMs) : 0);
    return { x, y };
  }
}
