import { describe, expect, test } from "vitest";
import { lineBlocked } from "../../../shared/map/line.js";
import { Terrain } from "../../../shared/map/terrain.js";
import { cellCenter } from "../../../shared/math/geometry.js";
import { mapOf, openMap } from "../../support/maps.js";
import { apart, arena, overlaps, walled } from "./support.js";

const field = () => arena(openMap("field", 80, 60));
const LEGEND = { "~": { name: "water", speed: 0 }, ",": { name: "swamp", speed: 0.1 } };
const withTerrain = (rows) => arena({ ...mapOf("marsh", rows), terrain: Terrain.fromRows(rows, LEGEND) });

describe("one follower", () => {
  test("stops within range, says so once, and goes after the target again", () => {
    const { npc, settle, newsOf } = field();
    const [wolf, deer] = [npc(2, 2), npc(20, 9)];
    wolf.follow(deer, { range: 20 });
    expect(wolf.following).toBe(deer);
    settle();
    expect(apart(wolf, deer)).toBeCloseTo(19);
    expect(newsOf(wolf)).toEqual(["reach"]);
    deer.teleport(cellCenter(60, 40));
    settle();
    expect(apart(wolf, deer)).toBeLessThanOrEqual(20);
    expect(newsOf(wolf)).toEqual(["reach", "reach"]);
  });

  test("stays where it is while the target is in range", () => {
    const { npc, settle } = field();
    const [archer, deer] = [npc(10, 10), npc(14, 10)];
    archer.follow(deer, { range: 60 });
    deer.walkTo(cellCenter(14, 14));
    settle();
    expect(archer.position).toEqual(cellCenter(10, 10));
  });

  test.each([32, 40, 96])(
    "at speed %i keeps beside a walking target without halting, in few legs",
    (speed) => {
      const { npc, step, newsOf } = field();
      const [pet, owner] = [npc(2, 2, { speed }), npc(3, 3)];
      pet.follow(owner, { range: 16 });
      owner.walkTo(cellCenter(78, 50));
      const legs = new Set();
      step(400, () => {
        expect(apart(pet, owner)).toBeLessThanOrEqual(16);
        expect(pet.moving).toBe(true);
        legs.add(pet.entity.startTick);
      });
      expect(legs.size).toBeLessThan(30);
      expect(newsOf(pet)).toEqual(["reach"]);
    },
  );

  test("a faster one catches a fleeing target about as soon as it can", () => {
    const { npc, step, newsOf } = field();
    const [wolf, deer] = [npc(2, 2, { speed: 64 }), npc(12, 2)];
    wolf.follow(deer, { range: 16 });
    deer.walkTo(cellCenter(78, 2));
    step(50);
    expect(newsOf(wolf)).toEqual(["reach"]);
  });

  test("a wall between them is no reach, however near", () => {
    const { npc, step, settle, newsOf, zone } = arena(mapOf("yard", walled(20, 20, 10, [19])));
    const [wolf, deer] = [npc(9, 2), npc(11, 2)];
    wolf.follow(deer, { range: 24 });
    step(20);
    expect(newsOf(wolf)).toEqual([]);
    settle();
    expect(newsOf(wolf)).toEqual(["reach"]);
    expect(lineBlocked(zone.simulation.grid, wolf.position, deer.position)).toBe(false);
  });

  test("two that follow each other meet and rest", () => {
    const { npc, settle } = field();
    const [one, other] = [npc(2, 2), npc(50, 30)];
    one.follow(other, { range: 12 });
    other.follow(one, { range: 12 });
    settle(400);
    expect(apart(one, other)).toBeLessThanOrEqual(12);
    expect(overlaps([one, other])).toEqual([]);
  });

  test("with a range of 0 and no body, it reaches the very point", () => {
    const { npc, settle, newsOf } = field();
    const [wisp, deer] = [npc(2, 2, { radius: 0 }), npc(9, 5)];
    wisp.follow(deer, { range: 0 });
    settle();
    expect([wisp.position, newsOf(wisp)]).toEqual([deer.position, ["reach"]]);
  });
});

describe("the end of following", () => {
  test.each([
    ["stop", (wolf) => wolf.stop()],
    ["root", (wolf) => wolf.root()],
    ["teleport", (wolf) => wolf.teleport(cellCenter(1, 1))],
    ["walkTo", (wolf) => wolf.walkTo(cellCenter(1, 1))],
  ])("%s ends it, with no give-up", (name, call) => {
    const { npc, step, settle, newsOf } = field();
    const [wolf, deer] = [npc(2, 2), npc(60, 2)];
    wolf.follow(deer);
    step(10);
    call(wolf);
    expect(wolf.following).toBeUndefined();
    settle();
    expect(wolf.position.x).toBeLessThan(40);
    expect(newsOf(wolf)).toEqual(name === "walkTo" ? ["arrive"] : []);
  });

  test.each([
    ["a push", (wolf) => wolf.push({ x: 0, y: 40 }, 500)],
    ["a new speed", (wolf) => wolf.setSpeed(50)],
    ["a new radius", (wolf) => wolf.setRadius(7)],
    ["new terrain speeds", (wolf) => wolf.setTerrainSpeeds({ water: 1 })],
    [
      "a while at speed 0",
      (wolf, step) => {
        wolf.setSpeed(0);
        step(40);
        wolf.setSpeed(32);
      },
    ],
  ])("it carries on after %s, on the way and at rest", (_name, call) => {
    for (const ticks of [10, 300]) {
      const { npc, step, settle, newsOf } = field();
      const [wolf, deer] = [npc(2, 9), npc(30, 9)];
      wolf.follow(deer, { range: 16 });
      step(ticks);
      call(wolf, step);
      settle();
      expect(wolf.following).toBe(deer);
      expect(apart(wolf, deer)).toBeLessThanOrEqual(16);
      expect(overlaps([wolf, deer])).toEqual([]);
      expect(newsOf(wolf)).not.toContain("arrive");
    }
  });

  test("a push is not cut short", () => {
    const { npc, step } = field();
    const wolf = npc(2, 9);
    wolf.follow(npc(30, 9));
    step(5);
    const { x, y } = wolf.position;
    wolf.push({ x: 0, y: 40 }, 1000);
    step(20);
    expect(wolf.position).toEqual({ x, y: y + 40 });
  });

  test("a target that has left is gone, even if another has its id", () => {
    const { npc, step, zone, newsOf } = field();
    const [wolf, deer] = [npc(2, 2), npc(60, 2)];
    wolf.follow(deer);
    step(10);
    zone.remove(deer);
    npc(60, 2);
    step();
    expect([newsOf(wolf), wolf.following, wolf.moving]).toEqual([["gone"], undefined, false]);
    wolf.follow(deer);
    step(40);
    expect(newsOf(wolf)).toEqual(["gone", "gone"]);
  });

  test("one that outruns it is too far", () => {
    const { npc, step, newsOf } = field();
    const [wolf, deer] = [npc(2, 2, { speed: 16 }), npc(6, 2)];
    wolf.follow(deer, { giveUpDistance: 64 });
    deer.walkTo(cellCenter(70, 2));
    step(35);
    expect(newsOf(wolf)).toEqual([]);
    step(10);
    expect([newsOf(wolf), wolf.moving]).toEqual([["far"], false]);
  });

  test("bad arguments are named, and change nothing", () => {
    const { npc } = field();
    const [wolf, deer] = [npc(2, 2), npc(6, 2)];
    wolf.follow(deer);
    for (const range of [-1, Number.NaN, Infinity, "12", null])
      expect(() => wolf.follow(deer, { range })).toThrow(/range/);
    for (const giveUpDistance of [11, Number.NaN, "far"])
      expect(() => wolf.follow(deer, { range: 12, giveUpDistance })).toThrow(/giveUpDistance/);
    expect(() => wolf.follow(deer, { rang: 3 })).toThrow(/no option "rang"/);
    expect(() => wolf.follow(deer, 12)).toThrow(/options must be an object/);
    for (const target of [undefined, deer.id, wolf, field().npc(1, 1)])
      expect(() => wolf.follow(target)).toThrow(/target/);
    expect(wolf.following).toBe(deer);
  });
});

describe("doors, terrain and bodies", () => {
  const NEAR = [{ x: 20, y: 3 }];
  const FAR = [{ x: 20, y: 38 }];
  const house = () => arena(mapOf("house", walled(40, 40, 20, [3, 38])));

  test("it goes round when a door closes, and takes the shortcut when it opens", () => {
    const { npc, step, zone, newsOf } = house();
    const wolf = npc(5, 3);
    wolf.follow(npc(30, 3));
    step(10);
    zone.setCells(NEAR, true);
    step(60);
    expect(wolf.cell.y).toBeGreaterThan(10);
    zone.setCells(NEAR, false);
    step(140);
    expect(newsOf(wolf)).toEqual(["reach"]);
  });

  test("a pack gives up when the last door closes, wherever it is, and can follow again once it opens", () => {
    const { npc, pack, step, settle, zone, newsOf } = house();
    const deer = npc(30, 3);
    const wolves = pack(6, [5, 3], deer);
    step(10);
    zone.setCells([...NEAR, ...FAR], true);
    step(20);
    expect(wolves.map(newsOf)).toEqual(Array(6).fill(["unreachable"]));
    zone.setCells(FAR, false);
    for (const wolf of wolves) wolf.follow(deer);
    settle();
    for (const wolf of wolves) expect(newsOf(wolf).at(-1)).toBe("reach");
  });

  test("those who wait behind a door that closes give up, and the others stay", () => {
    const { npc, pack, settle, zone } = house();
    const wolves = pack(120, [5, 3], npc(22, 3));
    settle();
    expect(wolves.some(({ cell }) => cell.x < 20)).toBe(true);
    zone.setCells([...NEAR, ...FAR], true);
    settle();
    for (const wolf of wolves) expect(wolf.following !== undefined).toBe(wolf.cell.x > 20);
    expect(overlaps(wolves)).toEqual([]);
  });

  test("a large body takes the wide gap, and gives up if there is none", () => {
    const { npc, step, settle, zone, newsOf } = arena(mapOf("house", walled(40, 40, 20, [3, 30, 31, 32])));
    const [ogre, rat, deer] = [npc(10, 3, { radius: 10 }), npc(10, 3), npc(30, 3)];
    for (const one of [ogre, rat]) one.follow(deer);
    step(110);
    expect([newsOf(ogre), newsOf(rat)]).toEqual([[], ["reach"]]);
    settle();
    expect(newsOf(ogre)).toEqual(["reach"]);
    zone.setCells([{ x: 20, y: 31 }], true);
    deer.teleport(cellCenter(5, 5));
    settle();
    expect([newsOf(ogre).at(-1), newsOf(rat).at(-1)]).toEqual(["unreachable", "reach"]);
  });

  test("a swimmer crosses the lake, an archer shoots from the shore, and a wolf gives up", () => {
    const rows = Array.from({ length: 20 }, () => `${".".repeat(10)}${"~".repeat(20)}`);
    const { npc, settle, newsOf } = withTerrain(rows);
    const swims = { terrainSpeeds: { water: 1 } };
    const boat = npc(15, 10, swims);
    const [eel, archer, wolf] = [npc(1, 1, swims), npc(1, 5), npc(1, 9)];
    eel.follow(boat);
    archer.follow(boat, { range: 60 });
    wolf.follow(boat);
    settle();
    expect([eel, archer, wolf].map(newsOf)).toEqual([["reach"], ["reach"], ["unreachable"]]);
    expect([eel.terrain, archer.terrain]).toEqual(["water", undefined]);
  });

  test("an archer reaches a target on an island", () => {
    const rows = Array.from({ length: 20 }, () => `${".".repeat(10)}~~${".".repeat(20)}`);
    const { npc, pack, settle, newsOf } = withTerrain(rows);
    const archers = pack(3, [1, 1], npc(14, 18), { range: 56 });
    settle();
    expect(archers.map(newsOf)).toEqual(Array(3).fill(["reach"]));
  });

  test("it goes round a swamp", () => {
    const rows = Array.from(
      { length: 20 },
      (_, y) => `${".".repeat(10)}${(y < 14 ? "," : ".").repeat(10)}${".".repeat(10)}`,
    );
    const { npc, step, newsOf } = withTerrain(rows);
    const wolf = npc(3, 8);
    wolf.follow(npc(27, 8));
    step(180, () => expect(wolf.terrain).toBeUndefined());
    expect(newsOf(wolf)).toEqual(["reach"]);
  });
});
