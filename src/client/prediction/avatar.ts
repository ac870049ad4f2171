import type { Grid } from "../../../shared/map/grid.js";
import { distance, type Point } from "../../../shared/math/geometry.js";
import { indexAfter, lastWaypoint } from "../../../shared/movement/track.js";
import { encodeU32, HELLO_PREDICTS, type Pong } from "../../../shared/protocol/control.js";
import { MessageType, type RequestType } from "../../../shared/protocol/messages.js";
import type { OwnMotion } from "../../../shared/protocol/own-motion.js";
import type { Reply } from "../../../shared/protocol/reply.js";
import type { Emit } from "../connection/events.js";
import { Blend } from "../interpolation/blend.js";
import type { ClockSync } from "../interpolation/clock-sync.js";
import { Pilot } from "./move-planner.js";
import { Predictor } from "./predictor.js";

/** Smaller differences are rounding, not corrections. */
const NOTICEABLE_UNITS = 1e-3;

export interface Channel {
  send(type: number, payload: Uint8Array): void;
  emit: Emit;
  nowMs(): number;
}

/** The player's own entity on one connection: predicted, steered, and drawn without jumps. */
export class Avatar {
  readonly pilot: Pilot;
  readonly #predictor: Predictor;
  readonly #blend = new Blend();
  readonly #grid: Grid;
  readonly #clock: ClockSync;
  readonly #channel: Channel;
  #epoch: number;

  constructor(grid: Grid, clock: ClockSync, channel: Channel, first: OwnMotion) {
    this.#grid = grid;
    this.#clock = clock;
    this.#channel = channel;
    this.#epoch = first.epoch;
    this.#predictor = new Predictor(grid, first.motion);
    this.pilot = new Pilot(grid, this.#predictor, {
      send: (type, payload, tick) => this.request(type, payload, tick),
      arrived: (at) => channel.emit("arrive", at),
      abandoned: (target) => channel.emit("abandon", target),
    });
    channel.send(MessageType.MotionAck, encodeU32(first.epoch));
  }

  get tick(): number {
    return this.#clock.ownTick(this.#channel.nowMs());
  }

  get position(): Point {
    const nowMs = this.#channel.nowMs();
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

  /** Rises whenever the game takes the avatar over. It carries on through a resumed connection. */
  get epoch(): number {
    return this.#epoch;
  }

  /** Glides in from where an earlier connection had the avatar. */
  startFrom(drawn: Point): void {
    const nowMs = this.#channel.nowMs();
    this.#blend.absorb(drawn, this.#predictedAt(nowMs), nowMs);
  }

  update(): void {
    if (!this.#clock.doubted) this.pilot.update(this.tick);
  }

  request(type: RequestType, payload: Uint8Array, tick: number): void {
    this.#smoothly(() => this.#predictor.add(type, payload, tick));
    this.#channel.send(type, payload);
  }

  onReply(type: number, { reason, x, y }: Reply): void {
    if (!this.#predictor.settle(reason)) this.#channel.send(MessageType.Hello, Uint8Array.of(HELLO_PREDICTS));
    if (reason === "Ok") return;
    if (reason === "TimeOrder") this.#clock.doubt();
    if (reason === "MapVersion") this.pilot.avoidClaims(this.tick);
    const request = type === MessageType.MoveResp ? "MoveReq" : "PathClaim";
    this.#channel.emit("refusal", { request, reason, position: { x, y } });
  }

  onMotion(own: OwnMotion): void {
    const { pilot } = this;
    const takenOver = own.epoch !== this.#epoch;
    const speedChanged = own.motion.speed !== this.speed;
    this.#epoch = own.epoch;
    const dropped = takenOver && pilot.intent?.kind === "route" ? pilot.intent.target : undefined;
    if (takenOver) {
      this.#channel.send(MessageType.MotionAck, encodeU32(own.epoch));
      // Keys that are still held go on counting; a click from before the game took over does not.
      if (pilot.intent?.kind !== "steer") pilot.intent = undefined;
    }
    // A claim in flight was timed for the old speed.
    if (speedChanged && this.#predictor.hasPending) pilot.planAgain();
    // Listeners come last, since they may give the next order.
    this.#correct(own.teleported, () => this.#predictor.correct(own, takenOver));
    if (dropped) this.#channel.emit("abandon", dropped);
  }

  /** A clock that was far off jumps, and the prediction with it. */
  onPong(pong: Pong): void {
    this.#correct(false, () => this.#clock.receive(pong, this.#channel.nowMs()));
  }

  onWallsChanged(): void {
    this.#correct(false, () => this.#predictor.wallsChanged());
  }

  #correct(teleported: boolean, change: () => void): void {
    const { from, to } = this.#smoothly(change);
    if (teleported) this.#blend.clear();
    const units = distance(from, to);
    if (units > NOTICEABLE_UNITS) this.#channel.emit("correction", { from, to, distance: units, teleported });
  }

  /** Makes a change to the prediction without a jump in what is drawn. */
  #smoothly(change: () => void): { from: Point; to: Point } {
    const nowMs = this.#channel.nowMs();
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
