import type { SightLines } from "../../shared/sight/sight-lines.js";
import { empty } from "../base/empty.js";
import type { Aoi, AoiMember, Feed, News } from "./aoi.js";
import { type Sighted, Sighting } from "./sighting.js";

/** Others are drawn further behind than this, so nobody who is found so late is missed on a screen. */
const LOOK_INTERVAL_TICKS = 2;

/** A member, as far as a shared sight knows it. */
export interface Seen extends AoiMember, Sighted {
  /** Marks it as known to the sight that is being updated. */
  stamp: number;
  inSights: Set<object> | undefined;
}

/** What all the sights of a room look at in one patch. */
export interface Scene<M extends Seen> {
  readonly aoi: Aoi<M>;
  readonly lines: SightLines;
  readonly tick: number;
  readonly oldestTick: number;
  /** Those who have appeared or jumped. They are looked for at once. */
  readonly newcomers: readonly M[];
  takeStamp(): number;
}

/** Whom a team sees, or one actor who has a sight and no team. All its viewers get the same frame. */
export class SharedSight<M extends Seen> implements Feed<M> {
  readonly team: string | undefined;
  readonly mates = new Set<M>();
  /** The mates that have a sight. */
  readonly seers = new Set<M>();
  /** Those among them, present or former, of whom its viewers have to be told. */
  readonly changedSeers = new Set<M>();
  /** Without any, it is not worked out. */
  readonly viewers: M[] = [];
  /** Set when its mates, their ranges or the walls have changed. */
  mustRecheck = true;
  /** Set when a seer has jumped. */
  mustLook = false;
  readonly #seen = new Map<M, Sighting<M>>();
  readonly #ended: Sighting<M>[] = [];
  readonly #news: News<M> = { left: [], entered: [], updated: [] };
  /** Spreads the sights over the ticks. */
  readonly #phase: number;

  constructor(team: string | undefined, phase: number) {
    this.team = team;
    this.#phase = phase;
  }

  has(member: M): boolean {
    return this.#seen.has(member);
  }

  had(member: M): boolean {
    return this.has(member) ? !this.#news.entered.includes(member) : this.#news.left.includes(member);
  }

  hadAt(member: M, tick: number): boolean {
    const covers = (sighting?: Sighting<M>): boolean =>
      sighting?.target === member && sighting.sinceTick <= tick && tick < sighting.untilTick;
    return covers(this.#seen.get(member)) || this.#ended.some(covers);
  }

  members(): Iterable<M> {
    return this.#seen.keys();
  }

  news(): News<M> {
    return this.#news;
  }

  /** Between patches: those in sight at this moment. It changes nothing. */
  lookAround(aoi: Aoi<M>, lines: SightLines, tick: number): M[] {
    const found = new Set(this.mates);
    for (const { eye, sight = 0 } of this.seers) {
      eye.refresh(lines, tick);
      for (const other of aoi.candidatesNear(eye.x, eye.y, eye.reachOf(sight))) {
        if (found.has(other)) continue;
        other.eye.refresh(lines, tick);
        if (eye.lookAt(other.eye, sight, lines)) found.add(other);
      }
    }
    return [...found].filter(({ block, nextHidden }) => block !== null && !nextHidden);
  }

  update(scene: Scene<M>): void {
    const { left, entered, updated } = this.#news;
    const stamp = scene.takeStamp();
    const due = this.mustRecheck || this.mustLook || (scene.tick + this.#phase) % LOOK_INTERVAL_TICKS === 0;
    empty(left);
    empty(entered);
    empty(updated);
    for (const sighting of this.#seen.values()) {
      const { target } = sighting;
      if (this.#holds(sighting, scene, due)) this.#keep(target, stamp);
      else left.push(target);
    }
    this.mustRecheck = this.mustLook = false;
    if (due || left.length > 0) this.#search(scene, stamp);
    else if (scene.newcomers.length > 0) this.#greet(scene, stamp);
    // Another of the team may have found one whom the first has lost.
    for (let index = left.length - 1; index >= 0; index--) {
      if (left[index].stamp === stamp) left.splice(index, 1);
      else this.#end(left[index], scene.tick);
    }
    while (this.#ended[0]?.untilTick < scene.oldestTick) this.#ended.shift();
  }

  /** When its last viewer has gone. */
  forgetAll(tick: number): void {
    for (const member of [...this.#seen.keys()]) this.#end(member, tick);
    this.mustRecheck = true;
  }

  #holds(sighting: Sighting<M>, { lines, tick }: Scene<M>, due: boolean): boolean {
    const { target, seer } = sighting;
    if (target.block === null || target.hidden) return false;
    if (!seer) return !this.mustRecheck || this.mates.has(target);
    if (this.mustRecheck && (this.mates.has(target) || !this.seers.has(seer) || !sighting.isStillTrue(lines)))
      return false;
    return sighting.holds(lines, tick, due);
  }

  #search(scene: Scene<M>, stamp: number): void {
    for (const mate of this.mates)
      if (mate.stamp !== stamp && !mate.hidden) this.#add(mate, stamp, scene.tick);
    for (const seer of this.seers) {
      const { eye, sight = 0 } = seer;
      for (const { members } of scene.aoi.blocksNear(eye.x, eye.y, eye.reachOf(sight)))
        this.#lookFor(members, seer, scene, stamp);
    }
  }

  #greet(scene: Scene<M>, stamp: number): void {
    for (const member of scene.newcomers)
      if (member.stamp !== stamp && this.mates.has(member)) this.#add(member, stamp, scene.tick);
    for (const seer of this.seers) this.#lookFor(scene.newcomers, seer, scene, stamp);
  }

  #lookFor(members: readonly M[], seer: M, { lines, tick }: Scene<M>, stamp: number): void {
    const { eye, sight = 0 } = seer;
    const reach = eye.reachOf(sight);
    for (const member of members) {
      if (member.stamp === stamp || eye.squareTo(member.eye) > reach * reach) continue;
      const from = eye.lookAt(member.eye, sight, lines);
      if (from) this.#add(member, stamp, tick).note(seer, from, tick);
    }
  }

  #add(member: M, stamp: number, tick: number): Sighting<M> {
    let sighting = this.#seen.get(member);
    if (sighting) {
      sighting.seer = undefined;
      this.#keep(member, stamp);
      return sighting;
    }
    sighting = new Sighting(member, tick);
    member.stamp = stamp;
    member.inSights ??= new Set();
    member.inSights.add(this);
    this.#seen.set(member, sighting);
    this.#news.entered.push(member);
    return sighting;
  }

  #keep(member: M, stamp: number): void {
    member.stamp = stamp;
    if (member.changed) this.#news.updated.push(member);
  }

  #end(member: M, tick: number): void {
    const sighting = this.#seen.get(member) as Sighting<M>;
    sighting.untilTick = tick;
    member.inSights?.delete(this);
    this.#seen.delete(member);
    this.#ended.push(sighting);
  }
}
