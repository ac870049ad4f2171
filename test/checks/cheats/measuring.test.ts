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
