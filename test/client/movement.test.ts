import { describe, expect, test, vi } from "vitest";
import { cellCenter, distance } from "../../shared/index.js";
import { pointBlocked } from "../../shared/map/line.js";
import { mapOf, openMap, terrainMap } from "../support/maps.js";
import { LAG } from "../support/world.js";
import { FRAME_MS, scene } from "./scene.js";

const DASH = { distance: 24, durationMs: 150, cooldownMs: 1000 };
const speedsOf = (steps) => steps.map((units) => (units * 1000) / FRAME_MS);
const stepsEast = ({ places }) => places.slice(1).map(({ x }, index) => x - places[index].x);
const surprises = (heard) => heard.filter(({ name }) => name !== "arrive");

describe("terrain", () => {
  test("is downloaded, and walked at its speeds with no stall at a border, by everyone's account", async () => {
    const { me, actor, steer, frames, heard } = await scene(terrainMap("strip", [`S${"~~==..".repeat(9)}`]));
    expect(me.map.terrain.nameAt(1, 0)).toBe("swamp");
    steer(1, 0);
    await frames(500);
    const { own, seen } = await frames(8000);
    for (const speeds of [own, seen].map(speedsOf)) {
      expect(Math.min(...speeds)).toBeGreaterThan(0.95 * 0.4 * 32);
      expect(Math.max(...speeds) / (1.5 * 32)).toBeCloseTo(1, 1);
    }
    expect([surprises(heard), actor.terrain]).toEqual([[], me.map.terrain.nameAt(actor.cell.x, 0)]);
  });

  test("makes a click take the road, and not the swamp", async () => {
    const { me, actor, world, goTo } = await scene(
      terrainMap("bog", ["S~~~~~~~~.", "=~~~~~~~~=", "=========="]),
    );
    const walked = new Set();
    goTo(9, 0);
    await world.stepUntil(() => walked.add(actor.terrain) && actor.cell.x === 9 && !actor.moving);
    expect([[...walked].sort(), me.position]).toEqual([["road", undefined], cellCenter(9, 0)]);
  });

  test("of speed 0 is a wall, until the game gives the player a boat; losing it puts them ashore", async () => {
    const { me, actor, watcher, goTo, run, refusals } = await scene(terrainMap("lake", ["S.wwwwww.."]));
    goTo(6, 0);
    await run(2000);
    expect(actor.position).toEqual(cellCenter(1, 0));
    actor.setTerrainSpeeds({ water: 1 });
    await run(300);
    for (const player of [me, watcher]) player.moveTo(cellCenter(6, 0));
    await run(3000);
    expect([actor.terrain, me.position, watcher.position]).toEqual([
      "water",
      cellCenter(6, 0),
      cellCenter(1, 0),
    ]);
    actor.setTerrainSpeeds({});
    await run(300);
    expect([actor.position, me.position, refusals]).toEqual([cellCenter(8, 0), cellCenter(8, 0), []]);
  });
});

describe("a body", () => {
  const rows = ["...#...", ".S.#...", ".......", "...#...", "...#...", ".......", ".......", "...#..."];

  test.each([
    [3, 2],
    [5, 5],
  ])("of radius %d goes through the gap in row %d, touching nothing", async (radius, row) => {
    const { me, actor, room, goTo, run, heard } = await scene(mapOf("gaps", rows), { radius });
    const body = { blocked: (x, y) => room.walls.blocked(x, y), bodyRadius: radius };
    const rowsInGap = new Set();
    goTo(5, 1);
    for (let frame = 0; frame < 400; frame++) {
      await run(FRAME_MS);
      expect([actor, me].some(({ position }) => pointBlocked(body, position))).toBe(false);
      if (actor.cell.x === 3) rowsInGap.add(Math.floor((actor.position.y - radius) / 8));
    }
    expect([[...rowsInGap], heard]).toEqual([[row], [{ name: "arrive", ...cellCenter(5, 1) }]]);
  });
});

describe("held keys slide round a corner that they catch by up to a third of a cell", () => {
  const hall = mapOf("hall", [
    "..........",
    ".S........",
    "..........",
    "####.#..##",
    "..........",
    "..........",
  ]);
  test.each([
    [0, 31.2, true],
    [0, 29.5, true],
    [0, 40.8, true],
    [0, 28.5, false],
    [3, 32.6, true],
    [3.9, 37, true],
    [3, 31.5, false],
    [6, 52, true],
    [6, 36, false],
  ])("radius %d from x = %d: %s", async (radius, x, passes) => {
    const { actor, steer, run, refusals } = await scene(hall, { radius });
    actor.teleport({ x, y: 12 });
    await run(400);
    steer(0, 1);
    await run(2000);
    expect([actor.position.y > 32, refusals]).toEqual([passes, []]);
  });
});

describe("pace", () => {
  test("takes effect on the next frame, within the game's bounds, and the game reads it", async () => {
    const { me, actor, goTo, frames, heard, run } = await scene();
    actor.setMaxPace(1.75);
    await run(300);
    goTo(300, 2);
    for (const [asked, pace] of [
      [9, 1.75],
      [0.5, 0.5],
      [0, 0.1],
      [1, 1],
    ]) {
      const before = speedsOf((await frames(FRAME_MS)).own)[0];
      me.setPace(asked);
      const [first] = speedsOf((await frames(FRAME_MS)).own);
      expect(Math.sign(first - before)).toBe(Math.sign(32 * pace - before));
      await run(1200);
      expect(speedsOf((await frames(FRAME_MS)).own)[0]).toBeCloseTo(32 * pace, 0);
      expect([me.pace, actor.pace]).toEqual([pace, pace]);
    }
    expect(heard).toEqual([]);
    expect(() => me.setPace(-1)).toThrow("got -1");
  });

  test("falls with the maximum, never backwards, and rises again with it", async () => {
    const { me, actor, steer, frames, refusals } = await scene();
    actor.setMaxPace(2);
    me.setPace(2);
    steer(1, 0);
    await frames(1000);
    actor.setMaxPace(1);
    expect(actor.pace).toBe(1);
    expect(Math.min(...stepsEast(await frames(1500)))).toBeGreaterThan(0);
    actor.setMaxPace(2);
    await frames(500);
    expect([actor.pace, refusals]).toEqual([2, []]);
  });
});

describe("a dash", () => {
  test("is predicted, reaches onDash, has a cooldown, and is no arrival", async () => {
    const hooks = { onDash: vi.fn(), onArrive: vi.fn() };
    const { me, actor, seen, frames, run, heard } = await scene(undefined, { hooks });
    expect(me.dash({ x: 1, y: 0 })).toBe(false);
    actor.allowDash(DASH);
    await run(300);
    expect([me.dash({ x: 0, y: 0 }), me.dash({ x: 5, y: 0 }), me.dash({ x: 1, y: 0 })]).toEqual([
      false,
      true,
      false,
    ]);
    expect(speedsOf((await frames(FRAME_MS)).own)[0]).toBeGreaterThan(150);
    await run(800);
    for (const { position } of [me, actor, seen()]) expect(position).toEqual({ x: 44, y: 20 });
    actor.allowDash({ ...DASH, distance: 16 });
    expect(me.dash({ x: 0, y: 1 })).toBe(false);
    await run(300);
    expect(me.dash({ x: 0, y: 1 })).toBe(true);
    await run(1200);
    expect([actor.position, hooks.onDash.mock.calls, hooks.onArrive.mock.calls, heard]).toEqual([
      { x: 44, y: 36 },
      [[actor], [actor]],
      [],
      [],
    ]);
    actor.allowDash(undefined);
    await run(300);
    expect(me.dash({ x: 1, y: 0 })).toBe(false);
  });

  test("ends at a wall", async () => {
    const { me, actor, run, heard } = await scene(mapOf("yard", ["....#.", ".S..#.", "....#."]), {
      radius: 2,
    });
    actor.allowDash(DASH);
    await run(300);
    me.dash({ x: 1, y: 0 });
    await run(600);
    expect(actor.position.x).toBeGreaterThan(29.7);
    expect(actor.position.x).toBeLessThan(30);
    expect([me.position, heard]).toEqual([actor.position, []]);
  });

  test("lets held keys carry on with no pause, and gives up a click", async () => {
    const { me, actor, steer, goTo, frames, run, heard } = await scene();
    actor.allowDash(DASH);
    steer(1, 0);
    await run(500);
    me.dash({ x: 1, y: 0 });
    expect(Math.min(...speedsOf((await frames(1100)).own))).toBeGreaterThan(31);
    const abandoned = vi.fn();
    me.on("abandon", abandoned);
    goTo(90, 2);
    me.dash({ x: 0, y: 1 });
    await run(1000);
    expect([abandoned.mock.calls, actor.moving, heard]).toEqual([[[{ x: 90, y: 2 }]], false, []]);
  });

  test("keeps its cooldown through travel and reconnection, and no longer than that", async () => {
    const hooks = { onEnter: (player) => player.allowDash({ ...DASH, cooldownMs: 8000 }) };
    const { me, world, run } = await scene(undefined, {
      hooks,
      maps: [openMap("field", 40, 9), openMap("cave", 40, 9)],
    });
    const travel = async (map) => {
      void world.room(me.map.name).travel(world.actorOf(me), { map });
      await world.stepUntil(() => me.map.name === map);
    };
    await travel("cave");
    expect(me.dash({ x: 1, y: 0 })).toBe(true);
    await run(500);
    await travel("field");
    expect(me.dash({ x: 1, y: 0 })).toBe(false);
    world.cut(me);
    await run(3000);
    expect([me.status, me.dash({ x: 1, y: 0 })]).toEqual(["connected", false]);
    await run(5000);
    expect(me.dash({ x: 1, y: 0 })).toBe(true);
  });
});

describe("what the client cannot foresee", () => {
  const slow = (actor) => actor.setSpeed(16);
  const burst = (actor, room) => {
    actor.setSpeed(160);
    room.clock.setTimeout(() => actor.setSpeed(48), 150);
  };
  const nudge = (actor) => actor.push({ x: 3, y: 0 }, 200);
  test.each([
    ["a slow", "steer", slow],
    ["a slow", "goTo", slow],
    ["a burst", "steer", burst],
    ["a burst", "goTo", burst],
    ["a weak push from behind", "steer", nudge],
  ])("%s under %s is never drawn backwards", async (_, input, effect) => {
    for (let waitMs = 0; waitMs < 250; waitMs += 37) {
      const play = await scene(undefined, { speed: 48 });
      play[input](300, input === "steer" ? 0 : 2);
      await play.run(1000 + waitMs);
      effect(play.actor, play.room);
      expect(Math.min(...stepsEast(await play.frames(2500)))).toBeGreaterThan(-1e-3);
      if (effect !== nudge) expect(play.refusals).toEqual([]);
    }
  });

  test("a push is seen, voids requests while it lasts, and then held keys carry on", async () => {
    const { me, actor, steer, frames, run, refusals } = await scene();
    steer(1, 0);
    await run(2000);
    const hitAt = actor.position.x;
    actor.push({ x: -20, y: 0 }, 250);
    const pushed = await frames(250);
    expect(actor.position.x).toBeCloseTo(hitAt - 20, 9);
    const after = await frames(1000);
    // On the frame in which the key takes over, the rest of the push would be a step against the key.
    expect(Math.min(...[...pushed.places, ...after.places].map(({ x }) => x))).toBeLessThan(hitAt - 18);
    expect(Math.max(...pushed.own, ...after.own)).toBeLessThan(5);
    expect([me.heading, actor.heading, refusals.filter(({ excused }) => !excused)]).toEqual([
      { x: 1, y: 0 },
      { x: 1, y: 0 },
      [],
    ]);
  });
});

test("a heading is kept while standing, and is known to someone who comes later", async () => {
  const { world, room, me, actor, seen, steer, run } = await scene();
  const npc = room.spawnNpc({ name: "Cat" });
  npc.walkTo(cellCenter(0, 2));
  steer(0, -1);
  await run(200);
  npc.stop();
  me.stop();
  await run(600);
  actor.teleport(cellCenter(5, 5));
  const late = await world.join({ network: LAG });
  await run(500);
  for (const { heading } of [me, actor, seen(), late.others.get(me.id)])
    expect(heading).toEqual({ x: 0, y: -1 });
  expect(late.others.get(npc.id)).toMatchObject({ heading: { x: -1, y: 0 }, isPlayer: false });
  expect(seen().isPlayer).toBe(true);
});

describe("doors", () => {
  test("a walk goes on if the only door opens again before the walker has stopped", async () => {
    const { room, goTo, run, frames, heard } = await scene(mapOf("lane", ["S..................."]));
    goTo(19, 0);
    await run(500);
    room.closeCells([{ x: 15, y: 0 }]);
    const shut = await frames(200);
    room.openCells([{ x: 15, y: 0 }]);
    expect(Math.min(...stepsEast(shut), ...stepsEast(await frames(6000)))).toBeGreaterThan(-1e-3);
    expect(heard.filter(({ name }) => name === "arrive")).toEqual([{ name: "arrive", ...cellCenter(19, 0) }]);
  });

  test("a far door that toggles every few ticks corrects nobody", async () => {
    const { room, goTo, run, heard } = await scene();
    for (let count = 0; count < 130; count++) {
      if (count % 4 === 0) goTo(2 + ((count * 7) % 30), 2 + (count % 15));
      room[count % 2 ? "openCells" : "closeCells"]([{ x: 300, y: 10 }]);
      await run(150);
    }
    expect(surprises(heard)).toEqual([]);
  });
});

describe("when the server goes silent in mid-route", () => {
  test("the avatar stands after about 3 s and the status says so; it goes on when the server does", async () => {
    const { world, me, goTo, run, frames } = await scene();
    const { room } = me;
    goTo(100, 2);
    await run(1000);
    world.setNetwork(me, { roundTripMs: 9200, jitterMs: 0 });
    await run(2500);
    expect([me.status, me.moving]).toEqual(["connected", true]);
    await run(1000);
    // What is on its way still holds up all that follows.
    world.setNetwork(me, LAG);
    expect([me.status, me.moving, Math.max(...(await frames(1000)).own)]).toEqual(["reconnecting", false, 0]);
    await run(25_000);
    expect([me.status, me.room === room, me.position]).toEqual(["connected", true, cellCenter(100, 2)]);
  });

  test("at a close it stands at once", async () => {
    const { world, me, goTo, run } = await scene();
    goTo(100, 2);
    await run(1000);
    const drawn = me.position;
    world.cut(me, 5000);
    await run(4000);
    expect([me.status, me.moving, distance(me.position, drawn)]).toEqual(["reconnecting", false, 0]);
  });
});
