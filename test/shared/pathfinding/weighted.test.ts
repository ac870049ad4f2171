import { describe, expect, it } from "vitest";
import { Grid } from "../../../shared/map/grid.js";
import { cellLineBlocked, pointBlocked } from "../../../shared/map/line.js";
import { Terrain } from "../../../shared/map/terrain.js";
import { distance } from "../../../shared/math/geometry.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { findPath } from "../../../shared/pathfinding/find-path.js";
import { freeNodesOf, nearestNode, nodePoint } from "../../../shared/pathfinding/lattice.js";
import { planRoute } from "../../../shared/pathfinding/plan-route.js";
import { planWalk } from "../../../shared/pathfinding/plan-walk.js";
import { cheapestPath } from "../../../shared/pathfinding/search.js";
import { routeCost } from "../../../shared/pathfinding/walk-search.js";
import {
  groundOf,
  LEGEND,
  randomGround,
  randomPoint,
  randomStandingPoint,
  randomTerrain,
} from "../../support/ground.js";
import { randomGrid } from "../../support/maps.js";

const at = (x, y) => ({ x, y });
const keyOf = ({ x, y }) => `${x},${y}`;
const STEPS = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => at(x, y))).filter(({ x, y }) => x || y);

/** The oracle: plain Dijkstra in eight directions with no corner cut, giving the cost of every reachable cell. */
function dijkstra(from, isFree, stepCost) {
  const settled = new Map();
  for (const open = [{ ...from, cost: 0 }]; open.length > 0; ) {
    const cell = open.sort((a, b) => b.cost - a.cost).pop();
    if (settled.has(keyOf(cell))) continue;
    settled.set(keyOf(cell), cell.cost);
    for (const step of STEPS) {
      const next = at(cell.x + step.x, cell.y + step.y);
      if (!settled.has(keyOf(next)) && [next, at(cell.x, next.y), at(next.x, cell.y)].every(isFree)) {
        open.push({ ...next, cost: cell.cost + stepCost(cell, next) });
      }
    }
  }
  return settled;
}

describe("with terrain", () => {
  it("findPath costs what Dijkstra's path does, and planRoute no more", () => {
    const random = seededRandom(1);
    let paths = 0;
    for (let round = 0; round < 60; round++) {
      const side = () => 1 + Math.floor(random() * 40);
      const grid = randomGrid(
        random,
        side(),
        side(),
        pick([0, 0.1, 0.3], random),
        pick([undefined, at(-9, 70)], random),
      );
      const terrain = randomTerrain(random, grid);
      const terrainSpeeds = pick(
        [{}, { water: 1 }, { road: 0.9 }, { swamp: 1, road: 1 }, { swamp: 0.01, water: 20 }],
        random,
      );
      const speeds = { swamp: 0.4, road: 1.5, water: 0, ...terrainSpeeds };
      const speedAt = ({ x, y }) => speeds[terrain.nameAt(x, y)] ?? 1;
      const isFree = (cell) => !grid.blocked(cell.x, cell.y) && speedAt(cell) > 0;
      const stepCost = (a, b) => (distance(a, b) * (1 / speedAt(a) + 1 / speedAt(b))) / 2;
      const anyCell = () =>
        at(
          grid.origin.x + Math.floor(random() * grid.width),
          grid.origin.y + Math.floor(random() * grid.height),
        );
      const from = anyCell();
      const costs = isFree(from) ? dijkstra(from, isFree, stepCost) : new Map();

      for (const to of Array.from({ length: 25 }, anyCell)) {
        const path = findPath(grid, from, to, { terrain, terrainSpeeds });
        const least = costs.get(keyOf(to));
        if (least === undefined) {
          expect(path).toEqual({ ok: false, reason: "NoPath" });
          continue;
        }
        paths++;
        const steps = path.cells.slice(1).map((cell, index) => [path.cells[index], cell]);
        expect([path.cells[0], path.cells.at(-1)]).toEqual([from, to]);
        expect(
          steps.every(([a, b]) => distance(a, b) < 2 && [b, at(a.x, b.y), at(b.x, a.y)].every(isFree)),
        ).toBe(true);
        expect(path.cost).toBeCloseTo(least, 6);
        expect(steps.reduce((sum, step) => sum + stepCost(...step), 0)).toBeCloseTo(least, 6);
        expect(steps.reduce((sum, step) => sum + distance(...step), 0)).toBeCloseTo(path.length, 9);

        const { corners, cost } = planRoute(grid, from, to, { terrain, terrainSpeeds });
        const walls = { blocked: (x, y) => !isFree(at(x, y)) };
        expect([corners[0], corners.at(-1)]).toEqual([from, to]);
        expect(corners.slice(1).some((cell, index) => cellLineBlocked(walls, corners[index], cell))).toBe(
          false,
        );
        expect(cost).toBeLessThan(least + 1e-6);
      }
    }
    expect(paths).toBeGreaterThan(700);
  });

  it("a body's path costs what Dijkstra's does, and its walk no more", () => {
    const random = seededRandom(2);
    let paths = 0;
    for (let round = 0; round < 60; round++) {
      const ground = randomGround(random, pick([3, 5, 9, 12], random), { withTerrain: true, maxSide: 25 });
      const standing = randomStandingPoint(random, ground);
      if (!standing) continue;
      const pointOf = (node) => nodePoint(ground, node);
      const from = nearestNode(ground, standing);
      const costs = dijkstra(
        from,
        (node) => !pointBlocked(ground, pointOf(node)),
        (a, b) => ground.cost(pointOf(a), pointOf(b)),
      );
      for (const to of Array.from({ length: 20 }, () => nearestNode(ground, randomPoint(random, ground)))) {
        const least = costs.get(keyOf(to));
        if (least === undefined) continue;
        paths++;
        const { cells } = cheapestPath(ground, freeNodesOf(ground), from, to, Infinity);
        expect(routeCost(ground, pointOf(from), cells.map(pointOf))).toBeCloseTo(least, 6);
        const { corners } = planWalk(ground, pointOf(from), pointOf(to), { exact: true });
        expect(routeCost(ground, pointOf(from), corners)).toBeLessThan(least + 1e-6);
      }
    }
    expect(paths).toBeGreaterThan(300);
  });

  it("planRoute stops at the shore, and gives the cost in cells", () => {
    const { grid, terrain } = groundOf([".~=ww"]);
    for (const target of [4, Number.MAX_VALUE]) {
      const route = planRoute(grid, at(0, 0), at(target, 0), { terrain });
      expect(route).toEqual({
        ok: true,
        corners: [at(0, 0), at(2, 0)],
        cost: expect.closeTo(0.5 + 2.5 + 1 / 3),
      });
    }
    expect(planRoute(grid, at(2, 0), at(4, 0), { terrain })).toEqual({
      ok: true,
      corners: [at(2, 0)],
      cost: 0,
    });
    expect(planRoute(grid, at(3, 0), at(0, 0), { terrain }).reason).toBe("NoPath");
  });

  it.each([0, -1, Number.NaN, 3])("a bound of %d stops the search", (maxExpansions) => {
    const { grid, terrain } = groundOf(Array(30).fill("..~~~".repeat(6)));
    expect(findPath(grid, at(0, 0), at(29, 29), { terrain, maxExpansions }).reason).toBe("SearchLimit");
    expect(findPath(grid, at(0, 0), at(29, 0), { terrain }).cost).toBeCloseTo(54.75 + 0.5);
  });

  it("open ground is crossed without searching all its equal paths", () => {
    const cells = new Uint8Array(1000 * 1000).fill(1, 0, 1);
    const terrain = new Terrain(1000, 1000, [LEGEND["~"]], cells);
    expect(findPath(new Grid(1000, 1000), at(5, 5), at(990, 500), { terrain, maxExpansions: 1000 }).ok).toBe(
      true,
    );
  });

  it("bad options are named", () => {
    const { grid, terrain } = groundOf(["~~"]);
    const search = (on, options) => () => findPath(on, at(0, 0), at(1, 0), options);
    expect(search(grid, { terrain, terrainSpeeds: { swamp: -1 } })).toThrow(/"swamp".*got -1/);
    expect(search(new Grid(3, 1), { terrain })).toThrow(/terrain has 2x1 cells.*grid has 3x1/);
  });
});

it("without terrain, results have no cost", () => {
  expect(Object.keys(findPath(new Grid(2, 1), at(0, 0), at(1, 0), {}))).toEqual(["ok", "cells", "length"]);
  expect(Object.keys(planRoute(new Grid(2, 1), at(0, 0), at(1, 0), {}))).toEqual(["ok", "corners"]);
});
