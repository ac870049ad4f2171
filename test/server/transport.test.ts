import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { resolveLimits } from "../../rooms/base/limits.js";
import { PacedTransport } from "../../src/server/transport.js";

const ROUND_MS = 3000;

test("a client that talks is pinged in one round of five, and is dropped within 12 s once it falls silent", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  // No room takes the socket, so that only the transport's own pings count.
  class RoomlessTransport extends PacedTransport {
    async onConnection() {}
  }
  const rules = { limits: resolveLimits(), nowMs: () => 0, allowWebSocket: () => true, onFlood() {} };
  const http = createServer();
  const transport = new RoomlessTransport(rules).attachToServer(http);
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close());
  const client = new WebSocket(`ws://127.0.0.1:${http.address().port}/`, { autoPong: false });
  const [[socket]] = await Promise.all([once(transport.wss, "connection"), once(client, "open")]);
  socket.pingCount = 0;
  const ping = vi.spyOn(socket, "ping");

  for (let round = 0; round < 10; round++) {
    client.send("hello");
    await once(socket, "message");
    vi.advanceTimersByTime(ROUND_MS);
  }
  expect(ping).toHaveBeenCalledTimes(2);
  vi.advanceTimersByTime(2 * ROUND_MS);
  expect(ping).toHaveBeenCalledTimes(4);
  expect(socket.readyState).toBe(WebSocket.OPEN);
  vi.advanceTimersByTime(ROUND_MS);
  await once(client, "close");
});
