import { runTick, sendTick } from "../../../rooms/engine/tick.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import { distance, type Point } from "../../../shared/math/geometry.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import { percentile } from "../../report/statistics.js";
import { socketlessZone } from "../offline/socketless-zone.js";
import { Chase, type ChaseOptions, RADIUS } from "./chase.js";
import { detourChasers } from "./detour-chasers.js";
import { OurChasers } from "./our-chasers.js";

const CLOSE_UNITS = 3;
const SAMPLE_INTERVAL_TICKS = 23;
const MAX_SETTLING_TICKS = 60 * TICK_HZ;

export type Side = "Truestep" | "DetourCrowd";

export interface ChaseFigures {
  readonly cpuMsPerTick: number;
  readonly closeShare: number;
  readonly medianUnits: number;
  readonly legsPerSecond?: number;
  /** How many still follow at the end, how many of those have yet to stop, and how many overlap another. */
  readonly atRest?: { readonly following: number; readonly moving: number; readonly overlapping: number };
}

export async function measureChase(map: GameMap, side: Side, options: ChaseOptions): Promise<ChaseFigures> {
  const { zone } = socketlessZone({ map });
  const chase = new Chase(zone, map, options);
  const ours = side === "Truestep" ? new OurChasers(zone, chase, options.range) : undefined;
  const chasers = ours ?? (await detourChasers(map.grid, chase));
  const measureTick = (): number => {
    // DetourCrowd is not charged for moving the targets.
    if (!ours) {
      chase.wander();
      runTick({ zone });
      sendTick({ zone });
    }
    const before = process.cpuUsage();
    chasers.tick();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  };

  for (let tick = 0; tick < options.warmUpTicks; tick++) measureTick();
  const legsBefore = ours?.legCount ?? 0;
  const distances: number[] = [];
  let cpuMs = 0;
  let closeCount = 0;
  for (let tick = 0; tick < options.ticks; tick++) {
    cpuMs += measureTick();
    if (tick % SAMPLE_INTERVAL_TICKS !== 0) continue;
    const positions = chasers.positions();
    for (const [index, at] of positions.entries())
      distances.push(distance(at, chase.targetOf(index).position));
    closeCount += countWithNeighbour(positions, CLOSE_UNITS, (a, b) => distance(a, b) <= CLOSE_UNITS);
  }
  return {
    cpuMsPerTick: cpuMs / options.ticks,
    closeShare: closeCount / distances.length,
    medianUnits: percentile(distances, 50),
    legsPerSecond: ours && ((ours.legCount - legsBefore) * TICK_HZ) / options.ticks / options.followers,
    atRest: ours && comeToRest(chase, ours),
  };
}

function comeToRest(chase: Chase, ours: OurChasers): ChaseFigures["atRest"] {
  const { actors } = ours;
  chase.wandering = false;
  for (const target of chase.targets) target.stop();
  for (let tick = 0, stillTicks = 0; tick < MAX_SETTLING_TICKS && stillTicks < TICK_HZ; tick++) {
    ours.tick();
    stillTicks = actors.some(({ moving }) => moving) ? 0 : stillTicks + 1;
  }
  // The targets go where they are sent, so two of them may overlap. Only pairs with a follower count.
  const targets = chase.targets.map(({ position }) => position);
  const overlap = (a: Point, b: Point): boolean =>
    Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y)) < 2 * RADIUS;
  return {
    following: actors.filter(({ following }) => following).length,
    moving: actors.filter(({ moving }) => moving).length,
    overlapping: countWithNeighbour(ours.positions(), 2 * RADIUS, overlap, targets),
  };
}

/** How many of the points are `near` another, or one of `others`. No pair is near that is over `units` apart on an axis. */
function countWithNeighbour(
  points: readonly Point[],
  units: number,
  near: (a: Point, b: Point) => boolean,
  others: readonly Point[] = [],
): number {
  const squares = new Map<number, number[]>();
  const all = [...points, ...others];
  const keyOf = ({ x, y }: Point, right = 0, down = 0): number =>
    (Math.floor(y / units) + down) * 2 ** 14 + Math.floor(x / units) + right;
  for (const [index, point] of all.entries())
    squares.set(keyOf(point), [...(squares.get(keyOf(point)) ?? []), index]);
  const steps = [-1, 0, 1];
  return points.filter((point, index) =>
    steps.some((down) =>
      steps.some((right) =>
        squares.get(keyOf(point, right, down))?.some((other) => other !== index && near(point, all[other])),
      ),
    ),
  ).length;
}
