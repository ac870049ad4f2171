import fc from "fast-check";
import { expect, test } from "vitest";
import {
  cellCenter,
  cellOf,
  distance,
  encodeMoveReq,
  encodePathPacket,
  Grid,
  legPosition,
  MessageType,
  planRoute,
} from "../../../shared/index.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { timeClaim } from "../../../shared/movement/claims.js";
import { allowanceCap } from "../../../shared/movement/track.js";
import { Simulation } from "../../../shared/simulation/simulation.js";
import { oracleBlocked } from "../../support/line-oracle.js";
import { randomGrid } from "../../support/maps.js";
import { runs } from "../../support/runs.js";

function simulationOn(grid, cell, speed, tick = 100) {
  const simulation = new Simulation(grid, tick);
  const at = cellCenter(cell.x, cell.y);
  const body = simulation.add({
    op: "add",
    id: 0,
    key: "a",
    name: "a",
    at,
    speed,
    allowance: allowanceCap(speed),
  });
  const send = (type, payload, timed = false) => {
    const { admission } = simulation.request({
      op: "request",
      id: 0,
      type,
      payload,
      timed,
      stale: false,
    });
    return admission.ok ? "Ok" : admission.reason;
  };
  let pathId = 0;
  const claim = (startTick, points, fields) =>
    send(
      MessageType.PathClaim,
      encodePathPacket({ pathId: ++pathId, mapVersion: grid.version, startTick, points, ...fields }),
    );
  return { simulation, body, send, claim };
}

/** A request near the edge of what is allowed, so that many are accepted. */
function greedyRequest({ simulation, body, send, claim }, random, speed) {
  const between = (low, high) => low + Math.floor(random() * (high - low + 1));
  const { pos } = body.mover;
  if (random() < 0.35) {
    const coordinate = (from) =>
      pick(
        [
          from + (random() - 0.5) * 40,
          Math.round(from / 4 + between(-4, 4)) * 4 + pick([0, 1e-14, -1e-14], random),
        ],
        random,
      );
    const payload = encodeMoveReq(
      { x: coordinate(pos.x), y: coordinate(pos.y) },
      (simulation.tick + between(-5, 14)) * 50,
    );
    return send(MessageType.MoveReq, payload, random() < 0.5);
  }
  const cell = cellOf(pos);
  const points = [
    { x: cell.x + between(-1, 1), y: cell.y + between(-1, 1), tick: pick([0, 0, 0, 3], random) },
  ];
  for (let count = between(1, 5); count > 0; count--) {
    const from = points.at(-1);
    const to = { x: from.x + between(-2, 2), y: from.y + between(-2, 2) };
    const ticks = Math.ceil(((distance(from, to) - random() * 0.75) * 8) / (speed * 0.05));
    points.push({ ...to, tick: from.tick + Math.max(1, ticks) });
  }
  return claim(simulation.tick + pick([0, 0, -1, -3, -10, -40, 1, 10], random), points);
}

test("no sequence of requests breaks the speed or the wall guarantee, or strays from the replicated leg", () => {
  let accepted = 0;
  let worstShareOfCap = 0;
  fc.assert(
    fc.property(
      fc.nat(),
      fc.constantFrom(5, 32, 32, 77, 400),
      fc.constantFrom(100, 2 ** 26),
      (seed, speed, firstTick) => {
        const random = seededRandom(seed);
        const grid = randomGrid(random, 24, 24, pick([0, 0.08, 0.2], random), { x: -12, y: -12 });
        grid.setBlocked(0, 0, false);
        const room = simulationOn(grid, { x: 0, y: 0 }, speed, firstTick);
        const { simulation, body } = room;
        // The most that any window ending now has gained over plain walking.
        let gained = 0;
        for (let tick = 0; tick < 300; tick++) {
          const before = body.mover.pos;
          for (let count = pick([0, 0, 1, 1, 6], random); count > 0; count--) {
            const motion = body.motion ?? expect.unreachable("the body has no motion");
            if (greedyRequest(room, random, speed) === "Ok") accepted++;
            else expect(body.motion).toBe(motion);
          }
          expect(body.mover.pos).toEqual(before);
          simulation.step();
          const after = body.mover.pos;
          gained = Math.max(0, gained + distance(before, after) - speed * 0.05);
          worstShareOfCap = Math.max(worstShareOfCap, gained / (speed * 0.5 + 6));
          expect(gained).toBeLessThanOrEqual(speed * 0.5 + 6 + 1e-4);
          expect(oracleBlocked(grid, before, after)).toBe(false);
          expect(distance(legPosition(body.leg, simulation.tick), after)).toBeLessThan(1e-4);
        }
      },
    ),
    { numRuns: runs(150) },
  );
  expect(accepted).toBeGreaterThan(runs(10_000));
  expect(worstShareOfCap).toBeGreaterThan(0.95);
});

test("every planned route is admitted and walked to its end, from any position, at any speed, with no allowance left", () => {
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(2, 11, 32, 50, 333), (seed, speed) => {
      const random = seededRandom(seed);
      const grid = randomGrid(random, 50, 50, pick([0.02, 0.25], random), { x: -25, y: -25 });
      grid.setBlocked(0, 0, false);
      const { simulation, body, claim } = simulationOn(grid, { x: 0, y: 0 }, speed);
      simulation.control({
        op: "teleport",
        id: 0,
        to: { x: 0.01 + random() * 7.98, y: 0.01 + random() * 7.98 },
      });
      body.motion = { ...body.motion, track: [{ ...body.motion.track[0], allowance: 0 }] };
      const target = { x: Math.floor(random() * 50) - 25, y: Math.floor(random() * 50) - 25 };
      for (let piece = 0; ; piece++) {
        expect(piece).toBeLessThan(40);
        const { corners } = planRoute(grid, cellOf(body.mover.pos), target);
        const packet = timeClaim(grid, { start: body.now(simulation.tick), corners, speed, pathId: 0 });
        expect(claim(packet.startTick, packet.points)).toBe("Ok");
        for (let tick = 0; tick < packet.points.at(-1).tick; tick++) simulation.step();
        expect(body.mover.pos).toEqual(cellCenter(packet.points.at(-1).x, packet.points.at(-1).y));
        if (distance(packet.points.at(-1), corners.at(-1)) === 0) break;
      }
    }),
    { numRuns: runs(300) },
  );
});

const open = () => simulationOn(new Grid(200, 9), { x: 4, y: 4 }, 32);
const row = (...pairs) => pairs.map(([x, tick]) => ({ x, y: 4, tick }));

test("a first point far from the entity is Discontinuous", () => {
  expect(open().claim(100, row([8, 0], [9, 500]))).toBe("Discontinuous");
});

test("segments that each use the tolerance are TooFast", () => {
  const points = Array.from({ length: 20 }, (_, index) => [4 + index, 2 * index]);
  expect(open().claim(100, row(...points))).toBe("TooFast");
});

test("a trail within the allowance is walked, and a longer one is TooFast", () => {
  const { claim, simulation, body } = open();
  expect(claim(60, row([4, 0], [12, 40]))).toBe("TooFast");
  expect(claim(90, row([4, 0], [6, 10]))).toBe("Ok");
  simulation.step();
  expect(body.mover.pos).toEqual(cellCenter(6, 4));
  expect(claim(91, row([6, 0], [8, 10]))).toBe("TooFast");
});

test("a claim that starts later leaves the current route alone until then", () => {
  const { claim, simulation, body } = open();
  claim(100, row([4, 0], [8, 20]));
  const leg = { ...body.leg };
  expect(claim(100, row([8, 20], [4, 40]))).toBe("Ok");
  expect(body.leg).toEqual(leg);
  for (let tick = 0; tick < 20; tick++) simulation.step();
  expect(body.leg).toEqual({ fromX: 68, fromY: 36, toX: 36, toY: 36, startTick: 120, endTick: 140 });
});

test("a pathId has to rise, and may wrap", () => {
  const { claim } = open();
  const verdicts = [2 ** 32 - 2, 2 ** 32 - 2, 2 ** 32 - 3, 0, 2 ** 32 - 1, 1].map((pathId) =>
    claim(100, row([4, 0], [5, 5]), { pathId }),
  );
  expect(verdicts).toEqual(["Ok", "StalePath", "StalePath", "Ok", "StalePath", "Ok"]);
});

test("a move that misses a corner by less than rounding is refused, and one right up to a wall is not", () => {
  const grid = new Grid(8, 8);
  grid.setBlocked(4, 3, true);
  const { simulation, send } = simulationOn(grid, { x: 1, y: 1 }, 32);
  const move = (from, goal) => {
    simulation.control({ op: "teleport", id: 0, to: from });
    expect(oracleBlocked(grid, from, goal)).toBe(false);
    return send(MessageType.MoveReq, encodeMoveReq(goal, 0));
  };
  expect(
    move({ x: 24.657155447639525, y: 25.907808242365718 }, { x: 35.67142227618024, y: 35.046095878817155 }),
  ).toBe("ThroughWall");
  const besideWall = { x: 32 - 1e-13, y: 28 };
  expect(move({ x: 20, y: 20 }, besideWall)).toBe("Ok");
  expect(move(besideWall, { x: 20, y: 20 })).toBe("Ok");
  expect(move(besideWall, { ...besideWall, y: 40 })).toBe("Ok");
});
