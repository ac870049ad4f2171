import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { $changes, encode, schema, t } from "@colyseus/schema";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { runTick, sendTick } from "../../rooms/engine/tick.js";
import { ByteWriter } from "../../rooms/replication/byte-writer.js";
import { distance, Grid, legPosition } from "../../shared/index.js";
import { pick } from "../../shared/math/random.js";
import { defineMapState, Entity, MapRoom } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { runs } from "../support/runs.js";
import { openWorld } from "../support/world.js";
import { AdventureState, adventure, asSeen, Gem, Loot, plain } from "./adventurers.js";
import { failOnDecoderComplaints, randomLife, stage } from "./stage.js";

const Hero = Entity.extend(
  { hp: t.uint8().default(100), title: t.string().optional(), angle: t.quantized({ min: 0, max: 7 }) },
  "Hero",
);
const Note = schema({ text: t.string() }, "Note");
const HeroState = defineMapState(Hero).extend({ weather: t.string(), notes: t.array(Note) }, "HeroState");

failOnDecoderComplaints();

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

/** For the inner loops, where `expect` would take most of the time. */
function expectEqual(actual, expected) {
  if (!isDeepStrictEqual(actual, expected)) expect(actual).toEqual(expected);
}

/** What the client must have: judged from positions alone, apart from the margin. */
function expectTrueView({ zone, state, viewOf }, viewer, blockUnits) {
  const { entities, ...shared } = viewOf(viewer.id).toJSON();
  const { entities: _all, ...serverShared } = state.toJSON();
  expectEqual(shared, serverShared);
  expectEqual(
    Object.keys(entities).filter((id) => !zone.actors.has(id)),
    [],
  );
  const margin = Math.min(12, blockUnits / 4);
  const blocksOf = (units) => [-margin, margin].map((shift) => Math.floor((units + shift) / blockUnits));
  for (const other of zone.actors.values()) {
    const gaps = ["x", "y"].map((axis) =>
      blocksOf(viewer.position[axis]).flatMap((own) =>
        blocksOf(other.position[axis]).map((theirs) => Math.abs(own - theirs)),
      ),
    );
    const seen = entities[other.id];
    if (other === viewer || gaps.flat().every((gap) => gap <= 1)) assert.notEqual(seen, undefined);
    if (gaps.some((axis) => axis.every((gap) => gap > 1))) assert.equal(seen, undefined);
    if (!seen) continue;
    const { fromX, fromY, toX, toY, startTick, endTick, ...fields } = other.entity.toJSON();
    expectEqual(seen, { ...seen, ...fields });
    assert.equal(seen.title, fields.title);
    assert(distance(legPosition(seen, zone.simulation.tick), other.position) < 1 / 16, "seen out of place");
  }
}

const connected = ({ zone }) => [...zone.actors.values()].filter(({ owner }) => owner);

test("every client has the server's state, through everything that can happen", () => {
  let compared = 0;
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(1, 4, 8), (seed, aoiBlockCells) => {
      const scene = stage({ aoiBlockCells, state: new HeroState() });
      const life = randomLife(scene, seed, changeHero);
      for (let tick = 0; tick < 100; tick++) {
        life.next();
        for (const viewer of connected(scene)) {
          expectTrueView(scene, viewer, aoiBlockCells * 8);
          compared++;
        }
      }
    }),
    { numRuns: runs(12, 1 / 6) },
  );
  expect(compared).toBeGreaterThan(runs(10_000, 1 / 6));
});

test("each client has what it may see of collections, nested schemas, OWNER fields and hidden and watched actors", () => {
  const counts = { compared: 0, hiddenAndWatched: 0 };
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(4, 8, 16), (seed, aoiBlockCells) => {
      const scene = stage({ aoiBlockCells, state: new AdventureState() });
      const game = adventure(scene);
      const life = randomLife(scene, seed, game.act, 12);
      const { zone, state, viewOf } = scene;
      for (let tick = 0; tick < 60; tick++) {
        life.next();
        const forOthers = new Map([...zone.actors].map(([id, { entity }]) => [id, asSeen(entity, false)]));
        for (const viewer of connected(scene)) {
          const got = plain(viewOf(viewer.id));
          const expected = {};
          for (const other of zone.actors.values()) {
            const watched = game.watches(viewer, other);
            const inView = ["x", "y"].every(
              (axis) => Math.abs(viewer.position[axis] - other.position[axis]) < aoiBlockCells * 4,
            );
            if (other === viewer || watched || (!other.hidden && (inView || got.entities[other.id])))
              expected[other.id] = other === viewer ? asSeen(other.entity, true) : forOthers.get(other.id);
            if (watched && other.hidden) counts.hiddenAndWatched++;
          }
          const withoutLegs = Object.entries(got.entities).map(([id, entity]) => [id, asSeen(entity, true)]);
          expectEqual(Object.fromEntries(withoutLegs), expected);
          expectEqual(got.ground, plain(state.ground));
          counts.compared++;
        }
      }
    }),
    { numRuns: 3, seed: 14, endOnFailure: true },
  );
  expect(counts.compared).toBeGreaterThan(1000);
  expect(counts.hiddenAndWatched).toBeGreaterThan(0);
});

test("so has the client library, through a reconnection and travel", async () => {
  class Game extends MapRoom {
    state = new AdventureState();
    onEnter(player) {
      const { entity } = player;
      entity.gold = entity.name.length;
      entity.quests.push(`${entity.name} in ${this.map.name}`);
      entity.bag.push(new Loot({ label: "lamp", curse: "dim" }));
      entity.worn.push(new Gem({ label: "opal", curse: "heavy", carats: 3 }));
      player.setHidden(entity.name === "Spy");
      for (const other of this.actors.values()) if (other.entity.name === "Seer") other.watch(player);
    }
  }
  const play = async () => {
    const world = await openWorld({
      maps: [openMap("town", 20, 20), openMap("cave", 20, 20)],
      room: Game,
    });
    const players = [];
    for (const name of ["Seer", "Ada", "Spy"]) players.push(await world.join({ name, map: "town" }));
    const views = [];
    const look = async () => {
      await world.step(80);
      const byName = (a, b) => a.name.localeCompare(b.name);
      const seenBy = (player) =>
        [player, ...player.others.values()].map(({ entity }) => asSeen(entity, true));
      views.push(players.map((player) => seenBy(player).sort(byName)));
    };
    await look();
    world.cut(players[1], 500);
    await world.step(2);
    for (const { entity } of world.room("town").actors.values()) {
      entity.quests.shift();
      entity.worn.unshift(entity.bag.pop());
      entity.gold = undefined;
    }
    await look();
    for (const player of players) {
      void world.room("town").travel(world.actorOf(player), { map: "cave" });
      await look();
    }
    expect(world.logs.filter(({ level }) => level !== "info")).toEqual([]);
    await world.close();
    return views;
  };
  const views = await play();
  const [seer, ada] = views.at(-1);
  expect(seer.map(({ name }) => name)).toEqual(["Ada", "Seer", "Spy"]);
  expect(ada.map(({ name, gold, quests, worn }) => [name, gold, quests, worn[0].curse])).toEqual([
    ["Ada", 3, ["Ada in cave"], "heavy"],
    ["Seer", undefined, undefined, undefined],
  ]);
  expect(views[1][1][0]).toMatchObject({ quests: [], bag: [], worn: [{ curse: "dim" }, { carats: 3 }] });
  expect(views[1][1][0].gold).toBeUndefined();
});

describe("a room", () => {
  test("someone who joins a crowd of 2,000 decodes all of it, and a large shared state too", () => {
    const { zone, state, add, connect, viewOf } = stage({ aoiBlockCells: 16, state: new HeroState() });
    state.weather = "w".repeat(700_000);
    for (let index = 0; index < 2000; index++) add(`npc${index}`, { x: 1 + index / 20, y: 9 }, false);
    sendTick({ zone });
    connect(add("late", { x: 4, y: 4 }));
    sendTick({ zone });
    expect(viewOf("late").entities.size).toBe(2001);
    expect(viewOf("late").entities.get("npc1999").toJSON()).toMatchObject({
      name: "name of npc1999",
      hp: 100,
      toY: 9,
    });
    expect(viewOf("late").weather).toBe(state.weather);
  });

  test.each([2, 3])(
    "with a patch every %d ticks, a client is written to that often and misses nothing",
    (interval) => {
      const { served, time, zone, add, connect, viewOf } = stage({ state: new HeroState() });
      time.patchIntervalTicks = interval;
      const [watcher, npc] = [add("watcher", { x: 4, y: 4 }), add("npc", { x: 4, y: 4 }, false)];
      connect(watcher);
      const write = vi.spyOn(watcher.owner.wire, "write");
      for (let tick = 0; tick <= 60; tick++) {
        npc.entity.hp = tick;
        runTick({ zone });
        sendTick(served);
      }
      expect(write).toHaveBeenCalledTimes(60 / interval + 1);
      expect(viewOf("watcher").entities.get("npc").hp).toBe(60);
    },
  );
});

test("a leg is within 1/16 unit at the far corner of the largest map, after years of ticks", () => {
  const map = { ...openMap("far", 1, 1), grid: new Grid(8, 8, undefined, { x: 32_760, y: -32_768 }) };
  const { served, zone, add, connect, viewOf } = stage({ state: new HeroState(), map });
  zone.simulation.tick = 2 ** 31 + 5;
  const walker = add("walker", { x: 262_100.123, y: -262_120.456 });
  connect(walker);
  const payload = new Uint8Array(20);
  new DataView(payload.buffer).setFloat64(0, 262_115.789);
  new DataView(payload.buffer).setFloat64(8, -262_111.111);
  walker.owner.receive(0x0201, payload, false);
  for (let tick = 0; tick < 6; tick++) {
    runTick(served);
    sendTick({ zone });
    expect(
      distance(legPosition(viewOf("walker").entities.get("walker"), zone.simulation.tick), walker.position),
    ).toBeLessThan(1 / 16);
  }
  expect(walker.position.x).toBe(262_115.789);
});

test("a change is encoded once however many see it, and costs nothing for those who do not", () => {
  const { zone, add, connect, viewOf } = stage({ state: new HeroState() });
  const npc = add("npc", { x: 4, y: 4 }, false);
  const groups = [4, 140].map((x) =>
    Array.from({ length: 50 }, (_, index) => add(`${x}-${index}`, { x, y: 4 })),
  );
  groups.flat().forEach(connect);
  sendTick({ zone });
  const [near, far] = groups.map((group) => group.map(({ owner }) => vi.spyOn(owner.wire, "write")));
  const encodings = vi.spyOn(npc.entity[$changes], "forEachWithCtx");

  npc.entity.hp = 7;
  sendTick({ zone });
  expect(encodings).toHaveBeenCalledTimes(1);
  const frames = near.flatMap((write) => write.mock.calls.flat());
  expect([frames.length, new Set(frames).size]).toEqual([50, 1]);
  expect(far.flatMap((write) => write.mock.calls)).toEqual([]);
  expect(viewOf("4-49").entities.get("npc").hp).toBe(7);
});

test("numbers are written as the schema library writes them", () => {
  const edges = [0, 7, 8, 16, 31, 32].flatMap((bits) => [2 ** bits - 1, 2 ** bits]);
  for (const value of [...edges, -1, 0.5, 1e6 + 0.1, Number.NaN]) {
    const [writer, stock] = [new ByteWriter(), []];
    writer.number(value);
    encode.number(stock, value, { offset: 0 });
    expect([...writer.written()], `${value}`).toEqual(stock);
  }
});
