import { lineBlocked } from "../../shared/map/line.js";
import { length } from "../../shared/math/geometry.js";
import type { Mover } from "../../shared/movement/mover.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { type Follower, type GiveUpReason, OUT_OF_RANGE, type Pack, type Walker } from "./follower.js";

/** Someone who is within range is looked at only this often. */
const IN_RANGE_LOOK_TICKS = 4;

/** What the game is to hear of in one tick. */
export interface News<W extends Walker> {
  readonly reached: Follower<W>[];
  readonly givingUp: [Follower<W>, GiveUpReason][];
  /** Any more wait for the next tick. */
  readonly mostGiveUps: number;
}

/** Notes who has come within range, and who has to give up. A pack at rest takes no work. */
export function watchPack<W extends Walker>(simulation: Simulation, pack: Pack<W>, news: News<W>): void {
  const { tick } = simulation;
  const { members, movers, lookTicks, longestRange, shortestGiveUpDistance } = pack;
  const { present, body } = pack.target;
  pack.nextLookTick = tick + IN_RANGE_LOOK_TICKS;
  if (present && tick > pack.watchUntilTick + IN_RANGE_LOOK_TICKS) return;
  const { rawX, rawY } = body.mover;
  for (let index = 0; index < members.length; index++) {
    if (present && lookTicks[index] > tick) continue;
    const units = length(movers[index].rawX - rawX, movers[index].rawY - rawY);
    if (
      present &&
      lookTicks[index] === OUT_OF_RANGE &&
      units > longestRange &&
      units <= shortestGiveUpDistance
    )
      continue;

    const follower = members[index];
    const why = present ? reasonToGiveUp(follower, units) : "gone";
    if (why) {
      if (news.givingUp.length < news.mostGiveUps) news.givingUp.push([follower, why]);
      else pack.watchUntil(tick);
      continue;
    }
    const reaches = units <= follower.range && hasClearLine(simulation, movers[index], body.mover);
    if (reaches && !follower.reached) news.reached.push(follower);
    follower.reached = reaches;
    lookTicks[index] = reaches ? tick + IN_RANGE_LOOK_TICKS : OUT_OF_RANGE;
  }
  for (const lookTick of lookTicks) if (lookTick < pack.nextLookTick) pack.nextLookTick = lookTick;
}

function reasonToGiveUp({ giveUpDistance, unreachable }: Follower, units: number): GiveUpReason | undefined {
  if (units > giveUpDistance) return "far";
  return unreachable ? "unreachable" : undefined;
}

/** Only `pos` is sure to be off the walls, but it takes longer. */
function hasClearLine({ grid }: Simulation, one: Mover, other: Mover): boolean {
  return (
    !lineBlocked(grid, { x: one.rawX, y: one.rawY }, { x: other.rawX, y: other.rawY }) ||
    !lineBlocked(grid, one.pos, other.pos)
  );
}
