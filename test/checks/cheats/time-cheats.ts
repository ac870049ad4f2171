import { cellCenter, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { FAR_REACH_UNITS } from "../../../shared/movement/move-rule.js";
import { MAX_ROUTE_CORNERS } from "../../../shared/movement/route-rule.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import type { Bot, Request } from "./bot.js";
import type { Cheat } from "./cheat.js";
import { LANE_ROW, STRIPED_MAP, TERRAINS } from "./course.js";
import { walkCost } from "./walk-cost.js";

export const MAX_PACE = 1.75;
const STRIPE_CELLS = 4;
const [ROAD, SWAMP] = [TERRAINS["="].speed, TERRAINS["~"].speed];

const stripeFactor = (column: number): number => (Math.floor(column / STRIPE_CELLS) % 2 ? SWAMP : ROAD);
const ahead = ({ position }: Bot, units: number): Point => ({ x: position.x + units, y: position.y });

/** One segment along the lane. */
function line(bot: Bot, cells: number, ticks: number): Request {
  return bot.claim(bot.tick, [
    [bot.column, 0],
    [bot.column + cells, Math.max(1, Math.ceil(ticks))],
  ]);
}

/** A claim that is on time to the tick, less `hasteTicks`, over cells with these factors. */
function timedLine(
  bot: Bot,
  cells: number,
  factorAt: (column: number) => number,
  hasteTicks: number,
): Request {
  const cost = walkCost(factorAt, bot.position, cellCenter(bot.column + cells, LANE_ROW));
  return line(bot, cells, cost / bot.unitsPerTick - hasteTicks);
}

/** A line that is walked at an even speed goes too fast in its swamp. So each is replaced before its road has paid for that. */
export const TIME_CHEATS: readonly Cheat[] = [
  {
    name: "averaging by PathClaim",
    map: STRIPED_MAP,
    play: (bot, round) =>
      bot.send(
        bot.walk(),
        timedLine(bot, 1 + (round % (2 * STRIPE_CELLS)), stripeFactor, 1 + (round % 3)),
        timedLine(bot, 4 * STRIPE_CELLS, () => (ROAD + SWAMP) / 2, 0),
      ),
  },
  {
    name: "averaging by RouteClaim",
    map: STRIPED_MAP,
    play(bot, round) {
      const far = ahead(bot, (2 + (round % 5)) * STRIPE_CELLS * GRID_SIZE);
      // Corners so close that their times are mostly rounding.
      const stepUnits = bot.unitsPerTick * stripeFactor(bot.column) * 1.4;
      const steps = Array.from({ length: MAX_ROUTE_CORNERS }, (_, index) =>
        ahead(bot, (index + 1) * stepUnits),
      );
      return bot.send(
        bot.walk(),
        bot.route(round % 2 === 0 ? [far] : steps, bot.tick - (round % (2 * TICK_HZ))),
        round % 2 === 0 ? bot.route([far], bot.tick - 3 * TICK_HZ) : bot.route([ahead(bot, 300 * GRID_SIZE)]),
      );
    },
  },
  {
    name: "averaging by MoveReq",
    map: STRIPED_MAP,
    timed: true,
    play: (bot, round) =>
      bot.send(
        bot.walk(),
        bot.farMove(ahead(bot, FAR_REACH_UNITS - 1 - (round % 64)), bot.tick + (round % 5) - 2),
        bot.farMove(ahead(bot, 2 * FAR_REACH_UNITS)),
      ),
  },
  {
    name: "pace past the maximum",
    rules: { maxPace: MAX_PACE },
    play(bot, round) {
      const paces = [MAX_PACE + 1e-9, 3, 1e308, Number.POSITIVE_INFINITY, Number.NaN];
      return bot.send(
        bot.pace(paces[round % paces.length], bot.tick - (round % 3)),
        bot.walk(),
        round % 2 === 0 ? timedLine(bot, 1, () => MAX_PACE, 1) : timedLine(bot, 16, () => 3, 0),
      );
    },
  },
  {
    name: "sprinting unseen",
    rules: { maxPace: MAX_PACE, retimed: true },
    play(bot, round) {
      const sprint = (): Request => timedLine(bot, 16, () => MAX_PACE, 0);
      // A second of sprinting for just the tick between two readings, then one of a sprint's claim at a crawl.
      if (round % (2 * TICK_HZ) < TICK_HZ)
        return bot.send(bot.pace(MAX_PACE), bot.walk(), bot.pace(0.1, bot.tick + 1));
      return round % 2 === 0
        ? bot.send(bot.pace(MAX_PACE), sprint(), bot.pace(0.1))
        : bot.send(bot.walk(), sprint());
    },
  },
];
