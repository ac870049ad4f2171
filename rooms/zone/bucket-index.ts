import type { CellRectangle } from "../../shared/pathfinding/avoid.js";

const BUCKET_BITS = 4;
const NONE: readonly never[] = [];

/** Finds the portals or areas near a place without looking at all of the map's. It may give a few more. */
export class BucketIndex<Item> {
  readonly #buckets = new Map<number, Item[]>();

  constructor(items: readonly Item[], cellsOf: (item: Item) => CellRectangle) {
    for (const item of items) {
      for (const key of keysOf(cellsOf(item))) {
        const bucket = this.#buckets.get(key);
        if (bucket) bucket.push(item);
        else this.#buckets.set(key, [item]);
      }
    }
  }

  get isEmpty(): boolean {
    return this.#buckets.size === 0;
  }

  /** In the order given. */
  nearCell(x: number, y: number): readonly Item[] {
    return this.#buckets.get(keyOf(x >> BUCKET_BITS, y >> BUCKET_BITS)) ?? NONE;
  }

  /** Each that `accepts`, once. */
  near(cells: CellRectangle, accepts: (item: Item) => boolean): Item[] {
    const found: Item[] = [];
    for (const key of keysOf(cells)) {
      for (const item of this.#buckets.get(key) ?? NONE)
        if (accepts(item) && !found.includes(item)) found.push(item);
    }
    return found;
  }
}

function keyOf(bucketX: number, bucketY: number): number {
  return (bucketY << 16) | (bucketX & 0xffff);
}

function keysOf({ x, y, width, height }: CellRectangle): number[] {
  const keys: number[] = [];
  for (let row = y >> BUCKET_BITS; row <= (y + height - 1) >> BUCKET_BITS; row++) {
    for (let column = x >> BUCKET_BITS; column <= (x + width - 1) >> BUCKET_BITS; column++)
      keys.push(keyOf(column, row));
  }
  return keys;
}
