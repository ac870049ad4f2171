import { Client } from "@colyseus/sdk";
import type { Random } from "../../../shared/math/random.js";
import type { Clock } from "../../../shared/time/clock.js";

/** All that the client library takes from the world around it. `truestep/testing` supplies a simulated one. */
export interface Platform {
  readonly clock: Clock;
  readonly random: Random;
  createClient(url: string): Client;
}

export const realPlatform: Platform = {
  clock: {
    nowMs: () => performance.now(),
    unixMs: () => Date.now(),
    after(delayMs, run) {
      const timer = setTimeout(run, delayMs);
      return () => clearTimeout(timer);
    },
  },
  random: Math.random,
  createClient: (url) => new Client(url),
};
