import { Protocol } from "@colyseus/core";
import { describe, expect, test } from "vitest";
import { resolveLimits } from "../../rooms/base/limits.js";
import { MapRoom } from "../../rooms/map-room.js";
import { MessageMeter } from "../../rooms/session/message-meter.js";
import { LeaveCode, MessageType } from "../../shared/protocol/messages.js";
import { maps, rawPlayer, rawSocket, SPAWN } from "../server/support.js";
import { byteMessage, moveMessage, postJoin, wireFrame } from "../support/raw-messages.js";
import { testServer, until } from "../support/server.js";

const reasonsOf = (client) => client.replies.map(({ reason }) => reason);
const times = (count, value) => Array(count).fill(value);
const TOO_BIG = 1009;

describe("the message rate", () => {
  test.each([
    [{}, 300],
    [{ messageBurst: 7 }, 7],
  ])("with %o, requests past %i get RateLimited, one reply each and in order", async (limits, burst) => {
    const server = await testServer({ maps, limits });
    const client = await rawPlayer(server);
    await client.step();
    client.move(burst + 200);
    await client.step();
    expect(reasonsOf(client)).toEqual([...times(burst, "Ok"), ...times(200, "RateLimited")]);
    expect(client.replies.map(({ echo }) => echo)).toEqual(client.replies.map((_, index) => index + 1));
    expect(client.open).toBe(true);
  });

  test("a request past the rate changes nothing", async () => {
    const server = await testServer({ maps, limits: { messageBurst: 3 } });
    const client = await rawPlayer(server);
    await client.step(20);
    client.move(3);
    client.move(1, { x: 36, y: 20 });
    await client.step(20);
    expect(client.replies.at(-1)).toMatchObject({ reason: "RateLimited", ...SPAWN });
    expect(server.room().actors.get(client.id).position).toEqual(SPAWN);
  });

  test.each([
    [{}, 60],
    [{ messagesPerSecond: 10 }, 10],
  ])("with %o, a second restores %i messages", async (limits, perSecond) => {
    const server = await testServer({ maps, limits });
    const client = await rawPlayer(server);
    client.move(300);
    await client.step(20);
    client.move(perSecond + 1);
    await client.step();
    expect(reasonsOf(client).slice(300)).toEqual([...times(perSecond, "Ok"), "RateLimited"]);
  });

  test("the burst after a 5 s stall at the full rate passes, and so does what follows", async () => {
    const server = await testServer({ maps });
    const client = await rawPlayer(server);
    const secondAtFullRate = async () => {
      for (let tick = 0; tick < 20; tick++) {
        await client.step();
        client.move(3);
      }
    };
    await secondAtFullRate();
    await client.step(100);
    client.move(300);
    await secondAtFullRate();
    await client.step();
    expect(reasonsOf(client)).toEqual(times(420, "Ok"));
  });

  test.each([
    [{}, 5],
    [{ floodSeconds: 1 }, 1],
  ])("with %o, a client is disconnected after %i s over its rate", async (limits, seconds) => {
    const server = await testServer({ maps, limits });
    const [flooder, neighbour] = [await rawPlayer(server), await rawPlayer(server)];
    flooder.move(300);
    for (let tick = 0; tick <= seconds * 20; tick += 5) {
      flooder.move(20);
      await flooder.step(5);
    }
    expect(flooder.open).toBe(true);
    flooder.move(20);
    expect(await flooder.closed).toBe(LeaveCode.Flooding);
    expect([...server.room().actors.keys()]).toEqual([neighbour.id]);
  });

  test.each([
    ["requests", wireFrame(0x82, moveMessage(SPAWN, 0))],
    ["a game's messages", wireFrame(0x82, Buffer.of(Protocol.ROOM_DATA, 1))],
    ["join confirmations", wireFrame(0x82, Buffer.of(Protocol.JOIN_ROOM))],
    ["empty frames", wireFrame(0x82, Buffer.of())],
    ["pings", wireFrame(0x89, Buffer.of())],
    ["pongs", wireFrame(0x8a, Buffer.of())],
  ])("a torrent of %s is disconnected at once", async (_, frame) => {
    const server = await testServer({ maps, limits: { floodMessages: 50 } });
    const client = await rawPlayer(server);
    client.write(Buffer.alloc(frame.length * 360, frame));
    expect(await client.closed).toBe(LeaveCode.Flooding);
    expect(server.host.counters.get("field").disconnections.Flooding).toBe(1);
    expect(server.room().actors.size).toBe(0);
  });

  test("a large read is handled in order, over many turns of the event loop", async () => {
    const server = await testServer({ maps, limits: { messageBurst: 10_000 } });
    const client = await rawPlayer(server);
    const heard = [];
    const countsByTurn = [];
    server.room().onMessage(1, (_client, number) => heard.push(number));
    const numbers = Array.from({ length: 5000 }, (_, index) => index % 100);
    client.write(
      Buffer.concat(numbers.map((number) => wireFrame(0x82, Buffer.of(Protocol.ROOM_DATA, 1, number)))),
    );
    for (let before = 0; before < numbers.length && client.open; before = heard.length) {
      await new Promise(setImmediate);
      countsByTurn.push(heard.length - before);
    }
    expect(heard).toEqual(numbers);
    expect(Math.max(...countsByTurn)).toBeLessThan(1000);
  });

  test("a connection that is cut in the middle of a large read leaves the room running", async () => {
    const server = await testServer({ maps, limits: { messageBurst: 10_000 } });
    const [client, neighbour] = [await rawPlayer(server), await rawPlayer(server)];
    server.room().onMessage(1, ({ ref }) => ref.terminate());
    client.write(Buffer.alloc(8 * 5000, wireFrame(0x82, Buffer.of(Protocol.ROOM_DATA, 1))));
    await client.closed;
    neighbour.move();
    await neighbour.step(3);
    expect(reasonsOf(neighbour)).toEqual(["Ok"]);
  });

  test("a flood sent in pulses is still a flood", () => {
    const meter = new MessageMeter(resolveLimits(), 0);
    const pulse = (atMs) => Array.from({ length: 1500 }, () => meter.count(atMs)).at(-1);
    expect([pulse(0), pulse(1500)]).toEqual(["over", "flood"]);
  });

  test("an excess now and then is forgiven", () => {
    const meter = new MessageMeter(resolveLimits(), 0);
    for (let minute = 0; minute < 20; minute++)
      expect(Array.from({ length: 1500 }, () => meter.count(minute * 60_000))).not.toContain("flood");
  });

  test("pongs do not use up a client's messages", async () => {
    const server = await testServer({ maps, limits: { messageBurst: 10 } });
    const client = await rawPlayer(server);
    await client.step(20);
    for (let count = 0; count < 8; count++) client.socket.pong();
    client.move(10);
    await client.step();
    expect(reasonsOf(client)).toEqual(times(10, "Ok"));
  });

  test("a socket that has joined no room cannot flood either", async () => {
    const server = await testServer({ maps });
    const client = rawSocket(server, "/");
    await client.opened;
    client.write(Buffer.alloc(6 * 5000, wireFrame(0x82, Buffer.of())));
    await client.closed;
    expect(server.logs.map(({ message }) => message)).toEqual(["a flooding connection was closed"]);
  });

  test("refused moves reach the hook, and never disconnect", async () => {
    const refusals = [];
    class Watching extends MapRoom {
      onRefusal(_player, { reason }) {
        refusals.push(reason);
      }
    }
    const server = await testServer({ maps, room: Watching });
    const client = await rawPlayer(server);
    for (let second = 0; second < 30; second++) {
      client.move(20, { x: 300, y: 300 });
      client.move(20, { x: Number.NaN, y: 0 });
      for (let count = 0; count < 20; count++)
        client.socket.send(byteMessage(MessageType.PathClaim, Buffer.of()));
      await client.step(20);
    }
    expect(client.open).toBe(true);
    expect(client.replies).toHaveLength(1800);
    expect(refusals).toEqual(reasonsOf(client));
    expect(new Set(refusals)).toEqual(new Set(["GoalTooFar", "NotFinite", "ShortPayload"]));
  });
});

describe("sizes", () => {
  test.each([
    [{}, 4096],
    [{ maxPayloadBytes: 50_000 }, 50_000],
  ])("with %o, a message may have %i bytes", async (limits, bytes) => {
    const server = await testServer({ maps, limits });
    const client = await rawPlayer(server);
    const padded = (length) => Buffer.concat([moveMessage(SPAWN, 1)], length);
    client.socket.send(padded(bytes));
    await client.step();
    expect(reasonsOf(client)).toEqual(["Ok"]);
    client.socket.send(padded(bytes + 1));
    expect(await client.closed).toBe(TOO_BIG);

    const join = (length) => postJoin(server.url, "joinOrCreate/field", "{}".padEnd(length));
    expect([(await join(bytes)).status, (await join(bytes + 1)).status]).toEqual([200, 413]);
  });

  test("a message may come in a few fragments, but not in endless ones", async () => {
    const server = await testServer({ maps });
    const client = await rawPlayer(server);
    const message = moveMessage(SPAWN, 1);
    client.write(
      Buffer.concat([wireFrame(0x02, message.subarray(0, 9)), wireFrame(0x80, message.subarray(9))]),
    );
    await client.step();
    expect(reasonsOf(client)).toEqual(["Ok"]);
    client.write(Buffer.concat([wireFrame(0x02, message), ...times(100, wireFrame(0x00, Buffer.of()))]));
    expect(await client.closed).toBe(1008);
  });

  test.each([
    [{}, 48],
    [{ maxNameLength: 5 }, 5],
  ])("with %o, a name may have %i characters", async (limits, length) => {
    const server = await testServer({ maps, limits });
    const name = "😀".repeat(length);
    expect((await server.join({ name })).self.name).toBe(name);
    await expect(server.join({ name: `${name}x` })).rejects.toThrow(`${length} characters at most`);
  });
});

describe("the send backlog", () => {
  test.each([[{}], [{ maxBacklogBytes: 4_000_000 }]])(
    "with %o, a client that stopped reading is dropped and its neighbour is not",
    async (limits) => {
      const server = await testServer({ maps, limits });
      const [deaf, neighbour] = [await rawPlayer(server), await rawPlayer(server)];
      const room = server.room();
      const socket = room.clients.get(deaf.id).ref;
      deaf.socket.pause();
      const news = new Uint8Array(250_000);
      let backlog = 0;
      // The system's own buffers take some megabytes first.
      for (let round = 0; round < 400 && room.actors.has(deaf.id); round++) {
        deaf.socket.pong();
        room.broadcastBytes("news", news, {});
        await neighbour.roundTrip();
        backlog = socket.bufferedAmount;
        await neighbour.step(5);
      }
      const { maxBacklogBytes } = resolveLimits(limits);
      expect(backlog).toBeGreaterThan(maxBacklogBytes);
      expect(backlog).toBeLessThan(maxBacklogBytes + 2 * news.length);
      expect([...room.actors.keys()]).toEqual([neighbour.id]);
      expect(server.host.counters.get("field").disconnections).toMatchObject({ NotReading: 1, Flooding: 0 });
      await until(() => socket.readyState === socket.CLOSED);
      neighbour.move();
      await neighbour.step();
      expect(reasonsOf(neighbour)).toEqual(["Ok"]);
    },
  );

  test("a client that never confirms its join is dropped after 10 s", async () => {
    const server = await testServer({ maps });
    const seat = await (await postJoin(server.url, "joinOrCreate/field", "{}")).json();
    const client = rawSocket(server, `/${seat.processId}/${seat.roomId}?sessionId=${seat.sessionId}`);
    client.socket.removeAllListeners("message");
    await until(() => server.room().actors.size === 1);
    await server.step(195);
    expect(server.room().actors.size).toBe(1);
    await server.step(15);
    expect(await client.closed).toBe(LeaveCode.NotReading);
  });
});

test.each([
  [{ messageBurst: 0 }, /^bad limit messageBurst: /],
  [{ messagesPerSecond: Number.NaN }, /^bad limit messagesPerSecond: /],
  [{ maxPayloadBytes: 2 ** 32 }, /^bad limit maxPayloadBytes: /],
  [{ roomsize: 5 }, /roomsize/],
])("the limits %o are refused by name", (limits, message) => {
  expect(() => resolveLimits(limits)).toThrow(message);
});
