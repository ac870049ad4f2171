import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { packagePath } from "../../../src/package-root.js";
import { removeFolder, temporaryFolder } from "../../bots/leftovers.js";
import { compileCommit, exportCommit, whyUnavailable } from "../../released/history.js";
import { RELEASES } from "../../released/releases.js";
import { figure, spreadText, table } from "../../report/format.js";
import { spreadOf } from "../../report/statistics.js";
import { type Part, target } from "../part.js";
import { startWorker } from "../worker.js";
import type { IdleFigures, IdleGame, IdleMethods, IdleOptions } from "../workers/idle.js";

const DEFAULT_SECONDS = 5;
const [FIRST_RELEASE] = RELEASES;
const GAMES: Readonly<Record<IdleGame, string>> = {
  none: "no game",
  timer: "a timer and 10 standing NPCs",
  onTick: "those and onTick",
};

/** What maps without players cost, today and in the first release. */
export const idle: Part = async (settings, progress) => {
  const { maps, repeats, seconds = DEFAULT_SECONDS, warmUp: warmUpSeconds } = settings;
  const missing = settings.released === undefined ? whyUnavailable(FIRST_RELEASE.commit) : undefined;
  const released = missing ? undefined : builtRelease(settings.released);
  const results = [];
  for (const game of Object.keys(GAMES) as IdleGame[]) {
    const run = async (name: string, folder: string): Promise<IdleFigures> => {
      const { cpuShare, hz } = await measure({ folder, game, maps, warmUpSeconds, seconds });
      progress(`idle, ${GAMES[game]}, ${name}: ${figure(100 * cpuShare, 1)}% of a core, ${figure(hz, 1)} Hz`);
      return { cpuShare, hz };
    };
    const ours: IdleFigures[] = [];
    const theirs: IdleFigures[] = [];
    while (ours.length < repeats) {
      if (released) theirs.push(await run("released", released));
      ours.push(await run("ours", packagePath()));
    }
    results.push({
      game,
      cpuPercent: spreadOf(ours.map(({ cpuShare }) => 100 * cpuShare)),
      releasedCpuPercent: spreadOf(theirs.map(({ cpuShare }) => 100 * cpuShare)),
      ratio: spreadOf(theirs.map(({ cpuShare }, index) => ours[index].cpuShare / cpuShare)),
      hz: spreadOf(ours.map(({ hz }) => hz)),
    });
  }

  const heading = [`${figure(maps)} idle maps`, "% of a core", "released", "ratio", "slowest room, Hz"];
  const rows = results.map(({ game, cpuPercent, releasedCpuPercent, ratio, hz }) => [
    GAMES[game],
    spreadText(cpuPercent, 1),
    spreadText(releasedCpuPercent, 1),
    spreadText(ratio, 2),
    spreadText(hz, 1),
  ]);
  const note = missing ? [`! the release was not measured: ${missing}, or give --released`] : [];
  return {
    figures: { maps, results },
    text: [table([heading, ...rows]), ...note].join("\n"),
    // A room with an `onTick` has something to do in every tick.
    targets: results
      .filter(({ game }) => game !== "onTick")
      .flatMap(({ game, ratio }) =>
        target(`idle maps, ${GAMES[game]}: CPU over the release's`, ratio.median, "at most", 0.333),
      ),
  };
};

function builtRelease(given: string | undefined): string {
  if (given !== undefined) {
    if (existsSync(join(given, "dist", "src", "index.js"))) return resolve(given);
    throw new Error(`${given} holds no built copy of Truestep: run \`npm run build\` there`);
  }
  const folder = join(temporaryFolder(), "release");
  exportCommit(FIRST_RELEASE.commit, folder);
  compileCommit(folder, ["shared", "rooms", "src"]);
  return folder;
}

async function measure(options: Omit<IdleOptions, "dataFolder">): Promise<IdleFigures> {
  const dataFolder = temporaryFolder();
  const worker = startWorker<IdleMethods>("idle");
  try {
    return await worker.call("measure", { ...options, dataFolder });
  } finally {
    await worker.kill();
    removeFolder(dataFolder);
  }
}
