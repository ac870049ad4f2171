import { distance, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import { type Leg, legPosition } from "../../shared/movement/leg.js";
import type { Reply } from "../../shared/protocol/reply.js";
import { TICK_HZ } from "../../shared/time/ticks.js";

/** Truestep replicates legs, and the benchmark's baseline positions. */
type SeenEntity = Leg | Point;

export interface SeenEntities extends Iterable<[string, SeenEntity]> {
  readonly size: number;
  get(id: string): SeenEntity | undefined;
}

export type ViewFault = "own position" | "entity out of range" | "neighbour missing" | "decoder error";

export interface ViewSource {
  readonly ownId: string;
  entities(): SeenEntities | undefined;
  /** None if the game hides actors or has players watch them, so that distance does not say who is in view. */
  aoiBlockCells(): number | undefined;
  /** The bots of the same room whose positions at that tick are certain. */
  othersAt(tick: number): Iterable<[string, Point]>;
  checked(): void;
  fault(fault: ViewFault): void;
}

/** What the protocol promises of a replicated position. */
const POSITION_TOLERANCE_UNITS = 1 / 16;
/** Two entities' margins at block edges, and what they walk in the ticks that one patch may cover. */
const RANGE_SLACK_UNITS = 48;

/** Holds a decoded state against what is known without it: replies, and where the other bots are. */
export class ViewCheck {
  readonly #source: ViewSource;
  /** A reply that the state did not match. The patch of its tick follows it, and has to. */
  #unmatched: Reply | undefined;
  #nextRollCallTick = 0;

  constructor(source: ViewSource) {
    this.#source = source;
  }

  get othersSeen(): number {
    return (this.#source.entities()?.size ?? 1) - 1;
  }

  replied(reply: Reply): void {
    if (this.#unmatched) this.#source.fault("own position");
    this.#unmatched = this.#check(reply) ? undefined : reply;
  }

  patched(): void {
    if (this.#unmatched && !this.#check(this.#unmatched)) this.#source.fault("own position");
    this.#unmatched = undefined;
  }

  /** Returns false, and checks nothing more, if the state does not put the bot where the reply does. */
  #check(reply: Reply): boolean {
    const source = this.#source;
    const entities = source.entities();
    const own = entities?.get(source.ownId);
    if (!entities || !own || !(distance(positionOf(own, reply.tick), reply) <= POSITION_TOLERANCE_UNITS))
      return false;

    const blockCells = source.aoiBlockCells();
    if (blockCells !== undefined) this.#checkRange(entities, reply, blockCells * GRID_SIZE);
    source.checked();
    return true;
  }

  #checkRange(entities: SeenEntities, reply: Reply, blockUnits: number): void {
    const source = this.#source;
    for (const [, entity] of entities) {
      // Negated, so that an entity that came without its fields fails too.
      if (!(apart(positionOf(entity, reply.tick), reply) <= 2 * blockUnits + RANGE_SLACK_UNITS))
        source.fault("entity out of range");
    }
    if (reply.tick >= this.#nextRollCallTick) {
      this.#nextRollCallTick = reply.tick + TICK_HZ;
      for (const [id, position] of source.othersAt(reply.tick)) {
        if (apart(position, reply) < blockUnits - RANGE_SLACK_UNITS && !entities.get(id))
          source.fault("neighbour missing");
      }
    }
  }
}

function positionOf(entity: SeenEntity, tick: number): Point {
  return "toX" in entity ? legPosition(entity, tick) : entity;
}

function apart(a: Point, b: Point): number {
  return Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y));
}
