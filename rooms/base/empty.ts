/** Popping is several times cheaper than setting the length to 0, and keeps the array's storage. */
export function empty(items: unknown[]): void {
  while (items.length > 0) items.pop();
}
