/** What a bot or a chest has before its first trade. */
export const FIRST_PURSE: Purse = { coins: 100 };

/** The saved data of a bot or a chest. */
export interface Purse {
  readonly coins: number;
  readonly lastTrade?: string;
}

/** Reported before it is made, with the trade that each of its two purses had last. */
export interface Trade {
  readonly id: string;
  readonly sides: readonly { readonly owner: string; readonly earlierTrade?: string }[];
}

export interface Audit {
  readonly faults: string[];
  /** Trades that the store has, on both sides. */
  readonly stored: number;
}

/**
 * Each purse names its last trade, and each trade the one before, so the store's purses tell exactly which trades
 * count. One that counts for one side has to count for the other, and a confirmed one has to count.
 */
export function audit(
  purses: ReadonlyMap<string, Purse>,
  trades: ReadonlyMap<string, Trade>,
  confirmed: Iterable<string>,
): Audit {
  const faults: string[] = [];
  const gain = [...purses.values()].reduce((sum, { coins }) => sum + coins - FIRST_PURSE.coins, 0);
  if (gain !== 0) faults.push(`the total has changed by ${gain}`);
  const sidesStored = new Map<string, number>();
  for (const [owner, { lastTrade }] of purses) {
    for (
      let id = lastTrade;
      id;
      id = trades.get(id)?.sides.find((side) => side.owner === owner)?.earlierTrade
    )
      sidesStored.set(id, (sidesStored.get(id) ?? 0) + 1);
  }
  const halves = [...sidesStored.values()].filter((sides) => sides !== 2).length;
  if (halves > 0) faults.push(`${halves} trades are stored for one side only`);
  const undone = [...confirmed].filter((id) => sidesStored.get(id) !== 2).length;
  if (undone > 0) faults.push(`${undone} confirmed trades were undone`);
  return { faults, stored: sidesStored.size - halves };
}
