import { Command, InvalidArgumentError, Option } from "commander";
import { wholeNumber } from "../src/cli/arguments.js";
import { runProgram } from "../src/cli/run.js";
import { DEFAULT_HOST, DEFAULT_PORT } from "../src/defaults.js";
import { exitOnSignals } from "./bots/leftovers.js";
import { type LoadResult, runLoad } from "./bots/load-run.js";
import { totalOf } from "./bots/tally.js";
import { reachOrStartServer, reachServer, startBundledWorld, type Target } from "./bots/target.js";
import { GAITS, type Gait } from "./bots/walker.js";
import { jsonText } from "./report/format.js";
import { htmlReport } from "./report/html.js";
import { outputFile } from "./report/output-file.js";
import { progressText, summaryText } from "./report/summary.js";

const DEFAULT_URL = `http://${DEFAULT_HOST}:${DEFAULT_PORT}`;
/** Seconds between lines of progress where a line cannot be overwritten. */
const LOGGED_PROGRESS_SECONDS = 5;

interface Flags {
  readonly url?: string;
  readonly bundled?: boolean;
  readonly map?: string;
  readonly bots: number;
  readonly seconds: number;
  readonly gait: Gait;
  readonly sdkBots: number;
  readonly guestKeys?: boolean;
  readonly rangeChecks: boolean;
  readonly seed: number;
  readonly json?: boolean;
  readonly html?: string;
}

function serverUrl(text: string): string {
  const address = text.replace(/^ws/, "http");
  if (!/^https?:\/\//.test(address) || !URL.canParse(address))
    throw new InvalidArgumentError(`It must look like ${DEFAULT_URL}.`);
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(/\/+$/, "");
}

async function findTarget({ url, bundled }: Flags): Promise<Target> {
  if (url) return reachServer(url);
  const target = await (bundled ? startBundledWorld() : reachOrStartServer(DEFAULT_URL));
  const why = bundled ? "" : `nothing listens on ${DEFAULT_URL}, so `;
  if (target.bundled) console.error(`${why}the bundled world was started on ${target.url} for this run`);
  return target;
}

/** On a terminal, each line takes the place of the one before. */
function showProgress(line: string, logged: boolean): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}`);
  else if (logged) console.error(line);
}

async function loadTest(flags: Flags): Promise<void> {
  const { bots, seconds, gait, sdkBots, guestKeys = false, rangeChecks, seed } = flags;
  const writeHtml = flags.html === undefined ? undefined : outputFile(flags.html);
  const stop = new AbortController();
  let hasFigures = false;
  exitOnSignals(() => {
    stop.abort();
    return hasFigures;
  });

  const target = await findTarget(flags);
  let result: LoadResult;
  try {
    const map = flags.map ?? target.entryMap;
    if (map === undefined) throw new Error(`${target.url} does not name an entry map; give one with --map`);
    result = await runLoad(
      { url: target.url, map, bots, seconds, gait, sdkBots, guestKeys, rangeChecks, seed },
      {
        stop: stop.signal,
        joining: (count) => showProgress(`joined ${count} of ${bots}`, true),
        walked: (second, figures) => {
          hasFigures = true;
          showProgress(progressText(second, seconds, figures), second % LOGGED_PROGRESS_SECONDS === 0);
        },
      },
    );
  } finally {
    showProgress("", false);
    await target.close();
  }
  process.stdout.write(flags.json ? jsonText(result) : summaryText(result));
  writeHtml?.(htmlReport(result));

  const lost = totalOf(result.total.disconnections);
  if (lost > 0 && !stop.signal.aborted) throw new Error(`${lost} of ${bots} bots were disconnected`);
  const { viewFaults } = result.total;
  const ofRange = viewFaults["neighbour missing"] || viewFaults["entity out of range"];
  const advice = ofRange ? "; if the game hides or watches actors, add --no-range-checks" : "";
  if (totalOf(viewFaults) > 0) throw new Error(`the state that bots decoded failed their checks${advice}`);
}

await runProgram(
  new Command("loadtest")
    .description("walk bots on a Truestep server over real WebSockets, and report how it held up")
    .option(
      "--url <url>",
      `a running server (default: ${DEFAULT_URL}, or the bundled world if nothing listens there)`,
      serverUrl,
    )
    .addOption(new Option("--bundled", "start the bundled world, whatever else is running").conflicts("url"))
    .option("--map <name>", "the map to join (default: the server's entry map)")
    .option("--bots <count>", "how many bots join", wholeNumber(1, 20_000), 200)
    .option("--seconds <count>", "how long they walk", wholeNumber(1, 86_400), 30)
    .addOption(
      new Option("--gait <gait>", "MoveReqs, claims, both, or a game's pace, dashes and following too")
        .choices(GAITS)
        .default("mixed"),
    )
    .option(
      "--sdk-bots <count>",
      "how many use the stock SDK and check what they see",
      wholeNumber(0, 1000),
      5,
    )
    .option("--guest-keys", "give bots guest keys, so that the server stores a record for each")
    .option("--no-range-checks", "for a game that hides actors or has players watch them")
    .option("--seed <number>", "for the bots' choices", wholeNumber(0, 2 ** 31), 1)
    .option("--json", "print JSON in place of the summary")
    .option("--html <file>", "also write a report with plots")
    .action(loadTest),
);
