import { dot, type Point, samePlace } from "../../../shared/math/geometry.js";
import { facingOf, sameTurn, type Turn } from "../../../shared/movement/facing.js";
import { lastWaypoint } from "../../../shared/movement/track.js";
import { FIRST_HEADING, unpackTurn } from "../../../shared/protocol/entity.js";
import { encodeFace } from "../../../shared/protocol/face.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import type { Other } from "../interpolation/others.js";
import type { MovePlanner } from "./move-planner.js";
import type { Predictor } from "./predictor.js";

/** For this long a Face that was sent may still cross one of the room's. */
const CROSSING_TICKS = TICK_HZ;
/** After this long a Face no longer leaves room for a move. */
const WAIT_TICKS = 3;
/** Others' screens show all that the player has done once they are this far past it. */
const SETTLING_TICKS = 6;
/** Wider than the rounding of a direction on its way to others. */
const SAME_FACING_COSINE = 0.999;

interface Walker {
  readonly tick: number;
  readonly heading: Point;
  readonly mayRequest: boolean;
}

/** Where the player has turned to look, and what the room has been told of it. */
export class OwnFacing {
  readonly #avatar: Walker;
  readonly #predictor: Predictor;
  readonly #planner: MovePlanner;
  readonly #send: (payload: Uint8Array) => void;
  #turn: Turn | undefined;
  /** A hold that has ended still shows until the next walk. */
  #isReleased = false;
  #told: Turn | undefined;
  #toldAtTick = Number.NEGATIVE_INFINITY;
  #busyAtTick: number | undefined;

  constructor(
    avatar: Walker,
    predictor: Predictor,
    planner: MovePlanner,
    send: (payload: Uint8Array) => void,
  ) {
    this.#avatar = avatar;
    this.#predictor = predictor;
    this.#planner = planner;
    this.#send = send;
  }

  get direction(): Point {
    return facingOf(this.#turn, this.#avatar.heading, this.isWalking);
  }

  get isWalking(): boolean {
    const { dashOrPush, track } = this.#predictor.motion;
    const endTick = lastWaypoint(track).tick;
    // A push is drawn late, so it is told by the track's end and not by the time.
    return endTick > this.#avatar.tick && !(dashOrPush?.kind === "push" && endTick <= dashOrPush.endTick);
  }

  face(turn: Turn | undefined): void {
    this.#turnTo(turn);
    this.tell(1);
  }

  /** A key is held against something. */
  bumped(direction: Point): void {
    const turn = this.#turn;
    if (!turn?.hold && !samePlace(turn?.direction ?? this.#avatar.heading, direction))
      this.#turnTo({ direction, hold: false });
  }

  walked(): void {
    if (!this.#turn?.hold) this.#turn = undefined;
  }

  /** The room keeps the facing through a push by itself, so it needs no telling. */
  pushed(): void {
    if (this.#turn?.hold) return;
    this.#turnTo({ direction: this.direction, hold: false });
    this.#told = this.#turn;
  }

  /** The game has turned the player. */
  takeFromRoom(turn: Turn | undefined): void {
    this.#turnTo(turn);
    this.#busyAtTick = this.#avatar.tick;
    if (this.#avatar.tick - this.#toldAtTick > CROSSING_TICKS) this.#told = turn;
  }

  /** A new entity looks down, unless the game has turned it. */
  continueFrom(previous: OwnFacing, sameEntity: boolean): void {
    const { direction } = previous;
    const isNews = previous.#turn || !(sameEntity || samePlace(direction, FIRST_HEADING));
    if (isNews && !this.#turn) this.#turnTo({ direction, hold: previous.#turn?.hold ?? false });
  }

  /** Sends any news. Moves come first, so it leaves them `spare` requests, and waits as many ticks after the last. */
  tell(spare: number): void {
    const turn = this.#isReleased ? undefined : this.#turn;
    if (sameTurn(turn, this.#told) || !this.#avatar.mayRequest) return;
    const tick = Math.floor(this.#avatar.tick);
    const waitedTicks = Math.abs(tick - this.#toldAtTick);
    if (waitedTicks < spare || !this.#planner.spend(tick, waitedTicks < WAIT_TICKS ? spare : 0)) return;
    this.#told = turn;
    this.#toldAtTick = tick;
    this.#send(encodeFace(turn));
  }

  /**
   * A walk that was refused or a Face that was lost leaves the room with another facing than the screen's.
   * So at rest it is compared with `shown`, the player as others see them at `viewTick`.
   */
  reconcile(shown: Other, viewTick: number): void {
    const { tick } = this.#avatar;
    const isBusy = this.#predictor.hasPending || lastWaypoint(this.#predictor.motion.track).tick > tick;
    if (isBusy || this.#busyAtTick === undefined) this.#busyAtTick = tick;
    if (viewTick < Math.max(this.#busyAtTick, this.#toldAtTick) + SETTLING_TICKS || shown.moving) return;
    if (dot(shown.facing, this.direction) > SAME_FACING_COSINE) return;
    // A turn that only the room has may be the game's, made while there was no connection.
    this.#told = this.#turn ? undefined : unpackTurn(shown.entity.packedTurn);
    this.#turnTo(this.#told ?? this.#turn ?? { direction: this.direction, hold: false });
  }

  #turnTo(turn: Turn | undefined): void {
    this.#isReleased = !turn;
    this.#turn = turn ?? (this.#turn && !this.isWalking ? { ...this.#turn, hold: false } : undefined);
  }
}
