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

/** At any depth. What is said of the state does not pass on to its entities. */
export function heldBy(tree: ChangeTree): Set<ChangeTree> {
  const held = new Set([tree]);
  for (const each of held)
    each.forEachChild((child: Child) => child && !(child.ref instanceof Entity) && held.add(child));
  held.delete(tree);
  return held;
}

function holds(holder: ChangeTree, { ref, parentIndex }: ChangeTree): boolean {
  return holder.isArray ? holder.ref.includes(ref) : holder.getValue(parentIndex as number) === ref;
}

/** Finds the place that is nearest to the state. */
function search(tree: ChangeTree, state: ChangeTree): ChangeTree[] {
  const holderOf = new Map<ChangeTree, ChangeTree | undefined>([[state, undefined]]);
  for (const each of holderOf.keys()) {
    if (holderOf.has(tree)) break;
    each.forEachChild((child: Child) => child && !holderOf.has(child) && holderOf.set(child, each));
  }
  const holders: ChangeTree[] = [];
  for (let at = holderOf.get(tree); at; at = at.ref instanceof Entity ? undefined : holderOf.get(at))
    holders.push(at);
  return holders;
}
