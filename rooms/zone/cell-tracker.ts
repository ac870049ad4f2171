import type { Portal } from "../../shared/map/game-map.js";
import { cellsAlong, GRID_SIZE } from "../../shared/math/geometry.js";
import { waypointAt } from "../../shared/movement/track.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { type Aoi, empty } from "../replication/aoi.js";
import type { Replica } from "../replication/replica.js";
import { PortalIndex } from "./portal-index.js";
import type { Occupant } from "./zone-actor.js";

export interface CellEvents {
  changedCell(occupant: Occupant): void;
  enteredPortal(occupant: Occupant, portal: Portal): void;
}

interface WhereaboutsOptions {
  readonly simulation: Simulation;
  readonly aoi: Aoi<Replica>;
  readonly byId: readonly (Occupant | undefined)[];
  readonly portals: readonly Portal[];
  readonly events: CellEvents;
}

/** Follows a zone's occupants through its cells, blocks and portals. */
export class Whereabouts {
  readonly #simulation: Simulation;
  readonly #aoi: Aoi<Replica>;
  readonly #portals: PortalIndex;
  readonly #events: CellEvents;
  readonly #noteMoveOf: (id: number) => void;
  /**
   * By id, the part of its cell that an occupant can walk in without changing block. Checking against
   * these numbers touches no object, and with thousands of occupants the objects are not in the cache.
   */
  readonly #quietBoxes: number[] = [];
  /** Occupants that may be in another cell than hooks last heard of. */
  #inNewCell: Occupant[] = [];
  #spareList: Occupant[] = [];

  constructor({ simulation, aoi, byId, portals, events }: WhereaboutsOptions) {
    this.#simulation = simulation;
    this.#aoi = aoi;
    this.#portals = new PortalIndex(portals);
    this.#events = events;
    this.#noteMoveOf = (id) => this.#noteMove(byId[id] as Occupant);
  }

  /** Takes note of someone who has not walked to where they are. A portal there does not count as entered. */
  add(occupant: Occupant): void {
    const { position, cell } = occupant;
    this.#place(occupant.replica, position.x, position.y);
    occupant.portal = this.#portals.at(cell.x, cell.y);
    occupant.passedCells = undefined;
  }

  teleported(occupant: Occupant): void {
    this.add(occupant);
    this.#inNewCell.push(occupant);
  }

  /** Call right after the simulation has stepped. */
  noteMoves(): void {
    this.#simulation.world.forEachOutside(this.#quietBoxes, this.#noteMoveOf);
  }

  reportCells(): void {
    // Teleports by these hooks wait for the next tick, so two cells that send to each other cannot loop.
    const inNewCell = this.#inNewCell;
    [this.#inNewCell, this.#spareList] = [this.#spareList, inNewCell];
    for (const occupant of inNewCell) this.#reportPassage(occupant);
    empty(inNewCell);
  }

  #place(replica: Replica, x: number, y: number): void {
    this.#aoi.place(replica, x, y);
    this.#aoi.writeQuietBox(replica, x, y, this.#quietBoxes, replica.id * 4);
  }

  #noteMove(occupant: Occupant): void {
    const { mover } = occupant.body;
    const x = mover.rawX;
    const y = mover.rawY;
    this.#place(occupant.replica, x, y);
    const cellsAway =
      Math.abs(Math.floor(x / GRID_SIZE) - occupant.cellX) +
      Math.abs(Math.floor(y / GRID_SIZE) - occupant.cellY);
    if (cellsAway === 0) return;
    this.#inNewCell.push(occupant);
    if (cellsAway === 1) return;
    // A fast entity, or a claim that spends the allowance at once, must not hop over a portal or a trap.
    const { track, speed } = occupant.body.motion;
    occupant.passedCells = cellsAlong(waypointAt(track, this.#simulation.tick - 1, speed), { x, y });
  }

  #reportPassage(occupant: Occupant): void {
    const { passedCells, epoch } = occupant;
    occupant.passedCells = undefined;
    if (passedCells) {
      for (const { x, y } of passedCells) if (occupant.epoch === epoch) this.#reportCell(occupant, x, y);
    } else {
      const { mover } = occupant.body;
      this.#reportCell(occupant, Math.floor(mover.rawX / GRID_SIZE), Math.floor(mover.rawY / GRID_SIZE));
    }
    // A hook stopped it short of the cell that it is really in; that is reported on the next tick.
    if (passedCells && occupant.epoch !== epoch) this.#inNewCell.push(occupant);
  }

  #reportCell(occupant: Occupant, x: number, y: number): void {
    if (!occupant.present || (x === occupant.cellX && y === occupant.cellY)) return;
    const portal = this.#portals.at(x, y);
    const steppedOn = portal !== occupant.portal;
    occupant.cellX = x;
    occupant.cellY = y;
    occupant.portal = portal;
    const events = this.#events;
    events.changedCell(occupant);
    if (portal && steppedOn && occupant.isPlayer && occupant.present && occupant.portal === portal) {
      events.enteredPortal(occupant, portal);
    }
  }
}
