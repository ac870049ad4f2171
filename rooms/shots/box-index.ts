const BUCKET_UNITS = 32;
/** Buckets repeat after this many on each axis, so any map needs the same memory. */
const SIDE = 64;
/** A box over more buckets than this is kept apart, and a search over more looks at every box. */
const MOST_BUCKETS = 64;
const NONE = -1;

/** Finds the boxes that meet another. It is filled anew in each tick, and allocates nothing once it has grown. */
export class BoxIndex {
  /** What `search` has found: the first so many. */
  readonly found: number[] = [];
  /** For each box its id, left, top, right and bottom. */
  readonly #boxes: number[] = [];
  /** For each link its box and the next link. The last head is that of the large boxes. */
  readonly #links: number[] = [];
  readonly #heads = new Int32Array(SIDE * SIDE + 1);
  #boxEnd = 0;
  #linkEnd = 0;

  clear(): void {
    this.#heads.fill(NONE);
    this.#boxEnd = this.#linkEnd = 0;
  }

  add(id: number, left: number, top: number, right: number, bottom: number): void {
    const box = this.#boxEnd;
    const boxes = this.#boxes;
    boxes[box] = id;
    boxes[box + 1] = left;
    boxes[box + 2] = top;
    boxes[box + 3] = right;
    boxes[box + 4] = bottom;
    this.#boxEnd += 5;
    if (isLarge(left, top, right, bottom)) {
      this.#link(SIDE * SIDE, box);
      return;
    }
    for (let row = bucketOf(top); row <= bucketOf(bottom); row++)
      for (let column = bucketOf(left); column <= bucketOf(right); column++)
        this.#link(headOf(column, row), box);
  }

  /** Returns how many ids are in `found`. Each is there once. */
  search(left: number, top: number, right: number, bottom: number): number {
    const boxes = this.#boxes;
    const links = this.#links;
    let count = 0;
    if (isLarge(left, top, right, bottom)) {
      for (let box = 0; box < this.#boxEnd; box += 5)
        if (meets(boxes, box, left, top, right, bottom)) this.found[count++] = boxes[box] | 0;
      return count;
    }
    for (let link = this.#heads[SIDE * SIDE]; link !== NONE; link = links[link + 1])
      if (meets(boxes, links[link], left, top, right, bottom)) this.found[count++] = boxes[links[link]] | 0;
    for (let row = bucketOf(top); row <= bucketOf(bottom); row++) {
      for (let column = bucketOf(left); column <= bucketOf(right); column++) {
        for (let link = this.#heads[headOf(column, row)]; link !== NONE; link = links[link + 1]) {
          const box = links[link];
          // Of the buckets that the two share, only the first counts.
          if (
            meets(boxes, box, left, top, right, bottom) &&
            bucketOf(Math.max(left, boxes[box + 1])) === column &&
            bucketOf(Math.max(top, boxes[box + 2])) === row
          )
            this.found[count++] = boxes[box] | 0;
        }
      }
    }
    return count;
  }

  #link(head: number, box: number): void {
    this.#links[this.#linkEnd] = box;
    this.#links[this.#linkEnd + 1] = this.#heads[head];
    this.#heads[head] = this.#linkEnd;
    this.#linkEnd += 2;
  }
}

function bucketOf(units: number): number {
  return Math.floor(units / BUCKET_UNITS);
}

function headOf(column: number, row: number): number {
  return (row & (SIDE - 1)) * SIDE + (column & (SIDE - 1));
}

function isLarge(left: number, top: number, right: number, bottom: number): boolean {
  return (bucketOf(right) - bucketOf(left) + 1) * (bucketOf(bottom) - bucketOf(top) + 1) > MOST_BUCKETS;
}

function meets(
  boxes: number[],
  at: number,
  left: number,
  top: number,
  right: number,
  bottom: number,
): boolean {
  return boxes[at + 1] <= right && boxes[at + 2] <= bottom && boxes[at + 3] >= left && boxes[at + 4] >= top;
}
