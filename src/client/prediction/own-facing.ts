import { type Point, samePlace } from "../../../shared/math/geometry.js";
import { facingOf, sameTurn, type Turn } from "../../../shared/movement/facing.js";
import { encodeFace } from "../../../shared/protocol/face.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";

/** For this long a Face that was sent may still cross one of the room's. */
const CROSSING_TICKS = TICK_HZ;

/** Where the player has turned to look, and what the room has been told of it. */
export class OwnFacing {
  #turn: Turn | undefined;
  /** A turn that is not held ends with the next walk, but shows until then. */
  #isReleased = false;
  #told: Turn | undefined;
  #toldAtTick = Number.NEGATIVE_INFINITY;

  get turn(): Turn | undefined {
    return this.#turn;
  }

  facing(heading: Point, isWalking: boolean): Point {
    return facingOf(this.#turn, heading, isWalking);
  }

  turnTo(turn: Turn): void {
    this.#turn = turn;
    this.#isReleased = false;
  }

  release(isWalking: boolean): void {
    this.#turn = this.#turn && !isWalking ? { ...this.#turn, hold: false } : undefined;
    this.#isReleased = true;
  }

  /** A key is held against something. */
  bumped(direction: Point, heading: Point): void {
    const turn = this.#turn;
    if (!turn?.hold && !samePlace(turn?.direction ?? heading, direction))
      this.turnTo({ direction, hold: false });
  }

  walked(): void {
    if (!this.#turn?.hold) this.#turn = undefined;
  }

  /** The room keeps the facing through a push by itself, so it needs no telling. */
  pushed(direction: Point): void {
    if (this.#turn?.hold) return;
    this.turnTo({ direction, hold: false });
    this.#told = this.#turn;
  }

  /** The game has turned the player. */
  takeFromRoom(turn: Turn | undefined, isWalking: boolean, tick: number): void {
    if (turn) this.turnTo(turn);
    else this.release(isWalking);
    if (tick - this.#toldAtTick > CROSSING_TICKS) this.#told = turn;
  }

  hasNews(): boolean {
    return !sameTurn(this.#isReleased ? undefined : this.#turn, this.#told);
  }

  ticksSinceTold(tick: number): number {
    return Math.abs(tick - this.#toldAtTick);
  }

  /** The payload of a Face. */
  tell(tick: number): Uint8Array {
    this.#told = this.#isReleased ? undefined : this.#turn;
    this.#toldAtTick = tick;
    return encodeFace(this.#told);
  }
}
