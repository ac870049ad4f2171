import { matchMaker } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { onTestFinished, vi } from "vitest";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../shared/protocol/path-packet.js";
import { decodeReply } from "../../shared/protocol/reply.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import { connect } from "../../src/client/index.js";
import { startServer } from "../../src/index.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { FULL } from "./runs.js";
import { tempFolder } from "./temp.js";

export const until = (condition, timeout = 15_000) => vi.waitUntil(condition, { timeout, interval: 5 });

/**
 * A real server in this process, closed when the test ends. Its clock stands still and `step` runs
 * the ticks, unless `realTime` is set. SQLite's thread is slow to start, so without `data` it is used only by
 * `npm run test:full`.
 */
export async function testServer({ realTime = false, ...options }) {
  let nowMs = 0;
  const logs = [];
  const keep = (level) => (fields, message) => logs.push({ level, message, ...fields });
  const server = await startServer({
    port: 0,
    data: options.data ?? tempFolder(),
    store: FULL || options.data || options.redis ? undefined : memoryStore(),
    handleSignals: false,
    log: { info: keep("info"), warn: keep("warn"), error: keep("error") },
    nowMs: realTime ? undefined : () => nowMs,
    ...options,
  });
  const [started] = logs.splice(
    logs.findIndex(({ message }) => message.startsWith("started;")),
    1,
  );
  const clients = [];
  const players = [];
  onTestFinished(async () => {
    await Promise.all(players.map((player) => player.leave()));
    await server.close();
  });
  const settle = () => Promise.all(clients.map((client) => client.roundTrip()));

  return {
    ...server,
    /** What it has logged, but for the line of its start. */
    logs,
    started,
    /** Resolves when the server has read all that stock clients sent, and they all that it sent. */
    settle,
    /** The server's MapRoom. */
    room(name = options.maps[0].name, channel = 1) {
      const running = [...server.host.rooms].find(
        (room) => room.map.name === name && room.channel === channel,
      );
      return running && matchMaker.getLocalRoomById(running.roomId);
    },
    /** Lets time pass without running the ticks that fall due. */
    advance(ms) {
      nowMs += ms;
    },
    async step(ticks = 1) {
      await settle();
      for (let count = 0; count < ticks; count++) {
        nowMs += TICK_MS;
        for (const room of server.host.rooms) room.runFullTick();
      }
      await settle();
    },
    /** A client on the stock SDK. */
    async join(joinOptions = {}, map = options.maps[0].name, token = undefined) {
      const sdk = new Client(server.url);
      sdk.http.authToken = token;
      return this.adopt(await sdk.joinOrCreate(map, joinOptions));
    },
    async adopt(room) {
      const client = await stockClient(room);
      clients.push(client);
      return client;
    },
    /** A player on `truestep/client`. It needs `realTime`. */
    async connect(connectOptions = {}) {
      const player = await connect({ url: server.url, ...connectOptions });
      players.push(player);
      return player;
    },
  };
}

/** Wraps a stock SDK room, once it has its first state. */
export async function stockClient(room) {
  room.reconnection.enabled = false;
  let pathId = 0;
  let markClosed;
  const closed = new Promise((resolve) => {
    markClosed = resolve;
  });
  const client = {
    room,
    id: room.sessionId,
    replies: [],
    /** Other messages, as `{type, message}`. */
    messages: [],
    /** `{code, reason}` once the connection has closed. */
    left: undefined,
    sees: (id) => room.state.entities.get(id),
    get self() {
      return client.sees(client.id);
    },
    move: (x, y, clientTimeMs = 0) =>
      room.sendBytes(MessageType.MoveReq, encodeMoveReq({ x, y }, clientTimeMs)),
    /** `points` are `[x, y, tick]`. */
    claim(startTick, points, fields = {}) {
      const packet = { pathId: ++pathId, mapVersion: room.state.mapVersion, startTick, ...fields };
      room.sendBytes(
        MessageType.PathClaim,
        encodePathPacket({ ...packet, points: points.map(([x, y, tick]) => ({ x, y, tick })) }),
      );
    },
    roundTrip: () => Promise.race([closed, new Promise((resolve) => room.ping(resolve))]),
    /** Cuts the connection with no goodbye. */
    cut: () => room.connection.close(4010),
  };
  room.onLeave((code, reason) => {
    client.left = { code, reason };
    markClosed();
  });
  room.onMessage("*", (type, message) => {
    if (type === MessageType.MoveResp || type === MessageType.PathResp)
      client.replies.push({ type, ...decodeReply(message).reply });
    else client.messages.push({ type, message });
  });
  await until(() => client.left || room.state?.entities?.get(room.sessionId));
  return client;
}
