import { readdirSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { allocatedBytes } from "../../loadtest/bench/offline/allocation.js";
import { timeSocketless } from "../../loadtest/bench/offline/socketless.js";
import { timeStepAll } from "../../loadtest/bench/offline/step-all.js";
import { searchCapacity, takingTurns } from "../../loadtest/bench/parts/capacity-search.js";
import { mapOf } from "../../loadtest/bench/workload.js";
import { percentile, spreadOf, Trend } from "../../loadtest/report/statistics.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { drill } from "../support/runs.js";
import { startTool } from "./support.js";

const bench = (...args) => startTool("bench/main.js", args);

test("medians, percentiles and rates", () => {
  expect(spreadOf([10, Number.NaN, 2, 9, 1])).toEqual({ median: 5.5, min: 1, max: 10 });
  expect(spreadOf([]).median).toBeNaN();
  const hundred = Array.from({ length: 101 }, (_, index) => 100 - index);
  expect([50, 99, 100].map((percent) => percentile(hundred, percent))).toEqual([50, 99, 100]);
  const trend = new Trend();
  for (let tick = 0; tick <= 100; tick++) trend.add(5000 + tick / 20 + (tick === 100 ? 0.04 : 0), tick);
  expect(trend.slope).toBeCloseTo(20, 1);
});

test.each([200, 1000, 10_000])("the map for %i players has each see about 50 others", (players) => {
  const { spawns } = mapOf({ name: "clicks", players });
  const random = seededRandom(1);
  const blocks = Array.from({ length: players }, () => pick(spawns, random)).map(({ x, y }) => [
    x >> 4,
    y >> 4,
  ]);
  const seen = blocks
    .slice(0, 200)
    .map(([x, y]) => blocks.filter(([u, v]) => Math.abs(u - x) <= 1 && Math.abs(v - y) <= 1).length - 1);
  expect(Math.abs(seen.reduce((sum, count) => sum + count) / seen.length - 50)).toBeLessThan(6);
});

describe("the search for capacity", () => {
  const options = { start: 500, max: 15_000, precision: 0.1 };

  test.each([12, 130, 499, 500, 2345, 14_999])("brackets a capacity of %i in few steps", async (truth) => {
    const probe = vi.fn(async (players) => ({ held: players <= truth, load: (0.8 * players) / truth }));
    const { players, failedAt } = await searchCapacity(probe, options);
    expect(players).toBeLessThanOrEqual(truth);
    expect(failedAt).toBeGreaterThan(truth);
    expect(failedAt).toBeLessThanOrEqual(players * 1.1 + 2);
    expect(probe.mock.calls.length).toBeLessThan(11);
  });

  test("does not report a count that held only once", async () => {
    let luck = true;
    const probe = async (players) => {
      const lucky = players > 600 && luck;
      if (lucky) luck = false;
      return { held: lucky || players <= 600, load: 0.7 };
    };
    const { players } = await searchCapacity(probe, options);
    expect(luck).toBe(false);
    expect(players).toBeLessThanOrEqual(600);
    expect(players).toBeGreaterThan(530);
  });

  test("ends when nothing holds, and when everything does", async () => {
    const always = (held) => searchCapacity(async () => ({ held, load: Number.NaN }), options);
    expect(await always(false)).toEqual({ players: 0, failedAt: 10 });
    expect(await always(true)).toEqual({ players: 15_000, failedAt: undefined });
  });

  test("searches that take turns alternate their steps, and never run two at once", async () => {
    const inTurn = takingTurns();
    const events = [];
    const step = async (name, players) => {
      events.push(`${name} begins`);
      await new Promise(setImmediate);
      events.push(`${name} ends`);
      return { held: players <= 600, load: 0.7 };
    };
    const search = (name) => searchCapacity((players) => inTurn(() => step(name, players)), options);
    await Promise.all([search("a"), search("b")]);
    const round = ["a begins", "a ends", "b begins", "b ends"];
    expect(events.length).toBeGreaterThan(round.length);
    expect(events).toEqual(events.map((_, index) => round[index % round.length]));
  });
});

test("the allocation meter tells work that allocates from work that does not", () => {
  const kept = [];
  const allocate = () => {
    kept[0] = new Array(100).fill(1);
  };
  expect(allocatedBytes(() => {}, allocate, 50)).toBeGreaterThanOrEqual(400);
  expect(allocatedBytes(allocate, () => {}, 50)).toBe(0);
});

test("the bare loop ends where the World does", () => {
  expect(() => timeStepAll(50, 5, 1)).not.toThrow();
});

test.each([
  ["clicks", 20 / 11.75],
  ["routes", 1 / 5],
  ["game", 20 / 11.75],
])("without sockets, both rooms accept the same %s at the intended rate", (name, perSecond) => {
  const options = { workload: { name, players: 100 }, warmUpMs: 0, ticks: 200, seed: 1 };
  const [ours, baseline] = ["ours", "baseline"].map((server) => timeSocketless({ ...options, server }));
  expect([ours.refusals, baseline.refusals]).toEqual([0, 0]);
  expect(baseline.requestsPerTick).toBe(ours.requestsPerTick);
  expect((ours.requestsPerTick * 20) / 100 / perSecond).toBeCloseTo(1, 0.7);
});

drill("every server answers the same bots, and those with a state pass the view checks", async () => {
  const { ended, temp } = bench(
    ...[
      "cases",
      "--servers",
      "ours-every-tick,baseline,floor,floor-wire",
      "--cases",
      "crowd",
      "--crowd",
      "12",
    ],
    ...["--seconds", "1.5", "--warm-up", "0.5", "--repeats", "1", "--json"],
  );
  const { code, stdout, stderr } = await ended;
  expect(code, stderr).toBe(0);
  const [{ columns }] = JSON.parse(stdout).parts.cases;
  expect(columns).toHaveLength(4);
  for (const { server, runs } of columns) {
    const [{ bots, server: ticks }] = runs;
    expect([bots.bots, bots.viewFaults, bots.disconnections]).toEqual([12, {}, {}]);
    expect(bots.replies.MoveReq.Ok).toBeGreaterThan(0);
    expect(ticks.cpuMsPerTick).toBeGreaterThan(0);
    if (!server.startsWith("floor")) expect(bots.othersSeen).toBeCloseTo(11, 0);
  }
  expect(readdirSync(temp)).toEqual([]);
});

drill("an interrupted benchmark leaves no process or folder behind", async () => {
  const { child, output, ended, temp } = bench("soak", "--players", "6", "--seconds", "20", "--churn", "4");
  await vi.waitFor(() => expect(output.stderr).toContain("heap"), { timeout: 45_000 });
  child.kill("SIGINT");
  expect((await ended).code).toBe(130);
  expect(readdirSync(temp)).toEqual([]);
});
