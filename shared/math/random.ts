/** Gives numbers in [0, 1), as `Math.random` does. */
export type Random = () => number;

/** A small seeded generator (a Weyl sequence through a 32-bit mixer), for repeatable bots and tests. */
export function seededRandom(seed: number): Random {
  let state = Math.imul(seed, 0x2c1b3c6d) | 0;
  return (): number => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

export function pick<T>(items: readonly T[], random: Random): T {
  return items[Math.floor(random() * items.length)];
}
