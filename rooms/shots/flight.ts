import type { Blocker } from "../../shared/map/grid.js";
import { along, type Point } from "../../shared/math/geometry.js";
import type { ShotRule } from "../../shared/shots/shot-rule.js";
import { firstTouch, isWalledOff, unitsToWall } from "../../shared/shots/sweep.js";
import type { Replica } from "../replication/replica.js";
import { Trace } from "../sight/shot-trace.js";
import type { Fighter } from "./armament.js";
import type { ShotOf } from "./shot.js";
import type { Target } from "./targets.js";

export interface Launch<A> {
  readonly id: number;
  readonly by: A;
  readonly rule: ShotRule;
  readonly from: Point;
  readonly direction: Point;
  readonly startTick: number;
  /** For a shot of the game's: how long its verdicts wait for the players' own screens. */
  readonly waitTicks: number | undefined;
}

/** A shot under way. It is at `from` at `startTick`, which for a player's shot is the past that their screen showed. */
export class Flight<A extends Fighter> extends Trace<Replica> implements Launch<A> {
  readonly id: number;
  readonly by: A;
  readonly rule: ShotRule;
  readonly from: Point;
  readonly direction: Point;
  readonly startTick: number;
  readonly waitTicks: number | undefined;
  readonly shooter: Replica;
  readonly team: string | undefined;
  readonly range: number;
  /** What the game holds. */
  readonly shot: ShotOf<A>;
  judgedUnits = 0;
  judgedTick: number;
  wallUnits = Number.POSITIVE_INFINITY;
  /** Those whom it has pierced. */
  pierced: Set<A> | undefined = undefined;

  constructor({ id, by, rule, from, direction, startTick, waitTicks }: Launch<A>) {
    super();
    this.id = id;
    this.by = by;
    this.rule = rule;
    this.from = from;
    this.direction = direction;
    this.startTick = this.judgedTick = startTick;
    this.waitTicks = waitTicks;
    this.shooter = by.replica;
    this.team = by.replica.team;
    this.range = rule.range;
    this.shot = new GameShot(this);
  }

  get lastUnits(): number {
    return this.end?.units ?? Math.min(this.range, this.wallUnits);
  }

  unitsAt(tick: number): number {
    return (tick - this.startTick) * this.rule.unitsPerTick;
  }

  tickAt(units: number): number {
    return this.startTick + units / this.rule.unitsPerTick;
  }

  findWall(walls: Blocker): void {
    this.wallUnits = unitsToWall(walls, this, this.rule.radius, this.judgedUnits, this.range);
  }

  mayHit({ actor }: Target<A>): boolean {
    const { team, nextHidden } = actor.replica;
    const isFriend = actor === this.by || (team !== undefined && team === this.team);
    return !isFriend && actor.present && !nextHidden && !this.pierced?.has(actor);
  }

  /** Where it first touches the target between what has been judged and `untilTick`, or Infinity. */
  unitsTo(target: Target<A>, untilTick: number, walls: Blocker): number {
    const { from, direction, lastUnits, waitTicks } = this;
    const { steps, actor } = target;
    const aheadTicks = waitTicks && Math.min(waitTicks, actor.armament?.dodgeTicks.at(this.startTick) ?? 0);
    const reach = this.rule.radius + target.radius;
    for (let tick = Math.floor(this.judgedTick) + 1; tick <= untilTick; tick++) {
      const beginTick = Math.max(tick - 1, this.startTick);
      const begin = this.unitsAt(beginTick);
      if (begin > lastUnits) break;
      const units = Math.min(this.unitsAt(tick), lastUnits) - begin;
      const at = target.offsetOf(tick + (aheadTicks ?? 0));
      const stepX = steps[at + 2] - steps[at];
      const stepY = steps[at + 3] - steps[at + 1];
      const before = beginTick - (tick - 1);
      const during = units / this.rule.unitsPerTick;
      const share = firstTouch(
        from.x + direction.x * begin - (steps[at] + stepX * before),
        from.y + direction.y * begin - (steps[at + 1] + stepY * before),
        direction.x * units - stepX * during,
        direction.y * units - stepY * during,
        reach,
      );
      if (!(share <= 1)) continue;
      const passed = before + during * share;
      const center = { x: steps[at] + stepX * passed, y: steps[at + 1] + stepY * passed };
      if (!isWalledOff(walls, this, begin + units * share, center)) return begin + units * share;
    }
    return Number.POSITIVE_INFINITY;
  }
}

class GameShot<A extends Fighter> implements ShotOf<A> {
  readonly id: number;
  readonly kind: string;
  readonly by: A;
  readonly direction: Point;
  readonly #flight: Flight<A>;

  constructor(flight: Flight<A>) {
    this.id = flight.id;
    this.kind = flight.rule.kind;
    this.by = flight.by;
    this.direction = { x: flight.direction.x, y: flight.direction.y };
    this.#flight = flight;
  }

  get position(): Point {
    const { from, direction, judgedUnits } = this.#flight;
    return along(from, direction, judgedUnits);
  }
}
