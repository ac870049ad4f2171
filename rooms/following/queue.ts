/**
 * First in, first out. A `Set` would do, but each table that it outgrows points to the next. Once one is in the old
 * generation, all that ever passes through the set survives every scavenge, until a full collection.
 */
export class Queue<Item> {
  #incoming: Item[] = [];
  /** The next one last. */
  #outgoing: Item[] = [];

  push(item: Item): void {
    this.#incoming.push(item);
  }

  shift(): Item | undefined {
    if (this.#outgoing.length === 0 && this.#incoming.length > 0) {
      const empty = this.#outgoing;
      this.#outgoing = this.#incoming.reverse();
      this.#incoming = empty;
    }
    return this.#outgoing.pop();
  }
}
