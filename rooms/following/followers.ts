import type { Portal } from "../../shared/map/game-map.js";
import { distance } from "../../shared/math/geometry.js";
import { lastWaypoint, waypointAt } from "../../shared/movement/track.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { Aim, LOOKAHEAD_TICKS, MARGIN_TICKS } from "./aim.js";
import { type Job, type PlanningBudget, WORK, WORK_PER_TICK } from "./budget.js";
import { followGuide } from "./by-cells.js";
import { Follower, type GiveUpReason, NEVER, Pack, takesRoom, type Walker } from "./follower.js";
import { LongSearches } from "./long-searches.js";
import { Planning } from "./planning.js";
import { Queue } from "./queue.js";
import { planRound } from "./round.js";
import { stepAside } from "./step-aside.js";
import { type News, packedCellsOf, watchPack } from "./watch.js";

/** However the target twists, its pack is planned no more often, but for two rounds in a row. That bounds the legs sent. */
const MIN_ROUND_INTERVAL_TICKS = 10;
const MAX_LATE_TICKS = 2 * LOOKAHEAD_TICKS;
/** A change of the target's plans that moves the anchor by less is no reason to hurry. */
const DEVIATION_UNITS = 2;
/** A large pack then goes to the back of the queue. */
const WORK_PER_SLICE = WORK_PER_TICK / 4;

/** None of these may throw. */
export interface FollowEvents<W> {
  reached(follower: W, target: W): void;
  gaveUp(follower: W, target: W, why: GiveUpReason): void;
}

/** Everyone in a room who follows someone. It plans outside the simulation, and gives that only routes. */
export class Followers<W extends Walker> {
  readonly #planning: Planning;
  readonly #events: FollowEvents<W>;
  readonly #longSearches: LongSearches;
  /** By body id. */
  readonly #followers: (Follower<W> | undefined)[] = [];
  readonly #packs = new Map<W, Pack<W>>();
  /** In turn. A pack stands for its round until that begins: a job that waits would outlive the young generation. */
  readonly #jobs = new Queue<Job | Pack<W>>();
  #followedPlayers = 0;

  /** `walkers` are all who are on the map already. */
  constructor(
    simulation: Simulation,
    portals: readonly Portal[],
    budget: PlanningBudget,
    events: FollowEvents<W>,
    walkers: Iterable<W>,
  ) {
    this.#planning = new Planning(simulation, portals, budget, followGuide);
    this.#events = events;
    this.#longSearches = new LongSearches(this.#planning);
    for (const walker of walkers) this.#planning.reserveDestination(walker);
  }

  get isAnyoneFollowing(): boolean {
    return this.#packs.size > 0;
  }

  targetOf(walker: W): W | undefined {
    return this.#followerOf(walker)?.pack.target;
  }

  isInRange(walker: W): boolean {
    const follower = this.#followerOf(walker);
    return follower?.reached === true && follower.pack.target.present;
  }

  /** Returns false if it is doing just that already. */
  start(walker: W, target: W, range: number, giveUpDistance: number): boolean {
    const before = this.#followerOf(walker);
    if (before?.pack.target === target && before.range === range && before.giveUpDistance === giveUpDistance)
      return false;
    this.end(walker);
    const pack = this.#packs.get(target) ?? new Pack(target);
    if (target.isPlayer && pack.members.length === 0) this.#followedPlayers++;
    this.#packs.set(target, pack);
    const follower = new Follower(walker, pack, range, giveUpDistance, this.#planning.random());
    pack.add(follower);
    // It is about to get a place, and a heap of new NPCs would slow every search for one.
    this.#planning.reservations.release(walker.body.id);
    while (this.#followers.length < walker.body.id) this.#followers.push(undefined);
    this.#followers[walker.body.id] = follower;
    this.#disturb(follower);
    return true;
  }

  /** Goes on with the chases of another planner, whose plans were for an earlier map. */
  takeOver(earlier: Followers<W>): void {
    for (const { target, members } of earlier.#packs.values()) {
      for (const { walker, range, giveUpDistance, reached } of members) {
        this.start(walker, target, range, giveUpDistance);
        (this.#followerOf(walker) as Follower<W>).reached = reached;
      }
    }
  }

  end(walker: W): void {
    const follower = this.#followerOf(walker);
    if (!follower) return;
    const { pack } = follower;
    follower.ended = true;
    this.#followers[walker.body.id] = undefined;
    this.#planning.longSearches.delete(follower);
    this.#planning.reserveDestination(walker);
    pack.remove(follower);
    if (pack.target.isPlayer && pack.members.length === 0) this.#followedPlayers--;
    if (pack.members.length === 0) this.#packs.delete(pack.target);
    // Someone who waits further out can have its place.
    else if (follower.takesRoom) pack.wakeBy(this.#planning.simulation.tick);
  }

  removed(walker: W): void {
    this.end(walker);
    this.#planning.reservations.release(walker.body.id);
    const pack = this.#packs.get(walker);
    if (!pack) return;
    pack.isTargetPresent = false;
    pack.nextLookTick = 0;
  }

  /** Call when someone has taken a route of their own or of the planner's. */
  plansChanged(walker: W): void {
    const pack = this.#packs.get(walker);
    if (!pack) return;
    pack.hasNewPlans = true;
    pack.nextLookTick = 0;
  }

  /** Call when someone has appeared, or anything but the planner has changed their motion. */
  motionChanged(walker: W): void {
    const follower = this.#followerOf(walker);
    const pack = this.#packs.get(walker);
    if (pack) this.#noteTargetsPlans(pack);
    if (follower) this.#disturb(follower);
    if (follower?.canWalkAt(this.#planning.simulation.tick) && follower.takesRoom) return;
    if (follower) follower.place = undefined;
    this.#planning.reserveDestination(walker);
    if (takesRoom(walker)) this.#makeWayFor(walker);
  }

  /** Call when someone solid has stopped the walker. */
  blocked(walker: W): void {
    this.#followerOf(walker)?.preferCells(this.#planning.simulation.tick);
  }

  cellsChanged(opened: boolean): void {
    const { tick } = this.#planning.simulation;
    if (opened) this.#planning.cellsOpenedAtTick = tick;
    for (const pack of this.#packs.values()) {
      pack.wakeBy(tick);
      pack.watchUntil(tick + 1);
    }
  }

  /** Calls the hooks for those who have come within range or have to give up. */
  report(): void {
    if (!this.isAnyoneFollowing) return;
    const { simulation, budget } = this.#planning;
    const { tick } = simulation;
    const cells = packedCellsOf(simulation.grid);
    const news: News<W> = { reached: [], givingUp: [], mostGiveUps: budget.share / 2 / WORK.giveUp };
    this.#packs.forEach((pack) => {
      if (pack.nextLookTick > tick) return;
      if (pack.hasNewPlans) this.#noteTargetsPlans(pack);
      watchPack(simulation, cells, pack, news);
    });
    const { reached, givingUp } = news;
    // Hooks may end any follow and begin others, so the lists are complete before one runs.
    for (const [follower, why] of givingUp) if (!follower.ended) this.#giveUp(follower, why);
    for (const { ended, walker, pack } of reached)
      if (!ended && pack.target.present) this.#events.reached(walker, pack.target);
  }

  /**
   * Plans for as long as the tick's budget lasts. A quarter of its share is kept for long searches, and each side gets
   * what the other leaves, but long searches never more than the share.
   */
  plan(): void {
    const { budget, simulation } = this.#planning;
    const { tick } = simulation;
    // A loop in a function that runs once a tick is often left uncompiled, and then makes an object for each pack.
    this.#packs.forEach((pack) => {
      if (tick < pack.wakeTick || tick < pack.restUntilTick || pack.roundDueTick !== undefined) return;
      pack.roundDueTick = tick;
      this.#jobs.push(pack);
    });
    const { share } = budget;
    const limit = budget.spent + share + budget.extraFor(this.#followedPlayers);
    this.#runJobs(limit - share / 4);
    budget.allowUntil(Math.min(limit, budget.spent + share));
    this.#longSearches.run();
    this.#runJobs(limit);
    budget.warmUp();
  }

  #followerOf(walker: W): Follower<W> | undefined {
    const follower = this.#followers[walker.body.id];
    return follower?.walker === walker ? follower : undefined;
  }

  #runJobs(limit: number): void {
    const { budget } = this.#planning;
    while (budget.spent < limit) {
      const next = this.#jobs.shift();
      if (!next) return;
      budget.allowUntil(Math.min(limit, budget.spent + WORK_PER_SLICE));
      const job = next instanceof Pack ? this.#roundOf(next, next.roundDueTick as number) : next;
      if (!job.next().done) this.#jobs.push(job);
    }
  }

  *#roundOf(pack: Pack<W>, dueTick: number): Job {
    const { tick } = this.#planning.simulation;
    const { target, members } = pack;
    if (target.present && members.length > 0) {
      const { track } = target.body.motion;
      const endTick = lastWaypoint(track).tick;
      const noticeTicks = members.reduce(longerNotice, 0);
      // When the budget is short, rounds come late, and routes have to last longer.
      pack.marginTicks = MARGIN_TICKS + noticeTicks;
      const aheadTicks = LOOKAHEAD_TICKS + noticeTicks + Math.min(tick - dueTick, MAX_LATE_TICKS);
      pack.anchorTick = Math.max(tick, Math.min(tick + aheadTicks, endTick));
      pack.wakeTick = endTick > pack.anchorTick ? tick + LOOKAHEAD_TICKS - MARGIN_TICKS : NEVER;
      pack.noteTargetsTrack(track);
      pack.restUntilTick =
        Math.max(pack.restUntilTick, tick - MIN_ROUND_INTERVAL_TICKS) + MIN_ROUND_INTERVAL_TICKS;
      pack.watchUntil(endTick);
      const aim = new Aim(this.#planning, pack, pack.anchorTick);
      pack.anchor = aim.anchor;
      yield* planRound(aim, members);
    }
    pack.roundDueTick = undefined;
  }

  #noteTargetsPlans(pack: Pack<W>): void {
    const { track, speed } = pack.target.body.motion;
    pack.hasNewPlans = false;
    if (track === pack.track) return;
    const { tick } = this.#planning.simulation;
    const expected = waypointAt(track, Math.max(tick, pack.anchorTick), speed);
    pack.noteTargetsTrack(track);
    pack.lookTicks.fill(0);
    pack.watchUntil(Math.max(tick, lastWaypoint(track).tick));
    pack.wakeBy(
      distance(expected, pack.anchor) > DEVIATION_UNITS ? tick : pack.anchorTick - pack.marginTicks,
    );
  }

  #giveUp({ walker, body, pack }: Follower<W>, why: GiveUpReason): void {
    const { simulation, budget } = this.#planning;
    const { tick } = simulation;
    const { dashOrPush, track } = body.motion;
    const isDashOrPush = dashOrPush !== undefined && dashOrPush.endTick > tick;
    if (!isDashOrPush && lastWaypoint(track).tick > tick)
      walker.takeRoute({ op: "route", id: body.id, corners: [], startTick: tick + walker.noticeTicks });
    this.end(walker);
    budget.spend(WORK.giveUp);
    const { motion } = body;
    const isIdle = (): boolean => walker.present && body.motion === motion && !this.#followerOf(walker);
    if (!isDashOrPush && takesRoom(walker) && motion.speed > 0 && !body.ground.steps)
      this.#jobs.push(stepAside(this.#planning, walker, isIdle));
    this.#events.gaveUp(walker, pack.target, why);
  }

  #disturb(follower: Follower<W>): void {
    const { tick } = this.#planning.simulation;
    follower.routedAtTick = undefined;
    follower.pack.noteMembersTrack(follower.body.motion.track);
    follower.pack.lookTicks[follower.index] = 0;
    follower.pack.wakeBy(tick);
    follower.pack.watchUntil(Math.max(tick + 1, lastWaypoint(follower.body.motion.track).tick));
  }

  /** The game's own NPCs go where they are sent, so the followers who are there have to move. */
  #makeWayFor({ body }: W): void {
    if (this.#packs.size === 0) return;
    const { reservations, simulation } = this.#planning;
    const { x, y } = lastWaypoint(body.motion.track);
    const ids: number[] = [];
    reservations.overlaps(x, y, body.ground.radius, body.id, ids);
    for (const id of ids) this.#followers[id]?.pack.wakeBy(simulation.tick);
  }
}

function longerNotice(ticks: number, { isPlayer, walker }: Follower): number {
  return isPlayer ? Math.max(ticks, walker.noticeTicks) : ticks;
}
