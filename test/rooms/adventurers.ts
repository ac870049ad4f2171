import { ArraySchema, MapSchema, schema, t } from "@colyseus/schema";
import { pick } from "../../shared/math/random.js";
import { defineMapState, Entity, OWNER } from "../../src/index.js";

export const Loot = schema(
  { label: t.string(), curse: t.string().optional().view(OWNER), runes: t.array("uint8") },
  "Loot",
);
export const Gem = Loot.extend({ carats: t.uint8() }, "Gem");
const Find = schema({ label: t.string() }, "Find");
const Stats = schema(
  { level: t.uint8().default(1), finds: t.array(Find), diary: t.array("string").view(OWNER) },
  "Stats",
);
const Adventurer = Entity.extend(
  {
    title: t.string().optional(),
    buffs: t.array("string"),
    marks: t.set("string"),
    skills: t.map("uint8"),
    stats: t.ref(Stats),
    worn: t.array(Loot),
    slots: t.map(Loot),
    held: t.ref(Loot).optional(),
    gold: t.uint32().optional().view(OWNER),
    quests: t.array("string").view(OWNER),
    bag: t.array(Loot).view(OWNER),
    vault: t.map(Loot).view(OWNER),
  },
  "Adventurer",
);
export const AdventureState = defineMapState(Adventurer).extend({ ground: t.map(Find) }, "AdventureState");

const OWNER_FIELDS = ["curse", "diary", "gold", "quests", "bag", "vault"];
const LEG_FIELDS = [
  "fromX",
  "fromY",
  "toX",
  "toY",
  "startTick",
  "endTick",
  "standingHeading",
  "packedTurn",
  "solidRadius",
];

export const plain = (state, without) =>
  JSON.parse(JSON.stringify(state, without && ((key, value) => (without.includes(key) ? undefined : value))));

export const asSeen = (entity, byOwner) =>
  plain(entity, byOwner ? LEG_FIELDS : [...LEG_FIELDS, ...OWNER_FIELDS]);

/** A game for `randomLife` that does all that can be done to those fields. Each text that it writes is unique. */
export function adventure({ zone, state }) {
  const watching = new Set();
  let count = 0;
  const text = () => `<${count++}>`;

  const actOnce = (entity, random, actor) => {
    const one = (...choices) => pick(choices, random);
    const below = (limit) => Math.floor(random() * limit);
    const other = pick([...zone.actors.values()], random);
    const loot = () => new (one(Loot, Gem))({ label: text(), curse: text() });
    const edit = (array, make) =>
      one(
        () => array.push(make()),
        () => array.push(make(), make()),
        () => array.unshift(make()),
        () => array.pop(),
        () => array.shift(),
        () => array.length > 0 && array.splice(below(array.length), 1),
        () => array.length > 0 && Object.assign(array, { [below(array.length)]: make() }),
        () => array.reverse(),
        () => array.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b))),
        () => random() < 0.3 && array.clear(),
      )();
    const editMap = (map, make) =>
      one(
        () => map.set(one("a", "b", "c"), make()),
        () => map.set(one("a", "b", "c"), make()),
        () => map.delete(one("a", "b", "c")),
        () => random() < 0.3 && map.clear(),
      )();
    const someLoot = () =>
      one(entity.held, ...entity.worn, ...entity.bag, ...entity.slots.values(), ...entity.vault.values());
    const handOver = (item) => {
      if (!item) return;
      if (entity.held === item) entity.held = undefined;
      one(other.entity.bag, other.entity.worn, entity.bag, entity.worn).push(item);
      item.label = text();
    };
    one(
      () => Object.assign(entity, { title: one(undefined, text()), gold: one(undefined, below(1e6)) }),
      () => edit(one(entity.buffs, entity.quests, entity.stats.diary), () => one("same", text())),
      () => edit(one(entity.worn, entity.bag), loot),
      () => edit(one(entity.worn, entity.bag), loot),
      () => editMap(one(entity.slots, entity.vault), loot),
      () => editMap(entity.skills, () => below(200)),
      () => entity.marks[one("add", "delete")](one("x", "y", "z")),
      () => Object.assign(entity, { held: one(undefined, loot()) }),
      () => Object.assign(entity, { stats: new Stats({ level: below(9) }) }),
      () => Object.assign(entity, { [one("buffs", "quests")]: new ArraySchema(text()) }),
      () => Object.assign(entity, { [one("slots", "vault")]: new MapSchema({ a: loot() }) }),
      () => Object.assign(someLoot() ?? {}, one({ label: text() }, { curse: one(undefined, text()) })),
      () => edit(someLoot()?.runes ?? new ArraySchema(), () => below(3)),
      () => handOver(one(entity.bag, entity.worn).pop()),
      () => Object.assign(entity, { held: one(undefined, ...entity.bag, ...entity.worn) }),
      () => {
        if (other.entity === entity || entity.bag.length === 0) return;
        other.entity.vault.set(text(), entity.bag[0]);
        if (entity.bag.shift() === entity.held) entity.held = undefined;
      },
      () => state.ground.set(one("a", "b"), entity.stats.finds.pop() ?? new Find({ label: text() })),
      () => {
        const find = state.ground.get("a");
        if (state.ground.delete("a")) entity.stats.finds.push(Object.assign(find, { label: text() }));
      },
      () => actor.setHidden(!actor.hidden),
      () => {
        if (!actor.isPlayer) return;
        const pair = `${actor.id} ${other.id}`;
        if (watching.delete(pair)) actor.unwatch(other);
        else if (watching.add(pair)) actor.watch(other);
      },
    )();
  };
  return {
    act(entity, _state, random, actor) {
      for (let times = 0; times < 6; times++) actOnce(entity, random, actor);
    },
    watches: (viewer, other) => watching.has(`${viewer.id} ${other.id}`),
  };
}
