import { beforeAll, expect, test } from "vitest";
import { HONEST, runCheats } from "./run.js";

let results;
const resultOf = (name) => results.find((result) => result.name === name);

beforeAll(async () => {
  results = await runCheats({ seconds: 8, speed: 32, seed: 1 });
});

test("no bot outruns the guarantee or touches a wall", () => {
  expect(results.length).toBeGreaterThan(17);
  for (const result of results) {
    expect(result).toMatchObject({ gained: false, wallTouches: 0 });
    expect(result.excessUnits, result.name).toBeLessThanOrEqual(1e-6);
  }
});

test("every bot keeps walking", () => {
  for (const { name, ratio } of results) expect(ratio, name).toBeGreaterThanOrEqual(0.3);
  expect(resultOf(HONEST).excessUnits).toBeLessThan(0);
});

test.each([
  ["far first point", "Discontinuous"],
  ["shortest segments", "TooFast"],
  ["chained claims reusing time", "TooFast"],
  ["start far in the past", "TooFast"],
  ["a claim a tick, just beside", "TooFast"],
  ["alternating MoveReq and claims", "TooFast"],
  ["MoveReq spam", "GoalTooFar"],
  ["timed MoveReqs", "GoalTooFar"],
  ["future-dated claims", "TimeOrder"],
  ["through a wall", "ThroughWall"],
  ["grazing a corner", "ThroughWall"],
  ["between diagonal walls", "ThroughWall"],
  ["adaptive search", "TooFast"],
])("%s runs into %s", (name, reason) => {
  expect(resultOf(name).replies[reason]).toBeGreaterThan(0);
});

test.each(["leaving and joining again", "logging in twice", "changing map", "changing map in haste"])(
  "%s starts new sessions",
  (name) => {
    expect(resultOf(name).sessions).toBeGreaterThan(1);
  },
);
