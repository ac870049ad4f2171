/** A number in [0, 1) that depends only on the place, so that neighbouring chunks and other players agree. */
export function hashAt(x: number, y: number, salt = 0): number {
  let mixed = Math.imul(x, 0x27d4eb2d) ^ Math.imul(y, 0x165667b1) ^ Math.imul(salt + 1, 0x9e3779b1);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
}

export function pickAt<Item>(items: readonly Item[], x: number, y: number): Item {
  return items[Math.floor(hashAt(x, y, items.length) * items.length)];
}

/** Smooth noise in [0, 1), with features about one apart. */
export function noiseAt(x: number, y: number, salt: number): number {
  const left = Math.floor(x);
  const top = Math.floor(y);
  const across = smoothStep(x - left);
  const along = (row: number): number =>
    hashAt(left, row, salt) * (1 - across) + hashAt(left + 1, row, salt) * across;
  const down = smoothStep(y - top);
  return along(top) * (1 - down) + along(top + 1) * down;
}

export function smoothStep(value: number): number {
  const share = clamp(value, 0, 1);
  return share * share * (3 - 2 * share);
}

export function clamp(value: number, lowest: number, highest: number): number {
  return Math.min(highest, Math.max(lowest, value));
}
