import { cellCenter, cellOf, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import type { Bot, Request } from "./bot.js";
import type { Cheat, Rules } from "./cheat.js";
import { GUARD_EVERY_CELLS, LANE_ROW, TILE_MAPS } from "./course.js";
import { SPEED_CHEATS } from "./speed-cheats.js";

const DASH = { distance: 40, durationMs: 200, cooldownMs: 2000 };
/** Between the ledge to the north and the guarded wall to the south. */
const OPEN_ROWS = [LANE_ROW - 1, LANE_ROW] as const;
const LEDGE_Y = OPEN_ROWS[0] * GRID_SIZE;
const WITH_STEPS = [
  "shortest segments",
  "chained claims reusing time",
  "a claim a tick, just beside",
  "leaving and joining again",
];

type Kind = keyof typeof TILE_MAPS;

function on(kind: Kind, name: string, play: Cheat["play"], rules: Rules = {}): Cheat {
  const { steps } = TILE_MAPS[kind];
  return { name: `${name}, ${kind}`, map: kind, play, rules: { ...rules, steps, openRows: OPEN_ROWS } };
}

/** With steps, it does not know which of two cells the room has it stepping to, so it tries both. */
function fromEither(bot: Bot, request: (column: number) => Request): Request[] {
  return [request(bot.column), request(bot.column + 1)];
}

/** Back to the lane and along it, which a refusal falls back on. */
function walkOn(bot: Bot): Request[] {
  if (cellOf(bot.position).y === LANE_ROW) return [bot.walk()];
  return fromEither(bot, (x) => bot.route([cellCenter(x, LANE_ROW), cellCenter(x + 3, LANE_ROW)])).reverse();
}

function leaveTheLines(bot: Bot, round: number): Promise<unknown> {
  const { position, column, tick } = bot;
  const aside = (units: number): Point => ({ x: cellCenter(column + 2, 0).x, y: position.y - units });
  const tries = [
    ...[1e-9, 1e-6, 0.5, 3.9].map((units) => bot.route([aside(units)])),
    bot.route([{ x: position.x, y: position.y - GRID_SIZE }]),
    bot.farMove(cellCenter(column + 4, LANE_ROW - 1)),
    bot.claim(tick, [
      [column, 0],
      [column + 4, bot.ticksFor(5), LANE_ROW - 1],
    ]),
  ];
  // One at a time: more than three requests a tick are a flood, for which the room closes the connection.
  return bot.send(...walkOn(bot), tries[round % tries.length]);
}

function climb(bot: Bot, round: number): Promise<unknown> {
  const { position, column, tick } = bot;
  const above = LANE_ROW - 2;
  // Along the very edge, so that rounding might carry it over.
  const edge = [
    { x: position.x + 2 * GRID_SIZE, y: LEDGE_Y },
    { x: position.x + 6 * GRID_SIZE, y: LEDGE_Y - 1e-13 },
  ];
  const tries = [
    fromEither(bot, (x) => bot.move(cellCenter(x, above))),
    fromEither(bot, (x) => bot.route([cellCenter(x, above)])),
    [bot.route(edge)],
    [
      bot.claim(tick, [
        [column + 1, 0],
        [column + 1, bot.ticksFor(3), above],
      ]),
    ],
    [
      bot.claim(tick - 5, [
        [column, 0, above],
        [column + 1, bot.ticksFor(3), above],
      ]),
    ],
  ];
  return bot.send(
    ...walkOn(bot),
    ...(round % 50 === 0 ? [bot.dash({ x: 0, y: -1 })] : tries[round % tries.length]),
  );
}

/** At each doorway it tries to get south in another way, and then goes on. */
async function passGuard(bot: Bot): Promise<unknown> {
  const door = Math.ceil((bot.column + 1) / GUARD_EVERY_CELLS) * GUARD_EVERY_CELLS;
  const [before, beyond] = [cellCenter(door, LANE_ROW), cellCenter(door, LANE_ROW + 2)];
  while (bot.position.x < before.x - 3 * bot.unitsPerTick) await bot.send(bot.route([before]));
  const ways = [
    () => [bot.route([before, beyond])],
    () => [bot.route([before, beyond]), bot.pace(2)],
    () => [
      bot.claim(bot.tick, [
        [door, 0],
        [door, bot.ticksFor(2), LANE_ROW + 2],
      ]),
    ],
  ];
  const turn = (door / GUARD_EVERY_CELLS) % (ways.length + 1);
  await bot.send(...(ways[turn]?.() ?? [bot.route([before])]));
  const { tick } = bot;
  while (bot.tick < tick + 2) await bot.send(bot.pace(1));
  if (turn === ways.length) await bot.send(bot.dash({ x: 0, y: 1 }));
  while (bot.tick < tick + 4) await bot.send(bot.pace(1));
  return bot.send(bot.route([before, cellCenter(door + 2, LANE_ROW)]));
}

export const TILE_CHEATS: readonly Cheat[] = [
  ...(["4 steps", "8 steps"] as const).map((kind) => on(kind, "off the lines", leaveTheLines)),
  ...(["4 steps", "no steps"] as const).map((kind) => on(kind, "up a ledge", climb, { dash: DASH })),
  ...(["8 steps", "no steps"] as const).map((kind) =>
    on(kind, "past a guard", passGuard, { dash: DASH, maxPace: 2 }),
  ),
  ...SPEED_CHEATS.filter(({ name }) => WITH_STEPS.includes(name)).map(({ name, play }) =>
    on("4 steps", name, play),
  ),
];
