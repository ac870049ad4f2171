import { describe, expect, test } from "vitest";
import { cellCenter, distance, encodePathPacket, legPosition, MessageType } from "../../shared/index.js";
import { mapOf, openMap } from "../support/maps.js";
import { testServer } from "../support/server.js";

const yard = mapOf("yard", [
  "................",
  "................",
  "..S.#...........",
  "................",
  "................",
]);
const legOf = (entity) => entity.toJSON();

describe("with the stock SDK", () => {
  async function twoPlayers(map = yard) {
    const server = await testServer({ maps: [map] });
    const [ada, bob] = [await server.join({ name: "Ada" }), await server.join({ name: "Bob" })];
    await server.step();
    return { server, ada, bob, room: server.room() };
  }

  test("a move is answered, walked, and seen by a neighbour", async () => {
    const { server, ada, bob, room } = await twoPlayers();
    ada.move(20, 35, 777);
    await server.step();
    expect(ada.replies).toEqual([
      { type: MessageType.MoveResp, reason: "Ok", echo: 777, tick: 2, x: 20, y: expect.closeTo(21.6, 9) },
    ]);
    expect(legOf(bob.sees(ada.id))).toEqual({
      name: "Ada",
      fromX: 20,
      fromY: 20,
      toX: 20,
      toY: 35,
      startTick: 1,
      endTick: 10.375,
    });
    await server.step(9);
    expect(room.actors.get(ada.id).position).toEqual({ x: 20, y: 35 });
  });

  test("a claim is walked at its times, and a neighbour learns only a second of the leg under way", async () => {
    const { server, ada, bob, room } = await twoPlayers();
    ada.claim(
      1,
      [
        [2, 2, 0],
        [2, 0, 10],
        [7, 0, 40],
        [7, 0, 45],
        [9, 4, 75],
      ],
      { pathId: 9 },
    );
    const places = {};
    const goals = new Set();
    for (let tick = 2; tick <= 80; tick++) {
      await server.step();
      const seen = bob.sees(ada.id);
      places[tick] = room.actors.get(ada.id).position;
      expect(distance(legPosition(seen, tick), places[tick])).toBeLessThan(1 / 16);
      expect(seen.startTick).toBeLessThanOrEqual(tick);
      expect(seen.endTick).toBeLessThanOrEqual(tick + 21);
      goals.add(`${Math.round(seen.toX)},${Math.round(seen.toY)}`);
    }
    expect(ada.replies).toMatchObject([{ type: MessageType.PathResp, reason: "Ok", echo: 9, tick: 2 }]);
    expect([11, 41, 46, 76].map((tick) => places[tick])).toEqual([
      cellCenter(2, 0),
      cellCenter(7, 0),
      cellCenter(7, 0),
      cellCenter(9, 4),
    ]);
    expect([...goals]).toEqual(["20,4", "48,4", "60,4", "71,26", "76,36"]);
  });

  test("a distant player is absent, enters complete while standing, and does not flicker at an edge", async () => {
    const { server, ada, bob, room } = await twoPlayers(openMap("plain", 80, 8));
    room.actors.get(bob.id).teleport(cellCenter(40, 2));
    await server.step();
    expect([ada.sees(bob.id), bob.sees(ada.id)]).toEqual([undefined, undefined]);

    ada.claim(room.tick, [
      [2, 2, 0],
      [18, 2, 80],
    ]);
    await server.step(80);
    expect(legOf(ada.sees(bob.id))).toEqual({
      name: "Bob",
      fromX: 324,
      fromY: 20,
      toX: 324,
      toY: 20,
      startTick: 1,
      endTick: 1,
      teleportCount: 1,
    });

    const sightings = [];
    for (const x of [130, 120, 136, 120, 136, 120]) {
      ada.move(x, 20);
      for (let tick = 0; tick < 12; tick++) {
        await server.step();
        sightings.push(Boolean(ada.sees(bob.id)), Boolean(bob.sees(ada.id)));
      }
    }
    expect(ada.replies.map(({ reason }) => reason)).toEqual(Array(7).fill("Ok"));
    expect(sightings).not.toContain(false);
    ada.move(110, 20);
    await server.step(10);
    expect([ada.sees(bob.id), bob.sees(ada.id)]).toEqual([undefined, undefined]);
  });

  test("whoever leaves is gone from the state", async () => {
    const { server, ada, bob } = await twoPlayers();
    await ada.room.leave();
    await server.step();
    expect([...bob.room.state.entities.keys()]).toEqual([bob.id]);
  });
});

test("each refusal returns its reason and the authoritative position, in order, and changes nothing", async () => {
  const server = await testServer({ maps: [yard] });
  const ada = await server.join();
  await server.step(100);
  ada.claim(
    100,
    [
      [2, 2, 0],
      [2, 3, 500],
    ],
    { pathId: 50 },
  );
  await server.step();
  const actor = server.room().actors.get(ada.id);
  const [legBefore, motionBefore] = [legOf(ada.self), actor.body.motion];

  const good = [
    [2, 2, 0],
    [3, 3, 20],
  ];
  const claim = (startTick, points, fields) => () => ada.claim(startTick, points, { pathId: 51, ...fields });
  const packet = encodePathPacket({ pathId: 51, mapVersion: 0, startTick: 0, points: [] });
  const raw = (type, bytes) => () => ada.room.sendBytes(type, bytes);
  const cases = [
    ["ShortPayload", 0, raw(MessageType.MoveReq, new Uint8Array(19).fill(1))],
    ["NotFinite", 1, () => ada.move(Number.NaN, 20, 1)],
    ["GoalTooFar", 2, () => ada.move(44.1, 20, 2)],
    ["ThroughWall", 3, () => ada.move(42, 20, 3)],
    ["ShortPayload", 0, raw(MessageType.PathClaim, packet.subarray(1))],
    ["BadLength", 0, raw(MessageType.PathClaim, Uint8Array.of(...packet, 0))],
    ["BadChecksum", 0, raw(MessageType.PathClaim, packet.with(0, 1))],
    ["MapVersion", 51, claim(101, good, { mapVersion: ada.room.state.mapVersion ^ 1 })],
    ["StalePath", 50, claim(101, good, { pathId: 50 })],
    [
      "TooLong",
      51,
      claim(
        101,
        Array.from({ length: 129 }, (_, tick) => [2, 2, tick]),
      ),
    ],
    ["EmptyPath", 51, claim(101, [[2, 2, 0]])],
    ["Expired", 51, claim(60, good)],
    ["TimeOrder", 51, claim(112, good)],
    [
      "TimeOrder",
      51,
      claim(101, [
        [2, 2, 0],
        [3, 3, 601],
      ]),
    ],
    [
      "BadDuration",
      51,
      claim(101, [
        [2, 2, 0],
        [3, 3, 0],
      ]),
    ],
    [
      "TooFast",
      51,
      claim(101, [
        [2, 2, 0],
        [2, 4, 2],
      ]),
    ],
    [
      "ThroughWall",
      51,
      claim(101, [
        [2, 2, 0],
        [6, 2, 40],
      ]),
    ],
    [
      "Discontinuous",
      51,
      claim(101, [
        [10, 2, 0],
        [11, 2, 400],
      ]),
    ],
  ];
  for (const [, , send] of cases) send();
  await server.step();
  expect(ada.replies.slice(1).map(({ type, ...reply }) => reply)).toEqual(
    cases.map(([reason, echo]) => ({ reason, echo, tick: 102, ...actor.position })),
  );
  expect(actor.body.motion).toBe(motionBefore);
  expect(legOf(ada.self)).toEqual(legBefore);

  actor.setSpeed(0);
  ada.move(20, 24);
  claim(102, good)();
  await server.step();
  expect(ada.replies.slice(-2).map(({ reason }) => reason)).toEqual(["BadSpeed", "BadSpeed"]);
  expect(ada.left).toBeUndefined();
});

test("however many requests arrive, a tick moves an entity one step", async () => {
  const server = await testServer({ maps: [yard] });
  const ada = await server.join();
  for (let count = 0; count < 100; count++) ada.move(20, 36, count);
  await server.step();
  expect(ada.replies.map(({ echo }) => echo)).toEqual([...Array(100).keys()]);
  expect(ada.replies.at(-1).y).toBeCloseTo(21.6, 9);
});

test("a client gets one write a tick, and none when there is no news", async () => {
  const server = await testServer({ maps: [yard] });
  const ada = await server.join();
  await server.step();
  const { wire } = server.room().actors.get(ada.id).owner;
  const write = wire.write.bind(wire);
  let writes = 0;
  wire.write = (frames) => {
    writes++;
    write(frames);
  };
  ada.move(20, 36);
  ada.move(20, 4);
  await server.step(30);
  expect([writes, ada.replies.length, ada.self.toY]).toEqual([1, 2, 4]);
});

test("the room's own interval runs the ticks", async () => {
  const server = await testServer({ maps: [yard], realTime: true });
  const ada = await server.join();
  ada.move(20, 28);
  await expect
    .poll(() => server.room().actors.get(ada.id).position, { timeout: 15_000 })
    .toEqual({ x: 20, y: 28 });
});
