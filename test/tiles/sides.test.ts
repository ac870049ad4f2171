import { createRequire } from "node:module";
import { describe, expect, test } from "vitest";
import { cellCenter, distance, Grid, planRoute, Sides } from "../../shared/index.js";
import { nearestFreeCell } from "../../shared/map/free-cell.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { runs } from "../support/runs.js";
import { DOWN, tileMap, town, UP } from "./support.js";

// Its headless engine needs nothing of Phaser, so package.json puts a small package in that one's place.
const { GridEngineHeadless } = createRequire(import.meta.url)("grid-engine");

const SIDES = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };
const HILL = ["..S.......", "..........", "vvvvvvvv#.", "..........", ".........."];

/** A seeded map as grid-engine's tile properties, and as a grid with sides. */
function randomMap(random, size) {
  const properties = Array.from({ length: size }, () =>
    Array.from({ length: size }, () => {
      if (random() < 0.12) return { ge_collide: true };
      const closed = random() < 0.4 ? Object.keys(SIDES).filter(() => random() < 0.4) : [];
      return Object.fromEntries(closed.map((side) => [`ge_collide_${side}`, true]));
    }),
  );
  const maskOf = (tile) =>
    Object.keys(SIDES).reduce((mask, side, bit) => mask | (tile[`ge_collide_${side}`] ? 1 << bit : 0), 0);
  const grid = new Grid(
    size,
    size,
    Uint8Array.from(properties.flat(), (tile) => Number(!!tile.ge_collide)),
  );
  return { properties, grid, sides: new Sides(size, size, Uint8Array.from(properties.flat(), maskOf)) };
}

function gridEngineOn(properties) {
  const tiles = properties.map((row) =>
    row.map((tile) => ({ getProperty: (name) => tile[name], hasProperty: (name) => name in tile })),
  );
  const layer = {
    getName: () => "ground",
    getProperty() {},
    hasProperty: () => false,
    getData: () => tiles,
    isCharLayer: () => false,
  };
  const engine = new GridEngineHeadless(false);
  engine.create(
    {
      getWidth: () => tiles.length,
      getHeight: () => tiles.length,
      getOrientation: () => "orthogonal",
      getLayers: () => [layer],
      hasTileAt: (x, y) => tiles[y]?.[x] !== undefined,
      getTileAt: (x, y) => tiles[y]?.[x],
    },
    { characters: [] },
  );
  return engine;
}

function* stepsOf(corners) {
  for (const [index, to] of corners.slice(1).entries()) {
    const [dx, dy] = [Math.sign(to.x - corners[index].x), Math.sign(to.y - corners[index].y)];
    for (let { x, y } = corners[index]; x !== to.x || y !== to.y; x += dx, y += dy) yield { x, y, dx, dy };
  }
}

test("routes are as short as grid-engine's, and none goes the wrong way", () => {
  const tally = { reached: 0, apart: 0, lengthened: 0 };
  for (let seed = 1; seed <= runs(100); seed++) {
    const random = seededRandom(seed);
    const { properties, grid, sides } = randomMap(random, 20);
    const engine = gridEngineOn(properties);
    const free = properties.flatMap((row, y) =>
      row.flatMap((tile, x) => (tile.ge_collide ? [] : [{ x, y }])),
    );
    const mayStep = (x, y, dx, dy) => {
      const through = Object.keys(SIDES).find((side) => SIDES[side][0] === -dx && SIDES[side][1] === -dy);
      const tile = properties[y + dy]?.[x + dx];
      return tile !== undefined && !tile.ge_collide && !tile[`ge_collide_${through}`];
    };
    const mayGo = ({ x, y, dx, dy }) =>
      dx && dy
        ? mayStep(x, y, dx, 0) &&
          mayStep(x + dx, y, 0, dy) &&
          mayStep(x, y, 0, dy) &&
          mayStep(x, y + dy, dx, 0)
        : mayStep(x, y, dx, dy);
    for (let count = 0; count < 20; count++) {
      const [from, to] = [pick(free, random), pick(free, random)];
      const { path } = engine.findShortestPath(
        { position: from },
        { position: to },
        { shortestPathAlgorithm: "BFS" },
      );
      const [four, eight, any] = [4, 8, undefined].map((steps) =>
        planRoute(grid, from, to, { steps, sides }),
      );
      for (const { corners } of [four, eight, any])
        expect(distance(corners.at(-1), to) === 0).toBe(path.length > 0);
      for (const { corners } of [four, eight])
        expect([...stepsOf(corners)].filter((step) => !mayGo(step))).toEqual([]);
      for (const [index, corner] of any.corners.slice(1).entries()) {
        const start = any.corners[index];
        const cellAt = (share) =>
          [start.x + 0.5 + (corner.x - start.x) * share, start.y + 0.5 + (corner.y - start.y) * share].map(
            Math.floor,
          );
        for (let part = 0; part < 97; part++) {
          const [[x, y], [nextX, nextY]] = [cellAt(part / 97), cellAt((part + 1) / 97)];
          const [dx, dy] = [nextX - x, nextY - y];
          const eitherWay =
            (mayStep(x, y, dx, 0) && mayStep(nextX, y, 0, dy)) ||
            (mayStep(x, y, 0, dy) && mayStep(x, nextY, dx, 0));
          if ((dx || dy) && !(dx && dy ? eitherWay : mayStep(x, y, dx, dy)))
            expect.fail(`seed ${seed}: the wrong way from ${x}, ${y}`);
        }
      }
      tally[path.length > 0 ? "reached" : "apart"]++;
      if (path.length === 0) continue;
      expect(four.cost).toBe(path.length - 1);
      expect(eight.cost).toBeLessThanOrEqual(four.cost + 1e-9);
      expect(any.cost).toBeLessThanOrEqual(eight.cost + 1e-9);
      if (four.cost > planRoute(grid, from, to, { steps: 4 }).cost) tally.lengthened++;
    }
  }
  expect(Math.min(tally.apart * 10, tally.reached, tally.lengthened * 3)).toBeGreaterThan(runs(1000));
});

describe.each([4, 8, undefined])("with steps %s", (steps) => {
  test("a ledge is jumped down and walked round, and stops keys, dashes and pushes, with no correction", async () => {
    const { players, run, press } = await town(HILL, { steps });
    const [{ me, actor, heard, goTo }] = await players([2, 1]);
    actor.allowDash({ distance: 24, durationMs: 100, cooldownMs: 0 });
    await press(me, DOWN, 1500);
    await press(me, UP, 1500);
    me.dash(UP);
    await run(600);
    expect([actor.cell, actor.facing, heard]).toEqual([{ x: 2, y: 3 }, UP, []]);
    actor.push({ x: 0, y: -40 }, 100);
    await run(600);
    expect(actor.cell).toEqual({ x: 2, y: 3 });
    heard.length = 0;
    goTo(2, 0);
    await run(1000);
    expect(actor.cell.x).toBeGreaterThan(4);
    await run(5000);
    expect([actor.position, heard]).toEqual([cellCenter(2, 0), []]);
  });

  test.each([0, 3])(
    "a follower of radius %d goes round a ledge, and gives up where there is no way",
    async (radius) => {
      const gaveUp = [];
      const hooks = { onGiveUp: (_actor, _target, why) => gaveUp.push(why) };
      const { npc, run, room } = await town(HILL, { steps, hooks, radius });
      const [target, dog] = [npc(1, 0), npc(1, 4)];
      dog.follow(target, { range: 10 });
      await run(7000);
      expect([dog.inRange, gaveUp]).toEqual([true, []]);
      room.closeCells([{ x: 9, y: 2 }]);
      dog.teleport(cellCenter(1, 4));
      dog.follow(target, { range: 10 });
      await run(3000);
      expect([dog.cell.y >= 3, gaveUp]).toEqual([true, ["unreachable"]]);
    },
  );
});

test("a follower with steps finds a long way round", async () => {
  const rows = Array.from(
    { length: 150 },
    (_, y) => `${y === 0 ? "S" : "."}${".".repeat(74)}${y < 140 ? "#" : "."}${".".repeat(74)}`,
  );
  const { npc, world } = await town(rows, { steps: 4, speed: 80 });
  const [target, dog] = [npc(80, 2), npc(70, 2)];
  dog.follow(target);
  await world.stepUntil(() => dog.inRange, 800);
});

test("a line that rounding could carry over a closed side is stopped", () => {
  const sides = Sides.fromRows(["vvv.", "...."], { v: { enterFrom: ["up", "left", "right"] } });
  expect(sides.stop({ x: 4, y: 8 }, { x: 28, y: 8 })).toBe(false);
  expect(sides.stop({ x: 26, y: 9 }, { x: 28, y: 7 })).toBe(false);
  expect(sides.stop({ x: 4, y: 8 + 1e-14 }, { x: 28, y: 8 - 1e-15 })).toBe(true);
  expect(() => Sides.fromRows(["v"], { v: { enterFrom: ["top"] } })).toThrow(
    '"v" in the legend: there is no side "top"; they are up, down, left, right',
  );
});

test.each([
  [4, 0],
  [undefined, 0],
  [undefined, 3],
])(
  "with steps %s and radius %i, a door that closes on someone lifts them up no ledge",
  async (steps, radius) => {
    const { room, npc } = await town(["S..", "vvv", "#.#", "#.#"], { steps, radius });
    const walker = npc(1, 2);
    room.closeCells([{ x: 1, y: 2 }]);
    expect(walker.cell).toEqual({ x: 1, y: 3 });
    expect(() => walker.teleport({ x: null, y: 4 })).toThrow("can stand at (null, 4)");
  },
);

test("the search for a free cell ends where ledges lead it in circles", () => {
  const { sides } = tileMap(["S>.", "^#v", ".<."]);
  const canCross = ({ x, y }) => Math.max(Math.abs(x - 1), Math.abs(y - 1)) === 1;
  expect(nearestFreeCell({ blocked: () => true, sides }, cellCenter(0, 0), canCross)).toBeUndefined();
});
