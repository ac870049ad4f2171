import { matchMaker } from "@colyseus/core";
import { type Clock, repeat, sleep } from "../../shared/time/clock.js";

const POLL_MS = 50;
const RENEW_MS = 500;
/** A lock that has not been renewed in this many polls was left behind. */
const MAX_STALE_POLLS = 60;

export interface LockedWork {
  readonly key: string;
  readonly run: () => Promise<void>;
  /** Asked while waiting: whether the holder has done the work already. */
  readonly isDone: () => Promise<boolean>;
}

/**
 * Lets one process at a time open a room. Colyseus's own lock gives up after half a second.
 * The lock is a counter that waiters raise and the holder sets back to 1, so they see that it is still at work.
 */
export async function withOpeningLock(clock: Clock, { key, run, isDone }: LockedWork): Promise<void> {
  const { presence } = matchMaker;
  const lock = `truestep:opening:${key}`;
  let stalePolls = 0;
  for (let before = 0, count = await presence.incr(lock); count !== 1; count = await presence.incr(lock)) {
    stalePolls = count > before ? stalePolls + 1 : 0;
    before = count;
    await sleep(clock, POLL_MS);
    if (await isDone()) return;
    if (stalePolls === MAX_STALE_POLLS) await presence.del(lock);
  }
  const renew = async (): Promise<unknown> => presence.set(lock, "1");
  const stopRenewing = repeat(clock, RENEW_MS, () => void renew().catch(() => {}), { background: true });
  try {
    await run();
  } finally {
    stopRenewing();
    await presence.del(lock);
  }
}
