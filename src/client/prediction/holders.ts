import type { Ground } from "../../../shared/map/ground.js";
import { cellKey, cellsUnder, costOfHolder, type HeldCost } from "../../../shared/map/held-cells.js";
import { stepsBetween } from "../../../shared/map/steps.js";
import { type Cell, cellCenter, GRID_SIZE, type Point, samePlace } from "../../../shared/math/geometry.js";
import { type Leg, legPosition } from "../../../shared/movement/leg.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";

/** Someone in view, as far as the avatar's planning needs to know them. */
export interface Neighbour {
  readonly position: Point;
  readonly facing: Point;
  readonly isPlayer: boolean;
  readonly solid: boolean;
  readonly departed: boolean;
  readonly entity: Leg & { readonly solidRadius?: number };
}

/** Someone who walks is waited for, unless a way round is as short. */
const PASSING_COST = 1;
/** How long a cell counts as held after a bump into someone who cannot be seen. */
const REMEMBERED_TICKS = 2 * TICK_HZ;
/** A player who has stood for longer is not trying to get past. */
const WAITER_TICKS = 20 * TICK_HZ;
/** More than the error of a leg as it is sent. */
const ROUNDING_UNITS = 1 / 32;

/** The cells that others hold, as far as the screen tells. */
export class Holders {
  /** Changes when the cells or their costs do. */
  digest = 0;
  readonly #others: ReadonlyMap<string, Neighbour>;
  readonly #viewTick: () => number;
  readonly #costs = new Map<number, number>();
  #unseen: { readonly cell: Cell; readonly untilTick: number }[] = [];

  constructor(others: ReadonlyMap<string, Neighbour>, viewTick: () => number) {
    this.#others = others;
    this.#viewTick = viewTick;
  }

  /** None while no cell is held. */
  get cost(): HeldCost | undefined {
    return this.#costs.size > 0 ? (x, y) => this.#costs.get(cellKey(x, y)) ?? 0 : undefined;
  }

  readonly isHeld = (x: number, y: number): boolean => this.#costs.has(cellKey(x, y));

  /** Those who walk count only if they will be beside `next`, the centre from which the avatar steps on, at its tick. */
  look(ground: Ground, next?: Point & { readonly tick: number }): void {
    const viewTick = this.#viewTick();
    if (this.#costs.size > 0) this.#costs.clear();
    this.digest = 0;
    for (const { solid, departed, entity } of this.#others.values()) {
      if (!solid || departed) continue;
      if (entity.endTick <= viewTick || entity.endTick === entity.startTick) {
        const radius = ground.steps ? 0 : (entity.solidRadius ?? 0);
        for (const cell of cellsUnder({ x: entity.toX, y: entity.toY }, radius))
          this.#hold(cell, costOfHolder(viewTick - entity.endTick));
      } else if (ground.steps && next) {
        const cell = cellEnteredBy(entity, Math.floor(next.tick) + 1);
        if (stepsBetween(cellCenter(cell.x, cell.y), next) === 1) this.#hold(cell, PASSING_COST);
      }
    }
    if (this.#unseen.length > 0) this.#unseen = this.#unseen.filter(({ untilTick }) => untilTick > viewTick);
    for (const { cell } of this.#unseen) this.#hold(cell, costOfHolder(Number.POSITIVE_INFINITY));
  }

  /** The room has stopped the avatar before this cell. */
  bumpedInto(cell: Cell): void {
    const center = cellCenter(cell.x, cell.y);
    const tick = this.#viewTick();
    const explains = ({ solid, entity }: Neighbour): boolean =>
      solid &&
      stepsBetween(legPosition(entity, tick + 2), center) <= 2 + (entity.solidRadius ?? 0) / GRID_SIZE;
    if (![...this.#others.values()].some(explains))
      this.#unseen.push({ cell, untilTick: tick + REMEMBERED_TICKS });
  }

  /** Where the player who stands at a centre looks, if they may be trying to get somewhere. */
  facingOfWaiterAt(at: Point): Point | undefined {
    const sinceTick = this.#viewTick() - WAITER_TICKS;
    return [...this.#others.values()].find(
      ({ isPlayer, solid, position, entity }) =>
        isPlayer && solid && samePlace(position, at) && entity.endTick > sinceTick,
    )?.facing;
  }

  #hold({ x, y }: Cell, cost: number): void {
    this.#costs.set(cellKey(x, y), cost);
    this.digest = (this.digest + Math.imul(Math.imul(cellKey(x, y) + 1, 0x9e3779b1) >>> 7, cost)) | 0;
  }
}

/** The cell that a leg with steps is on at a tick, or is stepping into. */
function cellEnteredBy(leg: Leg, tick: number): Cell {
  const { x, y } = legPosition(leg, tick);
  const entered = (units: number, from: number, to: number): number => {
    const sign = Math.abs(to - from) > ROUNDING_UNITS ? Math.sign(to - from) : 0;
    const centers = units / GRID_SIZE - 0.5;
    return sign === 0 ? Math.round(centers) : sign * Math.ceil(sign * centers - ROUNDING_UNITS / GRID_SIZE);
  };
  return { x: entered(x, leg.fromX, leg.toX), y: entered(y, leg.fromY, leg.toY) };
}
