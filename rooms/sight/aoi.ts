import { GRID_SIZE } from "../../shared/math/geometry.js";
import { blockMarginUnits } from "../../shared/protocol/interest.js";
import { empty } from "../base/empty.js";

/** A block's two 16-bit coordinates in one small integer. */
export type BlockKey = number;

/** An entity's place in the area-of-interest grid. */
export class AoiMember {
  /** Its block as of the latest patch; null before the first and after it has gone. */
  block: BlockKey | null = null;
  /** Its block for the next patch. */
  nextBlock: BlockKey | null = null;
  /** A hidden member has a block, but is in nobody's diff. As of the latest patch, and for the next. */
  hidden = false;
  nextHidden = false;
  /** While a patch is built: the block in which it could be seen before, if `crossed`. */
  previousBlock: BlockKey | null = null;
  crossed = false;
  /** While a patch is built: whether any of its fields changed. */
  changed = false;
  queued = false;
  slot = 0;
  /** Where its block has it among the viewers, if it is one. */
  viewerSlot = 0;
  readonly isViewer: boolean;

  constructor(isViewer = false) {
    this.isViewer = isViewer;
  }
}

/** What one viewer has to be told. */
export interface News<M> {
  readonly left: M[];
  readonly entered: M[];
  readonly updated: M[];
}

export function isEmpty({ left, entered, updated }: News<unknown>): boolean {
  return left.length + entered.length + updated.length === 0;
}

/** What all who look from one place have, before and after the patch that is being built. */
export interface Feed<M> {
  had(member: M): boolean;
  has(member: M): boolean;
  members(): Iterable<M>;
  news(): News<M>;
}

class Block<M> {
  readonly members: M[] = [];
  readonly hiddenMembers: M[] = [];
  /** Those of both that are viewers. */
  readonly viewers: M[] = [];
  readonly arrived: M[] = [];
  readonly departed: M[] = [];
  readonly changed: M[] = [];
  hasNews = false;
  hasCrossings = false;
}

type Occupants<M> = Readonly<Record<"members" | "hiddenMembers" | "viewers", M[]>>;

function keyOf(blockX: number, blockY: number): BlockKey {
  return (blockY << 16) | (blockX & 0xffff);
}

function xOf(key: BlockKey): number {
  return (key << 16) >> 16;
}

function yOf(key: BlockKey): number {
  return key >> 16;
}

export function adjacent(a: BlockKey | null, b: BlockKey | null): boolean {
  return a !== null && b !== null && Math.abs(xOf(a) - xOf(b)) <= 1 && Math.abs(yOf(a) - yOf(b)) <= 1;
}

/** The `index`th of the nine blocks around `center`. */
export function around(center: BlockKey, index: number): BlockKey {
  return keyOf(xOf(center) + (index % 3) - 1, yOf(center) + ((index / 3) | 0) - 1);
}

/**
 * Nine-grid area of interest. Everyone in a block sees the same, so what a viewer knows follows
 * from its block alone, and no set of visible entities is kept for anyone.
 * A patch is `commit`, `markChanged` for each changed member, `diff` for each viewer, then `settle`.
 */
export class Aoi<M extends AoiMember> {
  readonly blockUnits: number;
  readonly #marginUnits: number;
  readonly #blocks = new Map<BlockKey, Block<M>>();
  #sortedKeys: Int32Array | undefined;
  readonly #queued: M[] = [];
  readonly #keysWithNews: BlockKey[] = [];
  readonly #near: Block<M>[] = [];
  readonly #diff: News<M> = { left: [], entered: [], updated: [] };

  constructor(blockCells: number) {
    this.blockUnits = blockCells * GRID_SIZE;
    this.#marginUnits = blockMarginUnits(blockCells);
  }

  /** For something that needs no hysteresis. */
  blockAt(x: number, y: number): BlockKey {
    return keyOf(Math.floor(x / this.blockUnits), Math.floor(y / this.blockUnits));
  }

  /** Adds a member, or notes where it now is. */
  place(member: M, x: number, y: number): void {
    const key = member.nextBlock;
    const blockX = key !== null && this.#holds(xOf(key), x) ? xOf(key) : Math.floor(x / this.blockUnits);
    const blockY = key !== null && this.#holds(yOf(key), y) ? yOf(key) : Math.floor(y / this.blockUnits);
    if (keyOf(blockX, blockY) !== key) this.#queue(member, keyOf(blockX, blockY));
  }

  /** Writes the left, top, right and bottom of the box in which the member stays in its cell and its block. */
  writeStayBox(member: M, x: number, y: number, boxes: number[], at: number): void {
    const key = member.nextBlock as BlockKey;
    const cellLeft = Math.floor(x / GRID_SIZE) * GRID_SIZE;
    const cellTop = Math.floor(y / GRID_SIZE) * GRID_SIZE;
    const heldLeft = xOf(key) * this.blockUnits - this.#marginUnits;
    const heldTop = yOf(key) * this.blockUnits - this.#marginUnits;
    const heldUnits = this.blockUnits + 2 * this.#marginUnits;
    boxes[at] = Math.max(cellLeft, heldLeft);
    boxes[at + 1] = Math.max(cellTop, heldTop);
    boxes[at + 2] = Math.min(cellLeft + GRID_SIZE, heldLeft + heldUnits);
    boxes[at + 3] = Math.min(cellTop + GRID_SIZE, heldTop + heldUnits);
  }

  remove(member: M): void {
    this.#queue(member, null);
  }

  setHidden(member: M, hidden: boolean): void {
    member.nextHidden = hidden;
    this.#queue(member, member.nextBlock);
  }

  /** Returns those who may have changed block. */
  commit(): readonly M[] {
    for (const member of this.#queued) {
      const { block, nextBlock, hidden, nextHidden } = member;
      if (block === nextBlock && hidden === nextHidden) continue;
      if (block !== null) {
        const old = this.#crossingAt(block);
        const members = hidden ? old.hiddenMembers : old.members;
        const last = members.pop() as M;
        if (last !== member) members[member.slot] = last;
        last.slot = member.slot;
        if (!hidden) old.departed.push(member);
        if (member.isViewer) {
          const lastViewer = old.viewers.pop() as M;
          if (lastViewer !== member) old.viewers[member.viewerSlot] = lastViewer;
          lastViewer.viewerSlot = member.viewerSlot;
        }
      }
      if (nextBlock !== null) {
        const { members, hiddenMembers, viewers, arrived } = this.#crossingAt(nextBlock);
        member.slot = (nextHidden ? hiddenMembers : members).push(member) - 1;
        if (!nextHidden) arrived.push(member);
        if (member.isViewer) member.viewerSlot = viewers.push(member) - 1;
      }
      member.previousBlock = hidden ? null : block;
      member.hidden = nextHidden;
      member.block = nextBlock;
      member.crossed = true;
    }
    return this.#queued;
  }

  markChanged(member: M): void {
    if (member.block === null) return;
    member.changed = true;
    // Being queued is what has `settle` reset a member that is in no list of news.
    if (member.hidden) this.#queue(member, member.nextBlock);
    else if (!member.crossed) this.#newsOf(member.block).changed.push(member);
  }

  /** The news for a viewer that was in block `was` and is in `now`. The next call overwrites the result. */
  diff(was: BlockKey | null, now: BlockKey): News<M> {
    const { left, entered, updated } = this.#diff;
    empty(left);
    empty(entered);
    empty(updated);
    if (was === now) return this.#diffInPlace(now);
    for (let index = 0; was !== null && index < 9; index++) {
      const key = around(was, index);
      const block = this.#blocks.get(key);
      if (!block) continue;
      for (const member of block.departed)
        if (member.hidden || !adjacent(member.block, now)) left.push(member);
      if (!adjacent(key, now)) for (const member of block.members) if (!member.crossed) left.push(member);
    }
    for (let index = 0; index < 9; index++) {
      const key = around(now, index);
      const block = this.#blocks.get(key);
      if (!block) continue;
      for (const member of block.arrived) {
        if (!adjacent(member.previousBlock, was)) entered.push(member);
        else if (member.changed) updated.push(member);
      }
      if (adjacent(key, was)) for (const member of block.changed) updated.push(member);
      else for (const member of block.members) if (!member.crossed) entered.push(member);
    }
    return this.#diff;
  }

  settle(): void {
    for (const member of this.#queued) member.queued = member.crossed = member.changed = false;
    empty(this.#queued);
    for (const key of this.#keysWithNews) {
      const block = this.#blocks.get(key) as Block<M>;
      for (const member of block.changed) member.changed = false;
      empty(block.arrived);
      empty(block.departed);
      empty(block.changed);
      block.hasNews = block.hasCrossings = false;
      if (block.members.length + block.hiddenMembers.length === 0) {
        this.#blocks.delete(key);
        this.#sortedKeys = undefined;
      }
    }
    empty(this.#keysWithNews);
  }

  /** Row by row, so that what one block's diff has read is still in the cache for its neighbour's. */
  forEachBlock(visit: (key: BlockKey, block: Occupants<M>) => void): void {
    this.#sortedKeys ??= Int32Array.from(this.#blocks.keys()).sort();
    for (const key of this.#sortedKeys) visit(key, this.#blocks.get(key) as Block<M>);
  }

  /** Everyone whom a viewer in this block saw at the latest patch. */
  visibleFrom(center: BlockKey): M[] {
    return Array.from(
      { length: 9 },
      (_, index) => this.#blocks.get(around(center, index))?.members ?? [],
    ).flat();
  }

  /** Those, and the hidden. */
  allAround(center: BlockKey): M[] {
    const blocks = Array.from({ length: 9 }, (_, index) => this.#blocks.get(around(center, index)));
    return blocks.flatMap((block) => (block ? [...block.members, ...block.hiddenMembers] : []));
  }

  /** Everyone who may now be within `radius` units of a position, and some who are not. */
  candidatesNear(x: number, y: number, radius: number): M[] {
    const found = this.#queued.filter((member) => member.nextBlock !== null);
    for (const { members, hiddenMembers } of this.blocksNear(x, y, radius)) {
      for (const member of members) if (!member.queued) found.push(member);
      for (const member of hiddenMembers) if (!member.queued) found.push(member);
    }
    return found;
  }

  /** As of the latest `commit`, the blocks that may have such members. The next call overwrites the result. */
  blocksNear(x: number, y: number, radius: number): readonly Occupants<M>[] {
    const reach = radius + this.#marginUnits;
    const left = Math.floor((x - reach) / this.blockUnits);
    const right = Math.floor((x + reach) / this.blockUnits);
    const top = Math.floor((y - reach) / this.blockUnits);
    const bottom = Math.floor((y + reach) / this.blockUnits);
    if (!((right - left + 1) * (bottom - top + 1) <= this.#blocks.size)) return [...this.#blocks.values()];
    const near = this.#near;
    empty(near);
    for (let row = 0; row <= bottom - top; row++) {
      for (let column = 0; column <= right - left; column++) {
        const block = this.#blocks.get(keyOf(left + column, top + row));
        if (block) near.push(block);
      }
    }
    return near;
  }

  /** The usual case, in which only blocks with news matter. */
  #diffInPlace(center: BlockKey): News<M> {
    const { left, entered, updated } = this.#diff;
    for (let index = 0; index < 9; index++) {
      const block = this.#blocks.get(around(center, index));
      if (!block?.hasNews) continue;
      for (const member of block.changed) updated.push(member);
      if (!block.hasCrossings) continue;
      for (const member of block.departed)
        if (member.hidden || !adjacent(member.block, center)) left.push(member);
      for (const member of block.arrived) {
        if (!adjacent(member.previousBlock, center)) entered.push(member);
        else if (member.changed) updated.push(member);
      }
    }
    return this.#diff;
  }

  #holds(block: number, units: number): boolean {
    const offset = units - block * this.blockUnits;
    return offset >= -this.#marginUnits && offset < this.blockUnits + this.#marginUnits;
  }

  #queue(member: M, key: BlockKey | null): void {
    member.nextBlock = key;
    if (!member.queued) this.#queued.push(member);
    member.queued = true;
  }

  #crossingAt(key: BlockKey): Block<M> {
    const block = this.#newsOf(key);
    block.hasCrossings = true;
    return block;
  }

  #newsOf(key: BlockKey): Block<M> {
    let block = this.#blocks.get(key);
    if (!block) {
      block = new Block<M>();
      this.#blocks.set(key, block);
      this.#sortedKeys = undefined;
    }
    if (!block.hasNews) this.#keysWithNews.push(key);
    block.hasNews = true;
    return block;
  }
}
