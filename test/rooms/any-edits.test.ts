import { isDeepStrictEqual } from "node:util";
import { ArraySchema, MapSchema, Metadata, Schema, SetSchema, schema, t, type, view } from "@colyseus/schema";
import { expect, test } from "vitest";
import { pick } from "../../shared/math/random.js";
import { defineMapState, Entity, OWNER } from "../../src/index.js";
import { runs } from "../support/runs.js";
import { failOnDecoderComplaints, randomLife, stage } from "./stage.js";

failOnDecoderComplaints();

const [PARTY, GUILD, PLAIN] = [1, 2, -1];

class Row extends Schema {}
for (const [name, fieldType, tag] of [
  ["text", "string"],
  ["score", "uint8"],
  ["numbers", ["uint8"]],
  ["rows", [Row]],
  ["next", Row],
  ["forParty", "string", PARTY],
  ["forEither", ["string"], PARTY | GUILD],
  ["forOwner", Row, OWNER],
  ["plain", "string", PLAIN],
]) {
  type(fieldType)(Row.prototype, name);
  if (tag) view(tag)(Row.prototype, name);
}
const fields = () => ({
  text: t.string().optional(),
  gusts: t.uint8().optional().unreliable(),
  numbers: t.array("uint8"),
  texts: t.set("string"),
  counts: t.map("uint8"),
  row: t.ref(Row).optional(),
  rows: t.array(Row),
  byName: t.map(Row),
  bunch: t.set(Row),
  heap: t.collection(Row),
  partyText: t.string().optional().view(PARTY),
  partyRows: t.array(Row).view(PARTY),
  guildByName: t.map(Row).view(GUILD),
  guildNumbers: t.array("uint8").view(GUILD),
});
const Hero = Entity.extend(
  { ...fields(), bag: t.array(Row).view(OWNER), purse: t.map("uint8").view() },
  "Hero",
);
const State = defineMapState(Hero).extend(
  {
    ...fields(),
    hall: t.ref(schema(fields(), "Hall")),
    loot: t.array(Row).view(),
    letters: t.map(Row).view(),
  },
  "State",
);

const fieldsOf = (instance) => {
  const metadata = instance.constructor[Symbol.metadata];
  return Object.keys(Metadata.getFields(instance.constructor))
    .map((name) => metadata[metadata[name]])
    .filter(
      ({ name }) =>
        name !== "entities" && !(instance instanceof Entity && name in Metadata.getFields(Entity)),
    );
};
const childrenOf = (value) =>
  (value instanceof Schema ? fieldsOf(value).map(({ name }) => value[name]) : [...value.values()]).filter(
    (child) => typeof child === "object",
  );
const allIn = (value) => [value, ...childrenOf(value).flatMap(allIn)];

/** Everything that a game can do to its state, and to its players' views. Each text that it writes is unique. */
function anyGame({ zone, state }) {
  const views = new WeakMap();
  const givenTo = (actor) =>
    views.get(actor) ??
    views
      .set(actor, { tags: new Map(), added: new Set(), subscribed: new Set(), lists: new Set() })
      .get(actor);
  let count = 0;

  function act(entity, _state, random, actor) {
    const one = (...choices) => pick(choices, random);
    const below = (limit) => Math.floor(random() * limit);
    const everything = [
      ...allIn(entity),
      ...allIn(state),
      ...allIn(pick([...zone.actors.values()], random).entity),
    ];
    const target = pick(everything, random);
    const make = (type) => {
      if (type === "string") return one("same", `<${count++}>`);
      if (type === "uint8") return below(4);
      if (type.array) return new ArraySchema(make(type.array));
      if (type.map) return new MapSchema({ a: make(type.map) });
      if (type.set) return new SetSchema([make(type.set)]);
      if (type !== Row) return undefined;
      // One that is elsewhere already is shared, or moved if it is then taken from there.
      const known = pick(everything, random);
      if (known instanceof Row && random() < 0.4 && allIn(known).length < 8 && !allIn(known).includes(target))
        return known;
      return Object.assign(new Row(), { text: make("string"), score: below(9), plain: make("string") });
    };
    if (target instanceof Schema) {
      const { name, type } = pick(fieldsOf(target), random);
      if (!["hall", "loot", "letters"].includes(name)) target[name] = one(undefined, make(type), make(type));
    } else {
      const parent = everything.find((each) => each instanceof Schema && childrenOf(each).includes(target));
      const type = Object.values(fieldsOf(parent).find(({ name }) => parent[name] === target).type)[0];
      for (let edits = 1 + below(4); edits > 0; edits--) editCollection(target, () => make(type), one, below);
    }
    if (random() < 0.05) actor.setHidden(!actor.hidden);
    if (actor.isPlayer && random() < 0.5) changeView(actor, one);
  }

  function changeView(actor, one) {
    const { view } = actor.replica;
    const { tags, added, subscribed, lists } = givenTo(actor);
    const tagged = one(state.hall, actor.entity, one(...zone.actors.values()).entity);
    const tag = one(PARTY, GUILD, OWNER);
    const list = one(state.loot, state.letters);
    const row = one(...list.values());
    one(
      () => {
        view.add(tagged, tag);
        tags.set(tagged, (tags.get(tagged) ?? 0) | tag);
        if (tagged === state.hall) for (const each of allIn(tagged)) added.add(each);
      },
      () => {
        view.remove(tagged, tag);
        tags.set(tagged, (tags.get(tagged) ?? 0) & ~tag);
      },
      () => {
        if (!row) return;
        view.add(list);
        lists.add(list);
        for (const each of allIn(list)) added.add(each);
        view.remove(row);
        for (const each of allIn(row)) added.delete(each);
      },
      () => {
        if (subscribed.delete(list)) {
          view.unsubscribe(list);
          for (const each of allIn(list)) added.delete(each);
        } else {
          view.subscribe(list);
          subscribed.add(list);
          lists.add(list);
          for (const each of allIn(list)) added.add(each);
        }
      },
    )();
  }

  /** What the viewer may see of a value, worked out from the game's own record of its views. */
  function mayHave(viewer, value, { tags = 0, onEntity = false, isListed = false } = {}) {
    if (typeof value !== "object") return value;
    const given = givenTo(viewer);
    const here = {
      tags: tags | (given.tags.get(value) ?? 0) | (value === viewer.entity ? OWNER : 0),
      onEntity: onEntity || value instanceof Entity,
    };
    if (!(value instanceof Schema)) {
      const isList = value === state.loot || value === state.letters;
      const isSubscribed = given.subscribed.has(value);
      return normalized(
        value,
        (item) => mayHave(viewer, item, { ...here, isListed: isSubscribed }),
        (item) => !isList || isSubscribed || (given.lists.has(value) && given.added.has(item)),
      );
    }
    const mayRead = ({ name, tag }) => {
      if (tag === undefined || name === "loot" || name === "letters") return true;
      if (tag !== PLAIN) return (here.tags & tag) !== 0;
      return here.onEntity ? (here.tags & OWNER) !== 0 : isListed || given.added.has(value);
    };
    return objectOf(fieldsOf(value).filter(mayRead), (name) => mayHave(viewer, value[name], here));
  }
  return { act, mayHave };
}

function editCollection(collection, make, one, below) {
  const at = () => below(collection.length);
  const swap = (array) => {
    const [i, j] = [at(), at()];
    if (array.length > 0) [array[i], array[j]] = [array[j], array[i]];
  };
  const edits =
    collection instanceof MapSchema
      ? [() => collection.set(one("a", "b", "c"), make()), () => collection.delete(one("a", "b", "c"))]
      : collection instanceof ArraySchema
        ? [
            () => collection.push(make()),
            () => collection.push(make(), make()),
            () => collection.unshift(make()),
            () => collection.pop(),
            () => collection.shift(),
            () => collection.length > 0 && collection.splice(at(), 1),
            () => collection.length > 0 && collection.splice(at(), 1, make()),
            () => collection.length > 0 && Object.assign(collection, { [at()]: make() }),
            () => collection.reverse(),
            () => collection.sort((a, b) => String(a.score ?? a).localeCompare(String(b.score ?? b))),
            () => swap(collection),
            () => collection.move(swap),
          ]
        : [
            () => collection.add(make()),
            () => collection.size > 0 && collection.delete(one(...collection.values())),
          ];
  if (below(25) === 0) collection.clear();
  else one(...edits)();
}

const objectOf = (fields, read) =>
  Object.fromEntries(fields.map(({ name }) => [name, read(name)]).filter(([, value]) => value !== undefined));

function normalized(collection, convert, shows = () => true) {
  const entries = [...collection.entries()].filter(([, item]) => shows(item));
  if (collection instanceof MapSchema) return new Map(entries.map(([key, item]) => [key, convert(item)]));
  const items = entries.map(([, item]) => convert(item));
  return collection instanceof ArraySchema ? items : new Set(items);
}

function decoded(value, isEntity) {
  if (typeof value !== "object") return value;
  if (!(value instanceof Schema)) return normalized(value, (item) => decoded(item));
  const own = fieldsOf(value).filter(({ name }) => !(isEntity && name in Metadata.getFields(Entity)));
  return objectOf(own, (name) => decoded(value[name]));
}

test("whatever is done to the state and the views, each client on the stock decoder has just what it may see", () => {
  const counts = { views: 0, withOthersSecrets: 0, withLoot: 0, hidden: 0 };
  for (let seed = 1; seed <= runs(40, 1 / 10); seed++) {
    const scene = stage({ aoiBlockCells: 64, state: new State() });
    const { zone, state, viewOf } = scene;
    const { act, mayHave } = anyGame(scene);
    const life = randomLife(scene, seed, (...args) => [1, 2, 3, 4].map(() => act(...args)), 14, 7);
    for (let tick = 0; tick < 80; tick++) {
      life.next();
      for (const viewer of [...zone.actors.values()].filter(({ owner }) => owner)) {
        const seen = [...zone.actors.values()].filter((other) => other === viewer || !other.hidden);
        const expected = {
          ...mayHave(viewer, state),
          entities: new Map(seen.map(({ id, entity }) => [id, mayHave(viewer, entity)])),
        };
        const client = viewOf(viewer.id);
        const got = {
          loot: [],
          letters: new Map(),
          ...decoded(client),
          entities: normalized(client.entities, (entity) => decoded(entity, true)),
        };
        if (!isDeepStrictEqual(got, expected)) expect(got, `seed ${seed}, tick ${tick}`).toEqual(expected);
        counts.views++;
        counts.hidden += zone.actors.size - seen.length;
        counts.withLoot += Math.sign(got.loot.length + got.letters.size);
        for (const [id, { partyRows }] of got.entities)
          if (id !== viewer.id && partyRows) counts.withOthersSecrets++;
      }
    }
  }
  for (const count of Object.values(counts)) expect(count).toBeGreaterThan(20);
});
