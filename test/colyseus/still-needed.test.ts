import { EventEmitter } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import {
  applySimulatedLatency,
  definePlugins,
  defineRoom,
  defineServer,
  LocalPresence,
  matchMaker,
  Protocol,
  Room,
  RoomPlugin,
  setDevMode,
  subscribeIPC,
} from "@colyseus/core";
import "@colyseus/monitor";
import { RedisDriver } from "@colyseus/redis-driver";
import { Decoder, Encoder, schema, t } from "@colyseus/schema";
import { Client } from "@colyseus/sdk";
import { WebSocketClient, WebSocketTransport } from "@colyseus/ws-transport";
import { Redis } from "ioredis";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../../rooms/base/package-root.js";
import { referenceBomb } from "../checks/abuse/hostile-bytes.js";
import { until } from "../support/server.js";

// Each test shows, on Colyseus alone, the behaviour that a patch works round. When one fails after an
// update, the patch that its title names can probably go.

/** Files of rooms/colyseus that patch nothing, and one whose transport is not installed here. */
const EXEMPT = ["internals.ts", "private-members.ts", "check-members.ts", "uwebsockets.ts"];

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** A server with one plain room type. No test's map may have its name: a closed world's gate goes on refusing that. */
async function stock(roomClass = class extends Room {}, name = "stock_room") {
  const transport = new WebSocketTransport();
  const logger = { debug() {}, info() {}, warn() {}, error() {} };
  const rooms = { [name]: defineRoom(roomClass) };
  const server = defineServer({ rooms, transport, logger, greet: false, gracefullyShutdown: false });
  onTestFinished(async () => {
    await server.gracefullyShutdown(false);
    server.removeRoomType(name);
  });
  await server.listen(0, "127.0.0.1");
  const url = `http://127.0.0.1:${transport.server.address().port}`;
  return {
    url,
    async join() {
      const sdk = await new Client(url).joinOrCreate(name);
      sdk.reconnection.enabled = false;
      await new Promise((resolve) => sdk.ping(resolve));
      const room = matchMaker.getLocalRoomById(sdk.roomId);
      return { sdk, room, client: room.clients.at(-1) };
    },
  };
}

const joined = async (roomClass) => (await stock(roomClass)).join();
const message = (type, ...rest) =>
  Buffer.concat([Buffer.of(Protocol.ROOM_DATA, 0xd9, type.length), Buffer.from(type), ...rest]);

test("every file of patches has its tests here", () => {
  const text = readFileSync(packagePath("test/colyseus/still-needed.test.ts"), "utf8");
  const files = readdirSync(packagePath("rooms/colyseus")).filter((file) => !EXEMPT.includes(file));
  expect(files.filter((file) => !new RegExp(`(describe|test)\\("${file}`).test(text))).toEqual([]);
});

test("dev-mode.ts: every room is listed for restoring, with no way to decline", async () => {
  await stock();
  setDevMode(true);
  const { roomId } = await matchMaker.createRoom("stock_room", {}).finally(() => setDevMode(false));
  expect(await matchMaker.presence.hget("roomhistory", roomId)).toContain("stock_room");
});

test("forced-close.ts: onDispose waits for the driver", async () => {
  const { room } = await joined();
  const order = [];
  const remove = matchMaker.driver.remove.bind(matchMaker.driver);
  vi.spyOn(matchMaker.driver, "remove").mockImplementation(async (roomId) => {
    await new Promise(setImmediate);
    order.push("driver");
    return remove(roomId);
  });
  room.onDispose = () => order.push("onDispose");
  await room.disconnect();
  expect([order[0], order.includes("onDispose")]).toEqual(["driver", true]);
});

test("game-timestep.ts: a room's second timestep ends its first", () => {
  vi.useFakeTimers();
  const [room, first, second] = [new Room(), vi.fn(), vi.fn()];
  room.setTimestep(first, 10);
  room.setFixedTimestep(second, 100);
  vi.advanceTimersByTime(50);
  expect(first).not.toHaveBeenCalled();
});

test("listings.ts: a listing that the driver has set back is not restored", async () => {
  const { room } = await joined();
  const { rooms } = matchMaker.driver;
  const index = rooms.findIndex(({ roomId }) => roomId === room.roomId);
  rooms[index] = { ...rooms[index], clients: 0 };
  await matchMaker.restoreMissingRoomCaches();
  expect([room.clients.length, (await matchMaker.query({ roomId: room.roomId }))[0].clients]).toEqual([1, 0]);
});

test("ipc.ts: an earlier listener on a topic goes on answering", async () => {
  const [presence, earlier] = [new LocalPresence(), vi.fn()];
  await subscribeIPC(presence, "topic", earlier);
  await subscribeIPC(presence, "topic", () => {});
  presence.publish("topic", ["method", "id", []]);
  expect(earlier).toHaveBeenCalled();
});

test("latency.ts: latency is simulated by replacing two methods, the second by one of another name", async () => {
  await stock();
  const [transport, { _onMessage }] = [new WebSocketTransport({ noServer: true }), Room.prototype];
  expect(WebSocketClient.prototype.raw.name).toBe("raw");
  applySimulatedLatency(transport, 10);
  onTestFinished(() => applySimulatedLatency(transport, 0));
  expect(Room.prototype._onMessage).not.toBe(_onMessage);
  expect(WebSocketClient.prototype.raw.name).not.toBe("raw");
});

test("matchmaking.ts: onAuth, the only hook before a room is chosen, cannot tell create from join", async () => {
  const onAuth = vi.fn(() => true);
  const { url } = await stock(Object.assign(class extends Room {}, { onAuth }));
  await (await new Client(url).create("stock_room")).leave();
  const [[, options, context]] = onAuth.mock.calls;
  expect(Object.values({ ...options, ...context })).not.toContain("create");
});

describe("messages.ts", () => {
  test("interceptFrames: what is thrown goes to the socket's listener, and a burst closes the client", async () => {
    const { room, client } = await joined();
    room.onMessage("say", () => {});
    room.onMessage("fail", () => {
      throw new Error("uncaught");
    });
    expect(() => room._onMessage(client, message("fail"))).toThrow("uncaught");
    room.maxMessagesPerSecond = 5;
    for (let count = 0; count < 8; count++) room._onMessage(client, message("say"));
    expect(room.clients).toHaveLength(0);
  });

  test("beforeEachSend: the game's messages are written at once", async () => {
    const { client } = await joined();
    const send = vi.spyOn(client.ref, "send").mockReturnValue();
    client.send("news");
    expect(send).toHaveBeenCalledOnce();
  });

  test("withReadableType: the SDK cannot read a message whose type is empty", async () => {
    const { sdk, client } = await joined();
    const send = vi.spyOn(client.ref, "send").mockReturnValue();
    client.send("", {});
    sdk.onMessage("*", () => {});
    expect(() => sdk.onMessageCallback({ data: new Uint8Array(send.mock.lastCall[0]).buffer })).toThrow();
  });

  test("removeOnPlainLeave: client.leave() looks like a lost connection", async () => {
    const onDrop = vi.fn();
    const { sdk, client } = await joined(
      class extends Room {
        onDrop = onDrop;
      },
    );
    const code = new Promise((resolve) => sdk.onLeave(resolve));
    client.leave();
    expect(await code).toBe(1005);
    await until(() => onDrop.mock.calls.length > 0);
  });

  test("ignoreUnknownMessages: an unknown type goes into the close reason, which throws if it is long", async () => {
    const { room, client } = await joined();
    onTestFinished(() => client.ref.terminate());
    expect(() => room._onMessage(client, message("x".repeat(200)))).toThrow(RangeError);
  });
});

test("plugins.ts: the first room of a class with onUncaughtException runs without its plugins", async () => {
  const onJoin = vi.fn();
  class Greeter extends RoomPlugin {
    onJoin() {
      onJoin();
    }
  }
  await joined(
    class extends Room {
      plugins = definePlugins({ greeter: new Greeter() });
      onJoin() {}
      onUncaughtException() {}
    },
  );
  expect(onJoin).not.toHaveBeenCalled();
});

describe("private-room.ts", () => {
  test("hideListing: setMetadata replaces all of the metadata", async () => {
    const { room } = await joined();
    await room.setMetadata({ instance: "party" });
    await room.setMetadata({ other: 1 });
    expect(room.metadata).toEqual({ other: 1 });
  });

  test("refuseSeatsWhileLocked: a locked room still gives seats", async () => {
    const { room } = await joined();
    room.seatReservationTimeout = 0.01;
    await room.lock();
    expect(await matchMaker.reserveSeatFor(room._listing, {})).toHaveProperty("sessionId");
  });
});

describe("redis.ts", () => {
  test("forgetFailedListings: one failed listing is the answer for good", async () => {
    const redis = new Redis({ lazyConnect: true });
    vi.spyOn(redis, "hgetall").mockRejectedValueOnce(new Error("LOADING")).mockResolvedValue({});
    const driver = new RedisDriver(redis);
    for (let count = 0; count < 2; count++) await expect(driver.getRooms()).rejects.toThrow("LOADING");
  });

  test("retryInOrder: nothing catches a failure to publish", async () => {
    const presence = new LocalPresence();
    await subscribeIPC(presence, "topic", () => {});
    const { publish } = presence;
    const touched = vi.fn();
    presence.publish = vi.fn(() => new Proxy({}, { get: touched }));
    publish.call(presence, "topic", ["method", "id", []]);
    await null;
    expect([presence.publish.mock.calls.length, touched.mock.calls.length]).toEqual([1, 0]);
  });
});

test("requests.ts: with onUncaughtException, a request whose handler throws resolves", async () => {
  const { sdk } = await joined(
    class extends Room {
      messages = { ask: () => Promise.reject(new Error("no")) };
      onUncaughtException() {}
    },
  );
  expect(await sdk.request("ask")).toBeUndefined();
});

test("room-types.ts: a room type replaces another of its name without a word", async () => {
  await stock();
  class Other extends Room {}
  matchMaker.defineRoomType("stock_room", Other);
  expect(matchMaker.getHandler("stock_room").klass).toBe(Other);
});

test("the replicator: the library's encoder gets an array wrong that is pushed to and sorted in one patch", () => {
  const Row = schema({ n: t.uint8() });
  const Scores = schema({ rows: t.array(Row) });
  const [state, client] = [new Scores(), new Scores()];
  const [encoder, decoder] = [new Encoder(state), new Decoder(client)];
  for (const n of [10, 20, 30]) {
    state.rows.push(new Row({ n }));
    state.rows.sort((a, b) => b.n - a.n);
    decoder.decode(encoder.encode());
    encoder.discardChanges();
  }
  expect(client.toJSON()).not.toEqual(state.toJSON());
});

describe("seats.ts", () => {
  test("withAsciiName: a seat whose name is not ASCII is cut off", async () => {
    const { url } = await stock(
      class extends Room {
        autoDispose = false;
        seatReservationTimeout = 0.01;
      },
      "é",
    );
    const headers = { "Content-Type": "application/json", Connection: "close" };
    const { roomId } = await matchMaker.createRoom("é", {});
    const seat = fetch(`${url}/matchmake/joinById/${roomId}`, { method: "POST", headers, body: "{}" });
    await expect(seat.then((response) => response.json())).rejects.toThrow();
  });

  test("countSeatsOnlyNearTheLimit: a new seat lists all the others, however far off the limit is", async () => {
    const { room } = await joined();
    const ownKeys = vi.fn(Reflect.ownKeys);
    room._reservedSeats = new Proxy({}, { ownKeys });
    await room._reserveSeat("someone", {}, undefined, 0.01);
    expect(ownKeys).toHaveBeenCalled();
  });

  test("cancelUnusedSeats: a room that is closing waits for a seat that nobody takes", async () => {
    const { room } = await joined();
    await room._reserveSeat("someone", {}, undefined, 0.2);
    const startedMs = performance.now();
    await room.disconnect();
    expect(performance.now() - startedMs).toBeGreaterThan(150);
  });
});

test("sleeping-clock.ts: a room's clock has plain fields and no events, and stands still between ticks", () => {
  vi.useFakeTimers();
  const { clock } = new Room();
  clock.start();
  vi.advanceTimersByTime(500);
  expect([clock.elapsedTime, clock instanceof EventEmitter]).toEqual([0, false]);
});

describe("timers.ts", () => {
  test("stopPatchTimerAfterSimulationStarts: patches have a timer, and without a simulation another replaces it", () => {
    vi.useFakeTimers();
    const room = Object.assign(new Room(), { autoDispose: false });
    room.__init();
    expect(vi.getTimerCount()).toBe(1);
    room.patchRate = null;
    expect(vi.getTimerCount()).toBe(1);
  });

  test("runRoomClockOn: a room's clock runs on the wall clock", () => {
    expect(new Room().clock.now).toBe(Date.now);
  });

  test("setSimulationInterval: the first delay becomes the rate at which clients send inputs", () => {
    vi.useFakeTimers();
    const room = new Room();
    const inputs = room.defineInput(schema({ x: t.int8() }));
    room.setTimestep(() => {}, 10);
    expect(inputs.tickRate).toBe(100);
  });
});

test("websocket-global.ts: Room reads a global WebSocket, which the oldest Node that we support lacks", () => {
  const source = readFileSync(packagePath("node_modules/@colyseus/core/build/Room.mjs"), "utf8");
  expect(source).toContain("WebSocket.OPEN");
  expect(source).not.toMatch(/^import .*\bWebSocket\b/m);
  expect(JSON.parse(readFileSync(packagePath("package.json"))).engines.node).toMatch(/^>=20/);
});

describe("patches outside rooms/colyseus", () => {
  test("msgpack-weight.ts: a client's MessagePack is decoded with references", async () => {
    const { room, client } = await joined();
    const heard = vi.fn();
    room.onMessage("say", heard);
    room._onMessage(client, message("say", referenceBomb(4)));
    expect(heard).toHaveBeenCalled();
  });

  test("decoding-weight.ts: a type that is broken text is printed past any logger", async () => {
    const { room, client } = await joined();
    const printed = vi.spyOn(console, "error").mockReturnValue();
    room.onMessage("*", () => {});
    room._onMessage(client, Buffer.of(Protocol.ROOM_DATA, 0xa1, 0xff));
    expect(printed).toHaveBeenCalled();
  });

  test("state-editing.ts: the monitor sets any value", async () => {
    const room = Object.assign(new Room(), { state: new (schema({ gold: t.uint32() }))() });
    await room._editStateProperty(["gold"], -1);
    expect(room.state.gold).toBe(-1);
  });

  test("socket-tap.ts: the SDK sends from a buffer that it writes over", async () => {
    const { sdk } = await joined();
    const send = vi.spyOn(sdk.connection, "send").mockReturnValue();
    sdk.sendBytes(1, Uint8Array.of(1));
    expect(send.mock.lastCall[0].buffer).toBe(sdk.sharedBuffer.buffer);
  });

  test("transport.ts: the transport pings all its sockets at once", () => {
    vi.useFakeTimers();
    const transport = new WebSocketTransport({ noServer: true });
    const times = new Set();
    for (let count = 0; count < 100; count++)
      transport.wss.clients.add({ pingCount: 0, ping: () => times.add(Date.now()) });
    transport.autoTerminateUnresponsiveClients(3000, 2);
    vi.advanceTimersByTime(3000);
    expect(times.size).toBe(1);
  });
});
