import { expect, test, vi } from "vitest";
import { cellCenter } from "../../shared/index.js";
import { mapOf, openMap } from "../support/maps.js";
import { FRAME_MS, scene } from "./scene.js";

const [UP, DOWN, LEFT, RIGHT] = [
  { x: 0, y: -1 },
  { x: 0, y: 1 },
  { x: -1, y: 0 },
  { x: 1, y: 0 },
];
const rounded = ({ x, y }) => ({ x: Math.round(x * 50) / 50 + 0, y: Math.round(y * 50) / 50 + 0 });

async function play(map, options) {
  const played = await scene(map, options);
  const { me, seen, world } = played;
  const expectAll = (direction) =>
    expect([me.facing, world.actorOf(me).facing, seen().facing].map(rounded)).toEqual(
      Array(3).fill(direction),
    );
  return { ...played, expectAll };
}

test("a turn lasts until the next walk, and nobody sees the old heading in between", async () => {
  const { me, seen, steer, run, expectAll, heard } = await play();
  expectAll(DOWN);
  me.face({ x: 0, y: -7 });
  expect(me.facing).toEqual(UP);
  await run(500);
  expectAll(UP);
  steer(1, 0);
  expect(me.facing).toEqual(RIGHT);
  for (let frame = 0; frame < 40; frame++) {
    await run(FRAME_MS);
    expect([UP, RIGHT]).toContainEqual(rounded(seen().facing));
  }
  steer(0, 0);
  await run(500);
  expectAll(RIGHT);
  expect(heard).toEqual([]);
});

test("a turn and a move in one frame count in their order", async () => {
  const { me, goTo, run, expectAll } = await play();
  me.face(UP);
  goTo(5, 2);
  await run(2000);
  expectAll(RIGHT);
  goTo(8, 2);
  me.face(UP);
  await run(2000);
  expectAll(UP);
});

test("a held aim can be set on every frame while steering, and costs no move and no message", async () => {
  const { me, room, steer, run, expectAll, heard, refusals } = await play();
  const aims = [];
  room.onMessage("fire", (client) => aims.push(room.actors.get(client.sessionId).facing));
  for (let frame = 0; frame < 600; frame++) {
    steer(frame % 200 < 100 ? 1 : -1, Math.sin(frame / 20) / 4);
    me.face({ x: Math.cos(frame), y: Math.sin(frame) }, { hold: true });
    await run(FRAME_MS);
  }
  me.face(LEFT, { hold: true });
  steer(1, 0);
  await run(500);
  expectAll(LEFT);
  me.face(UP, { hold: true });
  me.send("fire");
  await run(500);
  me.face(undefined);
  await run(500);
  steer(0, 0);
  await run(500);
  expectAll(RIGHT);
  expect([aims, heard, refusals, me.status]).toEqual([[UP], [], [], "connected"]);
});

test("a key held against a wall turns the player, and a push does not", async () => {
  const { actor, steer, run, expectAll } = await play(
    mapOf("cell", ["##########", "#....S...#", "##########"]),
  );
  steer(0, -1);
  await run(700);
  steer(0, 1);
  await run(700);
  steer(0, 0);
  await run(500);
  expectAll(DOWN);
  steer(1, 0);
  await run(300);
  steer(0, 0);
  await run(500);
  actor.push({ x: -24, y: 0 }, 400);
  for (let frame = 0; frame < 60; frame++) {
    await run(FRAME_MS);
    expectAll(RIGHT);
  }
  expect(actor.heading).toEqual(LEFT);
});

test("the game turns NPCs and players, also in onEnter, and a latecomer sees it", async () => {
  const hooks = { onEnter: (player) => player.face(LEFT) };
  const { world, room, actor, run, expectAll } = await play(undefined, { hooks });
  expectAll(LEFT);
  actor.face(UP, { hold: true });
  actor.walkTo(cellCenter(9, 2));
  const npc = room.spawnNpc({ name: "Guard", at: cellCenter(4, 4) });
  npc.face(RIGHT);
  npc.face({ x: 0, y: 0 });
  await run(600);
  expectAll(UP);
  actor.face(undefined);
  await run(2000);
  expectAll(RIGHT);
  const late = await world.join();
  await run(200);
  expect(late.others.get(npc.id).facing).toEqual(RIGHT);
  npc.walkTo(cellCenter(4, 6));
  await run(1500);
  expect([npc.facing, late.others.get(npc.id).facing]).toEqual([DOWN, DOWN]);
  expect(() => npc.face({ x: Number.NaN, y: 0 })).toThrow("face needs finite x and y");
  expect(() => late.face(UP, { hold: 1 })).toThrow("hold must be true or false");
});

test("the facing lasts through a reconnection and travel", async () => {
  const maps = [openMap("field", 20, 20), openMap("cave", 20, 20)];
  const { world, me, room, actor, run, expectAll } = await play(undefined, { maps });
  me.face(LEFT);
  await run(300);
  world.cut(me, 500);
  await run(4000);
  expectAll(LEFT);
  void room.travel(actor, { map: "cave" });
  await run(3000);
  expect([me.map.name, me.facing, world.actorOf(me).facing]).toEqual(["cave", LEFT, LEFT]);
});

test("after a walk that the game has overruled, everyone agrees on the facing", async () => {
  const { actor, steer, run, expectAll } = await play();
  steer(1, 0);
  await run(500);
  actor.root();
  steer(0, 1);
  await run(FRAME_MS * 2);
  steer(0, 0);
  await run(1500);
  expectAll(DOWN);
});

test("a turn that the game makes during a cut reaches the screen", async () => {
  const { world, me, actor, run, expectAll } = await play();
  world.cut(me, 500);
  await run(200);
  actor.face(LEFT);
  await run(4000);
  expectAll(LEFT);
});

test("someone at rest who agrees with the room sends no Face", async () => {
  const { actor, steer, run } = await play();
  const turns = vi.spyOn(actor, "turnByClient");
  for (const hidden of [false, true]) {
    actor.setHidden(hidden);
    steer(hidden ? -1 : 1, 0.3);
    await run(300);
    steer(0, 0);
    await run(2000);
  }
  expect(turns).not.toHaveBeenCalled();
});

test("a rooted player whom the game walks has the pace at which they go", async () => {
  const { me, actor, run } = await play();
  actor.setMaxPace(2);
  me.setPace(2);
  await run(600);
  const unitsInASecond = async () => {
    const { x } = actor.position;
    await run(1000);
    return Math.round(actor.position.x - x);
  };
  actor.root();
  actor.walkTo(cellCenter(100, 2));
  expect([await unitsInASecond(), actor.pace, me.pace]).toEqual([32, 1, 1]);
  actor.unroot();
  expect([await unitsInASecond(), actor.pace, me.pace]).toEqual([64, 2, 2]);
});

test("whoever comes into view later sees the heading of a last leg that is mostly rounding", async () => {
  const { world, run } = await scene();
  const at = cellCenter(5, 5);
  const npc = world.room().spawnNpc({ name: "npc", at });
  npc.walkTo({ x: at.x - 0.03, y: at.y }, { exact: true });
  await run(500);
  const { facing } = (await world.join()).others.get(npc.id);
  expect([npc.facing, facing].map(rounded)).toEqual([LEFT, LEFT]);
});
