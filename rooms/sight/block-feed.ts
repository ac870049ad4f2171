import { type Aoi, type AoiMember, adjacent, type BlockKey, type Feed, type News } from "./aoi.js";

/** The nine blocks, for a viewer who has gone from one to another, or stayed. One serves all viewers in turn. */
export class BlockFeed<M extends AoiMember> implements Feed<M> {
  was: BlockKey | null = null;
  now: BlockKey = 0;
  readonly #aoi: Aoi<M>;

  constructor(aoi: Aoi<M>) {
    this.#aoi = aoi;
  }

  had(member: M): boolean {
    return adjacent(member.crossed ? member.previousBlock : shownBlock(member), this.was);
  }

  has(member: M): boolean {
    return adjacent(shownBlock(member), this.now);
  }

  members(): M[] {
    return this.#aoi.visibleFrom(this.now);
  }

  news(): News<M> {
    return this.#aoi.diff(this.was, this.now);
  }
}

export function shownBlock({ hidden, block }: AoiMember): BlockKey | null {
  return hidden ? null : block;
}
