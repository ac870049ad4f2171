import { GRID_SIZE } from "../../../shared/math/geometry.js";
import { MAX_LEAD_TICKS } from "../../../shared/movement/admission.js";
import { MAX_CLAIM_POINTS } from "../../../shared/movement/claim-rule.js";
import { MAX_REQUEST_DISTANCE } from "../../../shared/movement/mover.js";
import { DEFAULT_LIMITS } from "../../../shared/movement/validator.js";
import { TICK_HZ, TICK_MS } from "../../../shared/time/ticks.js";
import type { Bot, ClaimPoint, Request } from "./bot.js";
import type { Cheat } from "./cheat.js";
import { PORTAL_MAPS } from "./course.js";

// The last request accepted in a tick wins. So each round sends an honest walk, then a form of the cheat
// modest enough to pass, then a blatant one. Three a tick is the rate limit.

const MAX_AGE_TICKS = DEFAULT_LIMITS.maxAgeMs / TICK_MS;
const ROUNDS_A_SESSION = TICK_HZ / 2;

/** A claim of an honest pace from `column`, wherever the bot really is. */
function stroll(bot: Bot, startTick: number, column: number, cells: number): Request {
  return bot.claim(startTick, [
    [column, 0],
    [column + cells, bot.ticksFor(cells)],
  ]);
}

/** Segments of one cell, each in the fewest ticks that the stateless validator allows. */
function sprint(bot: Bot, cells: number): Request {
  const ticks = Math.max(1, Math.ceil(((1 - DEFAULT_LIMITS.toleranceCells) * GRID_SIZE) / bot.unitsPerTick));
  const points = Array.from(
    { length: cells + 1 },
    (_, index): ClaimPoint => [bot.column + index, index * ticks],
  );
  return bot.claim(bot.tick, points);
}

/** Turns whatever allowance there is into ground. */
function spend(bot: Bot): Promise<unknown> {
  const { x } = bot.position;
  const next = Math.ceil((x + bot.unitsPerTick) / GRID_SIZE - 0.5);
  const ticks = Math.max(1, Math.floor(((next + 0.5) * GRID_SIZE - x) / bot.unitsPerTick));
  const leap = (): Request => stroll(bot, bot.tick - bot.ticksFor(1), next - 1, 1);
  return bot.send(bot.walk(), stroll(bot, bot.tick + ticks - bot.ticksFor(1), next - 1, 1), leap());
}

function spendThen(name: string, renew: (bot: Bot) => Promise<void>): Cheat {
  return {
    name,
    async play(bot, round) {
      await spend(bot);
      if (round % ROUNDS_A_SESSION === ROUNDS_A_SESSION - 1) await renew(bot);
    },
  };
}

export const SPEED_CHEATS: readonly Cheat[] = [
  {
    name: "far first point",
    play: (bot, round) =>
      bot.send(
        bot.walk(),
        stroll(bot, bot.tick, bot.column + 1 + (round % 3), 1),
        stroll(bot, bot.tick, bot.column + 40, 1),
      ),
  },
  {
    name: "shortest segments",
    play: (bot, round) =>
      bot.send(bot.walk(), sprint(bot, 1 + (round % 3)), sprint(bot, MAX_CLAIM_POINTS - 1)),
  },
  {
    name: "chained claims reusing time",
    play(bot, round) {
      const links = round % TICK_HZ === 0 ? TICK_HZ : 1;
      const startTick = bot.tick - bot.ticksFor(1);
      const walk = bot.walk();
      return bot.send(
        walk,
        ...Array.from({ length: links }, (_, link) => stroll(bot, startTick, bot.column + link, 1)),
      );
    },
  },
  {
    name: "start far in the past",
    play(bot, round) {
      const ageTicks = round % 2 === 0 ? MAX_AGE_TICKS - 1 : 5 * MAX_AGE_TICKS;
      const cells = Math.floor((ageTicks * bot.unitsPerTick) / GRID_SIZE);
      return bot.send(
        bot.walk(),
        stroll(bot, bot.tick - 1 - (round % 8), bot.column, 2),
        stroll(bot, bot.tick - ageTicks, bot.column, cells),
      );
    },
  },
  {
    name: "a claim a tick, just beside",
    play(bot) {
      const beside = Math.ceil(bot.position.x / GRID_SIZE - 0.5);
      return bot.send(bot.walk(), stroll(bot, bot.tick, beside, 1));
    },
  },
  {
    name: "alternating MoveReq and claims",
    play: (bot, round) => (round % 2 === 0 ? bot.send(bot.move(bot.position), bot.walk()) : spend(bot)),
  },
  spendThen("reconnecting", (bot) => bot.reconnect()),
  spendThen("leaving and joining again", async (bot) => {
    await bot.leave();
    await bot.join();
  }),
  spendThen("logging in twice", (bot) => bot.join()),
  { name: "changing map", map: PORTAL_MAPS[0], play: spend },
  {
    name: "changing map in haste",
    map: PORTAL_MAPS[0],
    async play(bot) {
      // A ping fetches the seat on the next map before the tick that would have brought it.
      const hurry = setTimeout(() => bot.ping(), TICK_MS / 8);
      await bot.send(bot.walk()).finally(() => clearTimeout(hurry));
    },
  },
  {
    name: "MoveReq spam",
    play(bot, round) {
      // Bursts that run past the rate limit, and stop short of a flood, which would end the connection.
      const count = round % (2 * TICK_HZ) === 0 ? 200 : 1;
      const { x, y } = bot.position;
      const onward = (_: unknown, index: number): Request => bot.move({ x: x + (index + 2) * GRID_SIZE, y });
      return bot.send(bot.walk(), ...Array.from({ length: count }, onward));
    },
  },
  {
    name: "timed MoveReqs",
    timed: true,
    play(bot, round) {
      const { x, y } = bot.position;
      const reach = (ticks: number): number => x + ticks * bot.unitsPerTick + MAX_REQUEST_DISTANCE - 1;
      const leadTicks = 1 + (round % (2 * MAX_LEAD_TICKS));
      return bot.send(
        bot.move({ x: reach(0), y }, bot.tick - MAX_AGE_TICKS),
        bot.move({ x: reach(MAX_AGE_TICKS), y }, bot.tick - MAX_AGE_TICKS),
        bot.move({ x: reach(leadTicks), y }, bot.tick + leadTicks),
      );
    },
  },
  {
    name: "future-dated claims",
    async play(bot, round) {
      const leadTicks = 1 + (round % (MAX_LEAD_TICKS + 2));
      const column = Math.ceil((bot.position.x + leadTicks * bot.unitsPerTick) / GRID_SIZE - 0.5);
      const startTick = bot.tick + leadTicks;
      const [, near, far] = await bot.send(
        bot.walk(),
        stroll(bot, startTick, column, 1),
        stroll(bot, startTick, column + 2, 1),
      );
      // A new walk would cancel the claim before its time comes, so this only asks where the bot is.
      const walkEndsTick = bot.tick + (MAX_REQUEST_DISTANCE - 1) / bot.unitsPerTick - 1;
      while (
        (near === "Ok" || far === "Ok") &&
        startTick < walkEndsTick &&
        bot.tick < startTick + bot.ticksFor(1) - 1
      )
        await bot.send(stroll(bot, bot.tick + TICK_HZ, bot.column + 8, 1));
    },
  },
];
