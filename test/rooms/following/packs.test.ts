import { describe, expect, test } from "vitest";
import { WORK_PER_TICK } from "../../../rooms/following/budget.js";
import { Grid } from "../../../shared/map/grid.js";
import { Ground } from "../../../shared/map/ground.js";
import { lineBlocked, pointBlocked } from "../../../shared/map/line.js";
import { cellCenter } from "../../../shared/math/geometry.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { planWalk } from "../../../shared/pathfinding/plan-walk.js";
import { mapOf, openMap, randomGrid } from "../../support/maps.js";
import { apart, arena, overlaps, walled } from "./support.js";

const field = () => arena(openMap("field", 80, 60));

function widestGapDegrees(followers, { position }) {
  const angles = followers
    .map((one) => (Math.atan2(one.position.y - position.y, one.position.x - position.x) * 180) / Math.PI)
    .sort((a, b) => a - b);
  return Math.max(...angles.map((angle, index) => (angles[index + 1] ?? angles[0] + 360) - angle));
}

describe("a pack", () => {
  test.each([
    [4, 12],
    [8, 16],
    [8, 24],
  ])("of %i from one side surrounds its target within %i", (size, range) => {
    const { npc, pack, settle } = field();
    const deer = npc(40, 30);
    const wolves = pack(size, [5, 30], deer, { range });
    settle();
    for (const wolf of wolves) expect(apart(wolf, deer)).toBeLessThanOrEqual(range);
    expect(widestGapDegrees(wolves, deer)).toBeLessThan(150);
    expect(overlaps([deer, ...wolves])).toEqual([]);
  });

  test("of 200 comes through a doorway and spreads out again, all round the target", () => {
    const { npc, pack, settle } = arena(mapOf("house", walled(70, 40, 20, [20])));
    const deer = npc(45, 15);
    const wolves = pack(200, [5, 5], deer, { range: 12 });
    settle();
    expect(overlaps([deer, ...wolves])).toEqual([]);
    expect(Math.max(...wolves.map((wolf) => apart(wolf, deer)))).toBeLessThan(110);
    const waiting = wolves.filter((wolf) => apart(wolf, deer) > 24);
    expect(widestGapDegrees(waiting, deer)).toBeLessThan(45);
  });

  test.each([24, 32])(
    "of 10 keeps apart, and near, behind a target that winds about at speed %i",
    (speed) => {
      const { npc, pack, step, settle } = arena(mapOf("house", walled(70, 40, 35, [5, 6, 7, 30, 31, 32])));
      const deer = npc(20, 20, { speed });
      const wolves = pack(10, [15, 20], deer, { range: 12 });
      settle();
      const [close, distances] = [[], []];
      for (const [x, y] of [
        [60, 10],
        [50, 35],
        [5, 35],
        [30, 2],
        [10, 10],
      ]) {
        deer.walkTo(cellCenter(x, y));
        while (deer.moving) {
          step(3);
          close.push(
            ...wolves.map((wolf) => wolves.some((other) => other !== wolf && apart(wolf, other) < 3)),
          );
          distances.push(...wolves.map((wolf) => apart(wolf, deer)));
        }
      }
      expect(close.filter(Boolean).length / close.length).toBeLessThan(0.05);
      expect(distances.sort((a, b) => a - b)[distances.length >> 1]).toBeLessThan(16);
    },
  );

  test("those who wait move in as places come free", () => {
    const { npc, pack, settle, zone, newsOf } = field();
    const deer = npc(40, 30);
    let wolves = pack(30, [35, 30], deer, { range: 12 });
    while (wolves.length > 0) {
      settle();
      const inRange = wolves.filter((wolf) => apart(wolf, deer) <= 12);
      expect(inRange.length).toBeGreaterThanOrEqual(Math.min(wolves.length, 6));
      expect(overlaps(wolves)).toEqual([]);
      for (const wolf of inRange) {
        expect(newsOf(wolf)).toContain("reach");
        zone.remove(wolf);
      }
      wolves = wolves.filter(({ present }) => present);
    }
  });

  test("without bodies, all come within range, and not on one point", () => {
    const { npc, pack, settle } = field();
    const deer = npc(40, 30);
    const wisps = pack(200, [5, 30], deer, { range: 12 }, { radius: 0 });
    settle();
    for (const wisp of wisps) expect(apart(wisp, deer)).toBeLessThanOrEqual(12);
    expect(widestGapDegrees(wisps, deer)).toBeLessThan(45);
  });

  test("makes way for an NPC that the game sends there, and gives up without lying in a heap", () => {
    const { npc, pack, step, settle, zone, newsOf } = field();
    const [cart, deer] = [npc(30, 20, { radius: 8 }), npc(40, 30)];
    const wolves = pack(30, [5, 30], deer);
    settle();
    cart.walkTo(cellCenter(42, 30));
    settle();
    expect(overlaps([cart, deer, ...wolves])).toEqual([]);
    const late = pack(30, [5, 5], deer);
    step(2);
    zone.remove(deer);
    settle();
    expect(overlaps([cart, ...wolves, ...late])).toEqual([]);
    expect(late.map(newsOf)).toEqual(Array(30).fill(["gone"]));
  });

  test.each([1, 2, 3, 4, 5, 6, 7, 8])(
    "on random ground with doors, each follower ends as it should (seed %i)",
    (seed) => {
      const random = seededRandom(seed);
      const grid = randomGrid(random, 70, 70, 0.05 + seed * 0.04, { x: -9, y: -20 });
      const { npc, step, settle, zone } = arena({ ...openMap("random", 1, 1), grid, spawns: [] });
      const live = zone.simulation.grid;
      const anyCell = () => ({ x: Math.floor(random() * 70) - 9, y: Math.floor(random() * 70) - 20 });
      const spawn = (radius) => {
        const ground = new Ground(live, undefined, { radius, terrainSpeeds: {} });
        for (;;) {
          const { x, y } = anyCell();
          if (!pointBlocked(ground, cellCenter(x, y)))
            return npc(x, y, { radius, speed: 24 + random() * 40 });
        }
      };
      const targets = [0, 0, 0].map(spawn);
      const followers = Array.from({ length: 40 }, () => spawn(pick([0, 2, 3, 3, 5], random)));
      for (let turn = 0; turn < 30; turn++) {
        const { x, y } = anyCell();
        pick(targets, random).walkTo(cellCenter(x, y));
        zone.setCells([anyCell(), anyCell(), anyCell()], random() < 0.5);
        pick(followers, random).push({ x: 20 * random(), y: 10 }, 200);
        step(1 + Math.floor(random() * 12));
        for (const [index, one] of followers.entries()) one.follow(targets[index % 3], { range: 20 });
      }
      settle();
      for (const [index, one] of followers.entries()) one.follow(targets[index % 3], { range: 20 });
      settle();
      for (const [index, one] of followers.entries()) {
        const target = targets[index % 3];
        const walk = planWalk(one.body.ground, one.position, target.position, { exact: true });
        if (walk.reached) expect(one.following, one.id).toBe(target);
        if (!one.following || one.radius > 0) continue;
        expect(apart(one, target), one.id).toBeLessThanOrEqual(20);
        expect(lineBlocked(live, one.position, target.position), one.id).toBe(false);
      }
      expect(overlaps(followers.filter(({ following, radius }) => following && radius > 0))).toEqual([]);
    },
  );
});

describe("the budget", () => {
  /** Calls back with each tick's work. */
  function watchWork({ zone }, listen) {
    const followers = zone.startFollowers();
    const plan = followers.plan.bind(followers);
    followers.plan = () => {
      plan();
      listen(zone.planningBudget.spent);
    };
  }

  test("a huge pack stays within it, and holds up neither a small one nor its own last member", () => {
    const world = arena(openMap("plain", 200, 200));
    const work = [];
    watchWork(world, (spent) => work.push(spent));
    const horde = world.pack(3000, [10, 10], world.npc(100, 100));
    const [pet] = world.pack(1, [190, 190], world.npc(180, 190));
    world.step(2);
    expect(pet.moving).toBe(true);
    expect(horde.some(({ moving }) => !moving)).toBe(true);
    world.step(80);
    expect(horde.filter(({ cell }) => cell.x === 10 && cell.y === 10)).toHaveLength(0);
    expect(Math.max(...work)).toBeLessThan(1.1 * WORK_PER_TICK);
  });

  test("grows with the players who are followed, and not with NPCs or with players who no longer are", () => {
    const world = arena(openMap("plain", 400, 200));
    const work = [];
    watchWork(world, (spent) => work.push(spent));
    const spots = Array.from({ length: 3000 }, (_, index) => [8 * (index % 50), 3 * Math.floor(index / 50)]);
    const pets = spots.map(([x, y]) => world.npc(x + 5, y + 1));
    const workOfFirstTick = (isPlayer) => {
      for (const [index, [x, y]] of spots.entries())
        pets[index].follow(world.npc(x + 1, y + 1, { isPlayer }));
      world.zone.planningBudget.spend(WORK_PER_TICK);
      for (let count = 0; count < 100; count++) world.zone.planningBudget.warmUp();
      world.zone.planningBudget.spent = 0;
      world.zone.planRoutes();
      return work.at(-1) / WORK_PER_TICK;
    };
    expect([false, true, false].map(workOfFirstTick)).toEqual(
      [1, 2, 1].map((times) => expect.closeTo(times, 1)),
    );
  });

  test("what walkTo spends is taken from it, but never all of it", () => {
    const routedInATick = (walks) => {
      const { npc, pack, step, zone } = field();
      // The budget grows to its full size only with use.
      zone.planningBudget.spend(WORK_PER_TICK);
      for (let count = 0; count < 100; count++) zone.planningBudget.warmUp();
      step();
      const guard = npc(1, 1);
      const wolves = Array.from({ length: 300 }, () =>
        pack(4, [10, 10], npc(60, 50, { radius: 0 }), {}, { radius: 0 }),
      ).flat();
      for (let count = 0; count < walks; count++) guard.walkTo(cellCenter(70, 2));
      step();
      return wolves.filter(({ moving }) => moving).length;
    };
    expect(routedInATick(2000)).toBeGreaterThan(10);
    expect(routedInATick(2000)).toBeLessThan(routedInATick(0) / 4);
  });

  test("a way too long for one tick's search is walked in pieces, though a door toggles on every tick", () => {
    // Lanes of rubble that join at alternate ends.
    const grid = randomGrid(seededRandom(1), 400, 400, 0.15);
    for (let y = 50; y < 400; y += 50)
      for (let x = 0; x < 400; x++) grid.cells[y * 400 + x] = Number(y % 100 === 0 ? x > 9 : x < 390);
    for (const at of [5, 394])
      for (let y = at - 2; y <= at + 2; y++) grid.cells.fill(0, y * 400 + 3, y * 400 + 8);
    const world = arena({ ...openMap("lanes", 1, 1), grid });
    let mostWork = 0;
    watchWork(world, (spent) => {
      mostWork = Math.max(mostWork, spent);
    });
    const wolves = world.pack(3, [5, 5], world.npc(5, 394), {}, { speed: 320 });
    world.step(2600, () => world.zone.setCells([{ x: 200, y: 220 }], world.zone.simulation.tick % 2 === 0));
    expect(wolves.map(world.newsOf)).toEqual(Array(3).fill(["reach"]));
    expect(mostWork).toBeLessThan(2 * WORK_PER_TICK);
  });

  test("on a large map cut in two, all give up within it, though a door toggles on every tick", () => {
    const grid = new Grid(2048, 2048);
    for (let y = 0; y < 2048; y++) grid.cells.fill(1, y * 2048 + 1000, y * 2048 + 1003);
    const world = arena({ ...openMap("halves", 1, 1), grid });
    const work = [];
    watchWork(world, (spent) => work.push(spent));
    const wolves = world.pack(50, [10, 10], world.npc(2000, 2000), {}, { radius: 5 });
    world.step(100, () => world.zone.setCells([{ x: 1000, y: 900 }], world.zone.simulation.tick % 2 === 0));
    expect(wolves.map(world.newsOf)).toEqual(Array(50).fill(["unreachable"]));
    expect(Math.max(...work)).toBeLessThan(1.3 * WORK_PER_TICK);
  });
});
