import { defineServer } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { onTestFinished } from "vitest";
import { connect } from "../../src/client/index.js";
import { mountWorld } from "../../src/index.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { openMap } from "../support/maps.js";
import { until } from "../support/server.js";

export const maps = [openMap("field", 40, 40)];

/** A Colyseus app of a game's own, in real time, with a world mounted on it. It is closed when the test ends. */
export async function ownApp({ rooms = {}, transport = new WebSocketTransport(), ...options } = {}) {
  const logs = [];
  const keep = (level) => (fields, message) => logs.push({ level, message, ...fields });
  const log = { info: keep("info"), warn: keep("warn"), error: keep("error") };
  const logger = { debug() {}, info() {}, warn() {}, error() {} };
  const server = defineServer({ rooms, transport, logger, greet: false, gracefullyShutdown: false });
  const players = [];
  onTestFinished(async () => {
    await Promise.all(players.map((player) => player.leave()));
    await server.gracefullyShutdown(false);
    for (const name of Object.keys(rooms)) server.removeRoomType(name);
  });
  const world = await mountWorld({ maps, store: memoryStore(), log, ...options });
  server.onShutdown(() => world.close());
  await server.listen(0, "127.0.0.1");
  const url = `http://127.0.0.1:${transport.server.address().port}`;
  return {
    server,
    world,
    url,
    logs,
    actorOf: (player) => [...world.host.rooms].map(({ zone }) => zone.actors.get(player.id)).find(Boolean),
    async connect(connectOptions = {}) {
      players.push(await connect({ url, map: "field", ...connectOptions }));
      return players.at(-1);
    },
  };
}

/** Resolves when the server has the player at the point too. */
export async function walkTo(app, player, { x, y }) {
  player.moveTo({ x, y });
  await until(() => app.actorOf(player).position.x === x && app.actorOf(player).position.y === y);
}
