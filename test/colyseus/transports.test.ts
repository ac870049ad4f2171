import { matchMaker } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { Client } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { LeaveCode } from "../../shared/protocol/messages.js";
import { defineMapState, Entity, MapRoom } from "../../src/index.js";
import { nextMessage } from "../support/player-waits.js";
import { stockClient, until } from "../support/server.js";
import { ownApp, walkTo } from "./support.js";
import { UWebSocketsStandIn } from "./uwebsockets-stand-in.js";

class Echoing extends MapRoom {
  onReady() {
    this.onMessage("say", (client, message) => client.send("said", message));
    // Keeps patches coming, so that one would overtake the first state if it could.
    this.npc = this.spawnNpc({ name: "0" });
  }
  onTick(tick) {
    this.npc.entity.name = String(tick);
  }
}

/** How long an answer takes, for the game's own message and for one of Truestep's. */
async function roundTripsMs(url) {
  const client = await stockClient(await new Client(url).joinOrCreate("field"));
  const timeOf = async (send, answers) => {
    const startedMs = performance.now();
    send();
    await until(() => answers.length > 0);
    return performance.now() - startedMs;
  };
  const times = [
    await timeOf(() => client.room.send("say", 1), client.messages),
    await timeOf(() => client.move(28, 20), client.replies),
  ];
  await client.room.leave();
  return times;
}

async function expectPlays(app) {
  const player = await app.connect();
  await walkTo(app, player, { x: 36, y: 20 });
  player.send("say", "hello");
  expect(await nextMessage(player, "said")).toBe("hello");
  await until(() => player.others.get("npc:1")?.name > 0);
  return player;
}

describe("simulated latency", () => {
  test.each(["COLYSEUS_LATENCY", "simulateLatency"])(
    "%s delays every message, and the game plays",
    async (how) => {
      if (how === "COLYSEUS_LATENCY") vi.stubEnv(how, "200");
      onTestFinished(() => vi.unstubAllEnvs());
      const app = await ownApp({ room: Echoing });
      onTestFinished(() => app.server.simulateLatency(0));
      if (how === "simulateLatency") app.server.simulateLatency(200);
      await expectPlays(app);
      // A timer may fire a millisecond early.
      for (const ms of await roundTripsMs(app.url)) expect(ms).toBeGreaterThan(195);
    },
  );

  test("room.clock has the round trip and the room's time, and a rewind has the render time", async () => {
    class Shooting extends MapRoom {
      state = new (defineMapState(Entity.extend({ swing: t.float64() })))();
      inputs = this.defineInput(schema({ fire: t.boolean() }));
      rewind = this.allowRewindState({ maxRewindMs: 5000 });
      shots = [];
      onReady() {
        this.rewind.attachAll(this.state.entities, { fields: ["swing"] });
      }
      onTick() {
        const nowMs = this.clock.elapsedTime;
        for (const { id, entity } of this.actors.values()) {
          entity.swing = nowMs;
          for (const _input of this.inputs.get(id)) {
            const { renderTime } = this.inputs.get(id);
            this.shots.push({ nowMs, renderTime, seen: this.rewind.lastSeenBy(id).value(entity, "swing") });
          }
        }
      }
    }
    const app = await ownApp({ room: Shooting });
    onTestFinished(() => app.server.simulateLatency(0));
    app.server.simulateLatency(200);
    const { room } = await app.connect();
    const input = room.input({ renderDelay: 100 });
    for (let count = 1; count <= 4; count++) {
      input.send();
      await until(() => input.lastProcessed === count);
    }
    const served = matchMaker.getLocalRoomById(room.roomId);
    expect(room.clock.rtt()).toBeGreaterThan(195);
    expect(Math.abs(room.clock.serverNow() - served.clock.elapsedTime)).toBeLessThan(1000);
    const { nowMs, renderTime, seen } = served.shots.at(-1);
    expect(renderTime).toBeGreaterThan(0);
    expect(renderTime).toBeLessThan(nowMs - 100);
    expect(seen).toBeCloseTo(renderTime, 3);
  });
});

test("with perMessageDeflate, every client joins and plays", async () => {
  const app = await ownApp({ room: Echoing, transport: new WebSocketTransport({ perMessageDeflate: true }) });
  // The fault was a race with the thread that compresses, which a crowd keeps busy.
  const players = await Promise.all(Array.from({ length: 20 }, () => app.connect()));
  expect(app.actorOf(players[0]).client.ref.extensions).toContain("permessage-deflate");
  await expectPlays(app);
});

describe("on uWebSockets", () => {
  test("moves and the game's messages are delivered", async () => {
    const app = await ownApp({ room: Echoing, transport: new UWebSocketsStandIn() });
    await expectPlays(app);
    const client = await stockClient(await new Client(app.url).joinOrCreate("field"));
    client.move(28, 20);
    await until(() => client.self.toX === 28);
  });

  test.each([
    ["past the limit", 1024 * 1024, { maxBacklogBytes: 2000 }],
    ["so long that a message was discarded", 2000, {}],
  ])("a client whose backlog is %s is disconnected", async (_, maxBackpressure, limits) => {
    const app = await ownApp({ limits, transport: new UWebSocketsStandIn({ maxBackpressure }) });
    const client = await stockClient(await new Client(app.url).joinOrCreate("field"));
    const served = app.actorOf(client).client;
    served.ref.ws.congested = true;
    for (let count = 0; count < 5; count++) served.send("news", "n".repeat(1000));
    await until(() => client.left);
    expect(client.left.code).toBe(LeaveCode.NotReading);
  });
});
