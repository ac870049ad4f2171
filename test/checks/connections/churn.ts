import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { DirectWriter } from "../../../rooms/wire/direct-write.js";
import { OUTBOX_BYTES } from "../../../rooms/wire/outboxes.js";
import type { SendThreads } from "../../../rooms/wire/send-threads.js";
import { pick, type Random, seededRandom } from "../../../shared/math/random.js";

const ENDINGS = ["server ends", "server destroys", "client destroys", "client resets"] as const;
const TEXT_BYTES = 2 ** 20;
const LONGEST_WRITE_BYTES = 3 * OUTBOX_BYTES;
const CHATTER = new Uint8Array(16);
const MEAN_TURNS = 12;
/** A slow reader goes on for so many turns after the system's buffers have filled. */
const STALLED_TURNS = 20;

export interface ChurnOptions {
  readonly threads: SendThreads;
  readonly connections: number;
  readonly atOnce: number;
  readonly slowEvery: number;
  readonly seed: number;
  readonly onTurn?: (turn: number) => void;
}

export interface ChurnReport {
  /** Connections that got a byte other than their own next one. */
  wrong: number;
  /** Those that the server ended in good order, and that lack some of their bytes. */
  short: number;
  whole: number;
  /** Slow readers for which bytes had to wait. */
  stalled: number;
  bytes: number;
}

/** Both ends of one connection. Its bytes are a stretch of a random text that begins at a place of its own. */
interface Pair {
  readonly client: Socket;
  readonly textStart: number;
  readonly ending: (typeof ENDINGS)[number];
  isSlow: boolean;
  turnsLeft: number;
  sentBytes: number;
  server?: { readonly socket: Socket; readonly writer: DirectWriter };
}

/**
 * Opens and closes connections while all are written to, in each of the ways that a room and `ws` write, and
 * checks every byte. Both ends are in this process, so a descriptor that is given up is in use again at once.
 */
export async function churn(options: ChurnOptions): Promise<ChurnReport> {
  const { threads, connections, atOnce, slowEvery } = options;
  const random = seededRandom(options.seed);
  const text = Buffer.alloc(TEXT_BYTES).map(() => random() * 256);
  const twice = Buffer.concat([text, text]);
  const stretch = (from: number, count: number): Buffer =>
    twice.subarray(from % TEXT_BYTES).subarray(0, count);
  const report: ChurnReport = { wrong: 0, short: 0, whole: 0, stalled: 0, bytes: 0 };
  const pairs = new Map<number, Pair>();
  const ignore = (): void => {};

  const listener = createServer({ noDelay: true }, (socket) => {
    socket.on("error", ignore).once("data", (greeting: Buffer) => {
      const pair = pairs.get(greeting.readUInt32LE());
      if (pair) pair.server = { socket, writer: new DirectWriter(socket, threads) };
      else socket.destroy();
      socket.on("data", (bytes: Buffer) => {
        if (bytes.some((byte) => byte !== 0)) report.wrong++;
      });
    });
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");

  const open = (id: number): void => {
    const client = connect((listener.address() as AddressInfo).port, "127.0.0.1");
    const pair: Pair = {
      client,
      textStart: (id * 7919) % TEXT_BYTES,
      ending: pick(ENDINGS, random),
      isSlow: id % slowEvery === 0,
      turnsLeft: Math.floor(random() * 2 * MEAN_TURNS),
      sentBytes: 0,
    };
    pairs.set(id, pair);
    let receivedBytes = 0;
    let isWrong = false;
    client.write(new Uint8Array(Uint32Array.of(id).buffer));
    client.on("error", ignore).on("data", (bytes: Buffer) => {
      isWrong ||= !bytes.equals(stretch(pair.textStart + receivedBytes, bytes.length));
      receivedBytes += bytes.length;
    });
    if (pair.isSlow) client.pause();
    client.on("close", () => {
      pairs.delete(id);
      report.bytes += receivedBytes;
      if (isWrong || receivedBytes > pair.sentBytes) report.wrong++;
      else if (pair.ending === "server ends") report[receivedBytes < pair.sentBytes ? "short" : "whole"]++;
    });
  };

  const advance = (pair: Pair): void => {
    const { client, server, ending } = pair;
    if (!server) return;
    const take = (count: number): Buffer => {
      pair.sentBytes += count;
      return stretch(pair.textStart + pair.sentBytes - count, count);
    };
    if (pair.isSlow && server.socket.writable) {
      server.writer.write(take(OUTBOX_BYTES));
      if (server.writer.backlogBytes < 2 * OUTBOX_BYTES) return;
      report.stalled++;
      pair.isSlow = false;
      pair.turnsLeft = STALLED_TURNS;
    }
    writeSomehow(server.socket, server.writer, take, random);
    if (pair.turnsLeft === STALLED_TURNS / 2 && random() < 0.5) client.resume();
    // Bytes that are unread at a close would reset the connection, and so cut a good ending short.
    if (ending !== "server ends" && random() < 0.5) client.write(CHATTER);
    if (pair.turnsLeft-- > 0) return;
    pair.server = undefined;
    client.resume();
    if (ending === "server ends") server.socket.end();
    else if (ending === "client resets") client.resetAndDestroy();
    else (ending === "server destroys" ? server.socket : client).destroy();
    // A room may write to a connection that has just gone.
    if (ending === "server destroys") server.writer.write(text.subarray(0, 100));
  };

  for (let opened = 0, turn = 0; opened < connections || pairs.size > 0; turn++) {
    while (opened < connections && pairs.size < atOnce) open(opened++);
    for (const pair of pairs.values()) advance(pair);
    options.onTurn?.(turn);
    await nextTurn();
  }
  await new Promise((resolve) => listener.close(resolve));
  return report;
}

function writeSomehow(
  socket: Socket,
  writer: DirectWriter,
  take: (count: number) => Buffer,
  random: Random,
): void {
  do {
    const bytes = take(1 + Math.floor(random() ** 12 * LONGEST_WRITE_BYTES + random() * 300));
    const way = random();
    if (way < 0.8) {
      writer.write(bytes);
    } else if (way < 0.9) {
      socket.write(bytes);
    } else {
      socket.cork();
      socket.write(bytes.subarray(0, 1));
      socket.write(bytes.subarray(1));
      socket.uncork();
    }
  } while (random() < 0.2);
}
