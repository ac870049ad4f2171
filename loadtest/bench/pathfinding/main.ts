import { cpus } from "node:os";
import { measureAlone } from "../measure-alone.js";
import type { BenchJob, MapTiming } from "./bench-worker.js";
import { runScenarioCommand, type ScenarioArguments } from "./command.js";
import { OUR_FINDER, PACKAGE_FINDER_NAMES } from "./finders.js";
import { OUR_TERRAIN_FINDER, TERRAIN_RIVALS } from "./terrain-finders.js";

const DEFAULT_SAMPLE_SIZE = 40;

function timeFinder(job: BenchJob): Promise<MapTiming[]> {
  return measureAlone(new URL("./bench-worker.js", import.meta.url), job);
}

async function benchmark(args: ScenarioArguments): Promise<boolean> {
  console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
  return (await compareWithoutTerrain(args)) && compareWithTerrain(args);
}

async function compareWithoutTerrain(args: ScenarioArguments): Promise<boolean> {
  const timings: Record<string, MapTiming[]> = {};
  const optimal: string[] = [];
  for (const finder of [OUR_FINDER, ...PACKAGE_FINDER_NAMES]) {
    timings[finder] = await timeFinder({ ...args, finder });
    const total = timings[finder].reduce((sum, timing) => sum + timing.scenarioCount, 0);
    const missed = timings[finder].reduce((sum, timing) => sum + timing.notShortestCount, 0);
    console.log(`${finder}: ${total - missed} of ${total} paths have the published length`);
    if (missed === 0) optimal.push(finder);
  }
  const rivals = optimal.filter((finder: string): boolean => finder !== OUR_FINDER);
  if (!optimal.includes(OUR_FINDER) || rivals.length === 0) {
    console.error("Nothing to compare: both sides must find the published lengths.");
    return false;
  }

  const table: Record<string, Record<string, number | string>> = {};
  timings[OUR_FINDER].forEach((ours: MapTiming, index: number): void => {
    const meanMs = (finder: string): number => timings[finder][index].meanMs;
    const [fastest] = rivals.toSorted((a: string, b: string): number => meanMs(a) - meanMs(b));
    table[ours.map] = {
      ...Object.fromEntries(Object.keys(timings).map((name) => [name, Number(meanMs(name).toPrecision(3))])),
      "fastest optimal": fastest,
      "times faster": Number((meanMs(fastest) / ours.meanMs).toFixed(1)),
    };
  });
  console.log("Mean milliseconds a search:");
  console.table(table);
  return true;
}

async function compareWithTerrain(args: ScenarioArguments): Promise<boolean> {
  const ours = await timeFinder({ ...args, finder: OUR_TERRAIN_FINDER });
  let cheapest = true;
  for (const finder of TERRAIN_RIVALS) {
    const table: Record<string, Record<string, number>> = {};
    (await timeFinder({ ...args, finder })).forEach(({ map, meanMs, totalCells }, index): void => {
      const dearerBy = totalCells / ours[index].totalCells - 1;
      cheapest &&= dearerBy > -1e-9;
      table[map] = {
        [OUR_FINDER]: Number(ours[index].meanMs.toPrecision(3)),
        [finder]: Number(meanMs.toPrecision(3)),
        "times faster": Number((meanMs / ours[index].meanMs).toFixed(1)),
        "its paths cost more by %": Number((100 * dearerBy).toFixed(2)),
      };
    });
    console.log("With terrain, mean milliseconds a search:");
    console.table(table);
  }
  if (!cheapest) console.error("A path was not found, or findPath's were not the cheapest.");
  return cheapest;
}

await runScenarioCommand(
  "Times findPath beside the npm package pathfinding, and with terrain beside easystarjs.",
  DEFAULT_SAMPLE_SIZE,
  benchmark,
);
