import { GRID_SIZE, length, type Point } from "../../shared/math/geometry.js";
import { outsetAt } from "../../shared/movement/stepping.js";
import { lastWaypoint } from "../../shared/movement/track.js";
import { TICK_SECONDS } from "../../shared/time/ticks.js";
import { WORK } from "./budget.js";
import type { Follower, Pack } from "./follower.js";
import { Moves, Reach } from "./moves.js";
import type { Planning } from "./planning.js";
import { Surroundings } from "./surroundings.js";

/** Followers aim for where the target will be after this long, so that one leg lasts about as long. */
export const LOOKAHEAD_TICKS = 24;
/** The next round comes this long before the routes end, so that a short wait for the budget stops nobody. */
export const MARGIN_TICKS = 3;
/** A place that is this much too far to get to in time will do. */
export const REACH_SLACK_UNITS = 2;
/** On the way, bodies may brush each other. */
const PASSING_GAP_RADII = 1.25;
const MAX_SURROUNDINGS = 32;

/** What one round of a pack aims for: the anchor, which is where the target will be at `anchorTick`. */
export class Aim {
  readonly planning: Planning;
  readonly pack: Pack;
  readonly anchor: Point;
  readonly anchorTick: number;
  /** Whether the target goes on beyond the anchor, so that another round follows. */
  readonly goesOn: boolean;
  readonly moves = new Moves();
  /** How far the target has to go to the anchor. */
  readonly #travelUnits: number;
  #surroundings: Surroundings[] = [];

  constructor(planning: Planning, pack: Pack, anchorTick: number) {
    const { ground, motion, mover } = pack.target.body;
    const { x, y } = outsetAt(ground, motion, anchorTick);
    this.planning = planning;
    this.pack = pack;
    this.anchor = { x, y };
    this.anchorTick = anchorTick;
    this.goesOn = anchorTick > this.tick && lastWaypoint(motion.track).tick > anchorTick;
    this.#travelUnits = length(x - mover.rawX, y - mover.rawY);
    planning.budget.spend(WORK.setUp);
  }

  /** The present one, which moves on if the round has to pause. */
  get tick(): number {
    return this.planning.simulation.tick;
  }

  /** Whether it moves along with its pack. One that stood still would have the others walk through it. */
  marches({ takesRoom, range }: Follower): boolean {
    return takesRoom && this.pack.members.length > 1 && this.#travelUnits > Math.max(range / 2, GRID_SIZE);
  }

  /** How far it gets before the next round's routes take over. */
  reachOf({ body: { ground, motion, mover } }: Follower): number {
    const factor = ground.factorAt(Math.floor(mover.rawX / GRID_SIZE), Math.floor(mover.rawY / GRID_SIZE));
    const ticks = Math.max(this.anchorTick - this.tick, LOOKAHEAD_TICKS);
    return motion.speed * factor * TICK_SECONDS * ticks;
  }

  reachFrom(follower: Follower, here: Point): Reach {
    const units = this.goesOn ? this.reachOf(follower) + REACH_SLACK_UNITS : Infinity;
    const gapUnits = PASSING_GAP_RADII * follower.body.ground.radius;
    return new Reach(this.planning.budget, this.moves, here, units, gapUnits);
  }

  /** From the target to the follower, now. */
  offsetOf({ mover }: Follower): Point {
    const target = this.pack.targetMover;
    return { x: mover.rawX - target.rawX, y: mover.rawY - target.rawY };
  }

  /** How far the anchor is from the one for which the follower's place was chosen. */
  driftOf({ anchorX, anchorY }: Follower): number {
    return length(this.anchor.x - anchorX, this.anchor.y - anchorY);
  }

  surroundingsOf(follower: Follower): Surroundings {
    const navigator = this.planning.navigatorFor(follower.body.ground);
    const region = navigator.graph.hasRegions ? navigator.regionOf(follower.body.mover.pos) : undefined;
    const all = this.#surroundings;
    for (let index = all.length - 1; index >= 0; index--)
      if (all[index].suits(follower, region)) return all[index];
    const around = new Surroundings(this.planning, navigator, this.pack, this.anchor, follower, region);
    this.planning.budget.spend(WORK.setUp);
    // The first push would make room for 17, and one is the rule.
    if (all.length === 0) this.#surroundings = [around];
    // A pack whose members all differ would otherwise take quadratic time.
    else if (all.push(around) > MAX_SURROUNDINGS) all.shift();
    return around;
  }
}
