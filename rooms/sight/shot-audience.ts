import { along, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import type { Ray } from "../../shared/shots/sweep.js";
import { adjacent, around, type BlockKey } from "./aoi.js";
import type { Member } from "./member.js";
import type { SharedSight } from "./shared-sight.js";
import type { Visibility } from "./visibility.js";

/** A shot's way is looked at in steps of this length, so no speed takes one through a view unseen. */
const STEP_UNITS = GRID_SIZE / 2;
/** Halvings of a step. The steps themselves count from the start, and would tell of it. */
const EDGE_HALVINGS = 8;
/** So many bits fit a small integer in every build of V8. */
const WORD_BITS = 30;

export interface TraceEnd<M> {
  readonly units: number;
  readonly why: "hit" | "wall" | "range";
  readonly target: M | undefined;
}

/** A shot, as far as sight knows it. */
export abstract class Trace<M extends Member> implements Ray {
  abstract readonly from: Point;
  abstract readonly direction: Point;
  abstract readonly shooter: M;
  abstract readonly range: number;
  /** How long after a place is passed its verdict falls. */
  abstract readonly waitTicks: number | undefined;
  end: TraceEnd<M> | undefined = undefined;
  /** How much of its way has been looked at, or -1. */
  lookedUnits = -1;
  block: BlockKey | null = null;
  /** A bit for each viewer whose client has it, by id. */
  readonly told: number[] = [];
  /** The sights that it has come into, and where. */
  sights: Map<SharedSight<M>, number> | undefined = undefined;
  /** Once it has ended: those who have it, and could not see that. */
  unaware: M[] | undefined = undefined;

  /** How far it has flown by a tick, if nothing stops it. */
  abstract unitsAt(tick: number): number;
  /** Where it ends, as far as is known. */
  abstract get lastUnits(): number;
}

export interface ShotTeller<M, T> {
  /** `units` is where the viewer's part of its way begins. */
  start(viewer: M, trace: T, units: number, namesShooter: boolean): void;
  stop(viewer: M, trace: T, namesTarget: boolean): void;
  /** It is gone, and the viewer is not to know where. */
  lose(viewer: M, trace: T): void;
}

/** Where a listener looked from at the latest patch. One with a sight has no block. */
interface Outlook<M extends Member> {
  readonly viewer: M;
  block: BlockKey | null;
  sight: SharedSight<M> | undefined;
}

/**
 * Who gets which shot, and from where on. A viewer is told of a shot once, when it comes into their nine blocks or
 * their sight, and once more when it is over.
 */
export class ShotAudience<M extends Member, T extends Trace<M>> {
  readonly #visibility: Visibility<M>;
  readonly #teller: ShotTeller<M, T>;
  readonly #traces: T[] = [];
  /** By id, with holes. */
  readonly #outlooks: (Outlook<M> | undefined)[] = [];
  readonly #groups = new Map<BlockKey | SharedSight<M>, M[]>();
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
    while (this.#outlooks.length <= viewer.body.id) this.#outlooks.push(undefined);
    this.#outlooks[viewer.body.id] = { viewer, block: null, sight: undefined };
  }

  forget(viewer: M): void {
    const { id } = viewer.body;
    this.#leaveGroup(this.#outlooks[id] as Outlook<M>);
    this.#outlooks[id] = undefined;
    const word = Math.floor(id / WORD_BITS);
    for (const trace of this.#traces) {
      if (word < trace.told.length) trace.told[word] &= ~(1 << (id % WORD_BITS));
      trace.unaware &&= trace.unaware.filter((other) => other !== viewer);
    }
  }

  /** Call once the patch of `tick` is built, so that who has whom is as of that. */
  tellAll(tick: number): void {
    for (const outlook of this.#outlooks) if (outlook) this.#follow(outlook);
    this.#sightRange = -1;
    for (const { seers } of this.#visibility.sights.active)
      for (const { sight = 0 } of seers) this.#sightRange = Math.max(this.#sightRange, sight);
    const traces = this.#traces;
    let kept = 0;
    for (const trace of traces) {
      if (!trace.unaware) {
        this.#look(trace, Math.min(trace.unitsAt(tick), trace.lastUnits));
        if (trace.end) this.#tellEnd(trace, trace.end);
      }
      if (trace.unaware) this.#flyOn(trace, trace.unaware, tick - (trace.waitTicks ?? 0));
      if (!trace.end || trace.unaware?.length) traces[kept++] = trace;
    }
    traces.length = kept;
  }

  /** One who has come to look from elsewhere gets the shots that are under way there. */
  #follow(outlook: Outlook<M>): void {
    const { viewer } = outlook;
    const sight = viewer.viewSight;
    const block = sight ? null : viewer.viewBlock;
    if (sight === outlook.sight && block === outlook.block) return;
    this.#leaveGroup(outlook);
    outlook.sight = sight;
    outlook.block = block;
    const key = sight ?? block;
    if (key === null) return;
    this.#groups.set(key, [...(this.#groups.get(key) ?? []), viewer]);
    for (const trace of this.#traces)
      if (!trace.end && (sight ? trace.sights?.has(sight) : adjacent(trace.block, block)))
        this.#start(viewer, trace, trace.lookedUnits);
  }

  #leaveGroup({ viewer, sight, block }: Outlook<M>): void {
    const key = sight ?? block;
    if (key === null) return;
    const others = (this.#groups.get(key) as M[]).filter((other) => other !== viewer);
    if (others.length > 0) this.#groups.set(key, others);
    else this.#groups.delete(key);
  }

  #look(trace: T, untilUnits: number): void {
    const { from, direction, shooter, lookedUnits } = trace;
    if (lookedUnits < 0 && this.#isListening(shooter)) this.#start(shooter, trace, 0);
    const fromUnits = Math.min(Math.max(lookedUnits, 0), untilUnits);
    const { aoi } = this.#visibility;
    for (let units = lookedUnits < 0 ? 0 : Math.min(fromUnits + GRID_SIZE, untilUnits); ; ) {
      const block = aoi.blockAt(from.x + direction.x * units, from.y + direction.y * units);
      if (block !== trace.block) this.#enterBlock(trace, block, units);
      if (units === untilUnits) break;
      units = Math.min(units + GRID_SIZE, untilUnits);
    }
    if (this.#sightRange >= 0) this.#lookBySights(trace, fromUnits, untilUnits);
    trace.lookedUnits = untilUnits;
  }

  #enterBlock(trace: T, block: BlockKey, units: number): void {
    for (let index = 0; index < 9; index++) {
      const key = around(block, index);
      const viewers = adjacent(key, trace.block) ? undefined : this.#groups.get(key);
      if (viewers) for (const viewer of viewers) this.#start(viewer, trace, units);
    }
    trace.block = block;
  }

  #lookBySights(trace: T, fromUnits: number, untilUnits: number): void {
    const { x, y } = along(trace.from, trace.direction, (fromUnits + untilUnits) / 2);
    const reach = this.#sightRange + (untilUnits - fromUnits) / 2;
    const entries = new Map<SharedSight<M>, number>();
    const ask = (seer: M): void => {
      const sight = seer.sharedSight;
      if (seer.sight === undefined || !sight || trace.sights?.has(sight)) return;
      const seesShooter = trace.lookedUnits < 0 && sight.has(trace.shooter);
      const units = seesShooter ? 0 : this.#entryOf(seer, trace, fromUnits, entries.get(sight) ?? untilUnits);
      if (units !== undefined) entries.set(sight, units);
    };
    for (const { members, hiddenMembers } of this.#visibility.aoi.blocksNear(x, y, reach)) {
      for (const member of members) ask(member);
      for (const member of hiddenMembers) ask(member);
    }
    for (const [sight, units] of entries) {
      trace.sights ??= new Map();
      trace.sights.set(sight, units);
      for (const viewer of this.#groups.get(sight) ?? []) this.#start(viewer, trace, units);
    }
  }

  /** The first place on a stretch of the way that the seer sees. */
  #entryOf({ body, sight = 0 }: M, ray: Ray, fromUnits: number, untilUnits: number): number | undefined {
    const { lines } = this.#visibility.sights;
    const eye = { x: body.mover.rawX, y: body.mover.rawY };
    const sees = (units: number): boolean => lines.canSee(eye, sight, along(ray.from, ray.direction, units));
    let unseen = fromUnits;
    let seen = fromUnits;
    while (!sees(seen)) {
      if (seen === untilUnits) return undefined;
      unseen = seen;
      seen = Math.min(seen + STEP_UNITS, untilUnits);
    }
    for (let left = EDGE_HALVINGS; left > 0 && seen > unseen; left--) {
      const middle = (seen + unseen) / 2;
      if (sees(middle)) seen = middle;
      else unseen = middle;
    }
    return seen;
  }

  #start(viewer: M, trace: T, units: number): void {
    const { told, shooter } = trace;
    const { id } = viewer.body;
    const word = Math.floor(id / WORD_BITS);
    const bit = 1 << (id % WORD_BITS);
    while (told.length <= word) told.push(0);
    if (told[word] & bit) return;
    told[word] |= bit;
    const namesShooter = viewer === shooter || (units === 0 && this.#visibility.has(viewer, shooter));
    this.#teller.start(viewer, trace, units, namesShooter);
  }

  #tellEnd(trace: T, { units, why, target }: TraceEnd<M>): void {
    if (target && this.#isListening(target)) this.#start(target, trace, units);
    for (let word = 0; word < trace.told.length; word++) {
      for (let bits = trace.told[word]; bits !== 0; bits &= bits - 1) {
        const { viewer, sight } = this.#outlooks[
          word * WORD_BITS + 31 - Math.clz32(bits & -bits)
        ] as Outlook<M>;
        const hasTarget = target !== undefined && (viewer === target || this.#visibility.has(viewer, target));
        const knows = !sight || hasTarget || why === "wall" || viewer === trace.shooter;
        if (knows || this.#sees(sight, trace, units, units)) this.#teller.stop(viewer, trace, hasTarget);
        else trace.unaware = [...(trace.unaware ?? []), viewer];
      }
    }
  }

  /**
   * An end in the fog would tell where somebody stands, or by the range where the shot began, and so would the time at
   * which it is told. So for those viewers it flies on, until it would come into sight or be spent wherever it began.
   */
  #flyOn(trace: T, unaware: readonly M[], tick: number): void {
    const units = trace.unitsAt(tick);
    trace.unaware = unaware.filter((viewer) => {
      const sight = viewer.viewSight;
      const lastUnits = trace.range + ((sight && trace.sights?.get(sight)) ?? 0);
      if (sight && units < lastUnits && !this.#sees(sight, trace, trace.lookedUnits, units)) return true;
      this.#teller.lose(viewer, trace);
      return false;
    });
    trace.lookedUnits = units;
  }

  #sees({ seers }: SharedSight<M>, ray: Ray, fromUnits: number, untilUnits: number): boolean {
    for (const seer of seers) if (this.#entryOf(seer, ray, fromUnits, untilUnits) !== undefined) return true;
    return false;
  }

  #isListening(member: M): boolean {
    return this.#outlooks[member.body.id]?.viewer === member;
  }
}
