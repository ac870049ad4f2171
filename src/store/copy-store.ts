import { createHash } from "node:crypto";
import { type ListedRecord, ROOM_PREFIX } from "../../rooms/players/player-store.js";
import { type BuiltInStore, isEmpty } from "./built-in-store.js";
import { UNFINISHED_COPY } from "./open-store.js";

const COPIER = "copy";

export type CopyPhase =
  "removing an unfinished copy" | "copying" | "checking the copy" | "checking the source";

/** Called after each page, with the records of this phase so far. */
export type CopyProgress = (phase: CopyPhase, records: number) => void;

export interface Contents {
  players: number;
  rooms: number;
  /** The sum of the records' hashes, which is the same in any order. */
  digest: bigint;
}

/** Copies every record, a page at a time, and reads both stores again. Until they agree, no server opens the target. */
export async function copyStore(
  source: BuiltInStore,
  target: BuiltInStore,
  onProgress: CopyProgress,
): Promise<Contents> {
  const read = async (
    store: BuiltInStore,
    phase: CopyPhase,
    use?: (page: readonly ListedRecord[]) => Promise<unknown>,
  ): Promise<Contents> => {
    const contents: Contents = { players: 0, rooms: 0, digest: 0n };
    for await (const page of store.list()) {
      await use?.(page);
      for (const listed of page) add(contents, listed);
      onProgress(phase, contents.players + contents.rooms);
    }
    return contents;
  };

  await refuseIfInUse(target);
  if ((await target.load(UNFINISHED_COPY)).holder) {
    await read(target, "removing an unfinished copy", (page) =>
      Promise.all(page.map((one) => remove(target, one))),
    );
  } else if (!(await isEmpty(target))) {
    throw new Error(`${target.description} is not empty. Nothing was copied`);
  }
  await target.claim(UNFINISHED_COPY, COPIER);
  const copied = await read(source, "copying", (page) => target.insert(page));
  if ((await read(target, "checking the copy")).digest !== copied.digest)
    throw new Error(`${target.description} does not hold what was written to it. The copy is unfinished`);
  if ((await read(source, "checking the source")).digest !== copied.digest)
    throw new Error(`${source.description} changed meanwhile. Stop whatever uses it, and copy again`);
  await refuseIfInUse(source);
  // The store confirms this, and so all that came before it.
  if (!(await target.deleteHeld(UNFINISHED_COPY, COPIER)))
    throw new Error(`${target.description} has lost writes. Empty it, and copy again`);
  return copied;
}

export async function refuseIfInUse(store: BuiltInStore): Promise<void> {
  if (await store.isInUse()) throw new Error(`${store.description} is in use. Stop its servers first`);
}

async function remove(store: BuiltInStore, { playerId }: ListedRecord): Promise<void> {
  await store.claim(playerId, COPIER);
  await store.deleteHeld(playerId, COPIER);
}

function add(contents: Contents, { playerId, record }: ListedRecord): void {
  const fields = Object.entries(record).filter(([, value]) => value !== undefined);
  const text = JSON.stringify([playerId, fields.sort(([a], [b]) => (a < b ? -1 : 1))]);
  contents.digest += BigInt(`0x${createHash("sha256").update(text).digest("hex")}`);
  contents[playerId.startsWith(ROOM_PREFIX) ? "rooms" : "players"]++;
}
