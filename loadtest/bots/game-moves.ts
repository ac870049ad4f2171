import { distance, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import { gaitOf } from "../../shared/movement/motion.js";
import { MAX_ROUTE_CORNERS } from "../../shared/movement/route-rule.js";
import { planWalk } from "../../shared/pathfinding/plan-walk.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeDash, encodePace } from "../../shared/protocol/timed-requests.js";
import { TICK_HZ } from "../../shared/time/ticks.js";
import { type Outset, routeClaim, somewhere, type WalkRequest } from "./wandering.js";

/** Of the moments at which a bot chooses, which come about twice a second. */
const PACE_SHARE = 0.06;
const DASH_SHARE = 0.06;
const FOLLOW_SHARE = 0.02;
/** Where the game allows no sprint, a bot changes between a full and a half tilt of the stick. */
const SLOW_PACE = 0.5;
const FOLLOW_TICKS = 5 * TICK_HZ;
/** As often as the shipped client's `follow` plans again. */
export const REPLAN_TICKS = 4;
export const SIGHT_UNITS = 16 * GRID_SIZE;
const RANGE_UNITS = 2 * GRID_SIZE;
const MAX_EXPANSIONS = 500;

/** Another bot, as far as following it goes. */
export interface Companion {
  positionAt(tick: number): Point | undefined;
}

export type FindCompanion = (near: Point) => Companion | undefined;

/** What a player does besides wandering: changes of pace, dashes, and following another for a while. */
export class GameMoves {
  readonly #findCompanion: FindCompanion;
  #following: { readonly target: Companion; readonly untilTick: number } | undefined;

  constructor(findCompanion: FindCompanion) {
    this.#findCompanion = findCompanion;
  }

  get following(): boolean {
    return this.#following !== undefined;
  }

  /** None if it would rather wander, or waits beside whom it follows. */
  choose(outset: Outset): WalkRequest | undefined {
    if (this.#following) return this.#chase(outset, this.#following.target, this.#following.untilTick);
    const { ground, motion, start, random } = outset;
    const choice = random();
    if (choice < PACE_SHARE) {
      const { maxPace = 1 } = motion;
      const slow = maxPace > 1 ? 1 : SLOW_PACE * maxPace;
      const pace = gaitOf(ground, motion).pace === maxPace ? slow : maxPace;
      return { type: MessageType.Pace, payload: encodePace({ startTick: start.tick, pace }) };
    }
    if (choice < PACE_SHARE + DASH_SHARE) {
      const direction = somewhere({ x: 0, y: 0 }, 1, random);
      return { type: MessageType.Dash, payload: encodeDash({ startTick: start.tick, direction }) };
    }
    const target = choice < PACE_SHARE + DASH_SHARE + FOLLOW_SHARE && this.#findCompanion(start);
    if (target) this.#following = { target, untilTick: start.tick + FOLLOW_TICKS };
    return target ? this.choose(outset) : undefined;
  }

  #chase({ ground, start }: Outset, target: Companion, untilTick: number): WalkRequest | undefined {
    const goal = target.positionAt(start.tick);
    if (!goal || start.tick >= untilTick || distance(start, goal) > SIGHT_UNITS) {
      this.#following = undefined;
      return undefined;
    }
    if (distance(start, goal) <= RANGE_UNITS) return undefined;
    const walk = planWalk(ground, start, goal, { maxExpansions: MAX_EXPANSIONS });
    if (!walk.ok || walk.corners.length === 0) return undefined;
    return routeClaim(start, walk.corners.slice(0, MAX_ROUTE_CORNERS));
  }
}
