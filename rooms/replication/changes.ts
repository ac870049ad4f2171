import { type ChangeTree, Root, TypeContext } from "@colyseus/schema";

// The schema library tells an instance's `root` of each change to it. That it has changed is all that is taken
// from it here: its record of operations goes wrong for arrays, and its count of an instance's holders drifts.

export interface Listener {
  /** The instance may have changed. It is told only once until `settle`. */
  touch(): void;
}

/** The library has no tree for a value of the wrong type, such as a number among instances. */
export type Child = ChangeTree | undefined;

const TOLD = {} as NonNullable<ChangeTree["changesNode"]>;
/** They are kept on the tree, since looking them up in a WeakMap for each new leg shows in a tick's time. */
const LISTENERS = Symbol("listeners");
type Heard = ChangeTree & { [LISTENERS]?: Listener[] };
/** Changed instances that no client has. The library's record of their changes would grow without end. */
const unheard: Heard[] = [];

class ChangeRoot extends Root {
  override add(tree: ChangeTree): boolean {
    // Links to all its former holders would keep them alive.
    tree.extraParents = undefined;
    return false;
  }

  /** A pool takes back only what is detached. Whatever is in fact still held is attached again by `settle`. */
  override remove(tree: Child): number {
    if (!tree?.root) return 0;
    this.enqueueChangeTree(tree);
    tree.root = undefined;
    tree.forEachChild((child) => this.remove(child));
    return 0;
  }

  override enqueueChangeTree(tree: Heard): void {
    if (tree.changesNode) return;
    tree.changesNode = TOLD;
    const waiting = tree[LISTENERS];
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

export function listen(tree: Heard, listener: Listener): void {
  if (tree[LISTENERS]) tree[LISTENERS].push(listener);
  else tree[LISTENERS] = [listener];
}

export function stopListening(tree: Heard, listener: Listener): void {
  const left = listenersOf(tree).filter((other) => other !== listener);
  tree[LISTENERS] = left.length > 0 ? left : undefined;
  if (left.length === 0 && tree.changesNode) unheard.push(tree);
}

export function listenersOf(tree: Heard): readonly Listener[] {
  return tree[LISTENERS] ?? [];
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
    if (tree[LISTENERS]) continue;
    if (tree.root) settle(tree);
    else tree.endEncode();
  }
}

function attach(tree: Child): void {
  if (!tree || tree.root) return;
  tree.root = changeRoot;
  tree.forEachChild(attach);
}
