/** Indexes in ascending order. The other items stay, in their order, and one that differs is replaced. */
export interface ArrayEdit {
  /** As they were before. */
  readonly deleted: readonly number[];
  /** As they are now. */
  readonly inserted: readonly number[];
}

/**
 * For an array of primitives, the shortest of three edits: replacing, deleting and appending, or inserting and
 * cutting the end off. So a queue's clients hear of what was added and removed. None of them inserts in front of
 * an equal value, which a decoder ignores.
 */
export function editOf(before: readonly unknown[], now: readonly unknown[]): ArrayEdit {
  const overlap = Math.min(before.length, now.length);
  let same = 0;
  for (let index = 0; index < overlap; index++) if (before[index] === now[index]) same++;
  const kept = countInOrder(now, before);
  const spread = countInOrder(before, now);
  // An item that stays saves a deletion and an insertion, and one that is replaced saves one of them.
  if (overlap + same >= 2 * Math.max(kept, spread))
    return { deleted: indexesFrom(overlap, before), inserted: indexesFrom(overlap, now) };
  const skipped: number[] = [];
  return kept >= spread
    ? { deleted: skipped, inserted: indexesFrom(countInOrder(now, before, skipped), now) }
    : { deleted: indexesFrom(countInOrder(before, now, skipped), before), inserted: skipped };
}

/** How many of the first items of `part` are found in `whole`, each after the one before. */
function countInOrder(part: readonly unknown[], whole: readonly unknown[], skipped?: number[]): number {
  let found = 0;
  for (let index = 0; index < whole.length; index++) {
    if (whole[index] === part[found]) found++;
    else skipped?.push(index);
  }
  return found;
}

function indexesFrom(first: number, array: readonly unknown[]): number[] {
  return Array.from({ length: array.length - first }, (_, count) => first + count);
}
