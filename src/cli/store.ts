import { Command } from "commander";
import { counted } from "../maps/wording.js";
import type { BuiltInStore } from "../store/built-in-store.js";
import { type CopyProgress, copyStore, refuseIfInUse } from "../store/copy-store.js";
import { ifWhole, type OpenOptions, openFolder, openUrl } from "../store/open-store.js";

const RECORDS_PER_LINE = 10_000;
/** A mistyped URL must not become a folder that is named after its password. `C:` is a drive. */
const LOOKS_LIKE_URL = /^[a-z][\w+.-]+:|:.*@|password=/i;

export function storeCommand(): Command {
  return new Command("store")
    .description("work with stored players and rooms")
    .addCommand(
      new Command("copy")
        .description("copy every player and room into an empty store, and check the copy")
        .argument("<from>", "a data folder, or a postgres:// or redis:// URL, that no server is using")
        .argument("<to>", "another of those")
        .action(copy),
    );
}

async function copy(from: string, to: string): Promise<void> {
  const source = await ifWhole(await open(from, { onlyToRead: true }));
  let target: BuiltInStore | undefined;
  try {
    await refuseIfInUse(source);
    target = await open(to);
    if (target.description === source.description) throw new Error("FROM and TO are the same store");
    const { players, rooms } = await copyStore(source, target, progressLines());
    const what = `${counted(players, "player")} and ${counted(rooms, "room")}`;
    console.log(`copied ${what} from ${source.description} to ${target.description}, and checked them`);
  } finally {
    await Promise.all([source.close(), target?.close()]);
  }
}

function open(place: string, options?: OpenOptions): Promise<BuiltInStore> {
  return LOOKS_LIKE_URL.test(place) ? openUrl(place, options) : openFolder(place, options);
}

function progressLines(): CopyProgress {
  const shown = new Map<string, number>();
  return (phase, records) => {
    if (records < (shown.get(phase) ?? 0) + RECORDS_PER_LINE) return;
    shown.set(phase, records);
    console.error(`${phase}: ${counted(records, "record")}`);
  };
}
