import { SightLines } from "../../shared/sight/sight-lines.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { empty } from "../base/empty.js";
import type { Aoi } from "./aoi.js";
import { Eye } from "./eye.js";
import type { Member } from "./member.js";
import { Scene, Spot } from "./scene.js";
import { type Lookout, SharedSight } from "./shared-sight.js";

/** With more newcomers than this, it is cheaper for every sight to look all round. */
const MOST_NEWCOMERS = 64;
const SORT_INTERVAL_TICKS = 60;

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
  readonly #unsettled: M[] = [];
  #view: { readonly scene: Scene; readonly eye: Eye } | undefined;
  #checkedRevision = -1;
  #refreshedTick = 0;
  #sortAtTick = 0;
  #madeCount = 0;
  #stampCount = 0;

  constructor(simulation: Simulation, aoi: Aoi<M>) {
    this.#simulation = simulation;
    this.#aoi = aoi;
  }

  get lines(): SightLines {
    return this.#viewOfMap().scene.lines;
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
    sight.mustLook = true;
    if (range === undefined) return;
    sight.seers.add(member);
    this.#noteSeer(sight, member);
  }

  leave(member: M): void {
    const sight = member.sharedSight;
    if (!sight) return;
    member.sharedSight = undefined;
    sight.mates.delete(member);
    sight.mustLook = true;
    if (sight.seers.delete(member)) this.#noteSeer(sight, member);
    if (sight.team !== undefined && sight.mates.size === 0) this.#teams.delete(sight.team);
  }

  /** It has been hidden or shown, to all or to a watcher. */
  noteHiding(member: M): void {
    const { sharedSight } = member;
    if (sharedSight?.seers.has(member)) this.#noteSeer(sharedSight, member);
  }

  /** It has appeared, gone, or been hidden or teleported. */
  noteJump(member: M): void {
    if (this.active.size === 0) return;
    this.#newcomers.push(member);
    this.#unsettle(member);
  }

  /** Between patches: those who are in a sight at this moment, and were in a patch before. It changes no sight. */
  lookAround({ mates, seers }: SharedSight<M>): M[] {
    const { scene, eye } = this.#viewOfMap();
    const found = new Set(mates);
    const spot = new Spot();
    for (const seer of seers) {
      this.#refresh(seer, scene);
      eye.lookFrom(seer.body, seer.sight as number, seer.isViewer, this.#simulation.tick);
      for (const other of this.#aoi.candidatesNear(eye.at.x, eye.at.y, eye.reach)) {
        if (found.has(other)) continue;
        this.#refresh(other, scene);
        if (eye.lookAt(scene.readAhead(other.id, spot))) found.add(other);
      }
    }
    return [...found].filter(({ block, nextHidden }) => block !== null && !nextHidden);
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

  /** Call once for each patch. Each sight is brought up to date just before its `visit`, while it is in the cache. */
  update(tick: number, oldestTick: number, visit: (sight: SharedSight<M>) => void): void {
    if (this.active.size > 0) {
      const lookout = this.#lookout(tick, oldestTick);
      // Neighbours look at the same others, so going by block keeps those in the cache too.
      if (tick >= this.#sortAtTick) this.#sortActive(tick);
      for (const sight of this.active) {
        sight.update(lookout);
        visit(sight);
      }
    }
    for (const member of this.#unsettled) member.isUnsettled = false;
    empty(this.#unsettled);
    empty(this.#newcomers);
  }

  #sortActive(tick: number): void {
    const blockOf = ({ viewers }: SharedSight<M>): number => viewers[0].viewpoint.block ?? 0;
    const sorted = [...this.active].sort((a, b) => blockOf(a) - blockOf(b));
    this.active.clear();
    for (const sight of sorted) this.active.add(sight);
    this.#sortAtTick = tick + SORT_INTERVAL_TICKS;
  }

  #lookout(tick: number, oldestTick: number): Lookout<M> {
    const { scene, eye } = this.#viewOfMap();
    const { revision } = scene.lines.grid;
    const newcomers = [...new Set(this.#newcomers)].filter(({ block, hidden }) => block !== null && !hidden);
    if (revision !== this.#checkedRevision || newcomers.length > MOST_NEWCOMERS)
      for (const sight of this.active) sight.mustLook = true;
    this.#checkedRevision = revision;
    this.#aoi.forEachBlock((_, { members, hiddenMembers }) => {
      for (const member of members) this.#refresh(member, scene);
      for (const member of hiddenMembers) this.#refresh(member, scene);
    });
    this.#refreshedTick = this.#simulation.tick;
    const takeStamp = (): number => 2 * ++this.#stampCount;
    return { aoi: this.#aoi, scene, eye, tick, oldestTick, newcomers, takeStamp };
  }

  #refresh(member: M, scene: Scene): void {
    const { tick } = this.#simulation;
    if (!scene.refresh(member.body, tick, tick - this.#refreshedTick)) this.#unsettle(member);
  }

  #unsettle(member: M): void {
    if (!member.isUnsettled) this.#unsettled.push(member);
    member.isUnsettled = true;
    if (member.sight !== undefined && member.sharedSight) member.sharedSight.mustLook = true;
  }

  #viewOfMap(): { readonly scene: Scene; readonly eye: Eye } {
    const { grid, terrain } = this.#simulation.grounds;
    if (this.#view?.scene.lines.grid !== grid) {
      const scene = new Scene(new SightLines(grid, terrain));
      this.#view = { scene, eye: new Eye(scene) };
      this.#checkedRevision = -1;
    }
    return this.#view;
  }

  #noteSeer(sight: SharedSight<M>, seer: M): void {
    if (sight.team === undefined || sight.viewers.length === 0) return;
    sight.changedSeers.add(seer);
    this.teamsWithNews.add(sight);
  }
}
