import { t } from "@colyseus/schema";
import { describe, expect, test } from "vitest";
import { cellCenter, distance, legPosition } from "../../shared/index.js";
import { seededRandom } from "../../shared/math/random.js";
import { defineMapState, Entity, MapRoom } from "../../src/index.js";
import { mapOf, openMap } from "../support/maps.js";
import { testServer, until } from "../support/server.js";

const house = mapOf("house", [
  "############",
  "#....#.....#",
  "#.S........#",
  "#....#.....#",
  "############",
]);
const DOOR = [{ x: 5, y: 2 }];

async function game({ map = house, hooks = {}, ...options } = {}) {
  const heard = [];
  class Game extends MapRoom {}
  for (const name of ["onArrive", "onRefusal", "onEnter", "onExit"]) {
    Game.prototype[name] = (actor, detail) => void heard.push({ name, id: actor.id, ...detail });
  }
  Object.assign(Game.prototype, hooks);
  const server = await testServer({ maps: [map], room: Game, ...options });
  const ada = await server.join({ name: "Ada" });
  await server.step();
  const room = server.room();
  return {
    server,
    ada,
    room,
    actor: room.actors.get(ada.id),
    heard,
    of: (name) => heard.filter((event) => event.name === name),
  };
}

test("requests in flight across a teleport are refused harmlessly, and later ones are walked", async () => {
  const { server, ada, room, actor, of } = await game();
  ada.move(28, 20);
  ada.claim(room.tick, [
    [2, 2, 0],
    [4, 2, 20],
  ]);
  actor.teleport(cellCenter(3, 3));
  await server.step(20);
  expect(ada.replies).toMatchObject([0, 1].map(() => ({ reason: "Discontinuous", ...cellCenter(3, 3) })));
  expect(of("onRefusal")).toMatchObject([
    { request: "MoveReq", excused: true },
    { request: "PathClaim", excused: true },
  ]);
  expect(actor.position).toEqual(cellCenter(3, 3));
  ada.move(20, 28);
  await server.step(5);
  expect(actor.position).toEqual({ x: 20, y: 28 });
});

test("being carried faster than one can walk is no violation, and costs no allowance", async () => {
  const { server, ada, room, actor, of } = await game({ map: openMap("field", 60, 8) });
  for (let x = 5; x < 50; x += 5) {
    actor.teleport(cellCenter(x, 2));
    await server.step();
  }
  ada.claim(room.tick - 10, [
    [45, 2, 0],
    [47, 2, 10],
  ]);
  await server.step();
  expect(ada.replies).toMatchObject([{ reason: "Ok", ...cellCenter(47, 2) }]);
  expect(of("onRefusal")).toEqual([]);
});

test("a refusal reaches the hook with its reason, and disconnects nobody", async () => {
  const { server, ada, of } = await game();
  for (let count = 0; count < 200; count++) ada.move(900, 900);
  await server.step();
  expect(of("onRefusal")).toHaveLength(200);
  expect(of("onRefusal")[0]).toEqual({
    name: "onRefusal",
    id: ada.id,
    request: "MoveReq",
    reason: "GoalTooFar",
    excused: false,
    late: false,
  });
  expect(ada.left).toBeUndefined();
});

test("a speed change in mid-route re-times the rest, in the state too", async () => {
  const { server, ada, room, actor, of } = await game();
  ada.claim(1, [
    [2, 2, 0],
    [8, 2, 30],
    [8, 3, 35],
  ]);
  await server.step(10);
  actor.setSpeed(16);
  await server.step();
  expect(ada.self.toJSON()).toMatchObject({ fromX: 36, toX: Math.fround(53.6), startTick: 11, endTick: 33 });
  await server.step(48);
  expect(of("onArrive")).toEqual([]);
  await server.step();
  expect([room.tick, actor.position, actor.moving]).toEqual([61, cellCenter(8, 3), false]);
  expect(of("onArrive")).toHaveLength(1);
});

test("a stop is replicated with its tick, and is no arrival", async () => {
  const { server, ada, actor, of } = await game();
  ada.claim(1, [
    [2, 2, 0],
    [8, 2, 30],
  ]);
  await server.step(10);
  actor.stop();
  await server.step(30);
  expect(ada.self.toJSON()).toMatchObject({ fromX: 36, toX: 36, startTick: 11, endTick: 11 });
  expect(of("onArrive")).toEqual([]);
});

test("a rooted player is refused until unrooted, and the game can still walk them", async () => {
  const { server, ada, actor } = await game();
  actor.root();
  await server.step();
  ada.move(28, 20);
  actor.walkTo(cellCenter(1, 1));
  await server.step(20);
  expect([ada.replies[0].reason, actor.position, actor.rooted]).toEqual(["BadSpeed", cellCenter(1, 1), true]);
  actor.unroot();
  ada.move(20, 12);
  await server.step();
  expect(ada.replies[1].reason).toBe("Ok");
});

test("an NPC walks a found path in view of players, and can be removed", async () => {
  const { server, ada, room, of } = await game();
  const npc = room.spawnNpc({ name: "Cat", at: cellCenter(1, 1), speed: 40 });
  expect(npc.walkTo(cellCenter(9, 1), { maxExpansions: 1 })).toBe(false);
  expect(npc.walkTo(cellCenter(9, 1))).toBe(true);
  while (npc.moving) {
    await server.step();
    expect(distance(legPosition(ada.sees(npc.id), room.tick), npc.position)).toBeLessThan(1 / 16);
  }
  expect([npc.position, of("onArrive")]).toEqual([cellCenter(9, 1), [{ name: "onArrive", id: npc.id }]]);
  room.removeNpc(npc);
  const successor = room.spawnNpc({ name: "Dog" });
  npc.teleport(cellCenter(1, 3));
  await server.step();
  expect([ada.sees(npc.id), npc.present, successor.position]).toEqual([undefined, false, cellCenter(2, 2)]);
});

test("near() agrees with measuring everyone, also between patches", async () => {
  const { server, room } = await game({ map: openMap("field", 100, 100) });
  const random = seededRandom(1);
  const anywhere = () => ({ x: 1 + random() * 798, y: 1 + random() * 798 });
  const npcs = Array.from({ length: 150 }, () => room.spawnNpc({ name: "n", at: anywhere(), speed: 100 }));
  for (let round = 0; round < 30; round++) {
    for (const npc of npcs) if (random() < 0.2) npc[random() < 0.3 ? "teleport" : "walkTo"](anywhere());
    room.removeNpc(npcs[round]);
    for (const radius of [0, 30, 150, Number.POSITIVE_INFINITY]) {
      const point = anywhere();
      const away = ({ position }) => distance(point, position);
      const expected = [...room.actors.values()]
        .filter((actor) => away(actor) <= radius)
        .sort((a, b) => away(a) - away(b));
      expect(room.near(point, radius).map(({ id }) => id)).toEqual(expected.map(({ id }) => id));
    }
    await server.step(3);
  }
});

describe("a door", () => {
  test("changes mapVersion, and stops the routes through it and no others", async () => {
    const { server, ada, room, actor, of } = await game();
    const bystander = room.spawnNpc({ name: "Cat", at: cellCenter(7, 1) });
    bystander.walkTo(cellCenter(10, 3));
    const openVersion = ada.room.state.mapVersion;
    ada.claim(1, [
      [2, 2, 0],
      [3, 2, 5],
      [8, 2, 30],
    ]);
    await server.step(2);
    room.closeCells(DOOR);
    ada.claim(room.tick, [
      [2, 2, 0],
      [3, 3, 20],
    ]);
    await server.step(40);
    expect(ada.room.state.mapVersion).not.toBe(openVersion);
    expect([actor.position.x, ada.self.toX]).toEqual([expect.closeTo(23.2, 9), expect.closeTo(23.2, 4)]);
    expect(of("onRefusal")).toMatchObject([{ reason: "MapVersion", excused: true }]);
    expect(bystander.position).toEqual(cellCenter(10, 3));
    expect([room.walls.blocked(5, 2), room.map.grid.blocked(5, 2)]).toEqual([true, false]);
    room.openCells(DOOR);
    await server.step();
    expect(ada.room.state.mapVersion).toBe(openVersion);
  });

  test.each([
    [41, 4],
    [47, 6],
    [40, 4],
    [48, 6],
  ])("that closes on someone at x = %d puts them in cell %d, free to walk", async (x, cellX) => {
    const { server, ada, room, actor } = await game();
    actor.teleport({ x, y: 20 });
    room.closeCells(DOOR);
    await server.step();
    expect(actor.position).toEqual(cellCenter(cellX, 2));
    ada.move(actor.position.x, 12);
    await server.step();
    expect(ada.replies[0].reason).toBe("Ok");
  });

  test("that fills a sealed room sends its occupant to a spawn, not through the wall", async () => {
    const { room, actor } = await game({ map: mapOf("cell", ["S..#.#.."]) });
    actor.teleport(cellCenter(4, 0));
    room.closeCells([{ x: 4, y: 0 }]);
    expect(actor.position).toEqual(cellCenter(0, 0));
  });

  test("is known to a player who joins after it closed", async () => {
    const server = await testServer({ maps: [house], realTime: true });
    server.room().closeCells(DOOR);
    const player = await server.connect();
    expect(player.map.grid.toRows()[2]).toBe("#....#.....#");
  });
});

test("bad calls name their cause and change nothing", async () => {
  const { room, actor } = await game();
  expect(() => actor.teleport({ x: 2, y: 2 })).toThrow("in or on a wall");
  expect(() => actor.teleport({ x: Number.NaN, y: 20 })).toThrow("NaN");
  expect(() => actor.setSpeed(-1)).toThrow("got -1");
  expect(() => actor.walkTo({ x: Number.NaN, y: 0 })).toThrow("NaN");
  expect(() => room.spawnNpc({ name: "x", at: { x: 0, y: 0 } })).toThrow("wall");
  expect(() => room.removeNpc(actor)).toThrow("not an NPC");
  expect(() => room.closeCells([...DOOR, { x: 99, y: 1 }])).toThrow("(99, 1) is not a cell");
  expect(() => room.travel(actor, { map: "moon" })).toThrow('no map named "moon"');
  expect([actor.position, actor.speed, room.actors.size, room.walls.blocked(5, 2)]).toEqual([
    cellCenter(2, 2),
    32,
    1,
    false,
  ]);
});

test("hooks run in order, and one that throws or rejects is logged while the tick goes on", async () => {
  const order = [];
  const hooks = {
    onCellChange() {
      order.push("cell");
      throw new Error("swamp broke");
    },
    async onArrive() {
      order.push("arrive");
      throw new Error("later");
    },
    onTick: () => void order.push("tick"),
  };
  const { server, ada, actor } = await game({ hooks, speed: 160 });
  ada.move(28, 20);
  await server.step();
  expect(order).toEqual(["tick", "cell", "arrive", "tick"]);
  expect([ada.replies.length, actor.position.x]).toEqual([1, 28]);
  expect(server.logs.map((line) => [line.in, line.err.message])).toEqual([
    ["onCellChange", "swamp broke"],
    ["onArrive", "later"],
  ]);
});

test("a hook may kick its player in the middle of a tick", async () => {
  const hooks = {
    onRefusal(player) {
      this.kickClient(player.id, 4200, "cheat");
    },
  };
  const { server, ada, room, of } = await game({ hooks });
  const bob = await server.join();
  ada.move(900, 900);
  ada.move(28, 20);
  bob.move(28, 20);
  await server.step();
  await until(() => ada.left && room.actors.size === 1);
  expect([ada.left, bob.replies[0].reason, of("onExit").length]).toEqual([
    { code: 4200, reason: "cheat" },
    "Ok",
    1,
  ]);
  expect(server.logs).toEqual([]);
});

describe("a game's own fields and messages", () => {
  function roomWith(fields, onEnter) {
    const State = defineMapState(Entity.extend(fields));
    return class extends MapRoom {
      state = new State();
      onEnter = onEnter;
      onReady() {
        this.onMessage("hit", (client, damage) => {
          this.actors.get(client.sessionId).entity.hp -= damage;
          client.send("ouch", damage);
        });
      }
    };
  }

  test("reach the stock SDK and the client library", async () => {
    const room = roomWith({ hp: t.uint8().default(100) }, (player, options) =>
      player.client.send("welcome", options.motto),
    );
    const server = await testServer({ maps: [house], room, realTime: true });
    const watcher = await server.join();
    const player = await server.connect({ joinOptions: { motto: "onwards" } });
    const heard = [];
    for (const type of ["welcome", "ouch"]) player.onMessage(type, (message) => heard.push(message));
    player.on("enter", (other) => heard.push(other.entity.hp));
    player.send("hit", 30);
    await until(() => player.entity.hp === 70 && watcher.sees(player.id)?.hp === 70);
    expect(heard).toEqual(["onwards", 100, 30]);
    expect(server.logs).toEqual([]);
  });

  test("a field with a numbered tag reaches those whose view has that tag", async () => {
    const room = roomWith({ gold: t.uint32().default(5).view(1) }, (player) =>
      player.client.view.add(player.entity, 1),
    );
    const server = await testServer({ maps: [house], room });
    const [ada, bob] = [await server.join(), await server.join()];
    await server.step();
    expect([ada.self.gold, bob.sees(ada.id).gold]).toEqual([5, undefined]);
    expect(server.logs).toEqual([]);
  });
});

test("spending the allowance in one tick hops over no cell and no portal", async () => {
  const [cells, portals] = [[], []];
  const hooks = {
    onCellChange: (_actor, { x }) => void cells.push(x),
    onPortal: (_actor, { x }) => portals.push(x) < 0,
  };
  const map = openMap("field", 20, 5, { portals: [{ x: 3, y: 0, width: 1, height: 5, map: "field" }] });
  const { server, ada, room, actor } = await game({ map, hooks });
  await server.step(20);
  ada.claim(room.tick - 10, [
    [2, 2, 0],
    [4, 2, 10],
  ]);
  await server.step();
  expect([actor.cell.x, cells, portals]).toEqual([4, [3, 4], [3]]);
});

test("whoever a hook teleports on their last step has not arrived", async () => {
  const hooks = { onCellChange: (actor, { x }) => x === 3 && actor.teleport(cellCenter(9, 1)) };
  const { server, ada, actor, of } = await game({ hooks, speed: 160 });
  ada.move(28, 20);
  await server.step(3);
  expect([actor.position, of("onArrive")]).toEqual([cellCenter(9, 1), []]);
});

test("a teleport in onEnter is in the first state, and voids no request", async () => {
  class Game extends MapRoom {
    onEnter = (player) => player.teleport(cellCenter(9, 2));
  }
  const server = await testServer({ maps: [house], room: Game });
  const ada = await server.join();
  expect(ada.self.toX).toBe(76);
  ada.move(76, 12);
  await server.step();
  expect(ada.replies[0].reason).toBe("Ok");
});

test("a game's message does not overtake the teleport before it", async () => {
  const server = await testServer({ maps: [house], realTime: true });
  const player = await server.connect();
  const arrival = new Promise((resolve) => player.on("arrive", resolve));
  player.onMessage("go", (point) => player.moveTo(point));
  const actor = server.room().actors.get(player.id);
  await until(() => actor.owner.predicts);
  actor.teleport(cellCenter(9, 2));
  actor.client.send("go", cellCenter(10, 2));
  expect(await arrival).toEqual(cellCenter(10, 2));
});

test("refusals just after the server has paused are excused", async () => {
  const { server, ada, room, of } = await game();
  server.advance(1500);
  ada.claim(room.tick + 30, [
    [2, 2, 0],
    [3, 2, 5],
  ]);
  await server.step();
  expect(of("onRefusal")).toMatchObject([{ reason: "TimeOrder", excused: true }]);
});
