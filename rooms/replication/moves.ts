import { $changes, type ChangeTree, type Root } from "@colyseus/schema";

/** Returns a function that takes the instances that have gained or lost a holder, other than by being new. */
export type TrackMoves = (root: Root) => () => ChangeTree[];

export interface Move {
  readonly tree: ChangeTree;
  /** The schemas and collections that no longer hold it. */
  readonly formerParents: readonly ChangeTree[];
}

/** An instance keeps a link to everything that ever held it, and so keeps all that alive. This drops them. */
export function settleMove(tree: ChangeTree): Move {
  const parents = tree.extraParents ? tree.getAllParents().map(({ ref }) => ref[$changes] as ChangeTree) : [];
  const former = parents.filter((parent) => placesIn(parent, tree).length === 0);
  const formerParents = former.length < parents.length ? former : [];
  for (const parent of formerParents) tree.removeParent(parent.ref);
  return { tree, formerParents };
}

/** The indexes at which `parent` holds `tree` now. */
export function placesIn(parent: ChangeTree, tree: ChangeTree): number[] {
  const indexes: number[] = [];
  parent.forEachChild((child, index) => {
    if (child === tree) indexes.push(index);
  });
  return indexes;
}

/** A refId that the encoder will give to no other instance. */
export function takeRefId(root: Root): number {
  return (root as unknown as { nextUniqueId: number }).nextUniqueId++;
}
