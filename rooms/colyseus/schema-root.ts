import { $refId, type ChangeTree, type Root } from "@colyseus/schema";

/**
 * Patches the encoder's count of each instance's holders. It would keep a count for every instance that it ever
 * had, which grows without end, and it tells nobody when one is moved, on which privacy depends.
 */
export function trackMoves(root: Root): () => ChangeTree[] {
  const { add, remove, refCount } = root;
  const moved = new Set<ChangeTree>();
  root.add = (tree) => {
    if (tree.ref[$refId] !== undefined) moved.add(tree);
    return add.call(root, tree);
  };
  root.remove = (tree) => {
    const refId = tree.ref[$refId];
    refCount[refId] ??= 0;
    const holders = remove.call(root, tree);
    if (holders > 0) {
      moved.add(tree);
    } else {
      delete refCount[refId];
      // The count of 0 was what had the encoder send all of an instance that comes back.
      tree.needsRestage = true;
    }
    return holders;
  };
  return () => {
    const attached = [...moved].filter((tree) => tree.root === root);
    moved.clear();
    return attached;
  };
}
