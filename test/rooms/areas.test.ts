import fc from "fast-check";
import { expect, test } from "vitest";
import { socketlessZone } from "../../loadtest/bench/offline/socketless-zone.js";
import { runTick } from "../../rooms/engine/tick.js";
import { cellCenter, distance } from "../../shared/index.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { MapRoom } from "../../src/index.js";
import { openMap, rectangle } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";

class Listening extends MapRoom {
  heard = [];
  onAreaEnter(_actor, { name }) {
    this.heard.push(`+${name}`);
  }
  onAreaLeave(actor, { name }) {
    this.heard.push(`-${name}${actor.present ? "" : " too late"}`);
  }
  onExit(_player, why) {
    this.heard.push(why);
  }
}

const field = (objects, options) => ({ ...openMap("field", 40, 12, options), objects });

test("a walk, a dash and a push report every area on their way, in order, however thin", async () => {
  const objects = [
    rectangle("far", 100, 0, 0.01, 96),
    rectangle("b", 48, 0, 8, 96),
    rectangle("a", 40, 0, 8, 96),
    rectangle("wire", 90, 0, 0.01, 96),
    rectangle("point", 44, 20, 0, 0),
  ];
  const world = await openWorld({ maps: [field(objects)], room: Listening });
  const ada = await world.join({ network: LAG });
  const { heard } = world.room();
  ada.moveTo(cellCenter(8, 2));
  await world.step(50);
  expect(heard.splice(0)).toEqual(["+a", "-a", "+b", "-b"]);

  world.actorOf(ada).allowDash({ distance: 80, durationMs: 50, cooldownMs: 0 });
  await world.step(10);
  ada.dash({ x: 1, y: 0 });
  await world.step(10);
  expect(heard.splice(0)).toEqual(["+wire", "-wire", "+far", "-far"]);

  world.actorOf(ada).push({ x: -104, y: 0 }, 50);
  await world.step(2);
  expect(heard.splice(0)).toEqual(["+far", "-far", "+wire", "-wire", "+b", "-b", "+a"]);
  world.actorOf(ada).teleport({ x: 200, y: 20 });
  await world.step();
  expect(heard).toEqual(["-a"]);
});

test("every way off the map leaves the areas first", async () => {
  const portals = [{ x: 4, y: 2, width: 1, height: 1, map: "cave" }];
  const maps = [field([rectangle("all", -1e12, -1e12, 2e12, 2e12)], { portals }), openMap("cave", 5, 5)];
  const world = await openWorld({ maps, room: Listening, limits: { reconnectSeconds: 1 } });
  const room = world.room();
  const ways = {
    travel: (player) => player.moveTo(cellCenter(4, 2)),
    left: (player) => player.leave(),
    kicked: (player) => room.kickClient(player.id, 4200),
    lost: (player) => world.cut(player, 100_000),
  };
  for (const [why, go] of Object.entries(ways)) {
    const player = await world.join({ map: "field", reconnectMs: 0 });
    await world.step();
    await go(player);
    await world.stepUntil(() => room.actors.size === 0);
    expect(room.heard.splice(0)).toEqual(["+all", "-all", why]);
  }
  const [rat, , unseen] = ["Rat", "Bat", "Gnat"].map((name) => room.spawnNpc({ name }));
  room.removeNpc(unseen);
  await world.step();
  room.removeNpc(rat);
  expect(room.heard.splice(0)).toEqual(["+all", "+all", "-all"]);
  await world.close();
  expect(room.heard).toEqual(["-all"]);
});

test("hooks and shapes that throw are logged, and a trap that teleports ends the step there", async () => {
  class Trapped extends Listening {
    onAreaEnter(actor, area) {
      super.onAreaEnter(actor, area);
      actor.teleport(cellCenter(2, 8));
      throw new Error("sprung");
    }
  }
  const broken = { ...rectangle("broken", 30, 0, 4, 40), contains: () => broken.missing() };
  const objects = [broken, rectangle("trap", 40, 0, 1, 96), rectangle("beyond", 60, 0, 8, 96)];
  const world = await openWorld({ maps: [field(objects)], room: Trapped });
  const rat = world.room().spawnNpc({ name: "Rat" });
  rat.push({ x: 100, y: 0 }, 50);
  await world.step(3);
  expect([world.room().heard, rat.position]).toEqual([["+trap", "-trap"], cellCenter(2, 8)]);
  expect(world.logs.map((line) => line.in)).toContain("contains");
});

test("a map made in code has objects and tile properties too, and stays the game's own object", async () => {
  const plain = openMap("plain", 4, 4);
  const world = await openWorld({ maps: [plain, Object.freeze(openMap("frozen", 4, 4))] });
  expect(world.room("plain").map).toBe(plain);
  expect(Object.keys(plain)).toEqual(["name", "grid", "spawns", "portals", "tiles"]);
  for (const { map } of [world.room("plain"), world.room("frozen")])
    expect([map.objects, map.tileProperties({ x: 1, y: 1 }), map.cellsPerTile]).toEqual([[], {}, 1]);
});

test("the default speed and view are the same in tiles at any cells per tile, and given ones are kept", async () => {
  const maps = [{ ...openMap("fine", 8, 8), cellsPerTile: 4 }, openMap("plain", 8, 8)];
  const figures = async (options, map) => {
    const world = await openWorld({ maps, ...options });
    const player = await world.join({ map });
    return [
      world.actorOf(player).speed,
      world.room(map).spawnNpc({ name: "Rat" }).speed,
      player.map.aoiBlockCells,
    ];
  };
  expect(await figures({}, "fine")).toEqual([128, 128, 64]);
  expect(await figures({}, "plain")).toEqual([32, 32, 16]);
  expect(await figures({ speed: 50, aoiBlockCells: 10 }, "fine")).toEqual([50, 50, 10]);
  await expect(openWorld({ maps: [{ ...maps[0], cellsPerTile: 0 }] })).rejects.toThrow('"fine" has 0');
});

function zoneWith(objects, areas, side = 40) {
  const ignore = () => {};
  const events = { changedCell: ignore, enteredPortal: ignore, arrived: ignore, ticked: ignore, areas };
  const served = socketlessZone({ map: { ...openMap("field", side, side), objects }, events });
  const { zone } = served;
  let count = 0;
  const add = (at) => zone.add({ key: `${count++}`, name: "", isPlayer: false, at, speed: 60, allowance: 0 });
  return { zone, add, reload: (map) => served.planReload(map)() };
}

test("only the shapes near an actor are tested, and none if no hook listens", () => {
  const tested = new Set();
  const objects = Array.from({ length: 10_000 }, (_, index) => ({
    ...rectangle("", (index % 100) * 16, Math.floor(index / 100) * 16, 8, 8),
    contains: () => tested.add(index) && true,
  }));
  for (const listening of [false, true]) {
    const { zone, add } = zoneWith(objects, { isListening: () => listening, entered() {}, left() {} }, 200);
    add({ x: 4, y: 4 }).walkTo({ x: 36, y: 4 });
    for (let tick = 0; tick < 20; tick++) runTick({ zone });
    expect([...tested]).toEqual(listening ? [0, 1, 2] : []);
  }
});

test("whatever happens, and whatever the hooks do, they alternate and agree with where everyone is", () => {
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      const random = seededRandom(seed);
      const anywhere = () => ({ x: 1 + random() * 318, y: 1 + random() * 318 });
      const shapes = () =>
        Array.from({ length: 30 }, () => {
          const { x, y } = anywhere();
          const radius = random() * 60;
          if (random() < 0.6)
            return rectangle("box", x - 20, y - 20, pick([0.01, 8, 200], random), 2 * radius);
          const bounds = rectangle("disc", x - radius, y - radius, 2 * radius, 2 * radius);
          return { ...bounds, contains: (point) => distance(point, { x, y }) < radius };
        });
      const told = new Map();
      let meddling = true;
      const meddle = (actor) =>
        pick(
          [
            () => actor.teleport(anywhere()),
            () => actor.walkTo(anywhere()),
            () => actor.push({ x: random() * 400 - 200, y: random() * 400 - 200 }, 50),
            () => actor.stop(),
            () => zone.remove(actor),
            () => zone.actors.size < 12 && add(anywhere()),
          ],
          random,
        )();
      const hook = (inwards) => (actor, area) => {
        const inside = told.get(actor) ?? new Set();
        if (!actor.present || inside.has(area) === inwards) throw new Error("a hook is out of turn");
        told.set(actor, inside);
        inside[inwards ? "add" : "delete"](area);
        if (meddling && random() < 0.15)
          meddle(random() < 0.7 ? actor : pick([...zone.actors.values()], random));
      };
      const { zone, add, reload } = zoneWith(shapes(), {
        isListening: () => true,
        entered: hook(true),
        left: hook(false),
      });
      for (let tick = 0; tick < 120; tick++) {
        meddling = tick % 4 !== 3;
        while (zone.actors.size < 6) add(anywhere());
        meddle(pick([...zone.actors.values()], random));
        if (random() < 0.05) reload({ ...zone.map, objects: [...shapes(), ...zone.map.objects.slice(0, 5)] });
        runTick({ zone });
        if (meddling) continue;
        for (const actor of new Set([...told.keys(), ...zone.actors.values()])) {
          const truly = zone.map.objects.filter((area) => actor.present && area.contains(actor.position));
          const inside = told.get(actor) ?? new Set();
          if (truly.length !== inside.size || !truly.every((area) => inside.has(area))) return false;
        }
      }
      return told.size > 0;
    }),
    { numRuns: 20 },
  );
});
