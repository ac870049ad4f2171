import type { Lease } from "./lease.js";

// Half of a trade must not count when the other half is refused. This remembers the changes that one of the game's
// callbacks has made since its last `await`. There is one call stack, so there is one log.

const earlierFields = new Map<Lease, Lease["data"]["fields"]>();
const undone = new Set<Lease>();
let spoiled = false;
let inUse = false;
let callbackDepth = 0;

/** Many of the game's callbacks run in one tick, and a refusal in one says nothing about the others. */
export function runCallback<Result>(
  run: (...args: never[]) => Result,
  self: unknown,
  args: unknown[],
): Result {
  if (callbackDepth++ === 0) reset();
  try {
    return run.apply(self, args as never[]);
  } finally {
    if (--callbackDepth === 0) reset();
  }
}

/** Call before the data changes. Returns false if it must not, since an earlier change was ignored. */
export function noteChange(lease: Lease): boolean {
  use();
  if (spoiled) undone.add(lease);
  else if (!earlierFields.has(lease)) earlierFields.set(lease, lease.data.fields);
  return !spoiled;
}

/** A call has thrown. If anyone else's data has changed with it, all is undone. Returns whether it was. */
export function undoAfterError(lease: Lease): boolean {
  return earlierFields.size > Number(earlierFields.has(lease)) && undoAll();
}

/** A call was ignored, and the game goes on unaware, so the calls after it cannot count either. */
export function undoAndIgnoreRest(): boolean {
  use();
  spoiled = true;
  return undoAll();
}

export function wasUndone(lease: Lease): boolean {
  return undone.has(lease);
}

function undoAll(): boolean {
  const any = earlierFields.size > 0;
  for (const [lease, fields] of earlierFields) {
    lease.data.revertTo(fields);
    undone.add(lease);
  }
  earlierFields.clear();
  return any;
}

function use(): void {
  if (!inUse) queueMicrotask(reset);
  inUse = true;
}

function reset(): void {
  if (!inUse) return;
  earlierFields.clear();
  undone.clear();
  inUse = spoiled = false;
}
