import { describe, expect, onTestFinished, test, vi } from "vitest";
import { SendQueue } from "../../rooms/session/send-queue.js";
import { payloadsOf } from "../../rooms/wire/frames.js";
import { LeaveCode, MessageType, PROTOCOL_VERSION } from "../../shared/index.js";
import { HELLO } from "../../shared/protocol/control.js";
import { versionAdvice } from "../../shared/protocol/version.js";
import { isAnswer } from "../../src/client/connection/dialer.js";
import { openMap } from "../support/maps.js";
import { testServer, until } from "../support/server.js";
import { openWorld } from "../support/world.js";

const maps = [openMap("field", 10, 10)];

function clientHas(version) {
  HELLO[0] = version;
  onTestFinished(() => HELLO.fill(PROTOCOL_VERSION));
}

function roomSaysNoHello() {
  const { push } = SendQueue.prototype;
  const spy = vi.spyOn(SendQueue.prototype, "push").mockImplementation(function (frame) {
    const [payload] = payloadsOf(frame);
    if (Buffer.from(payload).readUInt16LE(2) !== MessageType.Hello) push.call(this, frame);
  });
  onTestFinished(() => spy.mockRestore());
}

describe.each([
  ["an older client", () => clientHas(3), /update truestep in the client/],
  ["a newer client", () => clientHas(PROTOCOL_VERSION + 1), /update truestep on the server/],
  ["a client of a room that states no version", roomSaysNoHello, /update truestep on the server/],
])("%s", (_name, differ, advice) => {
  test("is told what to update when it joins, and leaves nobody behind", async () => {
    const world = await openWorld({ maps });
    differ();
    const error = await world.join().catch((error) => error);
    expect(error).toMatchObject({ code: LeaveCode.OtherVersion, message: expect.stringMatching(advice) });
    expect(isAnswer(error)).toBe(true);
    await world.step(2);
    expect(world.room().actors.size).toBe(0);
  });

  test("stops reconnecting", async () => {
    const world = await openWorld({ maps });
    const player = await world.join({ reconnectMs: Number.POSITIVE_INFINITY });
    const closures = [];
    player.on("close", (closure) => closures.push(closure));
    differ();
    player.room.connection.close(4010);
    await world.step(40);
    expect(closures).toMatchObject([
      { code: LeaveCode.OtherVersion, message: expect.stringMatching(advice) },
    ]);
  });
});

test("the advice fits a close frame", () => {
  for (const advice of [versionAdvice(254, 255), versionAdvice(255, 254)])
    expect(Buffer.byteLength(advice)).toBeLessThanOrEqual(123);
});

test("a Hello without a version gets the map, and nothing to predict by", async () => {
  const server = await testServer({ maps, realTime: true });
  const { room } = await server.join();
  const types = [];
  room.onMessage("*", (type) => types.push(type));
  room.sendBytes(MessageType.Hello, Uint8Array.of(0));
  await until(() => types.includes(MessageType.MapInfo));
  expect(types).toEqual([MessageType.Hello, MessageType.MapInfo]);
});
