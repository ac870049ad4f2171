import { type Point, unitVector } from "../../shared/math/geometry.js";
import { checkFace, type FaceOptions, type Turn } from "../../shared/movement/facing.js";
import { showFacing } from "../replication/shown-legs.js";
import { ActorSight } from "./actor-sight.js";

/** The part of an Actor that says where it looks. */
export abstract class ActorFacing extends ActorSight {
  #turnedByClientAtTick = -1;

  get facing(): Point {
    return this.body.facing;
  }

  face(direction: Point | undefined, options: FaceOptions = {}): void {
    checkFace(direction, options);
    const unit = direction && unitVector(direction);
    // The zero vector, as towards someone on the same spot, is no direction to turn to.
    if (!this.present || (direction && !unit)) return;
    const turn = unit && { direction: unit, hold: options.hold ?? false };
    this.#turnTo(turn);
    this.turnedByGame(turn);
  }

  turnByClient(turn: Turn | undefined, tick: number): void {
    this.#turnedByClientAtTick = turn ? tick : -1;
    this.#turnTo(turn);
  }

  /** Requests wait for their tick and a Face does not, so one of the same tick may have been sent after the request. */
  protected walksByRequest(tick: number): void {
    if (this.#turnedByClientAtTick !== tick) this.body.expectWalk();
  }

  protected abstract turnedByGame(turn: Turn | undefined): void;

  #turnTo(turn: Turn | undefined): void {
    this.body.turnTo(turn);
    showFacing(this.replica);
  }
}
