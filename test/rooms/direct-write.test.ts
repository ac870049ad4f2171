import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { createLog } from "../../rooms/base/log.js";
import { DirectWriter } from "../../rooms/wire/direct-write.js";
import { SendThreads } from "../../rooms/wire/send-threads.js";
import { seededRandom } from "../../shared/math/random.js";

const key = Buffer.alloc(16, 7);
const sharedKey = { ciphers: "PSK-AES128-GCM-SHA256", maxVersion: "TLSv1.2" };
const KINDS = {
  tcp: { serve: () => net.createServer(), event: "connection", connect: (at) => net.connect(at) },
  tls: {
    serve: () => tls.createServer({ ...sharedKey, pskCallback: () => key }),
    event: "secureConnection",
    connect: (at) =>
      tls.connect({
        ...at,
        ...sharedKey,
        pskCallback: () => ({ psk: key, identity: "test" }),
        checkServerIdentity: () => undefined,
      }),
  },
};

/** Returns a function that gives both ends of a new connection. */
async function listening(kind) {
  const { serve, event, connect } = KINDS[kind];
  const server = serve().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return async () => {
    const client = connect({ host: "127.0.0.1", port: server.address().port });
    const [socket] = await once(server, event);
    onTestFinished(() => void client.destroy());
    return { client, socket };
  };
}

const readAll = async (client) => Buffer.concat(await client.toArray());

test.each(["tcp", "tls"])(
  "over %s, bytes keep their order through a full buffer and among the stream's own",
  async (kind) => {
    const { client, socket } = await (await listening(kind))();
    const writer = new DirectWriter(socket);
    const random = seededRandom(1);
    const sent = [];
    const send = () => {
      const bytes = Buffer.alloc(1 + Math.floor(random() ** 3 * 200_000), sent.length);
      sent.push(bytes);
      if (random() < 0.2) socket.write(bytes);
      else writer.write(bytes);
    };
    while (socket.writableLength < 500_000) send();
    const received = readAll(client);
    for (let turn = 0; turn < 200; turn++) {
      send();
      await new Promise(setImmediate);
    }
    socket.end();
    expect((await received).equals(Buffer.concat(sent))).toBe(true);
  },
);

test.skipIf(process.platform === "win32")(
  "the stream is passed by on a plain socket, but not while it is corked with bytes waiting",
  async () => {
    const { client, socket } = await (await listening("tcp"))();
    const writer = new DirectWriter(socket);
    const streamWrite = vi.spyOn(socket, "write");
    writer.write(Buffer.from("a"));
    expect(streamWrite).not.toHaveBeenCalled();
    socket.cork();
    socket.write("b");
    writer.write(Buffer.from("c"));
    socket.end();
    expect(`${await readAll(client)}`).toBe("abc");
  },
);

test("a TLS socket's bytes never go to a send thread", async () => {
  const { client, socket } = await (await listening("tls"))();
  const threads = new SendThreads(1, createLog("error"));
  new DirectWriter(socket, threads).write(Buffer.from("secret"));
  socket.end();
  expect([`${await readAll(client)}`, threads.outboxes]).toEqual(["secret", undefined]);
});

test("nothing for a closed socket reaches the client that gets its descriptor", async () => {
  const accept = await listening("tcp");
  const first = await accept();
  const writer = new DirectWriter(first.socket);
  first.socket.on("error", () => {}).destroy();
  await once(first.socket, "close");
  const later = [await accept(), await accept()];
  writer.write(Buffer.from("secret"));
  for (const { client, socket } of later) {
    const arrived = readAll(socket);
    socket.write("own");
    client.end();
    expect(`${await readAll(client)}${await arrived}`).toBe("own");
  }
});

test("a connection that was reset fails as the stream's error, and throws nothing", async () => {
  const { client, socket } = await (await listening("tcp"))();
  const writer = new DirectWriter(socket);
  const failed = new Promise((resolve) => socket.on("error", resolve));
  client.resetAndDestroy();
  for (let count = 0; count < 3; count++) writer.write(Buffer.from("x"));
  expect((await failed).code).toMatch(/EPIPE|ECONNRESET/);
});
