import { describe, expect, test } from "vitest";
import { cellCenter, Grid, Sides, Terrain } from "../../shared/index.js";
import { MapRoom } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";

const RANGE = 96;
/** A wall down column 20 with a door's place at row 10, a fence down column 8, and two bushes. */
const ROWS = Array.from({ length: 21 }, (_, y) =>
  Array.from({ length: 200 }, (_, x) => {
    if (x === 20 && y !== 10) return "#";
    if (x === 8) return "f";
    return y >= 15 && ((x >= 10 && x <= 14) || (x >= 16 && x <= 18)) ? "b" : ".";
  }).join(""),
);
const LEGEND = { f: { name: "fence", speed: 0 }, b: { name: "bush", conceals: true } };
const mapOf = (name, rows = ROWS) => ({
  ...openMap(name, 1, 1),
  grid: Grid.fromRows(rows),
  terrain: Terrain.fromRows(rows, LEGEND),
  spawns: [{ name: "", x: 14, y: 4 }],
});

class Game extends MapRoom {
  onEnter(player, { sight, team, at }) {
    if (at) player.teleport(cellCenter(...at));
    player.setSight(sight);
    player.setTeam(team);
  }
}

async function scene(options) {
  const world = await openWorld({
    maps: [mapOf("field"), mapOf("cave")],
    entries: ["field"],
    room: Game,
    ...options,
  });
  const room = world.room("field");
  return {
    world,
    room,
    join: (name, joinOptions = { sight: RANGE }, network) => world.join({ name, joinOptions, network }),
    npc: (name, ...at) => room.spawnNpc({ name, at: cellCenter(...at) }),
    async namesSeenBy(player, ticks = 8) {
      await world.step(ticks);
      return [...player.others.values()].map(({ name }) => name).sort();
    },
  };
}

test("range, walls and doors limit a sight, and a fence does not", async () => {
  const { world, room, join, npc, namesSeenBy } = await scene();
  npc("near", 17, 4);
  npc("behind the fence", 5, 4);
  npc("behind the wall", 22, 4);
  npc("through the door", 23, 10);
  npc("far", 2, 20);
  await world.step();
  const ada = await join("Ada");
  expect([ada.sight, ada.team, await namesSeenBy(ada, 0)]).toEqual([
    RANGE,
    undefined,
    ["behind the fence", "near"],
  ]);
  world.actorOf(ada).teleport(cellCenter(14, 10));
  expect(await namesSeenBy(ada, 2)).toContain("through the door");
  expect([cellCenter(23, 10), cellCenter(22, 4), cellCenter(27, 10)].map((at) => ada.canSee(at))).toEqual([
    true,
    false,
    false,
  ]);
  room.closeCells([{ x: 20, y: 10 }]);
  expect(await namesSeenBy(ada, 2)).not.toContain("through the door");
  expect(ada.canSee(cellCenter(23, 10))).toBe(false);
  room.openCells([{ x: 20, y: 10 }]);
  expect(await namesSeenBy(ada, 2)).toContain("through the door");
  world.actorOf(ada).setSight(undefined);
  expect([(await namesSeenBy(ada)).length, ada.sight, ada.eyes, ada.canSee(cellCenter(22, 4))]).toEqual([
    5,
    undefined,
    undefined,
    true,
  ]);
});

test("whoever is in a bush is seen only from the same patch, and sees out of it", async () => {
  const { world, join, npc, namesSeenBy } = await scene();
  const lurker = npc("lurker", 11, 19);
  npc("in the other bush", 17, 18);
  const [ada, bob] = [
    await join("Ada", { sight: RANGE, at: [13, 11] }),
    await join("Bob", { sight: RANGE, at: [13, 18] }),
  ];
  expect([await namesSeenBy(ada), await namesSeenBy(bob)]).toEqual([[], ["Ada", "lurker"]]);
  expect([ada, bob].map((player) => player.canSee(lurker.position))).toEqual([false, true]);
  lurker.walkTo(cellCenter(11, 14));
  expect(await namesSeenBy(ada, 30)).toEqual(["lurker"]);
  lurker.walkTo(cellCenter(11, 15));
  await world.stepUntil(() => lurker.terrain === "bush");
  expect(await namesSeenBy(ada, 10)).toEqual([]);
});

test("a team shares its sight and its wards' across the map, in one frame, and hiding and watching override it", async () => {
  const { world, join, npc, namesSeenBy } = await scene();
  const ada = await join("Ada", { sight: RANGE, team: "red" });
  const bob = await join("Bob", { sight: RANGE, team: "red", at: [100, 4] });
  const eve = await join("Eve", { sight: RANGE, team: "blue", at: [104, 4] });
  const [ward, minion, rat] = [npc("ward", 180, 4), npc("minion", 60, 4), npc("rat", 183, 4)];
  npc("by the minion", 61, 4);
  ward.setSight(40);
  for (const actor of [ward, minion]) actor.setTeam("red");
  expect([await namesSeenBy(ada), await namesSeenBy(eve)]).toEqual([
    ["Bob", "Eve", "minion", "rat", "ward"],
    ["Bob"],
  ]);
  expect([
    ada.team,
    ada.eyes.map(({ range }) => range),
    ada.canSee(rat.position),
    eve.canSee(rat.position),
  ]).toEqual(["red", [96, 96, 40], true, false]);

  const frames = [ada, bob].map((player) => {
    const sent = [];
    const { queue } = world.actorOf(player).owner;
    const deliver = queue.deliver.bind(queue);
    queue.deliver = (patch, due) => sent.push(patch) && deliver(patch, due);
    return sent;
  });
  rat.walkTo(cellCenter(182, 5));
  await world.step();
  expect(frames[0][0]).toBeDefined();
  expect(frames[0][0]).toBe(frames[1][0]);

  ward.setHidden(true);
  world.actorOf(eve).watch(minion);
  expect([await namesSeenBy(ada), await namesSeenBy(eve)]).toEqual([
    ["Bob", "Eve", "minion", "rat"],
    ["Bob", "minion"],
  ]);
  world.actorOf(bob).setTeam("blue");
  world.room("field").removeNpc(ward);
  expect([await namesSeenBy(ada), await namesSeenBy(bob), ada.eyes.length, eve.eyes.length]).toEqual([
    ["minion"],
    ["Eve"],
    1,
    2,
  ]);
});

test("a hidden ward clears the fog of just those who watch it, and of their spectators", async () => {
  const { world, room, join, npc } = await scene();
  const red = { sight: RANGE, team: "red" };
  const players = [await join("Ada", red), await join("Bob", red), await join("Ghost", { at: [60, 4] })];
  const [ada, , ghost] = players.map(world.actorOf);
  ghost.viewFrom(ada);
  const ward = npc("ward", 180, 4);
  ward.setTeam("red");
  ward.setSight(40);
  ward.setHidden(true);
  const seeBeside = async (change) => {
    change();
    await world.step(4);
    return players.filter((player) => player.canSee(cellCenter(184, 4))).map(({ entity }) => entity.name);
  };
  expect(await seeBeside(() => {})).toEqual([]);
  expect(await seeBeside(() => ada.watch(ward))).toEqual(["Ada", "Ghost"]);
  expect(await seeBeside(() => ward.setSight(8))).toEqual([]);
  expect(await seeBeside(() => ward.setSight(40))).toEqual(["Ada", "Ghost"]);
  expect(await seeBeside(() => ward.setHidden(false))).toEqual(["Ada", "Bob", "Ghost"]);
  expect(await seeBeside(() => ward.setHidden(true))).toEqual(["Ada", "Ghost"]);
  expect(await seeBeside(() => ward.setTeam("blue") ?? ward.setHidden(false))).toEqual([]);
  expect(await seeBeside(() => ward.setTeam("red") ?? ward.setHidden(true))).toEqual(["Ada", "Ghost"]);
  expect(await seeBeside(() => room.removeNpc(ward))).toEqual([]);
});

test("a bush that a ledge keeps a player out of gives nobody away", async () => {
  const sides = Sides.fromRows(ROWS, { b: { enterFrom: ["left", "right", "down"] } });
  const { join, npc, namesSeenBy } = await scene({ maps: [{ ...mapOf("field"), sides }], steps: 4 });
  npc("lurker", 12, 19);
  const [above, beside] = [
    await join("Ada", { sight: RANGE, at: [12, 14] }),
    await join("Bob", { sight: RANGE, at: [9, 19] }),
  ];
  expect([await namesSeenBy(above), await namesSeenBy(beside)]).toEqual([["Bob"], ["Ada", "lurker"]]);
});

test.each([RANGE, undefined])(
  "a spectator gets what one with a sight of %s would, until either ends it or leaves",
  async (sight) => {
    const { world, room, join, npc, namesSeenBy } = await scene();
    npc("at home", 15, 4);
    npc("abroad", 152, 4);
    const ada = await join("Ada");
    const hero = npc("hero", 150, 4);
    hero.setSight(sight);
    hero.setHidden(true);
    world.actorOf(ada).viewFrom(hero);
    expect([await namesSeenBy(ada), ada.viewingFrom.name, ada.entity.name]).toEqual([
      ["abroad", "hero"],
      "hero",
      "Ada",
    ]);
    expect([ada.canSee(cellCenter(152, 4)), ada.canSee(cellCenter(15, 4))]).toEqual([
      true,
      sight === undefined,
    ]);
    expect(room.viewers(hero)).toEqual([world.actorOf(ada)]);
    world.cut(ada, 300);
    expect([await namesSeenBy(ada, 60), ada.viewingFrom.name]).toEqual([["abroad", "hero"], "hero"]);
    world.actorOf(ada).viewFrom(undefined);
    expect([await namesSeenBy(ada), ada.viewingFrom]).toEqual([["at home"], undefined]);
    world.actorOf(ada).viewFrom(hero);
    await world.step(3);
    room.removeNpc(hero);
    expect([await namesSeenBy(ada), ada.viewingFrom]).toEqual([["at home"], undefined]);
  },
);

test("viewers and sendToViewers reach just the clients that have the actor", async () => {
  const { world, room, join } = await scene();
  const players = [
    await join("Ada"),
    await join("beside"),
    await join("behind the wall", { sight: RANGE, at: [22, 4] }),
    await join("without a sight", { at: [22, 4] }),
    await join("far", { at: [150, 4] }),
  ];
  const heard = [];
  for (const player of players) player.onMessage("swing", (power) => heard.push([player.entity.name, power]));
  await world.step(3);
  const ada = world.actorOf(players[0]);
  room.sendToViewers(ada, "swing", 3);
  await world.step(2);
  expect(heard.sort()).toEqual([
    ["Ada", 3],
    ["beside", 3],
    ["without a sight", 3],
  ]);
  ada.setHidden(true);
  world.actorOf(players[4]).watch(ada);
  await world.step();
  expect(room.viewers(ada).map(({ entity }) => entity.name)).toEqual(["Ada", "far"]);
  expect(() => room.viewers({})).toThrow("an actor of this room");
});

test("seenBy and the client's follow lose whoever has gone out of sight", async () => {
  const { world, room, join, npc } = await scene();
  const looks = [];
  room.onMessage("look", (client, had) => {
    const seen = room.seenBy(room.actors.get(client.sessionId)).near(cellCenter(14, 4), 1000);
    looks.push([had, seen.length - 1]);
  });
  const ada = await join("Ada", { sight: RANGE }, LAG);
  const thief = npc("thief", 18, 8);
  thief.setSpeed(80);
  await world.step(40);
  expect(ada.follow(thief.id)).toBe(true);
  thief.walkTo(cellCenter(21, 0));
  for (let tick = 0; tick < 40; tick++) {
    ada.send("look", ada.others.size);
    await world.step();
  }
  expect([ada.following, ada.others.size, looks[0], looks.at(-1)]).toEqual([undefined, 0, [1, 1], [0, 0]]);
  expect(looks.filter(([had, seen]) => had > seen)).toEqual([]);
  expect(looks.filter(([had, seen]) => had < seen).length).toBeLessThanOrEqual(3);
});

test("a sight holds through a reconnection, a map's reload and travel", async () => {
  const { world, room, join, npc, namesSeenBy } = await scene();
  npc("near", 17, 4);
  npc("behind the wall", 22, 4);
  world.room("cave").spawnNpc({ name: "behind the wall", at: cellCenter(22, 4) });
  const ada = await join("Ada", { sight: RANGE, team: "red" }, LAG);
  world.cut(ada, 400);
  expect([await namesSeenBy(ada, 60), ada.sight, ada.team]).toEqual([["near"], RANGE, "red"]);
  await world.reloadMap(
    mapOf(
      "field",
      ROWS.map((row) => `${row.slice(0, 16)}#...${row.slice(20).replace("#", ".")}`),
    ),
  );
  expect([await namesSeenBy(ada, 20), ada.canSee(cellCenter(17, 4))]).toEqual([[], false]);
  void room.travel(world.actorOf(ada), { map: "cave" });
  expect([await namesSeenBy(ada, 80), ada.map.name, ada.sight]).toEqual([[], "cave", RANGE]);
});

describe("someone who lingers at the edge does not flicker", () => {
  test.each([
    ["of the range", [40, 4], (step) => ({ x: 324 + RANGE + step, y: 36 })],
    ["of a shadow", [12, 10], (step) => ({ x: 172, y: 88 + step })],
  ])("%s", async (_, at, placeAt) => {
    const { world, room, join } = await scene();
    const ada = await join("Ada", { sight: RANGE, at }, LAG);
    // From well in sight to well out of it, so that the edge of what is sent is among them.
    for (let middle = -8; middle <= 24; middle += 2) {
      const walker = room.spawnNpc({ name: "walker", at: placeAt(middle) });
      let comings = 0;
      const stop = ada.on("enter", ({ id }) => (comings += Number(id === walker.id)));
      for (let turn = 0; turn < 6; turn++) {
        walker.walkTo(placeAt(middle + (turn % 2 ? 3 : -3)), { exact: true });
        await world.step(14);
      }
      stop();
      room.removeNpc(walker);
      expect(comings).toBeLessThanOrEqual(1);
      if (middle === -8 || middle === 24) expect(comings).toBe(Number(middle < 0));
    }
  });
});

test("a bad range, team or viewpoint is named, and changes nothing", async () => {
  const { world, join, npc } = await scene();
  const actor = world.actorOf(await join("Ada", { sight: RANGE, team: "red" }));
  for (const range of [-1, 513, Number.NaN, "96", null])
    expect(() => actor.setSight(range)).toThrow(new RegExp(`range must be from 0 to 512.*${range}`));
  for (const team of ["", 7, null, "x".repeat(257)])
    expect(() => actor.setTeam(team)).toThrow("a team's name must be");
  expect(() => actor.viewFrom("npc:1")).toThrow("an actor of the same room");
  expect(() => npc("npc", 4, 4).viewFrom(actor)).toThrow("only a player can");
  expect([actor.sight, actor.team]).toEqual([RANGE, "red"]);
});

test("a neighbour can read a second of a long walk at a time, and draws it without a halt", async () => {
  const { world, join } = await scene();
  const [ada, eve] = [await join("Ada", { at: [30, 4] }, LAG), await join("Eve", { at: [45, 8] }, LAG)];
  await world.step(40);
  ada.moveTo(cellCenter(190, 5));
  await world.step(20);
  const [other, actor] = [eve.others.get(ada.id), world.actorOf(ada)];
  for (let frame = 0, before = other.position.x; frame < 240; frame++) {
    await world.step(1 / 2);
    expect(other.entity.toX - actor.position.x).toBeLessThanOrEqual(33.601);
    expect(other.position.x - before).toBeGreaterThan(0.7);
    before = other.position.x;
  }
});

test("one who comes out of hiding does not tell where they came from", async () => {
  const { world, join, npc } = await scene();
  const [eve, rogue] = [await join("Eve", { at: [45, 8] }), npc("rogue", 30, 4)];
  rogue.setHidden(true);
  rogue.walkTo(cellCenter(50, 4));
  await world.step(60);
  const { x } = rogue.position;
  rogue.setHidden(false);
  await world.step(2);
  expect(eve.others.get(rogue.id).entity.fromX).toBeCloseTo(x, 3);
});
