import { groupsOf, type PlayerWrite } from "../../rooms/players/player-store.js";
import { PAGE_DATA_LENGTH } from "./built-in-store.js";

/** What became of a group. A store that has gone back to an older copy may lack data that was sent as unchanged. */
export const Outcome = { Applied: 0, LacksData: 1, Refused: 2 } as const;

/** A page is encoded on the rooms' thread, between two ticks. */
const PAGE_WRITES = 250;

type Entry = Pick<PlayerWrite, "playerId" | "record" | "dataUnchanged">;

/** Applies whole groups, in one atomic step, and gives an `Outcome` for each. */
type PageWriter = (groups: readonly PlayerWrite[][]) => Promise<number[]>;

/** `PlayerStore.save` for a store across a network, to which unchanged data is sent only if it turns out to lack it. */
export async function saveInPages(writes: readonly PlayerWrite[], writePage: PageWriter): Promise<boolean[]> {
  const writeAll = async (groups: readonly PlayerWrite[][]): Promise<number[]> => {
    const outcomes: number[][] = [];
    for (const page of pagesOf(groups)) outcomes.push(await writePage(page));
    return outcomes.flat();
  };
  const groups = groupsOf(writes);
  const outcomes = await writeAll(groups);
  const lacking = groups.filter((_, index) => outcomes[index] === Outcome.LacksData);
  const again = await writeAll(
    lacking.map((group) => group.map((write) => ({ ...write, dataUnchanged: false }))),
  );
  return groups.flatMap((group, index) => {
    const outcome = outcomes[index] === Outcome.LacksData ? again.shift() : outcomes[index];
    return group.map(() => outcome === Outcome.Applied);
  });
}

/** Never splits a group, and names no id in two groups of a page. */
export function pagesOf<Group extends readonly Entry[]>(groups: readonly Group[]): Group[][] {
  const pages: Group[][] = [];
  const ids = new Set<string>();
  let dataLength = Number.POSITIVE_INFINITY;
  for (const group of groups) {
    const isFull = dataLength >= PAGE_DATA_LENGTH || ids.size >= PAGE_WRITES;
    if (isFull || group.some(({ playerId }) => ids.has(playerId))) {
      pages.push([]);
      ids.clear();
      dataLength = 0;
    }
    pages[pages.length - 1].push(group);
    for (const entry of group) {
      ids.add(entry.playerId);
      if (!entry.dataUnchanged) dataLength += entry.record.data?.length ?? 0;
    }
  }
  return pages;
}
