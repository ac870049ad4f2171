import { beforeAll, expect } from "vitest";
import { drill } from "../../support/runs.js";
import { PROOFS } from "./proofs.js";
import { HONEST, runCheats } from "./run.js";

let results;
const resultOf = (name) => results.find((result) => result.name === name);

beforeAll(async () => {
  results = await runCheats({ seconds: 8, speed: 32, seed: 1 });
});

drill("no bot outruns the guarantee or touches a wall", () => {
  expect(results.length).toBeGreaterThan(17);
  for (const result of results) {
    expect(result).toMatchObject({ gained: false, wallTouches: 0, breaches: 0 });
    expect(result.excessUnits, result.name).toBeLessThanOrEqual(1e-6);
  }
});

drill("every bot keeps walking", () => {
  for (const { name, ratio } of results) expect(ratio, name).toBeGreaterThanOrEqual(0.3);
  expect(resultOf(HONEST).excessUnits).toBeLessThan(0);
});

drill.each(Object.entries(PROOFS))("%s runs into %s", (name, reason) => {
  expect(resultOf(name).replies[reason]).toBeGreaterThan(0);
});

drill.each([
  "leaving and joining again",
  "logging in twice",
  "changing map",
  "changing map in haste",
  "dashing and joining again",
  "dashing and logging in twice",
  "dashing and changing map",
])("%s starts new sessions", (name) => {
  expect(resultOf(name).sessions).toBeGreaterThan(1);
});

drill("the game's own dashes, pushes and key do work", () => {
  for (const { name, dashes } of results.filter(({ name }) => name.startsWith("dashing")))
    expect(dashes, name).toBeGreaterThan(0);
  expect(resultOf("walking out of a push").pushes).toBeGreaterThan(1);
  expect(Object.keys(resultOf("key holder").replies)).toEqual(["Ok"]);
});

drill("those who try to pass a guard run into him", () => {
  const passers = results.filter(({ name }) => name.startsWith("past a guard"));
  expect(passers.map(({ bumps }) => bumps > 0)).toEqual([true, true]);
});
