// The bad clients of flood.ts, in a process of their own so that they cannot slow the honest ones down.

import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { Protocol } from "@colyseus/core";
import { RawClient } from "../../../loadtest/bots/raw-client.js";
import { moveMessage, wireFrame } from "../../support/raw-messages.js";
import { MAP_NAME } from "./target.js";

export interface AbuseOrder {
  readonly url: string;
  readonly flooders: number;
  readonly nonReaders: number;
}

const FRAMES_PER_WRITE = 500;
/** Just within the default rate. */
const NON_READER_INTERVAL_MS = 20;
const MOVE = wireFrame(0x82, moveMessage({ x: 36, y: 36 }, 0));
const FLOODS = [
  MOVE,
  MOVE,
  wireFrame(0x82, Uint8Array.of(Protocol.ROOM_DATA, 0xa1, 0x78, 0x01)),
  wireFrame(0x89, Uint8Array.of()),
];
/** Colyseus answers a request of an unknown type by quoting the type. The pong passes for a sign of life. */
const BACKLOG_BAIT = Buffer.concat([
  wireFrame(
    0x82,
    Buffer.concat([Uint8Array.of(Protocol.ROOM_REQUEST, 1, 0xda, 0xa0, 0x0f), Buffer.alloc(4000, "x")]),
  ),
  wireFrame(0x8a, Uint8Array.of()),
]);

/** Sends as fast as TCP takes it, until the connection is closed. */
async function flood(client: RawClient, index: number): Promise<void> {
  const frame = FLOODS[index % FLOODS.length];
  const frames = Buffer.alloc(frame.length * FRAMES_PER_WRITE, frame);
  while (client.open) {
    await client.write(frames);
    await nextTurn();
  }
  await client.closed;
}

/** Some only go deaf. The others also have as much sent to them as they can. */
async function stopReading(client: RawClient, index: number): Promise<void> {
  client.socket.pause();
  const frames = index % 2 === 0 ? BACKLOG_BAIT : MOVE;
  // By the clock, since the flooders beside it make this process's timers late.
  for (let dueMs = performance.now(); client.open; dueMs += NON_READER_INTERVAL_MS) {
    if (dueMs > performance.now()) await sleep(dueMs - performance.now());
    client.write(frames);
  }
}

process.once("message", ({ url, flooders, nonReaders }: AbuseOrder) => {
  const keepComingBack = async (abuse: typeof flood, index: number): Promise<void> => {
    while (process.connected) {
      await abuse(await RawClient.join(url, MAP_NAME, { name: "Abuser" }), index);
      process.send?.(abuse === flood ? "flooder" : "nonReader");
    }
  };
  for (let index = 0; index < flooders; index++) void keepComingBack(flood, index);
  for (let index = 0; index < nonReaders; index++) void keepComingBack(stopReading, index);
});
process.once("disconnect", () => process.exit(0));
