/**
 * What each kind of work counts for. A unit is about 0.1 µs. Counting work,
 * and not time, makes a room do the same on every run.
 */
export const WORK = {
  /** Looking at a follower, a cell or a reserved place. */
  look: 1,
  /** For each cell of a line test's length. */
  lineCell: 2,
  expansion: 2,
  /** For each point of a path that is smoothed. */
  smoothing: 6,
  /** Handing the simulation a route, and showing its first leg. */
  route: 25,
  giveUp: 40,
  /** Setting up a search or a pack's round. */
  setUp: 40,
  /** For each cell of the map's width, when a row of its blocks is first packed. */
  packing: 1,
} as const;

export const WORK_PER_TICK = 24_000;
/**
 * Where it comes to more, rounds get this much for each player who is followed. It is a round for one pet as often as
 * rounds may come. A room is sized for its players, while a game can spawn any number of NPCs.
 */
const WORK_PER_FOLLOWED_PLAYER = 16;
/** Followers get this much however many routes the game plans itself. */
const LEAST_WORK_PER_TICK = WORK_PER_TICK / 8;

/** Code that the engine has yet to compile is several times slower, so a room's budget starts low and grows with use. */
const GROWTH_PER_WORK = 0.03;

/** The work that all of a room's planning may do in a tick. A step that has begun is finished. */
export class PlanningBudget {
  /** Since the end of the previous tick's planning. */
  spent = 0;
  #limit = 0;
  #hasPacked = false;
  #workPerTick = LEAST_WORK_PER_TICK;

  get exhausted(): boolean {
    return this.spent >= this.#limit;
  }

  /** What the followers may still do in this tick. */
  get share(): number {
    return Math.max(this.#workPerTick - this.spent, LEAST_WORK_PER_TICK);
  }

  /** What rounds may do in a tick beyond `share`. */
  extraFor(followedPlayers: number): number {
    const times = (followedPlayers * WORK_PER_FOLLOWED_PLAYER) / WORK_PER_TICK;
    return Math.max(times - 1, 0) * this.#workPerTick;
  }

  spend(work: number): void {
    this.spent += work;
  }

  /** Packing runs other code than planning does, so it neither waits for the budget to grow nor makes it grow. */
  spendOnPacking(work: number): void {
    this.spent += (work * this.#workPerTick) / WORK_PER_TICK;
    this.#hasPacked = true;
  }

  /** Call when a tick's planning for followers is done. */
  warmUp(): void {
    const used = this.#hasPacked ? 0 : Math.min(this.spent, this.#workPerTick);
    this.#workPerTick = Math.min(this.#workPerTick + GROWTH_PER_WORK * used, WORK_PER_TICK);
    this.#hasPacked = false;
  }

  /** Makes the budget `exhausted` once `spent` reaches the limit. */
  allowUntil(limit: number): void {
    this.#limit = limit;
  }
}

/** Work that pauses whenever the budget is exhausted, and goes on in a later slice or tick. */
export type Job<Result = void> = Generator<void, Result, void>;
