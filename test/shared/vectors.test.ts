import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  cellCenter,
  cellOf,
  decodeMoveReq,
  decodePathPacket,
  encodeMoveReq,
  encodePathPacket,
  Grid,
  Mover,
  normalize,
  PathValidator,
  World,
} from "../../shared/index.js";
import { length } from "../../shared/math/geometry.js";

function casesOf(name) {
  const text = readFileSync(new URL(`../fixtures/vectors/${name}.jsonl`, import.meta.url), "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const pointOf = ([x, y]) => ({ x, y });
const bytesOf = (hex) => new Uint8Array(Buffer.from(hex, "hex"));

function expectClose(actual, expected) {
  expect(Math.abs(actual - expected)).toBeLessThanOrEqual(1e-9 * Math.max(1, Math.abs(expected)));
}

function expectPoint(actual, [x, y]) {
  expectClose(actual.x, x);
  expectClose(actual.y, y);
}

test("geometry", () => {
  const cases = casesOf("geometry");
  expect(cases).toHaveLength(600);
  for (const vector of cases) {
    expect(cellOf(vector)).toEqual(pointOf(vector.cell));
    expectPoint(cellCenter(...vector.cell), vector.center);
    expectClose(length(vector.x, vector.y), vector.length);
    expectPoint(normalize(vector), vector.normalized);
  }
});

test("MoveReq", () => {
  const cases = casesOf("move-req");
  expect(cases).toHaveLength(500);
  for (const { hex, ok, error, x, y, clientTimeMs } of cases) {
    const decoded = decodeMoveReq(bytesOf(hex));
    expect(decoded).toEqual(ok ? { ok, goal: { x, y }, clientTimeMs } : { ok, reason: error });
    if (ok) expect(encodeMoveReq(decoded.goal, clientTimeMs)).toEqual(bytesOf(hex).subarray(0, 20));
  }
});

test("path packets", () => {
  const cases = casesOf("path-packet");
  expect(cases).toHaveLength(411);
  for (const { hex, ok, error, pathId, mapVersion, startTick, points } of cases) {
    const packet = { pathId, mapVersion, startTick, points: points?.map(([x, y, tick]) => ({ x, y, tick })) };
    expect(decodePathPacket(bytesOf(hex))).toEqual(ok ? { ok, packet } : { ok, reason: error });
    if (ok) expect(encodePathPacket(packet)).toEqual(bytesOf(hex));
  }
});

test.each(["alone", "in a world"])("a mover %s", (where) => {
  const cases = casesOf("mover");
  expect(cases).toHaveLength(330);
  for (const { pos, speed, goal, result, ticks, positions, final } of cases) {
    const mover = new Mover(pointOf(pos), speed);
    const world = new World();
    if (where !== "alone") world.add(1, mover);
    expect(mover.request(pointOf(goal))).toBe(result);
    let steps = 0;
    for (; mover.moving; steps++) {
      if (where === "alone") mover.step(0.05);
      else world.stepAll(0.05);
      if (steps < positions.length) expectPoint(mover.pos, positions[steps]);
    }
    expect(steps).toBe(ticks);
    expectPoint(mover.pos, final);
  }
});

test("the validator", () => {
  const cases = casesOf("validator");
  expect(cases).toHaveLength(288);
  for (const { tag, grid, maxSpeed, nowMs, sentAtMs, segments, result, distance } of cases) {
    const claim = {
      sentAtMs,
      segments: segments.map((each) => ({ ...each, from: pointOf(each.from), to: pointOf(each.to) })),
    };
    const verdict = new PathValidator(Grid.fromRows(grid), maxSpeed).validate(claim, nowMs);
    expect(verdict.ok ? "Ok" : verdict.reason, tag).toBe(result);
    if (verdict.ok) expectClose(verdict.distance, distance);
  }
});
