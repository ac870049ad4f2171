import { BLOCK_CELLS } from "../../shared/map/grid.js";
import { distance, type Point, samePlace } from "../../shared/math/geometry.js";
import { lastWaypoint } from "../../shared/movement/track.js";
import { AreaSearch, type AreaVerdict, type Signposts } from "../../shared/pathfinding/area-search.js";
import type { CellRectangle } from "../../shared/pathfinding/avoid.js";
import { Frontier } from "../../shared/pathfinding/frontier.js";
import { nearestNode, nodePoint } from "../../shared/pathfinding/lattice.js";
import { type Area, nodeIn } from "../../shared/pathfinding/region-graph.js";
import { Aim, LOOKAHEAD_TICKS } from "./aim.js";
import { type Job, WORK } from "./budget.js";
import type { Follower } from "./follower.js";
import { MAX_ROUTE_UNITS, type Navigator } from "./navigator.js";
import type { Planning } from "./planning.js";
import { planRound } from "./round.js";

const DIRECT_EXPANSIONS = 2_000;
/** How many areas ahead a piece of a long route ends. */
const AREAS_PER_PIECE = 3;
/** Enough for the few blocks inside a fence. */
const FENCED_EXPANSIONS = 20_000;
const MAX_GOALS = 256;

/**
 * Serves the followers whose way is long or in doubt, one at a time. A search over areas says whether there is a
 * way. If the best one is too much work to find at once, the follower gets the first piece of that way.
 */
export class LongSearches {
  readonly #planning: Planning;
  readonly #frontier = new Frontier();
  /** By the goal's area. They hold until cells change. */
  readonly #signposts = new Map<Area, Signposts>();
  #signpostsRevision = -1;
  #job: Job | undefined;

  constructor(planning: Planning) {
    this.#planning = planning;
  }

  /** Works until the budget is exhausted or nobody waits. */
  run(): void {
    const { budget, longSearches } = this.#planning;
    while (!budget.exhausted && (this.#job || longSearches.size > 0)) {
      this.#job ??= this.#serveAll();
      if (this.#job.next().done) this.#job = undefined;
    }
  }

  *#serveAll(): Job {
    const { budget, longSearches } = this.#planning;
    for (const follower of longSearches) {
      yield* this.#serve(follower);
      if (budget.exhausted) yield;
    }
  }

  *#serve(follower: Follower): Job {
    const planning = this.#planning;
    const { simulation, longSearches } = planning;
    const { pack, body } = follower;
    const navigator = planning.navigatorFor(body.ground);
    const waits = (): boolean =>
      longSearches.has(follower) &&
      follower.canWalkAt(simulation.tick) &&
      body.ground === navigator.ground &&
      navigator.ready;

    const goal = follower.place;
    const signposts =
      goal && waits() && navigator.fits(goal) ? this.#signpostsTo(navigator, goal) : undefined;
    const verdict =
      goal &&
      signposts &&
      (yield* this.#findWay(navigator, follower.startAt(simulation.tick), goal, signposts));
    const stillWaits = waits();
    if (!longSearches.delete(follower)) return;
    if (stillWaits && verdict === "apart") {
      // At once, since a door may void the new label before the pack's next round.
      yield* planRound(new Aim(planning, pack, simulation.tick), [follower]);
      return;
    }
    const from = follower.startAt(simulation.tick);
    const corners =
      goal &&
      signposts &&
      stillWaits &&
      verdict === "joined" &&
      this.#route(navigator, from, goal, signposts);
    if (!corners) {
      pack.wakeBy(simulation.tick);
      return;
    }
    planning.send(follower, navigator, from, planning.spreadOut(follower, navigator, from, corners));
    const end = lastWaypoint(body.motion.track);
    if (!follower.place || !samePlace(end, follower.place)) pack.wakeBy(end.tick - 2 * LOOKAHEAD_TICKS);
  }

  *#findWay(navigator: Navigator, from: Point, to: Point, signposts: Signposts): Job<AreaVerdict> {
    const { budget } = this.#planning;
    if (navigator.regionOf(from) !== navigator.regionOf(to)) return "apart";
    const { graph, ground } = navigator;
    let counted = graph.expansions;
    const search = new AreaSearch(
      graph,
      this.#frontier,
      nearestNode(ground, from),
      nearestNode(ground, to),
      signposts,
    );
    budget.spend(WORK.setUp);
    for (;;) {
      const verdict = search.step();
      budget.spend((graph.expansions - counted) * WORK.expansion);
      counted = graph.expansions;
      if (verdict) return verdict;
      if (!budget.exhausted) continue;
      yield;
      graph.update();
    }
  }

  #route(navigator: Navigator, from: Point, goal: Point, signposts: Signposts): Point[] | undefined {
    if (!navigator.fits(goal)) return undefined;
    const direct = distance(from, goal) <= MAX_ROUTE_UNITS && navigator.search(from, goal, DIRECT_EXPANSIONS);
    if (direct) return direct;

    const { graph, ground } = navigator;
    const [start, end] = [nearestNode(ground, from), nearestNode(ground, goal)];
    const areas = [graph.areaAt(start.x, start.y)];
    for (
      let next = signposts.get(areas[0]);
      next && areas.length <= AREAS_PER_PIECE;
      next = signposts.get(next)
    )
      areas.push(next);
    const last = areas[areas.length - 1];
    const isWhole = last === graph.areaAt(end.x, end.y);
    if (!isWhole && areas.length === 1) return undefined;
    const to = isWhole ? goal : nodePoint(ground, nodeIn(last));
    return navigator.fits(to) ? navigator.search(from, to, FENCED_EXPANSIONS, fenceRound(areas)) : undefined;
  }

  #signpostsTo({ graph, ground }: Navigator, goal: Point): Signposts {
    const all = this.#signposts;
    if (this.#signpostsRevision !== ground.grid.revision || all.size > MAX_GOALS) all.clear();
    this.#signpostsRevision = ground.grid.revision;
    const { x, y } = nearestNode(ground, goal);
    const area = graph.areaAt(x, y);
    const signposts = all.get(area) ?? new Map();
    all.set(area, signposts);
    return signposts;
  }
}

/** Four lines of nodes that enclose the areas' blocks, and a node more for a walker who stands between nodes. */
function fenceRound(areas: readonly Area[]): CellRectangle[] {
  const x = Math.min(...areas.map(({ left }) => left)) - 2;
  const y = Math.min(...areas.map(({ top }) => top)) - 2;
  const width = Math.max(...areas.map(({ left }) => left)) + BLOCK_CELLS + 2 - x;
  const height = Math.max(...areas.map(({ top }) => top)) + BLOCK_CELLS + 2 - y;
  return [
    { x, y, width, height: 1 },
    { x, y: y + height - 1, width, height: 1 },
    { x, y, width: 1, height },
    { x: x + width - 1, y, width: 1, height },
  ];
}
