import type { Lease } from "./lease.js";

// Half of a trade must not count when the other half is refused. There is one call stack, so there is one log.

/** What the game has changed in one of its callbacks, or outside them since its last `await`. */
interface Trade {
  readonly earlierFields: Map<Lease, Lease["data"]["fields"]>;
  readonly undone: Set<Lease>;
  readonly onUndo: (() => void)[];
  spoiled: boolean;
}

let current: Trade | undefined;
let inCallback = false;

/** Many of the game's callbacks run in one tick, and a refusal in one says nothing about the others. */
export function runCallback<Result>(
  run: (...args: never[]) => Result,
  self: unknown,
  args: unknown[],
): Result {
  if (inCallback) return run.apply(self, args as never[]);
  const outer = current;
  current = undefined;
  inCallback = true;
  try {
    return run.apply(self, args as never[]);
  } finally {
    inCallback = false;
    returnTo(outer);
  }
}

/** Call before the data changes. Returns false if it must not, since an earlier change was ignored. */
export function noteChange(lease: Lease): boolean {
  const { spoiled, undone, earlierFields } = trade();
  if (spoiled) undone.add(lease);
  else if (!earlierFields.has(lease)) earlierFields.set(lease, lease.data.fields);
  return !spoiled;
}

/** A call has thrown. If anyone else's data has changed with it, all is undone. Returns whether it was. */
export function undoAfterError(lease?: Lease): boolean {
  const changed = [...(current?.earlierFields.keys() ?? [])];
  return changed.some((other) => other !== lease) && undo(trade());
}

/** A call was ignored, and the game goes on unaware, so the calls after it cannot count either. */
export function undoAndIgnoreRest(): boolean {
  trade().spoiled = true;
  return undo(trade());
}

/** Calls `listener` if the lease's change has been undone already, or when it is by a later call. */
export function whenUndone(lease: Lease, listener: () => void): void {
  if (current?.undone.has(lease)) listener();
  else if (current?.earlierFields.has(lease)) current.onUndo.push(listener);
}

/** Nothing that has changed so far can be undone from now on. */
export function endTrade(): void {
  current = undefined;
}

function trade(): Trade {
  if (!current && !inCallback) queueMicrotask(endTrade);
  current ??= { earlierFields: new Map(), undone: new Set(), onUndo: [], spoiled: false };
  return current;
}

/** A hook can run in the middle of a trade, as `onShot` does in `shoot`. What it has changed is part of that trade. */
function returnTo(outer: Trade | undefined): void {
  if (outer && current) {
    for (const [lease, fields] of current.earlierFields)
      if (!outer.earlierFields.has(lease)) outer.earlierFields.set(lease, fields);
    outer.onUndo.push(...current.onUndo);
  }
  current = outer;
}

function undo({ earlierFields, undone, onUndo }: Trade): boolean {
  const any = earlierFields.size > 0;
  for (const [lease, fields] of earlierFields) {
    lease.data.revertTo(fields);
    undone.add(lease);
  }
  earlierFields.clear();
  for (const listener of onUndo.splice(0)) listener();
  return any;
}
