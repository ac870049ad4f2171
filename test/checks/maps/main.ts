// Compares the loaders with the results that an independent reader gave for a folder of maps.
// Usage: npm run check:maps -- FOLDER, where FOLDER holds expected.jsonl.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { z } from "zod";
import { inspectMap } from "../../../src/maps/load.js";
import { readText } from "../../../src/maps/read-text.js";

const expectation = z.object({
  map: z.string(),
  collisionLayer: z.string().optional(),
  width: z.number(),
  height: z.number(),
  origin: z.tuple([z.number(), z.number()]),
  blocked: z.number(),
  rowsSha256: z.string(),
});

function differences(
  folder: string,
  { map, collisionLayer, ...expected }: z.output<typeof expectation>,
): string[] {
  const { grid } = inspectMap(join(folder, map), { collisionLayers: collisionLayer ? [collisionLayer] : [] });
  const actual: Record<string, unknown> = {
    width: grid.width,
    height: grid.height,
    origin: [grid.origin.x, grid.origin.y],
    blocked: grid.cells.reduce((sum, cell) => sum + cell, 0),
    rowsSha256: createHash("sha256").update(grid.toRows().join("\n")).digest("hex"),
  };
  return Object.entries(expected)
    .filter(([field, value]) => String(actual[field]) !== String(value))
    .map(([field, value]) => `${field} is ${actual[field]}, expected ${value}`);
}

function allMatch(folder: string): boolean {
  const lines = readText(join(folder, "expected.jsonl"))
    .split("\n")
    .filter((line) => line.trim());
  const matching = lines.filter((line) => {
    const expected = expectation.parse(JSON.parse(line));
    let faults: string[];
    try {
      faults = differences(folder, expected);
    } catch (error) {
      faults = [(error as Error).message];
    }
    console.log(
      faults.length === 0 ? `ok    ${expected.map}` : `FAIL  ${expected.map}: ${faults.join("; ")}`,
    );
    return faults.length === 0;
  });
  console.log(`${matching.length} of ${lines.length} maps match`);
  return lines.length > 0 && matching.length === lines.length;
}

try {
  if (process.argv.length !== 3)
    throw new Error("usage: npm run check:maps -- FOLDER, the folder that holds expected.jsonl");
  process.exitCode = allMatch(process.argv[2]) ? 0 : 1;
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
