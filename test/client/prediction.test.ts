import { describe, expect, test } from "vitest";
import { SimulatedRoom } from "../../loadtest/lag/simulated-room.js";
import { NETWORKS } from "../../loadtest/lag/trial.js";
import { cellCenter, distance, normalize } from "../../shared/index.js";
import { pointBlocked } from "../../shared/map/line.js";
import { mapOf, openMap } from "../support/maps.js";

const FRAME_MS = 16;

function scene(map = openMap("field", 400, 20), options = {}) {
  const refusals = [];
  const room = new SimulatedRoom({
    map,
    seed: 5,
    events: { refused: (_player, refusal) => refusals.push(refusal) },
    ...options,
  });
  const [me, watcher] = [room.join(NETWORKS.fair), room.join(NETWORKS.fair)];
  room.run(3000);
  const heard = [];
  for (const name of ["correction", "refusal", "arrive"])
    me.events.on(name, (event) => heard.push({ name, ...event }));
  const seen = () => watcher.session.others.get(me.occupant.id);
  /** How far the avatar, and the watcher's picture of it, moved on each frame. */
  const frames = (ms) => {
    const steps = { own: [], seen: [] };
    for (let elapsed = 0; elapsed < ms; elapsed += FRAME_MS) {
      const before = [me.avatar.position, seen()?.position];
      room.run(FRAME_MS);
      steps.own.push(distance(before[0], me.avatar.position));
      if (before[1] && seen()) steps.seen.push(distance(before[1], seen().position));
      expect(pointBlocked(me.session.map.grid, me.avatar.position)).toBe(false);
    }
    return steps;
  };
  const goTo = (x, y) => me.want({ kind: "route", target: { x, y } });
  const steer = (x, y) => me.want({ kind: "steer", direction: normalize({ x, y }) });
  return { room, me, watcher, seen, heard, refusals, frames, goTo, steer };
}

const FULL_STEP = (32 * FRAME_MS) / 1000;

test("the avatar moves on the next frame, whenever in a tick the input comes", () => {
  for (let waitMs = 0; waitMs < 50; waitMs += 6) {
    for (const input of ["goTo", "steer"]) {
      const play = scene();
      play.room.run(waitMs);
      const before = play.me.avatar.position;
      play[input](30, 2);
      expect(play.me.avatar.position.x).toBeCloseTo(before.x, 9);
      play.room.run(FRAME_MS);
      expect(play.me.avatar.position.x - before.x).toBeGreaterThan(0.9 * FULL_STEP);
    }
  }
});

test("a route far past the horizon is walked at full speed, with no pause between its pieces", () => {
  const { goTo, frames, heard, me } = scene();
  goTo(398, 17);
  const { own } = frames(98_500);
  expect(Math.min(...own)).toBeGreaterThan(0.85 * FULL_STEP);
  frames(2000);
  expect(heard).toEqual([{ name: "arrive", ...cellCenter(398, 17) }]);
  expect(me.occupant.position).toEqual(cellCenter(398, 17));
});

test("someone too slow to claim a single cell still gets there", () => {
  const { goTo, room, me, refusals } = scene(undefined, { speed: 0.2 });
  goTo(4, 2);
  room.run(90_000);
  expect(me.occupant.position).toEqual(cellCenter(4, 2));
  expect(refusals).toEqual([]);
});

test("stop leaves the avatar where it was drawn, and the server agrees", () => {
  const { goTo, frames, me, seen } = scene();
  goTo(30, 9);
  frames(1000);
  const drawn = me.avatar.position;
  me.want({ kind: "stop" });
  frames(1000);
  for (const position of [me.avatar.position, me.occupant.position, seen().position])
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

  test("slide along a wall at full speed, and stop in the corner", () => {
    const { steer, frames, me, refusals } = scene(hall);
    steer(1, -1);
    frames(300);
    expect(Math.min(...frames(1000).own)).toBeGreaterThan(0.9 * FULL_STEP);
    frames(2000);
    expect(me.occupant.cell).toEqual({ x: 8, y: 1 });
    expect(me.avatar.moving).toBe(false);
    expect(refusals).toEqual([]);
  });

  test("find a doorway one cell wide without exact aim", () => {
    const { steer, frames, me } = scene(hall);
    me.occupant.teleport({ x: 40.7, y: 12 });
    frames(500);
    steer(0, 1);
    frames(1500);
    expect(me.occupant.cell).toEqual({ x: 5, y: 4 });
  });
});

describe("what the game does", () => {
  test("a slow effect and its end re-time the route, smoothly for the owner and for observers", () => {
    const { goTo, frames, me, heard } = scene();
    goTo(26, 2);
    frames(1000);
    me.occupant.setSpeed(16);
    const slowing = frames(1000);
    const slow = frames(1000);
    me.occupant.setSpeed(32);
    const recovering = frames(1000);
    const fast = frames(1000);
    for (const who of ["own", "seen"]) {
      for (const step of slow[who]) expect(step).toBeCloseTo(FULL_STEP / 2, 1);
      for (const step of fast[who]) expect(Math.abs(step - FULL_STEP)).toBeLessThan(0.07);
      expect(Math.max(...slowing[who], ...recovering[who])).toBeLessThan(1.6 * FULL_STEP);
    }
    frames(3000);
    expect(heard.at(-1)).toEqual({ name: "arrive", ...cellCenter(26, 2) });
  });

  test("a click in flight across a speed change is walked at the new speed", () => {
    for (const speed of [8, 80]) {
      const { goTo, frames, me, refusals } = scene();
      goTo(100, 2);
      me.occupant.setSpeed(speed);
      frames(1500);
      for (const step of frames(500).own) expect(step / ((speed * FRAME_MS) / 1000)).toBeCloseTo(1, 0);
      expect(refusals.filter(({ excused }) => !excused)).toEqual([]);
    }
  });

  test("a stunned player is drawn by everyone where the server stopped them, and never ahead of it by others", () => {
    const { goTo, frames, me, seen, room } = scene();
    goTo(26, 2);
    frames(1000);
    me.occupant.root();
    const stopped = me.occupant.position;
    for (let frame = 0; frame < 60; frame++) {
      room.run(FRAME_MS);
      expect(seen().position.x).toBeLessThan(stopped.x + 0.01);
    }
    expect(me.avatar.position).toEqual(stopped);
    expect(me.avatar.rooted).toBe(true);
    goTo(26, 2);
    frames(500);
    expect(me.avatar.position).toEqual(stopped);
    me.occupant.unroot();
    frames(7000);
    expect(me.occupant.position).toEqual(cellCenter(26, 2));
  });

  test("a click in flight across a short teleport is refused harmlessly, and not walked from the new place", () => {
    const { goTo, frames, me, heard, refusals } = scene();
    goTo(12, 2);
    me.occupant.teleport(cellCenter(3, 3));
    frames(3000);
    expect(me.occupant.position).toEqual(cellCenter(3, 3));
    expect(me.avatar.position).toEqual(cellCenter(3, 3));
    expect(refusals).toMatchObject([{ reason: "Discontinuous", excused: true }]);
    expect(heard[0]).toMatchObject({ name: "correction", teleported: true, to: cellCenter(3, 3) });
    goTo(6, 3);
    frames(2000);
    expect(me.occupant.position).toEqual(cellCenter(6, 3));
  });

  test("a player whom the game walks is drawn walking, with no refusal", () => {
    const { frames, me, refusals } = scene();
    me.occupant.walkTo(cellCenter(12, 8));
    expect(Math.max(...frames(4000).own)).toBeLessThan(3 * FULL_STEP);
    expect(me.avatar.position).toEqual(cellCenter(12, 8));
    expect(refusals).toEqual([]);
  });

  test("a door that closes on the route is walked around", () => {
    const rows = [
      "############",
      "#S.....#...#",
      "#..........#",
      "#......#...#",
      "#......#...#",
      "#..........#",
      "############",
    ];
    const { goTo, frames, me, room, refusals } = scene(mapOf("doors", rows));
    goTo(10, 1);
    frames(500);
    room.zone.setCells([{ x: 7, y: 2 }], true);
    expect(Math.max(...frames(6000).own)).toBeLessThan(3 * FULL_STEP);
    expect(me.occupant.position).toEqual(cellCenter(10, 1));
    expect(me.session.map.grid.version).toBe(room.zone.simulation.grid.version);
    expect(refusals.filter(({ excused }) => !excused)).toEqual([]);
  });

  test("a door that keeps opening and closing elsewhere stops nobody from getting anywhere", () => {
    const { goTo, frames, me, room } = scene();
    goTo(12, 2);
    for (let count = 0; count < 60; count++) {
      room.zone.setCells([{ x: 300 + count, y: 10 }], true);
      frames(96);
    }
    expect(me.occupant.position).toEqual(cellCenter(12, 2));
  });
});

test("a tab that returns from the background shows the present at once", () => {
  const { goTo, room, me, watcher, seen } = scene();
  watcher.asleep = true;
  for (const [x, y] of [
    [20, 2],
    [20, 15],
    [5, 15],
    [9, 4],
  ]) {
    goTo(x, y);
    room.run(15_000);
  }
  expect(seen().position).toEqual(me.occupant.position);
});

test.each([2, 3])("others stay smooth with a patch every %d ticks", (interval) => {
  const { room, goTo, frames } = scene();
  room.pacer.patchIntervalTicks = interval;
  room.run(5000);
  const steps = [];
  for (const [x, y] of [
    [9, 9],
    [2, 12],
    [14, 3],
    [3, 3],
    [12, 12],
  ]) {
    goTo(x, y);
    steps.push(...frames(1000).seen);
  }
  const underWay = steps.slice(50);
  expect(Math.min(...underWay)).toBeGreaterThan(0);
  expect(Math.max(...underWay)).toBeLessThan(1.15 * FULL_STEP);
});

test("when the latency rises, the clock follows and requests are on time again", () => {
  const { room, me, goTo, frames, heard } = scene();
  me.conditions = { roundTripMs: 600, jitterMs: 20 };
  room.run(15_000);
  expect(me.session.clock.roundTripMs).toBeGreaterThan(550);
  for (let click = 0; click < 20; click++) {
    goTo(click % 2 ? 2 : 20, 10);
    frames(400);
  }
  expect(heard.filter(({ name }) => name !== "arrive")).toEqual([]);
});

test("others enter and leave with typed events", () => {
  const { goTo, room, watcher, me } = scene();
  const events = [];
  for (const name of ["enter", "leave"]) watcher.events.on(name, ({ id }) => events.push([name, id]));
  goTo(60, 2);
  room.run(16_000);
  goTo(2, 2);
  room.run(16_000);
  expect(events).toEqual([
    ["leave", me.occupant.id],
    ["enter", me.occupant.id],
  ]);
});

test("a teleport abandons the destination, and a listener can give the next", () => {
  const { goTo, frames, me } = scene();
  const abandoned = [];
  me.events.on("abandon", (cell) => abandoned.push(cell));
  me.events.on("correction", ({ teleported }) => teleported && goTo(52, 5));
  goTo(20, 2);
  frames(500);
  me.occupant.teleport(cellCenter(50, 5));
  frames(2000);
  expect([abandoned, me.occupant.position]).toEqual([[{ x: 20, y: 2 }], cellCenter(52, 5)]);
});

test("after the server has paused, one refusal sets the clock right, and the avatar glides", () => {
  const { room, goTo, frames, me, refusals } = scene();
  goTo(30, 2);
  frames(500);
  room.nowMs += 1500;
  frames(16);
  goTo(20, 9);
  expect(Math.max(...frames(8000).own)).toBeLessThan(4);
  expect(refusals.map(({ reason }) => reason)).toEqual(["TimeOrder"]);
  expect(me.occupant.position).toEqual(cellCenter(20, 9));
});
