import { parentPort, workerData } from "node:worker_threads";
import type { ScenarioArguments } from "./command.js";
import { timedFinder } from "./finders.js";
import { matchesPublished, readScenarioSets, type ScenarioSet } from "./scenario-files.js";
import { OUR_TERRAIN_FINDER, TERRAIN_RIVALS, timedTerrainFinder } from "./terrain-finders.js";

export interface BenchJob extends ScenarioArguments {
  readonly finder: string;
}

export interface MapTiming {
  readonly map: string;
  readonly meanMs: number;
  readonly scenarioCount: number;
  readonly notShortestCount: number;
  /** The lengths of all the paths, or with terrain their costs. */
  readonly totalCells: number;
}

const MIN_PASSES = 2;
const MIN_MS_PER_MAP = 1500;

/** The best pass counts: the first warms the compiler up, and noise only ever adds time. */
function measure(finder: string, { name, grid, scenarios }: ScenarioSet): MapTiming {
  const onTerrain = [OUR_TERRAIN_FINDER, ...TERRAIN_RIVALS].includes(finder);
  const search = (onTerrain ? timedTerrainFinder : timedFinder)(finder, grid);
  const deadlineMs = performance.now() + MIN_MS_PER_MAP;
  let bestMs = Infinity;
  let notShortestCount = 0;
  let totalCells = 0;
  for (let pass = 0; pass < MIN_PASSES || performance.now() < deadlineMs; pass++) {
    let totalMs = 0;
    notShortestCount = 0;
    totalCells = 0;
    for (const scenario of scenarios) {
      const { elapsedMs, lengthCells } = search(scenario);
      totalMs += elapsedMs;
      totalCells += lengthCells;
      if (!matchesPublished(scenario, lengthCells)) notShortestCount++;
    }
    bestMs = Math.min(bestMs, totalMs);
  }
  return {
    map: name,
    meanMs: bestMs / scenarios.length,
    scenarioCount: scenarios.length,
    notShortestCount,
    totalCells,
  };
}

const job: BenchJob = workerData;
const sets = readScenarioSets(job.folder, job.sampleSize);
parentPort?.postMessage(sets.map((set: ScenarioSet): MapTiming => measure(job.finder, set)));
