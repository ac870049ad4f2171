import type { Grid } from "../../shared/map/grid.js";
import { lineBlocked } from "../../shared/map/line.js";
import { length } from "../../shared/math/geometry.js";
import type { Mover } from "../../shared/movement/mover.js";
import { cellPackerOf, type PackedGrid } from "../../shared/pathfinding/packed-grid.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { type Follower, type GiveUpReason, NEVER, OUT_OF_RANGE, type Pack, type Walker } from "./follower.js";
import { isInTheOpen } from "./navigator.js";
import { newProbe } from "./probe.js";

/** Someone who is within range is looked at only this often. */
const IN_RANGE_LOOK_TICKS = 4;
/** More than rounding can add to a walk. */
const SLACK_UNITS = 0.01;
/** For when neither moves. */
const LONGEST_WAIT_TICKS = 1000;

const [oneEnd, otherEnd] = [newProbe(), newProbe()];

/** What the game is to hear of in one tick. */
export interface News<W extends Walker> {
  readonly reached: Follower<W>[];
  readonly givingUp: [Follower<W>, GiveUpReason][];
  /** Any more wait for the next tick. */
  readonly mostGiveUps: number;
}

/** None while a large map is still being packed. */
export function packedCellsOf(grid: Grid): PackedGrid | undefined {
  const packer = cellPackerOf(grid);
  return packer.ready ? packer.current() : undefined;
}

/** Notes who has come within range, and who has to give up. A pack at rest takes no work. */
export function watchPack<W extends Walker>(
  { tick, grid }: Simulation,
  cells: PackedGrid | undefined,
  pack: Pack<W>,
  news: News<W>,
): void {
  const { members, movers, lookTicks, longestRange, shortestRange, shortestGiveUpDistance, targetMover } =
    pack;
  const present = pack.isTargetPresent;
  pack.nextLookTick = NEVER;
  if (present && tick > pack.watchUntilTick + IN_RANGE_LOOK_TICKS) return;
  const { rawX, rawY } = targetMover;
  /** How far the distances of those who are out of range may change before it matters. */
  let spareUnits = Number.POSITIVE_INFINITY;
  for (let index = 0; index < lookTicks.length; index++) {
    const lookTick = lookTicks[index];
    if (present && lookTick > tick) continue;
    const mover = movers[index];
    const units = length(mover.rawX - rawX, mover.rawY - rawY);
    if (present && units <= shortestGiveUpDistance) {
      if (lookTick === OUT_OF_RANGE && units > longestRange) {
        spareUnits = Math.min(spareUnits, units - longestRange, shortestGiveUpDistance - units);
        continue;
      }
      if (lookTick > 0 && units <= shortestRange && hasClearLine(grid, cells, mover, targetMover)) {
        lookTicks[index] = tick + IN_RANGE_LOOK_TICKS;
        continue;
      }
    }

    const follower = members[index];
    const why = present ? reasonToGiveUp(follower, units) : "gone";
    if (why) {
      if (news.givingUp.length < news.mostGiveUps) news.givingUp.push([follower, why]);
      else pack.watchUntil(tick);
      spareUnits = 0;
      continue;
    }
    const reaches = units <= follower.range && hasClearLine(grid, cells, mover, targetMover);
    if (reaches && !follower.reached) news.reached.push(follower);
    follower.reached = reaches;
    if (!reaches) spareUnits = 0;
    lookTicks[index] = reaches ? tick + IN_RANGE_LOOK_TICKS : OUT_OF_RANGE;
  }
  const outOfRangeTick = tick + ticksToCover(spareUnits, pack);
  for (let index = 0; index < lookTicks.length; index++) {
    const lookTick = lookTicks[index] === OUT_OF_RANGE ? outOfRangeTick : lookTicks[index];
    if (lookTick < pack.nextLookTick) pack.nextLookTick = lookTick;
  }
}

/** How long a member and the target take at least to change their distance by so much. A new track ends the wait. */
function ticksToCover(units: number, pack: Pack): number {
  if (!(units > SLACK_UNITS)) return 0;
  const unitsPerTick = pack.targetTopUnitsPerTick + pack.memberTopUnitsPerTick;
  return Math.min(Math.ceil((units - SLACK_UNITS) / unitsPerTick), LONGEST_WAIT_TICKS) | 0;
}

function reasonToGiveUp({ giveUpDistance, unreachable }: Follower, units: number): GiveUpReason | undefined {
  if (units > giveUpDistance) return "far";
  return unreachable ? "unreachable" : undefined;
}

/** Only `pos` is sure to be off the walls, but it takes longer. */
function hasClearLine(grid: Grid, cells: PackedGrid | undefined, one: Mover, other: Mover): boolean {
  oneEnd.x = one.rawX;
  oneEnd.y = one.rawY;
  otherEnd.x = other.rawX;
  otherEnd.y = other.rawY;
  if (cells && isInTheOpen(cells, grid.origin, oneEnd, otherEnd, 0)) return true;
  return !lineBlocked(grid, oneEnd, otherEnd) || !lineBlocked(grid, one.pos, other.pos);
}
