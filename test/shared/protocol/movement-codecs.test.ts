import fc from "fast-check";
import { expect, test } from "vitest";
import { Grid } from "../../../shared/map/grid.js";
import { Terrain } from "../../../shared/map/terrain.js";
import { seededRandom } from "../../../shared/math/random.js";
import { REASONS } from "../../../shared/movement/reasons.js";
import { packHeading, unpackHeading } from "../../../shared/protocol/entity.js";
import { decodeOwnState, encodeOwnState } from "../../../shared/protocol/own-state.js";
import { decodeTerrainInfo, encodeTerrainInfo } from "../../../shared/protocol/terrain-info.js";
import {
  dashCodec,
  encodeDash,
  encodePace,
  encodeRoute,
  paceCodec,
  routeCodec,
} from "../../../shared/protocol/timed-requests.js";

const record = (fields, requiredKeys) =>
  fc.record(fields, { noNullPrototype: true, ...(requiredKeys && { requiredKeys }) });
const u32 = fc.nat({ max: 2 ** 32 - 1 });
const f64 = fc.double();
const point = record({ x: f64, y: f64 });
/** As a payload arrives: in the middle of a larger buffer. */
const embedded = (bytes) => Uint8Array.from([9, 9, 9, ...bytes, 9]).subarray(3, -1);

const REQUESTS = [
  [
    "RouteClaim",
    routeCodec,
    encodeRoute,
    { corners: fc.array(point, { minLength: 1, maxLength: 60, size: "max" }) },
  ],
  ["Pace", paceCodec, encodePace, { pace: f64 }],
  ["Dash", dashCodec, encodeDash, { direction: point }],
];

test.each(REQUESTS)("a %s comes back as it was, NaN and all", (_, codec, encode, fields) => {
  fc.assert(
    fc.property(record({ startTick: u32, ...fields }), (request) => {
      const decoded = codec.decode(embedded(encode(request)));
      expect(decoded).toEqual({ ok: true, ...request });
      expect(codec.echo(decoded)).toBe(request.startTick);
    }),
  );
});

test.each(REQUESTS)("a %s of any length is read the same once trimmed for a recording", (_, codec) => {
  const random = seededRandom(1);
  const bytes = Uint8Array.from({ length: 1100 }, () => random() * 256);
  for (let length = 0; length <= bytes.length; length++) {
    const payload = bytes.subarray(0, length);
    expect(codec.decode(codec.trim(payload))).toEqual(codec.decode(payload));
    expect(codec.trim(payload).length).toBeLessThanOrEqual(965);
  }
});

test.each([
  [routeCodec, { 19: "ShortPayload", 20: "Ok", 28: "BadLength", 964: "Ok", 980: "TooLong" }],
  [paceCodec, { 0: "ShortPayload", 11: "ShortPayload", 12: "Ok", 13: "TooLong" }],
  [dashCodec, { 19: "ShortPayload", 20: "Ok", 21: "TooLong" }],
])("a request's length decides whether it is read (%#)", (codec, verdicts) => {
  for (const [length, verdict] of Object.entries(verdicts))
    expect(codec.decode(new Uint8Array(Number(length))).reason ?? "Ok").toBe(verdict);
});

const waypoint = record({ x: f64, y: f64, tick: f64, allowance: f64, effort: f64, split: fc.boolean() }, [
  "x",
  "y",
  "tick",
  "allowance",
]);
const ownStates = record({
  motion: record(
    {
      track: fc.array(waypoint, { minLength: 1 }),
      speed: f64,
      rooted: fc.boolean(),
      lastPathId: fc.option(u32),
      maxPace: f64,
      paces: fc.array(record({ tick: f64, pace: f64 }), { minLength: 1 }),
      dashRule: record({ distance: f64, durationTicks: u32, cooldownTicks: u32 }),
      lastDashTick: f64,
      dashOrPush: record({
        kind: fc.constantFrom("dash", "push"),
        startTick: f64,
        endTick: f64,
        velocity: point,
      }),
    },
    ["track", "speed", "rooted", "lastPathId"],
  ),
  requestCount: u32,
  epoch: u32,
  teleported: fc.boolean(),
  radius: f64,
  factors: fc.array(fc.tuple(fc.nat({ max: 254 }), f64)),
});
const withDefaults = ({ motion, ...own }) => ({
  ...own,
  motion: { maxPace: 1, ...motion, track: motion.track.map((at) => ({ effort: 1, split: false, ...at })) },
});

test("an OwnState comes back as it was, whatever a later release adds, and not if it is cut short", () => {
  fc.assert(
    fc.property(ownStates, fc.uint8Array(), fc.nat(), (own, added, cut) => {
      const bytes = encodeOwnState(own);
      expect(withDefaults(decodeOwnState(embedded([...bytes, ...added])).own)).toEqual(withDefaults(own));
      expect(decodeOwnState(embedded(bytes.subarray(0, cut % bytes.length))).ok).toBe(false);
    }),
    { numRuns: 300 },
  );
});

const terrains = fc
  .tuple(
    fc.integer({ min: 1, max: 30 }),
    fc.integer({ min: 1, max: 30 }),
    fc.uniqueArray(
      record({
        name: fc.string({ minLength: 1, unit: "binary" }),
        speed: fc.oneof(fc.constant(0), fc.double({ min: 0.001, max: 1000, noNaN: true })),
      }),
      { selector: ({ name }) => name },
    ),
    fc.nat(),
  )
  .map(([width, height, kinds, seed]) => {
    const random = seededRandom(seed);
    const cells = Uint8Array.from({ length: width * height }, () => random() * (kinds.length + 1));
    return new Terrain(width, height, kinds, cells, { x: -7, y: 3 });
  });
const gridOf = ({ width, height, origin }) => new Grid(width, height, undefined, origin);

test("terrain comes back with its names, speeds and cells, and only for a grid of its size", () => {
  fc.assert(
    fc.property(terrains, (terrain) => {
      const bytes = embedded(encodeTerrainInfo(terrain));
      expect(decodeTerrainInfo(bytes, gridOf(terrain))).toEqual({ ok: true, terrain });
      expect(decodeTerrainInfo(bytes, gridOf({ ...terrain, width: 31 })).reason).toBe("BadLength");
    }),
  );
});

test("a damaged OwnState or TerrainInfo makes no decoder throw", () => {
  fc.assert(
    fc.property(
      ownStates,
      terrains,
      fc.array(fc.tuple(fc.nat(), fc.nat({ max: 255 }))),
      (own, terrain, damage) => {
        const damaged = (bytes) => {
          for (const [at, byte] of damage) bytes[at % bytes.length] = byte;
          return embedded(bytes);
        };
        for (const result of [
          decodeOwnState(damaged(encodeOwnState(own))),
          decodeTerrainInfo(damaged(encodeTerrainInfo(terrain)), gridOf(terrain)),
        ])
          expect(result.ok || REASONS.includes(result.reason)).toBe(true);
      },
    ),
    { numRuns: 300 },
  );
});

test("a heading comes back as a unit vector within half a degree", () => {
  for (let degrees = 0; degrees < 360; degrees += 0.25) {
    const [x, y] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
    const heading = unpackHeading(packHeading({ x, y }));
    expect(Math.hypot(heading.x, heading.y)).toBeCloseTo(1, 12);
    expect(Math.hypot(heading.x - x, heading.y - y)).toBeLessThan((0.5 * Math.PI) / 180);
  }
});
