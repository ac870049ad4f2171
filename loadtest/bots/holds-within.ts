import { setTimeout as sleep } from "node:timers/promises";

const POLL_INTERVAL_MS = 10;

/** Polls a condition, and resolves to whether it came to hold in time. For a promise, use `withDeadline`. */
export async function holdsWithin(
  timeoutMs: number,
  holds: () => boolean | Promise<boolean>,
): Promise<boolean> {
  const deadlineMs = performance.now() + timeoutMs;
  while (!(await holds())) {
    if (performance.now() >= deadlineMs) return false;
    await sleep(POLL_INTERVAL_MS);
  }
  return true;
}
