import { createHistogram } from "node:perf_hooks";
import type { Reason } from "../../shared/movement/reasons.js";
import type { RequestName } from "../../shared/simulation/requests.js";
import { cpuMsSince, Trend } from "../report/statistics.js";
import type { ViewFault } from "./view-check.js";

export type Counts<Key extends string> = Partial<Record<Key, number>>;

/** What the bots saw over a stretch of time. A figure with nothing to base it on is NaN, or null in JSON. */
export interface BotFigures {
  readonly seconds: number;
  /** Connected at the end. */
  readonly bots: number;
  readonly replies: Record<RequestName, Counts<Reason>>;
  readonly refusals: number;
  readonly repliesPerSecond: number;
  readonly replyMs: {
    readonly p50: number;
    readonly p90: number;
    readonly p99: number;
    readonly max: number;
  };
  /** Requests that had waited for over a second at the end. */
  readonly unanswered: number;
  /** Times that the room had to tell a bot its motion, mostly because a request came late. */
  readonly corrections: number;
  /** Of the slowest room, from the ticks that replies name. */
  readonly hz: number;
  /** A second, for each bot on a bare socket. */
  readonly bytesDown: number;
  readonly bytesUp: number;
  readonly movingShare: number;
  /** The mean for the bots on the SDK. */
  readonly othersSeen: number;
  readonly viewChecks: number;
  readonly viewFaults: Counts<ViewFault>;
  /** By cause. */
  readonly disconnections: Counts<string>;
  /** Of one core. Near 1, the bots are the limit and not the server. */
  readonly botCpuShare: number;
}

export function addOne<Key extends string>(counts: Counts<Key>, key: Key): void {
  counts[key] = (counts[key] ?? 0) + 1;
}

export function totalOf(counts: Counts<string>): number {
  return Object.values(counts).reduce<number>((sum, count = 0) => sum + count, 0);
}

/** Adds up what bots report, from its creation until `figures`. */
export class Tally {
  bytesDown = 0;
  bytesUp = 0;
  /** The time that the bots whose bytes are counted have been connected, added up. */
  bareBotSeconds = 0;
  corrections = 0;
  readonly motionSamples = { all: 0, moving: 0 };
  readonly views = { checks: 0, samples: 0, othersSeen: 0 };
  readonly viewFaults: Counts<ViewFault> = {};
  readonly disconnections: Counts<string> = {};
  readonly #replies: Record<RequestName, Counts<Reason>> = {
    MoveReq: {},
    PathClaim: {},
    Pace: {},
    Dash: {},
    Shoot: {},
  };
  readonly #replyMicroseconds = createHistogram();
  readonly #ticksByRoom = new Map<string, Trend>();
  readonly #startedMs = performance.now();
  readonly #startedCpu = process.cpuUsage();
  #refusals = 0;

  reply(request: RequestName, reason: Reason, latencyMs: number): void {
    addOne(this.#replies[request], reason);
    if (reason !== "Ok") this.#refusals++;
    this.#replyMicroseconds.record(Math.max(1, Math.round(latencyMs * 1000)));
  }

  tick(roomId: string, tick: number, atMs: number): void {
    const trend = this.#ticksByRoom.get(roomId) ?? new Trend();
    this.#ticksByRoom.set(roomId, trend);
    trend.add(atMs / 1000, tick);
  }

  figures(bots: number, unanswered: number): BotFigures {
    const elapsedMs = performance.now() - this.#startedMs;
    const latencies = this.#replyMicroseconds;
    const ms = (percent: number): number =>
      latencies.count > 0 ? latencies.percentile(percent) / 1000 : Number.NaN;
    const rates = [...this.#ticksByRoom.values()].map(({ slope }) => slope).filter(Number.isFinite);
    return {
      seconds: elapsedMs / 1000,
      bots,
      replies: this.#replies,
      refusals: this.#refusals,
      repliesPerSecond: (latencies.count * 1000) / elapsedMs,
      replyMs: { p50: ms(50), p90: ms(90), p99: ms(99), max: ms(100) },
      unanswered,
      corrections: this.corrections,
      hz: rates.length > 0 ? Math.min(...rates) : Number.NaN,
      bytesDown: this.bytesDown / this.bareBotSeconds,
      bytesUp: this.bytesUp / this.bareBotSeconds,
      movingShare: this.motionSamples.moving / this.motionSamples.all,
      othersSeen: this.views.othersSeen / this.views.samples,
      viewChecks: this.views.checks,
      viewFaults: this.viewFaults,
      disconnections: this.disconnections,
      botCpuShare: cpuMsSince(this.#startedCpu) / elapsedMs,
    };
  }
}

/** Whatever should not have happened to honest bots, a few words each. */
export function troublesOf(figures: BotFigures): string[] {
  const counts: Counts<string> = {
    refused: figures.refusals,
    unanswered: figures.unanswered,
    disconnected: totalOf(figures.disconnections),
    ...figures.viewFaults,
  };
  return Object.entries(counts).flatMap(([what, count]) => (count ? [`${what}: ${count}`] : []));
}
