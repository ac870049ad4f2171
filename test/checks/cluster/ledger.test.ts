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

test("after a halt, it passes a little lost walking, and finds more, a place never visited, or an entity that stays", () => {
  const at = (x, atMs) => ({ playerId: "ada", map: "north", x, y: 20, atMs });
  const trails = new Map([["ada", [at(20, 0), at(30, 1000), at(40, 8000), at(50, 9000)]]]);
  const auditOf = (x, wokeAtMs, ...later) =>
    audit(
      [
        { ...at(20, 0), kind: "enter", sessionId: "1", process: 0 },
        { ...at(x, 15_000), kind: "enter", sessionId: "2", process: 1 },
        ...later,
      ],
      [{ process: 0, atMs: 10_000, wokeAtMs, trails }],
      60_000,
    );
  expect(auditOf(30, Infinity)).toMatchObject({ faults: [], mostLostMs: 2000, rescues: 1 });
  expect(auditOf(20, Infinity).faults).toEqual(["ada lost 9000 ms of walking"]);
  expect(auditOf(68, Infinity).faults[0]).toContain("misplaced");
  expect(auditOf(30, 20_000).faults[0]).toContain("duplicated");
  expect(auditOf(30, 11_000).faults[0]).toContain("duplicated");
  const exit = { ...at(50, 20_100), kind: "exit", sessionId: "1", process: 0 };
  expect(auditOf(30, 20_000, exit)).toMatchObject({ faults: [], mostStaleMs: 100 });
});
