import type { GameMap, Portal } from "../../shared/map/game-map.js";
import { Ground } from "../../shared/map/ground.js";
import { type Point, samePlace } from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import { type Motion, standpoint } from "../../shared/movement/motion.js";
import { crossesWall, indexAfter, lastWaypoint, type Waypoint } from "../../shared/movement/track.js";
import { REQUEST_KINDS } from "../../shared/simulation/requests.js";
import { TICK_HZ } from "../../shared/time/ticks.js";
import { type FindCompanion, GameMoves, REPLAN_TICKS } from "./game-moves.js";
import {
  ATTEMPTS,
  type Outset,
  obstaclesFrom,
  randomClick,
  randomRoute,
  type WalkRequest,
} from "./wandering.js";

export const GAITS = ["mixed", "clicks", "routes", "game"] as const;
export type Gait = (typeof GAITS)[number];

/** A request goes out this long before the move that it follows ends, so that the bot never waits for it. */
const LEAD_TICKS = 2;
/** A route lasts as long as nine clicks, so 0.1 splits a bot's time about evenly. */
const ROUTE_SHARES: Record<Gait, number> = { mixed: 0.1, clicks: 0, routes: 1, game: 0.02 };

/** Decides where one bot goes next. It runs the room's own admission, and so asks only for what is allowed. */
export class Walker {
  /** When to call `next`. */
  dueTick = 0;
  readonly #routeShare: number;
  readonly #gameMoves: GameMoves | undefined;
  readonly #random: Random;
  #portals: readonly Portal[];
  #ground: Ground;
  #motion: Motion;
  #hasWalked = false;

  constructor(
    { grid, terrain, portals }: Pick<GameMap, "grid" | "terrain" | "portals">,
    gait: Gait,
    random: Random,
    motion: Motion,
    findCompanion: FindCompanion = () => undefined,
  ) {
    this.#portals = portals;
    this.#ground = new Ground(grid, terrain);
    this.#routeShare = ROUTE_SHARES[gait];
    this.#gameMoves = gait === "game" ? new GameMoves(findCompanion) : undefined;
    this.#random = random;
    this.#motion = motion;
  }

  /** Where its present move ends. */
  get destination(): Point {
    return lastWaypoint(this.#motion.track);
  }

  /** Takes on what the room says of it. */
  correct(motion: Motion, ground: Ground, portals: readonly Portal[]): void {
    this.#ground = ground;
    this.#portals = portals;
    this.#take(motion);
  }

  /** Undefined for a tick before its track begins. */
  positionAt(tick: number): Point | undefined {
    return tick < this.#motion.track[0].tick ? undefined : standpoint(this.#ground, this.#motion, tick);
  }

  movingAt(tick: number): boolean {
    const { track } = this.#motion;
    const next = indexAfter(track, tick);
    return next > 0 && next < track.length && !samePlace(track[next - 1], track[next]);
  }

  /** The request that continues its walk, sent to reach the room at `tick`. None if it cannot move. */
  next(tick: number): WalkRequest | undefined {
    const [ground, motion, random] = [this.#ground, this.#motion, this.#random];
    const now = standpoint(ground, motion, Math.max(Math.floor(tick), motion.track[0].tick));
    // A follower changes its mind on the way; anyone else finishes the move first.
    const freeTick = this.#gameMoves?.following ? 0 : Math.ceil(lastWaypoint(motion.track).tick);
    const start = standpoint(ground, motion, Math.max(freeTick, now.tick + LEAD_TICKS));
    const outset = { ground, motion, start, obstacles: obstaclesFrom(ground, this.#portals, start), random };
    this.dueTick = tick + TICK_HZ / 4;
    if (motion.rooted || motion.speed === 0) return undefined;

    const gameMove = this.#gameMoves?.choose(outset);
    const admitted = this.#admit(gameMove, now, outset);
    if (!this.#gameMoves?.following) return admitted ? gameMove : this.#wander(now, outset);
    this.dueTick = tick + REPLAN_TICKS;
    return admitted ? gameMove : undefined;
  }

  #wander(now: Waypoint, outset: Outset): WalkRequest | undefined {
    const byRoute = !outset.ground.steps && this.#routeShare > 0 && this.#random() < this.#routeShare;
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      // The first route is of any length, or bots that start together would claim together ever after.
      const request = byRoute ? randomRoute(outset, !this.#hasWalked) : randomClick(outset, attempt);
      if (this.#admit(request, now, outset)) return request;
    }
    return undefined;
  }

  /** Takes on the request's motion, if the room will accept it and it keeps off the portals. */
  #admit(
    request: WalkRequest | undefined,
    now: Waypoint,
    { ground, motion, start, obstacles }: Outset,
  ): boolean {
    if (!request) return false;
    const { admission } = REQUEST_KINDS[request.type].judge(
      { ground, motion, now, timed: true },
      request.payload,
    );
    if (!admission.ok) return false;
    const added = admission.motion.track.filter(({ tick }) => tick >= start.tick);
    if (obstacles !== ground && crossesWall(obstacles, added)) return false;
    this.#take(admission.motion);
    this.#hasWalked = true;
    return true;
  }

  #take(motion: Motion): void {
    this.#motion = motion;
    // The random part spreads requests over the tick, as players' are.
    this.dueTick = Math.ceil(lastWaypoint(motion.track).tick) - LEAD_TICKS - this.#random();
  }
}
