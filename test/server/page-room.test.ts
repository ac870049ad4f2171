import { expect, test } from "vitest";
import { cellCenter, distance, TICK_HZ } from "../../shared/index.js";
import { RENAME_MESSAGE } from "../../shared/protocol/page.js";
import { pageRoom } from "../../src/server/page-room.js";
import { openMap } from "../support/maps.js";
import { openWorld } from "../support/world.js";

const maps = [openMap("town", 120, 9), openMap("cellar", 9, 9)];
const worldOf = (options) => openWorld({ maps, room: pageRoom({ wanderers: 1, bundled: true, ...options }) });
const FROM_THE_PAGE = { joinOptions: { pageLook: 7 } };

test.each([
  ["the page's avatar in the bundled world", true, FROM_THE_PAGE, [2.5, 1.6, 0]],
  ["another client there", true, {}, [0, 1, undefined]],
  ["a client with a look that is no number", true, { joinOptions: { pageLook: "x" } }, [0, 1, undefined]],
  ["the page's avatar on a user's map", false, FROM_THE_PAGE, [0, 1, undefined]],
])("the body, sprint and dash of %s", async (_who, bundled, options, expected) => {
  const world = await worldOf({ bundled });
  const player = await world.join(options);
  expect([world.actorOf(player).radius, player.maxPace, player.dashReadyInMs]).toEqual(expected);
  expect([...player.others.values()].filter(({ name }) => name !== "Baker").length).toBe(bundled ? 3 : 0);
});

test("followers keep up with a short walk, and go home when a sprint outruns them", async () => {
  const world = await worldOf();
  const player = await world.join(FROM_THE_PAGE);
  const cat = [...world.room().actors.values()].find(({ entity }) => entity.name === "Cat");
  const home = cat.position;
  await world.step(TICK_HZ);
  player.moveTo(cellCenter(20, 4));
  await world.step(8 * TICK_HZ);
  expect(distance(cat.position, player.position)).toBeLessThanOrEqual(16);
  player.setPace(2);
  player.moveTo(cellCenter(118, 4));
  await world.step(30 * TICK_HZ);
  expect(distance(cat.position, home)).toBeLessThanOrEqual(8);
});

test("only fit names are taken, the last of many wins, and it goes along to another map", async () => {
  const world = await worldOf({ wanderers: 0 });
  const player = await world.join({ name: "Bob" });
  for (const name of [7, undefined, " ", "x".repeat(49), "a\nb"]) player.send(RENAME_MESSAGE, name);
  await world.step(TICK_HZ);
  expect(player.entity.name).toBe("Bob");

  const shown = new Set();
  for (let tick = 0; tick < 2 * TICK_HZ; tick++) {
    if (tick < TICK_HZ) player.send(RENAME_MESSAGE, `Rob ${tick}`);
    await world.step();
    shown.add(player.entity.name);
  }
  expect(shown.size).toBeLessThanOrEqual(4);
  void world.room().travel(world.actorOf(player), { map: "cellar" });
  await world.step(TICK_HZ);
  expect([player.map.name, player.entity.name]).toEqual(["cellar", "Rob 19"]);
});
