import type { GameMap, Portal } from "../../shared/map/game-map.js";
import { type Cell, cellCenter, distance, type Point } from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import type { AddCommand } from "../../shared/simulation/commands.js";
import { Simulation } from "../../shared/simulation/simulation.js";
import type { Counters } from "../base/counters.js";
import { Aoi, empty } from "../replication/aoi.js";
import type { Replica } from "../replication/replica.js";
import type { Deliver, Replicator } from "../replication/replicator.js";
import { type Entity, entityClassOf, type MapState } from "../replication/state.js";
import { StockReplicator } from "../replication/stock-replicator.js";
import { TunedReplicator } from "../replication/tuned-replicator.js";
import { MapDownload } from "../session/map-download.js";
import { RequestDesk } from "../session/request-queue.js";
import type { Link } from "../session/send-queue.js";
import type { Refusal } from "./actor.js";
import { type CellEvents, Whereabouts } from "./cell-tracker.js";
import { placeOn } from "./placement.js";
import { checkSpeed, checkStandable, type Interference, Occupant, type OccupantHost } from "./zone-actor.js";

/** What happens in a tick, for the room to pass on to the game. None of these may throw. */
export interface ZoneEvents extends CellEvents {
  refused(occupant: Occupant, refusal: Refusal): void;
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
  readonly #whereabouts: Whereabouts;
  readonly #byId: (Occupant | undefined)[] = [];
  readonly #arrivals: Occupant[] = [];
  #publishCount = 0;

  constructor(options: ZoneOptions) {
    const { map, state, aoiBlockCells, counters, events } = options;
    this.#options = options;
    this.#entityClass = entityClassOf(state);
    this.#aoi = new Aoi(aoiBlockCells);
    state.mapVersion = map.grid.version;
    this.simulation = new Simulation(map.grid.clone());
    this.#whereabouts = new Whereabouts({
      simulation: this.simulation,
      aoi: this.#aoi,
      byId: this.#byId,
      portals: map.portals,
      events,
    });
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
    replica.showLeg(body.leg);
    this.#byId[body.id] = occupant;
    this.occupants.set(body.key, occupant);
    this.replicator.add(replica, isPlayer);
    this.#whereabouts.add(occupant);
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
    if (how === "teleported") this.#whereabouts.teleported(occupant);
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
    this.#whereabouts.noteMoves();
    // Hooks may remove occupants and give their ids to others, so ids are resolved before any runs.
    for (const { id } of this.simulation.arrivals) {
      const occupant = this.#byId[id] as Occupant;
      occupant.arrivedInEpoch = occupant.epoch;
      this.#arrivals.push(occupant);
    }
    this.#whereabouts.reportCells();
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
}
