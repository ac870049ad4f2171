import { along, GRID_SIZE } from "../../shared/math/geometry.js";
import { adjacent, around, type BlockKey } from "./aoi.js";
import { shownBlock } from "./block-feed.js";
import type { Member } from "./member.js";
import type { SharedSight } from "./shared-sight.js";
import { type Crowd, entryOf, type Listener, type Trace, type TraceEnd } from "./shot-trace.js";
import type { Visibility } from "./visibility.js";

/** No line reaches a point on a wall, so an end there is looked for this much earlier. */
const BEFORE_WALL_UNITS = 1 / 32;

export interface ShotTeller<M, T> {
  /** `units` is where the viewers' part of its way begins. */
  start(trace: T, units: number, namesShooter: boolean): Uint8Array;
  stop(trace: T, namesTarget: boolean): Uint8Array;
  /** It is gone, and the viewers are not to know where. */
  lose(trace: T): Uint8Array;
  /** Makes one message of records. */
  pack(records: readonly Uint8Array[]): Uint8Array;
  send(viewer: M, message: Uint8Array): void;
}

/**
 * Who gets which shot, and from where on. A viewer is told of a shot once, when it comes into their nine blocks or
 * their sight, and once more when it is over. The work is for each crowd, and not for each viewer.
 */
export class ShotAudience<M extends Member, T extends Trace<M>> {
  readonly #visibility: Visibility<M>;
  readonly #teller: ShotTeller<M, Trace<M>>;
  readonly #traces: Trace<M>[] = [];
  readonly #listeners = new Map<M, Listener<M>>();
  readonly #crowds = new Map<BlockKey | SharedSight<M>, Crowd<M>>();
  /** The longest of any listener's sight. Below 0 if none has one. */
  #sightRange = -1;

  constructor(visibility: Visibility<M>, teller: ShotTeller<M, T>) {
    this.#visibility = visibility;
    this.#teller = teller;
  }

  add(trace: T): void {
    this.#traces.push(trace);
  }

  /** For a new connection, which has no shot yet. */
  listen(viewer: M): void {
    this.#listeners.set(viewer, {
      viewer,
      crowd: undefined,
      extras: new Set(),
      records: undefined,
      skipped: undefined,
    });
  }

  forget(viewer: M): void {
    this.#leaveCrowd(this.#listeners.get(viewer) as Listener<M>);
    this.#listeners.delete(viewer);
  }

  /** Call once the patch of `tick` is built, so that who has whom is as of that. */
  tellAll(tick: number): void {
    for (const listener of this.#listeners.values()) this.#follow(listener, tick);
    const hadSights = this.#sightRange >= 0;
    this.#sightRange = -1;
    for (const { seers } of this.#visibility.sights.active)
      for (const { sight = 0 } of seers) this.#sightRange = Math.max(this.#sightRange, sight);
    const traces = this.#traces;
    let kept = 0;
    for (const trace of traces) {
      if (!trace.isGhost) {
        const wasSkipped = this.#sightRange >= 0 && !hadSights && trace.lookedUnits >= 0;
        if (wasSkipped) trace.lookedUnits = reachAt(trace, tick - 1);
        if (this.#sightRange >= 0 || tick >= trace.crossesAtTick) this.#look(trace, reachAt(trace, tick));
        if (trace.end) this.#tellEnd(trace, trace.end);
      }
      if (trace.isGhost && trace.crowds.length > 0) this.#flyOn(trace, tick - (trace.waitTicks ?? 0));
      if (!trace.isGhost || trace.crowds.length > 0) traces[kept++] = trace;
    }
    traces.length = kept;
    for (const crowd of this.#crowds.values()) this.#send(crowd);
  }

  #send(crowd: Crowd<M>): void {
    const teller = this.#teller;
    let shared: Uint8Array | undefined;
    for (const listener of crowd.listeners) {
      const { viewer, records, skipped } = listener;
      if (records) teller.send(viewer, teller.pack(records));
      if (skipped) {
        teller.send(viewer, teller.pack(crowd.records.filter((record) => !skipped.includes(record))));
      } else if (crowd.records.length > 0) {
        shared ??= teller.pack(crowd.records);
        teller.send(viewer, shared);
      }
      listener.records = listener.skipped = undefined;
    }
    if (crowd.records.length > 0) crowd.records = [];
    if (crowd.traces.length <= crowd.pruneAt) return;
    crowd.traces = crowd.traces.filter(({ crowds }) => crowds.length > 0);
    crowd.pruneAt = 2 * crowd.traces.length;
  }

  /** One who has come to look from elsewhere keeps the shots that they have, and gets those that are under way there. */
  #follow(listener: Listener<M>, tick: number): void {
    const { viewer, crowd: before, extras } = listener;
    const key = viewer.viewSight ?? viewer.viewBlock;
    if (key === null || key === before?.key) return;
    const crowd = this.#crowds.get(key) ?? this.#gather(key);
    for (const trace of before?.traces ?? []) {
      if (!holds(before, trace) || holds(crowd, trace)) continue;
      if (trace.isGhost) this.#tellOne(listener, this.#teller.lose(trace));
      else this.#hold(listener, trace);
    }
    for (const trace of crowd.traces)
      if (!trace.isGhost && !holds(before, trace) && !extras.has(trace)) {
        const units = crowd.sight ? trace.lookedUnits : Math.max(trace.lookedUnits, reachAt(trace, tick - 1));
        this.#tellOne(listener, this.#teller.start(trace, units, trace.shooter === viewer));
      }
    this.#leaveCrowd(listener);
    listener.crowd = crowd;
    crowd.listeners.push(listener);
  }

  /** A sight finds its shots with the next look. */
  #gather(key: BlockKey | SharedSight<M>): Crowd<M> {
    const sight = typeof key === "number" ? undefined : key;
    const entries = sight && new Map<Trace<M>, number>();
    const crowd: Crowd<M> = { key, sight, listeners: [], traces: [], pruneAt: 0, entries, records: [] };
    this.#crowds.set(key, crowd);
    for (const trace of sight ? [] : this.#traces) {
      if (trace.isGhost || !adjacent(trace.block, key as BlockKey)) continue;
      crowd.traces.push(trace);
      trace.crowds.push(crowd);
    }
    return crowd;
  }

  #leaveCrowd(listener: Listener<M>): void {
    const { crowd } = listener;
    listener.crowd = undefined;
    crowd?.listeners.splice(crowd.listeners.indexOf(listener), 1);
    if (crowd?.listeners.length === 0) this.#crowds.delete(crowd.key);
  }

  #look(trace: Trace<M>, untilUnits: number): void {
    const { from, direction, lookedUnits } = trace;
    const fromUnits = Math.min(Math.max(lookedUnits, 0), untilUnits);
    const { aoi } = this.#visibility;
    if (lookedUnits < 0) this.#tellShooter(trace);
    for (let units = lookedUnits < 0 ? 0 : Math.min(fromUnits + GRID_SIZE, untilUnits); ; ) {
      const block = aoi.blockAt(from.x + direction.x * units, from.y + direction.y * units);
      if (block !== trace.block) this.#enterBlock(trace, block, units);
      if (units === untilUnits) break;
      units = Math.min(units + GRID_SIZE, untilUnits);
    }
    if (this.#sightRange >= 0) this.#lookBySights(trace, fromUnits, untilUnits);
    trace.lookedUnits = untilUnits;
    trace.crossesAtTick = trace.tickAt(untilUnits + this.#unitsInBlock(trace, untilUnits));
  }

  /** How much further it can fly without leaving its block. */
  #unitsInBlock({ from, direction }: Trace<M>, units: number): number {
    const side = this.#visibility.aoi.blockUnits;
    const toEdge = (start: number, rate: number): number => {
      const at = start + rate * units;
      return rate === 0
        ? Number.POSITIVE_INFINITY
        : ((Math.floor(at / side) + Number(rate > 0)) * side - at) / rate;
    };
    return Math.min(toEdge(from.x, direction.x), toEdge(from.y, direction.y));
  }

  /** They are told all of their own shot. Mostly their block is too. */
  #tellShooter(trace: Trace<M>): void {
    const listener = this.#listeners.get(trace.shooter);
    const key = listener?.crowd?.key;
    const block = this.#visibility.aoi.blockAt(trace.from.x, trace.from.y);
    if (!listener || (typeof key === "number" && adjacent(key, block) && !trace.shooter.hidden)) return;
    this.#hold(listener, trace);
    this.#tellOne(listener, this.#teller.start(trace, 0, true));
  }

  #enterBlock(trace: Trace<M>, block: BlockKey, units: number): void {
    for (let index = 0; index < 9; index++) {
      const key = around(block, index);
      const crowd = adjacent(key, trace.block) ? undefined : this.#crowds.get(key);
      if (crowd) this.#start(crowd, trace, units);
    }
    trace.block = block;
  }

  #lookBySights(trace: Trace<M>, fromUnits: number, untilUnits: number): void {
    const { aoi, sights } = this.#visibility;
    const { x, y } = along(trace.from, trace.direction, (fromUnits + untilUnits) / 2);
    const entries = new Map<Crowd<M>, number>();
    const ask = (seer: M): void => {
      const crowd = seer.sight !== undefined && seer.sharedSight && this.#crowds.get(seer.sharedSight);
      if (!crowd || holds(crowd, trace)) return;
      const seesShooter = trace.lookedUnits < 0 && has(crowd, trace.shooter);
      const units = seesShooter
        ? 0
        : entryOf(sights.lines, seer, trace, fromUnits, entries.get(crowd) ?? untilUnits);
      if (units !== undefined) entries.set(crowd, units);
    };
    for (const { members, hiddenMembers } of aoi.blocksNear(
      x,
      y,
      this.#sightRange + (untilUnits - fromUnits) / 2,
    )) {
      for (const member of members) ask(member);
      for (const member of hiddenMembers) ask(member);
    }
    for (const [crowd, units] of entries) this.#start(crowd, trace, units);
  }

  #start(crowd: Crowd<M>, trace: Trace<M>, units: number): void {
    crowd.traces.push(trace);
    crowd.entries?.set(trace, units);
    trace.crowds.push(crowd);
    this.#tell(crowd, trace, this.#teller.start(trace, units, units === 0 && has(crowd, trace.shooter)));
  }

  #tellEnd(trace: Trace<M>, { units, why, target }: TraceEnd<M>): void {
    const teller = this.#teller;
    const hasTarget = (crowd: Crowd<M>): boolean => target !== undefined && has(crowd, target);
    const seenUnits = why === "wall" ? Math.max(0, units - BEFORE_WALL_UNITS) : units;
    const knows = (crowd: Crowd<M>): boolean =>
      !crowd.sight || hasTarget(crowd) || this.#sees(crowd.sight, trace, seenUnits, seenUnits);
    const victim = target && this.#listeners.get(target);
    if (victim && !victim.extras.has(trace) && !holds(victim.crowd, trace)) {
      this.#hold(victim, trace);
      this.#tellOne(victim, teller.start(trace, units, false));
    }
    trace.isGhost = true;
    trace.crowds = trace.crowds.filter((crowd) => {
      if (!knows(crowd)) return true;
      crowd.entries?.delete(trace);
      this.#tell(crowd, trace, teller.stop(trace, hasTarget(crowd)));
      return false;
    });
    for (const listener of trace.holders ?? []) {
      const { viewer, crowd } = listener;
      listener.extras.delete(trace);
      if (!crowd) continue;
      const isTold = viewer === trace.shooter || viewer === target || knows(crowd);
      this.#tellOne(
        listener,
        isTold ? teller.stop(trace, viewer === target || hasTarget(crowd)) : teller.lose(trace),
      );
    }
  }

  /**
   * An end in the fog would tell where somebody stands, or by the range where the shot began, and so would the time at
   * which it is told. So for those viewers it flies on, until it would come into sight or be spent wherever it began.
   */
  #flyOn(trace: Trace<M>, tick: number): void {
    const units = trace.unitsAt(tick);
    const fromUnits = Math.min(trace.lookedUnits, units);
    trace.crowds = trace.crowds.filter((crowd) => {
      const isSpent = units >= trace.range + (crowd.entries?.get(trace) as number);
      if (!isSpent && !this.#sees(crowd.sight as SharedSight<M>, trace, fromUnits, units)) return true;
      crowd.entries?.delete(trace);
      this.#tell(crowd, trace, this.#teller.lose(trace));
      return false;
    });
    trace.lookedUnits = units;
  }

  #sees({ seers }: SharedSight<M>, trace: Trace<M>, fromUnits: number, untilUnits: number): boolean {
    const { lines } = this.#visibility.sights;
    for (const seer of seers)
      if (entryOf(lines, seer, trace, fromUnits, untilUnits) !== undefined) return true;
    return false;
  }

  #hold(listener: Listener<M>, trace: Trace<M>): void {
    if (listener.extras.has(trace)) return;
    listener.extras.add(trace);
    trace.holders ??= [];
    trace.holders.push(listener);
  }

  #tell(crowd: Crowd<M>, { holders }: Trace<M>, record: Uint8Array): void {
    if (crowd.listeners.length > 0) crowd.records.push(record);
    if (!holders) return;
    for (const holder of holders) {
      if (holder.crowd !== crowd) continue;
      holder.skipped ??= [];
      holder.skipped.push(record);
    }
  }

  #tellOne(listener: Listener<M>, record: Uint8Array): void {
    listener.records ??= [];
    listener.records.push(record);
  }
}

/** Whether all in the crowd have the member. */
function has<M extends Member>({ key, sight }: Crowd<M>, member: M): boolean {
  return sight ? sight.has(member) : adjacent(shownBlock(member), key as BlockKey);
}

function holds<M extends Member>(crowd: Crowd<M> | undefined, trace: Trace<M>): boolean {
  return crowd !== undefined && (crowd.entries?.has(trace) ?? trace.crowds.includes(crowd));
}

function reachAt<M extends Member>(trace: Trace<M>, tick: number): number {
  return Math.min(trace.unitsAt(tick), trace.lastUnits);
}
