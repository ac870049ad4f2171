import type { Ground } from "../map/ground.js";
import type { MovementProfile } from "../map/profile.js";
import { along, type Cell, cellOf, directionOf, distance, type Point, samePlace } from "../math/geometry.js";
import { facingOf, type Turn } from "../movement/facing.js";
import type { Leg } from "../movement/leg.js";
import { type Motion, pushAt, standpoint } from "../movement/motion.js";
import { Mover } from "../movement/mover.js";
import { indexAfter, STANDING_UNITS, type Waypoint, waypointAt } from "../movement/track.js";
import { FIRST_HEADING } from "../protocol/entity.js";
import { TICK_SECONDS } from "../time/ticks.js";

export interface BodyIdentity {
  readonly id: number;
  readonly key: string;
  readonly name: string;
  readonly playerId?: string;
}

/** An entity in a simulation: its track, and the mover that walks the track's current leg. */
export class Body implements BodyIdentity {
  readonly id: number;
  readonly key: string;
  readonly name: string;
  readonly playerId: string | undefined;
  readonly mover: Mover;
  motion: Motion;
  /** Changed in place: a new object for every leg would live just long enough to burden the collector. */
  readonly leg: { -readonly [Field in keyof Leg]: number };
  profile: MovementProfile;
  ground: Ground;
  /** Whether it holds cells. */
  solid = false;
  /** False while it only finishes a step of a route that was given up, whose end is no arrival. */
  arrives = true;
  /** The heading of the latest leg that had a length, while the present one has none. */
  #restingHeading = FIRST_HEADING;
  /** It changes where nobody goes, so recordings do not have it. */
  turn: Turn | undefined = undefined;
  /** Whether the present leg is a push's. */
  isPushed = false;
  /** Whether a walk has been ordered since the turn. A turn during a walk shows when that has ended. */
  #expectsWalk = false;

  constructor(
    { id, key, name, playerId }: BodyIdentity,
    profile: MovementProfile,
    ground: Ground,
    motion: Motion,
  ) {
    const [start] = motion.track;
    this.id = id;
    this.key = key;
    this.name = name;
    this.playerId = playerId;
    this.mover = new Mover(start, motion.speed, ground);
    this.motion = motion;
    const { x, y, tick } = start;
    this.leg = { fromX: x, fromY: y, toX: x, toY: y, startTick: tick, endTick: tick };
    this.profile = profile;
    this.ground = ground;
  }

  /** The unit vector of its latest motion. */
  get heading(): Point {
    const { fromX, fromY, toX, toY } = this.leg;
    const [from, to] = [
      { x: fromX, y: fromY },
      { x: toX, y: toY },
    ];
    return distance(from, to) > STANDING_UNITS ? directionOf(from, to) : this.#restingHeading;
  }

  /** A diagonal step passes through a corner, which by itself would count as in a cell beside the way. */
  get cell(): Cell {
    const { pos } = this.mover;
    return cellOf(this.ground.steps === 8 ? along(pos, this.heading, STANDING_UNITS) : pos);
  }

  get facing(): Point {
    return facingOf(this.turn, this.heading, this.#isWalking);
  }

  get #isWalking(): boolean {
    return this.mover.moving && !this.isPushed;
  }

  /** Without a turn, it looks where it does until its walking says otherwise. */
  turnTo(turn: Turn | undefined): void {
    this.turn = turn ?? (this.turn && { ...this.turn, hold: false });
    this.#expectsWalk = false;
    if (!turn) this.expectWalk();
  }

  expectWalk(): void {
    this.#expectsWalk = true;
    this.#endTurnIfWalking();
  }

  setProfile(profile: MovementProfile, ground: Ground): void {
    this.profile = profile;
    this.ground = ground;
    this.mover.setBlocker(ground);
  }

  /** The authoritative position at the latest finished tick, which `tick` must be. */
  now(tick: number): Waypoint {
    const { x, y } = this.mover.pos;
    return { x, y, tick, allowance: waypointAt(this.motion.track, tick, this.motion.speed).allowance };
  }

  /** The waypoints that it has yet to reach. */
  ahead(tick: number): Waypoint[] {
    return this.motion.track.slice(indexAfter(this.motion.track, tick));
  }

  /** Sets the mover on the leg that the track has at `tick`. Returns whether observers need to hear of it. */
  beginLeg(tick: number): boolean {
    const here = standpoint(this.ground, this.motion, tick);
    const next: Waypoint | undefined = this.motion.track[indexAfter(this.motion.track, tick)];
    if (next && !samePlace(here, next)) {
      const isPushed = pushAt(this.motion, tick) !== undefined;
      if (isPushed) this.turnTo({ direction: this.facing, hold: this.turn?.hold ?? false });
      this.isPushed = isPushed;
      this.mover.glide(here, next, distance(here, next) / ((next.tick - tick) * TICK_SECONDS));
      this.#setLeg(here, next);
      this.#endTurnIfWalking();
      return true;
    }
    this.mover.glide(here, here, 0);
    if (this.#legEndedAt(here, tick)) return false;
    this.#setLeg(here, here);
    return true;
  }

  #endTurnIfWalking(): void {
    if (this.turn && this.#expectsWalk && !this.turn.hold && this.#isWalking) this.turn = undefined;
  }

  #legEndedAt(point: Point, tick: number): boolean {
    return this.leg.endTick <= tick && this.leg.toX === point.x && this.leg.toY === point.y;
  }

  #setLeg(from: Waypoint, to: Waypoint): void {
    const { leg } = this;
    if (distance(from, to) <= STANDING_UNITS) this.#restingHeading = this.heading;
    leg.fromX = from.x;
    leg.fromY = from.y;
    leg.toX = to.x;
    leg.toY = to.y;
    leg.startTick = from.tick;
    leg.endTick = to.tick;
  }
}
