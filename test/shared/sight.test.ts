import { expect, test } from "vitest";
import { cellCenter, distance, Grid, lineBlocked, Terrain } from "../../shared/index.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { SightLines } from "../../shared/sight/sight-lines.js";
import { runs } from "../support/runs.js";

test("the field of view is the exact line test within the range, and the same from both ends", () => {
  const counts = { seen: 0, blocked: 0 };
  const wrong = [];
  for (let seed = 1; seed <= runs(200); seed++) {
    const random = seededRandom(seed);
    const origin = pick(
      [
        { x: 0, y: 0 },
        { x: -9, y: -30_000 },
      ],
      random,
    );
    const density = pick([0.02, 0.1, 0.3], random);
    const grid = new Grid(
      24,
      17,
      Uint8Array.from({ length: 24 * 17 }, () => Number(random() < density)),
      origin,
    );
    const lines = new SightLines(grid);
    // Corners, edges and centres make the ties.
    const along = (first, cells) => {
      const units = (first - 0.2 + random() * (cells + 0.4)) * 8;
      return pick(
        [units, Math.round(units / 4) * 4, Math.round(units / 8) * 8 + pick([1e-9, -1e-9], random)],
        random,
      );
    };
    const point = () => ({ x: along(origin.x, 24), y: along(origin.y, 17) });
    for (let count = 0; count < 1000; count++) {
      const [from, to, range] = [point(), point(), 200 * random()];
      const expected = distance(from, to) <= range && !lineBlocked(grid, from, to);
      if (lines.canSee(from, range, to) !== expected || lines.canSee(to, range, from) !== expected)
        wrong.push({ seed, from, to });
      counts[expected ? "seen" : "blocked"]++;
    }
  }
  expect(wrong).toEqual([]);
  expect(Math.min(counts.seen, counts.blocked)).toBeGreaterThan(2000);
});

test("a bush is the concealing cells that are joined by their sides, of whatever kind", () => {
  const rows = ["bbr..b", "...b.b", "b....."];
  const legend = { b: { name: "bush", conceals: true }, r: { name: "reeds", speed: 0.5, conceals: true } };
  const lines = new SightLines(Grid.fromRows(rows), Terrain.fromRows(rows, legend));
  const seenFrom = (x, y) =>
    rows.map((row, toY) =>
      [...row]
        .map((_, toX) => (lines.canSee(cellCenter(x, y), 99, cellCenter(toX, toY)) ? "o" : "-"))
        .join(""),
    );
  expect(seenFrom(0, 0)).toEqual(["ooooo-", "ooo-o-", "-ooooo"]);
  expect(seenFrom(5, 1)).toEqual(["---ooo", "ooo-oo", "-ooooo"]);
  expect(seenFrom(1, 1)).toEqual(["---oo-", "ooo-o-", "-ooooo"]);
});

test("a terrain that conceals in one place only, or is said to with something else than true, is refused", () => {
  const terrain = (...kinds) => new Terrain(1, 1, kinds, Uint8Array.of(1));
  const bush = { name: "bush", speed: 1 };
  expect(() => terrain(bush, { ...bush, conceals: true })).toThrow('"bush" both conceals and does not');
  expect(() => terrain({ ...bush, conceals: "yes" })).toThrow(
    '"conceals" of terrain "bush" must be true or false',
  );
});
