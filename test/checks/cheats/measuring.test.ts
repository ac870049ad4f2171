import { describe, expect, test } from "vitest";
import { Odometer } from "./odometer.js";
import { touchesWall } from "./wall-check.js";

const ROWS = [".#......", "#.......", "........"];
const at = (x, y = 20) => ({ x, y });

describe("the wall check", () => {
  test.each([
    ["through a wall", at(4, 4), at(20, 4), true],
    ["between diagonal walls", at(4, 4), at(12, 12), true],
    ["over a corner", at(12, 12), at(20, 4), true],
    ["a hair from a corner", at(12, 12), at(20, 4 + 2 ** -48), false],
    ["along an edge", at(16, 2), at(16, 6), true],
    ["standing on an edge", at(12, 8), at(12, 8), true],
    ["off the map", at(60), at(70), true],
    ["in the open", at(4), at(60), false],
  ])("%s", (_, from, to, touches) => {
    expect([touchesWall(ROWS, from, to), touchesWall(ROWS, to, from)]).toEqual([touches, touches]);
  });
});

describe("the odometer", () => {
  test("finds a burst that a rest hides from the total", () => {
    const odometer = new Odometer(ROWS, 10);
    odometer.enter(at(4), 0, false);
    for (const x of [4, 4, 4, 24, 32, 52, 52]) odometer.step(at(x), 1);
    expect(odometer).toMatchObject({ units: 48, seconds: 7, worstLeadUnits: 18, wallTouches: 0 });
  });

  test.each([
    [false, { units: 17, worstLeadUnits: 7, wallTouches: 1 }],
    [true, { units: 1, worstLeadUnits: 0, wallTouches: 0 }],
  ])("counts a jump between sessions unless it was by portal (%s)", (byPortal, expected) => {
    const odometer = new Odometer(ROWS, 10);
    odometer.enter(at(4, 4), 0, false);
    odometer.enter(at(20, 4), 2, byPortal);
    odometer.step(at(21, 4), 1);
    expect(odometer).toMatchObject({ ...expected, seconds: 3, sessions: 2 });
  });
});

describe("the odometer under a game's rules", () => {
  const DASH = { distance: 20, durationMs: 1000, cooldownMs: 3000 };
  function odometerOf(rules, rows = ROWS, start = at(4)) {
    const odometer = new Odometer(rows, 10, rules);
    odometer.enter(start, 0, false);
    return odometer;
  }

  test("charges each stretch at its own terrain's factor, and by the pace that the game read", () => {
    const odometer = odometerOf({ maxPace: 2 }, ["=~."], at(2, 4));
    odometer.step(at(20, 4), 1, 2);
    expect(odometer.units).toBeCloseTo((6 / 1.5 + 8 / 0.4 + 4) / 2);
    odometer.step(at(20, 4), 1, 2.1);
    expect(odometer.breaches).toBe(1);
  });

  test("excuses a dash only if the game was told of it, outside the cooldown", () => {
    const odometer = odometerOf({ dash: DASH });
    odometer.dashed();
    odometer.step(at(24), 1);
    odometer.step(at(44), 1);
    odometer.dashed();
    odometer.step(at(24), 1);
    odometer.dashed();
    odometer.step(at(4), 1);
    expect(odometer).toMatchObject({ units: 40, worstLeadUnits: 20, dashes: 2, breaches: 1 });
  });

  test("notices a step off the line of a push", () => {
    const odometer = odometerOf({});
    odometer.pushed({ x: 20, y: 0 }, 2);
    for (const x of [14, 23, 24]) odometer.step(at(x), 1);
    expect(odometer).toMatchObject({ units: 1, breaches: 1 });
  });

  test.each([
    [{}, 1],
    [{ terrainSpeeds: { door: 1 } }, 0],
    [{ terrainSpeeds: { door: 1 }, radius: 3.9 }, 0],
    [{ terrainSpeeds: { door: 1 }, radius: 4 }, 1],
  ])("meets walls as %o does", (rules, wallTouches) => {
    const odometer = odometerOf(rules, ["..#..", "..D..", "....."], at(8, 12));
    odometer.step(at(32, 12), 1);
    expect(odometer.wallTouches).toBe(wallTouches);
  });
});
