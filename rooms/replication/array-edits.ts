/**
 * The items of an array of primitives that stay, each as its index before by its index now. One that differs
 * is replaced. It is the shortest of three edits: replacing, deleting and appending, or inserting and cutting the
 * end off. So a queue's clients hear of what was added and removed. None of them inserts in front of an equal
 * value, which a decoder ignores.
 */
export function stayingPrimitives(before: readonly unknown[], now: readonly unknown[]): Map<number, number> {
  const overlap = Math.min(before.length, now.length);
  let same = 0;
  for (let index = 0; index < overlap; index++) if (Object.is(before[index], now[index])) same++;
  const kept = findInOrder(now, before);
  const spread = findInOrder(before, now);
  // An item that stays saves a deletion and an insertion, and one that is replaced saves one of them.
  if (overlap + same >= 2 * Math.max(kept.length, spread.length))
    return new Map(Array.from({ length: overlap }, (_, index) => [index, index]));
  return new Map(
    kept.length >= spread.length ? kept.map((was, is) => [is, was]) : spread.map((is, was) => [is, was]),
  );
}

/** Where in `whole` the first items of `part` are found, each after the one before. */
function findInOrder(part: readonly unknown[], whole: readonly unknown[]): number[] {
  const found: number[] = [];
  for (let index = 0; index < whole.length && found.length < part.length; index++)
    if (Object.is(whole[index], part[found.length])) found.push(index);
  return found;
}
