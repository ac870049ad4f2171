import { describe, expect, test } from "vitest";
import { cellCenter, distance } from "../../shared/index.js";
import { mapOf } from "../support/maps.js";
import { FRAME_MS, scene } from "./scene.js";

const FULL_STEP = (32 * FRAME_MS) / 1000;

test("the avatar moves on the next frame, whenever in a tick the input comes", async () => {
  for (let waitMs = 0; waitMs < 50; waitMs += 6) {
    for (const input of ["goTo", "steer"]) {
      const play = await scene();
      await play.run(waitMs);
      const before = play.me.position;
      play[input](30, 2);
      expect(play.me.position.x).toBeCloseTo(before.x, 9);
      await play.run(FRAME_MS);
      expect(play.me.position.x - before.x).toBeGreaterThan(0.9 * FULL_STEP);
    }
  }
});

test("a route far past the horizon is walked at full speed, with no pause between its pieces", async () => {
  const { actor, heard, frames, goTo } = await scene();
  goTo(398, 17);
  const { own } = await frames(98_500);
  expect(Math.min(...own)).toBeGreaterThan(0.85 * FULL_STEP);
  await frames(2000);
  expect(heard).toEqual([{ name: "arrive", ...cellCenter(398, 17) }]);
  expect(actor.position).toEqual(cellCenter(398, 17));
});

test("someone too slow to claim a single cell still gets there", async () => {
  const { actor, refusals, run, goTo } = await scene(undefined, { speed: 0.2 });
  goTo(4, 2);
  await run(90_000);
  expect(actor.position).toEqual(cellCenter(4, 2));
  expect(refusals).toEqual([]);
});

test("stop leaves the avatar where it was drawn, and the server agrees", async () => {
  const { me, actor, seen, frames, goTo } = await scene();
  goTo(30, 9);
  await frames(1000);
  const drawn = me.position;
  me.stop();
  await frames(1000);
  for (const position of [me.position, actor.position, seen().position])
    expect(distance(position, drawn)).toBeLessThan(0.001);
});

describe("held keys", () => {
  const hall = mapOf("hall", [
    "##########",
    "#S.......#",
    "#........#",
    "#####.####",
    "#........#",
    "##########",
  ]);

  test("slide along a wall at full speed, and stop in the corner", async () => {
    const { me, actor, refusals, frames, steer } = await scene(hall);
    steer(1, -1);
    await frames(300);
    expect(Math.min(...(await frames(1000)).own)).toBeGreaterThan(0.9 * FULL_STEP);
    await frames(2000);
    expect(actor.cell).toEqual({ x: 8, y: 1 });
    expect(me.moving).toBe(false);
    expect(refusals).toEqual([]);
  });

  test("find a doorway one cell wide without exact aim", async () => {
    const { actor, frames, steer } = await scene(hall);
    actor.teleport({ x: 40.7, y: 12 });
    await frames(500);
    steer(0, 1);
    await frames(1500);
    expect(actor.cell).toEqual({ x: 5, y: 4 });
  });
});

describe("what the game does", () => {
  test("a slow effect and its end re-time the route, smoothly for the owner and for observers", async () => {
    const { actor, heard, frames, goTo } = await scene();
    goTo(26, 2);
    await frames(1000);
    actor.setSpeed(16);
    const slowing = await frames(1000);
    const slow = await frames(1000);
    actor.setSpeed(32);
    const recovering = await frames(1000);
    const fast = await frames(1000);
    for (const who of ["own", "seen"]) {
      for (const step of slow[who]) expect(step).toBeCloseTo(FULL_STEP / 2, 1);
      for (const step of fast[who]) expect(Math.abs(step - FULL_STEP)).toBeLessThan(0.07);
      expect(Math.max(...slowing[who], ...recovering[who])).toBeLessThan(1.6 * FULL_STEP);
    }
    await frames(3000);
    expect(heard.at(-1)).toEqual({ name: "arrive", ...cellCenter(26, 2) });
  });

  test("a click in flight across a speed change is walked at the new speed", async () => {
    for (const speed of [8, 80]) {
      const { actor, refusals, frames, goTo } = await scene();
      goTo(100, 2);
      actor.setSpeed(speed);
      await frames(1500);
      for (const step of (await frames(500)).own)
        expect(step / ((speed * FRAME_MS) / 1000)).toBeCloseTo(1, 0);
      expect(refusals.filter(({ excused }) => !excused)).toEqual([]);
    }
  });

  test("a stunned player is drawn by everyone where the server stopped them, and never ahead of it by others", async () => {
    const { me, actor, seen, run, frames, goTo } = await scene();
    goTo(26, 2);
    await frames(1000);
    actor.root();
    const stopped = actor.position;
    for (let frame = 0; frame < 60; frame++) {
      await run(FRAME_MS);
      expect(seen().position.x).toBeLessThan(stopped.x + 0.01);
    }
    expect(me.position).toEqual(stopped);
    expect(me.rooted).toBe(true);
    goTo(26, 2);
    await frames(500);
    expect(me.position).toEqual(stopped);
    actor.unroot();
    await frames(7000);
    expect(actor.position).toEqual(cellCenter(26, 2));
  });

  test("a click in flight across a short teleport is refused harmlessly, and not walked from the new place", async () => {
    const { me, actor, heard, refusals, frames, goTo } = await scene();
    goTo(12, 2);
    actor.teleport(cellCenter(3, 3));
    await frames(3000);
    expect(actor.position).toEqual(cellCenter(3, 3));
    expect(me.position).toEqual(cellCenter(3, 3));
    expect(refusals).toMatchObject([{ reason: "Discontinuous", excused: true }]);
    expect(heard[0]).toMatchObject({ name: "correction", teleported: true, to: cellCenter(3, 3) });
    goTo(6, 3);
    await frames(2000);
    expect(actor.position).toEqual(cellCenter(6, 3));
  });

  test("a player whom the game walks is drawn walking, with no refusal", async () => {
    const { me, actor, refusals, frames } = await scene();
    actor.walkTo(cellCenter(12, 8));
    expect(Math.max(...(await frames(4000)).own)).toBeLessThan(3 * FULL_STEP);
    expect(me.position).toEqual(cellCenter(12, 8));
    expect(refusals).toEqual([]);
  });

  test("a door that closes on the route is walked around", async () => {
    const rows = [
      "############",
      "#S.....#...#",
      "#..........#",
      "#......#...#",
      "#......#...#",
      "#..........#",
      "############",
    ];
    const { room, me, actor, refusals, frames, goTo } = await scene(mapOf("doors", rows));
    goTo(10, 1);
    await frames(500);
    room.closeCells([{ x: 7, y: 2 }]);
    expect(Math.max(...(await frames(6000)).own)).toBeLessThan(3 * FULL_STEP);
    expect(actor.position).toEqual(cellCenter(10, 1));
    expect(me.map.grid.version).toBe(room.state.mapVersion);
    expect(refusals.filter(({ excused }) => !excused)).toEqual([]);
  });

  test("a door that keeps opening and closing elsewhere stops nobody from getting anywhere", async () => {
    const { room, actor, frames, goTo } = await scene();
    goTo(12, 2);
    for (let count = 0; count < 60; count++) {
      room.closeCells([{ x: 300 + count, y: 10 }]);
      await frames(96);
    }
    expect(actor.position).toEqual(cellCenter(12, 2));
  });
});

test("a tab that returns from the background shows the present at once", async () => {
  const { actor, seen, run, goTo, sleepWatcher } = await scene();
  sleepWatcher();
  for (const [x, y] of [
    [20, 2],
    [20, 15],
    [5, 15],
    [9, 4],
  ]) {
    goTo(x, y);
    await run(15_000);
  }
  expect(seen().position).toEqual(actor.position);
});

test.each([2, 3, 4])("others stay smooth with a patch every %d ticks", async (interval) => {
  const { room, run, frames, goTo } = await scene();
  room.engine.pacer.patchIntervalTicks = interval;
  await run(5000);
  const steps = [];
  for (const [x, y] of [
    [9, 9],
    [2, 12],
    [14, 3],
    [3, 3],
    [12, 12],
  ]) {
    goTo(x, y);
    steps.push(...(await frames(1000)).seen);
  }
  const underWay = steps.slice(50);
  expect(Math.min(...underWay)).toBeGreaterThan(0);
  expect(Math.max(...underWay)).toBeLessThan(1.15 * FULL_STEP);
});

test("when the latency rises, the clock follows and requests are on time again", async () => {
  const { world, me, heard, run, frames, goTo } = await scene();
  world.setNetwork(me, { roundTripMs: 600, jitterMs: 20 });
  await run(15_000);
  expect(me.debug.roundTripMs).toBeGreaterThan(550);
  for (let click = 0; click < 20; click++) {
    goTo(click % 2 ? 2 : 20, 10);
    await frames(400);
  }
  expect(heard.filter(({ name }) => name !== "arrive")).toEqual([]);
});

test("others enter and leave with typed events", async () => {
  const { actor, watcher, run, goTo } = await scene();
  const events = [];
  for (const name of ["enter", "leave"]) watcher.on(name, ({ id }) => events.push([name, id]));
  goTo(60, 2);
  await run(16_000);
  goTo(2, 2);
  await run(16_000);
  expect(events).toEqual([
    ["leave", actor.id],
    ["enter", actor.id],
  ]);
});

test("a teleport abandons the destination, and a listener can give the next", async () => {
  const { me, actor, frames, goTo } = await scene();
  const abandoned = [];
  me.on("abandon", (cell) => abandoned.push(cell));
  me.on("correction", ({ teleported }) => teleported && goTo(52, 5));
  goTo(20, 2);
  await frames(500);
  actor.teleport(cellCenter(50, 5));
  await frames(2000);
  expect([abandoned, actor.position]).toEqual([[{ x: 20, y: 2 }], cellCenter(52, 5)]);
});

test("after the server has paused, one refusal sets the clock right, and the avatar glides", async () => {
  const { world, actor, refusals, frames, goTo } = await scene();
  goTo(30, 2);
  await frames(500);
  world.clock.skip(1500);
  await frames(16);
  goTo(20, 9);
  expect(Math.max(...(await frames(8000)).own)).toBeLessThan(4);
  expect(refusals.map(({ reason }) => reason)).toEqual(["TimeOrder"]);
  expect(actor.position).toEqual(cellCenter(20, 9));
});

test("route ends at the destination while only a piece of it has been sent", async () => {
  const { me, run, goTo } = await scene();
  goTo(398, 17);
  expect(me.route.length).toBe(2);
  for (let second = 0; second < 90; second += 5) {
    expect(me.route.at(-1)).toEqual(cellCenter(398, 17));
    await run(5000);
  }
  me.stop();
  await run(500);
  expect(me.route).toEqual([]);
});

test("a simulated change of latency is taken up at once, with no refusal and no correction", async () => {
  const { me, heard, run, steer } = await scene();
  const usualMs = me.debug.roundTripMs;
  for (const roundTripMs of [800, 0, 300]) {
    me.debug.simulateNetwork({ roundTripMs, jitterMs: 0 });
    for (let second = 0; second < 6; second++) {
      expect(Math.abs(me.debug.roundTripMs - usualMs - roundTripMs)).toBeLessThan(60);
      await run(500);
      steer(1, 0);
      await run(500);
      steer(0, 0);
    }
    await run(2000);
  }
  expect(heard).toEqual([]);
});

test("the player knows the highest pace and the dash's cooldown", async () => {
  const { me, actor, run } = await scene();
  expect([me.maxPace, me.dashReadyInMs]).toEqual([1, undefined]);
  actor.setMaxPace(1.5);
  actor.allowDash({ distance: 24, durationMs: 150, cooldownMs: 1000 });
  await run(500);
  expect([me.maxPace, me.dashReadyInMs]).toEqual([1.5, 0]);
  me.dash({ x: 1, y: 0 });
  await run(400);
  expect(me.dashReadyInMs).toBeGreaterThan(500);
  await run(me.dashReadyInMs - 5);
  expect(me.dash({ x: 1, y: 0 })).toBe(false);
  await run(10);
  expect([me.dashReadyInMs, me.dash({ x: 1, y: 0 })]).toEqual([0, true]);
});
