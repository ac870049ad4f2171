import { advance, MOVER_STRIDE, type Mover, X, Y } from "./mover.js";

const moversInAWorld = new WeakSet<Mover>();

/** Steps many movers at once. They are kept in one typed array, in order of id. */
export class World {
  #numbers = new Float64Array(64 * MOVER_STRIDE);
  readonly #ids: number[] = [];
  readonly #movers: Mover[] = [];
  readonly #moved: number[] = [];

  get size(): number {
    return this.#ids.length;
  }

  add(id: number, mover: Mover): void {
    if (!Number.isFinite(id)) throw new TypeError(`a mover's id must be a finite number, got ${String(id)}`);
    const slot = this.#slotFor(id);
    if (this.#ids[slot] === id) throw new Error(`this world already has a mover ${id}`);
    if (moversInAWorld.has(mover)) throw new Error(`the mover given as ${id} is already in a world`);
    moversInAWorld.add(mover);

    const used = this.size * MOVER_STRIDE;
    const full = used === this.#numbers.length;
    if (full) {
      const grown = new Float64Array(used * 2);
      grown.set(this.#numbers);
      this.#numbers = grown;
    }
    this.#numbers.copyWithin((slot + 1) * MOVER_STRIDE, slot * MOVER_STRIDE, used);
    this.#numbers.set(mover.copyNumbers(), slot * MOVER_STRIDE);
    this.#ids.splice(slot, 0, id);
    this.#movers.splice(slot, 0, mover);
    this.#bindFrom(full ? 0 : slot);
  }

  /** Returns whether there was such a mover. It keeps its state and can be stepped alone. */
  remove(id: number): boolean {
    const slot = this.#slotFor(id);
    if (this.#ids[slot] !== id) return false;
    const mover = this.#movers[slot];
    mover.bind(mover.copyNumbers(), 0);
    moversInAWorld.delete(mover);
    this.#numbers.copyWithin(slot * MOVER_STRIDE, (slot + 1) * MOVER_STRIDE, this.size * MOVER_STRIDE);
    this.#ids.splice(slot, 1);
    this.#movers.splice(slot, 1);
    this.#bindFrom(slot);
    return true;
  }

  /** Returns the ids that moved, ascending, in an array that the next call overwrites. */
  stepAll(dtSeconds: number): readonly number[] {
    const numbers = this.#numbers;
    const ids = this.#ids;
    const moved = this.#moved;
    const count = dtSeconds > 0 ? ids.length : 0;
    let movedCount = 0;
    for (let slot = 0; slot < count; slot++) {
      if (advance(numbers, slot * MOVER_STRIDE, dtSeconds)) moved[movedCount++] = ids[slot];
    }
    // Setting the length would drop the array's storage, and filling it would allocate again.
    while (moved.length > movedCount) moved.pop();
    return moved;
  }

  /** @internal Visits every mover that is outside its box. `boxes` has left, top, right and bottom by id. */
  forEachOutside(boxes: readonly number[], visit: (id: number) => void): void {
    const numbers = this.#numbers;
    const ids = this.#ids;
    for (let slot = 0; slot < ids.length; slot++) {
      const x = numbers[slot * MOVER_STRIDE + X];
      const y = numbers[slot * MOVER_STRIDE + Y];
      const at = ids[slot] * 4;
      if (x < boxes[at] || y < boxes[at + 1] || x >= boxes[at + 2] || y >= boxes[at + 3]) visit(ids[slot]);
    }
  }

  #slotFor(id: number): number {
    let low = 0;
    let high = this.#ids.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#ids[middle] < id) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #bindFrom(firstSlot: number): void {
    for (let slot = firstSlot; slot < this.#movers.length; slot++) {
      this.#movers[slot].bind(this.#numbers, slot * MOVER_STRIDE);
    }
  }
}
