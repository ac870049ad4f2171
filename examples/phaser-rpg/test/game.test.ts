import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import type { Player } from "truestep/client";
import { cellOf, distance, findPath, type Point } from "truestep/shared";
import { testWorld } from "truestep/testing";
import { DASH, HERO_HP, SWORD } from "../src/rules.js";
import { generateDungeon } from "../src/server/dungeon.js";
import type { Fields } from "../src/server/state.js";
import { town, worldOptions } from "../src/server/world.js";

type Hero = Player<Fields>;

function placeOf(name: string): Point {
  const object = town.objects?.find((it) => it.name === name);
  assert(object, `the town has no ${name}`);
  return { x: object.x + object.width / 2, y: object.y + object.height / 2 };
}

/** The real room and real clients at 150 ms, in simulated time. */
async function openGame(context: TestContext) {
  const world = await testWorld(worldOptions);
  context.after(() => world.close());
  const network = { roundTripMs: 150, jitterMs: 30 };
  const actorOf = (hero: Hero) => world.room("town").actors.get(hero.id) ?? assert.fail("not in town");
  /** Ticks pass until `done`, which may act too. */
  const until = async (done: () => unknown) => {
    for (let ticks = 0; !done(); ticks++) {
      assert(ticks < 1200, `a minute passed before ${done}`);
      await world.step();
    }
  };
  return {
    world,
    actorOf,
    join: (name: string, party?: string) =>
      world.join<Fields>({ name, guestKey: name.padEnd(16, "-"), joinOptions: { party }, network }),
    until,
    async enterDungeon(...heroes: Hero[]) {
      for (const hero of heroes) {
        world.room("town").give(actorOf(hero), "key");
        await until(() => (hero.map.name === "town" ? hero.moveTo(placeOf("Stairs")) : true));
      }
      await world.step(20);
    },
    async walk(hero: Hero, to: Point) {
      hero.moveTo(to);
      await world.step(300);
    },
  };
}

test("the town loads without a warning", () => assert.deepEqual(town.warnings, []));

test("a hero sprints and dashes, and is never corrected", async (context) => {
  const { world, join, actorOf } = await openGame(context);
  const ada = await join("Ada");
  await world.step(20);
  const corrections: unknown[] = [];
  ada.on("correction", (correction) => corrections.push(correction));
  const start = ada.position;
  assert(ada.dash({ x: 0, y: 1 }));
  assert(!ada.dash({ x: 0, y: 1 }), "the cooldown holds");
  await world.step(20);
  assert.equal(Math.round(distance(start, actorOf(ada).position)), DASH.distance);
  ada.setPace(9);
  await world.step(20);
  assert.deepEqual([actorOf(ada).pace, corrections], [1.6, []]);
});

test("a slime chases, bites and knocks back, and the inn heals", async (context) => {
  const { world, join, actorOf, until, walk } = await openGame(context);
  const ada = await join("Ada");
  const { x, y } = placeOf("Slime");
  actorOf(ada).teleport({ x: x - 30, y });
  await until(() => ada.entity.hp < HERO_HP);
  await world.step(10);
  assert.equal(Math.round(distance(ada.position, { x: x - 30, y })), 10);
  await walk(ada, placeOf("Inn"));
  assert.equal(ada.entity.hp, HERO_HP);
});

test("strikes kill in reach, and do nothing from afar, too fast or to a friend", async (context) => {
  const { world, join, actorOf, until } = await openGame(context);
  const [ada, bob] = [await join("Ada"), await join("Bob")];
  const [slime] = world.room("town").monsters.keys();
  actorOf(bob).teleport(actorOf(ada).position);
  await world.step(20);
  for (const id of [slime.id, bob.id, { not: "an id" }]) ada.send("strike", id);
  await world.step(20);
  assert.deepEqual([slime.entity.hp, bob.entity.hp], [6, HERO_HP]);

  ada.follow(slime.id, { range: SWORD.range });
  await until(() => ada.inRange);
  for (let count = 0; count < 5; count++) ada.send("strike", slime.id);
  await world.step(10);
  assert.equal(slime.entity.hp, 6 - SWORD.damage);
  await until(() => {
    if (ada.inRange) ada.send("strike", slime.id);
    return !slime.present;
  });
  await world.step(10);
  assert.equal(ada.entity.bag.get("coin"), 1);
  assert.equal(bob.others.get(ada.id)?.entity.bag, undefined, "a bag is private");
});

test("the door lets through only whoever has the key, and the key is kept", async (context) => {
  const { join, until, walk, actorOf, world } = await openGame(context);
  const [ada, bob] = [await join("Ada"), await join("Bob")];
  await until(() => ada.moveTo(placeOf("Chest")) ?? ada.entity.bag.has("key"));
  actorOf(ada).teleport(actorOf(bob).position);
  await world.step(20);
  const { hp } = ada.entity;
  assert(hp < HERO_HP, "slimes guard the chest");
  await ada.leave();

  const again = await join("Ada");
  await Promise.all([walk(again, placeOf("Stairs")), bob.moveTo(placeOf("Stairs"))]);
  assert.deepEqual([again.map.name, again.entity.hp, bob.map.name], ["dungeon", hp, "town"]);
  assert.match(String([...again.entity.news]), /^You found the key[^,]*,[^,]*$/);
  assert.match(bob.entity.news[0], /The crypt is locked/);
});

test("a party shares its dungeon however its name is typed, and arrives side by side", async (context) => {
  const { join, enterDungeon } = await openGame(context);
  const party = [await join("Ada", "red"), await join("Bob", " Red"), await join("Cy", "RED ")];
  const eve = await join("Eve");
  await enterDungeon(...party, eve);
  const friendsOf = (hero: Hero) => [...hero.others.values()].filter((it) => it.isPlayer).length;
  assert.deepEqual([...party, eve].map(friendsOf), [2, 2, 2, 0]);
  assert.equal(new Set(party.map(({ position: { x, y } }) => `${x},${y}`)).size, 3);

  const again = [await join("Ada", "blue"), await join("Eve", "blue")];
  assert.deepEqual(
    again.map(({ entity }) => entity.party),
    ["red", undefined],
    "in a dungeon, the party is the dungeon's",
  );
});

test("whoever falls wakes in town, and is told even after being away", async (context) => {
  const { world, join, enterDungeon, until } = await openGame(context);
  const ada = await join("Ada", "red");
  await enterDungeon(ada);
  const dungeon = world.room("dungeon", "party red");
  const [skeleton] = dungeon.monsters.keys();
  world.cut(ada, 40_000);
  await world.step(20);
  dungeon.hit(skeleton, dungeon.actors.get(ada.id) ?? assert.fail(), HERO_HP);
  await until(() => ada.map.name === "town");
  assert.deepEqual([ada.entity.hp, ada.entity.party, ada.entity.bag.get("key")], [HERO_HP, "red", 1]);
  assert.match(ada.entity.news[0], /The Skeleton has defeated you/);

  for (const text of [{ not: "news" }, ada.entity.news[0]]) ada.send("read", text);
  await world.step(20);
  assert.equal((await join("Ada")).entity.news.length, 0, "it is told once");
});

test("each of the party gets one gem, and is told", async (context) => {
  const { world, join, enterDungeon } = await openGame(context);
  const [ada, bob, late] = [await join("Ada", "red"), await join("Bob", "red"), await join("Cy", "red")];
  await enterDungeon(ada, bob);
  const dungeon = world.room("dungeon", "party red");
  const king = [...dungeon.monsters.keys()].find((it) => it.entity.name === "King") ?? assert.fail();
  dungeon.hit(dungeon.actors.get(ada.id) ?? assert.fail(), king, king.entity.hp);
  await enterDungeon(late);
  for (const { entity } of [await join("Ada", "red"), bob, late]) {
    assert.equal(entity.bag.get("gem"), 1);
    assert.match(entity.news.at(-1) ?? "", /gets a gem/);
  }
});

test("every monster of a dungeon can be reached", () => {
  for (let count = 0; count < 50; count++) {
    const { grid, spawns, objects = [] } = generateDungeon();
    assert.equal(objects.length, 8);
    for (const monster of objects) {
      const path = findPath(grid, spawns[0], cellOf(monster));
      assert.deepEqual(path.ok && path.cells.at(-1), cellOf(monster));
    }
  }
});
