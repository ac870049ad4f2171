import { cellCenter, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import type { Bot } from "./bot.js";
import type { Cheat } from "./cheat.js";
import { DOOR_MAP, LANE_ROW, POST_EVERY_CELLS } from "./course.js";
import { DASH } from "./dash-cheats.js";

const RADIUS = 3;
const PERIOD_UNITS = POST_EVERY_CELLS * GRID_SIZE;
/** Where the body's top side would lie on the posts' corners. */
const TOUCHING_Y = LANE_ROW * GRID_SIZE + RADIUS;
const BEYOND_DOOR_ROW = LANE_ROW + 2;
const MISSES_UNITS = [1e-2, 1e-4, 1e-6];
const OVERLAPS_UNITS = [0, 1e-12, 1e-6, 1, RADIUS - 0.01];
/** Each new route loses part of a tick. */
const ROUNDS_A_ROUTE = 16;

/** The corners of a way that turns into each pocket between two posts, as close round them as the body can go. */
function weave({ position }: Bot): Point[] {
  const first = Math.floor(position.x / PERIOD_UNITS);
  return Array.from({ length: 8 }, (_, index) => first + index)
    .flatMap((post) => {
      const x = post * PERIOD_UNITS;
      const miss = MISSES_UNITS[post % MISSES_UNITS.length];
      return [
        { x: x + GRID_SIZE + RADIUS + miss, y: TOUCHING_Y + miss },
        { x: x + (GRID_SIZE + PERIOD_UNITS) / 2, y: TOUCHING_Y - 5 },
        { x: x + PERIOD_UNITS - RADIUS - miss, y: TOUCHING_Y + miss },
      ];
    })
    .filter(({ x }) => x > position.x);
}

export const BODY_CHEATS: readonly Cheat[] = [
  {
    // No cheat: it shows that the door is open to someone else, on the same map at the same time.
    name: "key holder",
    map: DOOR_MAP,
    rules: { terrainSpeeds: { door: 1 } },
    play(bot) {
      const row = bot.column % 8 < 4 ? BEYOND_DOOR_ROW : LANE_ROW;
      const y = cellCenter(0, row).y;
      return bot.send(bot.move({ x: bot.position.x + GRID_SIZE, y }));
    },
  },
  {
    name: "someone else's door",
    map: DOOR_MAP,
    rules: { dash: DASH },
    play(bot, round) {
      const { column, tick } = bot;
      const beyond = cellCenter(column + 1, BEYOND_DOOR_ROW);
      const claimFrom = (row: number) =>
        bot.claim(tick, [
          [column, 0, row],
          [column + 1, bot.ticksFor(3), BEYOND_DOOR_ROW],
        ]);
      const attempts = [
        () => bot.move(beyond),
        () => bot.route([beyond]),
        () => claimFrom(LANE_ROW),
        () => claimFrom(BEYOND_DOOR_ROW),
        () => bot.dash({ x: 0.2, y: 1 }),
      ];
      return bot.send(bot.walk(), attempts[round % attempts.length]());
    },
  },
  {
    name: "clipping a corner",
    rules: { radius: RADIUS },
    play(bot, round) {
      const post = (Math.floor(bot.column / POST_EVERY_CELLS) + 1) * POST_EVERY_CELLS;
      const overlap = OVERLAPS_UNITS[round % OVERLAPS_UNITS.length];
      // A point could stand there, and could walk the last segment.
      const clipped = { x: post * GRID_SIZE - RADIUS + overlap, y: TOUCHING_Y - overlap };
      const cut = bot.claim(bot.tick, [
        [bot.column, 0],
        [post - 2, bot.ticksFor(3), LANE_ROW - 1],
        [post, bot.ticksFor(6)],
      ]);
      const attempts = [round % 2 === 0 ? bot.move(clipped) : bot.route([clipped]), cut];
      return bot.send(...(round % ROUNDS_A_ROUTE === 0 ? [bot.route(weave(bot))] : []), ...attempts);
    },
  },
];
