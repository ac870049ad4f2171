import { expect, test } from "vitest";
import { audit } from "./ledger.js";

const faultsOf = (...steps) =>
  audit(
    steps.map(([kind, sessionId, map, x, y], atMs) => ({
      kind,
      sessionId,
      map,
      x,
      y,
      atMs,
      playerId: "ada",
      process: 0,
    })),
  ).faults;
const first = ["enter", "1", "north", 68, 92];

test("the cluster drill's audit passes a rejoin and a crossing", () => {
  expect(faultsOf(first, ["exit", "1", "north", 30, 9], ["enter", "2", "north", 30, 9])).toEqual([]);
  expect(faultsOf(first, ["exit", "1", "north", 121, 9], ["enter", "2", "east", 20, 28])).toEqual([]);
});

test("it finds a duplicate, a fresh spawn, and travel without a portal", () => {
  expect(faultsOf(first, ["enter", "2", "east", 20, 28], ["exit", "1", "north", 121, 9])[0]).toContain(
    "duplicated",
  );
  expect(faultsOf(first, ["exit", "1", "north", 30, 9], ["enter", "2", "north", 68, 92])[0]).toContain(
    "misplaced",
  );
  expect(faultsOf(first, ["exit", "1", "north", 30, 9], ["enter", "2", "east", 20, 28])[0]).toContain(
    "misplaced",
  );
});
