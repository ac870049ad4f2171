import { SightLines } from "../../shared/sight/sight-lines.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { empty } from "../base/empty.js";
import type { Aoi } from "./aoi.js";
import type { Member } from "./member.js";
import { type Scene, SharedSight } from "./shared-sight.js";

/** With more newcomers than this, it is cheaper for every sight to look all round. */
const MOST_NEWCOMERS = 32;

/** A room's teams and sights. Until some viewer has one, they cost nothing. */
export class Sights<M extends Member> {
  /** Those that have viewers. */
  readonly active = new Set<SharedSight<M>>();
  /** Those with `changedSeers`. */
  readonly teamsWithNews = new Set<SharedSight<M>>();
  readonly #simulation: Simulation;
  readonly #aoi: Aoi<M>;
  readonly #teams = new Map<string, SharedSight<M>>();
  readonly #newcomers: M[] = [];
  #lines: SightLines | undefined;
  #checkedRevision = -1;
  #madeCount = 0;
  #stamp = 0;

  constructor(simulation: Simulation, aoi: Aoi<M>) {
    this.#simulation = simulation;
    this.#aoi = aoi;
  }

  get lines(): SightLines {
    const { grid, terrain } = this.#simulation.grounds;
    if (this.#lines?.grid !== grid) {
      this.#lines = new SightLines(grid, terrain);
      this.#checkedRevision = -1;
    }
    return this.#lines;
  }

  set(member: M, range: number | undefined, team: string | undefined): void {
    // One who is alone keeps their own, and so loses nobody who is still in range.
    const own = member.team === undefined ? member.sharedSight : undefined;
    const shared = team !== undefined ? this.#teams.get(team) : own;
    this.leave(member);
    member.sight = range;
    member.team = team;
    if (range === undefined && team === undefined) return;
    const sight = shared ?? new SharedSight<M>(team, this.#madeCount++);
    if (team !== undefined) this.#teams.set(team, sight);
    member.sharedSight = sight;
    sight.mates.add(member);
    sight.mustRecheck = true;
    if (range === undefined) return;
    sight.seers.add(member);
    this.#noteSeer(sight, member);
  }

  leave(member: M): void {
    const sight = member.sharedSight;
    if (!sight) return;
    member.sharedSight = undefined;
    sight.mates.delete(member);
    sight.mustRecheck = true;
    if (sight.seers.delete(member)) this.#noteSeer(sight, member);
    if (sight.team !== undefined && sight.mates.size === 0) this.#teams.delete(sight.team);
  }

  noteHiding(member: M): void {
    const { sharedSight } = member;
    if (sharedSight?.seers.has(member)) this.#noteSeer(sharedSight, member);
  }

  /** It has appeared or jumped. */
  noteNewcomer(member: M): void {
    if (this.active.size === 0) return;
    this.#newcomers.push(member);
    if (member.sharedSight?.seers.has(member)) member.sharedSight.mustLook = true;
  }

  moveViewer(viewer: M, to: SharedSight<M> | undefined, tick: number): void {
    const from = viewer.viewSight;
    viewer.viewSight = to;
    from?.viewers.splice(from.viewers.indexOf(viewer), 1);
    if (from?.viewers.length === 0) {
      from.forgetAll(tick);
      this.active.delete(from);
    }
    to?.viewers.push(viewer);
    if (to) this.active.add(to);
  }

  /** Call once for each patch, and then `update` each active sight with what this returns. */
  setScene(tick: number, oldestTick: number): Scene<M> {
    const { lines } = this;
    const newcomers = [...new Set(this.#newcomers)].filter(({ block, hidden }) => block !== null && !hidden);
    const wallsChanged = lines.grid.revision !== this.#checkedRevision;
    this.#checkedRevision = lines.grid.revision;
    empty(this.#newcomers);
    for (const sight of this.active) {
      sight.mustRecheck ||= wallsChanged;
      sight.mustLook ||= newcomers.length > MOST_NEWCOMERS;
    }
    const now = this.#simulation.tick;
    this.#aoi.forEachBlock((_, members) => {
      for (const { eye } of members) eye.refresh(lines, now);
    });
    return { aoi: this.#aoi, lines, tick, oldestTick, newcomers, takeStamp: () => ++this.#stamp };
  }

  #noteSeer(sight: SharedSight<M>, seer: M): void {
    if (sight.team === undefined || sight.viewers.length === 0) return;
    sight.changedSeers.add(seer);
    this.teamsWithNews.add(sight);
  }
}
