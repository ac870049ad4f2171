import { describe, expect, test } from "vitest";
import { cellCenter, distance } from "../../shared/index.js";
import { DOWN, field, NONE, RIGHT, town } from "./support.js";

const DOORWAY = [
  "........#........",
  "........#........",
  "..S.....#........",
  ".................",
  "........#........",
  "........#........",
  "........#........",
];
const corrections = (heard) => heard.filter(({ name }) => name === "correction");

describe.each([4, 8, undefined])("with steps %s", (steps) => {
  test("a click goes round a guard, and a key or a dash stops at him, with no correction", async () => {
    const { players, npc, run, press, told } = await town(field(20, 7), { steps });
    const guard = npc(6, 2, { solid: true });
    const [{ me, actor, heard, goTo }] = await players([2, 2]);
    expect([guard.solid, me.others.get(guard.id).solid, actor.solid]).toEqual([true, true, false]);
    goTo(10, 2);
    await run(3500);
    expect(actor.cell).toEqual({ x: 10, y: 2 });
    goTo(6, 2);
    await run(2000);
    expect([actor.cell, me.route]).toEqual([{ x: 7, y: 2 }, []]);
    await press(me, { x: -1, y: 0 }, 1000);
    expect([actor.cell, told("blocked")]).toEqual([{ x: 7, y: 2 }, []]);
    actor.allowDash({ distance: 48, durationMs: 200, cooldownMs: 0 });
    goTo(9, 2);
    await run(1500);
    me.dash({ x: -1, y: 0 });
    await run(1000);
    expect([actor.cell, told("blocked").map(({ by }) => by.id)]).toEqual([{ x: 7, y: 2 }, [guard.id]]);
    expect(heard).toEqual([]);
    expect(distance(me.position, actor.position)).toBeLessThan(1e-6);
  });

  test("a dash that was expected to meet someone who has gone is put right", async () => {
    const { players, npc, run } = await town(field(20, 7), { steps });
    const guard = npc(5, 2, { solid: true });
    const [{ me, actor }] = await players([2, 2]);
    actor.allowDash({ distance: 48, durationMs: 200, cooldownMs: 0 });
    await run(500);
    me.dash(RIGHT);
    guard.setSolid(false);
    await run(1500);
    expect([actor.position, me.position]).toEqual([cellCenter(8, 2), cellCenter(8, 2)]);
  });

  test("a click waits at a guarded door, and goes on when the guard is hidden", async () => {
    const { players, npc, run } = await town(DOORWAY, { steps });
    const guard = npc(8, 3, { solid: true });
    const [{ me, actor, heard, goTo }] = await players([2, 2]);
    let arrivals = 0;
    me.on("arrive", () => arrivals++);
    goTo(14, 1);
    await run(12_000);
    expect([actor.cell, arrivals]).toEqual([{ x: 7, y: 3 }, 0]);
    guard.setHidden(true);
    await run(4000);
    expect([actor.cell, arrivals, heard]).toEqual([{ x: 14, y: 1 }, 1, []]);
  });

  test("an NPC's walk and a push end at a guard, and anyone may leave a held cell", async () => {
    const { npc, run, told } = await town(DOORWAY, { steps });
    const guard = npc(8, 3, { solid: true });
    const [walker, pushed, inside] = [npc(5, 3), npc(11, 3), npc(8, 3)];
    walker.walkTo(cellCenter(12, 3));
    pushed.push({ x: -64, y: 0 }, 100);
    inside.walkTo(cellCenter(12, 3));
    await run(2000);
    expect([walker, pushed, inside].map(({ cell }) => cell.x)).toEqual([7, 9, 12]);
    expect(told("blocked").map(({ actor, by }) => [actor.id, by.id])).toEqual([
      [pushed.id, guard.id],
      [walker.id, guard.id],
    ]);
    expect(told("arrive").map(({ actor }) => actor.id)).toEqual([inside.id]);
  });

  test("someone who cannot be seen is given away by the bump alone, and then gone round", async () => {
    const { players, npc, run, told } = await town(field(30, 7), { steps });
    npc(12, 2, { solid: true });
    const [{ me, actor, heard, goTo }] = await players([2, 2]);
    // A bush would do the same.
    actor.setSight(0);
    await run(1000);
    actor.walkTo(cellCenter(20, 2));
    expect(actor.body.motion.track).toHaveLength(2);
    actor.stop();
    await run(1000);
    heard.length = 0;
    goTo(20, 2);
    await run(1200);
    expect([me.others.size, me.route, heard, told("refusal")]).toEqual([0, [cellCenter(20, 2)], [], []]);
    await run(6000);
    expect(actor.cell).toEqual({ x: 20, y: 2 });
    expect(corrections(heard).length).toBeLessThanOrEqual(2);
  });

  test("followers go round a guard, and wait at a door that he blocks", async () => {
    const { npc, run } = await town(DOORWAY, { steps });
    const guards = [npc(8, 3, { solid: true }), npc(4, 3, { solid: true })];
    const [target, dog] = [npc(14, 3, { solid: true }), npc(1, 3)];
    dog.follow(target);
    await run(6000);
    expect([dog.cell, dog.following?.id]).toEqual([{ x: 7, y: 3 }, target.id]);
    guards[0].teleport(cellCenter(0, 0));
    await run(4000);
    expect(dog.inRange).toBe(true);
  });

  test("a player's follow ends beside a solid target", async () => {
    const { players, npc, run } = await town(field(20, 9), { steps });
    const guard = npc(9, 6, { solid: true });
    const [{ me, heard }] = await players([2, 2]);
    me.follow(guard.id);
    await run(4000);
    expect([me.inRange, me.moving, heard]).toEqual([true, false, []]);
  });
});

describe.each([4, 8])("with %i steps", (steps) => {
  test("the loser of a race for a cell is corrected by at most two cells", async () => {
    const { players, run, told } = await town(field(12, 9), { steps, solid: true });
    const [one, other] = await players([2, 4], [5, 1]);
    for (let leadMs = 0; leadMs <= 240; leadMs += 30) {
      one.actor.teleport(cellCenter(2, 4));
      other.actor.teleport(cellCenter(5, 1));
      await run(600);
      for (const { heard } of [one, other]) heard.length = 0;
      one.goTo(5, 4);
      await run(leadMs);
      other.me.steer(DOWN);
      await run(2000);
      other.me.steer(NONE);
      await run(600);
      for (const { me, actor, heard } of [one, other]) {
        for (const correction of corrections(heard)) expect(correction.distance).toBeLessThanOrEqual(16);
        expect(corrections(heard).length).toBeLessThanOrEqual(2);
        expect(me.position).toEqual(actor.position);
      }
    }
    expect(told("blocked").length).toBeGreaterThan(0);
    expect(told("refusal").filter(({ excused }) => !excused)).toEqual([]);
  });

  test("two who meet in the open pass each other", async () => {
    const { players, run, world } = await town(field(20, 9), { steps, solid: true });
    const [one, other] = await players([2, 4], [12, 4]);
    for (let round = 0; round < 12; round++) {
      const [near, far] = round % 2 === 0 ? [one, other] : [other, one];
      near.goTo(12 + (round % 3), 4);
      await run(round * 23);
      far.goTo(2, 4);
      await world.stepUntil(() => near.actor.cell.x === 12 + (round % 3) && far.actor.cell.x === 2, 120);
      await run(600);
    }
  });

  test.each([
    ["one way", 0],
    ["both ways", 5],
  ])("a crowd gets through a door %s", async (_name, oncoming) => {
    const { players, world } = await town(DOORWAY, { steps, solid: true });
    const starts = Array.from({ length: 12 }, (_, index) => [
      (index < oncoming ? 13 : 1) + 2 * (index % 2),
      index >> 1,
    ]);
    const crowd = await players(...starts);
    for (const [index, { goTo }] of crowd.entries()) goTo(16 - starts[index][0], starts[index][1]);
    await world.stepUntil(
      () => crowd.every(({ actor }, index) => (actor.cell.x - 8) * (starts[index][0] - 8) < 0),
      1200,
    );
  });

  test("a queue moves as one, whatever the order of its members", async () => {
    const { npc, run, told } = await town(["S".padEnd(30, ".")], { steps, solid: true });
    const queue = [0, 1, 2, 3, 4].map((x) => npc(x, 0));
    for (const walker of queue) walker.walkTo(cellCenter(walker.cell.x + 20, 0));
    await run(5100);
    expect([queue.map(({ cell }) => cell.x), told("blocked")]).toEqual([[20, 21, 22, 23, 24], []]);
  });

  test("a solid pack surrounds its target, and keeps up with it", async () => {
    const { npc, run } = await town(DOORWAY, { steps, solid: true });
    const target = npc(13, 3);
    const pack = Array.from({ length: 8 }, (_, index) => npc(index % 2, index >> 1));
    for (const wolf of pack) wolf.follow(target, { range: 12 });
    await run(15_000);
    expect(pack.filter(({ inRange }) => inRange).length).toBeGreaterThanOrEqual(6);
    target.teleport(cellCenter(3, 3));
    await run(15_000);
    expect(pack.filter(({ inRange }) => inRange).length).toBeGreaterThanOrEqual(6);
  });
});

test("whoever is put on a held cell gets the nearest free one, but never one beyond a guard", async () => {
  const { npc, run } = await town(["S......"], { steps: 4, solid: true });
  const ghost = npc(3, 0);
  ghost.setHidden(true);
  const [first, second] = [npc(3, 0), npc(0, 0)];
  ghost.setHidden(false);
  second.teleport(cellCenter(3, 0));
  await run(100);
  expect([first, ghost, second].map(({ cell }) => cell.x)).toEqual([3, 4, 2]);
  expect(() => first.setSolid(1)).toThrow("setSolid() needs true or false");

  const guarded = await town(["..S...."], { steps: 4, solid: true });
  guarded.npc(3, 0);
  const joined = [];
  for (let count = 0; count < 3; count++) joined.push(guarded.world.actorOf(await guarded.world.join()));
  expect(joined.map(({ cell }) => cell.x)).toEqual([2, 1, 0]);
});

test("without steps, a body holds the cells under it while it stands, and none while it walks", async () => {
  const { npc, run, told } = await town(field(30, 9));
  const giant = npc(10, 4, { solid: true, radius: 6, speed: 0.1 });
  const walker = npc(2, 3);
  walker.push({ x: 160, y: 0 }, 1000);
  await run(1100);
  expect([walker.cell.x, told("blocked").length]).toEqual([8, 1]);
  giant.walkTo(cellCenter(10, 6));
  walker.push({ x: 80, y: 0 }, 1000);
  await run(1100);
  expect([walker.cell.x, told("blocked").length]).toEqual([18, 1]);
});
