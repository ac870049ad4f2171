import type { Simulation } from "../../shared/simulation/simulation.js";
import { empty } from "../base/empty.js";
import { Aoi, adjacent, type BlockKey, type News } from "./aoi.js";
import {
  alwaysSeenBy,
  hasExceptions,
  isEmpty,
  mergeNews,
  takeNewsFromScratch,
  takeOwnNews,
} from "./exceptions.js";
import type { Member } from "./member.js";
import { Timeline } from "./timeline.js";

/** Takes news, and the viewers who are all to get it. Both are overwritten afterwards. */
export type TellAudience<M> = (news: News<M>, viewers: readonly M[]) => void;

interface EndedWatch<M> {
  readonly viewer: M;
  readonly target: M;
  readonly tick: number;
}

/**
 * The one owner of who sees whom: in a first state, in each patch, and as far back as `seenBy` looks.
 * A patch is `commit`, `markChanged` for each changed member, then `tellAll`.
 */
export class Visibility<M extends Member> {
  readonly aoi: Aoi<M>;
  readonly #keptTicks: number;
  readonly #simulation: Simulation;
  readonly #endedWatches: EndedWatch<M>[] = [];
  readonly #audience: M[] = [];
  #committedTick = 0;

  constructor(simulation: Simulation, blockCells: number, keptTicks: number) {
    this.aoi = new Aoi(blockCells);
    this.#keptTicks = keptTicks;
    this.#simulation = simulation;
  }

  setHidden(member: M, hidden: boolean): void {
    if (hidden === member.nextHidden) return;
    this.aoi.setHidden(member, hidden);
    member.hiding ??= new Timeline(false);
    this.#set(member.hiding, hidden);
  }

  setWatching(viewer: M, target: M, watching: boolean): void {
    let watch = viewer.watches?.get(target);
    if (watching === (watch?.now ?? false) || viewer.nextBlock === null || target.nextBlock === null) return;
    if (!watch) {
      watch = new Timeline(false);
      viewer.watches ??= new Map();
      viewer.watches.set(target, watch);
      target.watchers ??= new Set();
      target.watchers.add(viewer);
    }
    this.#set(watch, watching);
    if (!watching) this.#endedWatches.push({ viewer, target, tick: this.#nextPatchTick() });
  }

  remove(member: M): void {
    this.aoi.remove(member);
    for (const target of member.watches?.keys() ?? []) forgetWatch(member, target);
    for (const viewer of member.watchers ?? []) forgetWatch(viewer, member);
  }

  /** Who is in a first state: those whom the viewer may see now. One who was in no patch yet follows with the next. */
  firstSeen(viewer: M): M[] {
    const block = viewer.nextBlock as BlockKey;
    const near = this.aoi
      .visibleFrom(block)
      .filter((other) => !other.nextHidden && adjacent(other.nextBlock, block));
    const always = [...alwaysSeenBy(viewer)].filter((other) => other === viewer || other.block !== null);
    viewer.had = new Set([...near, ...always]);
    return [...viewer.had];
  }

  /** Whether the viewer's client has the other, as of its latest patch. */
  has(viewer: M, other: M): boolean {
    if (viewer.had) return viewer.had.has(other);
    return adjacent(shownBlock(other), viewer.viewBlock) || viewer.exceptions?.has(other) === true;
  }

  /** The same, as of the patch of a recent tick. */
  hadAt(viewer: M, other: M, tick: number): boolean {
    const block = other.blocks.at(tick);
    if (block === null) return false;
    if (other === viewer || viewer.watches?.get(other)?.at(tick)) return true;
    return !other.hiding?.at(tick) && adjacent(block, viewer.blocks.at(tick) ?? viewer.nextBlock);
  }

  commit(): void {
    const tick = this.#nextPatchTick();
    this.#forgetEndedWatches(tick - this.#keptTicks);
    for (const member of this.aoi.commit()) this.#set(member.blocks, member.block);
    this.#committedTick = this.#simulation.tick;
  }

  markChanged(member: M): void {
    this.aoi.markChanged(member);
  }

  /** Tells each listening viewer once. The viewers of a block are one audience, but for those whose news differs. */
  tellAll(tell: TellAudience<M>): void {
    const audience = this.#audience;
    this.aoi.forEachBlock((block, members) => {
      for (const viewer of members) {
        if (!viewer.isListening) continue;
        const news = this.#takeNewsIfDifferent(viewer, block);
        if (news) tell(news, [viewer]);
        else audience.push(viewer);
      }
      if (audience.length > 0) tell(this.aoi.diff(block, block), audience);
      empty(audience);
    });
    this.aoi.settle();
  }

  /** News that only adds to the block's is left in `ownNews`. */
  #takeNewsIfDifferent(viewer: M, block: BlockKey): News<M> | undefined {
    const was = viewer.viewBlock;
    viewer.viewBlock = block;
    viewer.ownNews = undefined;
    if (viewer.had) return takeNewsFromScratch(viewer, this.aoi.visibleFrom(block));
    if (!hasExceptions(viewer)) return was === block ? undefined : this.aoi.diff(was, block);
    const own = takeOwnNews(viewer, {
      had: (other) => adjacent(other.crossed ? other.previousBlock : shownBlock(other), was),
      has: (other) => adjacent(shownBlock(other), block),
    });
    if (was !== block || own.overruled.size > 0) return mergeNews(this.aoi.diff(was, block), own);
    if (!isEmpty(own)) viewer.ownNews = own;
    return undefined;
  }

  #forgetEndedWatches(oldestTick: number): void {
    while (this.#endedWatches[0]?.tick < oldestTick) {
      const { viewer, target } = this.#endedWatches.shift() as EndedWatch<M>;
      if (viewer.watches?.get(target)?.wasAlways(false, oldestTick)) forgetWatch(viewer, target);
    }
  }

  #nextPatchTick(): number {
    return Math.max(this.#simulation.tick, this.#committedTick + 1);
  }

  #set<T>(timeline: Timeline<T>, value: T): void {
    const tick = this.#nextPatchTick();
    timeline.set(value, tick, tick - this.#keptTicks);
  }
}

function shownBlock({ hidden, block }: Member): BlockKey | null {
  return hidden ? null : block;
}

function forgetWatch<M extends Member>(viewer: M, target: M): void {
  viewer.watches?.delete(target);
  if (viewer.watches?.size === 0) viewer.watches = undefined;
  target.watchers?.delete(viewer);
}
