/** What a search learns from one step. */
export interface Probe {
  readonly held: boolean;
  /** The share of its limit that the server seemed to use. It only guides the first steps. */
  readonly load: number;
}

export interface SearchOptions {
  readonly start: number;
  readonly max: number;
  /** The search ends when a count that failed is within this share above one that held. */
  readonly precision: number;
}

export interface Capacity {
  /** The most that held twice; 0 if none did. */
  readonly players: number;
  /** The least that failed; none if even `max` held. */
  readonly failedAt: number | undefined;
}

const MAX_STRIDE = 2.5;
const MIN_PLAYERS = 10;

/** Finds the most players that a server holds, in few steps, since each is a run of its own. */
export async function searchCapacity(
  probe: (players: number) => Promise<Probe>,
  { start, max, precision }: SearchOptions,
): Promise<Capacity> {
  /** Ascending. A count that is here twice has been confirmed. */
  let held: number[] = [];
  let failedAt: number | undefined;
  for (let players = Math.min(start, max); ; ) {
    const step = await probe(players);
    if (step.held) held.push(players);
    else [held, failedAt] = [held.filter((count) => count < players), players];

    const best = held.at(-1);
    const stride = (wish: number): number => Math.min(MAX_STRIDE, Math.max(1 + 2 * precision, wish || 0));
    if (best === undefined) {
      if (players <= MIN_PLAYERS) return { players: 0, failedAt };
      players = Math.max(MIN_PLAYERS, Math.floor(players / stride(step.load)));
    } else if (failedAt === undefined && best < max) {
      players = Math.min(max, Math.ceil(best * stride(1 / step.load)));
    } else if (failedAt !== undefined && failedAt > Math.ceil(best * (1 + precision)) + 1) {
      players = Math.round(Math.sqrt(best * failedAt));
    } else if (held.at(-2) !== best) {
      players = best;
    } else {
      return { players: best, failedAt };
    }
  }
}

/** Runs a step once all that were given to it earlier have ended. */
export type InTurn = <Result>(step: () => Promise<Result>) => Promise<Result>;

/** Lets several searches alternate their steps, so that a slow spell of the machine falls on all of them. */
export function takingTurns(): InTurn {
  let latest: Promise<unknown> = Promise.resolve();
  return (step) => {
    const result = latest.then(step);
    latest = result.catch(() => {});
    return result;
  };
}
