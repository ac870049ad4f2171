import { matchMaker, Protocol } from "@colyseus/core";
import { expect, test, vi } from "vitest";
import { createLog, throttled } from "../../rooms/base/log.js";
import { MapRoom } from "../../rooms/map-room.js";
import { postJoin } from "../support/raw-messages.js";
import { testServer } from "../support/server.js";
import { get, maps, rawSocket } from "./support.js";

function keptLog() {
  const lines = [];
  return { lines, log: createLog("info", { write: (line) => lines.push(line) }) };
}

test("a message is logged 20 times, then once a minute with a count, and hides no other", () => {
  const { lines, log } = keptLog();
  let nowMs = 0;
  const limited = throttled(log, () => nowMs);
  for (let count = 0; count < 10_000; count++) limited.warn({ count }, "flood");
  limited.error({}, "something else");
  nowMs = 60_001;
  limited.warn({}, "flood");
  limited.warn({}, "flood");
  expect(lines.slice(19).map((line) => JSON.parse(line))).toMatchObject([
    { msg: "flood", count: 19 },
    { msg: "something else" },
    { msg: "flood", suppressed: 9980 },
  ]);
});

test("an error is logged short, and without its properties or the passwords in its URLs", () => {
  const { lines, log } = keptLog();
  const error = new Error(`no answer from redis://user:SECRET@127.0.0.1:1 ${"x".repeat(100_000)}`);
  log.error({ err: Object.assign(error, { command: { args: ["SECRET"] } }) }, "failed");
  log.error({ err: Object.assign(Object.create(null), { token: "SECRET" }) }, "failed");
  expect(lines).toHaveLength(2);
  expect(lines[0]).toContain("redis://127.0.0.1:1");
  expect(lines[0].length).toBeLessThan(5000);
  expect(lines.join()).not.toContain("SECRET");
});

test("failures around a guest key, a token and a password log none of them", async () => {
  class Faulty extends MapRoom {
    static async onAuth(token) {
      if (token === "SECRET-bad") throw Object.assign(new Error("the account service is away"), { token });
      return true;
    }
    onReady() {
      this.onMessage("login", () => {
        throw new Error("a handler failed");
      });
    }
    onEnter() {
      throw new Error("a hook failed");
    }
  }
  const { lines, log } = keptLog();
  const server = await testServer({ maps, log, room: Faulty, monitorPassword: "SECRET-monitor" });
  const options = { guestKey: "SECRET-guest-key-0123456789" };
  await expect(server.join(options, "field", "SECRET-bad")).rejects.toThrow();
  const client = await server.join(options, "field", "SECRET-token");
  client.room.send("login", { password: "SECRET-password" });
  // MessagePack with a byte too many, which msgpackr quotes in its error.
  client.room.connection.send(Buffer.of(Protocol.ROOM_DATA, 1, 0xa6, ...Buffer.from("SECRET"), 0));
  await server.settle();
  await postJoin(server.url, "joinOrCreate/field", '{"guestKey": SECRET');
  await postJoin(server.url, `reconnect/${server.room().roomId}`, '{"reconnectionToken": "SECRET"}');
  await rawSocket(server, "/a/constructor?sessionId=a&_authToken=SECRET&reconnectionToken=SECRET").closed;
  await get(server, "/metrics", { authorization: "Bearer SECRET-wrong" });
  expect(lines.join()).toMatch(/service is away.*a hook failed.*a handler failed/s);
  expect(lines.join()).not.toContain("SECRET");
});

test("a fault inside matchmaking is told to the operator, and not to the client", async () => {
  const server = await testServer({ maps });
  const broken = vi.spyOn(matchMaker.controller, "invokeMethod").mockRejectedValue(new Error("inner detail"));
  const response = await postJoin(server.url, "joinById/x", "{}");
  broken.mockRestore();
  expect([response.status, await response.text()]).toEqual([500, expect.not.stringContaining("inner")]);
  expect(server.logs).toMatchObject([{ err: { message: "inner detail" } }]);
});
