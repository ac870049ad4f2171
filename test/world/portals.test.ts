import { expect, test, vi } from "vitest";
import { packagePath } from "../../rooms/base/package-root.js";
import { cellCenter } from "../../shared/index.js";
import { loadMaps, MapRoom } from "../../src/index.js";
import { mapOf, openMap } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";
import { CAVE_LANDING, guestKey, maps, TOWN_PORTAL } from "./support.js";

vi.spyOn(console, "warn").mockImplementation(() => {});

const toCave = [{ x: 4, y: 1, width: 1, height: 1, map: "cave" }];

test.each([
  ["goes round a portal that was not clicked", [".........", "S........"], "yard"],
  ["crosses one if there is no other way", ["#########", "S........"], "cave"],
])("a route %s, for a click and for the game's walkTo", async (_, rows, endsOn) => {
  const world = await openWorld({ maps: [mapOf("yard", rows, toCave), openMap("cave", 9, 9)] });
  const players = [await world.join({ network: LAG }), await world.join({ network: LAG })];
  players[0].moveTo(cellCenter(8, 1));
  world.actorOf(players[1]).walkTo(cellCenter(8, 1));
  await world.step(100);
  expect(players.map(({ map }) => map.name)).toEqual([endsOn, endsOn]);
});

test("a key held through stairs does not carry the player back, until it is pressed again", async () => {
  const stairs = loadMaps([packagePath("test/fixtures/maps/held-key-bounce")]);
  const world = await openWorld({ maps: stairs });
  const ada = await world.join({ map: "lower", network: LAG });
  await world.step();
  world.actorOf(ada).teleport(cellCenter(1, 2));
  await world.step(10);
  const visited = [];
  ada.on("map", ({ name }) => visited.push(name));
  for (let tick = 0; tick < 120; tick++) {
    ada.steer({ x: 0.01 * (tick % 3), y: -1 });
    await world.step();
  }
  expect(visited).toEqual(["upper"]);
  ada.steer({ x: 0, y: 0 });
  ada.steer({ x: 0, y: -1 });
  await world.step(120);
  expect(visited).toEqual(["upper", "lower"]);
});

test.each([
  ["cut", (world, ada) => world.cut(ada, 9000)],
  [
    "silent",
    (world, ada) => {
      world.setNetwork(ada, { roundTripMs: 14_000, jitterMs: 0 });
      world.clock.after(3000, () => world.setNetwork(ada, LAG));
    },
  ],
])(
  "a player whose network is %s while they reach a portal travels when it is back",
  async (_, breakNetwork) => {
    const onPortal = vi.fn();
    class Game extends MapRoom {
      onPortal = onPortal;
    }
    const world = await openWorld({ maps, room: Game });
    const ada = await world.join({ guestKey, network: LAG });
    ada.moveTo(TOWN_PORTAL);
    await world.step(4);
    breakNetwork(world, ada);
    await world.step(500);
    expect([ada.map.name, ada.status, onPortal.mock.calls.length]).toEqual(["cave", "connected", 1]);
  },
);

test("a click on the portal underfoot takes it, but not a button that is still held, or a rooted player's", async () => {
  const world = await openWorld({ maps });
  const ada = await world.join({ network: LAG });
  const visited = [];
  ada.on("map", ({ name }) => visited.push(name));
  await world.step();
  visited.length = 0;
  for (let tick = 0; tick < 80; tick++) {
    ada.moveTo(ada.map.name === "town" ? TOWN_PORTAL : CAVE_LANDING);
    await world.step();
  }
  world.actorOf(ada).root(1000);
  await world.step(10);
  ada.moveTo(CAVE_LANDING);
  await world.step(30);
  expect(visited).toEqual(["cave"]);
  ada.moveTo(CAVE_LANDING);
  await world.step(30);
  expect(visited).toEqual(["cave", "town"]);
});

test("newcomers stand beside a spawn that the game has closed, and not in a sealed cell", async () => {
  const world = await openWorld({
    maps: [mapOf("yard", [".#####", "##.###", "######", "##S...", "######"])],
  });
  world.room().closeCells([2, 3].map((x) => ({ x, y: 3 })));
  expect((await world.join()).position).toEqual(cellCenter(4, 3));
});
