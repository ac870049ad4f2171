import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import net from "node:net";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createLog } from "../../rooms/base/log.js";
import { packagePath } from "../../rooms/base/package-root.js";
import { MapRoom } from "../../rooms/map-room.js";
import { descriptorOf } from "../../rooms/wire/descriptor.js";
import { DirectWriter } from "../../rooms/wire/direct-write.js";
import { defaultSendThreads, SendThreads } from "../../rooms/wire/send-threads.js";
import { LeaveCode } from "../../shared/protocol/messages.js";
import { churn } from "../checks/connections/churn.js";
import { ownApp, walkTo } from "../colyseus/support.js";
import { maps, rawPlayer } from "../server/support.js";
import { runs } from "../support/runs.js";
import { testServer, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";

const SHUTDOWN = 4001;

async function startThreads(count) {
  const [errors, workers] = [[], []];
  const log = { info: () => {}, error: (fields, message) => errors.push({ message, ...fields }) };
  const keep = (worker) => workers.push(worker);
  process.on("worker", keep);
  const threads = new SendThreads(count, log);
  onTestFinished(() => {
    process.off("worker", keep);
    return threads.close();
  });
  threads.start();
  await until(() => threads.runningCount === count);
  return { threads, errors, workers };
}

async function connection(threads) {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const client = net.connect(server.address().port, "127.0.0.1");
  const [socket] = await once(server, "connection");
  server.close();
  onTestFinished(() => void client.destroy());
  let text = "";
  client
    .on("error", () => {})
    .on("data", (chunk) => {
      text += chunk;
    });
  const received = new Promise((resolve) => client.on("close", () => resolve(text)));
  return { client, socket, received, writer: new DirectWriter(socket, threads) };
}

/** Makes it look as if the first thread were in the middle of a write. Returns the function that ends that. */
function holdOutbox(threads, socket) {
  const states = new Int32Array(threads.outboxes.memory);
  const descriptor = descriptorOf(socket);
  Atomics.add(states, descriptor, 1 << 26);
  return () => Atomics.sub(states, descriptor, 1 << 26);
}

test.each([
  [499, 8, 0],
  [500, 8, 1],
  [10_000, 8, 4],
  [10_000, 2, 1],
  [10_000, 1, 0],
])("by default %i players on %i cores have %i send threads", (players, cores, count) => {
  expect(defaultSendThreads(players, cores)).toBe(count);
});

test.each([-1, 1.5, 17, "2"])("sendThreads: %o is refused", async (sendThreads) => {
  await expect(testServer({ maps, sendThreads })).rejects.toThrow(
    /sendThreads must be a whole number from 0 to 16/,
  );
});

describe.skipIf(process.platform === "win32")("with send threads", () => {
  const load = { connections: runs(2500), atOnce: 50, slowEvery: 100, seed: 1 };

  test("connections that come and go get their own bytes, in order, slow readers too", async () => {
    const { threads, errors } = await startThreads(2);
    const report = await churn({ ...load, threads });
    expect(report).toMatchObject({ wrong: 0, short: 0, stalled: load.connections / load.slowEvery });
    expect(report.whole).toBeGreaterThan(load.connections / 6);
    expect(errors).toEqual([]);
  });

  test.runIf(availableParallelism() > 1)(
    "by default one starts among open connections, once there are 500",
    async () => {
      const threads = new SendThreads(undefined, createLog("error"));
      onTestFinished(() => threads.close());
      const open = [];
      while (open.length < 499) open.push(await connection(threads));
      expect(threads.outboxes).toBeUndefined();
      open.push(await connection(threads));
      const send = (text) => open.map(({ writer }) => writer.write(Buffer.from(text)));
      send("before ");
      await until(() => threads.runningCount === 1);
      send("after");
      expect(open.some(({ socket }) => !threads.outboxes.isEmpty(descriptorOf(socket)))).toBe(true);
      for (const { socket } of open) socket.end();
      expect(new Set(await Promise.all(open.map(({ received }) => received)))).toEqual(
        new Set(["before after"]),
      );
    },
  );

  test("threads that die under load cost a connection each at most, and are logged and replaced", async () => {
    const { threads, errors, workers } = await startThreads(2);
    const onTurn = (turn) => [20, 60].includes(turn) && workers.shift().terminate();
    const report = await churn({ ...load, threads, onTurn });
    await until(() => errors.length === 2 && threads.runningCount === 2);
    expect(errors[0].message).toBe("a send thread died, and is being replaced");
    expect(report.wrong).toBe(0);
    expect(report.short).toBeLessThanOrEqual(errors[0].connectionsCut + errors[1].connectionsCut);
  });

  test("a thread writes while the rooms' thread is busy", async () => {
    const { threads } = await startThreads(1);
    const { socket, writer, received } = await connection(threads);
    writer.write(Buffer.from("a"));
    threads.outboxes.wake(1);
    for (const endMs = Date.now() + 15_000; Date.now() < endMs; )
      if (threads.outboxes.isEmpty(descriptorOf(socket))) break;
    expect(threads.outboxes.isEmpty(descriptorOf(socket))).toBe(true);
    socket.end();
    expect(await received).toBe("a");
  });

  test.each(["end", "destroy"])("%s keeps the descriptor until a write under way is over", async (close) => {
    const { threads } = await startThreads(1);
    const { client, socket, writer, received } = await connection(threads);
    const descriptor = descriptorOf(socket);
    writer.write(Buffer.from("a"));
    const release = holdOutbox(threads, socket);
    socket.write("b");
    socket.resume()[close]();
    client.write("a destroyed socket throws if it reads this");
    const other = await connection(threads);
    expect([descriptorOf(socket), socket.writableFinished]).toEqual([descriptor, false]);
    release();
    other.socket.end("own");
    expect([await received, await other.received]).toEqual([close === "end" ? "ab" : "a", "own"]);
  });

  test("bytes that wait for a thread are not held against their reader", async () => {
    const { threads } = await startThreads(1);
    const { socket, writer, received } = await connection(threads);
    writer.write(Buffer.from("a"));
    const release = holdOutbox(threads, socket);
    writer.write(Buffer.alloc(20_000, "b"));
    expect([socket.writableLength, writer.backlogBytes]).toEqual([20_000, 0]);
    release();
    socket.end();
    expect(await received).toBe(`a${"b".repeat(20_000)}`);
  });

  test.each([
    ["exits at once", "process.exit()"],
    ["stops, under a preload with a timer", "await threads.close(); socket.end()"],
  ])("a process that %s has sent what it wrote", async (_, ending) => {
    const server = net.createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const wire = pathToFileURL(packagePath("dist/rooms/wire"));
    const preload = join(tempFolder(), "agent.cjs");
    writeFileSync(preload, `if (!require("node:worker_threads").isMainThread) setInterval(() => {}, 1000);`);
    const script = `
      const { SendThreads } = await import("${wire}/send-threads.js");
      const { DirectWriter } = await import("${wire}/direct-write.js");
      const socket = (await import("node:net")).connect(${server.address().port}, "127.0.0.1");
      await new Promise((resolve) => socket.once("connect", resolve));
      const threads = new SendThreads(1, { info() {}, error: console.error });
      const writer = new DirectWriter(socket, threads);
      while (threads.runningCount === 0) await new Promise(setImmediate);
      writer.write(Buffer.from("bye"));
      ${ending}`;
    const env = { ...process.env, NODE_OPTIONS: `--require ${preload}` };
    const child = spawn(process.execPath, ["--input-type=module", "-e", script], { env, stdio: "inherit" });
    onTestFinished(() => void child.kill());
    const [[socket], exited] = [await once(server, "connection"), once(child, "exit")];
    expect([(await socket.toArray()).join(""), (await exited)[0]]).toEqual(["bye", 0]);
  });

  test("a thread that dies in a write costs that connection, and no other's bytes", async () => {
    const { threads, errors, workers } = await startThreads(1);
    const [cut, spared] = [await connection(threads), await connection(threads)];
    cut.writer.write(Buffer.from("half a frame"));
    holdOutbox(threads, cut.socket);
    threads.outboxes.add(descriptorOf(spared.socket), Buffer.from("due"));
    await workers[0].terminate();
    expect([await cut.received, errors[0].connectionsCut]).toEqual(["", 1]);
    expect(threads.outboxes.isEmpty(descriptorOf(spared.socket))).toBe(true);
    spared.socket.end(" and later");
    expect(await spared.received).toBe("due and later");
  });

  test("a room's patches, messages and close codes keep their order, through a stop too", async () => {
    class Chatty extends MapRoom {
      onTick() {
        this.broadcast("tick", this.tick);
        if (this.tick % 5 === 0) this.broadcast("large", "x".repeat(20_000));
      }
    }
    const server = await testServer({ maps, room: Chatty, sendThreads: 2 });
    const clients = await Promise.all(Array.from({ length: 8 }, () => server.join()));
    const threads = server.host.sendThreads;
    await until(() => threads.runningCount === 2);
    for (const client of clients) client.move(40, 20);
    await server.step(20);
    const [kicked, ...others] = clients;
    expect(others.map((client) => client.sees(kicked.id).toX > 20)).toEqual(others.map(() => true));
    server.room().broadcast("last");
    server.room().kickClient(kicked.id);
    await server.close();
    await until(() => clients.every((client) => client.left));
    expect(clients.map(({ left }) => left.code)).toEqual([LeaveCode.Kicked, ...others.map(() => SHUTDOWN)]);
    const types = Array.from({ length: 4 }, () => [...Array(5).fill("tick"), "large"]).flat();
    for (const { messages, replies } of clients) {
      expect(messages.map(({ type }) => type)).toEqual([...types, "last"]);
      expect(replies.map(({ reason }) => reason)).toEqual(["Ok"]);
    }
    expect([threads.runningCount, server.logs.filter(({ level }) => level !== "info")]).toEqual([0, []]);
  });

  test("a client that stops reading is dropped at the limit of its backlog", async () => {
    vi.stubEnv("TRUESTEP_SEND_THREADS", "1");
    onTestFinished(() => void vi.unstubAllEnvs());
    const server = await testServer({ maps, limits: { maxBacklogBytes: 50_000 } });
    const [deaf, ...readers] = await Promise.all(Array.from({ length: 5 }, () => rawPlayer(server)));
    await until(() => server.host.sendThreads.runningCount === 1);
    deaf.socket.pause();
    const room = server.room();
    while (room.actors.has(deaf.id)) {
      room.broadcast("news", new Uint8Array(7000));
      await server.step();
      await Promise.all(readers.map((reader) => reader.roundTrip()));
    }
    expect([room.actors.size, server.host.counters.get("field").disconnections.NotReading]).toEqual([4, 1]);
  });

  test("mountWorld has them in an app of the game's own", async () => {
    const app = await ownApp({ sendThreads: 1 });
    const player = await app.connect();
    await until(() => app.world.host.sendThreads.runningCount === 1);
    await walkTo(app, player, { x: 28, y: 20 });
    await until(() => player.entity.toX === 28);
  });
});
