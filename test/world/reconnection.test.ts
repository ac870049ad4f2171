import { Client } from "@colyseus/sdk";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { MapRoom } from "../../src/index.js";
import { runs } from "../support/runs.js";
import { testServer, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { closureOf, drop, everyone, guestKey, maps, resume, walk } from "./support.js";

vi.spyOn(console, "warn").mockImplementation(() => {});

const socketOf = (server, id) => server.room().clients.get(id).ref;

test("one entity survives any order of drop, reconnect and close", async () => {
  const hooks = [];
  class Game extends MapRoom {
    onEnter = () => hooks.push("enter");
    onExit = () => hooks.push("exit");
  }
  const server = await testServer({ maps, room: Game });
  const orders = {
    "close, then reconnect": async (client) => {
      await drop(server, client);
      return resume(server, client);
    },
    "cut by the network, then reconnect": async (client) => {
      socketOf(server, client.id).terminate();
      await until(() => client.left);
      return resume(server, client);
    },
    "reconnect, then the old socket closes": async (client) => {
      const oldSocket = socketOf(server, client.id);
      oldSocket.pause();
      const next = await resume(server, client);
      oldSocket.terminate();
      await until(() => client.left);
      return next;
    },
    "close and reconnect at once": (client) => {
      client.cut();
      return resume(server, client);
    },
    "two reconnections at once": async (client) => {
      await drop(server, client);
      const attempts = await Promise.allSettled([resume(server, client), resume(server, client)]);
      expect(attempts.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
      return attempts.find(({ value }) => value).value;
    },
  };
  const sequences = fc.array(fc.constantFrom(...Object.keys(orders)), { minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(sequences, async (sequence) => {
    hooks.length = 0;
    let client = await server.join();
    const { id } = client;
    for (const [index, order] of sequence.entries()) {
      client = await orders[order](client);
      await walk(server, client, 20, 24 + index);
      expect(everyone(server)).toEqual([{ id, map: "town", x: 20, y: 24 + index }]);
      expect(client.self.toY).toBe(24 + index);
    }
    await client.room.leave();
    expect(hooks).toEqual(["enter", "exit"]);
  });
  await fc.assert(property, { numRuns: runs(12), endOnFailure: true });
});

test("a dropped player stays in view and walks on, until the grace period ends", async () => {
  const server = await testServer({ maps });
  const [ada, watcher] = [await server.join({ guestKey }), await server.join()];
  ada.move(20, 40);
  await server.step();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    socketOf(server, ada.id).terminate();
    await new Promise((resolve) => ada.room.onLeave(resolve));
    await server.step(20);
    vi.advanceTimersByTime(19_000);
    await server.step();
    expect(watcher.sees(ada.id).toY).toBe(40);
    vi.advanceTimersByTime(1000);
  } finally {
    vi.useRealTimers();
  }
  await until(() => everyone(server).length === 1);
  await server.step();
  expect(watcher.sees(ada.id)).toBeUndefined();
  await expect(resume(server, ada)).rejects.toMatchObject({ code: 524 });
  expect((await server.join({ guestKey })).self.toY).toBe(40);
});

test("with a grace period of 0, a drop removes the entity at once", async () => {
  const server = await testServer({ maps, limits: { reconnectSeconds: 0 } });
  await drop(server, await server.join());
  expect(everyone(server)).toEqual([]);
});

test("the stock SDK's automatic reconnection resumes the entity, and its state is current", async () => {
  vi.spyOn(console, "info").mockImplementation(() => {});
  const server = await testServer({ maps });
  const [ada, leaver] = [await server.join(), await server.join()];
  await server.step();
  Object.assign(ada.room.reconnection, { enabled: true, minUptime: 0 });
  const back = new Promise((resolve) => ada.room.onReconnect(resolve));
  socketOf(server, ada.id).terminate();
  await leaver.room.leave();
  const newcomer = await server.join();
  await back;
  await server.step();
  await walk(server, ada, 20, 40);
  expect(ada.self.toY).toBe(40);
  expect([...ada.room.state.entities.keys()].sort()).toEqual([ada.id, newcomer.id].sort());
});

test("the stock SDK's automatic reconnection may arrive before the old socket has closed", async () => {
  vi.spyOn(console, "info").mockImplementation(() => {});
  const server = await testServer({ maps });
  const ada = await server.join();
  Object.assign(ada.room.reconnection, { enabled: true, minUptime: 0 });
  const back = new Promise((resolve) => ada.room.onReconnect(resolve));
  const oldSocket = socketOf(server, ada.id);
  const { wss } = server.colyseus.transport;
  // Only the client learns that its connection is gone.
  const { ws } = ada.room.connection.transport;
  ws.onclose = null;
  ada.room.connection.events.onclose({ code: 1006 });
  await until(() => wss.clients.size === 2);
  oldSocket.terminate();
  await back;
  await walk(server, ada, 20, 40);
  expect(everyone(server)).toEqual([{ id: ada.id, map: "town", x: 20, y: 40 }]);
});

test("a made-up reconnection token gets nothing", async () => {
  const server = await testServer({ maps });
  const ada = await server.join();
  await drop(server, ada);
  await expect(new Client(server.url).reconnect(`${ada.room.roomId}:guess`)).rejects.toMatchObject({
    code: 524,
  });
});

test.each([
  ["within the grace period", 20, true],
  ["after it", 0, false],
])("truestep/client resumes its destination %s", async (_, reconnectSeconds, sameEntity) => {
  const server = await testServer({ maps, realTime: true, speed: 128, limits: { reconnectSeconds } });
  const player = await server.connect({ guestKey });
  const { id } = player;
  const statuses = [];
  player.on("status", (status) => statuses.push(status));
  // Cut before the request is read, so that only the client can remember the destination.
  const socket = socketOf(server, id);
  socket.pause();
  player.moveTo({ x: 84, y: 84 });
  socket.terminate();
  await until(() => everyone(server)[0]?.x === 84 && everyone(server)[0].y === 84);
  expect(everyone(server)).toHaveLength(1);
  expect(player.id === id).toBe(sameEntity);
  expect(statuses.slice(-2)).toEqual(["reconnecting", "connected"]);
});

test("a destination is not walked from where the game put the player while they were away", async () => {
  const server = await testServer({ maps, realTime: true });
  const player = await server.connect({ guestKey });
  const abandoned = new Promise((resolve) => player.on("abandon", resolve));
  player.moveTo({ x: 84, y: 84 });
  socketOf(server, player.id).terminate();
  server.room().actors.get(player.id).teleport({ x: 12, y: 60 });
  expect(await abandoned).toEqual({ x: 10, y: 10 });
  await until(() => player.position.x === 12 && player.position.y === 60);
  expect(player.moving).toBe(false);
});

test("a guest without a key keeps its entity when the first attempt to resume meets no network", async () => {
  const server = await testServer({ maps, realTime: true });
  // The SDK keeps the `fetch` that it finds when it is made.
  const fetch = vi.spyOn(globalThis, "fetch");
  onTestFinished(() => fetch.mockRestore());
  const player = await server.connect();
  const { id, room } = player;
  fetch.mockClear().mockRejectedValueOnce(new TypeError("fetch failed"));
  socketOf(server, id).terminate();
  await until(() => player.room !== room);
  expect(fetch).toHaveBeenCalledTimes(2);
  expect(everyone(server)).toEqual([{ id, map: "town", x: 20, y: 20 }]);
});

test("truestep/client gets past a load balancer that sends every other request to a dead process", async () => {
  const server = await testServer({ maps, realTime: true, limits: { reconnectSeconds: 0 } });
  const realFetch = globalThis.fetch;
  const fetch = vi.spyOn(globalThis, "fetch");
  onTestFinished(() => fetch.mockRestore());
  const player = await server.connect({ guestKey });
  const { id } = player;
  let requests = 0;
  fetch.mockImplementation(async (...args) =>
    requests++ % 2 ? new Response("", { status: 502 }) : realFetch(...args),
  );
  socketOf(server, id).terminate();
  await until(() => player.id !== id);
  expect(requests).toBe(3);
});

test("truestep/client comes back to a restarted server, even one that has lost its map", async () => {
  const data = tempFolder();
  const first = await testServer({ maps, data, realTime: true });
  const player = await first.connect({ guestKey, map: "cave" });
  await first.close();
  const second = await testServer({ maps: [maps[0]], data, port: first.port, realTime: true });
  await until(() => player.status === "connected" && player.map.name === "town");
  expect(everyone(second)).toEqual([{ id: player.id, map: "town", x: 20, y: 20 }]);
  await player.leave();
});

test("truestep/client gives up after reconnectMs, and does not return after a kick", async () => {
  const server = await testServer({ maps, realTime: true });
  const [kicked, stranded] = [await server.connect(), await server.connect({ reconnectMs: 200 })];
  const closures = Promise.all([kicked, stranded].map(closureOf));
  server.room().kickClient(kicked.id, 4500, "behave");
  await until(() => kicked.status === "closed");
  await server.close();
  expect(await closures).toMatchObject([
    { cause: "kicked", code: 4500, message: "behave" },
    { cause: "lost" },
  ]);
});
