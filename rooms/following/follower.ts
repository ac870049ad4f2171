import type { HeldCost } from "../../shared/map/held-cells.js";
import type { Point } from "../../shared/math/geometry.js";
import type { Mover } from "../../shared/movement/mover.js";
import { outsetAt } from "../../shared/movement/stepping.js";
import { type Track, topUnitsPerTick } from "../../shared/movement/track.js";
import type { Body } from "../../shared/simulation/body.js";
import type { RouteCommand } from "../../shared/simulation/commands.js";

const BY_CELLS_TICKS = 200;

export type GiveUpReason = "gone" | "far" | "unreachable";

/** An actor, as far as following needs to know it. */
export interface Walker {
  readonly body: Body;
  readonly isPlayer: boolean;
  readonly present: boolean;
  /** Whether it is rooted for a transfer. */
  readonly held: boolean;
  /** How long its client needs to hear of a new route. */
  readonly noticeTicks: number;
  readonly heldCost: HeldCost | undefined;
  /** Carries out a route of the planner's, which is no movement call and ends in no arrival. */
  takeRoute(route: RouteCommand): void;
}

export class Follower<W extends Walker = Walker> {
  readonly walker: W;
  readonly body: Body;
  /** These two save a cache miss on the walker or its body. */
  readonly mover: Mover;
  readonly isPlayer: boolean;
  readonly pack: Pack<W>;
  readonly range: number;
  readonly giveUpDistance: number;
  /** From 0 to 1: how wide it takes corners, and how far to a side it goes if it takes no place of its own. */
  readonly bias: number;
  /** Where it is in `pack.members`. */
  index = 0;
  ended = false;
  /** Whether it is within range now, with a clear line. */
  reached = false;
  unreachable = false;
  /** Where it is to stand. One that is still far away may have no place. */
  place: Point | undefined = undefined;
  placeInRange = false;
  /** Where the target was expected when the place or the route was chosen. */
  anchorX = 0;
  anchorY = 0;
  /** When the route that it walks was planned, unless the game or a door has changed that since. */
  routedAtTick: number | undefined = undefined;
  /** For how many rounds in a row it has found no room ahead. */
  roundsWaited = 0;
  /** Whether its route ends before a held cell. */
  isHeldUp = false;
  #byCellsUntilTick = 0;

  constructor(walker: W, pack: Pack<W>, range: number, giveUpDistance: number, bias: number) {
    this.walker = walker;
    this.body = walker.body;
    this.mover = walker.body.mover;
    this.isPlayer = walker.isPlayer;
    this.pack = pack;
    this.range = range;
    this.giveUpDistance = giveUpDistance;
    this.bias = bias;
  }

  /** Whether nobody else may rest where it does. */
  get takesRoom(): boolean {
    return takesRoom(this);
  }

  /** Where a route that is planned at `tick` begins. */
  startAt(tick: number): Point {
    const { body, walker } = this;
    const { ground, motion, mover } = body;
    return this.isPlayer || ground.steps ? outsetAt(ground, motion, tick + walker.noticeTicks) : mover.pos;
  }

  goesByCellsAt(tick: number): boolean {
    return this.body.ground.steps !== undefined || tick < this.#byCellsUntilTick;
  }

  /** It has met a closed side or someone solid, of which the usual planning knows nothing. */
  preferCells(tick: number): void {
    this.#byCellsUntilTick = tick + BY_CELLS_TICKS;
  }

  /** Whether the planner may move it at `tick`. */
  canWalkAt(tick: number): boolean {
    const { speed, rooted, dashOrPush } = this.body.motion;
    return speed > 0 && !(rooted && this.walker.held) && !(dashOrPush && dashOrPush.endTick > tick);
  }
}

export function takesRoom({ isPlayer, body }: Pick<Walker, "isPlayer" | "body">): boolean {
  return !isPlayer && body.ground.radius > 0;
}

export const OUT_OF_RANGE = -1;
/** Unlike infinity, it keeps ticks small integers, which the engine does not have to box. */
export const NEVER = 2 ** 31 - 1;

/** Everyone who follows one target. They are planned together, in a round. */
export class Pack<W extends Walker = Walker> {
  // Each tick reads the first four fields of every pack, so they lie together.
  /** Before then, no member needs looking at. */
  nextLookTick = 0;
  /** When the next round is wanted. */
  wakeTick = 0;
  /** No round begins before then. */
  restUntilTick = 0;
  /** When the round fell due that is under way or waiting for its turn. */
  roundDueTick: number | undefined = undefined;
  readonly target: W;
  /** What a look needs of the target. With thousands of packs, each object on the way there is a cache miss. */
  readonly targetMover: Mover;
  isTargetPresent: boolean;
  /** The target goes no faster on its present track, and no member on theirs. */
  targetTopUnitsPerTick = Number.POSITIVE_INFINITY;
  memberTopUnitsPerTick = 0;
  /** Whether the target's track may differ from `track`. */
  hasNewPlans = true;
  readonly members: Follower<W>[] = [];
  /**
   * For each member, when to look next whether it is still in range. Otherwise `OUT_OF_RANGE`, or 0 if anything
   * may have changed. Scanning these touches no follower.
   */
  readonly lookTicks: number[] = [];
  /** The members' movers. While one is between these two distances from the target, there is nothing to report. */
  readonly movers: Mover[] = [];
  longestRange = 0;
  shortestRange = Infinity;
  shortestGiveUpDistance = Infinity;
  /** Until then, someone may come within range or leave it. */
  watchUntilTick = 0;
  /** The target's track as last seen, and the point of it that the latest round aimed for. */
  track: Track | undefined = undefined;
  anchor: Point = { x: 0, y: 0 };
  anchorTick = 0;
  /** How long before the routes end the next round is needed. */
  marginTicks = 0;

  constructor(target: W) {
    this.target = target;
    this.targetMover = target.body.mover;
    this.isTargetPresent = target.present;
  }

  noteTargetsTrack(track: Track): void {
    if (track === this.track) return;
    this.track = track;
    this.targetTopUnitsPerTick = topUnitsPerTick(track);
  }

  noteMembersTrack(track: Track): void {
    const ofOthers = this.members.length > 1 ? this.memberTopUnitsPerTick : 0;
    this.memberTopUnitsPerTick = Math.max(ofOthers, topUnitsPerTick(track));
  }

  wakeBy(tick: number): void {
    this.wakeTick = Math.min(this.wakeTick, Math.floor(tick));
  }

  watchUntil(tick: number): void {
    this.watchUntilTick = Math.max(this.watchUntilTick, Math.ceil(tick));
    this.nextLookTick = 0;
  }

  add(follower: Follower<W>): void {
    follower.index = this.members.push(follower) - 1;
    this.lookTicks.push(0);
    this.movers.push(follower.body.mover);
    this.longestRange = Math.max(this.longestRange, follower.range);
    this.shortestRange = Math.min(this.shortestRange, follower.range);
    this.shortestGiveUpDistance = Math.min(this.shortestGiveUpDistance, follower.giveUpDistance);
  }

  remove(follower: Follower<W>): void {
    const last = this.members.pop() as Follower<W>;
    this.lookTicks.pop();
    this.movers.pop();
    this.nextLookTick = 0;
    if (last === follower) return;
    this.lookTicks[follower.index] = 0;
    this.members[follower.index] = last;
    this.movers[follower.index] = last.body.mover;
    last.index = follower.index;
  }
}
