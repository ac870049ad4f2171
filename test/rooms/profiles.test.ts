import { describe, expect, test, vi } from "vitest";
import { cellCenter, encodeMoveReq, MessageType } from "../../shared/index.js";
import { MapRoom } from "../../src/index.js";
import { mapOf, openMap, terrainMap } from "../support/maps.js";
import { testServer } from "../support/server.js";
import { openWorld } from "../support/world.js";
import { guestKey } from "../world/support.js";

const lake = terrainMap("lake", ["S..wwwww~~", "...wwwww~~", "...wwwww~~"]);

test("bad values are named, and change nothing", async () => {
  const world = await openWorld({ maps: [lake] });
  const room = world.room();
  const actor = world.actorOf(await world.join());
  for (const [call, message] of [
    [() => actor.setTerrainSpeeds({ water: 1, swamp: -1 }), /"swamp".*-1/],
    [() => actor.setRadius(17), "0 to 16, got 17"],
    [() => actor.setRadius(14), "radius 14 would fit nowhere"],
    [() => actor.setMaxPace(0), "maximum pace must be a number from 0.1"],
    [() => actor.allowDash({ distance: 8, durationMs: 100 }), /cooldownMs.*undefined/],
    [() => actor.push({ x: Number.NaN, y: 0 }, 100), "NaN"],
    [() => actor.push({ x: 1, y: 0 }, -5), /durationMs.*-5/],
    [() => actor.teleport(cellCenter(5, 1)), "in or on a wall"],
    [() => room.spawnNpc({ name: "Ogre", radius: 5, at: cellCenter(0, 0) }), "no body of radius 5"],
    [() => room.spawnNpc({ name: "Ogre", radius: 16 }), "radius 16 would fit nowhere"],
  ])
    expect(call).toThrow(message);
  expect([actor.position, actor.radius, actor.moving, room.actors.size]).toEqual([
    cellCenter(0, 0),
    0,
    false,
    1,
  ]);
  await expect(openWorld({ maps: [lake], radius: 14 })).rejects.toThrow(
    'radius 14 fits nowhere on the map "lake"',
  );
  await expect(openWorld({ maps: [{ ...openMap("x", 3, 3), terrain: lake.terrain }] })).rejects.toThrow(
    "10x3",
  );
});

test("a body spawns, grows and is shut out of a door only where it fits", async () => {
  const world = await openWorld({
    maps: [mapOf("yard", ["S......", ".......", ".......", "......."])],
    radius: 5,
  });
  const room = world.room();
  const npc = room.spawnNpc({ name: "Ogre" });
  expect([npc.position, npc.radius]).toEqual([{ x: 8, y: 8 }, 5]);
  npc.setRadius(9);
  expect(npc.position).toEqual(cellCenter(1, 1));
  room.closeCells([{ x: 0, y: 1 }]);
  expect(npc.position).toEqual(cellCenter(2, 1));
  const column = (x) => [0, 1, 2, 3].map((y) => ({ x, y }));
  expect(() => room.closeCells([...column(2), ...column(4)])).toThrow("radius 9 would fit nowhere");
  expect([npc.position, room.walls.blocked(2, 0)]).toEqual([cellCenter(2, 1), false]);
});

test("walkTo can end exactly on a point, and destination says where", async () => {
  const world = await openWorld({ maps: [lake] });
  const npc = world.room().spawnNpc({ name: "Duck", at: cellCenter(5, 1), terrainSpeeds: { water: 2 } });
  const point = { x: 70.25, y: 17.5 };
  npc.walkTo(point);
  expect(npc.destination).toEqual(cellCenter(8, 2));
  npc.walkTo(point, { exact: true });
  expect(npc.destination).toEqual(point);
  await world.step(40);
  expect([npc.position, npc.destination, npc.terrain]).toEqual([point, undefined, "swamp"]);
});

test("a push ends at a wall, also one that closes on its way, and is no arrival", async () => {
  const onArrive = vi.fn();
  class Game extends MapRoom {
    onArrive = onArrive;
  }
  const world = await openWorld({ maps: [openMap("field", 30, 5)], room: Game });
  const room = world.room();
  const [free, stopped] = [1, 3].map((y) => room.spawnNpc({ name: "Crate", at: cellCenter(1, y), speed: 0 }));
  for (const npc of [free, stopped]) npc.push({ x: 80, y: 0 }, 500);
  await world.step(2);
  room.closeCells([{ x: 8, y: 3 }]);
  await world.step(8);
  expect([free.position, free.moving, onArrive.mock.calls]).toEqual([cellCenter(11, 1), false, []]);
  expect(stopped.position.x).toBeCloseTo(63.85, 1);
});

describe("someone who logged out on a lake", () => {
  const later = (room) => room.clock.duration(200);
  test.each([
    ["is there again if onEnter gives them their boat", true, undefined, cellCenter(6, 1)],
    ["also if it does so late", true, later, cellCenter(6, 1)],
    ["is put ashore if it does not", false, undefined, cellCenter(8, 1)],
    ["also if it takes its time", false, later, cellCenter(8, 1)],
  ])("%s", async (_, hasBoat, wait, place) => {
    const equip = (player) => {
      player.setRadius(2);
      if (hasBoat) player.setTerrainSpeeds({ water: 1 });
    };
    class Game extends MapRoom {
      onEnter = (player) => (wait ? wait(this).then(() => equip(player)) : equip(player));
    }
    const world = await openWorld({ maps: [lake], room: Game });
    const first = await world.join({ guestKey });
    await world.step(10);
    world.actorOf(first).setTerrainSpeeds({ water: 1 });
    world.actorOf(first).teleport(cellCenter(6, 1));
    await first.leave();
    const again = await world.join({ guestKey });
    await world.step(10);
    expect([again.position, world.actorOf(again).body.ground.radius]).toEqual([place, 2]);
  });

  test("cannot sail on while onEnter has yet to say whether they have a boat", async () => {
    let decide;
    class Game extends MapRoom {
      onEnter = () => new Promise((resolve) => (decide = resolve));
    }
    const world = await openWorld({ maps: [lake], room: Game });
    const first = await world.join({ guestKey });
    world.actorOf(first).setTerrainSpeeds({ water: 1 });
    world.actorOf(first).teleport(cellCenter(3, 1));
    await first.leave();
    const again = await world.join({ guestKey });
    again.moveTo(cellCenter(9, 1));
    await world.step(60);
    expect(world.actorOf(again).position).toEqual(cellCenter(3, 1));
    decide();
    await world.step(10);
    again.moveTo(cellCenter(0, 0));
    await world.step(40);
    expect(world.actorOf(again).position).toEqual(cellCenter(0, 0));
  });
});

test("a client that cannot predict terrain is moved over it correctly by MoveReq", async () => {
  const server = await testServer({ maps: [terrainMap("bog", ["S~~~w"])] });
  const ada = await server.join();
  ada.room.sendBytes(MessageType.MoveReq, encodeMoveReq({ x: 24, y: 4 }, 0));
  await server.step(10);
  const actor = server.room().actors.get(ada.id);
  expect(actor.position.x).toBeCloseTo(8 + (0.5 - 4 / 32) * 32 * 0.4, 9);
  await server.step(30);
  ada.move(36, 4);
  await server.step();
  expect([actor.position.x, ada.replies.map(({ reason }) => reason)]).toEqual([24, ["Ok", "ThroughWall"]]);
});
