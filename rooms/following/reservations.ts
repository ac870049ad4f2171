import { type PlanningBudget, WORK } from "./budget.js";

const SQUARE_UNITS = 16;
const BUCKET_BITS = 16;
const NOBODY = -1;
/** More than fit on the largest body, unless they lie in a heap. */
const MAX_FOUND = 256;
/** Keeps bodies apart in the rounded positions that clients get, too. */
export const GAP_UNITS = 1 / 16;

/** The squares on which NPCs rest or are going to, by body id. They lie in a spatial hash of linked lists. */
export class Reservations {
  readonly #budget: PlanningBudget;
  readonly #firsts = new Int32Array(1 << BUCKET_BITS).fill(NOBODY);
  /** By id: x, y and radius. A radius of 0 means that it has no reservation. */
  #squares = new Float64Array(0);
  /** By id: the previous and the next id in its bucket. */
  #links = new Int32Array(0);
  #largestRadius = 0;

  constructor(budget: PlanningBudget) {
    this.#budget = budget;
  }

  /** In place of any that it had. */
  reserve(id: number, x: number, y: number, radius: number): void {
    this.release(id);
    if (3 * id >= this.#squares.length) this.#grow(2 * id + 64);
    const bucket = bucketOf(Math.floor(x / SQUARE_UNITS), Math.floor(y / SQUARE_UNITS));
    const next = this.#firsts[bucket];
    this.#squares[3 * id] = x;
    this.#squares[3 * id + 1] = y;
    this.#squares[3 * id + 2] = radius;
    this.#links[2 * id] = NOBODY;
    this.#links[2 * id + 1] = next;
    if (next !== NOBODY) this.#links[2 * next] = id;
    this.#firsts[bucket] = id;
    this.#largestRadius = Math.max(this.#largestRadius, radius);
  }

  release(id: number): void {
    const squares = this.#squares;
    if (3 * id >= squares.length || squares[3 * id + 2] === 0) return;
    squares[3 * id + 2] = 0;
    const previous = this.#links[2 * id];
    const next = this.#links[2 * id + 1];
    if (next !== NOBODY) this.#links[2 * next] = previous;
    if (previous !== NOBODY) this.#links[2 * previous + 1] = next;
    else
      this.#firsts[
        bucketOf(Math.floor(squares[3 * id] / SQUARE_UNITS), Math.floor(squares[3 * id + 1] / SQUARE_UNITS))
      ] = next;
  }

  /** Whether a body there would overlap a reservation other than `ownId`'s. With `found`, it lists them. */
  overlaps(x: number, y: number, radius: number, ownId: number, found?: number[]): boolean {
    const squares = this.#squares;
    const links = this.#links;
    const reach = radius + this.#largestRadius + GAP_UNITS;
    const right = Math.floor((x + reach) / SQUARE_UNITS);
    const bottom = Math.floor((y + reach) / SQUARE_UNITS);
    let looks = 4;
    let overlaps = false;
    search: for (let row = Math.floor((y - reach) / SQUARE_UNITS); row <= bottom; row++) {
      for (let column = Math.floor((x - reach) / SQUARE_UNITS); column <= right; column++) {
        for (let id = this.#firsts[bucketOf(column, row)]; id !== NOBODY; id = links[2 * id + 1]) {
          looks++;
          const apart = radius + squares[3 * id + 2] + GAP_UNITS;
          if (
            Math.abs(squares[3 * id] - x) >= apart ||
            Math.abs(squares[3 * id + 1] - y) >= apart ||
            id === ownId
          )
            continue;
          overlaps = true;
          if (!found || found.push(id) === MAX_FOUND) break search;
        }
      }
    }
    this.#budget.spend((WORK.look * looks) / 8);
    return overlaps;
  }

  #grow(ids: number): void {
    const [squares, links] = [new Float64Array(3 * ids), new Int32Array(2 * ids)];
    squares.set(this.#squares);
    links.set(this.#links);
    [this.#squares, this.#links] = [squares, links];
  }
}

/** Squares that are near each other have buckets that are, which suits the cache. */
function bucketOf(column: number, row: number): number {
  return (Math.imul(row, 263) + column) & ((1 << BUCKET_BITS) - 1);
}
