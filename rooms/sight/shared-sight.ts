import type { Body } from "../../shared/simulation/body.js";
import { empty } from "../base/empty.js";
import type { Aoi, AoiMember, Feed, News } from "./aoi.js";
import { type Eye, ticksToWalk } from "./eye.js";
import { type Scene, Spot } from "./scene.js";
import { NEVER, Sightings } from "./sightings.js";

/** A sight looks all round this often. Looking ahead, and the delay with which others are drawn, make up for it. */
const LOOK_INTERVAL_TICKS = 3;
/** Someone stays in sight while both could walk back, in this many ticks, to where one saw the other. So nobody flickers. */
const HOLD_TICKS = 9.5;
/** But not for longer than this in a bush, or one who stood just inside it would be sent for good. */
const BUSH_HOLD_TICKS = 6;
const MOST_PAST_SIGHTINGS = 32;

/** A member, as far as a shared sight knows it. */
export interface Seen extends AoiMember {
  readonly id: number;
  readonly body: Body;
  readonly isViewer: boolean;
  readonly sight: number | undefined;
  /** For this patch: it has done more than walk, or it is gone or hidden. */
  readonly isUnsettled: boolean;
  inSights: Set<object> | undefined;
  /** Notes of the sight that is being updated. */
  stamp: number;
  sightingIndex: number;
}

/** What all the sights of a room have to go by in one patch. */
export interface Lookout<M extends Seen> {
  readonly aoi: Aoi<M>;
  readonly scene: Scene;
  readonly eye: Eye;
  readonly tick: number;
  readonly oldestTick: number;
  /** Those who have appeared or been teleported. They are looked for at once. */
  readonly newcomers: readonly M[];
  /** Gives a number that no member has as its stamp, nor the one after it. */
  takeStamp(): number;
}

interface PastSighting<M> {
  readonly target: M;
  readonly sinceTick: number;
  readonly untilTick: number;
}

const [here, seenFrom, seenAt] = [new Spot(), new Spot(), new Spot()];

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
  /** Has it look all round in the next patch, and check all the reasons that it has. */
  mustLook = true;
  readonly #sightings = new Sightings<M>();
  #past: PastSighting<M>[] = [];
  readonly #news: News<M> = { left: [], entered: [], updated: [] };
  /** Spreads the sights over the ticks. */
  readonly #phase: number;
  #lookedRound = -1;
  /** Check ticks are counted from this one, so that they stay small integers. */
  #lookedTick = 0;

  constructor(team: string | undefined, phase: number) {
    this.team = team;
    this.#phase = phase;
  }

  has(member: M): boolean {
    return member.inSights?.has(this) === true;
  }

  had(member: M): boolean {
    return this.has(member) ? !this.#news.entered.includes(member) : this.#news.left.includes(member);
  }

  hadAt(member: M, tick: number): boolean {
    const sightings = this.#sightings;
    if (this.has(member) && sightings.sinceTick(sightings.targets.indexOf(member)) <= tick) return true;
    return this.#past.some(
      (past) => past.target === member && past.sinceTick <= tick && tick < past.untilTick,
    );
  }

  members(): readonly M[] {
    return this.#sightings.targets;
  }

  news(): News<M> {
    return this.#news;
  }

  update(lookout: Lookout<M>): void {
    const { left, entered, updated } = this.#news;
    const round = Math.floor((lookout.tick + this.#phase) / LOOK_INTERVAL_TICKS);
    empty(left);
    empty(entered);
    empty(updated);
    if (this.mustLook || round !== this.#lookedRound || !this.#followUp(lookout)) this.#lookAllRound(lookout);
    this.mustLook = false;
    this.#lookedRound = round;
    // Seldom, since it is one more place in memory to visit.
    if (this.#past.length > MOST_PAST_SIGHTINGS && left.length > 0)
      this.#past = this.#past.filter(({ untilTick }) => untilTick >= lookout.oldestTick);
  }

  /** When its last viewer has gone. */
  forgetAll(tick: number): void {
    for (let index = this.#sightings.targets.length - 1; index >= 0; index--) this.#end(index, tick);
    this.mustLook = true;
  }

  /** Between two looks, checks only those who may have gone too far. Returns false if a whole look is needed after all. */
  #followUp(lookout: Lookout<M>): boolean {
    const { targets, seers, checkTicks } = this.#sightings;
    const { updated } = this.#news;
    const elapsedTicks = lookout.tick - this.#lookedTick;
    for (let index = targets.length - 1; index >= 0; index--) {
      const target = targets[index];
      if ((target.isUnsettled || checkTicks[index] <= elapsedTicks) && !this.#stays(index, lookout)) {
        // Another of the team may see whom this one has lost.
        if (this.team !== undefined && seers[index] && isShown(target)) return false;
        this.#end(index, lookout.tick);
      } else if (target.changed) {
        updated.push(target);
      }
    }
    for (const newcomer of lookout.newcomers) {
      if (this.has(newcomer)) continue;
      if (this.mates.has(newcomer)) this.#enter(newcomer, lookout.tick);
      else for (const seer of this.seers) if (this.#finds(seer, newcomer, -1, lookout)) break;
    }
    return true;
  }

  #lookAllRound(lookout: Lookout<M>): void {
    const { aoi, scene, eye, tick } = lookout;
    const { targets, seers, checkTicks } = this.#sightings;
    const { updated } = this.#news;
    const known = lookout.takeStamp();
    const found = known + 1;
    const knownCount = targets.length;
    this.#lookedTick = tick;
    empty(updated);
    for (let index = 0; index < knownCount; index++) {
      targets[index].stamp = known;
      targets[index].sightingIndex = index;
    }
    for (const mate of this.mates) {
      if (mate.hidden) continue;
      const index = mate.stamp === known ? mate.sightingIndex : this.#enter(mate, tick);
      mate.stamp = found;
      seers[index] = undefined;
      checkTicks[index] = NEVER;
    }
    for (const seer of this.seers) {
      eye.lookFrom(seer.body, seer.sight as number, seer.isViewer, tick);
      const reachSquare = eye.reach * eye.reach;
      for (const { members } of aoi.blocksNear(eye.at.x, eye.at.y, eye.reach)) {
        for (const member of members) {
          if (member.stamp === found || scene.squareAhead(member.id, eye.at) > reachSquare) continue;
          const from = eye.lookAt(scene.readAhead(member.id, here));
          if (!from) continue;
          this.#note(
            member.stamp === known ? member.sightingIndex : this.#enter(member, tick),
            seer,
            from,
            lookout,
          );
          member.stamp = found;
        }
      }
    }
    for (let index = knownCount - 1; index >= 0; index--) {
      const target = targets[index];
      if (target.stamp !== found && !this.#isHeld(index, lookout)) this.#end(index, tick);
      else if (target.changed) updated.push(target);
    }
  }

  #stays(index: number, lookout: Lookout<M>): boolean {
    const target = this.#sightings.targets[index];
    const seer = this.#sightings.seers[index];
    if (!isShown(target)) return false;
    return !seer || this.#isHeld(index, lookout) || this.#finds(seer, target, index, lookout);
  }

  /** `index` is -1 for one who is not in sight yet. */
  #finds(seer: M, target: M, index: number, lookout: Lookout<M>): boolean {
    const { scene, eye, tick } = lookout;
    eye.lookFrom(seer.body, seer.sight as number, seer.isViewer, tick);
    const from =
      scene.squareAhead(target.id, eye.at) <= eye.reach * eye.reach &&
      eye.lookAt(scene.readAhead(target.id, here));
    if (from) this.#note(index < 0 ? this.#enter(target, tick) : index, seer, from, lookout);
    return Boolean(from);
  }

  /** The target is `here`. */
  #note(index: number, seer: M, from: Spot, { eye, tick }: Lookout<M>): void {
    this.#sightings.note(index, seer, from, here, tick);
    // Seen from where the seer stands, it holds until the next look. From further ahead, it may not.
    this.#sightings.checkTicks[index] =
      from === eye.at ? NEVER : tick - this.#lookedTick + LOOK_INTERVAL_TICKS;
  }

  /** Whether the line that there once was still is, and near enough to both. */
  #isHeld(index: number, { scene, tick }: Lookout<M>): boolean {
    const sightings = this.#sightings;
    const target = sightings.targets[index];
    const seer = sightings.seers[index];
    if (!isShown(target) || !seer || !this.seers.has(seer)) return false;
    const { lines } = scene;
    sightings.read(index, seenFrom, seenAt, lines);
    if (this.mustLook && !lines.canSee(seenFrom, seer.sight as number, seenAt)) return false;
    let spareTicks = HOLD_TICKS - ticksToWalk(seer.body, scene.read(seer.id, here), seenFrom, lines, tick);
    if (spareTicks < 0) return false;
    spareTicks = Math.min(
      spareTicks,
      HOLD_TICKS - ticksToWalk(target.body, scene.read(target.id, here), seenAt, lines, tick),
    );
    if (here.isHiddenFrom(seenAt))
      spareTicks = Math.min(spareTicks, sightings.seenTick(index) + BUSH_HOLD_TICKS - tick);
    if (spareTicks < 0) return false;
    sightings.checkTicks[index] = tick - this.#lookedTick + 1 + Math.floor(spareTicks);
    return true;
  }

  #enter(member: M, tick: number): number {
    member.inSights ??= new Set();
    member.inSights.add(this);
    this.#news.entered.push(member);
    return this.#sightings.add(member, tick);
  }

  #end(index: number, untilTick: number): void {
    const target = this.#sightings.targets[index];
    target.inSights?.delete(this);
    this.#news.left.push(target);
    this.#past.push({ target, sinceTick: this.#sightings.sinceTick(index), untilTick });
    this.#sightings.remove(index);
  }
}

function isShown({ block, hidden }: AoiMember): boolean {
  return block !== null && !hidden;
}
