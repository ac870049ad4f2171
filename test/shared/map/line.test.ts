import fc from "fast-check";
import { expect, test } from "vitest";
import { cellCenter, cellLineBlocked, cellOf, Grid, lineBlocked } from "../../../shared/index.js";
import { cellsAlong } from "../../../shared/math/geometry.js";
import { seededRandom } from "../../../shared/math/random.js";
import { oracleBlocked } from "../../support/line-oracle.js";
import { randomGrid } from "../../support/maps.js";
import { runs } from "../../support/runs.js";

const grids = fc.nat().map((seed) => randomGrid(seededRandom(seed), 12, 12, 0.08, { x: -6, y: -6 }));
const cells = fc.record({ x: fc.integer({ min: -7, max: 6 }), y: fc.integer({ min: -7, max: 6 }) });
// Most faults of a line test are on edges and corners, and a hair beside them.
const coordinates = fc
  .tuple(
    fc.integer({ min: -12, max: 12 }),
    fc.constantFrom(0, 0, 1e-14, -1e-14, 1e-9, -1e-9, 0.1, 1 / 3, 2.5),
  )
  .map(([halfCells, offset]) => halfCells * 4 + offset);
const points = fc.record({ x: coordinates, y: coordinates });

test("between positions it agrees with the oracle, both ways and on negative cells", () => {
  const verdicts = { true: 0, false: 0 };
  fc.assert(
    fc.property(grids, points, points, (grid, from, to) => {
      const expected = oracleBlocked(grid, from, to);
      verdicts[expected]++;
      expect([lineBlocked(grid, from, to), lineBlocked(grid, to, from)]).toEqual([expected, expected]);
    }),
    { numRuns: runs(6000) },
  );
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(runs(1000));
});

test("between cells it agrees with the oracle, both ways", () => {
  fc.assert(
    fc.property(grids, cells, cells, (grid, from, to) => {
      const expected = oracleBlocked(grid, cellCenter(from.x, from.y), cellCenter(to.x, to.y));
      expect([cellLineBlocked(grid, from, to), cellLineBlocked(grid, to, from)]).toEqual([
        expected,
        expected,
      ]);
    }),
    { numRuns: runs(3000) },
  );
});

test("it refuses the lines that sampling lets through", () => {
  expect(cellLineBlocked(Grid.fromRows([".#", "#."]), { x: 0, y: 0 }, { x: 1, y: 1 })).toBe(true);
  const grid = new Grid(6, 9);
  grid.setBlocked(2, 6, true);
  expect(cellLineBlocked(grid, { x: 0, y: 8 }, { x: 5, y: 0 })).toBe(true);
});

test.each([Number.NaN, Number.POSITIVE_INFINITY, 1e300, -1e300])(
  "a line to %d is blocked, and ends",
  (far) => {
    const grid = new Grid(4, 4);
    expect(lineBlocked(grid, { x: 4, y: 4 }, { x: far, y: 4 })).toBe(true);
    expect(lineBlocked(grid, { x: 4, y: 4 }, { x: 4, y: far })).toBe(true);
  },
);

test("a grid's version follows its content", () => {
  const grid = Grid.fromRows(["..#", "..."]);
  const before = grid.version;
  grid.setBlocked(0, 1, true);
  expect(grid.version).not.toBe(before);
  expect(grid.version).toBe(Grid.fromRows(["..#", "#.."]).version);
  grid.setBlocked(0, 1, false);
  expect(grid.version).toBe(before);
});

test("the cells along a segment join its ends, step by step, and each is touched by it", () => {
  fc.assert(
    fc.property(points, points, (from, to) => {
      const along = cellsAlong(from, to);
      expect([along[0], along.at(-1)]).toEqual([cellOf(from), cellOf(to)]);
      along.forEach((cell, index) => {
        const before = along[index - 1];
        if (before) expect(Math.max(Math.abs(cell.x - before.x), Math.abs(cell.y - before.y))).toBe(1);
        expect(oracleBlocked({ blocked: (x, y) => x === cell.x && y === cell.y }, from, to)).toBe(true);
      });
    }),
    { numRuns: runs(300) },
  );
});
