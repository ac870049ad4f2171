import { type ChangeTree, type Ref, StateView } from "@colyseus/schema";
import { listenersOf } from "./changes.js";
import type { Copier } from "./copier.js";
import { type Copy, type Part, type Reader, UNTAGGED } from "./copy.js";
import { heldBy, holdersOf } from "./holders.js";
import { treeOf } from "./sendable.js";
import { Entity, isTag, NO_TAG, OWNER } from "./state.js";

const ALL_TAGS = ~0;

/** What a view knows an instance by. A pool clears it, so an instance that is used again has been given to nobody. */
type Identity = NonNullable<ChangeTree["visibleViews"]>;
const UNKNOWN: Identity = [];

export interface ViewOwner {
  readonly entity: Entity;
  /** Whether the next patch has to look at its view's parts. */
  mayHaveTaggedNews: boolean;
}

/** Who sees an entity is not for a view to say, so it passes that on. */
export interface EntityWatcher {
  has(entity: Entity): boolean;
  setWatching(entity: Entity, watching: boolean): void;
}

/** A player's `client.view`. It only notes the tags that it is given, which the player's copies then go by. */
export class View extends StateView implements Reader {
  readonly parts = new Map<Part, Part>();
  readonly owner: ViewOwner;
  readonly #copier: Pick<Copier<never>, "readers" | "reconsider">;
  readonly #own: ChangeTree;
  readonly #state: ChangeTree;
  readonly #entities: EntityWatcher;
  readonly #given = new WeakMap<Identity, number>();
  /** The tags given for something further in. */
  readonly #below = new WeakMap<Identity, number>();
  readonly #subscriptions = new WeakSet<Identity>();
  #disposed = false;

  constructor(
    copier: Pick<Copier<never>, "readers" | "reconsider">,
    owner: ViewOwner,
    state: ChangeTree,
    entities: EntityWatcher,
  ) {
    super();
    this.#copier = copier;
    this.owner = owner;
    this.#own = treeOf(owner.entity) as ChangeTree;
    this.#state = state;
    this.#entities = entities;
  }

  /** A view that took its place would be given tags that nobody reads. */
  giveTo(client: object): void {
    Object.defineProperty(client, "view", {
      configurable: true,
      get: () => this,
      set: (view: unknown) => {
        if (view !== this)
          throw new TypeError("a player has a view already: call client.view.add() on that one");
      },
    });
  }

  override add(instance: Ref, tag = NO_TAG): boolean {
    const tree = checkedTree("add", instance, tag);
    if (!(tree.parent || tree === this.#state))
      throw new TypeError("view.add() needs something that is in the state: put it there first");
    if (tag === NO_TAG && instance instanceof Entity) this.#entities.setWatching(instance, true);
    if (this.#disposed) return false;
    const holders = holdersOf(tree, this.#state);
    // On an entity it would open nothing, and would still be on an item when that is put into a room-wide field.
    const untagged = [tree, ...holders].some(({ ref }) => ref instanceof Entity) ? 0 : UNTAGGED;
    const tags = tag === NO_TAG ? untagged : tag | untagged;
    this.#copier.readers.add(this);
    for (const holder of holders) this.#change(this.#below, holder, tags, 0);
    this.#change(this.#given, tree, tags, 0);
    for (const held of heldBy(tree)) this.#change(this.#given, held, untagged, 0);
    return true;
  }

  override remove(instance: Ref, tag = NO_TAG): this {
    const tree = checkedTree("remove", instance, tag);
    if (tag === NO_TAG && instance instanceof Entity) this.#entities.setWatching(instance, false);
    for (const each of [tree, ...heldBy(tree)]) {
      if (tag === NO_TAG) this.#subscriptions.delete(identityOf(each));
      for (const marks of [this.#given, this.#below])
        this.#change(marks, each, 0, tag === NO_TAG ? ALL_TAGS : tag);
    }
    return this;
  }

  override has(instance: Ref): boolean {
    if (instance instanceof Entity) return this.#entities.has(instance);
    return this.tagsWithin(checkedTree("has", instance)) !== 0;
  }

  override hasTag(instance: Ref, tag = NO_TAG): boolean {
    return (this.tagsOn(checkedTree("hasTag", instance)) & (tag === NO_TAG ? UNTAGGED : tag)) !== 0;
  }

  override subscribe(collection: Ref): this {
    const tree = checkedTree("subscribe", collection);
    this.add(collection);
    this.#subscriptions.add(identityOf(tree));
    return this;
  }

  override unsubscribe(collection: Ref): this {
    this.remove(collection);
    // The collection stays, empty.
    this.#change(this.#below, checkedTree("unsubscribe", collection), UNTAGGED, 0);
    return this;
  }

  override dispose(): void {
    this.#disposed = true;
    this.#copier.readers.delete(this);
    for (const { overlays } of this.parts.values()) for (const overlay of overlays ?? []) overlay.drop();
    this.parts.clear();
  }

  tagsOn(tree: ChangeTree): number {
    return (this.#given.get(tree.visibleViews ?? UNKNOWN) ?? 0) | (tree === this.#own ? OWNER : 0);
  }

  tagsWithin(tree: ChangeTree): number {
    return this.tagsOn(tree) | (this.#below.get(tree.visibleViews ?? UNKNOWN) ?? 0);
  }

  subscribesTo(collection: ChangeTree): boolean {
    return this.#subscriptions.has(collection.visibleViews ?? UNKNOWN);
  }

  #change(marks: WeakMap<Identity, number>, tree: ChangeTree, added: number, removed: number): void {
    const identity = identityOf(tree);
    marks.set(identity, ((marks.get(identity) ?? 0) | added) & ~removed);
    if (this.#disposed) return;
    for (const copy of [...listenersOf(tree)]) this.#copier.reconsider(copy as Copy, this);
  }
}

function identityOf(tree: ChangeTree): Identity {
  tree.visibleViews ??= [];
  return tree.visibleViews;
}

function checkedTree(method: string, instance: unknown, tag = NO_TAG): ChangeTree {
  if (!isTag(tag)) throw new TypeError(`view.${method}()'s tag must be a bit, such as 1, 2 or 4; got ${tag}`);
  const tree = treeOf(instance);
  if (!tree)
    throw new TypeError(`view.${method}() needs a schema or a collection of the state, such as actor.entity`);
  return tree;
}
