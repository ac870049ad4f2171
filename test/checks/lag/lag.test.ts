import { describe, expect, test } from "vitest";
import { seededRandom } from "../../../shared/math/random.js";
import { DelayLine } from "../../../src/client/connection/bad-network.js";
import { FULL, runs } from "../../support/runs.js";
import { bundledMap, SCENARIOS } from "./scenarios.js";
import { NETWORKS, runTrial } from "./trial.js";

const SHARE = 1 / 10;
const STYLES = SCENARIOS.plain().styles;
const GUARDED = Object.keys(SCENARIOS).filter((name) => name.endsWith("guards"));

describe.each(FULL ? ["town", "caves"] : ["town"])("in the %s", (name) => {
  const map = bundledMap(name);
  const speed = 32;

  test.each(STYLES)(
    "%s at 150 ms with jitter: no refusal, and no correction over half a cell",
    async (style) => {
      const result = await runTrial({
        map,
        style,
        speed,
        network: NETWORKS.fair,
        minutes: runs(10, SHARE),
        seed: 3,
      });
      expect(result).toMatchObject({
        refusals: 0,
        framesInWall: 0,
        disconnected: false,
        arrivals: result.destinations,
      });
      expect(result.largestCorrectionUnits).toBeLessThanOrEqual(4);
      expect(result.inputs).toBeGreaterThan(runs(100, SHARE));
      expect(result.lowestAllowanceUnits).toBeGreaterThan(11);
    },
  );

  test.each(STYLES)(
    "%s at 400 ms with stalls: every destination is reached, and nothing looks like a cheat",
    async (style) => {
      // Clicks are few, so it takes longer for one to meet a stall.
      const minutes = runs(10, style === "clicking" ? 1 / 2 : SHARE);
      const result = await runTrial({ map, style, speed, network: NETWORKS.bad, minutes, seed: 3 });
      expect(result).toMatchObject({
        suspectRefusals: 0,
        framesInWall: 0,
        disconnected: false,
        arrivals: result.destinations,
      });
      // The stalls did bite. A late route is walked from where the player is, so it need not be refused.
      expect(style === "clicking" ? result.corrections : result.refusals).toBeGreaterThan(0);
    },
  );
});

test.each([9, 50, 200].flatMap((speed) => STYLES.map((style) => [style, speed])))(
  "%s at %d units/s is never refused",
  async (style, speed) => {
    const map = bundledMap("town");
    const result = await runTrial({
      map,
      style,
      speed,
      network: NETWORKS.fair,
      minutes: runs(2, SHARE),
      seed: 4,
    });
    expect(result).toMatchObject({ refusals: 0, framesInWall: 0, arrivals: result.destinations });
  },
);

describe.each(["clicking", "held keys"])("%s", (style) => {
  const { plain: _plain, "slows, bursts and pushes": unforeseen, ...others } = SCENARIOS;
  const foreseen = Object.fromEntries(Object.entries(others).filter(([name]) => !GUARDED.includes(name)));
  const trial = (scenario, network) =>
    runTrial({ ...scenario(), style, network, minutes: runs(4, SHARE), seed: 3 });

  test.each(Object.keys(foreseen))(
    "%s at 150 ms: no refusal, and no correction over a unit",
    async (name) => {
      const result = await trial(foreseen[name], NETWORKS.fair);
      expect(result).toMatchObject({
        refusals: 0,
        framesInWall: 0,
        disconnected: false,
        arrivals: result.destinations,
      });
      expect(result.largestCorrectionUnits).toBeLessThanOrEqual(1);
      expect(result.inputs).toBeGreaterThan(runs(30, SHARE));
    },
  );

  test("under the game's slows, bursts and pushes, the avatar is never drawn backwards", async () => {
    const result = await trial(unforeseen, NETWORKS.fair);
    expect(result).toMatchObject({
      framesBackwards: 0,
      framesInWall: 0,
      suspectRefusals: 0,
      arrivals: result.destinations,
    });
    expect(result.corrections).toBeGreaterThan(runs(100, SHARE));
  });

  test.each(Object.keys(SCENARIOS).slice(1))("%s at 400 ms with stalls: everyone arrives", async (name) => {
    const result = await trial(SCENARIOS[name], NETWORKS.bad);
    expect(result).toMatchObject({
      suspectRefusals: 0,
      framesInWall: 0,
      disconnected: false,
      arrivals: result.destinations,
    });
    expect(result.destinations).toBeGreaterThanOrEqual(runs(4, SHARE));
  });
});

test("the bad network delays, jitters and stalls, in order and alike for one seed", () => {
  const delaysFor = (seed) => {
    const line = new DelayLine(NETWORKS.bad, seededRandom(seed));
    const arrivals = [];
    for (let nowMs = 0; nowMs < 100_000; nowMs++) {
      if (nowMs % 50 === 0) line.push(nowMs, nowMs);
      for (const sentMs of line.takeDue(nowMs)) arrivals.push({ sentMs, delayMs: nowMs - sentMs });
    }
    expect(arrivals.map(({ sentMs }) => sentMs)).toEqual(arrivals.map((_, index) => index * 50));
    return arrivals.map(({ delayMs }) => delayMs);
  };
  const delays = delaysFor(1);
  expect(Math.min(...delays)).toBeGreaterThanOrEqual(100);
  expect(Math.min(...delays)).toBeLessThan(120);
  expect(Math.max(...delays)).toBeGreaterThan(2000);
  expect(Math.max(...delays)).toBeLessThanOrEqual(2301);
  expect(delaysFor(1)).toEqual(delays);
});

describe.each(GUARDED)("with %s", (name) => {
  const trial = (network, minutes) =>
    runTrial({ ...SCENARIOS[name](), style: "taps, keys and clicks", network, minutes, seed: 3 });

  test("taps, keys and clicks at 150 ms with jitter need no correction", async () => {
    const result = await trial(NETWORKS.fair, runs(10, SHARE));
    expect(result).toMatchObject({
      refusals: 0,
      corrections: 0,
      framesInWall: 0,
      arrivals: result.destinations,
    });
    expect(result.inputs).toBeGreaterThan(runs(1000, SHARE));
  });

  test("at 400 ms with stalls every destination is reached, and nothing looks like a cheat", async () => {
    const result = await trial(NETWORKS.bad, runs(4, SHARE));
    expect(result).toMatchObject({ suspectRefusals: 0, disconnected: false, arrivals: result.destinations });
  });
});
