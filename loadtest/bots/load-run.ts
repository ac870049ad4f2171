import { setTimeout as sleep } from "node:timers/promises";
import { Swarm, type SwarmOptions } from "./swarm.js";
import type { BotFigures } from "./tally.js";

/** Time for every bot to set off before the measurement starts. */
const WARM_UP_MS = 1000;

export interface LoadOptions extends SwarmOptions {
  readonly bots: number;
  readonly seconds: number;
}

export interface LoadResult {
  readonly options: LoadOptions;
  readonly startedAt: string;
  readonly joinSeconds: number;
  readonly total: BotFigures;
  /** A second each. */
  readonly timeline: readonly BotFigures[];
}

export interface LoadWatcher {
  joining(joinedCount: number): void;
  walked(second: number, figures: BotFigures): void;
  /** Ends the run early, with the figures so far. */
  readonly stop?: AbortSignal;
}

/** Joins the bots, lets them walk, and takes them off the server again. */
export async function runLoad(options: LoadOptions, watcher: LoadWatcher): Promise<LoadResult> {
  const swarm = new Swarm(options);
  const startedAt = new Date().toISOString();
  const joinStartedMs = performance.now();
  try {
    const progress = setInterval(() => watcher.joining(swarm.size), 1000);
    await swarm.join(options.bots).finally(() => clearInterval(progress));
    const joinSeconds = (performance.now() - joinStartedMs) / 1000;
    swarm.walk();
    await sleep(WARM_UP_MS);
    if (swarm.size < options.bots)
      throw new Error(
        `${options.bots - swarm.size} of ${options.bots} bots were disconnected as they joined`,
      );

    const endTotal = swarm.measure();
    const startedMs = performance.now();
    const timeline: BotFigures[] = [];
    for (let second = 1; second <= options.seconds && swarm.size > 0; second++) {
      const endSecond = swarm.measure();
      const leftMs = Math.max(0, startedMs + second * 1000 - performance.now());
      const stopped = await sleep(leftMs, false, { signal: watcher.stop }).catch(() => true);
      if (stopped) break;
      timeline.push(endSecond());
      watcher.walked(second, timeline[second - 1]);
    }
    return { options, startedAt, joinSeconds, total: endTotal(), timeline };
  } finally {
    await swarm.close();
  }
}
