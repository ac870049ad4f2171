import { Protocol } from "@colyseus/core";
import { $changes, Reflection, StateView, schema, t } from "@colyseus/schema";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { socketlessZone } from "../../loadtest/bench/offline/socketless-zone.js";
import { payloadsOf } from "../../rooms/colyseus/frames.js";
import { tunedObstacle } from "../../rooms/replication/shape.js";
import { distance, Grid, legPosition } from "../../shared/index.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { defineMapState, Entity } from "../../src/index.js";
import { openMap } from "../support/maps.js";

const Hero = Entity.extend(
  { hp: t.uint8().default(100), title: t.string().optional(), angle: t.quantized({ min: 0, max: 7 }) },
  "Hero",
);
const Note = schema({ text: t.string() }, "Note");
const HeroState = defineMapState(Hero).extend({ weather: t.string(), notes: t.array(Note) }, "HeroState");
const Item = schema({ count: t.uint8() }, "Item");
const Packer = Entity.extend({ bag: t.array(Item) }, "Packer");

// The decoder reports a patch that it cannot follow only on the console.
beforeEach(() => {
  for (const method of ["error", "warn"]) vi.spyOn(console, method).mockImplementation(() => {});
});
afterEach(() => {
  const complaints = [...console.error.mock.calls, ...console.warn.mock.calls].map(([first]) =>
    String(first),
  );
  vi.restoreAllMocks();
  expect(complaints.filter((line) => !line.includes("buffer overflow"))).toEqual([]);
});

/** A zone whose clients decode with the schema library's own decoder, as the SDK does. */
function stage({
  tuned,
  state,
  aoiBlockCells = 4,
  map = { ...openMap("field", 1, 1), grid: new Grid(40, 40, undefined, { x: -20, y: -20 }) },
}) {
  const time = { patchIntervalTicks: 1 };
  const served = socketlessZone({ map, state, aoiBlockCells, tuned, time });
  const { zone } = served;
  const decoders = new Map();
  const connect = (actor) => {
    const known = decoders.get(actor.id);
    const decoder = known ?? Reflection.decode(zone.replicator.handshake());
    decoders.set(actor.id, decoder);
    const write = (frames) => {
      for (const message of payloadsOf(frames))
        if (message[0] === Protocol.ROOM_STATE_PATCH) decoder.decode(message, { offset: 1 });
    };
    const session = served.openSession(actor, { write, backlogBytes: 0, carriesPings: false });
    decoder[known ? "decodeResync" : "decode"](session.firstState(), { offset: 1 });
  };
  const add = (key, at, isPlayer = true) =>
    zone.add({ key, name: `name of ${key}`, isPlayer, at, speed: 90, allowance: 0 });
  return { served, time, zone, state, add, connect, viewOf: (id) => decoders.get(id).state };
}

/** The same seed makes the same things happen on any stage. */
function* randomLife({ served, zone, state, add, connect }, seed, changeFields) {
  const random = seededRandom(seed);
  const anywhere = () => ({ x: random() * 310 - 155, y: random() * 310 - 155 });
  const remove = (actor) => {
    served.closeSession(actor);
    zone.remove(actor);
  };
  for (let count = 0; ; ) {
    for (let actions = Math.floor(random() * 6); actions > 0; actions--) {
      const someone = pick([...zone.actors.values()], random);
      const roll = random();
      if (!someone || (roll < 0.25 && zone.actors.size < 25)) {
        const actor = add(`key${count++}`, anywhere(), random() < 0.8);
        if (actor.isPlayer && random() < 0.7) connect(actor);
      } else if (roll < 0.33) remove(someone);
      else if (roll < 0.55) someone.walkTo(anywhere());
      else if (roll < 0.65) someone.teleport(anywhere());
      else if (roll < 0.68) someone.stop();
      else if (roll < 0.72) served.closeSession(someone);
      else if (roll < 0.82) someone.isPlayer && !someone.owner && connect(someone);
      else changeFields(someone.entity, state, random);
    }
    zone.step();
    zone.publish();
    yield;
  }
}

function changeHero(entity, state, random) {
  const change = pick(
    [
      () => Object.assign(entity, { hp: Math.floor(random() * 200) }),
      () => Object.assign(entity, { angle: random() * 7 }),
      () => Object.assign(entity, { title: pick([undefined, "é😀", "x".repeat(20_000)], random) }),
      () => Object.assign(state, { weather: pick(["rain", "sun"], random) }),
      () => state.notes.push(new Note({ text: String(random()) })),
      () => state.notes.pop(),
    ],
    random,
  );
  change();
}

/** What the client must have: judged from positions alone, apart from the margin. */
function expectTrueView({ zone, state, viewOf }, viewer, blockUnits) {
  const { entities, ...shared } = viewOf(viewer.id).toJSON();
  const { entities: _all, ...serverShared } = state.toJSON();
  expect(shared).toEqual(serverShared);
  expect(Object.keys(entities).filter((id) => !zone.actors.has(id))).toEqual([]);
  const margin = Math.min(12, blockUnits / 4);
  const blocksOf = (units) => [-margin, margin].map((shift) => Math.floor((units + shift) / blockUnits));
  for (const other of zone.actors.values()) {
    const gaps = ["x", "y"].map((axis) =>
      blocksOf(viewer.position[axis]).flatMap((own) =>
        blocksOf(other.position[axis]).map((theirs) => Math.abs(own - theirs)),
      ),
    );
    const seen = entities[other.id];
    if (other === viewer || gaps.flat().every((gap) => gap <= 1)) expect(seen).toBeDefined();
    if (gaps.some((axis) => axis.every((gap) => gap > 1))) expect(seen).toBeUndefined();
    if (!seen) continue;
    const { fromX, fromY, toX, toY, startTick, endTick, ...fields } = other.entity.toJSON();
    expect(seen).toMatchObject(fields);
    expect(seen.title).toBe(fields.title);
    expect(distance(legPosition(seen, zone.simulation.tick), other.position)).toBeLessThan(1 / 16);
  }
}

const connected = ({ zone }) => [...zone.actors.values()].filter(({ owner }) => owner);

test("the tuned and the stock encoding give every client the server's state, through everything that can happen", () => {
  let compared = 0;
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(1, 4, 8), (seed, aoiBlockCells) => {
      const stages = [true, false].map((tuned) => stage({ tuned, aoiBlockCells, state: new HeroState() }));
      const lives = stages.map((each) => randomLife(each, seed, changeHero));
      for (let tick = 0; tick < 100; tick++) {
        for (const life of lives) life.next();
        for (const viewer of connected(stages[0])) {
          expect(stages[0].viewOf(viewer.id).toJSON()).toEqual(stages[1].viewOf(viewer.id).toJSON());
          expectTrueView(stages[0], viewer, aoiBlockCells * 8);
          compared++;
        }
      }
    }),
    { numRuns: 12 },
  );
  expect(compared).toBeGreaterThan(10_000);
});

test("collections on entities reach clients through the stock encoding", () => {
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const scene = stage({ tuned: false, aoiBlockCells: 8, state: new (defineMapState(Packer))() });
      const life = randomLife(scene, seed, ({ bag }, _state, random) =>
        random() < 0.7 ? bag.push(new Item({ count: bag.length })) : bag.pop(),
      );
      for (let tick = 0; tick < 80; tick++) {
        life.next();
        for (const viewer of connected(scene)) expectTrueView(scene, viewer, 64);
      }
    }),
    { numRuns: 6 },
  );
});

test.each([
  [Entity, {}, undefined],
  [Hero, { notes: t.array(Note) }, undefined],
  [Packer, {}, 'the entity field "bag" is a collection or a nested schema'],
  [Entity.extend({ gold: t.uint32().view(1) }), {}, 'the entity field "gold" has a view tag'],
  [
    Entity.extend({ born: t.uint32().fullStateOnly() }),
    {},
    "an entity field is marked unreliable or fullStateOnly",
  ],
  [Entity, { loot: t.map(Item).view() }, 'the state field "loot" has a view tag'],
])("shape %#: the tuned encoding knows whether it can handle it", (entityClass, fields, obstacle) => {
  expect(tunedObstacle(new (defineMapState(entityClass).extend(fields))())).toBe(obstacle);
});

describe.each([true, false])("tuned: %s", (tuned) => {
  test("someone who joins a crowd of 2,000 decodes all of it, and a large shared state too", () => {
    const { zone, state, add, connect, viewOf } = stage({ tuned, aoiBlockCells: 16, state: new HeroState() });
    state.weather = "w".repeat(700_000);
    for (let index = 0; index < 2000; index++) add(`npc${index}`, { x: 1 + index / 20, y: 9 }, false);
    zone.publish();
    connect(add("late", { x: 4, y: 4 }));
    zone.publish();
    expect(viewOf("late").entities.size).toBe(2001);
    expect(viewOf("late").entities.get("npc1999").toJSON()).toMatchObject({
      name: "name of npc1999",
      hp: 100,
      toY: 9,
    });
    expect(viewOf("late").weather).toBe(state.weather);
  });

  test("nothing is kept of those who have left", () => {
    const { zone, add, connect } = stage({ tuned, state: new HeroState() });
    const { root } = zone.replicator.encoder;
    const sizes = () => [
      Object.keys(root.refCount).length,
      root.activeViews.size,
      zone.simulation.bodies.length,
    ];
    const visit = (key) => {
      const actor = add(key, { x: 4, y: 4 });
      connect(actor);
      expect(actor.replica.view instanceof StateView).toBe(!tuned);
      zone.publish();
      zone.remove(actor);
      zone.publish();
    };
    visit("first");
    const after = sizes();
    for (let index = 0; index < 50; index++) visit(`later${index}`);
    expect(sizes()).toEqual(after);
    expect(root.activeViews.size).toBe(0);
  });

  test.each([2, 3])(
    "with a patch every %d ticks, a client is written to that often and misses nothing",
    (interval) => {
      const { served, time, zone, add, connect, viewOf } = stage({ tuned, state: new HeroState() });
      time.patchIntervalTicks = interval;
      const [watcher, npc] = [add("watcher", { x: 4, y: 4 }), add("npc", { x: 4, y: 4 }, false)];
      connect(watcher);
      const write = vi.spyOn(watcher.owner.wire, "write");
      for (let tick = 0; tick <= 60; tick++) {
        npc.entity.hp = tick;
        zone.step();
        if (!served.skipPatch()) served.publish();
      }
      expect(write).toHaveBeenCalledTimes(60 / interval + 1);
      expect(viewOf("watcher").entities.get("npc").hp).toBe(60);
    },
  );
});

test("a leg is within 1/16 unit at the far corner of the largest map, after years of ticks", () => {
  const map = { ...openMap("far", 1, 1), grid: new Grid(8, 8, undefined, { x: 32_760, y: -32_768 }) };
  const { served, zone, add, connect, viewOf } = stage({ tuned: true, state: new HeroState(), map });
  zone.simulation.tick = 2 ** 31 + 5;
  const walker = add("walker", { x: 262_100.123, y: -262_120.456 });
  connect(walker);
  const payload = new Uint8Array(20);
  new DataView(payload.buffer).setFloat64(0, 262_115.789);
  new DataView(payload.buffer).setFloat64(8, -262_111.111);
  walker.owner.receive(0x0201, payload, false);
  for (let tick = 0; tick < 6; tick++) {
    served.step();
    zone.publish();
    expect(
      distance(legPosition(viewOf("walker").entities.get("walker"), zone.simulation.tick), walker.position),
    ).toBeLessThan(1 / 16);
  }
  expect(walker.position.x).toBe(262_115.789);
});

test("a change is encoded once however many see it, and costs nothing for those who do not", () => {
  const { zone, add, connect, viewOf } = stage({ tuned: true, state: new HeroState() });
  const npc = add("npc", { x: 4, y: 4 }, false);
  const groups = [4, 140].map((x) =>
    Array.from({ length: 50 }, (_, index) => add(`${x}-${index}`, { x, y: 4 })),
  );
  groups.flat().forEach(connect);
  zone.publish();
  const [near, far] = groups.map((group) => group.map(({ owner }) => vi.spyOn(owner.wire, "write")));
  const encodings = vi.spyOn(npc.entity[$changes], "forEachWithCtx");

  npc.entity.hp = 7;
  zone.publish();
  expect(encodings).toHaveBeenCalledTimes(1);
  const frames = near.flatMap((write) => write.mock.calls.flat());
  expect([frames.length, new Set(frames).size]).toEqual([50, 1]);
  expect(far.flatMap((write) => write.mock.calls)).toEqual([]);
  expect(viewOf("4-49").entities.get("npc").hp).toBe(7);
});
