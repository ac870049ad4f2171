import { WebSocketTransport } from "@colyseus/ws-transport";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TICK_MS } from "../../shared/index.js";
import { MapRoom } from "../../src/index.js";
import { ownApp } from "../colyseus/support.js";
import { openMap } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";

class Listening extends MapRoom {
  heard = { aim: 0, say: 0 };
  refusals = [];
  onReady() {
    for (const type of ["aim", "say"]) this.onMessage(type, () => this.heard[type]++);
  }
  onRefusal(_player, { reason }) {
    this.refusals.push(reason);
  }
}

let warnings;
beforeEach(() => {
  warnings = vi.spyOn(console, "warn").mockReturnValue();
});
afterEach(() => warnings.mockRestore());

/** Steers in circles, and calls `onFrame` with a function that sends and counts. */
async function play({ fps, seconds = 20, network = LAG, limits }, onFrame) {
  const world = await openWorld({ maps: [openMap("field", 60, 60)], room: Listening, limits, seed: 2 });
  const me = await world.join({ network });
  const [sent, statuses] = [{ aim: 0, say: 0 }, []];
  await world.step();
  me.on("status", (status) => statuses.push(status));
  const send = (type, message = { x: 1, y: 2 }) => {
    if (me.send(type, message)) sent[type]++;
  };
  for (let frame = 0; frame < fps * seconds; frame++) {
    me.steer({ x: Math.cos(frame / 20), y: Math.sin(frame / 20) });
    onFrame(send, frame, me);
    await world.step(1000 / fps / TICK_MS);
  }
  me.stop();
  await world.step(120);
  const { heard, refusals } = world.room();
  expect([me.status, world.logs]).toEqual(["connected", []]);
  expect(refusals).not.toContain("RateLimited");
  return { sent, heard, statuses };
}

test("an aim on each of 60 frames a second all arrives, beside steering", async () => {
  const { sent, heard } = await play({ fps: 60, seconds: 60 }, (send) => send("aim"));
  expect([sent.aim, heard.aim, warnings.mock.calls.length]).toEqual([3600, 3600, 0]);
});

test.each([
  ["under lag", {}],
  ["through stalls", { network: { roundTripMs: 400, jitterMs: 100, stallMs: 2000, stallEveryMs: 6000 } }],
  ["at a low limit", { limits: { messagesPerSecond: 30, messageBurst: 100 } }],
])(
  "past the rate %s, send says which went, warns once, and a rarer type gets through",
  async (_name, options) => {
    const { sent, heard } = await play({ fps: 144, ...options }, (send, frame) => {
      send("aim");
      if (frame % 72 === 0) send("say");
    });
    expect(heard).toEqual(sent);
    expect(sent.say).toBe(40);
    expect(sent.aim).toBeGreaterThan(0.8 * 20 * (options.limits?.messagesPerSecond ?? 60));
    expect(warnings.mock.calls).toEqual([[expect.stringContaining("messagesPerSecond")]]);
  },
);

test("messages that weigh more, or go through the Colyseus room, cannot get the player thrown out either", async () => {
  const shapes = Array.from({ length: 40 }, (_, index) => ({ [`key${index}`]: index }));
  const { sent, heard, statuses } = await play({ fps: 60, seconds: 10 }, (send, frame, me) => {
    if (frame < 300) send("say", shapes);
    else for (let count = 0; count < 20; count++) me.room.send("aim");
  });
  expect([heard.say, statuses]).toEqual([sent.say, []]);
});

test("a message that is too large is not sent", async () => {
  const { sent, heard, statuses } = await play({ fps: 2, seconds: 2 }, (send, frame) =>
    send("say", "x".repeat(frame % 2 ? 4088 : 4089)),
  );
  expect([sent.say, heard.say, statuses]).toEqual([2, 2, []]);
  expect(warnings.mock.calls).toEqual([[expect.stringContaining("4096 bytes")]]);
});

test("in an app of the game's own, the size is its transport's", async () => {
  const app = await ownApp({ room: Listening, transport: new WebSocketTransport({ maxPayload: 10_000 }) });
  const me = await app.connect();
  expect([9000, 11_000].map((length) => me.send("say", "x".repeat(length)))).toEqual([true, false]);
  await new Promise((resolve) => me.room.ping(resolve));
  expect(me.status).toBe("connected");
});
