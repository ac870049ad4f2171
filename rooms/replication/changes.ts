import { type ChangeTree, Root, TypeContext } from "@colyseus/schema";

// The schema library tells an instance's `root` of each change to it. That it has changed is all that is taken
// from it here: its record of operations goes wrong for arrays, and its count of an instance's holders drifts.

export interface Listener {
  /** The instance may have changed. It is told only once until `settle`. */
  touch(): void;
}

const TOLD = {} as NonNullable<ChangeTree["changesNode"]>;
const listeners = new WeakMap<ChangeTree, Set<Listener>>();
/** Changed instances that no client has. The library's record of their changes would grow without end. */
const unheard: ChangeTree[] = [];

class ChangeRoot extends Root {
  override add(tree: ChangeTree): boolean {
    // Links to all its former holders would keep them alive.
    tree.extraParents = undefined;
    return false;
  }

  /** A pool takes back only what is detached. Whatever is in fact still held is attached again by `settle`. */
  override remove(tree: ChangeTree): number {
    if (!tree.root) return 0;
    this.enqueueChangeTree(tree);
    tree.root = undefined;
    tree.forEachChild((child) => this.remove(child));
    return 0;
  }

  override enqueueChangeTree(tree: ChangeTree): void {
    if (tree.changesNode) return;
    tree.changesNode = TOLD;
    const waiting = listeners.get(tree);
    if (waiting) for (const listener of waiting) listener.touch();
    else unheard.push(tree);
  }

  /** A WebSocket has no unreliable channel, so those fields go out with the others. */
  override enqueueUnreliable(tree: ChangeTree): void {
    this.enqueueChangeTree(tree);
  }
}

/** One for all rooms, since an instance has only one root, and a game may put it into two rooms. */
export const changeRoot: Root = new ChangeRoot(new TypeContext());

export function listen(tree: ChangeTree, listener: Listener): void {
  listeners.set(tree, (listeners.get(tree) ?? new Set<Listener>()).add(listener));
}

export function stopListening(tree: ChangeTree, listener: Listener): void {
  const left = listeners.get(tree);
  left?.delete(listener);
  if (left?.size !== 0) return;
  listeners.delete(tree);
  if (tree.changesNode) unheard.push(tree);
}

export function listenersOf(tree: ChangeTree): Iterable<Listener> {
  return listeners.get(tree) ?? [];
}

/** Call when an instance has been read. Its listeners hear of its next change. */
export function settle(tree: ChangeTree): void {
  tree.endEncode();
  tree.root = changeRoot;
  tree.isFullStateOnly = false;
  tree.forEachChild(attach);
}

/** Call with each patch. */
export function settleUnheard(): void {
  for (let tree = unheard.pop(); tree; tree = unheard.pop()) {
    if (listeners.has(tree)) continue;
    if (tree.root) settle(tree);
    else tree.endEncode();
  }
}

function attach(tree: ChangeTree): void {
  if (tree.root) return;
  tree.root = changeRoot;
  tree.forEachChild(attach);
}
