import type { ChangeTree } from "@colyseus/schema";
import type { Child } from "./changes.js";
import { treeOf } from "./sendable.js";
import { Entity } from "./state.js";

/**
 * From a place that it is in, up to its entity or the state. The library links it to the latest place that it was
 * put in. If it has left that, or that is only what `slice` returned, the state is searched.
 */
export function holdersOf(tree: ChangeTree, state: ChangeTree): ChangeTree[] {
  const holders: ChangeTree[] = [];
  for (let at = tree; at !== state && !(at.ref instanceof Entity); ) {
    const holder = treeOf(at.parent);
    if (!holder || holders.includes(holder) || !holds(holder, at)) return search(tree, state);
    holders.push(holder);
    at = holder;
  }
  return holders;
}

/** At any depth. */
export function heldBy(tree: ChangeTree): ChangeTree[] {
  return [...firstHolders(tree).keys()];
}

function holds(holder: ChangeTree, { ref, parentIndex }: ChangeTree): boolean {
  return holder.isArray ? holder.ref.includes(ref) : holder.getValue(parentIndex as number) === ref;
}

function search(tree: ChangeTree, state: ChangeTree): ChangeTree[] {
  const found = firstHolders(state, tree);
  const holders: ChangeTree[] = [];
  for (let at = found.get(tree); at; at = at.ref instanceof Entity ? undefined : found.get(at))
    holders.push(at);
  return holders;
}

/** For all that `top` holds, the holder that is nearest to `top`. It may stop once it has `goal`. */
function firstHolders(top: ChangeTree, goal?: ChangeTree): Map<ChangeTree, ChangeTree> {
  const holders = new Map<ChangeTree, ChangeTree>();
  const visit = (holder: ChangeTree): void =>
    holder.forEachChild((child: Child) => {
      if (child && child !== top && !holders.has(child)) holders.set(child, holder);
    });
  visit(top);
  for (const each of holders.keys()) {
    if (goal && holders.has(goal)) break;
    visit(each);
  }
  return holders;
}
