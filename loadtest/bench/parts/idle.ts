import { removeFolder, temporaryFolder } from "../../bots/leftovers.js";
import { figure, spreadText, table } from "../../report/format.js";
import { spreadOf } from "../../report/statistics.js";
import type { Part } from "../part.js";
import { startWorker } from "../worker.js";
import type { IdleFigures, IdleGame, IdleMethods, IdleOptions } from "../workers/idle.js";

const DEFAULT_SECONDS = 5;
const GAMES: Readonly<Record<IdleGame, string>> = {
  none: "no game",
  timer: "a timer and 10 standing NPCs",
  onTick: "those and onTick",
};

/** What maps without players cost. */
export const idle: Part = async (settings, progress) => {
  const { maps, repeats, seconds = DEFAULT_SECONDS, warmUp: warmUpSeconds } = settings;
  const results = [];
  for (const game of Object.keys(GAMES) as IdleGame[]) {
    const runs: IdleFigures[] = [];
    while (runs.length < repeats) {
      const { cpuShare, hz } = await measure({ game, maps, warmUpSeconds, seconds });
      progress(`idle, ${GAMES[game]}: ${figure(100 * cpuShare, 1)}% of a core, ${figure(hz, 1)} Hz`);
      runs.push({ cpuShare, hz });
    }
    results.push({
      game,
      cpuPercent: spreadOf(runs.map(({ cpuShare }) => 100 * cpuShare)),
      hz: spreadOf(runs.map(({ hz }) => hz)),
    });
  }

  const heading = [`${figure(maps)} idle maps`, "% of a core", "slowest room, Hz"];
  const rows = results.map(({ game, cpuPercent, hz }) => [
    GAMES[game],
    spreadText(cpuPercent, 1),
    spreadText(hz, 1),
  ]);
  return { figures: { maps, results }, text: table([heading, ...rows]), targets: [] };
};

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
