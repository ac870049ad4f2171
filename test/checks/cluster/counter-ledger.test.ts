import { expect, test } from "vitest";
import { auditCounters } from "./counter-ledger.js";

/** Each event is "kind session count writer", a millisecond after the one before. */
function faultsOf(...lines) {
  const events = lines.map((line, atMs) => {
    const [kind, sessionId, count, writer] = line.split(" ");
    return { kind, sessionId, count: Number(count), writer, playerId: "ada", atMs, confirmedAtMs: atMs };
  });
  return auditCounters(events).faults.join("\n");
}

const START = ["enter a 0", "confirmed a 5 a"];

test("losing only what was never confirmed is no fault", () => {
  expect(faultsOf(...START, "enter b 6 a", "rejected a 9 a", "exit b 7 b", "enter c 7 b")).toBe("");
});

test.each([
  ["below the confirmed 5", ["enter b 5 a", "enter c 4 a"]],
  ["had 9 confirmed", ["enter b 5 a", "confirmed a 9 a"]],
  ["a stale session's write of 9", ["enter b 5 a", "enter c 9 a"]],
])("it finds a player who is %s", (fault, events) => {
  expect(faultsOf(...START, ...events)).toContain(fault);
});
