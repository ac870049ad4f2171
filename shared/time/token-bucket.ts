export class TokenBucket {
  readonly #perMs: number;
  readonly #capacity: number;
  #tokens: number;
  #atMs: number;

  constructor(perSecond: number, capacity: number, nowMs: number) {
    this.#perMs = perSecond / 1000;
    this.#capacity = capacity;
    this.#tokens = capacity;
    this.#atMs = nowMs;
  }

  /** It may go `overdraft` tokens into debt. */
  take(nowMs: number, tokens = 1, overdraft = 0): boolean {
    this.#tokens = this.#tokensAt(nowMs);
    this.#atMs = nowMs;
    if (this.#tokens + overdraft < tokens) return false;
    this.#tokens -= tokens;
    return true;
  }

  isFull(nowMs: number): boolean {
    return this.#tokensAt(nowMs) === this.#capacity;
  }

  #tokensAt(nowMs: number): number {
    return Math.min(this.#capacity, this.#tokens + (nowMs - this.#atMs) * this.#perMs);
  }
}
