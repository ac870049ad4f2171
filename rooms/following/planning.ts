import type { Portal } from "../../shared/map/game-map.js";
import type { Ground } from "../../shared/map/ground.js";
import type { Point } from "../../shared/math/geometry.js";
import { type Random, seededRandom } from "../../shared/math/random.js";
import { lastWaypoint } from "../../shared/movement/track.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { type PlanningBudget, WORK } from "./budget.js";
import { type Follower, takesRoom, type Walker } from "./follower.js";
import { Navigator } from "./navigator.js";
import { Reservations } from "./reservations.js";
import { widenCorners } from "./widen-corners.js";

/** The width over which a pack takes a corner, for the square root of its size. */
const SPREAD_UNITS = 3;
const MAX_SPREAD_UNITS = 48;

/** Sends a follower some way along a route that it cannot walk as it is. */
type FollowGuide = (planning: Planning, follower: Follower, from: Point, corners: readonly Point[]) => void;

/** What the parts of one room's planner share. */
export class Planning {
  readonly simulation: Simulation;
  readonly portals: readonly Portal[];
  readonly budget: PlanningBudget;
  readonly reservations: Reservations;
  /** Seeded, so that a game's tests see the same chase on every run. */
  readonly random: Random = seededRandom(1);
  /** Those who wait for a long search, first come first served. */
  readonly longSearches = new Set<Follower>();
  cellsOpenedAtTick = Number.NEGATIVE_INFINITY;
  readonly #navigators = new WeakMap<Ground, Navigator>();
  readonly #followGuide: FollowGuide;

  constructor(
    simulation: Simulation,
    portals: readonly Portal[],
    budget: PlanningBudget,
    followGuide: FollowGuide,
  ) {
    this.#followGuide = followGuide;
    this.simulation = simulation;
    this.portals = portals;
    this.budget = budget;
    this.reservations = new Reservations(budget);
  }

  navigatorFor(ground: Ground): Navigator {
    let navigator = this.#navigators.get(ground);
    if (!navigator) {
      navigator = new Navigator(ground, this.budget);
      this.#navigators.set(ground, navigator);
    }
    return navigator;
  }

  /** Reserves the end of its route for someone whom the planner does not move. */
  reserveDestination(walker: Walker): void {
    const { id, ground, motion } = walker.body;
    const { x, y } = lastWaypoint(motion.track);
    if (takesRoom(walker)) this.reservations.reserve(id, x, y, ground.radius);
    else this.reservations.release(id);
  }

  /** Sends a follower along corners that begin at `from`, which its `startAt` gave. */
  send(follower: Follower, navigator: Navigator, from: Point, found: Point[], endTick?: number): void {
    const { steps, sides } = navigator.ground;
    const corners =
      follower.isPlayer && found.length > 0 ? navigator.goRound(from, found, this.portals) : found;
    const isStopped =
      sides && corners.some((corner, index) => sides.stop(corners[index - 1] ?? from, corner));
    if (steps || isStopped) this.#followGuide(this, follower, from, corners);
    else this.give(follower, corners, endTick);
  }

  /** The same, for corners that can be walked as they are. */
  give(follower: Follower, corners: Point[], endTick?: number): void {
    const { walker, body, pack } = follower;
    const { tick } = this.simulation;
    const startTick = walker.isPlayer ? tick + walker.noticeTicks : undefined;
    walker.takeRoute({ op: "route", id: body.id, corners, startTick, endTick });
    follower.routedAtTick = tick;
    pack.noteMembersTrack(body.motion.track);
    this.longSearches.delete(follower);
    pack.watchUntil(lastWaypoint(body.motion.track).tick);
    this.budget.spend(WORK.route + corners.length * WORK.smoothing);
  }

  /** Shortest routes all touch the same corners, which would make a queue of a pack. */
  spreadOut(follower: Follower, navigator: Navigator, from: Point, corners: Point[]): Point[] {
    const others = follower.pack.members.length - 1;
    if (others === 0 || follower.isPlayer) return corners;
    const widthUnits = Math.min(SPREAD_UNITS * Math.sqrt(others), MAX_SPREAD_UNITS);
    return widenCorners(navigator, from, corners, widthUnits, follower.bias);
  }
}
