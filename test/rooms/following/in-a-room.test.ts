import { t } from "@colyseus/schema";
import { describe, expect, test } from "vitest";
import { cellCenter, distance } from "../../../shared/math/geometry.js";
import { defineMapState, Entity, MapRoom } from "../../../src/index.js";
import { replayFile } from "../../../src/recording/replay.js";
import { recording } from "../../recording/support.js";
import { mapOf, openMap } from "../../support/maps.js";
import { openWorld } from "../../support/world.js";
import { apart, arena, walled } from "./support.js";

const State = defineMapState(Entity.extend({ health: t.uint8().default(100) }, "Creature"));

class Game extends MapRoom {
  state = new State();
  heard = [];
  onReach(actor, target) {
    this.heard.push(["reach", actor.id, target.id]);
  }
  onGiveUp(actor, target, why) {
    this.heard.push([why, actor.id, target.id]);
  }
  onArrive(actor) {
    if (actor.isPlayer) this.heard.push(["arrive", actor.id]);
  }
}

async function scene(network = undefined, portals = []) {
  const world = await openWorld({
    maps: [openMap("field", 90, 40, { portals }), openMap("cellar", 5, 5)],
    room: Game,
  });
  const ada = await world.join({ name: "Ada", map: "field", network });
  await world.step(40);
  const room = world.room("field");
  return {
    world,
    ada,
    room,
    actor: world.actorOf(ada),
    guide: room.spawnNpc({ name: "Guide", at: cellCenter(8, 2) }),
  };
}

describe("a player who follows", () => {
  test.each([0, 150, 300])("is drawn smoothly at a round trip of %i ms", async (roundTripMs) => {
    const { world, ada, room, actor, guide } = await scene({ roundTripMs, jitterMs: roundTripMs / 6 });
    const corrections = [];
    ada.on("correction", (correction) => corrections.push(correction.distance));
    actor.follow(guide, { range: 16 });
    const steps = [];
    for (const cell of [cellCenter(40, 2), cellCenter(40, 30), cellCenter(80, 20)]) {
      guide.walkTo(cell);
      while (guide.moving) {
        const before = ada.position;
        await world.step();
        steps.push(distance(before, ada.position));
      }
    }
    // The clock's own adjustments are that small.
    expect(corrections.filter((units) => units > 0.25)).toEqual([]);
    expect(Math.max(...steps)).toBeLessThan(1.6 * 1.15);
    expect(steps.slice(20).filter((units) => units < 0.5).length).toBeLessThan(steps.length / 20);
    await world.step(80);
    expect(distance(ada.position, actor.position)).toBeLessThan(0.01);
    expect(apart(actor, guide)).toBeLessThanOrEqual(16);
    expect(room.heard.at(-1)).toEqual(["reach", actor.id, guide.id]);
  });

  test.each([
    ["click", (ada) => ada.moveTo(cellCenter(2, 20))],
    ["key", (ada) => ada.steer({ x: 0, y: 1 })],
  ])("ends it with a %s, unless rooted", async (_name, move) => {
    for (const rooted of [false, true]) {
      const { world, ada, actor, guide } = await scene({ roundTripMs: 300, jitterMs: 30 });
      if (rooted) actor.root();
      actor.follow(guide);
      guide.walkTo(cellCenter(80, 2));
      await world.step(40);
      move(ada);
      await world.step(120);
      expect(actor.following).toBe(rooted ? guide : undefined);
      expect(actor.cell.y > 15).toBe(!rooted);
      await world.close();
    }
  });

  test("goes round a portal, and does not step on the one where the target stands", async () => {
    const portals = [{ x: 12, y: 0, width: 3, height: 8, map: "cellar" }];
    const { world, ada, actor, guide } = await scene(undefined, portals);
    actor.follow(guide, { range: 16 });
    for (const cell of [cellCenter(25, 2), cellCenter(13, 2), cellCenter(2, 2)]) {
      guide.walkTo(cell);
      await world.step(200);
      expect(ada.map.name).toBe("field");
      expect(apart(actor, guide)).toBeLessThanOrEqual(16);
    }
  });
});

test("a pack round a player does not block them, and gives up when they travel", async () => {
  const { world, ada, room, actor } = await scene({ roundTripMs: 150, jitterMs: 30 });
  const refusals = [];
  ada.on("refusal", (refusal) => refusals.push(refusal));
  const wolves = Array.from({ length: 20 }, () => room.spawnNpc({ name: "Wolf", radius: 3 }));
  for (const wolf of wolves) wolf.follow(actor);
  await world.step(60);
  ada.moveTo(cellCenter(20, 10));
  await world.step(130);
  expect([actor.cell, refusals]).toEqual([{ x: 20, y: 10 }, []]);
  void room.travel(actor, { map: "cellar" });
  await world.step(40);
  expect(room.heard.filter(([what]) => what === "gone")).toHaveLength(20);
});

test("near takes a filter, and spawnNpc first values for the game's fields", async () => {
  const { room, actor, guide } = await scene();
  const rat = room.spawnNpc({ name: "Rat", at: cellCenter(4, 2), fields: { health: 5 } });
  expect([rat.entity.health, guide.entity.health]).toEqual([5, 100]);
  expect(room.near(actor.position, 100, (other) => !other.isPlayer)).toEqual([rat, guide]);
  expect(() => room.near(actor.position, 100, { isPlayer: true })).toThrow(/filter must be a function/);
  for (const name of ["name", "toX", "standingHeading"])
    expect(() => room.spawnNpc({ name: "", fields: { [name]: 1 } })).toThrow(`"${name}" is Truestep's`);
  expect(() => room.spawnNpc({ name: "", fields: { helth: 1 } })).toThrow(/no field "helth"/);
  expect(room.actors.size).toBe(3);
});

test("a recorded chase replays exactly", async () => {
  const map = mapOf("house", walled(40, 40, 20, [3, 38]));
  const { zone, npc, pack, step } = arena(map);
  const { recorder, files } = await recording();
  recorder.opened({ roomId: "room", map, channel: 1, zone });
  const deer = npc(30, 3);
  const wolves = pack(30, [5, 3], deer, { giveUpDistance: 230 }, { speed: 40 });
  zone
    .add({ key: "ada", name: "Ada", isPlayer: true, at: cellCenter(2, 2), speed: 32, allowance: 22 })
    .follow(deer);
  for (let turn = 0; turn < 8; turn++) {
    deer.walkTo(cellCenter(turn % 2 ? 35 : 8, 4 * turn));
    zone.setCells([{ x: 20, y: 3 }], turn % 3 === 1);
    wolves[turn].push({ x: 9, y: 9 }, 200);
    step(60);
    await recorder.drained();
  }
  await recorder.close();
  const replay = replayFile(files()[0]);
  expect(replay).toMatchObject({ last: { tick: 480 }, outcome: { kind: "ended", reason: "closed" } });
  expect(replay.inputs.route).toBeGreaterThan(300);
});
