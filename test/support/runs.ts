import { test } from "vitest";

/** Whether this is `npm run test:full`. */
export const FULL = import.meta.env.MODE === "full";

/** How many of a property's cases, or of a simulation's minutes, to run. `npm test` runs only a share of them. */
export const runs = (all, share = 1 / 5) => (FULL ? all : Math.ceil(all * share));

/** A test that keeps processes under load for seconds of real time. `npm test` leaves it out. */
export const drill = test.runIf(FULL);
