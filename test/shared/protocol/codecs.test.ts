import fc from "fast-check";
import { expect, test } from "vitest";
import {
  decodeMoveReq,
  decodePathPacket,
  decodeReply,
  encodeMoveReq,
  encodePathPacket,
  REASONS,
} from "../../../shared/index.js";
import { seededRandom } from "../../../shared/math/random.js";
import { decodePong, decodeU32, encodePong } from "../../../shared/protocol/control.js";
import {
  decodeCellChanges,
  decodeMapInfo,
  encodeCellChanges,
  encodeMapInfo,
} from "../../../shared/protocol/map-info.js";
import { decodeOwnMotion, encodeOwnMotion } from "../../../shared/protocol/own-motion.js";
import { openMap, randomGrid } from "../../support/maps.js";
import { runs } from "../../support/runs.js";

const u32 = fc.nat({ max: 2 ** 32 - 1 });
const i16 = fc.integer({ min: -32768, max: 32767 });
const plain = { noNullPrototype: true };
const packets = fc.record(
  {
    pathId: u32,
    mapVersion: fc.nat({ max: 65535 }),
    startTick: u32,
    points: fc.array(fc.record({ x: i16, y: i16, tick: fc.nat({ max: 65535 }) }, plain)),
  },
  plain,
);
/** As a payload arrives: in the middle of a larger buffer. */
const embedded = (bytes) => Uint8Array.of(9, 9, 9, ...bytes, 9).subarray(3, -1);

test.each([
  decodeMoveReq,
  decodePathPacket,
  decodeReply,
  decodePong,
  decodeU32,
  decodeOwnMotion,
  decodeMapInfo,
  decodeCellChanges,
])("%o never throws", (decode) => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 120, size: "max" }), (bytes) => {
      const result = decode(embedded(bytes));
      expect(result.ok || REASONS.includes(result.reason)).toBe(true);
    }),
    { numRuns: runs(1000) },
  );
});

test("a MoveReq comes back as it was, NaN and all", () => {
  fc.assert(
    fc.property(fc.double(), fc.double(), u32, (x, y, clientTimeMs) => {
      expect(decodeMoveReq(embedded(encodeMoveReq({ x, y }, clientTimeMs)))).toEqual({
        ok: true,
        goal: { x, y },
        clientTimeMs,
      });
    }),
  );
});

test("a path packet comes back as it was, and not with any bit flipped", () => {
  fc.assert(
    fc.property(packets, fc.nat(), (packet, bit) => {
      const bytes = encodePathPacket(packet);
      expect(decodePathPacket(embedded(bytes))).toEqual({ ok: true, packet });
      bytes[(bit >> 3) % bytes.length] ^= 1 << (bit & 7);
      expect(["BadChecksum", "BadLength"]).toContain(decodePathPacket(bytes).reason);
    }),
  );
});

test.each([{ x: 1.5 }, { y: 40_000 }, { tick: -1 }])("a point with %o is not encoded as another", (fault) => {
  const points = [{ x: 0, y: 0, tick: 0, ...fault }];
  expect(() => encodePathPacket({ pathId: 1, mapVersion: 1, startTick: 1, points })).toThrow("16-bit");
});

test("a map comes back with its cells, origin and tile size", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 40 }),
      fc.integer({ min: 1, max: 40 }),
      fc.nat(),
      (width, height, seed) => {
        const grid = randomGrid(seededRandom(seed), width, height, 0.3, { x: -7, y: 3 });
        const { tiles } = openMap("", 1, 1);
        const rest = {
          name: "café",
          tiles,
          aoiBlockCells: 16,
          portals: [{ x: 1, y: 2, width: 1, height: 1, map: "b" }],
        };
        const { map } = decodeMapInfo(embedded(encodeMapInfo({ ...rest, grid })));
        expect(map).toEqual({ ...rest, grid, parts: [], partAt: expect.any(Function) });
        expect(map.grid.version).toBeTypeOf("number");
        expect(map.grid.version).toBe(grid.version);
      },
    ),
  );
});

test("control messages come back as they were", () => {
  const pong = { echo: 4e9, tick: 1234.56, patchIntervalTicks: 3 };
  expect(decodePong(encodePong(pong)).pong).toEqual(pong);
  const changes = [
    { x: -5, y: 300, blocked: true },
    { x: 0, y: -1, blocked: false },
  ];
  expect(decodeCellChanges(encodeCellChanges(changes)).changes).toEqual(changes);
  for (const lastPathId of [null, 0, 4e9]) {
    const motion = {
      speed: 3.5,
      rooted: true,
      lastPathId,
      track: [{ x: -1.25, y: 2, tick: 9.5, allowance: 3 }],
    };
    const own = { motion, requestCount: 12, epoch: 2, teleported: lastPathId === 0 };
    expect(decodeOwnMotion(encodeOwnMotion(own)).own).toEqual(own);
  }
});
