import type { Blocker } from "../../../shared/map/grid.js";
import { lineBlocked, nudgeOffWall } from "../../../shared/map/line.js";
import { directionOf, distance, type Point } from "../../../shared/math/geometry.js";
import { facingOf } from "../../../shared/movement/facing.js";
import { type Leg, legPosition } from "../../../shared/movement/leg.js";
import {
  FIRST_HEADING,
  LEG_ROUNDING_UNITS,
  NPC_KEY_PREFIX,
  unpackHeading,
  unpackTurn,
} from "../../../shared/protocol/entity.js";
import { Blend } from "./blend.js";
import type { ClockSync } from "./clock-sync.js";

/** An entity of the replicated state. A game's own fields are on the same object. */
export interface EntityState extends Leg {
  readonly name: string;
  /** @internal */
  readonly standingHeading?: number;
  /** @internal */
  readonly packedTurn?: number;
  /** @internal */
  readonly solidRadius?: number;
  /** @internal */
  readonly teleportCount?: number;
  /** @internal */
  readonly packedHitBox?: number;
}

/** Another player or an NPC, within view. */
export interface Other<Fields = unknown> {
  readonly id: string;
  readonly name: string;
  /** Where to draw it at this moment, in units. */
  readonly position: Point;
  readonly moving: boolean;
  /** The unit vector of its latest motion, kept while it stands. */
  readonly heading: Point;
  /** The unit vector in which it looks. */
  readonly facing: Point;
  /** Whether it holds cells, which nobody walks into. */
  readonly solid: boolean;
  /** False for an NPC. */
  readonly isPlayer: boolean;
  readonly entity: EntityState & Fields;
}

/** What drawing an entity needs to know. */
export interface Scene {
  readonly walls: Blocker;
  readonly clock: ClockSync;
  nowMs(): number;
}

interface HeadedLeg extends Leg {
  readonly heading: Point;
  /** It goes with the leg, so that the screen shows a turn no sooner than the walk before it. */
  packedTurn?: number;
}

/** Draws an entity a little in the past, from the legs that have arrived for it. */
export class InterpolatedEntity implements Other {
  readonly id: string;
  readonly entity: EntityState;
  readonly #scene: Scene;
  readonly #legs: HeadedLeg[];
  readonly #blend = new Blend();
  #teleportCount: number | undefined;
  /** The last tick of it that the screen shows. */
  #goneAtTick = Number.POSITIVE_INFINITY;

  constructor(id: string, entity: EntityState, scene: Scene) {
    this.id = id;
    this.entity = entity;
    this.#scene = scene;
    this.#legs = [copyLeg(entity, FIRST_HEADING)];
    this.#teleportCount = entity.teleportCount;
  }

  get name(): string {
    return this.entity.name;
  }

  get position(): Point {
    const nowMs = this.#scene.nowMs();
    return this.#blend.apply(this.#scene.walls, this.#truthAt(nowMs), nowMs);
  }

  get moving(): boolean {
    const tick = this.#tickAt(this.#scene.nowMs());
    const { startTick, endTick } = this.#legAt(tick);
    return tick >= startTick && tick < endTick;
  }

  get heading(): Point {
    return this.#legAt(this.#tickAt(this.#scene.nowMs())).heading;
  }

  get facing(): Point {
    const { heading, packedTurn } = this.#legAt(this.#tickAt(this.#scene.nowMs()));
    return facingOf(unpackTurn(packedTurn), heading, this.moving);
  }

  get solid(): boolean {
    return (this.entity.solidRadius ?? -1) >= 0;
  }

  get isPlayer(): boolean {
    return !this.id.startsWith(NPC_KEY_PREFIX);
  }

  /** Takes up the entity's leg if it is a new one. */
  refresh(): void {
    const previous = this.#legs[this.#legs.length - 1];
    const teleported = this.#teleportCount !== this.entity.teleportCount;
    this.#teleportCount = this.entity.teleportCount;
    if (sameLeg(previous, this.entity)) {
      previous.packedTurn = this.entity.packedTurn;
      return;
    }
    const { walls, clock } = this.#scene;
    const nowMs = this.#scene.nowMs();
    const truthBefore = this.#truthAt(nowMs);
    const drawnBefore = this.#blend.apply(walls, truthBefore, nowMs);

    const leg = copyLeg(this.entity, previous.heading);
    const from = { x: leg.fromX, y: leg.fromY };
    const gap = distance(legPosition(previous, leg.startTick), from);
    // Legs shorter than the time between two patches are never sent, and leave a gap.
    const startTick = Math.max(previous.startTick, leg.startTick - clock.patchIntervalTicks);
    const left = legPosition(previous, startTick);
    if (gap > LEG_ROUNDING_UNITS && !teleported && !lineBlocked(walls, left, from)) {
      this.#legs.push({
        fromX: left.x,
        fromY: left.y,
        toX: from.x,
        toY: from.y,
        startTick,
        endTick: leg.startTick,
        heading: directionOf(left, from),
        packedTurn: this.entity.packedTurn,
      });
    }
    this.#legs.push(leg);

    const truth = this.#truthAt(nowMs);
    if (teleported) this.#blend.clear();
    else if (distance(truth, truthBefore) > LEG_ROUNDING_UNITS) this.#blend.absorb(drawnBefore, truth, nowMs);
  }

  /** Call when it is no longer in the state. The screen is behind, so someone who walks has a little way to go yet. */
  depart(): void {
    if (this.departed) return;
    const { clock, nowMs } = this.#scene;
    const viewTick = clock.viewTick(nowMs());
    const hasFurtherToGo = this.#legs[this.#legs.length - 1].endTick > viewTick;
    this.#goneAtTick = hasFurtherToGo ? Math.max(viewTick, clock.heardTick(nowMs())) : viewTick;
  }

  get departed(): boolean {
    return this.#goneAtTick < Number.POSITIVE_INFINITY;
  }

  /** Whether it has departed, and the screen has shown all that it did before. */
  get finished(): boolean {
    return this.departed && this.#scene.clock.viewTick(this.#scene.nowMs()) >= this.#goneAtTick;
  }

  #tickAt(nowMs: number): number {
    return Math.min(this.#scene.clock.viewTick(nowMs), this.#goneAtTick);
  }

  #truthAt(nowMs: number): Point {
    const tick = this.#tickAt(nowMs);
    return nudgeOffWall(this.#scene.walls, legPosition(this.#legAt(tick), tick));
  }

  #legAt(tick: number): HeadedLeg {
    const legs = this.#legs;
    while (legs.length > 1 && legs[1].startTick <= tick) legs.shift();
    return legs[0];
  }
}

/** A very short leg is mostly rounding, so the room says its heading. */
function copyLeg(
  { fromX, fromY, toX, toY, startTick, endTick, standingHeading, packedTurn }: EntityState,
  before: Point,
): HeadedLeg {
  const [from, to] = [
    { x: fromX, y: fromY },
    { x: toX, y: toY },
  ];
  const standing = standingHeading === undefined ? before : unpackHeading(standingHeading);
  return {
    fromX,
    fromY,
    toX,
    toY,
    startTick,
    endTick,
    heading: distance(from, to) > LEG_ROUNDING_UNITS ? directionOf(from, to) : standing,
    packedTurn,
  };
}

function sameLeg(a: Leg, b: Leg): boolean {
  return (
    a.startTick === b.startTick &&
    a.endTick === b.endTick &&
    a.toX === b.toX &&
    a.toY === b.toY &&
    a.fromX === b.fromX &&
    a.fromY === b.fromY
  );
}
