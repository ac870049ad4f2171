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
    [{ mana: t.uint8().view(0) }, {}, /"mana" of Hero has the view tag 0: use a bit/],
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

test("an item is inserted in front of one that only clients take for its equal", async () => {
  const pairs = {
    uint8: [3.2, 3.7],
    number: [0, -0],
    float32: [0.1, 0.1 + 1e-12],
    string: ["\ud83c", "\ud83d"],
  };
  const types = Object.keys(pairs);
  const world = await worldWith({}, Object.fromEntries(types.map((type) => [type, t.array(type)])));
  const { state } = world.room("field");
  for (const type of types)
    state[type].push(pairs[type][0], ...[1, 2, 4].map(type === "string" ? String : Number));
  const { room } = await world.join();
  for (const type of types) state[type].unshift(pairs[type][1]);
  await world.step(2);
  for (const type of types) expect([...room.state[type]].slice(2).map(Number), type).toEqual([1, 2, 4]);
});

test("text that is cut in the middle of an emoji garbles nothing", async () => {
  const world = await worldWith(
    { speech: t.string(), hp: t.uint8() },
    { chat: t.array("string"), guilds: t.map(Item) },
  );
  const player = await world.join();
  const { chat, guilds } = world.room("field").state;
  const [cut, otherCut] = ["hi 😀", "hi 🎉"].map((text) => text.slice(0, 4));
  Object.assign(world.actorOf(player).entity, { speech: cut, hp: 3 });
  chat.push(cut, "next");
  guilds.set(cut, item(1)).set(otherCut, item(2));
  await world.step(2);
  guilds.delete(cut);
  await world.step(2);
  expect(player.entity).toMatchObject({ speech: "hi \ufffd", hp: 3 });
  expect(player.room.state.toJSON()).toMatchObject({
    chat: ["hi \ufffd", "next"],
    guilds: { "hi \ufffd": { n: 2 } },
  });
});

test("a value of the wrong type is left out and logged once, and all else goes on", async () => {
  const Gem = schema({ n: t.uint8() }, "Gem");
  const wrongs = {
    texts: [t.array("string"), (state) => state.texts.push(5)],
    names: [t.set("string"), (state) => state.names.add(item(1))],
    counts: [t.map("number"), (state) => state.counts.set("a", 5n)],
    items: [t.array(Item), (state) => state.items.push(5)],
    finds: [t.set(Item), (state) => [state.finds.add({ n: 1 }), state.finds.add(new Gem())]],
    flags: [t.set("string"), (state) => Object.assign(state, { flags: new Set("a") })],
    gems: [t.array(Gem), (state) => state.gems.push(new Ruby({ shine: "red" }))],
  };
  const names = Object.keys(wrongs);
  const world = await worldWith(
    {},
    { ...Object.fromEntries(names.map((name) => [name, wrongs[name][0]])), round: t.uint8() },
  );
  const Ruby = Gem.extend({ shine: t.string() }, "Ruby");
  const players = [await world.join()];
  const { state } = world.room("field");
  for (const round of [1, 2]) {
    for (const name of names) wrongs[name][1](state);
    state.texts.push("right");
    state.round = round;
    players.push(await world.join());
    await world.step(2);
  }
  for (const { room } of players) {
    const { entities, mapVersion, ...fields } = room.state.toJSON();
    expect(fields).toEqual({
      texts: ["right", "right"],
      names: [],
      counts: {},
      items: [],
      finds: [],
      gems: [],
      round: 2,
    });
  }
  expect(world.logs.map(({ message }) => /field "(\w+)" of State/.exec(message)[1]).sort()).toEqual(
    names.sort(),
  );
});

test("an instance of a subclass that only adds methods is sent as its parent class", async () => {
  const Tool = schema({ n: t.uint8() }, "Tool");
  const Axe = Tool.extend({ edge: t.string() }, "Axe");
  class MagicAxe extends Axe {}
  const world = await worldWith({}, { tools: t.array(Tool) });
  world.room("field").state.tools.push(new MagicAxe({ n: 1, edge: "keen" }));
  expect((await world.join()).room.state.tools.toJSON()).toEqual([{ n: 1, edge: "keen" }]);
});

test("an onBeforePatch that throws is logged, and the patch leaves", async () => {
  class Game extends MapRoom {
    onBeforePatch() {
      throw new Error("oops");
    }
  }
  const world = await worldWith({}, {}, { room: Game });
  const player = await world.join();
  const npc = world.room("field").spawnNpc({ name: "npc" });
  await world.stepUntil(() => player.others.has(npc.id), 10);
  expect(world.logs[0]).toMatchObject({ in: "onBeforePatch", err: { message: "oops" } });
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
  expect(world.logs).toMatchObject([
    { level: "error", message: expect.stringMatching(/"next" of Link.*holds itself/) },
  ]);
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

  test("what was added for one player is nobody's once it has been through a pool", async () => {
    const world = await worldWith({}, { loot: t.array(Item).view() });
    const ada = await world.join();
    const { loot } = world.room("field").state;
    const pool = createPool(Item);
    loot.push(Object.assign(pool.acquire(), { n: 1 }));
    world.actorOf(ada).client.view.add(loot[0]);
    await world.step(2);
    expect(numbersOf(ada.room.state.loot)).toEqual([1]);
    pool.release(loot.pop());
    loot.push(Object.assign(pool.acquire(), { n: 2 }));
    await world.step(2);
    expect(numbersOf(ada.room.state.loot)).toEqual([]);
  });

  test("an instance is shown where it is, and neither in a slice nor in a place that it has left", async () => {
    const Hand = schema({ plan: t.string(), target: t.ref(Item).optional() }, "Hand");
    const world = await worldWith({}, { loot: t.array(Item).view(), hands: t.map(Hand).view() });
    const players = [await world.join(), await world.join()];
    const [ada, bob] = players.map((player) => world.actorOf(player).client.view);
    const { loot, hands } = world.room("field").state;
    loot.push(item(1), item(2));
    hands.set("eve", new Hand({ plan: "secret", target: loot[1] }));
    hands.get("eve").target = undefined;
    ada.add(loot.slice(0, 1)[0]);
    bob.add(loot[1]);
    await world.step(2);
    expect(players.map(({ room: { state } }) => [numbersOf(state.loot), state.hands])).toEqual([
      [[1], undefined],
      [[2], undefined],
    ]);
  });

  test("a tag for the state opens nothing that entities hold, nor what they later put down", async () => {
    const world = await worldWith(
      { bag: t.array(Item).view(OWNER) },
      { plan: t.string().view(PARTY), loot: t.array(Item).view() },
    );
    const ada = await world.join();
    const room = world.room("field");
    const { bag } = room.spawnNpc({ name: "npc", fields: { bag: [item(1)] } }).entity;
    room.state.plan = "north";
    world.actorOf(ada).client.view.add(room.state, PARTY);
    room.state.loot.push(bag.pop());
    await world.step(2);
    expect([ada.room.state.plan, numbersOf(ada.room.state.loot)]).toEqual(["north", []]);
  });

  test("wrong use is named", async () => {
    const world = await worldWith({});
    const actor = world.actorOf(await world.join());
    expect(() => actor.client.view.add(actor)).toThrow("such as actor.entity");
    expect(() => actor.client.view.add(actor.entity, "party")).toThrow("must be a bit");
    expect(() => actor.client.view.add(item(1))).toThrow("put it there first");
    expect(() => Object.assign(actor.client, { view: new StateView() })).toThrow("has a view already");
  });
});
