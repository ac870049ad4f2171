export const DEFAULT_MAX_EXPANSIONS = 500_000;
/** Reading this many words of 32 cells counts as an expansion, which on a large map reads more. */
const WORDS_PER_EXPANSION = 64;
/** Enough for a small map, so that a bound of 0 still allows whatever needs no search. */
const MIN_WORDS = 4096;

/** The bound on each step of one plan, and the work that its steps have done. */
export class Budget {
  readonly maxExpansions: number;
  expansions = 0;

  constructor(maxExpansions?: number) {
    this.maxExpansions = maxExpansions ?? DEFAULT_MAX_EXPANSIONS;
  }

  /** How many words of packed cells a flood or a scan may read. */
  get maxWords(): number {
    return Math.max(MIN_WORDS, this.maxExpansions * WORDS_PER_EXPANSION || 0);
  }

  spendWords(words: number): void {
    this.expansions += Math.floor(words / WORDS_PER_EXPANSION);
  }
}
