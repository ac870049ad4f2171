// The global of that name is a getter that looks the module up on every use.
import { performance } from "node:perf_hooks";
import type { Clock } from "../../shared/time/clock.js";

export const systemClock: Clock = {
  nowMs: () => performance.now(),
  unixMs: () => Date.now(),
  after(delayMs, run, options) {
    const timer = setTimeout(run, delayMs);
    if (options?.background) timer.unref();
    return () => clearTimeout(timer);
  },
};
