export const ITEMS = ["apple", "coin", "gem"] as const;
export type Item = (typeof ITEMS)[number];
export type Bag = Record<Item, number>;

export const FIRST_BAG: Bag = { apple: 3, coin: 5, gem: 0 };

/** One item for another, as the one who offers it sees it. `with` is the other player. */
export interface Offer {
  readonly with: string;
  readonly give: Item;
  readonly want: Item;
}

/** What the one who may accept is told. The number names exactly these terms. */
export interface Proposal extends Offer {
  readonly number: number;
  readonly name: string;
}
