import { type LaunchOptions, launch } from "../servers/launch.js";
import { BYTES_PER_MB, type ServerFigures, TickMeter } from "../servers/tick-meter.js";
import { answerCalls } from "../worker.js";

export interface Memory {
  /** After a full collection, with the buffers that live outside the heap. */
  readonly heapMb: number;
  readonly rssMb: number;
}

let meter: TickMeter | undefined;
let holdsPatchesBack = false;

const methods = {
  start: (options: LaunchOptions): Promise<string> =>
    launch(options, (tick, durationMs, patchIntervalTicks) => {
      holdsPatchesBack = patchIntervalTicks > 1;
      meter?.beat(tick, durationMs, patchIntervalTicks);
    }),
  holdsPatchesBack: (): boolean => holdsPatchesBack,
  beginMeasuring(): void {
    meter = new TickMeter();
  },
  endMeasuring(): ServerFigures {
    const figures = (meter as TickMeter).figures();
    meter = undefined;
    return figures;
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
