import { launch, type Tuning } from "../servers/launch.js";
import type { ServerName } from "../servers/names.js";
import { BYTES_PER_MB, type ServerFigures, TickMeter } from "../servers/tick-meter.js";
import { answerCalls } from "../worker.js";
import { type Stage, stageOf, type Workload } from "../workload.js";

export interface Memory {
  /** After a full collection, with the buffers that live outside the heap. */
  readonly heapMb: number;
  readonly rssMb: number;
}

export interface StageFigures extends ServerFigures {
  /** The share of followers who are close to their players at the end. NaN with no game. */
  readonly keepingUpShare: number;
  /** The mean. 0 without shots. */
  readonly shotsInFlight: number;
}

let stage: Stage;
let meter: TickMeter | undefined;
let holdsPatchesBack = false;

const methods = {
  start(
    server: ServerName,
    workload: Workload,
    dataFolder: string,
    seed: number,
    tuning: Tuning,
  ): Promise<string> {
    stage = stageOf(workload, seed);
    return launch(server, stage, dataFolder, tuning, (tick, durationMs, patchIntervalTicks) => {
      holdsPatchesBack = patchIntervalTicks > 1;
      meter?.note(tick, durationMs, patchIntervalTicks);
    });
  },
  holdsPatchesBack: (): boolean => holdsPatchesBack,
  beginMeasuring(): void {
    meter = new TickMeter();
    stage.shots.flying = stage.shots.ticks = 0;
  },
  endMeasuring(): StageFigures {
    const figures = (meter as TickMeter).figures();
    meter = undefined;
    return {
      ...figures,
      keepingUpShare: stage.heroes.keepingUpShare,
      shotsInFlight: stage.shots.flying / Math.max(1, stage.shots.ticks),
    };
  },
  memory(): Memory {
    // Buffers are only counted as freed by the collection after the one that found them dead.
    globalThis.gc?.();
    globalThis.gc?.();
    const { heapUsed, external, rss } = process.memoryUsage();
    return { heapMb: (heapUsed + external) / BYTES_PER_MB, rssMb: rss / BYTES_PER_MB };
  },
};

export type ServerMethods = typeof methods;
answerCalls(methods);
