import { describe, expect, test } from "vitest";
import { cellCenter, distance, MessageType } from "../../shared/index.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../shared/protocol/path-packet.js";
import { encodeRoute } from "../../shared/protocol/timed-requests.js";
import { openWorld } from "../support/world.js";
import { DOWN, FRAME_MS, field, isOnLines, LEFT, NONE, RIGHT, tileMap, town, UP } from "./support.js";

describe.each([4, 8])("with %i steps", (steps) => {
  test("a tap is one step, however short and whenever in a tick, and the avatar moves in the next frame", async () => {
    const { players, run } = await town(field(60, 6), { steps });
    const [{ me, actor, heard }] = await players([2, 2]);
    for (let tap = 1; tap <= 24; tap++) {
      me.steer(RIGHT);
      if (tap % 3 === 0) me.steer(NONE);
      await run(FRAME_MS);
      expect(me.position.x).toBeGreaterThan(cellCenter(1 + tap, 2).x);
      await run((tap % 3) * 80);
      me.steer(NONE);
      await run(507);
      expect([me.position, actor.position]).toEqual([cellCenter(2 + tap, 2), cellCenter(2 + tap, 2)]);
    }
    expect(heard).toEqual([]);
  });

  test("taps during a step wait their turn", async () => {
    const { players, run, press } = await town(field(20, 9), { steps });
    const [{ me, actor, heard }] = await players([2, 2]);
    for (const direction of [RIGHT, DOWN, DOWN, LEFT]) {
      await press(me, direction, 50);
      await run(60);
    }
    await run(1500);
    expect([actor.position, actor.facing, heard]).toEqual([cellCenter(2, 4), LEFT, []]);
  });

  test("a held key has no pauses on any terrain, and is about a leg a second", async () => {
    const rows = field(200, 5);
    rows[3] = "...===~~~".padEnd(200, ".");
    const { players, run, room } = await town(rows, { steps, speed: 37 });
    const [{ me, actor, heard }, { me: other }] = await players([2, 2], [2, 3]);
    me.steer(RIGHT);
    other.steer(RIGHT);
    const legs = new Set();
    for (const endTick = room.tick + 200; room.tick < endTick; ) {
      const before = [me.position, other.position];
      await run(FRAME_MS);
      expect(distance(before[0], me.position)).toBeGreaterThan(0.85 * 0.037 * FRAME_MS);
      expect(distance(before[1], other.position)).toBeGreaterThan(0.3 * 0.037 * FRAME_MS);
      legs.add(`${actor.entity.startTick} ${actor.entity.endTick}`);
    }
    expect(actor.cell.x).toBeGreaterThanOrEqual(46);
    expect(legs.size).toBeLessThanOrEqual(14);
    expect(heard).toEqual([]);
  });

  test("clicks, dashes, pushes, teleports and stops keep to the lines and end on a centre", async () => {
    const { players, run, told } = await town(field(40, 40), { steps });
    const [{ me, actor, heard, goTo }] = await players([2, 2]);
    const settle = async () => {
      for (let frame = 0; frame < 30 || actor.moving; frame++) {
        await run(FRAME_MS);
        expect(isOnLines(actor.position, steps)).toBe(true);
      }
      await run(600);
      expect([actor.position, me.position]).toEqual(Array(2).fill(cellCenter(actor.cell.x, actor.cell.y)));
      return actor.cell;
    };
    goTo(12, 7);
    expect(await settle()).toEqual({ x: 12, y: 7 });
    actor.allowDash({ distance: 26, durationMs: 150, cooldownMs: 0 });
    await run(400);
    me.steer(RIGHT);
    await run(100);
    me.steer(NONE);
    expect(me.dash({ x: 0.1, y: 1 })).toBe(true);
    expect(await settle()).toEqual({ x: 13, y: 10 });
    expect(heard).toEqual([]);
    actor.push({ x: 17, y: 16 }, 200);
    expect(await settle()).toEqual(steps === 4 ? { x: 16, y: 10 } : { x: 15, y: 12 });
    actor.teleport({ x: 161, y: 167 });
    expect(await settle()).toEqual({ x: 20, y: 20 });
    const arrivals = told("arrive").length;
    for (const [index, halt] of [
      () => actor.stop(),
      () => actor.root(100),
      () => actor.setSpeed(0),
    ].entries()) {
      actor.walkTo(cellCenter(39, 20));
      await run(100);
      halt();
      expect(await settle()).toEqual({ x: 21 + index, y: 20 });
    }
    expect(told("arrive").length).toBe(arrivals);
  });

  test("two keys at a wall slide along it, and one turns the player to face it", async () => {
    const { players, run, press } = await town(["########", "#S.....#", "####.###", "########"], { steps });
    const [{ me, actor, heard }] = await players([1, 1]);
    await press(me, UP, 30);
    await run(400);
    expect([actor.cell, actor.facing]).toEqual([{ x: 1, y: 1 }, UP]);
    me.steer(RIGHT);
    await press(me, { x: 1, y: 1 }, 2000);
    await run(400);
    expect([actor.cell, heard]).toEqual([{ x: 4, y: 2 }, []]);
  });
});

test("a diagonal takes √2 as long, cuts no corner, and enters no cell beside its way", async () => {
  const cells = [];
  const hooks = { onCellChange: (_actor, { x, y }) => cells.push(`${x},${y}`) };
  const rows = field(30, 30);
  rows[0] = ".#".padEnd(30, ".");
  const { npc, world, room } = await town(rows, { steps: 8, hooks });
  const ticksTo = async (walker, x, y) => {
    const { tick } = room;
    cells.length = 0;
    walker.walkTo(cellCenter(x, y));
    await world.stepUntil(() => !walker.moving);
    return room.tick - tick;
  };
  const walker = npc(5, 25);
  expect(await ticksTo(walker, 25, 5)).toBe(Math.ceil(100 * Math.SQRT2));
  expect(cells).toEqual(Array.from({ length: 20 }, (_, index) => `${6 + index},${24 - index}`));
  for (const [x, y] of [
    [24, 6],
    [25, 5],
    [24, 4],
    [25, 5],
  ]) {
    expect(await ticksTo(walker, x, y)).toBe(8);
    expect(cells).toEqual([`${x},${y}`]);
  }
  await ticksTo(npc(0, 0), 1, 1);
  expect(cells).toEqual(["0,1", "1,1"]);
});

test("a MoveReq's goal counts as its cell's centre, and what is not in line is OffGrid", async () => {
  const { npc, room, run } = await town(field(9, 9), { steps: 4 });
  const walker = npc(2, 2);
  const judge = (type, payload) => {
    const request = { op: "request", id: walker.body.id, type, payload, timed: false, stale: false };
    return room.engine.zone.simulation.request(request).admission.reason ?? "Ok";
  };
  const move = (goal) => judge(MessageType.MoveReq, encodeMoveReq(goal, 0));
  const route = (...corners) => judge(MessageType.RouteClaim, encodeRoute({ startTick: room.tick, corners }));
  const claim = (...points) =>
    judge(
      MessageType.PathClaim,
      encodePathPacket({
        pathId: room.tick + 1,
        mapVersion: room.state.mapVersion,
        startTick: room.tick,
        points,
      }),
    );
  expect([
    move(cellCenter(3, 3)),
    route(cellCenter(2, 4), cellCenter(3, 5)),
    route({ x: 21, y: 36 }),
    claim({ x: 2, y: 2, tick: 0 }, { x: 3, y: 3, tick: 20 }),
  ]).toEqual(Array(4).fill("OffGrid"));
  expect(move({ x: 33, y: 23 })).toBe("Ok");
  await run(100);
  // It is stepping to (3, 2), and goes on from there.
  expect([move(cellCenter(2, 3)), move(cellCenter(3, 3))]).toEqual(["OffGrid", "Ok"]);
  await run(1000);
  expect(claim({ x: 3, y: 3, tick: 0 }, { x: 3, y: 5, tick: 10 }, { x: 4, y: 5, tick: 15 })).toBe("Ok");
  await run(1000);
  expect(walker.position).toEqual(cellCenter(4, 5));
});

test("a door that closes ahead ends the route on a centre, and one that closes on a step takes it back", async () => {
  const { npc, room, run, told } = await town(field(20, 5), { steps: 4 });
  const [early, late] = [npc(2, 1), npc(2, 3)];
  for (const walker of [early, late]) walker.walkTo({ x: 150, y: walker.position.y });
  await run(100);
  room.closeCells([
    { x: 9, y: 1 },
    { x: 3, y: 3 },
  ]);
  await run(500);
  expect([early.position, late.position]).toEqual([cellCenter(3, 1), cellCenter(2, 3)]);
  expect(told("blocked").map(({ actor, by }) => [actor.id, by])).toEqual([
    [early.id, undefined],
    [late.id, undefined],
  ]);
  expect(told("arrive")).toEqual([]);
});

test("logging out in a step gains no ground, and a held key outlasts a reconnection and a portal", async () => {
  const portals = [{ x: 30, y: 2, width: 1, height: 1, map: "cave", cell: { x: 3, y: 3 } }];
  const maps = [tileMap(field(40, 5), { portals }), tileMap(field(9, 9), { name: "cave", steps: 8 })];
  const { world, run } = await town([], { maps, steps: 4 });
  const guestKey = "the-key-of-a-guest-who-steps";
  const first = await world.join({ guestKey });
  const actor = world.actorOf(first);
  actor.setSpeed(4);
  actor.walkTo(cellCenter(3, 2));
  await run(1500);
  await first.leave();
  const me = await world.join({ guestKey });
  expect([me.position, me.map.steps]).toEqual([cellCenter(2, 2), 4]);
  me.steer(RIGHT);
  await run(1100);
  world.cut(me, 300);
  await world.stepUntil(() => me.map.name === "cave");
  await run(3000);
  expect([me.position, me.map.steps]).toEqual([cellCenter(8, 3), 8]);
});

test("a reload can give a map steps, and take them away", async () => {
  const { world, players, run, press } = await town(field(30, 30));
  const [{ me, actor, goTo }] = await players([2, 2]);
  goTo(25, 9);
  await run(1130);
  await world.reloadMap(tileMap(field(30, 30), { steps: 4 }));
  expect(actor.position).toEqual(cellCenter(actor.cell.x, actor.cell.y));
  await run(1000);
  const { x, y } = actor.cell;
  await press(me, DOWN, 20);
  await run(1000);
  expect(actor.position).toEqual(cellCenter(x, y + 1));
  await world.reloadMap(tileMap(field(30, 30)));
  await run(500);
  await press(me, { x: 3, y: 1 }, 330);
  await run(500);
  expect(isOnLines(actor.position, 8)).toBe(false);
  await expect(world.reloadMap(tileMap(field(30, 30), { steps: 6 }))).rejects.toThrow(
    "steps: must be 4 or 8",
  );
});

test("another value is an error that says where it is", async () => {
  const map = tileMap(field(5, 5));
  await expect(openWorld({ maps: [map], steps: 6 })).rejects.toThrow(
    "the option steps must be 4 or 8; got 6",
  );
  await expect(openWorld({ maps: [{ ...map, steps: "4" }] })).rejects.toThrow(
    'the steps of the map "town" must be 4 or 8; got the text "4"',
  );
  await expect(openWorld({ maps: [map], solid: "yes" })).rejects.toThrow(
    "the option solid needs true or false",
  );
});
