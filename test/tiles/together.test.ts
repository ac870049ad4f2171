import { expect, test } from "vitest";
import { cellCenter } from "../../shared/index.js";
import { MapRoom } from "../../src/index.js";
import { mapOf } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";

test("steps, solid actors, sight and shots work together, under lag and through a reconnection", async () => {
  const hits = [];
  class Game extends MapRoom {
    onEnter(player) {
      player.setSight(96);
      player.allowShot("dart", { speed: 120, range: 80, radius: 1, cooldownMs: 300 });
    }
    onHit(_, target) {
      hits.push(target.entity.name);
      target.push({ x: 8, y: 0 }, 100);
    }
  }
  const rows = ["S.....#.......", "......#.......", "......#.......", "......#.......", ".............."];
  const world = await openWorld({
    maps: [mapOf("keep", rows)],
    room: Game,
    steps: 4,
    solid: true,
    radius: 2,
  });
  const guard = world.room().spawnNpc({ name: "Guard", at: cellCenter(9, 0) });
  const ada = await world.join({ network: LAG });
  const corrections = [];
  ada.on("correction", (correction) => corrections.push(correction));
  await world.step(40);
  expect(ada.others.size).toBe(0);

  ada.moveTo(cellCenter(7, 0));
  await world.step(120);
  world.cut(ada, 200);
  await world.step(80);
  expect([ada.position, [...ada.others.keys()], corrections]).toEqual([cellCenter(7, 0), [guard.id], []]);

  expect(ada.shoot("dart", { x: 1, y: 0 })).toBe(true);
  await world.step(30);
  ada.steer({ x: 1, y: 0 });
  await world.step(40);
  expect([hits, guard.position, ada.position, ada.shots.size]).toEqual([
    ["Guard"],
    cellCenter(10, 0),
    cellCenter(9, 0),
    0,
  ]);
});
