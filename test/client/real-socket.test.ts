import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { cellCenter } from "../../shared/index.js";
import { MapRoom } from "../../src/index.js";
import { testServer, until } from "../support/server.js";
import { everyone, maps } from "../world/support.js";

test("the client rides out a stall of 2 s in both directions of a real socket", async () => {
  const suspect = [];
  class Game extends MapRoom {
    onRefusal = (_player, refusal) => refusal.late || refusal.excused || suspect.push(refusal);
  }
  const server = await testServer({ maps, room: Game, realTime: true });
  const player = await server.connect();
  const { id, room } = player;
  const tcp = server.room().clients.get(id).ref._socket;
  tcp.pause().cork();
  for (let click = 0; click < 20; click++) {
    player.moveTo(cellCenter(8 + (click % 5), 6 + (click % 3)));
    await sleep(100);
  }
  expect(everyone(server)).toMatchObject([cellCenter(2, 2)]);
  const arrival = new Promise((resolve) => player.on("arrive", resolve));
  tcp.resume().uncork();
  expect(await arrival).toEqual(cellCenter(12, 7));
  await until(() => everyone(server)[0].x === cellCenter(12, 7).x);
  expect([player.id, player.room === room, player.status, suspect]).toEqual([id, true, "connected", []]);
});

test("an account's token is in no URL, and still signs the player in", async () => {
  class Game extends MapRoom {
    static onAuth = async (token) => ({ id: token.length });
  }
  const server = await testServer({ maps, room: Game, realTime: true });
  const urls = [];
  for (const event of ["request", "upgrade"])
    server.colyseus.transport.server.on(event, ({ url }) => urls.push(url));
  const player = await server.connect({ token: "sesame" });
  await server.room().travel(server.room().actors.get(player.id), { map: "cave" });
  await until(() => player.map.name === "cave");
  expect(server.room("cave").actors.get(player.id).playerId).toBe("account:6");
  expect(urls.filter((url) => url.includes("sessionId="))).toHaveLength(2);
  expect(urls.join()).not.toContain("sesame");
});
