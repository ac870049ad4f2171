/** Keeps the values that were asked for most recently. `lru-cache` would add a seventh to the client library's download. */
export class LruCache<Value> {
  readonly #capacity: number;
  /** In order of use, the latest last. */
  readonly #values = new Map<string, Value>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: string, create: () => Value): Value {
    const value = this.#values.get(key) ?? create();
    this.#values.delete(key);
    this.#values.set(key, value);
    if (this.#values.size > this.#capacity) {
      const [oldest] = this.#values.keys();
      this.#values.delete(oldest);
    }
    return value;
  }
}
