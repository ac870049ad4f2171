import type { GameMap } from "../../shared/map/game-map.js";
import type { MapObject } from "../../shared/map/map-object.js";
import { GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import { STANDING_UNITS } from "../../shared/movement/track.js";
import type { Box } from "../../shared/simulation/route-boxes.js";
import { empty } from "../base/empty.js";
import { addCrossings, type Crossing } from "./area-crossings.js";
import { AreaIndex, meets } from "./area-index.js";
import type { ZoneActor } from "./zone-actor.js";

/** An actor walks this far before the areas near it are looked up again. */
const NEAR_UNITS = 2 * GRID_SIZE;

/** None of these may throw. */
export interface AreaEvents {
  /** Until this is true, areas cost nothing. */
  isListening(): boolean;
  entered(actor: ZoneActor, area: MapObject): void;
  left(actor: ZoneActor, area: MapObject): void;
  /** The `contains` of an object that the game made has thrown. */
  failed(error: unknown): void;
}

class Visitor {
  readonly actor: ZoneActor;
  /** What the hooks have been told, which is what keeps them paired. */
  readonly inside: MapObject[] = [];
  /** Where it was after its latest step or jump. */
  x = 0;
  y = 0;
  /** Whether it has been put there without walking, and the hooks have yet to hear. */
  jumped = false;
  /** Every area within `NEAR_UNITS` of this point. */
  near: readonly MapObject[] = [];
  nearX = 0;
  nearY = 0;

  constructor(actor: ZoneActor) {
    this.actor = actor;
  }
}

interface Step {
  readonly visitor: Visitor;
  readonly from: Point;
  readonly to: Point;
  readonly near: readonly MapObject[];
}

/** Tells the game when the centre of an actor goes into one of the map's areas, and when it comes out. */
export class AreaTracker {
  readonly #events: AreaEvents;
  /** By body id. */
  readonly #visitors: (Visitor | undefined)[] = [];
  readonly #jumpers: Visitor[] = [];
  readonly #steps: Step[] = [];
  #index: AreaIndex;

  constructor(map: GameMap, events: AreaEvents, actors: Iterable<ZoneActor>) {
    this.#events = events;
    this.#index = AreaIndex.of(map);
    for (const actor of actors) this.placed(actor);
  }

  /** Whether the next tick has something to report even if nobody moves. */
  get hasJumpers(): boolean {
    return this.#jumpers.length > 0;
  }

  mapChanged(map: GameMap): void {
    this.#index = AreaIndex.of(map);
    for (const visitor of this.#visitors) if (visitor) this.placed(visitor.actor);
  }

  /** Someone has appeared or been teleported. The hooks hear in the next tick, so two areas that send to each other cannot loop. */
  placed(actor: ZoneActor): void {
    const { id } = actor.body;
    if (this.#visitors[id]?.actor !== actor) this.#visitors[id] = new Visitor(actor);
    const visitor = this.#visitors[id] as Visitor;
    ({ x: visitor.x, y: visitor.y } = actor.position);
    if (!visitor.jumped) this.#jumpers.push(visitor);
    visitor.jumped = true;
  }

  /** Takes an actor out of its areas for good, the latest first. */
  remove(actor: ZoneActor): void {
    const visitor = this.#visitors[actor.body.id];
    if (visitor?.actor !== actor) return;
    const { inside } = visitor;
    for (let area = inside.pop(); area; area = inside.pop()) this.#events.left(actor, area);
    // A hook may have removed it already, and given its id to another.
    if (this.#isTracked(visitor)) this.#visitors[actor.body.id] = undefined;
  }

  /** Call right after the simulation has stepped, before any hook can move someone. */
  noteMoves(movedIds: readonly number[]): void {
    for (const visitor of this.#jumpers) {
      const at = { x: visitor.x, y: visitor.y };
      visitor.jumped = false;
      this.#lookAround(visitor, at.x, at.y);
      this.#steps.push({ visitor, from: at, to: at, near: visitor.near });
    }
    empty(this.#jumpers);
    if (this.#index.isEmpty) return;
    for (const id of movedIds) {
      const visitor = this.#visitors[id];
      if (visitor) this.#noteMove(visitor);
    }
  }

  report(): void {
    for (const step of this.#steps) {
      const { visitor } = step;
      const { actor, inside } = visitor;
      for (const { area } of this.#crossingsOf(step)) {
        // A hook that takes it away ends its step there.
        if (visitor.jumped || !this.#isTracked(visitor)) break;
        const index = inside.indexOf(area);
        if (index < 0) {
          inside.push(area);
          this.#events.entered(actor, area);
        } else {
          inside.splice(index, 1);
          this.#events.left(actor, area);
        }
      }
    }
    empty(this.#steps);
  }

  #isTracked(visitor: Visitor): boolean {
    return this.#visitors[visitor.actor.body.id] === visitor;
  }

  #noteMove(visitor: Visitor): void {
    const { mover } = visitor.actor.body;
    const { rawX, rawY } = mover;
    if (Math.abs(rawX - visitor.nearX) > NEAR_UNITS || Math.abs(rawY - visitor.nearY) > NEAR_UNITS)
      this.#lookAround(visitor, rawX, rawY);
    const { x, y, near, inside } = visitor;
    const box = boxOf(x, y, rawX, rawY, STANDING_UNITS);
    if (inside.length > 0 || near.some((area) => meets(area, box)))
      this.#steps.push({
        visitor,
        from: { x, y },
        to: mover.pos,
        near: near.filter((area) => meets(area, box)),
      });
    visitor.x = rawX;
    visitor.y = rawY;
  }

  /** Finds the areas round a point, and on the way there. */
  #lookAround(visitor: Visitor, x: number, y: number): void {
    visitor.nearX = x;
    visitor.nearY = y;
    visitor.near = this.#index.meeting(boxOf(visitor.x, visitor.y, x, y, NEAR_UNITS));
  }

  /** In the order of the step. Where one area ends and the next begins, the first is left first. */
  #crossingsOf({ visitor, from, to, near }: Step): Crossing[] {
    const crossings: Crossing[] = [];
    // These it was teleported from, or they are an earlier map's.
    for (const area of visitor.inside)
      if (!near.includes(area)) crossings.push({ area, share: 0, inwards: false });
    for (const area of near) {
      try {
        addCrossings(crossings, area, visitor.inside.includes(area), from, to);
      } catch (error) {
        this.#events.failed(error);
      }
    }
    if (crossings.length < 2) return crossings;
    return crossings.sort((a, b) => a.share - b.share || Number(a.inwards) - Number(b.inwards));
  }
}

function boxOf(fromX: number, fromY: number, toX: number, toY: number, marginUnits: number): Box {
  return {
    left: Math.min(fromX, toX) - marginUnits,
    top: Math.min(fromY, toY) - marginUnits,
    right: Math.max(fromX, toX) + marginUnits,
    bottom: Math.max(fromY, toY) + marginUnits,
  };
}
