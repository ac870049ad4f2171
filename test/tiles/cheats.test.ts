import { describe, expect, test } from "vitest";
import { cellCenter, MessageType } from "../../shared/index.js";
import { encodeViewTime } from "../../shared/protocol/control.js";
import { encodeShoot } from "../../shared/protocol/shots.js";
import { CORRIDOR, cheat } from "./cheat.js";
import { RIGHT } from "./support.js";

describe.each([4, undefined])("with steps %s", (steps) => {
  test("a dash that is to follow a push opens no portal during it", async () => {
    const taken = [];
    const { world, actor, dash, send, told } = await cheat(CORRIDOR, {
      steps,
      map: { portals: [{ x: 0, y: 0, width: 20, height: 1, map: "town" }] },
      hooks: { onPortal: () => taken.push("portal") < 0 },
    });
    actor.push({ x: 80, y: 0 }, 500);
    await world.step(3);
    dash(10);
    send(MessageType.TakePortal, new Uint8Array());
    await world.step(2);
    expect([taken, told("refusal")]).toEqual([[], []]);
  });

  test.each([0, 4])("a route that is to follow a dash does not outrun a new speed of %i", async (speed) => {
    const hooks = { onDash: (player) => player.setSpeed(speed) };
    const { world, actor, dash, route, told } = await cheat(CORRIDOR, { steps, hooks });
    actor.allowDash({ distance: 40, durationMs: 200, cooldownMs: 0 });
    dash(2);
    route(6, cellCenter(39, 0));
    await world.step(46);
    expect(told("refusal")).toEqual([]);
    expect(actor.position.x).toBeGreaterThanOrEqual(44);
    expect(actor.position.x).toBeLessThanOrEqual(44 + 2 * speed);
  });

  test("a position or an offset whose numbers are texts, as a message may have them, is refused", async () => {
    const { room, actor } = await cheat(CORRIDOR, { steps });
    const point = { x: "12", y: "4" };
    expect(() => actor.teleport(point)).toThrow("('12', '4')");
    expect(() => actor.push(point, 100)).toThrow("('12', '4')");
    expect(() => room.spawnNpc({ at: point })).toThrow("('12', '4')");
  });

  test("a dash that a guard stops carries neither a shot nor a swing past him", async () => {
    const columns = {};
    const { world, room, me, actor, npc, dash, send } = await cheat(CORRIDOR, {
      steps,
      hooks: { onShot: ({ position }) => Object.assign(columns, { shot: Math.floor(position.x / 8) }) },
    });
    room.onMessage("swing", () => {
      columns.swing = Math.floor(room.seenBy(actor).positionOf(actor).x / 8);
    });
    npc(2, 0, { solid: true });
    actor.allowShot("dart", { speed: 80, range: 40, radius: 0, cooldownMs: 0 });
    await world.step(2);
    const tick = room.tick + 3;
    dash(2);
    send(MessageType.Shoot, encodeShoot({ serial: 1, tick, viewTick: tick, direction: RIGHT, kind: "dart" }));
    // The library's own stamp is replaced on its way out.
    const { sendBytes } = me.room;
    me.room.sendBytes = (type, bytes) =>
      sendBytes.call(
        me.room,
        type,
        type === MessageType.ViewTime ? encodeViewTime({ othersTick: tick, ownTick: tick }) : bytes,
      );
    me.send("swing");
    await world.step(6);
    expect([actor.cell.x, columns]).toEqual([1, { shot: 1, swing: 1 }]);
  });
});

test.each([
  ["over a ledge", "S.<..."],
  ["into a wall, and from there to the spawn", "S.#..."],
])("saving a position by its part of a world rounds nobody %s", async (_, row) => {
  const parts = [{ name: "west", x: 0, y: 0, width: 6, height: 1, origin: { x: 100, y: 0 } }];
  const { world, actor, route, logInAgain } = await cheat([row], { map: { parts } });
  route(0, { x: 16 - 1e-14, y: 4 });
  await world.step(20);
  expect(actor.position.x).toBe(16 - 1e-14);
  const { position, cell } = await logInAgain();
  expect([cell.x, position.x]).toEqual([1, expect.closeTo(16, 6)]);
});
