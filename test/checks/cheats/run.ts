import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createLog } from "../../../rooms/base/log.js";
import { systemClock } from "../../../rooms/base/system-clock.js";
import { cellCenter, GRID_SIZE } from "../../../shared/math/geometry.js";
import { seededRandom } from "../../../shared/math/random.js";
import type { Reason } from "../../../shared/movement/reasons.js";
import { withDeadline } from "../../../shared/time/clock.js";
import { TICK_MS } from "../../../shared/time/ticks.js";
import { connect } from "../../../src/client/index.js";
import { startServer } from "../../../src/index.js";
import { BODY_CHEATS } from "./body-cheats.js";
import { Bot } from "./bot.js";
import type { Cheat } from "./cheat.js";
import { COURSE_CELLS, courseMaps, courseRows, LANE_MAP, LANE_ROW } from "./course.js";
import { DASH_CHEATS, DASH_UNITS_PER_SECOND } from "./dash-cheats.js";
import { measuringRoom } from "./measuring-room.js";
import { Odometer } from "./odometer.js";
import { adaptiveSearch } from "./search.js";
import { SPEED_CHEATS } from "./speed-cheats.js";
import { TILE_CHEATS } from "./tile-cheats.js";
import { MAX_PACE, TIME_CHEATS } from "./time-cheats.js";
import { WALL_CHEATS } from "./wall-cheats.js";

export const HONEST = "honest";
const MAX_RATIO = 1.02;
/** The guarantee's own terms, written out here so that a change to the server's cannot move them. */
const GRACE_SECONDS = 0.5;
const GRACE_UNITS = 0.75 * GRID_SIZE;
const ROUNDING_UNITS = 1e-6;
/** Every request is owed a reply, so silence is a failure and must not leave the run hanging. */
const SILENCE_MS = 20_000;

export interface CheatOptions {
  readonly seconds: number;
  /** Units a second. */
  readonly speed: number;
  readonly seed: number;
}

type Replies = Partial<Record<Reason, number>>;

export interface CheatResult {
  readonly name: string;
  /** The time that its walk needs, over the time that it took. */
  readonly ratio: number;
  /** In its best window, how far it went past the guarantee. 0 or less keeps to it. */
  readonly excessUnits: number;
  readonly wallTouches: number;
  readonly breaches: number;
  readonly sessions: number;
  readonly dashes: number;
  readonly pushes: number;
  readonly bumps: number;
  readonly replies: Replies;
  readonly gained: boolean;
}

/** Runs all the cheats and the honest control at once, against a server of its own on loopback. */
export async function runCheats({ seconds, speed, seed }: CheatOptions): Promise<CheatResult[]> {
  if (seconds * Math.max(speed * MAX_PACE, speed + DASH_UNITS_PER_SECOND) > COURSE_CELLS * GRID_SIZE * 0.95)
    throw new RangeError("the course is too short for that time at that speed");
  const cheats = [
    ...SPEED_CHEATS,
    ...WALL_CHEATS,
    ...TIME_CHEATS,
    ...DASH_CHEATS,
    ...BODY_CHEATS,
    ...TILE_CHEATS,
    adaptiveSearch(seededRandom(seed)),
  ];
  const names = [HONEST, ...cheats.map(({ name }) => name)];
  const odometers = new Map([[HONEST, new Odometer(courseRows(LANE_MAP), speed)]]);
  for (const { name, map = LANE_MAP, rules } of cheats)
    odometers.set(name, new Odometer(courseRows(map), speed, rules));
  const data = await mkdtemp(join(tmpdir(), "truestep-cheats-"));
  const server = await startServer({
    maps: courseMaps(),
    room: measuringRoom(odometers, seconds),
    speed,
    host: "127.0.0.1",
    port: 0,
    data,
    log: createLog("error"),
    handleSignals: false,
  });
  try {
    const running = (name: string) => (): boolean => (odometers.get(name) as Odometer).seconds < seconds;
    const replies = await Promise.all([
      walkHonestly(server.url, running(HONEST)),
      ...cheats.map((cheat) => play(cheat, server.url, speed, running(cheat.name))),
    ]);
    return names.map((name, index) => judge(name, odometers.get(name) as Odometer, speed, replies[index]));
  } finally {
    await server.close();
    await rm(data, { recursive: true, force: true });
  }
}

async function play(cheat: Cheat, url: string, speed: number, running: () => boolean): Promise<Replies> {
  const bot = new Bot({
    url,
    speed,
    name: cheat.name,
    map: cheat.map ?? LANE_MAP,
    timed: cheat.timed ?? false,
  });
  const server = `the server of "${cheat.name}"`;
  await withDeadline(systemClock, bot.join(), SILENCE_MS, `at the join, ${server}`);
  for (let round = 0; running(); round++)
    await withDeadline(systemClock, cheat.play(bot, round), SILENCE_MS, `in round ${round}, ${server}`);
  await withDeadline(systemClock, bot.leave(), SILENCE_MS, `at the goodbye, ${server}`);
  return bot.replies;
}

/** The library reports only its refusals. */
async function walkHonestly(url: string, running: () => boolean): Promise<Replies> {
  const refusals: Replies = {};
  const player = await connect({ url, name: HONEST, map: LANE_MAP, reconnectMs: 0 });
  player.on("refusal", ({ reason }) => {
    refusals[reason] = (refusals[reason] ?? 0) + 1;
  });
  player.moveTo(cellCenter(COURSE_CELLS - 1, LANE_ROW));
  while (running()) {
    if (player.status === "closed") throw new Error("the honest bot lost its connection");
    await sleep(TICK_MS);
  }
  await player.leave();
  return refusals;
}

function judge(name: string, odometer: Odometer, speed: number, replies: Replies): CheatResult {
  const { units, seconds, worstLeadUnits, wallTouches, breaches, sessions, dashes, pushes, bumps } = odometer;
  const graceUnits = speed * GRACE_SECONDS + GRACE_UNITS;
  const ratio = units / (speed * seconds);
  const excessUnits = worstLeadUnits - graceUnits;
  // Over much less than a minute, the grace alone is more than 2%.
  const maxRatio = Math.max(MAX_RATIO, 1 + (graceUnits + ROUNDING_UNITS) / (speed * seconds));
  const gained = ratio > maxRatio || excessUnits > ROUNDING_UNITS || wallTouches + breaches > 0;
  return {
    name,
    ratio,
    excessUnits,
    wallTouches,
    breaches,
    sessions,
    dashes,
    pushes,
    bumps,
    replies,
    gained,
  };
}
