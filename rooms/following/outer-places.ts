import { GRID_SIZE, length, type Point } from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import { nearestNode, nodePoint } from "../../shared/pathfinding/lattice.js";
import { FIRST_DIAGONAL, STEP_X, STEP_Y } from "../../shared/pathfinding/moves.js";
import { type Job, type PlanningBudget, WORK } from "./budget.js";
import type { Navigator } from "./navigator.js";

/** Whole numbers near 1 and √2, so that a list for each distance can serve as the queue. */
const STRAIGHT_STEPS = 5;
const DIAGONAL_STEPS = 7;
const UNITS_PER_STEP = GRID_SIZE / STRAIGHT_STEPS;
/** Random points are tried, so that a crowd stands in no rows. Beside a wall, the last try is the node itself. */
const TRIES_PER_NODE = 5;
/** What a unit of the way to a place weighs, against a unit between it and the middle. */
const OWN_WAY_WEIGHT = 0.45;
/** A follower chooses among the free nodes that are at most this much farther out than the innermost. */
const CHOICE_UNITS = 3 * GRID_SIZE;
const MAX_CHOICES = 400;

interface Spot extends Point {
  /** The walk from the middle. */
  readonly units: number;
  readonly besideWall: boolean;
  triesLeft: number;
}

/** The ground round a point, in the order of the walk from it, as far as a crowd needs it. */
export class OuterPlaces {
  readonly #navigator: Navigator;
  readonly #budget: PlanningBudget;
  readonly #random: Random;
  /** By node, the shortest walk found so far. */
  readonly #steps = new Map<number, number>();
  /** By that walk, the nodes that are still to be expanded. */
  readonly #queue: (number[] | undefined)[] = [];
  #reachedSteps = 0;
  /** The nodes that may still have room, innermost first. */
  readonly #spots: Spot[] = [];

  constructor(navigator: Navigator, budget: PlanningBudget, random: Random, middle: Point) {
    this.#navigator = navigator;
    this.#budget = budget;
    this.#random = random;
    const { x, y } = nearestNode(navigator.ground, middle);
    if (navigator.graph.isFree(x, y)) this.#offer(x, y, 0);
  }

  /** Whether a point is hardly farther out than the innermost room that there is. */
  *isWellPlaced(point: Point): Job<boolean> {
    const { x, y } = nearestNode(this.#navigator.ground, point);
    yield* this.#reachChoices(true);
    const steps = this.#steps.get(keyOf(x, y));
    return (
      steps !== undefined &&
      (this.#spots.length === 0 || steps * UNITS_PER_STEP <= this.#spots[0].units + CHOICE_UNITS)
    );
  }

  /** A point that `isFree` accepts, near the middle and on the side of `from`. There is none if the region is full. */
  *take(from: Point, isFree: (point: Point) => boolean): Job<Point | undefined> {
    const spots = this.#spots;
    for (;;) {
      yield* this.#reachChoices(false);
      if (spots.length === 0) return undefined;
      const index = this.#bestSpotFor(from);
      const place = this.#tryOut(spots[index], isFree);
      if (place) return place;
      spots.splice(index, 1);
      if (this.#budget.exhausted) yield;
    }
  }

  /** Drops the innermost nodes that have no room, so that the first one has. */
  *skipFull(isFree: (point: Point) => boolean): Job {
    for (const spots = this.#spots; ; spots.shift()) {
      yield* this.#reachChoices(false);
      if (spots.length === 0 || this.#tryOut(spots[0], isFree)) return;
      if (this.#budget.exhausted) yield;
    }
  }

  #bestSpotFor(from: Point): number {
    const spots = this.#spots;
    const count = Math.min(spots.length, MAX_CHOICES);
    let best = 0;
    let bestCost = Infinity;
    for (let index = 0; index < count; index++) {
      const { x, y, units } = spots[index];
      const cost = units + OWN_WAY_WEIGHT * length(x - from.x, y - from.y);
      if (cost >= bestCost) continue;
      best = index;
      bestCost = cost;
    }
    this.#budget.spend(WORK.look * (1 + count / 16));
    return best;
  }

  #tryOut(spot: Spot, isFree: (point: Point) => boolean): Point | undefined {
    for (; spot.triesLeft > 0; spot.triesLeft--) {
      const spread = spot.triesLeft > 1 || !spot.besideWall ? GRID_SIZE : 0;
      const point = {
        x: spot.x + (this.#random() - 0.5) * spread,
        y: spot.y + (this.#random() - 0.5) * spread,
      };
      if (isFree(point)) return point;
    }
    return undefined;
  }

  *#reachChoices(all: boolean): Job {
    const spots = this.#spots;
    const queue = this.#queue;
    while (this.#reachedSteps < queue.length) {
      const enough = spots.length > 0 && this.#reachedSteps * UNITS_PER_STEP > spots[0].units + CHOICE_UNITS;
      if (enough || (!all && spots.length >= MAX_CHOICES)) return;
      const steps = this.#reachedSteps++;
      for (const key of queue[steps] ?? [])
        if (this.#steps.get(key) === steps) this.#expand(key & 0x7fff, key >> 15, steps);
      queue[steps] = undefined;
      if (this.#budget.exhausted) yield;
    }
  }

  #expand(x: number, y: number, steps: number): void {
    const { graph, ground } = this.#navigator;
    const point = nodePoint(ground, { x, y });
    let open = 0;
    for (let way = 0; way < 8; way++) {
      const diagonal = way >= FIRST_DIAGONAL;
      // No corner is cut.
      if (diagonal && !((open >> (way & 3)) & (open >> ((way + 1) & 3)) & 1)) continue;
      if (!graph.isFree(x + STEP_X[way], y + STEP_Y[way])) continue;
      open |= 1 << way;
      this.#offer(x + STEP_X[way], y + STEP_Y[way], steps + (diagonal ? DIAGONAL_STEPS : STRAIGHT_STEPS));
    }
    const units = steps * UNITS_PER_STEP;
    this.#spots.push({ x: point.x, y: point.y, units, besideWall: open !== 0xff, triesLeft: TRIES_PER_NODE });
    this.#budget.spend(6 * WORK.look);
  }

  #offer(x: number, y: number, steps: number): void {
    const key = keyOf(x, y);
    if ((this.#steps.get(key) ?? Infinity) <= steps) return;
    this.#steps.set(key, steps);
    while (this.#queue.length <= steps) this.#queue.push(undefined);
    this.#queue[steps] ??= [];
    this.#queue[steps].push(key);
  }
}

function keyOf(x: number, y: number): number {
  return (y << 15) | x;
}
