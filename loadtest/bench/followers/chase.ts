import type { Zone } from "../../../rooms/zone/zone.js";
import type { ZoneActor } from "../../../rooms/zone/zone-actor.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import type { Ground } from "../../../shared/map/ground.js";
import { canWalk, pointBlocked } from "../../../shared/map/line.js";
import { DEFAULT_PROFILE } from "../../../shared/map/profile.js";
import { cellCenter, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { type Random, seededRandom } from "../../../shared/math/random.js";
import { allowanceCap, lastWaypoint } from "../../../shared/movement/track.js";
import type { Simulation } from "../../../shared/simulation/simulation.js";

export const SPEED = 32;
export const RADIUS = 3;
export const FOLLOWERS_PER_TARGET = 10;
const PROFILE = { ...DEFAULT_PROFILE, radius: RADIUS };
const WANDER_UNITS = 24 * GRID_SIZE;
const START_UNITS = 8 * GRID_SIZE;

export interface ChaseOptions {
  readonly followers: number;
  readonly range: number;
  readonly targetSpeed: number;
  readonly warmUpTicks: number;
  readonly ticks: number;
}

/** One way to move the followers. */
export interface Chasers {
  /** Everything that is timed. */
  tick(): void;
  positions(): Point[];
  /** How many legs they have been given so far, if they move by legs. */
  readonly legCount?: number;
}

export function addNpc(zone: Zone, at: Point, speed = SPEED): ZoneActor {
  const key = `npc:${zone.actors.size}`;
  return zone.add({
    key,
    name: "",
    isPlayer: false,
    at,
    speed,
    allowance: allowanceCap(speed),
    profile: PROFILE,
  });
}

/** The targets and the followers' starting points, which are the same for both sides. */
export class Chase {
  readonly targets: ZoneActor[];
  /** Follower n goes after target n modulo their number. */
  readonly starts: Point[];
  wandering = true;
  readonly #random: Random = seededRandom(13);
  readonly #ground: Ground;
  readonly #simulation: Simulation;
  readonly #arrivalTicks: number[] = [];

  constructor(zone: Zone, { grid }: GameMap, { followers, targetSpeed }: ChaseOptions) {
    const random = this.#random;
    this.#simulation = zone.simulation;
    this.#ground = zone.simulation.grounds.for(PROFILE);
    this.targets = Array.from({ length: Math.ceil(followers / FOLLOWERS_PER_TARGET) }, () => {
      for (;;) {
        const at = cellCenter(Math.floor(random() * grid.width), Math.floor(random() * grid.height));
        if (!pointBlocked(this.#ground, at)) return addNpc(zone, at, targetSpeed);
      }
    });
    this.starts = Array.from({ length: followers }, (_, index) => {
      const { position } = this.targetOf(index);
      return this.#pointNear(position, START_UNITS, (point) => canWalk(this.#ground, position, point));
    });
  }

  targetOf(follower: number): ZoneActor {
    return this.targets[follower % this.targets.length];
  }

  /** A target that has arrived sets off again at once. */
  wander(): void {
    const { tick } = this.#simulation;
    for (let index = 0; this.wandering && index < this.targets.length; index++) {
      if (this.#arrivalTicks[index] > tick) continue;
      const target = this.targets[index];
      target.walkTo(
        this.#pointNear(target.position, WANDER_UNITS, (point) => !pointBlocked(this.#ground, point)),
      );
      this.#arrivalTicks[index] = lastWaypoint(target.body.motion.track).tick;
    }
  }

  #pointNear({ x, y }: Point, units: number, accepts: (point: Point) => boolean): Point {
    for (;;) {
      const point = { x: x + (2 * this.#random() - 1) * units, y: y + (2 * this.#random() - 1) * units };
      if (accepts(point)) return point;
    }
  }
}
