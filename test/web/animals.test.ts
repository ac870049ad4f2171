import { expect, test } from "vitest";
import { packagePath } from "../../rooms/base/package-root.js";
import { loadMaps } from "../../src/maps/load.js";
import { pageRoom } from "../../src/server/page-room.js";
import { testServer } from "../support/server.js";

/** The page draws an animal 0.9 of a cell wide. */
const WIDTH_UNITS = 7.2;

test("the bundled world's animals stand apart, at home and around a player", async () => {
  const maps = loadMaps([packagePath("maps")]);
  const server = await testServer({ maps, room: pageRoom({ wanderers: 1, bundled: true }) });
  for (const { name } of maps) {
    const room = server.room(name);
    const animals = [...room.actors.values()].filter(({ radius }) => radius > 0);
    const expectApart = () => {
      const gaps = animals.flatMap(({ position: a }, index) =>
        animals.slice(0, index).map(({ position: b }) => Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y))),
      );
      expect(gaps.length).toBeGreaterThan(0);
      expect(Math.min(...gaps), name).toBeGreaterThan(WIDTH_UNITS);
    };
    expectApart();
    const target = room.spawnNpc({ name: "Target" });
    for (const animal of animals) {
      animal.teleport(target.position);
      animal.follow(target, { range: 16 });
    }
    await server.step(60);
    expectApart();
  }
});
