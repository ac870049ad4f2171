import type { GameMap, Portal } from "../../shared/game-map.js";
import { type Cell, cellCenter, cellsAlong, distance, GRID_SIZE, type Point } from "../../shared/geometry.js";
import type { Random } from "../../shared/random.js";
import type { AddCommand } from "../../shared/simulation/commands.js";
import { Simulation } from "../../shared/simulation/simulation.js";
import { waypointAt } from "../../shared/track.js";
import type { Link } from "../net/link.js";
import { Aoi, empty } from "../replication/aoi.js";
import type { Replica } from "../replication/replica.js";
import type { Deliver, Replicator } from "../replication/replicator.js";
import { StockReplicator } from "../replication/stock-replicator.js";
import { TunedReplicator } from "../replication/tuned-replicator.js";
import { type Entity, entityClassOf, type MapState } from "../state.js";
import type { Refusal } from "./actor.js";
import type { Counters } from "./counters.js";
import { MapDownload } from "./map-download.js";
import { checkSpeed, checkStandable, type Interference, Occupant, type OccupantHost } from "./occupant.js";
import { placeOn } from "./placement.js";
import { PortalIndex } from "./portal-index.js";
import { RequestDesk } from "./request-desk.js";

/** What happens in a tick, for the room to pass on to the game. None of these may throw. */
export interface ZoneEvents {
  refused(occupant: Occupant, refusal: Refusal): void;
  changedCell(occupant: Occupant): void;
  enteredPortal(occupant: Occupant, portal: Portal): void;
  arrived(occupant: Occupant): void;
  ticked(tick: number): void;
}

export interface ZoneOptions {
  readonly map: GameMap;
  readonly state: MapState;
  readonly aoiBlockCells: number;
  readonly tuned: boolean;
  readonly counters: Counters;
  readonly random: Random;
  readonly events: ZoneEvents;
}

export interface Newcomer extends Omit<AddCommand, "op" | "id"> {
  readonly isPlayer: boolean;
}

/** One running copy of a map: its simulation, its occupants and their replication. It has no clock. */
export class Zone implements OccupantHost {
  readonly simulation: Simulation;
  readonly replicator: Replicator;
  readonly desk: RequestDesk;
  readonly download: MapDownload;
  readonly occupants = new Map<string, Occupant>();
  /** The players. */
  readonly viewers: Replica[] = [];
  readonly #options: ZoneOptions;
  readonly #entityClass: new () => Entity;
  readonly #aoi: Aoi<Replica>;
  readonly #portals: PortalIndex;
  readonly #byId: (Occupant | undefined)[] = [];
  /** Occupants that may be in another cell than hooks last heard of. */
  #inNewCell: Occupant[] = [];
  #spareList: Occupant[] = [];
  readonly #arrivals: Occupant[] = [];
  /**
   * By id, the part of its cell that an occupant can walk in without changing block. Checking against
   * these numbers touches no object, and with thousands of occupants the objects are not in the cache.
   */
  readonly #quietBoxes: number[] = [];
  readonly #noteMoveOf = (id: number): void => this.#noteMove(this.#byId[id] as Occupant);
  #publishCount = 0;

  constructor(options: ZoneOptions) {
    const { map, state, aoiBlockCells, counters, events } = options;
    this.#options = options;
    this.#entityClass = entityClassOf(state);
    this.#aoi = new Aoi(aoiBlockCells);
    this.#portals = new PortalIndex(map.portals);
    state.mapVersion = map.grid.version;
    this.simulation = new Simulation(map.grid.clone());
    this.replicator = new (options.tuned ? TunedReplicator : StockReplicator)(state, this.#aoi);
    this.desk = new RequestDesk(this.simulation, counters, (occupant, refusal) =>
      events.refused(occupant, refusal),
    );
    this.download = new MapDownload(map, aoiBlockCells);
  }

  add({ isPlayer, ...newcomer }: Newcomer): Occupant {
    checkSpeed(newcomer.speed);
    checkStandable(this.simulation, newcomer.at);
    const entity = new this.#entityClass();
    entity.name = newcomer.name;
    const body = this.simulation.add({ op: "add", id: this.simulation.freeId(), ...newcomer });
    const occupant = new Occupant(this, body, entity, isPlayer);
    const { replica } = occupant;
    occupant.portal = this.#portals.at(occupant.cellX, occupant.cellY);
    replica.showLeg(body.leg);
    this.#byId[body.id] = occupant;
    this.occupants.set(body.key, occupant);
    this.replicator.add(replica, isPlayer);
    this.#place(replica, newcomer.at.x, newcomer.at.y);
    if (isPlayer) this.viewers.push(replica);
    return occupant;
  }

  remove(occupant: Occupant): void {
    if (!occupant.present) return;
    const { body, replica } = occupant;
    occupant.present = false;
    replica.link = undefined;
    this.simulation.control({ op: "remove", id: body.id });
    this.#byId[body.id] = undefined;
    this.occupants.delete(body.key);
    this.replicator.remove(replica);
    if (occupant.isPlayer) this.viewers.splice(this.viewers.indexOf(replica), 1);
  }

  /** Nearest first. */
  near(point: Point, radius: number): Occupant[] {
    return this.#aoi
      .candidatesNear(point.x, point.y, radius)
      .map(({ id }) => this.#byId[id] as Occupant)
      .map((occupant) => ({ occupant, away: distance(point, occupant.position) }))
      .filter(({ away }) => away <= radius)
      .sort((a, b) => a.away - b.away)
      .map(({ occupant }) => occupant);
  }

  setCells(cells: readonly Cell[], blocked: boolean): void {
    const { simulation } = this;
    const { grid } = simulation;
    const outside = cells.find(
      ({ x, y }) => !Number.isInteger(x) || !Number.isInteger(y) || !grid.contains(x, y),
    );
    if (outside) throw new RangeError(`(${outside.x}, ${outside.y}) is not a cell of this map`);
    const changing = cells.filter(({ x, y }) => grid.blocked(x, y) !== blocked).map(({ x, y }) => ({ x, y }));
    if (changing.length === 0) return;

    const closing = new Set(blocked ? changing.map(({ x, y }) => `${x},${y}`) : []);
    const refuge = this.placeFor({}, (x, y) => closing.has(`${x},${y}`));
    const { stopped, pushed } = simulation.setCells({ op: "cells", cells: changing, blocked, refuge });
    this.#options.state.mapVersion = grid.version;
    this.desk.cellsChangedAtTick = simulation.tick;
    const frame = this.download.change(changing.map((cell) => ({ ...cell, blocked })));
    for (const { link } of this.viewers) if (link?.hasMap) link.queueUrgent(frame);
    for (const { id } of stopped) this.interfered(this.#byId[id] as Occupant, "adjusted");
    for (const { id } of pushed) this.interfered(this.#byId[id] as Occupant, "teleported");
  }

  /** The centre of the cell or spawn asked for if it is free, and otherwise of a free spawn. */
  placeFor(wish: Pick<Portal, "cell" | "spawn">, alsoBlocked?: (x: number, y: number) => boolean): Point {
    const { x, y } = placeOn(
      this.simulation.grid,
      this.#options.map.spawns,
      wish,
      this.#options.random,
      alsoBlocked,
    );
    return cellCenter(x, y);
  }

  interfered(occupant: Occupant, how: Interference): void {
    this.desk.interfered(occupant, how);
    if (how !== "teleported") return;
    const { position, cell } = occupant;
    this.#place(occupant.replica, position.x, position.y);
    occupant.portal = this.#portals.at(cell.x, cell.y);
    occupant.passedCells = undefined;
    this.#inNewCell.push(occupant);
  }

  /** The first message for the occupant's link, which is ready for patches from then on. */
  firstState({ replica, epoch }: Occupant): Uint8Array {
    const link = replica.link as Link;
    // It shows whatever the game has done to the player so far, so nothing is left to acknowledge.
    this.#showNewLegs();
    link.heardEpoch = link.toldEpoch = epoch;
    link.ready = true;
    const state = this.replicator.firstState(replica);
    this.#options.counters.bytesSent += state.length;
    return state;
  }

  /** Sends a frame, after whatever waits on the link, without waiting for the end of the tick. */
  sendNow(link: Link, frame: Uint8Array): void {
    link.queueUrgent(frame);
    this.#options.counters.bytesSent += link.flush();
  }

  /** Call before a game's own message, so that it does not overtake news of what the game did first. */
  sendNewsOf(occupant: Occupant): void {
    const { link } = occupant.replica;
    this.desk.queueMotionIfDue(occupant);
    if (link?.urgent) this.#options.counters.bytesSent += link.flush();
  }

  /** One tick: requests, movement, then portals and the game's hooks. */
  step(): void {
    const { events, counters } = this.#options;
    this.desk.judgeQueued();
    this.simulation.step();
    this.simulation.world.forEachOutside(this.#quietBoxes, this.#noteMoveOf);
    // Hooks may remove occupants and give their ids to others, so ids are resolved before any runs.
    for (const { id } of this.simulation.arrivals) {
      const occupant = this.#byId[id] as Occupant;
      occupant.arrivedInEpoch = occupant.epoch;
      this.#arrivals.push(occupant);
    }
    // Teleports by these hooks wait for the next tick, so two cells that send to each other cannot loop.
    const inNewCell = this.#inNewCell;
    [this.#inNewCell, this.#spareList] = [this.#spareList, inNewCell];
    for (const occupant of inNewCell) this.#reportCells(occupant);
    empty(inNewCell);
    for (const occupant of this.#arrivals) {
      if (occupant.present && occupant.arrivedInEpoch === occupant.epoch) events.arrived(occupant);
    }
    empty(this.#arrivals);
    events.ticked(this.simulation.tick);
    counters.ticks++;
  }

  /**
   * Sends replies and patches, in one write a client. With an interval above 1, a client's patches
   * wait for its turn unless a reply takes them along, and the clients' turns are spread evenly.
   */
  publish(patchIntervalTicks = 1): void {
    this.#showNewLegs();
    this.desk.queueAnswers();

    const turn = this.#publishCount++ % patchIntervalTicks;
    const skips = this.replicator.skipsPatchesUnderLoad;
    let bytesSent = 0;
    const deliver: Deliver = ({ id }, link, frame) => {
      if (link.urgent || skips || id % patchIntervalTicks === turn) bytesSent += link.flush(frame);
      else if (frame) link.queue(frame);
    };
    if (!skips || turn === 0) this.replicator.patch(this.viewers, deliver);
    else for (const viewer of this.viewers) if (viewer.link) deliver(viewer, viewer.link, undefined);
    this.#options.counters.bytesSent += bytesSent;
  }

  #showNewLegs(): void {
    const { newLegs, bodies } = this.simulation;
    for (const body of newLegs) if (bodies[body.id] === body) this.#byId[body.id]?.replica.showLeg(body.leg);
    empty(newLegs);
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
    occupant.passedCells = cellsAlong(waypointAt(track, this.simulation.tick - 1, speed), { x, y });
  }

  #reportCells(occupant: Occupant): void {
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
    const { events } = this.#options;
    events.changedCell(occupant);
    if (portal && steppedOn && occupant.isPlayer && occupant.present && occupant.portal === portal) {
      events.enteredPortal(occupant, portal);
    }
  }
}
