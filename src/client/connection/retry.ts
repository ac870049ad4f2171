import type { Random } from "../../../shared/math/random.js";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;

/** The wait after a failed attempt, counted from 0. Its jitter keeps a restarted server's players from all joining at once. */
export function retryDelayMs(attempt: number, random: Random): number {
  return Math.min(FIRST_RETRY_MS * 2 ** attempt, LONGEST_RETRY_MS) * (0.5 + random());
}
