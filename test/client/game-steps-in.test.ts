import { describe, expect, test } from "vitest";
import { cellCenter, distance, MessageType, TICK_MS } from "../../shared/index.js";
import { encodeDash } from "../../shared/protocol/timed-requests.js";
import { openMap } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";
import { FRAME_MS, scene } from "./scene.js";

test.each([
  ["teleport", (actor) => actor.teleport(cellCenter(5, 5))],
  ["stop", (actor) => actor.stop()],
  ["walkTo", (actor) => actor.walkTo(cellCenter(9, 1))],
  ["root and unroot", (actor) => [actor.root(), actor.unroot()]],
  ["a shorter push", (actor) => actor.push({ x: 1, y: 0 }, 50)],
])("a push that the game ends by %s frees the client as soon as it has heard", async (_name, end) => {
  const { me, actor, steer, run } = await scene();
  actor.push({ x: 120, y: 0 }, 3000);
  await run(250);
  steer(0, 1);
  end(actor);
  const { y } = actor.position;
  await run(800);
  expect(actor.position.y).toBeGreaterThan(y + 12);
  expect(me.position.y).toBeGreaterThan(actor.position.y);
});

describe.each([
  ["stands", () => {}],
  ["walks on", (npc) => npc.walkTo(cellCenter(14, npc.cell.y))],
])("someone who %s", (_name, walk) => {
  test.each([1, 2, 3])("is drawn on no frame between the ends of a teleport by %i cells", async (cells) => {
    const { room, watcher, run } = await scene();
    const npc = room.spawnNpc({ name: "", at: cellCenter(2, 2) });
    walk(npc);
    await run(300);
    const rows = new Set();
    for (const down of [cells, 0, -cells, cells]) {
      npc.teleport({ x: npc.position.x, y: npc.position.y + 8 * down });
      walk(npc);
      for (let frame = 0; frame < 25; frame++) {
        await run(FRAME_MS);
        rows.add(watcher.others.get(npc.id).position.y);
      }
    }
    expect([...rows]).toEqual([20, 20 + 8 * cells]);
  });
});

describe.each([undefined, LAG])("over %o", (network) => {
  async function watched() {
    const world = await openWorld({ maps: [openMap("field", 30, 10)], seed: 3 });
    const watcher = await world.join({ network });
    await world.step(60);
    const events = [];
    for (const name of ["enter", "leave"])
      watcher.on(name, ({ position }) => events.push([name, position.x]));
    return { world, room: world.room(), watcher, events };
  }

  test.each([100, 57, 31.3])(
    "an NPC that is removed on arriving after %d units is drawn all the way",
    async (units) => {
      const { world, room, watcher, events } = await watched();
      room.onArrive = (npc) => room.removeNpc(npc);
      const npc = room.spawnNpc({ name: "", at: { x: 12, y: 20 } });
      npc.walkTo({ x: 12 + units, y: 20 }, { exact: true });
      let last;
      while (events.length < 2) {
        last = watcher.others.get(npc.id)?.position.x;
        await world.step(FRAME_MS / TICK_MS);
      }
      expect(events[1][1]).toBeCloseTo(12 + units, 3);
      expect(last).toBeGreaterThan(12 + units - 0.52);
    },
  );

  test("one that is removed on its way leaves there, and one that is back at once leaves and enters", async () => {
    const { world, room, watcher, events } = await watched();
    const npc = room.spawnNpc({ name: "", at: { x: 12, y: 20 } });
    npc.walkTo({ x: 200, y: 20 });
    await world.step(10);
    for (const hidden of [true, false]) {
      npc.setHidden(hidden);
      await world.step();
    }
    await world.step(10);
    expect(watcher.others.get(npc.id).entity).toBe(watcher.room.state.entities.get(npc.id));
    room.removeNpc(npc);
    await world.step(8);
    expect(events.map(([name]) => name)).toEqual(["enter", "leave", "enter", "leave"]);
    expect(events[3][1] - npc.position.x).toBeGreaterThanOrEqual(0);
    expect(events[3][1] - npc.position.x).toBeLessThan(network ? 3.3 : 1.7);
  });
});

test.each([0, 32])(
  "taking the dash away calls off one that was asked for ahead, but not a push of %i",
  async (units) => {
    const dashes = [];
    const { me, actor, run } = await scene(undefined, { hooks: { onDash: () => dashes.push("dash") } });
    const start = { ...actor.position };
    actor.allowDash({ distance: 40, durationMs: 100, cooldownMs: 1000 });
    if (units > 0) actor.push({ x: units, y: 0 }, 600);
    await run(200);
    const startTick = Math.floor(me.debug.tick) + 8;
    me.debug.sendRequest(MessageType.Dash, encodeDash({ startTick, direction: { x: 0, y: 1 } }));
    await run(200);
    expect(actor.body.motion.dashOrPush.kind).toBe("dash");
    actor.allowDash(undefined);
    await run(1500);
    expect(dashes).toEqual([]);
    for (const { position } of [actor, me])
      expect(distance(position, { x: start.x + units, y: start.y })).toBeCloseTo(0);
  },
);
