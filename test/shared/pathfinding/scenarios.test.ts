import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { matchesPublished, readScenarioSets } from "../../../loadtest/bench/pathfinding/scenario-files.js";
import { Grid } from "../../../shared/map/grid.js";
import { seededRandom } from "../../../shared/math/random.js";
import { planRoute } from "../../../shared/pathfinding/plan-route.js";
import { faultWalking } from "../../checks/pathfinding/walk-route.js";

function read(lines, sampleSize = Infinity) {
  const folder = mkdtempSync(join(tmpdir(), "truestep-scenarios-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "tiny.map"), "type octile\nheight 2\nwidth 4\nmap\n....\n....\n");
  writeFileSync(join(folder, "tiny.map.scen"), ["version 1", ...lines, ""].join("\r\n"));
  return readScenarioSets(folder, sampleSize)[0].scenarios;
}

describe("scenario files", () => {
  it("allow each format only its own rounding", () => {
    const [spaced, tabbed] = read(["0 tiny.map 4 2 0 0 1 1 1.41", "0\ttiny.map\t4\t2\t0\t0\t1\t1\t1.41421"]);
    expect(tabbed).toMatchObject({ line: 3, from: { x: 0, y: 0 }, to: { x: 1, y: 1 } });
    expect([Math.SQRT2, 1.416].map((length) => matchesPublished(spaced, length))).toEqual([true, false]);
    expect([Math.SQRT2, 1.4143].map((length) => matchesPublished(tabbed, length))).toEqual([true, false]);
  });

  it("are sampled across their lengths", () => {
    const lines = [3, 0, 2, 1].map((x) => `0 tiny.map 4 2 0 0 ${x} 0 ${x}.00`);
    expect(read(lines, 2).map(({ lengthCells }) => lengthCells)).toEqual([1, 3]);
  });

  it("are refused when malformed or empty", () => {
    expect(() => read(["0 tiny.map 4 2 0 0 1"])).toThrow("tiny.map.scen:2 is not a scenario");
    expect(() => read([])).toThrow("lists no scenario");
  });
});

describe("a planned route", () => {
  it.each([0.002, 0.05, 0.25])("is admitted and walked in pieces, with %d of cells blocked", (density) => {
    const random = seededRandom(3);
    const cells = new Uint8Array(500 * 40).map((_, i) => +(i % 500 > 0 && random() < density));
    const grid = new Grid(500, 40, cells, { x: -250, y: -20 });
    for (let y = -20; y < 20; y += 4) {
      const { corners } = planRoute(grid, { x: -250, y }, { x: 300, y: -y });
      expect(corners.at(-1).x).toBeGreaterThan(240);
      expect(faultWalking(grid, corners)).toBeUndefined();
    }
  });

  it("would be reported if it touched a wall", () => {
    const corners = [0, 1].map((n) => ({ x: n, y: n }));
    expect(faultWalking(Grid.fromRows([".#", ".."]), corners)).toMatch("ThroughWall");
  });
});
