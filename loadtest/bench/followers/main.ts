import { cpus } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import { GRID_SIZE } from "../../../shared/math/geometry.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import { measureAlone } from "../measure-alone.js";
import { parseCount } from "../pathfinding/command.js";
import type { BenchJob } from "./bench-worker.js";
import { SPEED } from "./chase.js";
import type { ChaseFigures, Side } from "./measure-chase.js";
import type { SealedFigures } from "./measure-sealed.js";
import type { TickTime } from "./tick-timer.js";

const JUDGED_FOLLOWERS = 5_000;
/** DetourCrowd finds neighbours in a grid with four entries an agent, which it numbers in 16 bits. */
const MAX_DETOUR_AGENTS = 2 ** 14 - 1;
const SEALED = { sideCells: 4096, followers: 2_000 };
const MAX_LONGEST_TO_MEDIAN = 5;
const WARM_UP_TICKS = 15 * TICK_HZ;
const WORKER = new URL("./bench-worker.js", import.meta.url);

interface Flags {
  readonly followers: number[];
  readonly range: number;
  readonly targetSpeed: number;
  readonly seconds: number;
  readonly only?: "chase" | "sealed";
}

const rounded = (value: number | undefined): number | undefined => value && Number(value.toPrecision(3));

function check(target: string, isMet: boolean): void {
  console.log(`${isMet ? "met" : "MISSED"}: ${target}`);
  if (!isMet) process.exitCode = 1;
}

async function compareChases(
  mapFile: string,
  { followers: counts, range, targetSpeed, seconds }: Flags,
): Promise<void> {
  for (const followers of counts) {
    const options = {
      mapFile,
      followers,
      range,
      targetSpeed,
      warmUpTicks: WARM_UP_TICKS,
      ticks: seconds * TICK_HZ,
    };
    const run = (side: Side): Promise<ChaseFigures> =>
      measureAlone(WORKER, { ...options, side } satisfies BenchJob);
    const ours = await run("Truestep");
    const theirs = followers <= MAX_DETOUR_AGENTS ? await run("DetourCrowd") : undefined;
    const row = ({ cpuMsPerTick, legsPerSecond, closeShare, medianUnits }: ChaseFigures): object => ({
      "CPU ms a tick": rounded(cpuMsPerTick),
      "legs a second each": rounded(legsPerSecond) ?? "-",
      "% within 3 units of another": rounded(100 * closeShare),
      "median units to the target": rounded(medianUnits),
    });
    console.log(`\n${followers} followers with a range of ${range}:`);
    console.table({ Truestep: row(ours), ...(theirs && { DetourCrowd: row(theirs) }) });
    console.log("At rest:", ours.atRest);
    if (followers !== JUDGED_FOLLOWERS || !theirs) continue;
    check("at most half of DetourCrowd's CPU", ours.cpuMsPerTick <= theirs.cpuMsPerTick / 2);
    check("at most 2.5 legs a second each", (ours.legsPerSecond as number) <= 2.5);
    check("at most 5% within 3 units of another", ours.closeShare <= 0.05);
    check("a median distance at most half a cell past the range", ours.medianUnits <= range + GRID_SIZE / 2);
    check("all come to rest, and no two overlap", ours.atRest?.moving === 0 && ours.atRest.overlapping === 0);
  }
}

async function timeSealed(mapFile: string, { seconds }: Flags): Promise<void> {
  console.log(
    `\n${SEALED.followers} followers of sealed-off targets on ${SEALED.sideCells}² cells, with a door toggling.`,
  );
  const causes = ({ ms, collectingMs, waitingMs }: TickTime): string =>
    `${rounded(ms)} (${rounded(collectingMs)}, ${rounded(waitingMs) ?? "?"})`;
  const table: Record<string, object> = {};
  let ratio = 0;
  for (const sealing of ["huts", "wall"] as const) {
    const job: BenchJob = {
      mapFile,
      sealing,
      ...SEALED,
      warmUpTicks: WARM_UP_TICKS,
      ticks: seconds * TICK_HZ,
    };
    const { longest, longestInWarmUp, medianMs, giveUps, allToldTicks } = await measureAlone<SealedFigures>(
      WORKER,
      job,
    );
    ratio = Math.max(ratio, longest.ms / medianMs);
    table[sealing] = {
      "median tick": rounded(medianMs),
      longest: causes(longest),
      "times the median": rounded(longest.ms / medianMs),
      [`longest of the ${WARM_UP_TICKS} before`]: causes(longestInWarmUp),
      "give-ups": giveUps,
      "ticks until all had given up": allToldTicks ?? "never",
    };
  }
  console.log("In ms by the clock (of which collecting garbage, and waiting for a core, which may overlap):");
  console.table(table);
  check(
    `after warming up, no tick over ${MAX_LONGEST_TO_MEDIAN} times the median`,
    ratio <= MAX_LONGEST_TO_MEDIAN,
  );
}

const command = new Command()
  .description("Times followers beside DetourCrowd, and with targets that they cannot reach.")
  .argument("<folder>", "MovingAI maps, with AR0011SR.map among them")
  .option("--followers <counts>", "with commas between", (text) => text.split(",").map(parseCount), [
    500,
    JUDGED_FOLLOWERS,
    50_000,
  ])
  .option("--range <units>", "the followers' range", parseCount, 12)
  .option("--target-speed <units>", `a second; the followers' is ${SPEED}`, parseCount, SPEED)
  .option("--seconds <count>", "of simulated time for each figure", parseCount, 30)
  .addOption(new Option("--only <part>").choices(["chase", "sealed"]))
  .parse();
const flags = command.opts<Flags>();
const mapFile = join(command.args[0], "AR0011SR.map");
try {
  console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
  if (flags.only !== "sealed") await compareChases(mapFile, flags);
  if (flags.only !== "chase") await timeSealed(mapFile, flags);
} catch (error) {
  command.error(`error: ${error instanceof Error ? error.message : error}`);
}
