import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { drill } from "../support/runs.js";
import { startTool } from "./support.js";

drill("every bot comes back to a restarted server, in each of the ways", async () => {
  const flags = ["--players", "8", "--maps", "3", "--warm-up", "0", "--repeats", "1", "--json"];
  const { ended, temp } = startTool("bench/main.js", ["rejoin", ...flags]);
  const { code, stdout, stderr } = await ended;
  expect(code, stderr).toBe(0);
  const { results } = JSON.parse(stdout).parts.rejoin;
  expect(results.map(({ spreads }) => spreads.backSeconds.median > 0)).toEqual([true, true, true]);
  expect(readdirSync(temp)).toEqual([]);
});
