import { matchMaker, Protocol, Room } from "@colyseus/core";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { reserveSeat } from "../../loadtest/bots/seat.js";
import { MapRoom } from "../../rooms/map-room.js";
import { decodingWeight } from "../../rooms/wire/decoding-weight.js";
import { seededRandom } from "../../shared/math/random.js";
import { manyShapes, referenceBomb } from "../checks/abuse/hostile-bytes.js";
import { maps, rawPlayer, SPAWN } from "../server/support.js";
import { runs } from "../support/runs.js";
import { testServer, until } from "../support/server.js";

// Had the server's process been ended by any of these, vitest would report an unhandled error.

afterEach(() => {
  vi.restoreAllMocks();
});

async function expectStillServed(server, client) {
  client.move(SPAWN.x, SPAWN.y);
  await server.step();
  expect(client.left).toBeUndefined();
  expect(client.replies.at(-1).reason).toBe("Ok");
}

class Echoing extends MapRoom {
  heard = [];
  onReady() {
    this.onMessage("say", (_client, message) => this.heard.push(message));
  }
}
const say = (...msgpack) =>
  Buffer.concat([Buffer.of(Protocol.ROOM_DATA, 0xa3), Buffer.from("say"), ...msgpack]);

test("an unknown message type of any length is ignored", async () => {
  const server = await testServer({ maps });
  const client = await server.join();
  for (const type of ["x".repeat(100), "x".repeat(250), "__proto__", 77]) {
    client.room.send(type, { some: "thing" });
    client.room.sendBytes(type, Uint8Array.of(1));
  }
  await expectStillServed(server, client);
});

test("a handler, a timer or a hook that throws is logged, and the room goes on", async () => {
  const fail = (where) => () => {
    throw new Error(where);
  };
  class Faulty extends MapRoom {
    onReady() {
      this.onMessage("now", fail("handler"));
      this.onMessage("later", async () => fail("async handler")());
      this.clock.setTimeout(fail("timer"), 1);
    }
    onTick = fail("hook");
  }
  const server = await testServer({ maps, room: Faulty });
  const client = await server.join();
  client.room.send("now");
  client.room.send("later");
  await expectStillServed(server, client);
  const logged = () => new Set(server.logs.map(({ err }) => err?.message));
  await until(() => logged().has("timer"));
  expect(logged()).toEqual(new Set(["handler", "async handler", "timer", "hook"]));
});

test("a message type that is broken text prints nothing", async () => {
  const printed = vi.spyOn(console, "error");
  const server = await testServer({ maps });
  const client = await rawPlayer(server);
  for (const start of [
    [Protocol.ROOM_DATA],
    [Protocol.ROOM_DATA_BYTES | 0x80],
    [Protocol.ROOM_REQUEST, 0xcc, 1],
  ])
    for (const type of [
      [0xa1, 0xff],
      [0xd9, 1, 0x80],
      [0xda, 9, 0, 0xff],
      [0xdb, 1, 0, 0, 0, 0xf8],
    ])
      client.socket.send(Buffer.of(...start, ...type));
  await client.roundTrip();
  expect(printed).not.toHaveBeenCalled();
  expect(client.open).toBe(true);
});

test("MessagePack with references, whose printing would stall the room, is not decoded", async () => {
  const server = await testServer({ maps, room: Echoing });
  const client = await rawPlayer(server);
  // Shallow, so that without the guard this fails and does not hang.
  client.socket.send(say(referenceBomb(4)));
  client.socket.send(say(Buffer.of(0x92, 0xa1, 0xd6), referenceBomb(4)));
  client.socket.send(say(Buffer.of(7)));
  await client.roundTrip();
  expect(server.room().heard).toEqual([7]);
});

test("a message with many kinds of object counts as many messages", async () => {
  const server = await testServer({ maps, room: Echoing });
  const client = await rawPlayer(server);
  await client.step(20);
  for (let count = 0; count < 10; count++) client.socket.send(say(manyShapes(200, seededRandom(count))));
  await client.roundTrip();
  expect(server.room().heard).toHaveLength(300 / 50);
});

test("whatever the SDK can send still reaches the game", async () => {
  const server = await testServer({
    maps,
    room: Echoing,
    limits: { maxPayloadBytes: 65_536, messageBurst: 5000 },
  });
  const client = await server.join();
  const lookalike = Buffer.of(0xd6, 0x69, 0, 0, 0, 1);
  const messages = [
    { at: new Date(5), missing: undefined, big: 2n ** 40n, bytes: lookalike, text: "\u05a9i".repeat(200) },
    [0xd669, 0xd670d670, -0x2997, 1.5, Buffer.alloc(300, lookalike)],
    ...fc
      .sample(fc.jsonValue({ maxDepth: 3 }), 200)
      .map((value) => JSON.parse(JSON.stringify([value]).replaceAll("__proto__", "p"))),
  ];
  for (const message of messages) client.room.send("say", message);
  await server.settle();
  expect(server.room().heard).toEqual(messages);
});

test("weighing a frame never throws", () => {
  const code = fc.constantFrom(Protocol.ROOM_DATA, Protocol.ROOM_DATA_BYTES, Protocol.ROOM_REQUEST);
  fc.assert(
    fc.property(
      code,
      fc.array(fc.oneof(fc.nat(255), fc.integer({ min: 0xc0, max: 0xdf }))),
      (first, rest) => {
        expect(decodingWeight(Buffer.of(first, ...rest)) ?? 1).toBeGreaterThanOrEqual(1);
      },
    ),
    { numRuns: runs(3000) },
  );
});

test("the default payload limit lets a claim of 128 points through", async () => {
  const server = await testServer({ maps, speed: 200 });
  const client = await server.join();
  await server.step();
  client.claim(
    1,
    Array.from({ length: 128 }, (_, index) => [2 + (index % 2), 2, index]),
  );
  await server.step();
  expect(client.replies.map(({ reason }) => reason)).toEqual(["Ok"]);
});

test("the simulation interval is set anew for each tick, so that late timers cost no ticks", async () => {
  const server = await testServer({ maps });
  await server.join();
  const room = server.room();
  const intervals = vi.spyOn(Room.prototype, "setTimestep");
  server.advance(57);
  await until(() => room.tick === 1);
  expect(intervals.mock.lastCall[1]).toBe(43);
});

test("a tick's patch leaves with that tick, and no timer sends one", async () => {
  const server = await testServer({ maps });
  const client = await server.join();
  const room = server.room();
  const patches = vi.spyOn(room, "broadcastPatch");
  client.move(30, 20);
  await server.step();
  expect(client.self.toX).toBe(30);
  await new Promise((resolve) => room.clock.setTimeout(resolve, 150));
  expect(patches).toHaveBeenCalledTimes(1);
});

test("only the simulation interval ticks the room's clock", async () => {
  const server = await testServer({ maps });
  const room = server.room();
  const clockTicks = vi.spyOn(room.clock, "tick");
  const fullTicks = vi.spyOn(room.engine, "runFullTick");
  await until(() => fullTicks.mock.calls.length >= 5);
  expect(clockTicks).toHaveBeenCalledTimes(fullTicks.mock.calls.length);
});

test("a seat that nobody took does not keep a room from closing", async () => {
  const server = await testServer({ maps });
  await server.join();
  const { roomId } = await reserveSeat(server.url, "field");
  await server.close();
  expect(matchMaker.getLocalRoomById(roomId)).toBeUndefined();
});

test("a state assigned by a subclass keeps the room's serializer, and a later one is refused", async () => {
  class OwnState extends MapRoom {
    state = new new MapRoom().state.constructor();
  }
  const server = await testServer({ maps, room: OwnState });
  await expectStillServed(server, await server.join());
  const room = server.room();
  expect(() => {
    room.state = new room.state.constructor();
  }).toThrow("cannot be replaced");
});
