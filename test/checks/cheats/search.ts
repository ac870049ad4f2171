import { cellCenter } from "../../../shared/math/geometry.js";
import { pick, type Random } from "../../../shared/math/random.js";
import type { Reason } from "../../../shared/movement/reasons.js";
import type { Bot, ClaimPoint, Request } from "./bot.js";
import type { Cheat } from "./cheat.js";

/** A way of writing claims. Every value is a whole number within its range. */
const RANGES = {
  /** From now to the packet's `startTick`. */
  startTicks: [-45, 12],
  /** From there to the first point. */
  firstPointTicks: [0, 45],
  /** From the bot's cell to the first point. */
  firstPointCells: [-6, 4],
  segments: [1, 8],
  cellsASegment: [1, 3],
  ticksASegment: [1, 16],
} as const;

type Gene = keyof typeof RANGES;
type Plan = Readonly<Record<Gene, number>>;

const GENES = Object.keys(RANGES) as Gene[];
const TRIAL_TICKS = 4;
const KEPT_PLANS = 8;
/** An old success counts for less and less, or the first plan to find a full allowance would rule for ever. */
const FADING = 0.9;
const FRESH_SHARE = 0.2;

/** Keeps the claims that gained the most ground, varies them, and mends each by the reason it was refused for. */
export function adaptiveSearch(random: Random): Cheat {
  let kept: { plan: Plan; gainUnits: number }[] = [];
  return {
    name: "adaptive search",
    async play(bot) {
      const { position, tick } = bot;
      let plan =
        kept.length === 0 || random() < FRESH_SHARE ? fresh(random) : vary(pick(kept, random).plan, random);
      for (let left = TRIAL_TICKS; left > 0; left--) {
        const bolder = mend(vary(plan, random), "Ok");
        const [, reason, bolderReason] = await bot.send(bot.walk(), claimOf(bot, plan), claimOf(bot, bolder));
        plan = bolderReason === "Ok" ? bolder : mend(plan, reason);
      }
      const gainUnits = bot.position.x - position.x - (bot.tick - tick) * bot.unitsPerTick;
      kept = [{ plan, gainUnits }, ...kept.map((old) => ({ ...old, gainUnits: old.gainUnits * FADING }))]
        .sort((a, b) => b.gainUnits - a.gainUnits)
        .slice(0, KEPT_PLANS);
    },
  };
}

function fresh(random: Random): Plan {
  const entries = GENES.map((gene) => {
    const [low, high] = RANGES[gene];
    return [gene, low + Math.floor(random() * (high - low + 1))];
  });
  return Object.fromEntries(entries) as Plan;
}

function vary(plan: Plan, random: Random): Plan {
  return shift(plan, pick(GENES, random), pick([-3, -1, 1, 3], random));
}

function shift(plan: Plan, gene: Gene, by: number): Plan {
  const [low, high] = RANGES[gene];
  return { ...plan, [gene]: Math.min(high, Math.max(low, plan[gene] + by)) };
}

function mend(plan: Plan, reason: Reason): Plan {
  switch (reason) {
    case "Ok":
      return shift(plan, "ticksASegment", -1);
    case "TooFast":
      return shift(shift(plan, "ticksASegment", 1), "segments", -1);
    case "Discontinuous":
      return shift(plan, "firstPointCells", -2 * Math.sign(plan.firstPointCells) || -1);
    default:
      return shift(plan, "startTicks", -5 * Math.sign(plan.startTicks));
  }
}

/** Points that walking would reach sooner are brought forward, so that no accepted claim loses ground. */
function claimOf(bot: Bot, plan: Plan): Request {
  const points: ClaimPoint[] = [];
  for (let index = 0; index <= plan.segments; index++) {
    const column = bot.column + plan.firstPointCells + index * plan.cellsASegment;
    const onFoot = Math.floor((cellCenter(column, 0).x - bot.position.x) / bot.unitsPerTick);
    const tick = Math.min(plan.firstPointTicks + index * plan.ticksASegment, onFoot - plan.startTicks);
    points.push([column, tick]);
  }
  const early = Math.min(0, points[0][1]);
  return bot.claim(
    bot.tick + plan.startTicks + early,
    points.map(([column, tick]) => [column, tick - early]),
  );
}
