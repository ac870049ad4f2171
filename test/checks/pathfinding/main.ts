import { runScenarioCommand, type ScenarioArguments } from "../../../loadtest/bench/pathfinding/command.js";
import {
  matchesPublished,
  readScenarioSets,
  type Scenario,
} from "../../../loadtest/bench/pathfinding/scenario-files.js";
import type { Grid } from "../../../shared/map/grid.js";
import { cellLineBlocked } from "../../../shared/map/line.js";
import { type Cell, distance, samePlace } from "../../../shared/math/geometry.js";
import { findPath } from "../../../shared/pathfinding/find-path.js";
import { planRoute } from "../../../shared/pathfinding/plan-route.js";
import { faultWalking } from "./walk-route.js";

const MAX_FAULTS_SHOWN = 5;
const SUM_SLACK_CELLS = 1e-6;

/** The length of a line through the cells, or NaN if it misses an end of the scenario or touches a wall. */
function walkableLength(grid: Grid, { from, to }: Scenario, cells: readonly Cell[]): number {
  if (!samePlace(cells[0], from) || !samePlace(cells[cells.length - 1], to)) return Number.NaN;
  let total = 0;
  for (let index = 1; index < cells.length; index++) {
    if (cellLineBlocked(grid, cells[index - 1], cells[index])) return Number.NaN;
    total += distance(cells[index - 1], cells[index]);
  }
  return total;
}

function faultIn(grid: Grid, scenario: Scenario): string | undefined {
  const path = findPath(grid, scenario.from, scenario.to);
  if (!path.ok) return `findPath gave ${path.reason}`;
  if (!matchesPublished(scenario, path.length)) {
    return `the length is ${path.length}, but ${scenario.lengthCells} is published`;
  }
  if (!(Math.abs(walkableLength(grid, scenario, path.cells) - path.length) <= SUM_SLACK_CELLS)) {
    return "the cells are not a walkable path of that length";
  }
  const route = planRoute(grid, scenario.from, scenario.to);
  if (!route.ok) return `planRoute gave ${route.reason}`;
  if (!(walkableLength(grid, scenario, route.corners) <= path.length + SUM_SLACK_CELLS)) {
    return "the smoothed route is longer than the path, misses an end or touches a wall";
  }
  return faultWalking(grid, route.corners);
}

function checkScenarios({ folder, sampleSize }: ScenarioArguments): boolean {
  let passed = true;
  for (const { name, grid, scenarios } of readScenarioSets(folder, sampleSize)) {
    let faults = 0;
    for (const scenario of scenarios) {
      const fault = faultIn(grid, scenario);
      if (fault && faults++ < MAX_FAULTS_SHOWN) console.error(`${name}.map.scen:${scenario.line}: ${fault}`);
    }
    console.log(`${name}: ${scenarios.length - faults} of ${scenarios.length} scenarios pass`);
    passed &&= faults === 0;
  }
  return passed;
}

await runScenarioCommand(
  "Checks findPath against published lengths, and walks each smoothed route under a room's rules.",
  Number.POSITIVE_INFINITY,
  checkScenarios,
);
