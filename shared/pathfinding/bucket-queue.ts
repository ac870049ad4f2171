const BUCKETS = 4096;
const INITIAL_ENTRIES = 1 << 10;
const RETAINED_ENTRIES = 1 << 16;
export const EMPTY = -1;

/**
 * Gives back whole numbers in the order of their keys' whole parts, and of those the latest first. That is
 * several times faster than a heap. A key below the one taken last counts as equal to it.
 */
export class BucketQueue {
  /** The whole part of the key taken last. */
  key = 0;
  private firstKey = 0;
  private bucket = 0;
  private bucketedCount = 0;
  private readonly heads = new Int32Array(BUCKETS).fill(EMPTY);
  /** Two numbers an entry: its item, and the next entry of its bucket or of the unused ones. */
  private entries = new Int32Array(2 * INITIAL_ENTRIES);
  private entriesEnd = 0;
  private unused = EMPTY;
  /** Items and keys, in turn, that lie beyond the last bucket. */
  private overflow: number[] = [];

  /** Empties the queue for keys from `firstKey` up. */
  reset(firstKey: number): void {
    while (this.bucketedCount > 0) this.take();
    if (this.entries.length > 2 * RETAINED_ENTRIES) this.entries = new Int32Array(2 * RETAINED_ENTRIES);
    this.overflow.length = 0;
    this.entriesEnd = 0;
    this.unused = EMPTY;
    this.startAt(firstKey);
  }

  add(item: number, key: number): void {
    const offset = key - this.firstKey;
    if (offset >= BUCKETS) {
      this.overflow.push(item, key);
      return;
    }
    const bucket = Math.max(offset | 0, this.bucket);
    let entry = this.unused;
    if (entry === EMPTY) entry = this.newEntry();
    else this.unused = this.entries[entry + 1];
    this.entries[entry] = item;
    this.entries[entry + 1] = this.heads[bucket];
    this.heads[bucket] = entry;
    this.bucketedCount++;
  }

  take(): number {
    if (this.bucketedCount === 0 && !this.refill()) return EMPTY;
    const { heads, entries } = this;
    while (heads[this.bucket] === EMPTY) {
      this.bucket++;
      this.key++;
    }
    const entry = heads[this.bucket];
    heads[this.bucket] = entries[entry + 1];
    entries[entry + 1] = this.unused;
    this.unused = entry;
    this.bucketedCount--;
    return entries[entry];
  }

  private startAt(key: number): void {
    this.firstKey = Math.floor(key);
    this.key = this.firstKey;
    this.bucket = 0;
  }

  private newEntry(): number {
    if (this.entriesEnd === this.entries.length) {
      const grown = new Int32Array(2 * this.entriesEnd);
      grown.set(this.entries);
      this.entries = grown;
    }
    this.entriesEnd += 2;
    return this.entriesEnd - 2;
  }

  /** Moves the buckets on to the lowest key that overflowed, if there is one. */
  private refill(): boolean {
    const waiting = this.overflow;
    if (waiting.length === 0) return false;
    let lowest = Infinity;
    for (let index = 1; index < waiting.length; index += 2) lowest = Math.min(lowest, waiting[index]);
    this.startAt(lowest);
    this.overflow = [];
    for (let index = 0; index < waiting.length; index += 2) this.add(waiting[index], waiting[index + 1]);
    return true;
  }
}
