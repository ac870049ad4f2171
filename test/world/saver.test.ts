import { expect, test, vi } from "vitest";
import { createLog } from "../../rooms/base/log.js";
import { Lease } from "../../rooms/players/lease.js";
import { Saver } from "../../rooms/players/saver.js";
import { SimulatedClock } from "../../src/testing/simulated-clock.js";

test("a crowd is written a thousand at a time, and a failure part of the way loses nobody", async () => {
  const written = [];
  const save = vi.fn(async (writes) => {
    if (save.mock.calls.length === 2) throw new Error("the disk is full");
    written.push(...writes.map(({ playerId }) => playerId));
    return writes.map(() => true);
  });
  const saver = new Saver({ store: { save }, clock: new SimulatedClock(), log: createLog("silent") });
  const ids = Array.from({ length: 2500 }, (_, index) => `guest:${index}`);
  for (const id of ids) {
    const lease = new Lease("holder", id);
    lease.isStored = true;
    lease.activate({ record: () => ({ map: "town", x: 4, y: 4, allowance: 0, savedAtMs: 1 }) });
    saver.saveSoon(lease);
  }
  expect([await saver.flush(), written.length]).toEqual([false, 1000]);
  expect(await saver.flush()).toBe(true);
  expect(new Set(written)).toEqual(new Set(ids));
  expect(Math.max(...save.mock.calls.map(([writes]) => writes.length))).toBe(1000);
});

test("the regular saves of a crowd are spread over their 2 s, and reach everyone in each", async () => {
  const clock = new SimulatedClock();
  const save = vi.fn(async (writes) => writes.map(() => true));
  const saver = new Saver({ store: { save }, clock, log: createLog("silent") });
  for (let index = 0; index < 1500; index++) {
    const lease = new Lease("holder", `guest:${index}`);
    lease.isStored = true;
    lease.activate({ record: () => ({ map: "town", x: clock.nowMs(), y: 4, allowance: 0, savedAtMs: 1 }) });
    saver.saveSoon(lease);
  }
  await clock.advance(1999);
  save.mockClear();
  await clock.advance(2000);
  expect(save.mock.calls.map(([writes]) => writes.length)).toEqual(Array(25).fill(60));
});
