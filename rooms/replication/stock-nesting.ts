import {
  $changes,
  $childType,
  $refId,
  type ChangeTree,
  OPERATION,
  type Root,
  type StateView,
} from "@colyseus/schema";
import { ByteWriter } from "./byte-writer.js";
import { type Move, placesIn, takeRefId } from "./moves.js";
import { type Replica, treeOf } from "./replica.js";
import { fieldsOf } from "./shape.js";
import { OWNER } from "./state.js";

/** One way from an entity down to an instance. Behind a tag other than OWNER, the game says who sees it. */
interface Path {
  readonly replica: Replica | undefined;
  readonly ownerOnly: boolean;
  readonly gameDecides: boolean;
}

const ROOM_WIDE: Path = { replica: undefined, ownerOnly: false, gameDecides: true };

/**
 * Keeps StateViews true to what entities hold. By itself the library gives a tag only to the instances that are
 * there when it is added, and lets whoever once saw an instance go on seeing it wherever it is moved.
 */
export class StockNesting {
  readonly #root: Root;
  readonly #byTree = new Map<ChangeTree, Replica>();
  /** The entities that some client is sent whole before, or in, the next patch. */
  readonly #sentWhole = new Set<Replica>();
  /** What first states since the latest patch showed of arrays that had operations waiting. */
  readonly #shownEarly = new Map<ChangeTree, unknown[][]>();

  constructor(root: Root) {
    this.#root = root;
  }

  add(replica: Replica): void {
    this.#byTree.set(treeOf(replica), replica);
  }

  remove(replica: Replica): void {
    this.#byTree.delete(treeOf(replica));
  }

  noteSentWhole(replica: Replica): void {
    this.#sentWhole.add(replica);
  }

  noteFirstState(): void {
    for (let node = this.#root.changes.next; node; node = node.next) {
      const tree = node.changeTree;
      if (tree.isArray)
        this.#shownEarly.set(tree, [...(this.#shownEarly.get(tree) ?? []), tree.refTarget.toArray()]);
    }
  }

  /** Call before entities enter and leave views. */
  updateViews(moves: readonly Move[]): void {
    for (const { tree, formerParents } of moves) {
      if (this.#pathsTo(tree).some(({ gameDecides }) => gameDecides)) continue;
      // A deletion is sent only to those who still see the instance, so its collection is sent anew.
      for (const parent of formerParents) if (parent.has() && isCollection(parent)) restate(parent);
      this.#showAfresh(tree, new Set());
    }
    for (let node = this.#root.changes.next; node; node = node.next)
      if (node.changeTree.isNew) this.#show(node.changeTree, this.#pathsTo(node.changeTree));
  }

  /**
   * Call just before a patch is encoded. In a view, an array of schemas can only be appended to and deleted from.
   * And a client that has just been sent a whole array would apply the operations that led to it again.
   */
  mendArrays(): void {
    for (let node = this.#root.changes.next; node; node = node.next) {
      const tree = node.changeTree;
      if (!tree.isArray || !tree.has()) continue;
      const paths = this.#pathsTo(tree).filter(({ gameDecides }) => !gameDecides);
      const sentWhole = paths.some(({ replica }) => this.#sentWhole.has(replica as Replica));
      const onlyGrew = (shown: unknown[]): boolean => shown.every((item, index) => item === tree.ref[index]);
      const intact = arrivesIntact(tree, sentWhole) && (this.#shownEarly.get(tree) ?? []).every(onlyGrew);
      if (paths.length > 0 && !intact) restate(tree);
    }
    this.#sentWhole.clear();
    this.#shownEarly.clear();
  }

  #showAfresh(tree: ChangeTree, done: Set<ChangeTree>): void {
    if (done.has(tree) || this.#byTree.has(tree)) return;
    done.add(tree);
    const paths = this.#pathsTo(tree);
    if (paths.some(({ gameDecides }) => gameDecides)) return;
    tree.visibleViews = undefined;
    const formerOwners = tree.tagViews?.get(OWNER) ?? [];
    tree.tagViews?.delete(OWNER);
    this.#show(tree, paths);
    const owners = tree.tagViews?.get(OWNER) ?? [];
    if (formerOwners.some((bits, slot) => bits & ~owners[slot])) this.#renumber(tree);
    // Otherwise a view that gets a new holder would be sent the instance before the holder.
    tree.isNew = true;
    if (isCollection(tree)) restate(tree);
    else tree.forEachLive((index) => tree.change(index));
    // It has to come after whatever brings it to a client.
    this.#root.removeFromQueue(tree);
    this.#root.enqueueChangeTree(tree);
    tree.forEachChild((child) => this.#showAfresh(child, done));
  }

  /** To clients it is then another instance, without the OWNER fields that its former owner still has. */
  #renumber(tree: ChangeTree): void {
    const { changeTrees, refCount } = this.#root;
    const [before, refId] = [tree.ref[$refId], takeRefId(this.#root)];
    tree.ref[$refId] = refId;
    changeTrees[refId] = tree;
    refCount[refId] = refCount[before];
    delete changeTrees[before];
    delete refCount[before];
    for (const { ref } of tree.getAllParents()) {
      const parent = ref[$changes] as ChangeTree;
      if (isCollection(parent)) restate(parent);
      else for (const index of placesIn(parent, tree)) parent.change(index, OPERATION.DELETE_AND_ADD);
    }
  }

  #show(tree: ChangeTree, paths: readonly Path[]): void {
    for (const { replica, ownerOnly, gameDecides } of paths) {
      if (tree.encDescriptor.hasAnyView) replica?.view?.addTag(tree, OWNER);
      if (!replica || gameDecides) continue;
      if (ownerOnly) {
        replica.view?.markVisible(tree);
      } else {
        const own = tree.visibleViews ?? [];
        const entitys = treeOf(replica).visibleViews ?? [];
        const length = Math.max(own.length, entitys.length);
        tree.visibleViews = Array.from({ length }, (_, slot) => own[slot] | entitys[slot]);
      }
    }
  }

  /** `below` is the way back down, since instances may hold each other. */
  #pathsTo(tree: ChangeTree, below: readonly ChangeTree[] = []): Path[] {
    if (below.includes(tree)) return [];
    const replica = this.#byTree.get(tree);
    if (replica) return [{ replica, ownerOnly: false, gameDecides: false }];
    if (!tree.parent) return tree.root ? [ROOM_WIDE] : [];
    return tree.getAllParents().flatMap(({ ref }) => {
      const parent = ref[$changes] as ChangeTree;
      const above = this.#pathsTo(parent, [...below, tree]);
      if (isCollection(parent)) return above;
      return placesIn(parent, tree).flatMap((index) => {
        const tag = parent.encDescriptor.tags[index];
        const owners = tag !== undefined && tag > 0 && (tag & OWNER) !== 0;
        return above.map((path) => ({
          replica: path.replica,
          ownerOnly: path.ownerOnly || owners,
          gameDecides: path.gameDecides || (tag !== undefined && !owners),
        }));
      });
    });
  }
}

/** Deletions of the fields that a client may still have from before it was away. */
export function unsetFields(seen: readonly Replica[], view: StateView): Uint8Array {
  const writer = new ByteWriter();
  const done = new Set<ChangeTree>();
  const visit = (tree: ChangeTree): void => {
    const { filter, tags } = tree.encDescriptor;
    const isSent = (index: number): boolean => tags[index] === undefined || !!filter?.(tree.ref, index, view);
    if (!view.isVisible(tree) || tree.isPatchOnly || done.has(tree)) return;
    done.add(tree);
    if (!isCollection(tree)) {
      writer.switchTo(tree.ref[$refId]);
      writer.deleteUnset(tree, fieldsOf(tree.encDescriptor).filter(isSent));
    }
    tree.forEachChild((child, index) => isSent(index) && visit(child));
  };
  for (const replica of seen) visit(treeOf(replica));
  return writer.written();
}

function isCollection(tree: ChangeTree): boolean {
  return tree.refTarget[$childType] !== undefined;
}

function arrivesIntact(array: ChangeTree, sentWhole: boolean): boolean {
  const primitives = typeof array.refTarget[$childType] === "string";
  const added: number[] = [];
  let intact = true;
  array.forEach((index, operation) => {
    if (operation === OPERATION.ADD) added.push(index);
    else if (operation !== OPERATION.CLEAR)
      intact &&=
        !sentWhole && (operation === OPERATION.DELETE || (primitives && operation === OPERATION.REPLACE));
  });
  const firstAppended = array.refTarget.tmpItems.length - added.length;
  return intact && added.every((index, order) => index === firstAppended + order);
}

/** Replaces a collection's operations with ones that give the right result whatever a client has. */
function restate(collection: ChangeTree): void {
  collection.discard();
  collection.operation(OPERATION.CLEAR);
  collection.forEachLive((index) => collection.indexedOperation(index, OPERATION.ADD));
}
