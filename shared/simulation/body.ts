import type { Grid } from "../map/grid.js";
import { distance, type Point, samePlace } from "../math/geometry.js";
import { type Motion, standpoint } from "../movement/admission.js";
import type { Leg } from "../movement/leg.js";
import { Mover } from "../movement/mover.js";
import { indexAfter, type Waypoint, waypointAt } from "../movement/track.js";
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
  readonly #grid: Grid;

  constructor({ id, key, name, playerId }: BodyIdentity, grid: Grid, motion: Motion) {
    const [start] = motion.track;
    this.id = id;
    this.key = key;
    this.name = name;
    this.playerId = playerId;
    this.mover = new Mover(start, motion.speed, grid);
    this.motion = motion;
    const { x, y, tick } = start;
    this.leg = { fromX: x, fromY: y, toX: x, toY: y, startTick: tick, endTick: tick };
    this.#grid = grid;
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
    const here = standpoint(this.#grid, this.motion, tick);
    const next: Waypoint | undefined = this.motion.track[indexAfter(this.motion.track, tick)];
    if (next && !samePlace(here, next)) {
      this.mover.glide(here, next, distance(here, next) / ((next.tick - tick) * TICK_SECONDS));
      this.#setLeg(here, next);
      return true;
    }
    this.mover.glide(here, here, 0);
    if (this.#legEndedAt(here, tick)) return false;
    this.#setLeg(here, here);
    return true;
  }

  #legEndedAt(point: Point, tick: number): boolean {
    return this.leg.endTick <= tick && this.leg.toX === point.x && this.leg.toY === point.y;
  }

  #setLeg(from: Waypoint, to: Waypoint): void {
    const { leg } = this;
    leg.fromX = from.x;
    leg.fromY = from.y;
    leg.toX = to.x;
    leg.toY = to.y;
    leg.startTick = from.tick;
    leg.endTick = to.tick;
  }
}
