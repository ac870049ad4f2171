import { expect, test, vi } from "vitest";
import { cellCenter, distance, lineBlocked } from "../../shared/index.js";
import { mapOf, terrainMap } from "../support/maps.js";
import { FRAME_MS, scene } from "./scene.js";

async function withTarget(map, npcOptions) {
  const play = await scene(map);
  const npc = play.room.spawnNpc({ name: "Rat", ...npcOptions });
  await play.run(500);
  const gap = () => distance(play.me.position, play.me.others.get(npc.id).position);
  const arrivals = [];
  play.me.on("arrive", () => arrivals.push(gap()));
  return { ...play, npc, gap, arrivals };
}

test("it sets off on the next frame, arrives once in range, and follows on without a correction", async () => {
  const { me, npc, gap, arrivals, frames, run, heard } = await withTarget(undefined, {
    at: cellCenter(14, 6),
    speed: 20,
  });
  expect(me.follow(npc.id, { range: 12 })).toBe(true);
  expect((await frames(FRAME_MS)).own[0]).toBeGreaterThan(0.4);
  await run(4000);
  expect([arrivals.length, arrivals[0] <= 12, gap() > 6, me.moving]).toEqual([1, true, true, false]);
  npc.walkTo(cellCenter(40, 15));
  for (let frame = 0; frame < 700; frame++) {
    me.follow(npc.id, { range: 12 });
    await run(FRAME_MS);
    expect(gap()).toBeLessThan(14);
  }
  npc.teleport(cellCenter(46, 5));
  // Until the screen shows the jump, it may still arrive at the old place.
  await run(400);
  const before = arrivals.length;
  await run(5000);
  expect([arrivals.length - before, gap() <= 12]).toEqual([1, true]);
  expect(heard.filter(({ name }) => name !== "arrive")).toEqual([]);
});

test("both sides say whom they follow, and whether they are in range now", async () => {
  const { me, npc, room, actor, run } = await withTarget(undefined, { at: cellCenter(14, 6), speed: 0 });
  const said = () => [me.following?.id, me.inRange, npc.inRange];
  expect(said()).toEqual([undefined, false, false]);
  me.follow(npc.id, { range: 12 });
  npc.follow(actor, { range: 12 });
  await run(200);
  expect(said()).toEqual([npc.id, false, false]);
  await run(4000);
  expect(said()).toEqual([npc.id, true, true]);
  actor.push({ x: -40, y: 0 }, 200);
  await run(600);
  expect(said()).toEqual([npc.id, false, false]);
  await run(3000);
  expect(said()).toEqual([npc.id, true, true]);
  me.stop();
  npc.stop();
  expect(said()).toEqual([undefined, false, false]);

  const pet = room.spawnNpc({ name: "Pet", at: npc.position });
  pet.follow(npc);
  me.follow(npc.id, { range: 12 });
  await run(500);
  expect([pet.inRange, me.inRange]).toEqual([true, true]);
  room.removeNpc(npc);
  expect(pet.inRange).toBe(false);
  await run(500);
  expect(said()).toEqual([undefined, false, false]);
});

test("a wall between is walked round, and water is no wall to the line", async () => {
  const walled = await withTarget(mapOf("yard", ["S.#..", "..#..", "....."]), { at: cellCenter(3, 0) });
  walled.me.follow(walled.npc.id, { range: 30 });
  await walled.run(3000);
  expect([
    walled.arrivals.length,
    lineBlocked(walled.room.walls, walled.actor.position, walled.npc.position),
  ]).toEqual([1, false]);

  const moat = await withTarget(terrainMap("moat", ["S....w.."]), { at: cellCenter(6, 0) });
  moat.me.follow(moat.npc.id, { range: 20 });
  await moat.run(3000);
  expect([moat.arrivals.length, moat.actor.cell.x]).toEqual([1, 4]);
});

test("a target that is shut away is waited for, without a request, until the door opens", async () => {
  const { me, npc, room, run, arrivals } = await withTarget(mapOf("lane", ["S..........."]), {
    at: cellCenter(11, 0),
  });
  room.closeCells([{ x: 5, y: 0 }]);
  me.follow(npc.id);
  await run(3000);
  const sent = vi.spyOn(me.room, "sendBytes");
  await run(3000);
  expect([arrivals, sent.mock.calls.length < 6]).toEqual([[], true]);
  room.openCells([{ x: 5, y: 0 }]);
  await run(3000);
  expect(arrivals).toHaveLength(1);
});

test("it outlasts a push and a reconnection, and ends with other input or when the target is gone", async () => {
  const { world, room, me, actor, npc, gap, run, goTo } = await withTarget(undefined, {
    at: cellCenter(10, 2),
  });
  const abandoned = vi.fn();
  me.on("abandon", abandoned);
  me.follow(npc.id);
  await run(500);
  actor.push({ x: 0, y: 30 }, 200);
  await run(500);
  world.cut(me, 500);
  await run(6000);
  expect([gap() <= 12, abandoned.mock.calls]).toEqual([true, []]);
  goTo(2, 2);
  await run(4000);
  expect(me.position).toEqual(cellCenter(2, 2));
  me.follow(npc.id);
  room.removeNpc(npc);
  await run(1000);
  expect([abandoned.mock.calls, actor.moving, me.follow(npc.id)]).toEqual([
    [[{ x: 10, y: 2 }]],
    false,
    false,
  ]);
  expect(() => me.follow(npc.id, { range: -1 })).toThrow("got -1");
});
