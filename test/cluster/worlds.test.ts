import { join } from "node:path";
import { expect, test } from "vitest";
import { folderOf } from "../maps/support.js";
import { mapText, marker, worldFiles } from "../maps/world-support.js";
import { serveProcess } from "../support/cli.js";
import { describeWithRedis, testRedis } from "../support/redis.js";
import { until } from "../support/server.js";
import { guestKey } from "../world/support.js";
import { listedRooms, play, portOf, storedPlayer, walkTo } from "./support.js";

const door = (x, map) => marker(x, 0, { class: "portal" }, { map });

describeWithRedis("a Tiled world on one process of a cluster", () => {
  test("is reached by its parts' names from a process that lacks it: by portal, login and join", async () => {
    const folder = folderOf({
      ...worldFiles({
        west: [-6, 0, mapText(["S....."], door(3, "inn"))],
        east: [0, 0, mapText(["....S."])],
      }),
      "inn.tmx": mapText(["S....."], door(2, "east")),
    });
    const redis = await testRedis();
    const serve = (file) => serveProcess([join(folder, file), "--redis", redis.url]);
    const [inn, land] = await Promise.all([serve("inn.tmx"), serve("land.world")]);
    const whereIs = (player) => [player.map.name, player.position.x, portOf(player)];
    const { port } = new URL(land.url);

    const ada = await play(inn.url, { map: "inn", guestKey });
    ada.moveTo({ x: 20, y: 4 });
    await until(() => ada.map.name === "land");
    expect(whereIs(ada)).toEqual(["land", 36, port]);

    await walkTo(ada, -4);
    await ada.leave();
    await until(async () => (await storedPlayer(redis)).holder === "");
    const back = await play(inn.url, { map: "inn", guestKey });
    expect(whereIs(back)).toEqual(["land", -4, port]);
    expect((await play(inn.url, { map: "east" })).room.roomId).toBe(back.room.roomId);

    back.moveTo({ x: -20, y: 4 });
    await until(() => back.map.name === "inn");
    expect(whereIs(back)).toEqual(["inn", 4, new URL(inn.url).port]);
    expect((await listedRooms(redis)).map(({ name }) => name).sort()).toEqual(["inn", "land"]);
  });
});
