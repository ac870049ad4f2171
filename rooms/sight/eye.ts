import type { Ground } from "../../shared/map/ground.js";
import { lineBlocked } from "../../shared/map/line.js";
import { GRID_SIZE } from "../../shared/math/geometry.js";
import type { SightLines } from "../../shared/sight/sight-lines.js";
import type { Body } from "../../shared/simulation/body.js";
import { plainUnitsPerTick, type Scene, Spot } from "./scene.js";

/**
 * A player's avatar is drawn a round trip ahead of the patch that their screen has, so the room also looks from
 * where this many ticks of walking could take them. With the ticks until the next look, that is under half a second.
 */
const LOOK_AHEAD_TICKS = 7.4;
const DIAGONAL = Math.SQRT1_2;
const DIRECTIONS = [
  [1, 0],
  [DIAGONAL, DIAGONAL],
  [0, 1],
  [-DIAGONAL, DIAGONAL],
].flatMap(([x, y]) => [
  { x, y },
  { x: -x, y: -y },
]);

/** Looks out from one seer after another. */
export class Eye {
  readonly at = new Spot();
  /** No further than this does it find anybody. */
  reach = 0;
  readonly #scene: Scene;
  readonly #lines: SightLines;
  /** Where the seer could soon be. They are worked out when first needed. */
  readonly #peeks = DIRECTIONS.map(() => new Spot());
  #peekCount = 0;
  #peekUnits = 0;
  #range = 0;
  #body: Body | undefined;
  #tick = 0;

  constructor(scene: Scene) {
    this.#scene = scene;
    this.#lines = scene.lines;
  }

  lookFrom(body: Body, range: number, looksAhead: boolean, tick: number): void {
    this.#scene.read(body.id, this.at);
    this.#body = body;
    this.#range = range;
    this.#tick = tick;
    this.#peekUnits =
      looksAhead && !body.motion.rooted ? LOOK_AHEAD_TICKS * this.#scene.unitsPerTickOf(body.id) : 0;
    this.#peekCount = this.#peekUnits > 0 ? -1 : 0;
    this.reach = range + this.#peekUnits;
  }

  /** The spot from which it sees the target, now or soon, if there is one. */
  lookAt(target: Spot): Spot | undefined {
    const { at } = this;
    const lines = this.#lines;
    const rangeSquare = this.#range * this.#range;
    const isInRange = at.squareTo(target) <= rangeSquare;
    if (isInRange && !target.isHiddenFrom(at) && lines.isClear(at, target)) return at;
    if (this.#peekCount < 0) this.#findPeeks();
    // Round one obstacle, the furthest to either side see the most. Out of range, it is the nearest that counts.
    const dx = target.x - at.x;
    const dy = target.y - at.y;
    let left: Spot | undefined;
    let right: Spot | undefined;
    let nearest: Spot | undefined;
    let mostLeft = Number.NEGATIVE_INFINITY;
    let mostRight = Number.POSITIVE_INFINITY;
    let leastSquare = Number.POSITIVE_INFINITY;
    for (let index = 0; index < this.#peekCount; index++) {
      const peek = this.#peeks[index];
      const square = peek.squareTo(target);
      if (square > rangeSquare || target.isHiddenFrom(peek)) continue;
      const aside = (peek.x - at.x) * dy - (peek.y - at.y) * dx;
      if (aside > mostLeft) left = peek;
      if (aside < mostRight) right = peek;
      if (square < leastSquare) nearest = peek;
      mostLeft = Math.max(mostLeft, aside);
      mostRight = Math.min(mostRight, aside);
      leastSquare = Math.min(leastSquare, square);
    }
    if (!left || !right || !nearest) return undefined;
    if (lines.isClear(left, target)) return left;
    if (right !== left && lines.isClear(right, target)) return right;
    return !isInRange && lines.isClear(nearest, target) ? nearest : undefined;
  }

  #findPeeks(): void {
    const { at } = this;
    const body = this.#body as Body;
    const isOpen = isOpenAround(body.ground, at, this.#peekUnits);
    this.#peekCount = 0;
    for (const direction of DIRECTIONS) {
      const peek = this.#peeks[this.#peekCount];
      // Where a wall or slow ground is in the way, half the way may do.
      for (let share = 1; share >= 0.5; share /= 2) {
        peek.x = at.x + direction.x * share * this.#peekUnits;
        peek.y = at.y + direction.y * share * this.#peekUnits;
        if (!isOpen && ticksToWalk(body, at, peek, this.#lines, this.#tick) > LOOK_AHEAD_TICKS + 0.1)
          continue;
        peek.patch = this.#lines.patchAt(peek.x, peek.y);
        this.#peekCount++;
        break;
      }
    }
  }
}

/** In a straight line. Infinite if there is none. */
export function ticksToWalk(body: Body, from: Spot, to: Spot, lines: SightLines, tick: number): number {
  const { ground } = body;
  const square = from.squareTo(to);
  if (square === 0) return 0;
  if (ground.sides?.stop(from, to)) return Number.POSITIVE_INFINITY;
  const walksAsItSees = ground.radius === 0 && !ground.hasTerrainWalls;
  if (walksAsItSees ? !lines.isClear(from, to) : lineBlocked(ground, from, to))
    return Number.POSITIVE_INFINITY;
  return (ground.uniform ? Math.sqrt(square) : ground.cost(from, to)) / plainUnitsPerTick(body, tick);
}

function isOpenAround(ground: Ground, { x, y }: Spot, units: number): boolean {
  const reach = units + ground.bodyRadius;
  if (!ground.uniform || ground.sides || reach > 4 * GRID_SIZE) return false;
  for (let row = Math.ceil((y - reach) / GRID_SIZE) - 1; row * GRID_SIZE <= y + reach; row++)
    for (let column = Math.ceil((x - reach) / GRID_SIZE) - 1; column * GRID_SIZE <= x + reach; column++)
      if (ground.blocked(column, row)) return false;
  return true;
}
