import type { Blocker } from "../map/grid.js";
import type { Ground } from "../map/ground.js";
import { nudgeOffWall } from "../map/line.js";
import { atCenter, centerOf } from "../map/steps.js";
import type { Point } from "../math/geometry.js";
import type { Gait } from "./timing.js";
import { indexAfter, type Track, type Waypoint, waypointAt, withSplit } from "./track.js";

export const MIN_PACE = 0.1;

/** What decides the verdict on an entity's next request. Rooms and predicting clients both keep one. */
export interface Motion {
  readonly track: Track;
  /** Units a second. */
  readonly speed: number;
  readonly rooted: boolean;
  readonly lastPathId: number | null;
  /** 1 when absent. */
  readonly maxPace?: number;
  /** The paces that its client has picked, each from its tick on. Without any it goes at 1, or at a lower maximum. */
  readonly paces?: readonly PaceChange[];
  readonly dashRule?: DashRule;
  /** When its latest dash began. The cooldown counts from there, whatever rule the game sets meanwhile. */
  readonly lastDashTick?: number;
  /** Its latest dash or push, which may be over. */
  readonly dashOrPush?: DashOrPush;
  /** The dash or push that was still under way when that dash was asked for. Only the room needs it. */
  readonly earlierDashOrPush?: DashOrPush;
}

export interface PaceChange {
  readonly tick: number;
  readonly pace: number;
}

export interface DashRule {
  /** In units. */
  readonly distance: number;
  readonly durationTicks: number;
  readonly cooldownTicks: number;
}

/** Straight motion that is not walking: terrain and pace do not count, and it ends at a wall. */
export interface DashOrPush {
  readonly kind: "dash" | "push";
  readonly startTick: number;
  readonly endTick: number;
  /** Units a tick. */
  readonly velocity: Point;
}

/** Every request makes one. Written out, all have one hidden class, where spreads of spreads would have many. */
export function withTrack(motion: Motion, track: Track): Motion {
  const { speed, rooted, lastPathId, maxPace, paces, dashRule, lastDashTick, dashOrPush, earlierDashOrPush } =
    motion;
  const copy = {
    track,
    speed,
    rooted,
    lastPathId,
    maxPace,
    paces,
    dashRule,
    lastDashTick,
    dashOrPush,
    earlierDashOrPush,
  };
  return copy satisfies Record<keyof Motion, unknown>;
}

/** Keeps that hidden class, also where a spread would add a field. */
export function withChanges(motion: Motion, changes: Partial<Motion>): Motion {
  return Object.assign(withTrack(motion, motion.track), changes);
}

/** Where the motion is at `tick`, as a place that it can walk on from. */
export function standpoint(walls: Blocker, motion: Motion, tick: number): Waypoint {
  const waypoint = waypointAt(motion.track, tick, motion.speed);
  const { x, y } = nudgeOffWall(walls, waypoint);
  const place = x === waypoint.x && y === waypoint.y ? waypoint : { ...waypoint, x, y };
  return place.split ? withSplit(place, false) : place;
}

/** The part of the present track that a request starting at `tick` leaves as it is. */
export function keepUntil(ground: Ground, motion: Motion, now: Waypoint, tick: number): Waypoint[] {
  const start = tick <= now.tick ? now : standpoint(ground, motion, tick);
  // A step may turn here, or end, so what is a centre but for rounding becomes one.
  const last = ground.steps && atCenter(start) ? { ...start, ...centerOf(start) } : start;
  if (tick <= now.tick) return [last];
  const between = motion.track.slice(indexAfter(motion.track, now.tick), indexAfter(motion.track, tick));
  return [now, ...between.filter((waypoint) => waypoint.tick < tick), last];
}

/** No request starts before a dash has ended, or before the latest change of pace: neither can be taken back. */
export function earliestStartTick({ dashOrPush, paces }: Motion): number {
  return Math.max(dashOrPush?.endTick ?? 0, paces?.[paces.length - 1].tick ?? 0);
}

/** Whether a request that starts at `tick` may move the entity. */
export function canMoveAt({ rooted, speed, dashOrPush }: Motion, tick: number): boolean {
  return !rooted && speed > 0 && !(dashOrPush?.kind === "push" && tick < dashOrPush.endTick);
}

/** The push that is under way at `tick`, also if a dash is to follow it. */
export function pushAt({ dashOrPush, earlierDashOrPush }: Motion, tick: number): DashOrPush | undefined {
  const present = earlierDashOrPush && tick < earlierDashOrPush.endTick ? earlierDashOrPush : dashOrPush;
  return present?.kind === "push" && tick < present.endTick ? present : undefined;
}

/** Whether the game walks it while it is rooted, up to and including `tick`. Its client's pace does not count then. */
export function isWalkedRootedAt({ rooted, track }: Motion, tick: number): boolean {
  return rooted && track.length > 1 && track[track.length - 1].tick >= tick;
}

export function paceAt(motion: Motion, tick: number): number {
  const { paces } = motion;
  return paces ? (paces.findLast((change) => change.tick <= tick) ?? paces[0]).pace : clampPace(motion, 1);
}

export function clampPace({ maxPace = 1 }: Motion, pace: number): number {
  return Math.min(Math.max(pace, MIN_PACE), maxPace);
}

/** How its next walk is timed. Someone who is rooted has no say in how fast the game walks them. */
export function gaitOf(ground: Ground, motion: Motion): Gait {
  const pace = motion.rooted ? clampPace(motion, 1) : paceAt(motion, Number.POSITIVE_INFINITY);
  return { ground, speed: motion.speed, pace };
}
