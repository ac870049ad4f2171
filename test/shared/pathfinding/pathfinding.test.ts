import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Grid } from "../../../shared/map/grid.js";
import { cellLineBlocked } from "../../../shared/map/line.js";
import { distance } from "../../../shared/math/geometry.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { findPath } from "../../../shared/pathfinding/find-path.js";
import { planRoute } from "../../../shared/pathfinding/plan-route.js";
import { smoothPath } from "../../../shared/pathfinding/smooth.js";
import { runs } from "../../support/runs.js";

const NO_PATH = { ok: false, reason: "NoPath" };
const SEARCH_LIMIT = { ok: false, reason: "SearchLimit" };
const at = (x, y) => ({ x, y });
const keyOf = ({ x, y }) => `${x},${y}`;
const lengthOf = (cells) => cells.slice(1).reduce((sum, cell, i) => sum + distance(cells[i], cell), 0);

function canStep(grid, a, b) {
  const adjacent = Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y)) === 1;
  return adjacent && !grid.blocked(b.x, b.y) && !grid.blocked(a.x, b.y) && !grid.blocked(b.x, a.y);
}

/** The oracle: plain Dijkstra, giving every reachable cell with its distance. */
function dijkstra(grid, from) {
  const settled = new Map();
  const open = [{ ...from, length: 0 }];
  while (open.length > 0) {
    const cell = open.pop();
    if (settled.has(keyOf(cell))) continue;
    settled.set(keyOf(cell), cell);
    for (let i = 0; i < 9; i++) {
      const next = at(cell.x + (i % 3) - 1, cell.y + Math.floor(i / 3) - 1);
      if (!canStep(grid, cell, next) || settled.has(keyOf(next))) continue;
      const length = cell.length + distance(cell, next);
      const place = open.findLastIndex((other) => other.length >= length) + 1;
      open.splice(place, 0, { x: next.x, y: next.y, length });
    }
  }
  return settled;
}

const TERRAINS = {
  noise: (random, density) => () => random() < density,
  corridors: (random, density) => (x, y) => (x % 2 && y % 2) || ((x + y) % 2 && random() < density + 0.1),
  rooms: (random, density) => (x, y) => (x % 11 === 5 || y % 7 === 3) && random() < 0.6 + density,
};

const side = fc.oneof(fc.constantFrom(1, 2, 31, 32, 33, 63, 64, 65, 97), fc.integer({ min: 3, max: 40 }));
const worlds = fc.record({
  width: side,
  height: side,
  origin: fc.record({ x: fc.integer({ min: -70, max: 70 }), y: fc.integer({ min: -70, max: 70 }) }),
  terrain: fc.constantFrom(...Object.keys(TERRAINS)),
  density: fc.constantFrom(0, 0.005, 0.03, 0.1, 0.2, 0.3, 0.4),
  seed: fc.integer(),
});

function forRandomWorlds(numRuns, check) {
  const property = fc.property(worlds, ({ width, height, origin, terrain, density, seed }) => {
    const random = seededRandom(seed);
    const isWall = TERRAINS[terrain](random, density);
    const cells = new Uint8Array(width * height).map((_, i) => +isWall(i % width, Math.floor(i / width)));
    const grid = new Grid(width, height, cells, origin);
    const anyCell = (margin = 0) =>
      at(
        origin.x - margin + Math.floor(random() * (width + 2 * margin)),
        origin.y - margin + Math.floor(random() * (height + 2 * margin)),
      );
    const from = anyCell();
    grid.setBlocked(from.x, from.y, false);
    check({ grid, from, anyCell, random });
  });
  fc.assert(property, { seed: 1, numRuns: runs(numRuns, 1 / 2), endOnFailure: true });
}

function expectShortest(grid, from, to, reachable) {
  const path = findPath(grid, from, to);
  if (!reachable.has(keyOf(to))) return expect(path).toEqual(NO_PATH);
  expect(path.length).toBeCloseTo(reachable.get(keyOf(to)).length, 8);
  expect(lengthOf(path.cells)).toBeCloseTo(path.length, 8);
  expect([path.cells[0], path.cells.at(-1)]).toEqual([from, to]);
  expect(path.cells.slice(1).every((cell, i) => canStep(grid, path.cells[i], cell))).toBe(true);
}

function expectClear(grid, corners) {
  expect(corners.slice(1).filter((corner, i) => cellLineBlocked(grid, corners[i], corner))).toEqual([]);
}

function expectNearest(grid, from, to, reachable) {
  const { corners } = planRoute(grid, from, to);
  const end = corners.at(-1);
  expect(corners[0]).toEqual(from);
  expect(distance(end, to)).toBe(Math.min(...[...reachable.values()].map((cell) => distance(cell, to))));
  expect(lengthOf(corners)).toBeLessThan(reachable.get(keyOf(end)).length + 1e-8);
  expect(new Set(corners.map(keyOf)).size).toBe(corners.length);
  expectClear(grid, corners);
}

/** One corridor that winds through every other row. */
function serpentine(width, height) {
  const grid = new Grid(width, height);
  for (let y = 1; y < height; y += 2) {
    for (let x = 0; x < width; x++) grid.setBlocked(x, y, x !== (y % 4 === 1 ? width - 1 : 0));
  }
  return grid;
}

/** Evenly spaced pillars, which make a jump point of nearly every free cell. */
function pillars(size) {
  const cells = new Uint8Array(size * size).map((_, i) => (i % size) & Math.floor(i / size) & 1);
  return new Grid(size, size, cells);
}

describe("findPath", () => {
  it("agrees with Dijkstra", () => {
    forRandomWorlds(300, ({ grid, from, anyCell }) => {
      const reachable = dijkstra(grid, from);
      for (let i = 0; i < 20; i++) expectShortest(grid, from, anyCell(1), reachable);
    });
  });

  it("cuts no corner", () => {
    expect(findPath(Grid.fromRows([".#", "#."]), at(0, 0), at(1, 1))).toEqual(NO_PATH);
    expect(findPath(Grid.fromRows([".#", ".."]), at(0, 0), at(1, 1)).length).toBe(2);
  });

  it("gives one cell when already there", () => {
    expect(findPath(new Grid(1, 1), at(0, 0), at(0, 0))).toEqual({ ok: true, cells: [at(0, 0)], length: 0 });
  });

  it("leaves a closed loop of corridor", () => {
    const grid = Grid.fromRows(["...#.", ".#.#.", "...#."]);
    expect(findPath(grid, at(1, 0), at(4, 1))).toEqual(NO_PATH);
  });

  it("reads cells from an unaligned view, with any non-zero byte as a wall", () => {
    for (const wall of [1, 2, 128, 255]) {
      const grid = new Grid(40, 2, new Uint8Array(83).subarray(3));
      grid.cells[13] = wall;
      expect(findPath(grid, at(0, 0), at(39, 0)).length).toBeCloseTo(37 + 2 * Math.SQRT2);
    }
  });

  it("gives the same path or SearchLimit under any bound", () => {
    const outcomes = new Set();
    forRandomWorlds(100, ({ grid, from, anyCell, random }) => {
      const to = anyCell();
      const bounded = findPath(grid, from, to, { maxExpansions: pick([1, 5, 30, 200], random) });
      expect([SEARCH_LIMIT, findPath(grid, from, to)]).toContainEqual(bounded);
      outcomes.add(bounded.reason);
    });
    expect(outcomes).toEqual(new Set([undefined, "NoPath", "SearchLimit"]));
  });

  it.each([0, -1, Number.NaN, 100])("stops in a long corridor at a bound of %d", (maxExpansions) => {
    expect(findPath(serpentine(5, 401), at(0, 0), at(0, 400), { maxExpansions })).toEqual(SEARCH_LIMIT);
  });

  it("is bounded by default, and searches further when asked", () => {
    const grid = pillars(1601);
    grid.setBlocked(1599, 1600, true);
    grid.setBlocked(1600, 1599, true);
    expect(findPath(grid, at(0, 0), at(1600, 1600))).toEqual(SEARCH_LIMIT);
    expect(findPath(grid, at(0, 0), at(1600, 1600), { maxExpansions: Infinity })).toEqual(NO_PATH);
    expect(findPath(grid, at(0, 0), at(98, 100)).length).toBe(198);
  });

  it("crosses the largest map, through a door that opens and shuts", () => {
    const grid = new Grid(4096, 4096, undefined, at(-2048, -2048));
    for (let y = -2048; y < 2048; y++) grid.setBlocked(0, y, true);
    const [from, to] = [at(-2048, 2047), at(2047, 2047)];
    for (const shut of [true, false, true]) {
      grid.setBlocked(0, 2000, shut);
      expect(findPath(grid, from, to).ok).toBe(!shut);
      expect(planRoute(grid, from, to).corners.at(-1)).toEqual(shut ? at(-1, 2047) : to);
    }
  });
});

describe("smoothPath", () => {
  it("keeps the ends, touches no wall and never lengthens", () => {
    forRandomWorlds(150, ({ grid, from, random }) => {
      const reachable = [...dijkstra(grid, from).values()];
      for (let i = 0; i < 5; i++) {
        const { cells, length } = findPath(grid, from, pick(reachable, random));
        const corners = smoothPath(grid, cells);
        expect([corners[0], corners.at(-1)]).toEqual([cells[0], cells.at(-1)]);
        expect(lengthOf(corners)).toBeLessThan(length + 1e-8);
        expectClear(grid, corners);
        expect(corners.slice(2).every((corner, j) => cellLineBlocked(grid, corners[j], corner))).toBe(true);
      }
    });
  });

  it("leaves paths of no or one cell alone", () => {
    expect(smoothPath(new Grid(1, 1), [])).toEqual([]);
    expect(smoothPath(new Grid(1, 1), [at(0, 0)])).toEqual([at(0, 0)]);
  });

  it("reads few cells for each cell of a long path", () => {
    const grid = serpentine(3000, 5);
    const { cells } = findPath(grid, at(0, 0), at(2999, 4));
    let reads = 0;
    const counting = { blocked: (x, y) => ++reads > 0 && grid.blocked(x, y) };
    expect(smoothPath(counting, cells)).toHaveLength(6);
    expect(reads).toBeLessThan(cells.length * 20);
  });
});

describe("planRoute", () => {
  it("goes to the nearest reachable cell, from any region", () => {
    forRandomWorlds(120, ({ grid, anyCell }) => {
      for (const from of [anyCell(), anyCell()].filter(({ x, y }) => !grid.blocked(x, y))) {
        const reachable = dijkstra(grid, from);
        for (const margin of [0, 0, 0, 0, 3, 500]) expectNearest(grid, from, anyCell(margin), reachable);
      }
    });
  });

  it("needs no search for a clear line, even one towards a wall", () => {
    const grid = Grid.fromRows(["....#", "....#"]);
    const noSearch = { maxExpansions: 0 };
    expect(planRoute(grid, at(0, 0), at(3, 1), noSearch).corners).toEqual([at(0, 0), at(3, 1)]);
    expect(planRoute(grid, at(0, 0), at(4, 1), noSearch).corners).toEqual([at(0, 0), at(3, 1)]);
    expect(planRoute(grid, at(3, 1), at(4, 1), noSearch).corners).toEqual([at(3, 1)]);
  });

  it("stays on the walker's side of a thin wall", () => {
    const grid = Grid.fromRows([".....", "####.", "....."]);
    expect(planRoute(grid, at(0, 0), at(1, 1)).corners.at(-1)).toEqual(at(1, 0));
    expect(planRoute(grid, at(0, 2), at(1, 1)).corners.at(-1)).toEqual(at(1, 2));
  });

  it.each([1e6, 1e18, Number.MAX_VALUE])("heads for a target %d cells away", (far) => {
    const grid = Grid.fromRows([".....#", ".....#", ".....#", ".....#"], at(-2, -2));
    expect(planRoute(grid, at(0, 0), at(far, -1)).corners.at(-1)).toEqual(at(2, -1));
    expect(planRoute(grid, at(0, 0), at(-far, far)).corners.at(-1)).toEqual(at(-2, 1));
  });

  it("finishes a route too long for its first short search, unless bounded", () => {
    const grid = serpentine(3, 8001);
    expect(planRoute(grid, at(0, 0), at(0, 8000)).corners.at(-1)).toEqual(at(0, 8000));
    expect(planRoute(grid, at(0, 0), at(0, 8000), { maxExpansions: 100 })).toEqual(SEARCH_LIMIT);
  });
});

describe("findPath and planRoute", () => {
  it("follow changed cells", () => {
    forRandomWorlds(60, ({ grid, from, anyCell, random }) => {
      for (let round = 0; round < 4; round++) {
        const to = anyCell();
        const reachable = dijkstra(grid, from);
        expectShortest(grid, from, to, reachable);
        expectNearest(grid, from, to, reachable);
        expectNearest(grid, from, anyCell(), reachable);
        const onPath = findPath(grid, from, to).cells ?? [to];
        const changes = Array.from({ length: pick([0, 1, 40], random) }, () => anyCell());
        for (const { x, y } of [pick(onPath, random), ...changes]) grid.setBlocked(x, y, !grid.blocked(x, y));
        grid.setBlocked(from.x, from.y, false);
        expectShortest(grid, from, to, dijkstra(grid, from));
      }
    });
  });

  it.each([0.5, Number.NaN, Infinity, -Infinity])("refuse a coordinate of %d", (bad) => {
    const grid = new Grid(3, 3);
    for (const plan of [findPath, planRoute]) {
      for (const cell of [at(bad, 1), at(1, bad)]) {
        expect(plan(grid, cell, at(0, 0))).toEqual(NO_PATH);
        expect(plan(grid, at(0, 0), cell)).toEqual(NO_PATH);
      }
    }
  });

  it("refuse to start in a wall or outside the map", () => {
    for (const plan of [findPath, planRoute]) {
      expect(plan(Grid.fromRows(["#."]), at(0, 0), at(1, 0))).toEqual(NO_PATH);
      expect(plan(Grid.fromRows(["#."]), at(2, 0), at(1, 0))).toEqual(NO_PATH);
    }
  });
});
