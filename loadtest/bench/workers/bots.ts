import { setTimeout as sleep } from "node:timers/promises";
import { Swarm, type SwarmOptions } from "../../bots/swarm.js";
import type { BotFigures } from "../../bots/tally.js";
import { answerCalls } from "../worker.js";

/** The share of leavers who vanish without a word, and whose places the room keeps for a while. */
const DROP_EVERY = 4;

let swarm: Swarm;
let endMeasuring: () => BotFigures;
let replacedCount = 0;

const methods = {
  async start(options: SwarmOptions, count: number): Promise<void> {
    swarm = new Swarm(options);
    await swarm.join(count);
    swarm.walk();
  },
  beginMeasuring(): void {
    endMeasuring = swarm.measure();
  },
  endMeasuring: (): BotFigures => endMeasuring(),
  /** Replaces bots with new ones at a steady rate. Returns how many have been replaced in all. */
  async churn(perSecond: number, seconds: number): Promise<number> {
    const startedMs = performance.now();
    const replacements = Array.from({ length: Math.round(perSecond * seconds) }, async (_, index) => {
      await sleep((index * 1000) / perSecond);
      await swarm.replaceOne(++replacedCount % DROP_EVERY === 0 ? "drop" : "leave");
    });
    await Promise.all(replacements);
    await sleep(Math.max(0, startedMs + seconds * 1000 - performance.now()));
    return replacedCount;
  },
};

export type BotMethods = typeof methods;
answerCalls(methods);
