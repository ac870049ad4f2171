import { $changes, createPool, Metadata, Schema, StateView, schema, t } from "@colyseus/schema";
import { Callbacks } from "@colyseus/sdk";
import { describe, expect, test } from "vitest";
import { cellCenter } from "../../shared/index.js";
import { defineMapState, Entity, MapRoom, OWNER } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";
import { failOnDecoderComplaints } from "./stage.js";

failOnDecoderComplaints();

const PARTY = 1;
const Item = schema({ n: t.uint8() }, "Item");
const item = (n) => new Item({ n });
const numbersOf = (items) => items && [...items.values()].map(({ n }) => n);

function worldWith(entityFields, stateFields = {}, options = {}) {
  const State = defineMapState(Entity.extend(entityFields, "Hero")).extend(stateFields, "State");
  class Game extends MapRoom {
    state = new State();
  }
  return openWorld({
    maps: [openMap("field", 200, 20), openMap("cave", 9, 9)],
    entries: ["field"],
    room: Game,
    ...options,
  });
}

describe.each([false, true])("with openOnDemand: %s", (openOnDemand) => {
  const Secret = schema({ word: t.string().view(PARTY) }, "Secret");
  test.each([
    [{ target: t.ref(Entity).optional() }, {}, /"target" of Hero holds an entity.*use t.string\(\)/],
    [{}, { winners: t.array(Entity) }, /"winners" of State holds an entity/],
    [{}, { sparks: t.stream(Item) }, /"sparks" of State is a stream: use t.map\(\)/],
    [{ bag: t.array(schema({ log: t.map(Item).stream() }, "Bag")) }, {}, /"log" of Bag is a stream/],
    [{ hits: t.array("uint8").patchOnly() }, {}, /"hits" of Hero is patchOnly.*send a message/],
    [{}, { lore: t.array(Secret).fullStateOnly() }, /"lore" of State is fullStateOnly/],
  ])("a shape that cannot be carried stops the start (%#)", async (entityFields, stateFields, message) => {
    await expect(worldWith(entityFields, stateFields, { openOnDemand })).rejects.toThrow(message);
    // Colyseus prints why a room could not be made.
    console.error.mockClear();
  });
});

test("a room-wide array that is pushed to and sorted in one tick is right on every client", async () => {
  const world = await worldWith({}, { scores: t.array(Item) });
  const players = [await world.join()];
  const { scores } = world.room("field").state;
  for (const n of [10, 50, 20, 40, 30]) {
    scores.push(item(n));
    scores.sort((a, b) => b.n - a.n);
    players.push(await world.join());
    await world.step();
  }
  await world.step();
  for (const { room } of players) expect(numbersOf(room.state.scores)).toEqual([50, 40, 30, 20, 10]);
});

test("a queue's clients hear of what was added and what was removed", async () => {
  const world = await worldWith({}, { lines: t.array("string") });
  const { lines } = world.room("field").state;
  lines.push("a", "b", "c");
  const callbacks = Callbacks.get((await world.join()).room);
  const heard = [];
  callbacks.onAdd("lines", (line) => heard.push(`+${line}`), false);
  callbacks.onRemove("lines", (line) => heard.push(`-${line}`));
  for (const edit of [() => [lines.push("d"), lines.shift()], () => [lines.unshift("z"), lines.pop()]]) {
    edit();
    await world.step(2);
  }
  expect(heard).toEqual(["-a", "+d", "-d", "+z"]);
});

test("fullStateOnly fields come with the whole, and patchOnly fields with changes", async () => {
  const fields = () => ({
    seed: t.uint8().fullStateOnly(),
    layout: t.array(Item).fullStateOnly(),
    flash: t.uint8().patchOnly(),
  });
  const world = await worldWith(fields(), fields());
  const room = world.room("field");
  const { entity, id } = room.spawnNpc({ name: "npc" });
  const set = (n) => {
    for (const holder of [room.state, entity])
      Object.assign(holder, { seed: n, flash: n }).layout.push(item(n));
  };
  set(1);
  await world.step(2);
  const early = await world.join();
  set(2);
  await world.step(2);
  const late = await world.join();
  const read = ({ room: { state } }) =>
    [state, state.entities.get(id)].map(({ seed, layout, flash }) => [seed, numbersOf(layout), flash]);
  expect(read(early)).toEqual(Array(2).fill([1, [1], 2]));
  expect(read(late)).toEqual(Array(2).fill([2, [1, 2], undefined]));
});

test("an instance that holds itself stops nothing, and is logged", async () => {
  class Link extends Schema {}
  Metadata.setFields(Link, { n: "uint8", next: Link });
  const world = await worldWith({}, { chain: t.ref(Link).optional() });
  const player = await world.join();
  const [first, second] = [1, 2].map((n) => Object.assign(new Link(), { n }));
  world.room("field").state.chain = Object.assign(first, { next: Object.assign(second, { next: first }) });
  await world.step(2);
  expect(player.room.state.chain.toJSON()).toEqual({ n: 1, next: { n: 2 } });
  expect(world.logs).toMatchObject([{ level: "error", instanceOf: "Link" }]);
});

test("an instance can be in two rooms, and one from a pool can be used again in the same tick", async () => {
  const world = await worldWith({}, { items: t.array(Item) }, { entries: ["field", "cave"] });
  const players = [await world.join({ map: "field" }), await world.join({ map: "cave" })];
  const [field, cave] = ["field", "cave"].map((map) => world.room(map).state.items);
  const pool = createPool(Item);
  const both = item(1);
  field.push(both, Object.assign(pool.acquire(), { n: 2 }));
  cave.push(both);
  await world.step(2);
  pool.release(field.pop());
  field.push(Object.assign(pool.acquire(), { n: 3 }));
  both.n = 4;
  await world.step(2);
  expect(players.map(({ room }) => numbersOf(room.state.items))).toEqual([[4, 3], [4]]);
});

test("nothing piles up in a collection that nobody may see", async () => {
  const world = await worldWith({ thoughts: t.array("uint8").view(OWNER) });
  await world.join();
  const { thoughts } = world.room("field").spawnNpc({ name: "npc" }).entity;
  for (let tick = 0; tick < 20; tick++) {
    thoughts.push(tick);
    thoughts.shift();
    await world.step();
  }
  expect([thoughts.tmpItems, thoughts[$changes].size()]).toEqual([[], 0]);
});

describe("client.view", () => {
  test("a tag lasts while the entity is away or hidden and through a reconnection, and shows no entity by itself", async () => {
    const world = await worldWith({ bag: t.array("string").view(PARTY) });
    const ada = await world.join({ network: LAG });
    const npc = world
      .room("field")
      .spawnNpc({ name: "npc", at: cellCenter(190, 5), fields: { bag: ["x", "y", "z"] } });
    const view = () => world.actorOf(ada).client.view;
    const bagAfter = async (change) => {
      change();
      await world.step(40);
      return ada.others.has(npc.id) ? ada.others.get(npc.id).entity.bag?.join("") : "away";
    };
    const { bag } = npc.entity;
    expect(view()).toBeInstanceOf(StateView);
    expect(await bagAfter(() => view().add(npc.entity, PARTY))).toBe("away");
    expect(await bagAfter(() => npc.teleport(cellCenter(5, 5)))).toBe("xyz");
    expect(await bagAfter(() => Object.assign(bag, { 0: "w" }).shift())).toBe("yz");
    expect(await bagAfter(() => npc.setHidden(true))).toBe("away");
    expect(await bagAfter(() => [npc.setHidden(false), world.cut(ada, 300), bag.push("!")])).toBe("yz!");
    expect([view().has(npc.entity), view().hasTag(npc.entity, PARTY)]).toEqual([true, true]);
    expect(await bagAfter(() => [view().remove(npc.entity, PARTY), world.cut(ada, 300)])).toBeUndefined();
    expect(await bagAfter(() => [view().add(npc.entity), npc.teleport(cellCenter(190, 5))])).toBeUndefined();
    expect(await bagAfter(() => view().remove(npc.entity))).toBe("away");
  });

  test("of a room-wide collection with a plain .view(), each gets what was added for them", async () => {
    const world = await worldWith({}, { loot: t.array(Item).view() });
    const players = [await world.join(), await world.join(), await world.join()];
    const [ada, bob] = players.map((player) => world.actorOf(player).client.view);
    const { loot } = world.room("field").state;
    loot.push(item(1), item(2), item(3));
    ada.add(loot[2]);
    bob.subscribe(loot);
    await world.step(2);
    ada.add(loot[0]);
    loot.push(item(4));
    await world.step(2);
    expect(players.map(({ room }) => numbersOf(room.state.loot))).toEqual([[1, 3], [1, 2, 3, 4], undefined]);
  });

  test("wrong use is named", async () => {
    const world = await worldWith({});
    const actor = world.actorOf(await world.join());
    expect(() => actor.client.view.add(actor)).toThrow("such as actor.entity");
    expect(() => Object.assign(actor.client, { view: new StateView() })).toThrow("has a view already");
  });
});
