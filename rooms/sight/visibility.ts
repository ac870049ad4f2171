import type { Simulation } from "../../shared/simulation/simulation.js";
import { empty } from "../base/empty.js";
import { Aoi, adjacent, type BlockKey, type Feed, isEmpty, type News } from "./aoi.js";
import { BlockFeed, shownBlock } from "./block-feed.js";
import { alwaysSeenBy, hasExceptions, mergeNews, takeNewsFromScratch, takeOwnNews } from "./exceptions.js";
import type { Member } from "./member.js";
import type { SharedSight } from "./shared-sight.js";
import { Sights } from "./sights.js";
import { Timeline } from "./timeline.js";
import { Watches } from "./watches.js";

/** Takes news, and the viewers who are all to get it. Both are overwritten afterwards. */
export type TellAudience<M> = (news: News<M>, viewers: readonly M[]) => void;

/**
 * The one owner of who sees whom: in a first state, in each patch, and as far back as `seenBy` looks. A viewer has
 * the nine blocks around its viewpoint, or what that one's sight has, and its exceptions besides.
 * A patch is `commit`, `markChanged` for each changed member, then `tellAll`.
 */
export class Visibility<M extends Member> {
  readonly aoi: Aoi<M>;
  readonly sights: Sights<M>;
  /** The viewers whose sight, team or viewpoint is news to their client. */
  readonly changedViewers = new Set<M>();
  readonly #simulation: Simulation;
  readonly #keptTicks: number;
  readonly #watches = new Watches<M>();
  readonly #blockFeed: BlockFeed<M>;
  /** Those who look from another. */
  readonly #spectators = new Set<M>();
  /** Those who have had a first state since the latest patch. */
  readonly #joiners = new Set<M>();
  readonly #audience: M[] = [];
  #committedTick = 0;
  /** The tick of the patch that is being built. */
  #patchTick = 0;

  constructor(simulation: Simulation, blockCells: number, keptTicks: number) {
    this.aoi = new Aoi(blockCells);
    this.sights = new Sights(simulation, this.aoi);
    this.#blockFeed = new BlockFeed(this.aoi);
    this.#simulation = simulation;
    this.#keptTicks = keptTicks;
  }

  setHidden(member: M, hidden: boolean): void {
    if (hidden === member.nextHidden) return;
    this.aoi.setHidden(member, hidden);
    this.sights.noteHiding(member);
    member.hiding ??= new Timeline(false);
    this.#set(member.hiding, hidden);
  }

  setWatching(viewer: M, target: M, watching: boolean): void {
    const tick = this.#nextPatchTick();
    if (viewer.nextBlock === null || target.nextBlock === null) return;
    const isChange = this.#watches.set(viewer, target, watching, tick, tick - this.#keptTicks);
    if (isChange && target.nextHidden) this.sights.noteHiding(target);
  }

  setSight(member: M, range: number | undefined, team: string | undefined): void {
    if (range === member.sight && team === member.team) return;
    this.sights.set(member, range, team);
    if (member.isViewer) this.changedViewers.add(member);
    for (const viewer of this.#spectators) if (viewer.viewpoint === member) this.changedViewers.add(viewer);
  }

  setViewpoint(viewer: M, viewpoint: M): void {
    if (viewpoint === viewer.viewpoint) return;
    viewer.standIns ??= new Timeline<M | undefined>(undefined);
    this.#set(viewer.standIns, viewpoint === viewer ? undefined : viewpoint);
    if (viewpoint === viewer) this.#spectators.delete(viewer);
    else this.#spectators.add(viewer);
    this.changedViewers.add(viewer);
  }

  remove(member: M): void {
    this.aoi.remove(member);
    this.#watches.remove(member);
    for (const viewer of this.#spectators)
      if (viewer === member || viewer.viewpoint === member) this.setViewpoint(viewer, viewer);
    // The game may still ask what its sight and team were.
    this.sights.leave(member);
    if (member.isViewer) this.changedViewers.add(member);
  }

  /** Who is in a first state: those whom the viewer may see now. One who was in no patch yet follows with the next. */
  firstSeen(viewer: M): M[] {
    const block = viewer.viewpoint.nextBlock as BlockKey;
    const sight = viewer.nextViewSight;
    const inView =
      (sight && this.sights.lookAround(sight)) ??
      this.aoi.visibleFrom(block).filter((other) => !other.nextHidden && adjacent(other.nextBlock, block));
    const always = [...alwaysSeenBy(viewer)].filter((other) => other === viewer || other.block !== null);
    viewer.had = new Set([...inView, ...always]);
    this.#joiners.add(viewer);
    return [...viewer.had];
  }

  /** Whether the viewer's client has the other, as of its latest patch. */
  has(viewer: M, other: M): boolean {
    if (viewer.had) return viewer.had.has(other);
    const inView = viewer.viewSight?.has(other) ?? adjacent(shownBlock(other), viewer.viewBlock);
    return inView || viewer.exceptions?.has(other) === true;
  }

  /** The same, as of the patch of a recent tick. */
  hadAt(viewer: M, other: M, tick: number): boolean {
    const block = other.blocks.at(tick);
    if (block === null) return false;
    const viewpoint = viewer.standIns?.at(tick) ?? viewer;
    if ([viewer, viewpoint].some((one) => one === other || one.watches?.get(other)?.at(tick))) return true;
    return (
      viewer.viewSights?.at(tick)?.hadAt(other, tick) ??
      (!other.hiding?.at(tick) && adjacent(block, viewpoint.blocks.at(tick)))
    );
  }

  /** The viewers whose clients have the member, as of their latest patch. A player is always among their own. */
  viewersOf(member: M): M[] {
    const candidates = new Set([
      member,
      ...(member.block === null ? [] : this.aoi.allAround(member.block)),
      ...[...(member.inSights ?? [])].flatMap(({ viewers }) => viewers),
      ...(member.watchers ?? []),
      ...this.#spectators,
      ...this.#joiners,
      ...this.changedViewers,
    ]);
    return [...candidates].filter(
      (viewer) =>
        viewer.isViewer &&
        viewer.nextBlock !== null &&
        (viewer === member || (viewer.isListening && this.has(viewer, member))),
    );
  }

  commit(): void {
    this.#patchTick = this.#nextPatchTick();
    this.#watches.forgetEnded(this.#patchTick - this.#keptTicks);
    for (const viewer of this.changedViewers) {
      if (viewer.nextViewSight === viewer.viewSight) continue;
      viewer.had ??= new Set(this.#membersOf(viewer));
      this.sights.moveViewer(viewer, viewer.nextViewSight, this.#patchTick);
      viewer.viewSights ??= new Timeline<SharedSight<M> | undefined>(undefined);
      this.#set(viewer.viewSights, viewer.viewSight);
    }
    for (const member of this.aoi.commit()) {
      this.#set(member.blocks, member.block);
      if (member.crossed && (member.previousBlock === null || shownBlock(member) === null))
        this.sights.noteJump(member);
    }
    this.#committedTick = this.#simulation.tick;
  }

  markChanged(member: M): void {
    this.aoi.markChanged(member);
  }

  /** Tells each listening viewer once. Those of a block or a sight are one audience, but for any whose news differs. */
  tellAll(tell: TellAudience<M>): void {
    this.aoi.forEachBlock((block, { viewers }) => {
      for (const viewer of viewers)
        if (viewer.isListening && !viewer.viewSight && viewer.viewpoint === viewer)
          this.#addFromBlock(viewer, block, tell);
      this.#tellBlock(block, tell);
    });
    for (const viewer of this.#spectators) {
      if (!viewer.isListening || viewer.viewSight) continue;
      const block = viewer.viewpoint.block as BlockKey;
      this.#addFromBlock(viewer, block, tell);
      this.#tellBlock(block, tell);
    }
    this.sights.update(this.#patchTick, this.#patchTick - this.#keptTicks, (sight) =>
      this.#tellSight(sight, tell),
    );
    this.aoi.settle();
    if (this.#joiners.size > 0) this.#joiners.clear();
    if (this.changedViewers.size > 0) this.changedViewers.clear();
  }

  #addFromBlock(viewer: M, block: BlockKey, tell: TellAudience<M>): void {
    const feed = this.#blockFeed;
    feed.was = viewer.viewBlock;
    feed.now = viewer.viewBlock = block;
    this.#addToAudience(viewer, feed, feed.was === block, tell);
  }

  #tellBlock(block: BlockKey, tell: TellAudience<M>): void {
    if (this.#audience.length > 0) tell(this.aoi.diff(block, block), this.#audience);
    empty(this.#audience);
  }

  #tellSight(sight: SharedSight<M>, tell: TellAudience<M>): void {
    for (const viewer of sight.viewers)
      if (viewer.isListening) this.#addToAudience(viewer, sight, true, tell);
    if (this.#audience.length > 0) tell(sight.news(), this.#audience);
    empty(this.#audience);
  }

  /** A viewer whose news differs from the audience's is told at once. News that only adds to it is left in `ownNews`. */
  #addToAudience(viewer: M, feed: Feed<M>, isShared: boolean, tell: TellAudience<M>): void {
    viewer.ownNews = undefined;
    const own = !viewer.had && hasExceptions(viewer) ? takeOwnNews(viewer, feed) : undefined;
    if (viewer.had) {
      tell(takeNewsFromScratch(viewer, feed), [viewer]);
    } else if (!isShared || own?.overruled.size) {
      tell(own ? mergeNews(feed.news(), own) : feed.news(), [viewer]);
    } else {
      if (own && !isEmpty(own)) viewer.ownNews = own;
      this.#audience.push(viewer);
    }
  }

  /** All whom a viewer's client has. */
  #membersOf({ viewSight, viewBlock, exceptions = new Set() }: M): M[] {
    const inView = viewSight?.members() ?? (viewBlock === null ? [] : this.aoi.visibleFrom(viewBlock));
    return [...inView, ...exceptions];
  }

  #nextPatchTick(): number {
    return Math.max(this.#simulation.tick, this.#committedTick + 1);
  }

  #set<T>(timeline: Timeline<T>, value: T): void {
    const tick = this.#nextPatchTick();
    timeline.set(value, tick, tick - this.#keptTicks);
  }
}
