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
