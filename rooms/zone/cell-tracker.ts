import type { Portal } from "../../shared/map/game-map.js";
import { afterSteps, inLine, stepsBetween, stepTowards } from "../../shared/map/steps.js";
import { cellCenter, cellOf, cellsAlong, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import { waypointAt } from "../../shared/movement/track.js";
import { holds } from "../../shared/pathfinding/avoid.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { empty } from "../base/empty.js";
import type { Replica } from "../replication/replica.js";
import type { Aoi } from "../sight/aoi.js";
import { BucketIndex } from "./bucket-index.js";
import type { ZoneActor } from "./zone-actor.js";

export interface CellEvents {
  changedCell(actor: ZoneActor): void;
  enteredPortal(actor: ZoneActor, portal: Portal): void;
}

interface CellTrackerOptions {
  readonly simulation: Simulation;
  readonly aoi: Aoi<Replica>;
  readonly byId: readonly (ZoneActor | undefined)[];
  readonly portals: readonly Portal[];
  readonly events: CellEvents;
}

/** Follows a zone's actors through its cells, blocks and portals. */
export class CellTracker {
  readonly portalClickers = new Set<ZoneActor>();
  readonly #simulation: Simulation;
  readonly #aoi: Aoi<Replica>;
  #portals: BucketIndex<Portal>;
  readonly #events: CellEvents;
  readonly #noteMoveOf: (id: number) => void;
  /**
   * By id, the part of its cell that an actor can walk in without changing block. Checking against
   * these numbers touches no object, and with thousands of actors the objects are not in the cache.
   */
  readonly #stayBoxes: number[] = [];
  /** Actors that may be in another cell than hooks last heard of. */
  #inNewCell: ZoneActor[] = [];
  #spareList: ZoneActor[] = [];

  constructor({ simulation, aoi, byId, portals, events }: CellTrackerOptions) {
    this.#simulation = simulation;
    this.#aoi = aoi;
    this.#portals = indexOf(portals);
    this.#events = events;
    this.#noteMoveOf = (id) => this.#noteMove(byId[id] as ZoneActor);
  }

  /** Takes note of someone who has not walked to where they are. A portal there does not count as entered. */
  add(actor: ZoneActor): void {
    const { position, cell } = actor;
    this.#place(actor.replica, position.x, position.y);
    actor.portal = this.#portalAt(cell.x, cell.y);
    actor.passedCells = actor.beforePortal = undefined;
  }

  /** A portal that appears under someone does not count as entered either. */
  portalsChanged(portals: readonly Portal[], actors: Iterable<ZoneActor>): void {
    this.#portals = indexOf(portals);
    for (const actor of actors) this.add(actor);
  }

  teleported(actor: ZoneActor): void {
    this.add(actor);
    this.#inNewCell.push(actor);
  }

  /** Call right after the simulation has stepped. */
  noteMoves(): void {
    this.#simulation.world.forEachOutside(this.#stayBoxes, this.#noteMoveOf);
  }

  reportCells(): void {
    // Teleports by these hooks wait for the next tick, so two cells that send to each other cannot loop.
    const inNewCell = this.#inNewCell;
    [this.#inNewCell, this.#spareList] = [this.#spareList, inNewCell];
    for (const actor of inNewCell) this.#reportPassage(actor);
    empty(inNewCell);
  }

  reportPortalClicks(): void {
    if (this.portalClickers.size === 0) return;
    for (const player of this.portalClickers) {
      const mayGo = player.present && !player.body.motion.rooted && player.speed > 0 && !player.beingPushed;
      if (mayGo && player.portal) this.#events.enteredPortal(player, player.portal);
    }
    this.portalClickers.clear();
  }

  #portalAt(x: number, y: number): Portal | undefined {
    for (const portal of this.#portals.nearCell(x, y)) if (holds(portal, { x, y })) return portal;
    return undefined;
  }

  #place(replica: Replica, x: number, y: number): void {
    this.#aoi.place(replica, x, y);
    this.#aoi.writeStayBox(replica, x, y, this.#stayBoxes, replica.id * 4);
  }

  #noteMove(actor: ZoneActor): void {
    const { body } = actor;
    const x = body.mover.rawX;
    const y = body.mover.rawY;
    this.#place(actor.replica, x, y);
    if (body.ground.steps === 8) {
      this.#noteStep(actor);
      return;
    }
    const cellsAway =
      Math.abs(Math.floor(x / GRID_SIZE) - actor.cellX) + Math.abs(Math.floor(y / GRID_SIZE) - actor.cellY);
    if (cellsAway === 0) return;
    this.#inNewCell.push(actor);
    if (cellsAway === 1) return;
    // A fast entity, or a claim that spends the allowance at once, must not hop over a portal or a trap.
    actor.passedCells = cellsAlong(this.#placeLastTick(actor), { x, y });
  }

  /** A diagonal step passes through a corner, and not through the cells beside it. */
  #noteStep(actor: ZoneActor): void {
    const { x, y } = actor.body.cell;
    if (x === actor.cellX && y === actor.cellY) return;
    const [from, to] = [cellCenter(actor.cellX, actor.cellY), cellCenter(x, y)];
    const step = stepTowards(from, to);
    // Otherwise it has been teleported since hooks last heard of it.
    const hasWalked = stepsBetween(from, this.#placeLastTick(actor)) < 1 && inLine(8, from, to);
    const count = hasWalked ? stepsBetween(from, to) : 0;
    const between = Array.from({ length: Math.max(count - 1, 0) }, (_, index) =>
      cellOf(afterSteps(from, step, index + 1)),
    );
    actor.passedCells = [...between, { x, y }];
    this.#inNewCell.push(actor);
  }

  #placeBefore(actor: ZoneActor): Point {
    return actor.body.ground.steps ? cellCenter(actor.cellX, actor.cellY) : this.#placeLastTick(actor);
  }

  #placeLastTick({ body: { motion } }: ZoneActor): Point {
    return waypointAt(motion.track, this.#simulation.tick - 1, motion.speed);
  }

  #reportPassage(actor: ZoneActor): void {
    const { passedCells, epoch } = actor;
    actor.passedCells = undefined;
    if (passedCells) {
      for (const { x, y } of passedCells) if (actor.epoch === epoch) this.#reportCell(actor, x, y);
    } else {
      const { mover } = actor.body;
      this.#reportCell(actor, Math.floor(mover.rawX / GRID_SIZE), Math.floor(mover.rawY / GRID_SIZE));
    }
    // A hook stopped it short of the cell that it is really in; that is reported on the next tick.
    if (passedCells && actor.epoch !== epoch) this.#inNewCell.push(actor);
  }

  #reportCell(actor: ZoneActor, x: number, y: number): void {
    if (!actor.present || (x === actor.cellX && y === actor.cellY)) return;
    const portal = this.#portalAt(x, y);
    const steppedOn = portal !== actor.portal;
    if (steppedOn) actor.beforePortal = portal && (actor.beforePortal ?? this.#placeBefore(actor));
    actor.cellX = x;
    actor.cellY = y;
    actor.portal = portal;
    const events = this.#events;
    events.changedCell(actor);
    if (portal && steppedOn && actor.isPlayer && actor.present && actor.portal === portal) {
      events.enteredPortal(actor, portal);
    }
  }
}

function indexOf(portals: readonly Portal[]): BucketIndex<Portal> {
  return new BucketIndex(portals, (portal) => portal);
}
