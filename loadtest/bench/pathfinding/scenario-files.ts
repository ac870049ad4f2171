import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Grid } from "../../../shared/map/grid.js";
import type { Cell } from "../../../shared/math/geometry.js";
import { loadMap } from "../../../src/maps/load.js";

export interface Scenario {
  readonly line: number;
  readonly from: Cell;
  readonly to: Cell;
  readonly lengthCells: number;
  /** How far the file's rounding can have moved the length. */
  readonly toleranceCells: number;
}

export interface ScenarioSet {
  readonly name: string;
  readonly grid: Grid;
  readonly scenarios: Scenario[];
}

const SUFFIX = ".map.scen";

/** Every `NAME.map.scen` in the folder with its `NAME.map`, each thinned to at most `sampleSize` scenarios. */
export function readScenarioSets(folder: string, sampleSize: number): ScenarioSet[] {
  const files = readdirSync(folder).filter((file: string): boolean => file.endsWith(SUFFIX));
  if (files.length === 0) throw new Error(`no ${SUFFIX} file is in ${folder}`);
  return files.sort().map((file: string): ScenarioSet => {
    const name = basename(file, SUFFIX);
    const scenarios = spreadSample(readScenarios(join(folder, file)), sampleSize);
    return { name, grid: loadMap(join(folder, `${name}.map`)).grid, scenarios };
  });
}

export function matchesPublished(scenario: Scenario, lengthCells: number): boolean {
  return Math.abs(lengthCells - scenario.lengthCells) <= scenario.toleranceCells;
}

function readScenarios(file: string): Scenario[] {
  const lines = readFileSync(file, "utf8").split("\n");
  const scenarios = lines.flatMap((text: string, index: number): Scenario[] => {
    if (text.trim() === "" || text.startsWith("version")) return [];
    const fields = text.trim().split(/\s+/);
    const numbers = fields.slice(-5).map(Number);
    if (fields.length < 9 || !numbers.every(Number.isFinite)) {
      throw new Error(`${file}:${index + 1} is not a scenario`);
    }
    const [fromX, fromY, toX, toY, lengthCells] = numbers;
    // Space-separated files have two decimals; tab-separated ones have at least six significant digits.
    const lastDigit = text.includes("\t") ? 10 ** (Math.floor(lengthCells).toString().length - 6) : 0.01;
    // A few published lengths are off by a hair more than their rounding.
    const toleranceCells = lastDigit / 2 + lengthCells * 1e-7;
    return [
      { line: index + 1, from: { x: fromX, y: fromY }, to: { x: toX, y: toY }, lengthCells, toleranceCells },
    ];
  });
  if (scenarios.length === 0) throw new Error(`${file} lists no scenario`);
  return scenarios;
}

/** Evenly spaced by length, so that short and long searches keep their share. */
function spreadSample(scenarios: Scenario[], size: number): Scenario[] {
  if (size >= scenarios.length) return scenarios;
  const byLength = scenarios.toSorted((a: Scenario, b: Scenario): number => a.lengthCells - b.lengthCells);
  return Array.from({ length: size }, (_, index: number): Scenario => {
    return byLength[Math.floor(((index + 0.5) * byLength.length) / size)];
  });
}
