import { request } from "node:http";
import { onTestFinished } from "vitest";
import { RawClient } from "../../loadtest/bots/raw-client.js";
import { reserveSeat, seatPath } from "../../loadtest/bots/seat.js";
import { openMap } from "../support/maps.js";
import { moveMessage } from "../support/raw-messages.js";

export const maps = [openMap("field", 40, 40)];
export const SPAWN = { x: 20, y: 20 };

/** Always loopback, whatever address the server listens on. */
export const loopback = (server) => `http://127.0.0.1:${new URL(server.url).port}`;

/** A GET with exactly these headers, which `fetch` would not allow. */
export function get(server, path, headers = {}) {
  return new Promise((resolve, reject) => {
    const sent = request(loopback(server) + path, { headers, agent: false }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, headers: response.headers, text });
    });
    sent.on("error", reject).end();
  });
}

/** A WebSocket without the SDK, so that it sends nothing but what the test says. */
export function rawSocket(server, path, headers = {}) {
  const client = new RawClient(loopback(server), path, headers);
  const replies = [];
  client.onReply = (reply) => replies.push(reply);
  onTestFinished(() => client.socket.terminate());
  let echo = 0;
  let onMarkedPong;
  client.socket.on("pong", (payload) => payload.toString() === "mark" && onMarkedPong());
  return Object.assign(client, {
    replies,
    move(count = 1, goal = SPAWN) {
      for (let index = 0; index < count; index++) client.socket.send(moveMessage(goal, ++echo));
    },
    /** Resolves when the server has read all that was sent, and the client all that the server sent. */
    async roundTrip() {
      const answered = new Promise((resolve) => {
        onMarkedPong = resolve;
      });
      client.socket.ping(Buffer.from("mark"));
      await Promise.race([answered, client.closed]);
    },
    /** Runs ticks on a stepped server, and waits for their replies. */
    async step(ticks = 1) {
      await this.roundTrip();
      await server.step(ticks);
      await this.roundTrip();
    },
  });
}

export async function rawPlayer(server, headers = {}) {
  const seat = await reserveSeat(loopback(server), "field");
  const client = rawSocket(server, seatPath(seat), headers);
  await client.joined;
  return Object.assign(client, { id: seat.sessionId });
}
