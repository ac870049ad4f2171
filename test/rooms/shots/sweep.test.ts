import fc from "fast-check";
import { expect, test } from "vitest";
import { socketlessZone } from "../../../loadtest/bench/offline/socketless-zone.js";
import { runTick, sendTick } from "../../../rooms/engine/tick.js";
import { Grid } from "../../../shared/index.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { openMap } from "../../support/maps.js";
import { runs } from "../../support/runs.js";

// The reference shares nothing with the room: it takes every cell and every body, in exact fractions.

const ONE = 2n ** 160n;
const exact = (value) => BigInt(Math.round(value * 2 ** 80));
const times = (a, b) => exact(a) * exact(b);
const isBelow = ([a, b], [c, d]) => a * d < c * b;

/** The least t from 0 to `most` with |offset + t * rate| <= reach on each axis. All are multiples of 2^-160. */
function exactTouch(axes, reach, most) {
  let [enter, leave] = [
    [0n, 1n],
    [most, ONE],
  ];
  for (const [offset, rate] of axes) {
    if (rate === 0n && (offset > reach || offset < -reach)) return undefined;
    if (rate === 0n) continue;
    const [ahead, size] = rate > 0n ? [-offset, rate] : [offset, -rate];
    if (isBelow(enter, [ahead - reach, size])) enter = [ahead - reach, size];
    if (isBelow([ahead + reach, size], leave)) leave = [ahead + reach, size];
  }
  return isBelow(leave, enter) ? undefined : Number((enter[0] * 2n ** 100n) / enter[1]) / 2 ** 100;
}

/** Where the shot first touches each wall and body, in units, with every box `grown` by a hair or shrunk. */
function exactTouches({ from, direction, rule, tick }, walls, bodies, grown) {
  const touches = [];
  const axes = (of) => ["x", "y"].map(of);
  for (const wall of walls) {
    const offsets = axes((axis) => [times(from[axis], 1) - times(wall[axis], 1), times(direction[axis], 1)]);
    const units = exactTouch(offsets, times(4 + rule.radius + grown, 1), times(rule.range, 1));
    if (units !== undefined) touches.push({ what: "wall", units });
  }
  const perTick = rule.speed / 20;
  for (const { actor, steps } of bodies) {
    for (let age = 0; age * perTick <= rule.range; age++) {
      const [before, after] = steps[tick + age];
      const offsets = axes((axis) => [
        times(from[axis], 1) + times(direction[axis], age * perTick) - times(before[axis], 1),
        times(direction[axis], perTick) - times(after[axis], 1) + times(before[axis], 1),
      ]);
      const reach = times(actor.radius + rule.radius + grown, 1);
      const share = exactTouch(offsets, reach, times(Math.min(1, rule.range / perTick - age), 1));
      if (share === undefined) continue;
      touches.push({ what: actor.id, units: (age + share) * perTick });
      break;
    }
  }
  return [...touches, { what: "range", units: rule.range }].sort((a, b) => a.units - b.units);
}

const SIDE = 16;
const TICKS = 30;
const HAIR = 1e-8;

function play(seed, seen) {
  const random = seededRandom(seed);
  const grid = new Grid(SIDE, SIDE);
  const walls = [];
  for (let y = -1; y <= SIDE; y++) {
    for (let x = -1; x <= SIDE; x++) {
      if (grid.contains(x, y) && random() < 0.08) grid.setBlocked(x, y, true);
      if (grid.blocked(x, y)) walls.push({ x: 8 * x + 4, y: 8 * y + 4 });
    }
  }
  const stories = new Map();
  const note = (shot, what) =>
    stories.get(shot).told.push({
      what,
      units: Math.hypot(...["x", "y"].map((axis) => shot.position[axis] - stories.get(shot).from[axis])),
    });
  let rule;
  const shots = {
    fired: (shot) =>
      stories.set(shot, {
        from: shot.position,
        direction: shot.direction,
        by: shot.by,
        rule,
        tick: zone.simulation.tick,
        told: [],
      }),
    hit: (shot, target) => note(shot, target.id),
    ended: (shot, why) => why === "hit" || note(shot, why),
  };
  const ignore = () => {};
  const events = { shots, changedCell: ignore, arrived: ignore, ticked: ignore };
  const room = socketlessZone({ map: { ...openMap("maze", SIDE, SIDE), grid }, random, events });
  const { zone } = room;
  const freePlace = () => {
    const [x, y] = [random(), random()].map((share) => Math.floor(share * SIDE));
    return grid.blocked(x, y) ? freePlace() : { x: 8 * x + 4, y: 8 * y + 4 };
  };
  const bodies = Array.from({ length: 8 }, (_, index) => {
    const profile = { radius: pick([0, 1, 3], random), terrainSpeeds: {} };
    const fields = { key: `npc:${index}`, name: "", isPlayer: false, allowance: 0, profile };
    return {
      actor: zone.add({ ...fields, at: freePlace(), speed: pick([32, 32, 400, 5000], random) }),
      steps: [],
    };
  });

  for (let tick = 0; tick < TICKS; tick++) {
    for (const { actor } of bodies) {
      const roll = random();
      if (roll < 0.02) actor.teleport(freePlace());
      else if (roll < 0.06) actor.push({ x: 80 * random() - 40, y: 80 * random() - 40 }, 100);
      else if (roll < 0.2) actor.walkTo(freePlace());
      if (tick >= 6 || random() < 0.6) continue;
      const speed = pick([120, 500, 3000, 1e5, 1e9], random);
      rule = {
        speed,
        range: 130 * random(),
        radius: pick([0, 0, 0.5, 2], random),
        cooldownMs: 0,
        pierce: random() < 0.3,
      };
      const { x, y } = actor.position;
      const isOnWall = walls.some(
        (wall) => Math.max(Math.abs(wall.x - x), Math.abs(wall.y - y)) < 4.001 + rule.radius,
      );
      const wall = pick(walls, random);
      const reach = () => pick([-1, 1], random) * (4 + rule.radius + pick([0, 0, -1e-6, 1e-6], random));
      const aim = pick(
        [{ x: wall.x + reach(), y: wall.y + reach() }, pick(bodies, random).actor.position, freePlace()],
        random,
      );
      actor.allowShot("shot", rule);
      if (!isOnWall) actor.shoot("shot", { x: aim.x - x, y: aim.y - y });
    }
    const before = bodies.map(({ actor }) => actor.position);
    runTick(room);
    sendTick(room);
    for (const [index, { actor, steps }] of bodies.entries()) steps.push([before[index], actor.position]);
  }

  for (const story of stories.values()) {
    const others = bodies.filter(({ actor }) => actor !== story.by);
    const [sure, maybe] = [-HAIR, HAIR].map((grown) => exactTouches(story, walls, others, grown));
    const last = story.told.at(-1);
    // All that it was said to touch, it touched there.
    for (const { what, units } of story.told)
      expect(
        maybe.some((touch) => touch.what === what && touch.units <= units + 1e-6),
        what,
      ).toBe(true);
    // And it passed nothing: not even the very corner of a wall.
    const exactWalls = exactTouches(story, walls, [], 0);
    for (const { what, units } of [...sure, ...exactWalls].filter(({ units }) => units < last.units - 1e-6))
      expect(
        story.told.slice(0, -1).some((told) => told.what === what && told.units <= units + 1e-6),
        what,
      ).toBe(true);
    expect(new Set(story.told.map(({ what }) => what)).size).toBe(story.told.length);
    expect(story.rule.pierce ? /wall|range/.test(last.what) : story.told.length === 1).toBe(true);
    for (const { what } of story.told) seen[what.slice(0, 3)] = (seen[what.slice(0, 3)] ?? 0) + 1;
  }
}

test("no shot passes a wall's corner or a body at any speed, or ends at nothing, by an exact sweep", () => {
  const seen = {};
  const numRuns = Number(process.env.TEST_RUNS ?? runs(100));
  fc.assert(
    fc.property(fc.noBias(fc.noShrink(fc.nat())), (seed) => play(seed, seen)),
    { numRuns },
  );
  for (const what of ["npc", "wal", "ran"]) expect(seen[what], what).toBeGreaterThan(numRuns);
});
