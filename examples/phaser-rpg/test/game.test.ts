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
  return {
    world,
    actorOf,
    join: (name: string, party?: string) =>
      world.join<Fields>({ name, guestKey: name.padEnd(16, "-"), joinOptions: { party }, network }),
    /** Ticks pass until `done`, which may act too. */
    async until(done: () => unknown) {
      for (let ticks = 0; !done(); ticks++) {
        assert(ticks < 1200, `a minute passed before ${done}`);
        await world.step();
      }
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
});

test("a party shares its dungeon, and whoever falls there wakes in town", async (context) => {
  const { world, join, actorOf, until } = await openGame(context);
  const [ada, bob, eve] = [await join("Ada", "red"), await join("Bob", "red"), await join("Eve")];
  for (const hero of [ada, bob, eve]) {
    world.room("town").give(actorOf(hero), "key");
    await until(() => (hero.map.name === "town" ? hero.moveTo(placeOf("Stairs")) : true));
  }
  await world.step(20);
  const friendsOf = (hero: Hero) =>
    [...hero.others.values()].filter((it) => it.isPlayer).map((it) => it.name);
  assert.deepEqual([ada, bob, eve].map(friendsOf), [["Bob"], ["Ada"], []]);

  const dungeon = world.room("dungeon", "red");
  const king = [...dungeon.monsters.keys()].find((it) => it.entity.name === "King") ?? assert.fail();
  dungeon.actors.get(ada.id)?.teleport(king.position);
  await until(() => ada.map.name === "town");
  await world.step(20);
  assert.deepEqual([ada.entity.hp, ada.entity.party, ada.entity.bag.get("key")], [HERO_HP, "red", 1]);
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
