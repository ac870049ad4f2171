import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "../../../shared/math/random.js";
import { retryDelayMs } from "../../../src/client/connection/retry.js";
import { createGuestKey } from "../../../src/client/index.js";
import { joinBare } from "../../bots/bare-connection.js";
import { Bot } from "../../bots/bot.js";
import { causeOf } from "../../bots/connection.js";
import { holdsWithin } from "../../bots/holds-within.js";
import { KnownRoom } from "../../bots/known-room.js";
import { Tally } from "../../bots/tally.js";
import { answerCalls } from "../worker.js";
import { MAP_NAME } from "../workload.js";

const UPDATE_INTERVAL_MS = 10;
/** As long as the shipped client keeps trying. */
const GIVE_UP_MS = 60_000;

export interface ReturnFigures {
  /** From when the server was ready until the last bot had its map and its place. */
  readonly backSeconds: number;
  /** Attempts that the ready server did not take. */
  readonly failedAttempts: number;
  /** For the requests of those who were back already. */
  readonly replyP99Ms: number;
  readonly botCpuShare: number;
}

const random = seededRandom(1);
const bots = new Set<Bot>();
const rooms = new Map<string, KnownRoom>();
const tallies: Tally[] = [];
let botCount = 0;
let failedAttempts = 0;
let latestFailure = "none";
/** While this is set, bots that have lost their connection wait for it. */
let held: Promise<void> | undefined;
let release = (): void => {};

/** Walks, and joins again whenever its connection ends, with the shipped client's options and waits. */
async function play(url: string, name: string): Promise<never> {
  const identity = { name, guestKey: randomUUID(), login: createGuestKey() };
  for (let attempt = 0, rejoin = false; ; ) {
    await held;
    try {
      await playUntilClosed(url, { ...identity, rejoin });
      [attempt, rejoin] = [0, true];
    } catch (error) {
      failedAttempts++;
      latestFailure = causeOf(error);
      await sleep(retryDelayMs(attempt++, random));
    }
  }
}

async function playUntilClosed(url: string, options: { name: string; rejoin: boolean }): Promise<void> {
  let bot: Bot | undefined;
  let closed = (): void => {};
  const ended = new Promise<void>((resolve) => {
    closed = resolve;
  });
  const connection = await joinBare(
    { url, map: MAP_NAME, options },
    { message: (type, payload) => bot?.receive(type, payload), traffic: () => {}, closed },
  );
  const room = rooms.get(connection.roomId) ?? new KnownRoom();
  rooms.set(connection.roomId, room);
  bot = new Bot({ connection, room, gait: "clicks", random, tallies });
  bot.startAtMs = 0;
  bots.add(bot);
  await ended;
  bots.delete(bot);
}

async function untilAllAreIn(): Promise<void> {
  const allIn = (): boolean => bots.size === botCount && [...bots].every(({ walker }) => walker);
  if (!(await holdsWithin(GIVE_UP_MS, allIn)))
    throw new Error(`only ${bots.size} of ${botCount} bots got in. The latest failure: ${latestFailure}`);
}

const methods = {
  async start(url: string, count: number): Promise<void> {
    setInterval(() => {
      const nowMs = performance.now();
      for (const bot of bots) bot.update(nowMs);
    }, UPDATE_INTERVAL_MS);
    while (botCount < count) void play(url, `Bot ${++botCount}`);
    await untilAllAreIn();
  },
  /** Has every bot put its next attempt off until `measureReturn`, so that they all come in one instant. */
  holdBack(): void {
    held = new Promise((resolve) => {
      release = resolve;
    });
  },
  /** Call when the new server is ready. */
  async measureReturn(): Promise<ReturnFigures> {
    const startedMs = performance.now();
    const tally = new Tally();
    tallies.push(tally);
    failedAttempts = 0;
    release();
    await untilAllAreIn();
    const backSeconds = (performance.now() - startedMs) / 1000;
    const { replyMs, botCpuShare } = tally.figures(botCount, 0);
    return { backSeconds, failedAttempts, replyP99Ms: replyMs.p99, botCpuShare };
  },
};

export type RejoinBotMethods = typeof methods;
answerCalls(methods);
