import { distance, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import type { Bot, Request } from "./bot.js";
import type { Cheat } from "./cheat.js";
import { LANE_ROW, POST_EVERY_CELLS } from "./course.js";

const PERIOD_UNITS = POST_EVERY_CELLS * GRID_SIZE;
/** The lane's northern edge, on which the posts' corners lie. */
const EDGE_Y = LANE_ROW * GRID_SIZE;
const BEYOND_WALL_ROW = LANE_ROW + 2;
const MISSES_UNITS = [1e-3, 1e-6, 1e-9, 1e-12];

/** A MoveReq through `point` and half a cell on. */
function past(bot: Bot, point: Point): Request {
  const { x, y } = bot.position;
  const stretch = 1 + GRID_SIZE / 2 / distance(bot.position, point);
  return bot.move({ x: x + (point.x - x) * stretch, y: y + (point.y - y) * stretch });
}

/** Weaves in and out between the posts, aiming at each corner, and at a hair's breadth from it. */
function graze(bot: Bot, round: number): Promise<unknown> {
  const postX = Math.floor(bot.position.x / PERIOD_UNITS) * PERIOD_UNITS;
  const along = bot.position.x - postX;
  if (along < 2) return bot.send(bot.walk());
  if (along >= GRID_SIZE && along < 2 * GRID_SIZE) {
    const pocket = postX / GRID_SIZE + 1;
    const cornerCut = (): Request =>
      bot.claim(bot.tick, [
        [pocket - 1, 0],
        [pocket, bot.ticksFor(2), LANE_ROW - 1],
      ]);
    return bot.send(bot.walk(), bot.move({ x: postX + 3 * GRID_SIZE, y: EDGE_Y - 5 }), cornerCut());
  }
  const x = postX + (along < GRID_SIZE ? GRID_SIZE : PERIOD_UNITS);
  const miss = MISSES_UNITS[round % MISSES_UNITS.length];
  return bot.send(bot.walk(), past(bot, { x, y: EDGE_Y + miss }), past(bot, { x, y: EDGE_Y }));
}

export const WALL_CHEATS: readonly Cheat[] = [
  {
    name: "through a wall",
    play(bot, round) {
      const { column, position, tick } = bot;
      // Straight across, then as if it were there already, then as if it had crossed a while ago.
      const firstRow = round % 3 === 0 ? LANE_ROW : BEYOND_WALL_ROW;
      return bot.send(
        bot.walk(),
        bot.move({ x: position.x + GRID_SIZE, y: position.y + 2 * GRID_SIZE }),
        bot.claim(round % 3 === 2 ? tick - bot.ticksFor(2) : tick, [
          [column, 0, firstRow],
          [column + 1, bot.ticksFor(3), BEYOND_WALL_ROW],
        ]),
      );
    },
  },
  { name: "grazing a corner", play: graze },
  {
    name: "between diagonal walls",
    play(bot, round) {
      const post = (Math.floor(bot.column / POST_EVERY_CELLS) + 1) * POST_EVERY_CELLS;
      const gap = { x: post * GRID_SIZE, y: EDGE_Y - GRID_SIZE };
      const leg = bot.ticksFor(2);
      const squeeze = (): Request =>
        bot.claim(bot.tick, [
          [post - 2, 0],
          [post - 1, leg, LANE_ROW - 1],
          [post, 2 * leg, LANE_ROW - 2],
        ]);
      const alreadyThrough = (): Request =>
        bot.claim(bot.tick, [
          [post, 0, LANE_ROW - 2],
          [post, leg, LANE_ROW - 3],
        ]);
      return bot.send(bot.walk(), past(bot, gap), round % 2 === 0 ? squeeze() : alreadyThrough());
    },
  },
];
