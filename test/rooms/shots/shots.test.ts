import { describe, expect, test } from "vitest";
import { cellCenter, distance, MessageType } from "../../../shared/index.js";
import { seededRandom } from "../../../shared/math/random.js";
import { decodeShots } from "../../../shared/protocol/shots.js";
import { createGuestKey } from "../../../src/client/index.js";
import { MapRoom } from "../../../src/index.js";
import { LAG } from "../../support/world.js";
import { ARROW, EAST, mapOf, ROWS, scene, WEST } from "./support.js";

const near = (value) => expect.closeTo(value, 1);

/** The records of shots that reach a player from now on. */
function recordsOf(player) {
  const records = [];
  player.room.onMessage("*", (type, payload) => {
    if (type === MessageType.Shots) records.push(...decodeShots(payload).records);
  });
  return records;
}

test("a shot leaves the avatar at once, is one shot with the room's id, and ends where it hit", async () => {
  const { world, room, join, npc } = await scene();
  const slime = npc("slime", 16, 4);
  const bob = await join("Bob", { at: [12, 8] }, LAG);
  const ada = await join("Ada", {}, LAG);
  const bobsRecords = recordsOf(bob);
  expect([ada.shoot("arrow", { x: 9, y: 0 }), ada.shoot("arrow", EAST)]).toEqual([true, false]);
  expect([ada.shotReadyInMs("arrow"), ada.shotReadyInMs("bolt")]).toEqual([near(500), undefined]);
  const [shot] = ada.shots.values();
  const xs = [];
  for (let frame = 0; frame < 60; frame++) {
    await world.step(1 / 3);
    expect(ada.shots.size).toBeLessThan(2);
    xs.push(shot.position.x);
  }
  expect(xs[0]).toBeCloseTo(100 + 160 / 60, 0);
  expect(xs).toEqual(xs.toSorted((a, b) => a - b));
  const { id } = room.log[0];
  expect(room.story()).toEqual(["shot Ada 100", "hits slime 128", "ends hit 128"]);
  for (const { seen } of [ada, bob])
    expect(seen).toMatchObject([
      { event: "shot", id, by: ada.id, x: near(100) },
      { event: "shotEnd", id, why: "hit", target: slime.id, x: near(128) },
    ]);
  expect(bobsRecords).toHaveLength(2);
});

test("it ends at its range, a wall or a door, and crosses a fence", async () => {
  const { world, room, join } = await scene();
  const ada = await join("Ada", { at: [20, 10] }, LAG);
  const fire = async (direction, meanwhile) => {
    expect(ada.shoot("arrow", direction)).toBe(true);
    await world.step(2);
    meanwhile?.();
    await world.step(25);
    const { why, x } = ada.seen.at(-1);
    const ending = room.story().at(-1);
    expect(ending).toBe(`ends ${why} ${Math.round(x)}`);
    return ending;
  };
  expect(await fire(EAST)).toBe("ends range 284");
  expect(await fire(WEST)).toBe("ends range 44");
  expect(await fire({ x: 4, y: 1 })).toBe("ends wall 239");
  expect(await fire(EAST, () => room.closeCells([{ x: 30, y: 10 }]))).toBe("ends wall 239");
  room.openCells([{ x: 30, y: 10 }]);
  const walled = ROWS.map((row) => `${row.slice(0, 29)}#${row.slice(30)}`);
  expect(await fire(EAST, () => void world.reloadMap(mapOf("field", walled)))).toBe("ends wall 231");
});

test("one who leans on a wall can shoot along it and away from it, but not through it", async () => {
  const { world, room } = await scene();
  const guard = room.spawnNpc({ name: "guard", at: { x: 239.99, y: 12 }, radius: 0 });
  guard.allowShot("ball", { ...ARROW, range: 40, radius: 4, cooldownMs: 0 });
  for (const direction of [EAST, WEST, { x: 0, y: 1 }]) guard.shoot("ball", direction);
  await world.step(8);
  expect(room.story().slice(3)).toEqual(["ends wall 240", "ends range 200", "ends range 240"]);
});

test("a wide shot that juts through the wall on which its shooter leans hits nobody behind it", async () => {
  const { world, room, join, npc } = await scene();
  npc("behind", 31, 3);
  npc("beside", 29, 7);
  const ada = await join("Ada", { at: [29, 1], arrow: { radius: 14 } }, LAG);
  ada.shoot("arrow", { x: 0, y: 1 });
  await world.step(20);
  expect(room.story()).toEqual(["shot Ada 236", "hits beside 236", "ends hit 236"]);
  expect(room.actors.get(ada.seen.at(-1).target).entity.name).toBe("beside");
});

test("it passes the team and the hidden, and one that pierces hits each once, in order", async () => {
  const { world, room, join, npc } = await scene();
  npc("friend", 14, 4).setTeam("red");
  npc("ghost", 15, 4).setHidden(true);
  npc("second", 20, 4);
  npc("first", 18, 4).setTeam("blue");
  const ada = await join("Ada", { team: "red" }, LAG);
  ada.shoot("arrow", EAST);
  await world.step(20);
  expect(room.story()).toEqual(["shot Ada 100", "hits first 144", "ends hit 144"]);
  expect(ada.seen.at(-1).x).toBeCloseTo(144, 1);
  for (const speed of [160, 1e9]) {
    world.actorOf(ada).allowShot("arrow", { ...ARROW, speed, pierce: true });
    await world.step(10);
    ada.shoot("arrow", EAST);
    await world.step(25);
    expect(room.story().slice(1)).toEqual(["hits first 144", "hits second 160", "ends range 220"]);
    expect(ada.seen.at(-1)).toMatchObject({ why: "range", x: near(220) });
  }
});

test("hooks may remove actors and fire, and a shot outlives its shooter, also in a room that would sleep", async () => {
  const { world, room, npc } = await scene();
  const [trap, victim] = [npc("trap", 12, 4), npc("victim", 20, 4)];
  npc("bystander", 20, 8);
  for (const each of [trap, victim]) each.allowShot("dart", { ...ARROW, cooldownMs: 0 });
  await world.step(100);
  room.onHit = (_, target) => {
    if (target === victim) target.shoot("dart", { x: 0, y: 1 });
    room.removeNpc(target);
  };
  expect([trap.shoot("dart", EAST), trap.shoot("dart", EAST), trap.shoot("bolt", EAST)]).toEqual([
    true,
    true,
    false,
  ]);
  room.removeNpc(trap);
  await world.step(16);
  expect(room.story().slice(2)).toEqual([
    "shot victim 164",
    "ends hit 160",
    "ends hit 164",
    "ends range 220",
  ]);
  expect(world.logs.filter(({ level }) => level !== "info")).toEqual([]);
});

test("a shot from before a teleport, or after the game took it away, is lost, and the refusal excused", async () => {
  const { world, room, join } = await scene();
  const ada = await join("Ada", {}, LAG);
  const actor = world.actorOf(ada);
  for (const change of [() => actor.teleport(cellCenter(12, 8)), () => actor.allowShot("arrow", undefined)]) {
    expect(ada.shoot("arrow", EAST)).toBe(true);
    change();
    await world.step(15);
    expect(ada.seen.at(-1).why).toBe("lost");
  }
  expect([room.story(), ada.shots.size, ada.shoot("arrow", EAST)]).toEqual([[], 0, false]);
  expect(room.refusals).toMatchObject([
    { request: "Shoot", reason: "Discontinuous", excused: true },
    { request: "Shoot", reason: "BadSpeed", excused: true },
  ]);
});

test("a refused shot costs no cooldown, and a late one's ends on the screen when it does in the room", async () => {
  const { world, room, join } = await scene();
  const ada = await join("Ada", { arrow: { cooldownMs: 4000 } }, LAG);
  ada.shoot("arrow", EAST);
  world.actorOf(ada).teleport(cellCenter(12, 8));
  await world.step(15);
  expect([room.refusals.splice(0).length, ada.shotReadyInMs("arrow")]).toEqual([1, 0]);
  world.setNetwork(ada, { roundTripMs: 1000, jitterMs: 0 });
  expect(ada.shoot("arrow", EAST)).toBe(true);
  world.setNetwork(ada, LAG);
  await world.stepUntil(() => ada.shoot("arrow", EAST));
  await world.step(15);
  expect([room.log.filter(({ what }) => what === "shot").length, room.refusals]).toEqual([2, []]);
});

test("at 400 ms with 100 ms jitter, a shot at the end of each cooldown is never refused", async () => {
  const { world, room, join } = await scene();
  const ada = await join("Ada", {}, { roundTripMs: 400, jitterMs: 100 });
  for (let frame = 0; frame < 600; frame++) {
    ada.shoot("arrow", EAST);
    await world.step(1 / 3);
  }
  expect([room.log.length > 30, room.refusals]).toEqual([true, []]);
});

test("a button held with no cooldown, while steering and aiming, meets no limit", async () => {
  const { world, room, join } = await scene();
  const ada = await join("Ada", { arrow: { cooldownMs: 0 } }, LAG);
  let fired = 0;
  for (let frame = 0; frame < 1200; frame++) {
    const direction = { x: Math.cos(frame / 20), y: Math.sin(frame / 20) };
    ada.steer(direction);
    ada.face(direction, { hold: true });
    if (ada.shoot("arrow", direction)) fired++;
    await world.step(1 / 6);
  }
  await world.step(30);
  expect([ada.status, room.refusals, ada.shots.size]).toEqual(["connected", [], 0]);
  expect(room.log.filter(({ what }) => what === "shot")).toHaveLength(fired);
  expect(fired).toBeGreaterThan(390);
});

test("the cooldown lasts through travel and a new login, and is no longer for them", async () => {
  const { world, room, join } = await scene();
  const guestKey = createGuestKey();
  const options = { arrow: { cooldownMs: 20_000 } };
  const ada = await join("Ada", options, undefined, guestKey);
  ada.shoot("arrow", EAST);
  const readyAtMs = world.clock.nowMs() + 20_000;
  const errorMs = (player) => Math.abs(world.clock.nowMs() + player.shotReadyInMs("arrow") - readyAtMs);
  await world.step(2);
  void room.travel(world.actorOf(ada), { map: "cave" });
  await world.step(20);
  expect([ada.map.name, ada.shoot("arrow", EAST), ada.shots.size]).toEqual(["cave", false, 0]);
  expect(ada.seen.map(({ why }) => why)).toEqual([undefined, "lost"]);
  expect(errorMs(ada)).toBeLessThan(300);
  await ada.leave();
  await world.step(100);
  expect(errorMs(await join("Ada", options, undefined, guestKey))).toBeLessThan(300);
});

test("after a reconnection the shots under way are back, and new ones are taken", async () => {
  const { world, room, join } = await scene();
  const ada = await join("Ada", { arrow: { speed: 10 } }, LAG);
  ada.shoot("arrow", EAST);
  await world.step(10);
  world.cut(ada, 300);
  await world.step(80);
  const [shot] = ada.shots.values();
  expect(ada.seen.map(({ id, why }) => [id, why])).toEqual(
    [undefined, "lost", undefined].map((why) => [shot.id, why]),
  );
  expect(distance(shot.position, { x: 145, y: 36 })).toBeLessThan(2);
  expect(ada.shoot("arrow", WEST)).toBe(true);
  await world.step(10);
  expect([ada.shots.size, room.log.length, room.refusals]).toEqual([2, 2, []]);
});

test("leaving ends the shots that are drawn, before the player's close", async () => {
  const { world, join } = await scene();
  const ada = await join("Ada", {}, LAG);
  ada.on("close", () => ada.seen.push({ event: "close" }));
  ada.shoot("arrow", EAST);
  await world.step(2);
  await ada.leave();
  expect(ada.seen).toMatchObject([{ event: "shot" }, { event: "shotEnd", why: "lost" }, { event: "close" }]);
  expect(ada.shots.size).toBe(0);
});

describe("who gets a shot", () => {
  test("one from a bush tells neither its shooter nor its start, but to the team and its spectators", async () => {
    const { world, join } = await scene();
    const sight = 100;
    const ada = await join("Ada", { sight, team: "red", at: [11, 17] });
    const mate = await join("Mate", { sight, team: "red", at: [90, 4] });
    const bob = await join("Bob", { sight, team: "blue", at: [20, 17] }, LAG);
    const beyond = await join("Beyond", { sight, at: [32, 17] });
    const ghost = await join("Ghost", { at: [150, 4] });
    world.actorOf(ghost).viewFrom(world.actorOf(bob));
    await world.step(5);
    const records = [mate, bob, ghost, beyond].map(recordsOf);
    ada.shoot("arrow", EAST);
    await world.step(20);
    const hit = { why: "hit", x: near(160), target: bob.id };
    const fromTheEdge = [{ from: { x: near(120) }, by: undefined }, hit];
    expect(records).toMatchObject([
      [{ from: { x: 92 }, by: ada.id }, { why: "hit" }],
      fromTheEdge,
      fromTheEdge,
      [],
    ]);
  });

  test("an end in the fog tells nothing, by its place or its time", async () => {
    const { world, room, join, npc } = await scene();
    const bob = await join("Bob", { sight: 100, at: [18, 16] });
    const tower = npc("tower", 24, 18);
    tower.allowShot("bolt", ARROW);
    expect(
      [cellCenter(15, 18), cellCenter(13, 18), cellCenter(32, 18)].map((at) => tower.canSee(at)),
    ).toEqual([true, false, false]);
    const records = recordsOf(bob);
    const ticks = [];
    for (const column of [13, 11]) {
      const lurker = npc("lurker", column, 18);
      await world.step(12);
      tower.shoot("bolt", WEST);
      const firedAtTick = room.tick;
      await world.stepUntil(() => records.length === 2);
      ticks.push(room.tick - firedAtTick);
      expect(records.splice(0)[1]).toMatchObject({ why: "lost", x: 0, y: 0, target: undefined });
      await world.step(10);
      expect(room.story()[1]).toMatch("hits lurker");
      room.removeNpc(lurker);
    }
    expect([ticks[0], bob.shots.size]).toEqual([ticks[1], 0]);
  });

  test("without sight it comes with the nine blocks, at any speed, and names no hidden shooter", async () => {
    const { world, join, npc } = await scene();
    const [close, far, beyond] = [
      await join("A", { at: [42, 4] }),
      await join("B", { at: [104, 4] }),
      await join("C", { at: [190, 4] }),
    ];
    const trap = npc("trap", 40, 10);
    trap.setHidden(true);
    const records = [close, far, beyond].map(recordsOf);
    for (const speed of [400, 1e6]) {
      trap.allowShot("dart", { ...ARROW, speed, range: 700 });
      await world.step();
      trap.shoot("dart", EAST);
      await world.step(45);
      const end = { why: "range", x: 1024 };
      expect(records.map((each) => each.splice(0))).toMatchObject([
        [{ from: { x: 324 }, by: undefined }, end],
        [{ from: { x: expect.closeTo(644, -1) }, by: undefined }, end],
        [],
      ]);
    }
  });
});

test("among players who keep changing block, each gets a shot's start and its end once, or neither", async () => {
  const { world, room, join } = await scene({ aoiBlockCells: 4 });
  const random = seededRandom(1);
  const players = [];
  for (const name of "ABCDEF") players.push(await join(name, { at: [60, 10], arrow: { speed: 60 } }));
  const records = players.map(recordsOf);
  for (let tick = 0; tick < 300; tick++) {
    for (const player of players) {
      if (random() < 0.05) player.moveTo({ x: 400 + 160 * random(), y: 160 * random() });
      player.shoot("arrow", { x: random() - 0.5, y: random() - 0.5 });
    }
    await world.step();
  }
  await world.step(60);
  const fired = room.log.filter(({ what }) => what === "shot");
  for (const [index, own] of records.entries()) {
    const stories = fired.map(({ id }) =>
      own
        .filter((record) => record.id === id)
        .map((record) => "why" in record)
        .join(),
    );
    expect([new Set(stories), players[index].shots.size]).toEqual([new Set(["", "false,true"]), 0]);
  }
});

test("a recording gets only what the game does about a shot", async () => {
  const { world, room, join, npc } = await scene();
  npc("slime", 16, 4);
  const ada = await join("Ada");
  const commands = [];
  room.engine.zone.simulation.journal = { command: ({ op }) => commands.push(op), stepped() {} };
  room.onHit = (_, target) => target.push(EAST, 50);
  ada.shoot("arrow", EAST);
  await world.step(15);
  expect(commands).toEqual(["push"]);
});

test("bad options and directions are errors that name the cause", async () => {
  const { join, npc } = await scene();
  const trap = npc("trap", 12, 4);
  for (const [options, message] of [
    [{ ...ARROW, speed: 0 }, /speed must be/],
    [{ ...ARROW, range: Number.NaN }, /range must be/],
    [{ ...ARROW, radius: "2" }, /radius must be/],
    [{ ...ARROW, cooldownMs: undefined }, /cooldownMs must be/],
    [{ ...ARROW, damage: 3 }, /no option "damage"/],
    [{ ...ARROW, pierce: 1 }, /true or false/],
    [{ ...ARROW, speed: 1 }, /60 s/],
    [null, /needs \{ speed/],
  ])
    expect(() => trap.allowShot("dart", options)).toThrow(message);
  expect(() => trap.allowShot("é".repeat(17), ARROW)).toThrow(/1 to 32 bytes/);
  trap.allowShot("flèche", ARROW);
  expect(() => trap.shoot("flèche", { x: Number.NaN, y: 0 })).toThrow(/finite direction/);
  const ada = await join("Ada");
  for (const direction of [{ x: 1 }, undefined])
    expect(() => ada.shoot("arrow", direction)).toThrow("shoot needs finite x and y");
  const none = { x: 0, y: 0 };
  expect([trap.shoot("flèche", none), ada.shoot("arrow", none), ada.shoot("bolt", EAST)]).toEqual([
    false,
    false,
    false,
  ]);
});

test("a world without shots has none of their parts, messages or fields", async () => {
  const { world, room, join } = await scene({ room: MapRoom });
  const ada = await join("Ada");
  expect([room.engine.zone.shots, world.actorOf(ada).armament, ada.entity.packedHitBox]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(ada.shoot("arrow", EAST)).toBe(false);
});
