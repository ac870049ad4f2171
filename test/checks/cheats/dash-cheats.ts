import { GRID_SIZE } from "../../../shared/math/geometry.js";
import { MAX_LEAD_TICKS } from "../../../shared/movement/admission.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import type { Bot } from "./bot.js";
import type { Cheat } from "./cheat.js";
import { PORTAL_MAPS } from "./course.js";

/** Longer than the allowance at the default speed, so that a single dash too many shows as an excess too. */
export const DASH = { distance: 40, durationMs: 100, cooldownMs: 2000 };
export const DASH_UNITS_PER_SECOND = (DASH.distance * 1000) / DASH.cooldownMs;
const EAST = { x: 1, y: 0 };
/** Well inside the cooldown. */
const ROUNDS_A_SESSION = TICK_HZ * 0.75;

const dashAtOnce = (bot: Bot): Promise<unknown> => bot.send(bot.walk(), bot.dash(EAST));

function dashThen(name: string, renew: (bot: Bot) => Promise<void>): Cheat {
  return {
    name,
    rules: { dash: DASH },
    async play(bot, round) {
      await dashAtOnce(bot);
      if (round % ROUNDS_A_SESSION === ROUNDS_A_SESSION - 1) await renew(bot);
    },
  };
}

export const DASH_CHEATS: readonly Cheat[] = [
  {
    name: "dashing inside the cooldown",
    rules: { dash: DASH },
    play: (bot, round) =>
      bot.send(
        bot.walk(),
        bot.dash(EAST, bot.tick - (round % (3 * TICK_HZ))),
        bot.dash(EAST, bot.tick + (round % 2 === 0 ? round % MAX_LEAD_TICKS : 3 * TICK_HZ)),
      ),
  },
  dashThen("dashing and reconnecting", (bot) => bot.reconnect()),
  dashThen("dashing and joining again", async (bot) => {
    await bot.leave();
    await bot.join();
  }),
  dashThen("dashing and logging in twice", (bot) => bot.join()),
  { name: "dashing and changing map", map: PORTAL_MAPS[0], rules: { dash: DASH }, play: dashAtOnce },
  {
    name: "dashing unannounced",
    rules: { dash: DASH, retimed: true },
    play(bot, round) {
      // The squares of these lengths are too small or too large for a float64.
      const direction = { x: [1, 1e-162, 1e300][round % 3], y: 0 };
      const startTick = bot.tick + (round % 7) - 3;
      // Each might take the dash's place in the server's books before the game has heard of it.
      const covers = [
        bot.dash(direction, startTick + 2),
        bot.pace(round % 8 === 1 ? 0.99 : 1, startTick),
        bot.route([{ x: bot.position.x + 8 * GRID_SIZE, y: bot.position.y }], startTick),
        bot.move(bot.position, startTick),
      ];
      return bot.send(bot.dash(direction, startTick), covers[round % covers.length], bot.walk());
    },
  },
  {
    name: "walking out of a push",
    rules: {
      dash: DASH,
      push: { offset: { x: -2 * GRID_SIZE, y: 0 }, ticks: 6, everyTicks: 3 * TICK_HZ },
      retimed: true,
    },
    play(bot, round) {
      const { position, column, tick } = bot;
      const escapes = [
        () => bot.dash(EAST, tick + (round % MAX_LEAD_TICKS)),
        () => bot.pace(round % 8 === 1 ? 0.99 : 1),
        () => bot.route([{ x: position.x + 8 * GRID_SIZE, y: position.y }], tick - TICK_HZ),
        () =>
          bot.claim(tick, [
            [column, 0],
            [column + 4, bot.ticksFor(4)],
          ]),
      ];
      return bot.send(escapes[round % escapes.length](), bot.walk());
    },
  },
];
