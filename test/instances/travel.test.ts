import { describe, expect, test } from "vitest";
import { MapRoom } from "../../rooms/map-room.js";
import { Grid } from "../../shared/map/grid.js";
import { cellOf } from "../../shared/math/geometry.js";
import { openMap } from "../support/maps.js";
import { instanceWorld, maps } from "./support.js";

const red = { map: "keep", instance: "red" };
const stays = (world) =>
  world.logs.filter(({ message }) => message === "a transfer failed; the player stays");

describe("an instance", () => {
  test("is one room for each text, with doors of its own, and apart from the channels", async () => {
    const seen = [];
    class Game extends MapRoom {
      onReady() {
        seen.push([this.map.name, this.channel, this.instance]);
      }
    }
    const world = await instanceWorld({ room: Game });
    const [ada, bob, cy] = [await world.join(), await world.join(), await world.join()];
    const both = [ada, bob].map((player) => world.room().travel(world.actorOf(player), red));
    await world.step(20);
    expect(await Promise.all(both)).toEqual([true, true]);
    expect(await world.send(cy, { map: "keep", instance: "blue", cell: { x: 9, y: 9 } })).toBe(true);
    expect(seen.slice(2)).toEqual([
      ["keep", 0, "red"],
      ["keep", 0, "blue"],
    ]);
    expect([ada.others.size, cy.others.size, cy.position]).toEqual([1, 0, { x: 76, y: 76 }]);

    world.room("keep", "red").closeCells([{ x: 5, y: 5 }]);
    await world.step(2);
    const dee = await world.join({ map: "keep" });
    const grids = [ada.map.grid, cy.map.grid, dee.map.grid, world.room("keep", "blue").walls, maps[1].grid];
    expect(grids.map((grid) => grid.blocked(5, 5))).toEqual([true, false, false, false, false]);
    expect(world.placeOf(dee)).toEqual(["keep", undefined]);

    expect(await world.send(ada, { map: "keep" })).toBe(true);
    expect(world.roomOf(ada)).toBe(world.room("keep"));
    expect(() => world.room("keep", "1")).toThrow('instance "1" of "keep" is not open');
  });

  test("closes after instanceSeconds empty, but not while a connection may come back", async () => {
    const world = await instanceWorld({ limits: { instanceSeconds: 2 } });
    const ada = await world.join();
    await world.send(ada, red);
    const first = world.room("keep", "red");
    world.cut(ada, 5000);
    await world.step(200);
    expect([ada.status, world.roomOf(ada) === first]).toEqual(["connected", true]);
    await world.send(ada, { map: "town" });
    await world.step(20);
    expect(world.host.rooms.size).toBe(3);
    await world.step(20);
    expect(world.host.rooms.size).toBe(2);
    await world.send(ada, red);
    expect(world.roomOf(ada).roomId).not.toBe(first.roomId);
  });

  test("with instanceSeconds 0 still lets its first player in", async () => {
    const world = await instanceWorld({ limits: { instanceSeconds: 0 } });
    const ada = await world.join({ network: { roundTripMs: 300, jitterMs: 0 } });
    expect(await world.send(ada, red)).toBe(true);
    await ada.leave();
    await world.step(10);
    expect(world.host.rooms.size).toBe(2);
  });

  test("past maxInstances, roomSize or a lock leaves the player where they were, and says why", async () => {
    const world = await instanceWorld({ limits: { maxInstances: 1, roomSize: 2, instanceSeconds: 1 } });
    const players = [await world.join(), await world.join(), await world.join()];
    const [ada, bob, cy] = players;
    const racing = ["red", "blue"].map((instance, index) =>
      world.room().travel(world.actorOf(players[index]), { map: "keep", instance }),
    );
    await world.step(20);
    expect(await Promise.all(racing)).toEqual([true, false]);
    await world.room("keep", "red").lock();
    expect(await world.send(bob, red)).toBe(false);
    await world.room("keep", "red").unlock();
    expect([await world.send(bob, red), await world.send(cy, red)]).toEqual([true, false]);
    expect(stays(world).map(({ instance, err }) => [instance, err.message])).toEqual([
      ["blue", expect.stringContaining("maxInstances")],
      ["red", "the instance is full or locked"],
      ["red", "the instance is full or locked"],
    ]);
    await ada.leave();
    await bob.leave();
    await world.step(30);
    expect(await world.send(cy, { map: "keep", instance: "blue" })).toBe(true);
  });

  test("whose onReady throws leaves no room behind, and the map's channels well", async () => {
    class Game extends MapRoom {
      onReady() {
        if (this.instance) throw new Error("no boss");
      }
    }
    const world = await instanceWorld({ room: Game });
    expect(await world.send(await world.join(), red)).toBe(false);
    expect(stays(world)).toMatchObject([{ err: { message: expect.stringContaining("no boss") } }]);
    expect([world.host.rooms.size, world.host.channels.failures.maps]).toEqual([2, []]);
  });

  test.each([
    [{ map: "keep", instance: "" }, "1 to 256"],
    [{ map: "keep", instance: "x".repeat(257) }, "1 to 256"],
    [{ map: "keep", instance: "a\nb" }, "control"],
    [{ map: "keep", instance: "\ud800" }, "control"],
    [{ map: "keep", instance: 7 }, "must be text"],
    [{ map: "cave" }, "needs an instance"],
    [{ map: "toString", instance: "a" }, "no map named"],
    [{ with: undefined }, "playerId"],
    [{ with: "account:1", map: "keep" }, "not both"],
  ])("travel to %j throws", async (to, message) => {
    const world = await instanceWorld();
    const ada = await world.join();
    expect(() => world.room().travel(world.actorOf(ada), to)).toThrow(message);
  });
});

describe("a generator", () => {
  test("makes each instance's map once, under its own name", async () => {
    const asked = [];
    const grid = new Grid(12, 12);
    const cave = async (instance) => {
      grid.setBlocked(5, asked.push(instance), true);
      return { grid, spawns: [{ name: "", x: 1, y: 1 }] };
    };
    const world = await instanceWorld({ generators: { cave } });
    const [ada, bob, cy] = [await world.join(), await world.join(), await world.join()];
    await world.send(ada, { map: "cave", instance: "a" });
    await world.send(bob, { map: "cave", instance: "b" });
    await world.send(cy, { map: "cave", instance: "a" });
    expect(asked).toEqual(["a", "b"]);
    expect([ada, bob, cy].map(({ map }) => [map.name, map.grid.blocked(5, 2)])).toEqual([
      ["cave", false],
      ["cave", true],
      ["cave", false],
    ]);
    cy.moveTo({ x: 44, y: 20 });
    await world.step(60);
    expect(world.actorOf(cy).position).toEqual({ x: 44, y: 20 });
  });

  const good = openMap("cave", 8, 8);
  test("need give an object only its place", async () => {
    const entered = [];
    class Game extends MapRoom {
      onAreaEnter(_actor, area) {
        entered.push(area.name);
      }
    }
    const objects = [
      { x: 20, y: 4 },
      { name: "trap", x: 16, y: 0, width: 8, height: 8 },
      { name: "hollow", x: 16, y: 0, width: 8, height: 8, contains: () => false },
    ];
    const world = await instanceWorld({ room: Game, generators: { cave: () => ({ ...good, objects }) } });
    const ada = await world.join();
    await world.send(ada, { map: "cave", instance: "a" });
    ada.moveTo({ x: 20, y: 4 });
    await world.step(100);
    expect(entered).toEqual(["trap"]);
    const [point] = world.room("cave", "a").map.objects;
    expect(point).toMatchObject({
      id: 1,
      name: "",
      class: "",
      layer: "",
      width: 0,
      height: 0,
      properties: {},
    });
    expect(point.contains(point)).toBe(false);
  });

  test.each([
    ["throws", () => JSON.parse("{"), "JSON"],
    ["rejects with nothing", () => Promise.reject(), "could not be opened"],
    ["hangs", () => new Promise(() => {}), "did not answer within"],
    ["returns nothing", () => undefined, "bad map"],
    ["returns rows for a grid", () => ({ ...good, grid: ["..."] }), "grid: must be a Grid"],
    ["returns no spawn", () => ({ ...good, spawns: [] }), "at least one spawn"],
    ["returns a spawn off the map", () => ({ ...good, spawns: [{ name: "", x: 9, y: 0 }] }), "(9, 0)"],
    ["returns too wide a grid", () => ({ ...good, grid: new Grid(5000, 8) }), "grid.width"],
    ["returns half a portal", () => ({ ...good, portals: [{ x: 1, y: 1 }] }), "portals.0.width"],
    ["returns an object with no place", () => ({ ...good, objects: [{ name: "Bat" }] }), "objects.0.x"],
  ])("that %s leaves the player where they were, and its place free", async (_, bad, cause) => {
    const cave = (instance) => (instance === "bad" ? bad() : good);
    const world = await instanceWorld({ generators: { cave }, limits: { maxInstances: 1 } });
    const ada = await world.joinAs("Ada");
    expect(await world.send(ada, { map: "cave", instance: "bad" })).toBe(false);
    expect(stays(world)).toMatchObject([
      { map: "cave", instance: "bad", err: { message: expect.stringContaining(cause) } },
    ]);
    ada.moveTo({ x: 20, y: 4 });
    await world.step(100);
    expect(world.room().actors.get(ada.id).position).toEqual({ x: 20, y: 4 });
    expect(await world.send(ada, { map: "cave", instance: "good" })).toBe(true);
  });

  test("may not share a map's name", async () => {
    await expect(instanceWorld({ generators: { keep: () => good } })).rejects.toThrow('both named "keep"');
  });
});

describe("a portal", () => {
  test("leads where onPortal says", async () => {
    class Game extends MapRoom {
      onPortal(player, portal) {
        return { map: portal.map, instance: player.entity.name };
      }
    }
    const world = await instanceWorld({ room: Game });
    const ada = await world.join({ name: "Ada" });
    ada.moveTo({ x: 36, y: 20 });
    await world.step(40);
    expect([world.placeOf(ada), ada.map.grid.width]).toEqual([["cave", "Ada"], 13]);
  });

  test("within a map stays within the instance", async () => {
    const world = await instanceWorld();
    const ada = await world.join();
    await world.send(ada, { map: "town", instance: "red" });
    ada.moveTo({ x: 20, y: 36 });
    await world.step(40);
    expect([world.placeOf(ada), ada.position]).toEqual([["town", "red"], { x: 244, y: 84 }]);
  });
});

describe("travel with a player", () => {
  test("goes to their channel or instance, unless it is full or they are offline", async () => {
    const world = await instanceWorld({ limits: { roomSize: 2 } });
    const [ada, bob, cy] = [await world.joinAs("Ada"), await world.joinAs("Bob"), await world.joinAs("Cy")];
    const withCy = { with: world.actorOf(cy).playerId };
    expect([await world.send(ada, withCy), world.roomOf(ada).channel]).toEqual([true, 2]);
    const { id } = ada;
    expect([await world.send(ada, withCy), ada.id]).toEqual([true, id]);
    expect([await world.send(bob, withCy), world.roomOf(bob).channel]).toEqual([false, 1]);
    await world.send(cy, { map: "cave", instance: "deep" });
    expect([await world.send(bob, withCy), world.placeOf(bob)]).toEqual([true, ["cave", "deep"]]);
    await cy.leave();
    expect([await world.send(ada, withCy), await world.send(ada, { with: "account:nobody" })]).toEqual([
      false,
      false,
    ]);
  });
});

describe("the client", () => {
  const far = { x: 300, y: 20 };
  async function walker(options) {
    const world = await instanceWorld({ maps: [openMap("town", 40, 12)], ...options });
    const ada = await world.joinAs("Ada");
    const abandoned = [];
    ada.on("abandon", (point) => abandoned.push(point));
    const setOff = async () => {
      ada.moveTo(far);
      await world.step(10);
    };
    return { world, ada, abandoned, setOff };
  }

  test("gives up its walk in another room of the same map", async () => {
    const { world, ada, abandoned, setOff } = await walker();
    for (const to of [{ map: "town", instance: "red" }, { map: "town" }]) {
      await setOff();
      const drawn = [];
      const stop = ada.on("map", () => drawn.push(ada.position));
      await world.send(ada, to);
      stop();
      expect([...drawn, ada.position]).toEqual([
        { x: 20, y: 20 },
        { x: 20, y: 20 },
      ]);
    }
    expect(abandoned).toEqual([cellOf(far), cellOf(far)]);
  });

  test("walks on after joining its instance again, but not where the instance's end puts it", async () => {
    const { world, ada, abandoned, setOff } = await walker({
      limits: { reconnectSeconds: 0, instanceSeconds: 3 },
    });
    await world.send(ada, { map: "town", instance: "red" });
    await setOff();
    world.cut(ada, 500);
    await world.step(300);
    expect([world.placeOf(ada), ada.position, abandoned]).toEqual([["town", "red"], far, []]);
    ada.moveTo({ x: 100, y: 60 });
    await world.step(5);
    world.cut(ada, 6000);
    await world.step(300);
    expect([world.placeOf(ada), ada.position]).toEqual([["town", undefined], { x: 20, y: 20 }]);
    expect(abandoned).toEqual([cellOf({ x: 100, y: 60 })]);
  });
});
