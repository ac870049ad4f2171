import { describe, expect, it } from "vitest";
import { Grid } from "../../../shared/map/grid.js";
import { Ground } from "../../../shared/map/ground.js";
import { pointBlocked } from "../../../shared/map/line.js";
import { Terrain } from "../../../shared/map/terrain.js";
import { cellCenter } from "../../../shared/math/geometry.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { freeNodesOf, nodePoint } from "../../../shared/pathfinding/lattice.js";
import { bitAt, packedGridOf } from "../../../shared/pathfinding/packed-grid.js";
import { planRoute } from "../../../shared/pathfinding/plan-route.js";
import { planWalk } from "../../../shared/pathfinding/plan-walk.js";
import { LEGEND, randomGround } from "../../support/ground.js";

const at = (x, y) => ({ x, y });
const SIDE = 4096;
const BOUND = { maxExpansions: 200 };
/** One pass over the map's rows is 528,384 words, and a flood reads each several times. */
const MAX_TOUCHES = 250_000;

/** Two halves parted by a wall, with a sealed room of 8 by 8 cells in the left one. */
function dividedGrid() {
  const grid = new Grid(SIDE, SIDE);
  for (let y = 0; y < SIDE; y++) grid.setBlocked(2048, y, true);
  for (let along = 100; along <= 109; along++) {
    for (const edge of [100, 109]) {
      grid.setBlocked(along, edge, true);
      grid.setBlocked(edge, along, true);
    }
  }
  return grid;
}

/** Gives a function that counts how often a call reads or writes the ground's packed words. */
function watchWords(ground) {
  let touches = 0;
  for (const packed of new Set([freeNodesOf(ground), packedGridOf(ground.grid)])) {
    packed.words = new Proxy(packed.words, {
      get: (words, index) => ++touches && words[index],
      set: (words, index, word) => ++touches > 0 && Reflect.set(words, index, word),
    });
  }
  return (call) => {
    touches = 0;
    return { ...call(), touches };
  };
}

describe("on the largest map, maxExpansions bounds all the work", () => {
  const terrain = new Terrain(
    SIDE,
    SIDE,
    Object.values(LEGEND),
    new Uint8Array(SIDE * SIDE).fill(1, 0, 9).fill(3, 9, 20),
  );
  const byRoute = (ground, from, to) => planRoute(ground.grid, from, to, BOUND);
  const byWalk = (ground, from, to) =>
    planWalk(ground, cellCenter(from.x, from.y), cellCenter(to.x, to.y), BOUND);

  it.each([
    ["planRoute", byRoute, undefined, 0],
    ["planWalk with a body", byWalk, undefined, 5],
    ["planWalk with terrain and a body", byWalk, terrain, 9],
  ])("of %s", (_, plan, withTerrain, radius) => {
    const ground = new Ground(dividedGrid(), withTerrain, { radius, terrainSpeeds: {} });
    const measure = watchWords(ground);
    for (const shut of [true, false]) {
      ground.grid.setBlocked(4000, 4090, shut);
      const plans = [
        [at(2000, 50), at(2100, 50)],
        [at(2100, 50), at(2000, 50)],
        [at(104, 104), at(4000, 4000)],
        [at(96, 104), at(113, 104)],
      ].map(([from, to]) => measure(() => plan(ground, from, to)));
      expect(plans.map(({ reason }) => reason)).toEqual(["SearchLimit", "SearchLimit", undefined, undefined]);
      expect(Math.max(...plans.map(({ touches }) => touches))).toBeLessThan(MAX_TOUCHES);
      expect(Math.max(...plans.map(({ expansions = 0 }) => expansions))).toBeLessThan(
        3 * BOUND.maxExpansions,
      );
    }
  });

  it("of the scan for the nearest free cell", () => {
    const grid = new Grid(SIDE, SIDE, new Uint8Array(SIDE * SIDE).fill(1, 3).fill(0, SIDE, SIDE + 3));
    const route = watchWords(new Ground(grid))(() => planRoute(grid, at(0, 0), at(4000, 4000), BOUND));
    expect(route.corners).toEqual([at(0, 0), at(2, 1)]);
    expect(route.touches).toBeLessThan(20_000);
  });

  it("of going round a portal", () => {
    const ground = new Ground(new Grid(SIDE, SIDE));
    const options = { ...BOUND, avoid: [{ x: 5, y: 0, width: 1, height: 2 }] };
    const walk = watchWords(ground)(() => planWalk(ground, cellCenter(3, 0), cellCenter(7, 0), options));
    expect(walk.corners.length).toBeGreaterThan(1);
    expect(walk.touches).toBeLessThan(MAX_TOUCHES);
  });
});

it("a lattice shows where the body fits, by row and by column, as cells change", () => {
  const random = seededRandom(1);
  for (let round = 0; round < 12; round++) {
    const ground = randomGround(random, pick([0, 5, 9, 13, 16], random), { maxSide: 75 });
    const { origin, width, height } = ground.grid;
    for (let changes = 0; changes < 3; changes++) {
      const nodes = freeNodesOf(ground);
      const wrong = Array.from({ length: width * height }, (_, index) =>
        at(index % width, Math.floor(index / width)),
      ).filter(({ x, y }) => {
        const fits = +!pointBlocked(ground, nodePoint(ground, at(x, y)));
        return (
          bitAt(nodes.words, nodes.rowBit(x, y)) !== fits ||
          bitAt(nodes.words, nodes.columnBit(x, y)) !== fits
        );
      });
      expect(wrong).toEqual([]);
      // Beside the borders of blocks, where a change reaches into the next one.
      const [x, y] = [width, height].map((side) => pick([0, 30, 31, 32, 33, 63, 64], random) % side);
      ground.grid.setBlocked(origin.x + x, origin.y + y, !ground.grid.blocked(origin.x + x, origin.y + y));
    }
  }
});

it("grounds with the same walls share a lattice, and a grid keeps only so many", () => {
  const kinds = Array.from({ length: 9 }, (_, index) => ({ name: `door ${index}`, speed: 0 }));
  const [grid, terrain] = [
    new Grid(9, 1),
    new Terrain(
      9,
      1,
      kinds,
      Uint8Array.from(kinds, (_, index) => index + 1),
    ),
  ];
  const nodesFor = (keys, radius = 0, speed = 1) => {
    const terrainSpeeds = Object.fromEntries(
      kinds.map(({ name }, index) => [name, ((keys >> index) & 1) * speed]),
    );
    return freeNodesOf(new Ground(grid, terrain, { radius, terrainSpeeds }));
  };
  const first = nodesFor(1);
  expect(nodesFor(1, 3, 2)).toBe(first);
  for (let keys = 2; keys < 300; keys++) nodesFor(keys);
  expect(nodesFor(1)).not.toBe(first);
});
