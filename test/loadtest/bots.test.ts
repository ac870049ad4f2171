import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mapOf } from "../../loadtest/bench/workload.js";
import { FrameReader, Opcode } from "../../loadtest/bots/frame-reader.js";
import { KnownRoom } from "../../loadtest/bots/known-room.js";
import { ViewCheck } from "../../loadtest/bots/view-check.js";
import { GAITS, Walker } from "../../loadtest/bots/walker.js";
import { packagePath } from "../../rooms/base/package-root.js";
import { frameOf, pingFrame } from "../../rooms/wire/frames.js";
import { cellCenter, cellOf, distance } from "../../shared/math/geometry.js";
import { seededRandom } from "../../shared/math/random.js";
import { paceAt } from "../../shared/movement/motion.js";
import { allowanceCap } from "../../shared/movement/track.js";
import { REQUEST_KINDS } from "../../shared/simulation/requests.js";
import { Simulation } from "../../shared/simulation/simulation.js";
import { loadMaps } from "../../src/maps/load.js";

test("the frame reader finds every message and skips state, however the stream is cut", () => {
  const frame = fc.record({
    code: fc.constantFrom(14, 15, 17, "ping"),
    size: fc.constantFrom(1, 2, 29, 125, 126, 700, 65_536),
  });
  const cuts = fc.array(fc.constantFrom(1, 2, 3, 7, 100, 5000, 90_000), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(frame, { maxLength: 8 }), cuts, (frames, sizes) => {
      const wanted = [];
      const stream = Buffer.concat(
        frames.map(({ code, size }, index) => {
          const payload = Buffer.alloc(code === "ping" ? size % 125 : size, index);
          if (code !== "ping") payload[0] = code;
          if (code === "ping" || code === 17)
            wanted.push([code === 17 ? Opcode.Binary : Opcode.Ping, payload.toString("hex")]);
          return code === "ping" ? pingFrame(payload) : frameOf(payload);
        }),
      );
      const found = [];
      const reader = new FrameReader((opcode, payload) => found.push([opcode, payload.toString("hex")]));
      const reused = Buffer.alloc(90_000);
      for (let at = 0, turn = 0; at < stream.length; turn++) {
        const length = stream.copy(reused, 0, at, at + (turn < 300 ? sizes[turn % sizes.length] : 5000));
        reader.read(reused, length);
        reused.fill(15, 0, length);
        at += length;
      }
      expect(found).toEqual(wanted);
    }),
    { seed: 1, numRuns: 200 },
  );
});

describe.each(GAITS.filter((gait) => gait !== "game"))("a walker with the gait %s", (gait) => {
  // Without terrain, so that the distance walked shows any pause.
  test.each(loadMaps([packagePath("maps")]).map((map) => ({ ...map, terrain: undefined })))(
    "is never refused, keeps moving and avoids portals in $name",
    (map) => {
      const ticks = 4000;
      const isPortal = ({ x, y }) =>
        map.portals.some((p) => x >= p.x && y >= p.y && x < p.x + p.width && y < p.y + p.height);
      expect(isPortal(map.portals[0])).toBe(true);
      const simulation = new Simulation(map.grid, 0, map.terrain);
      const at = cellCenter(map.spawns[0].x, map.spawns[0].y);
      const body = simulation.add({
        op: "add",
        id: 0,
        key: "a",
        name: "a",
        at,
        speed: 32,
        allowance: allowanceCap(32),
      });
      const walker = new Walker(map, gait, seededRandom(3), body.motion);
      const verdicts = new Set();
      let walked = 0;
      let onPortal = 0;
      for (let tick = 0; tick < ticks; tick++) {
        const request = walker.dueTick <= tick ? walker.next(tick) : undefined;
        if (request) {
          const { admission } = simulation.request({
            op: "request",
            id: 0,
            ...request,
            timed: true,
            stale: false,
          });
          verdicts.add(admission.ok ? "Ok" : admission.reason);
        }
        const before = body.mover.pos;
        simulation.step();
        walked += distance(before, body.mover.pos);
        if (isPortal(cellOf(body.mover.pos))) onPortal++;
      }
      expect([...verdicts]).toEqual(["Ok"]);
      expect(onPortal).toBe(0);
      expect(walked / (ticks * 1.6)).toBeGreaterThan(0.9);
      expect(distance(walker.positionAt(ticks), body.mover.pos)).toBeLessThan(1e-6);
    },
  );
});

test("walkers with the game gait sprint, dash, follow and take routes over terrain with a body, and are never refused", () => {
  const map = mapOf({ name: "game", players: 12 });
  const simulation = new Simulation(map.grid, 0, map.terrain);
  const profile = { radius: 3, terrainSpeeds: { swamp: 0.25 } };
  const random = seededRandom(5);
  const room = new KnownRoom();
  const bots = map.spawns.slice(0, 8).map(({ x, y }, id) => {
    const at = cellCenter(x, y);
    const body = simulation.add({
      op: "add",
      id,
      key: `${id}`,
      name: "",
      at,
      speed: 32,
      allowance: 0,
      profile,
    });
    body.motion = {
      ...body.motion,
      maxPace: 1.5,
      dashRule: { distance: 32, durationTicks: 4, cooldownTicks: 40 },
    };
    const chases = { count: 0 };
    const walker = new Walker(map, "game", random, body.motion, (near) => {
      const other = room.walkerNear(near, walker);
      return other && { positionAt: (tick) => ++chases.count && other.positionAt(tick) };
    });
    walker.correct(body.motion, body.ground, []);
    room.walkers.add(walker);
    return { body, walker, chases };
  });
  const verdicts = new Set();
  const paces = new Set();
  for (let tick = 0; tick < 2000; tick++) {
    for (const { body, walker } of bots) {
      const request = walker.dueTick <= tick ? walker.next(tick) : undefined;
      if (!request) continue;
      const command = { op: "request", id: body.id, ...request, timed: true, stale: false };
      const { admission, wantedTick, startTick } = simulation.request(command);
      verdicts.add(`${REQUEST_KINDS[request.type].name} ${admission.ok} ${startTick - wantedTick}`);
      paces.add(paceAt(body.motion, tick));
    }
    simulation.step();
  }
  expect([...verdicts].sort()).toEqual(["Dash true 0", "MoveReq true 0", "Pace true 0", "PathClaim true 0"]);
  expect([...paces].sort()).toEqual([1, 1.5]);
  expect(bots.filter(({ chases }) => chases.count > 10).length).toBeGreaterThan(4);
  for (const { body, walker } of bots)
    expect(distance(walker.positionAt(2000), body.mover.pos)).toBeLessThan(1e-6);
});

describe("the view check", () => {
  const reply = { reason: "Ok", echo: 0, tick: 105, x: 1008, y: 1000 };
  const ownLeg = { fromX: 1000, fromY: 1000, toX: 1016, toY: 1000, startTick: 100, endTick: 110 };

  function faultsOf(before, after = before, others = {}, checksRange = true) {
    const faults = [];
    let entities = new Map(Object.entries(before));
    const check = new ViewCheck({
      ownId: "me",
      entities: () => entities,
      aoiBlockCells: () => (checksRange ? 16 : undefined),
      othersAt: () => Object.entries(others),
      checked: () => {},
      fault: (fault) => faults.push(fault),
    });
    check.replied(reply);
    entities = new Map(Object.entries(after));
    check.patched();
    return faults;
  }

  test("passes a true view, whether the state agrees before the tick's patch or after", () => {
    const near = { x: 1050, y: 1000 };
    expect(faultsOf({ me: ownLeg, near }, undefined, { near, far: { x: 1500, y: 1000 } })).toEqual([]);
    expect(faultsOf({ me: { x: 1006.4, y: 1000 } }, { me: { x: 1008, y: 1000 } })).toEqual([]);
  });

  test("leaves out who is in view when the game decides that", () => {
    const hidden = { near: { x: 1050, y: 1000 } };
    expect(faultsOf({ me: ownLeg, watched: { x: 1400, y: 1000 } }, undefined, hidden, false)).toEqual([]);
    expect(faultsOf({}, undefined, {}, false)).toEqual(["own position"]);
  });

  test("names each kind of wrong view", () => {
    expect(faultsOf({ me: { ...ownLeg, endTick: 111 } })).toEqual(["own position"]);
    expect(faultsOf({})).toEqual(["own position"]);
    expect(faultsOf({ me: ownLeg, ghost: { x: 1400, y: 1000 } })).toEqual(["entity out of range"]);
    expect(faultsOf({ me: ownLeg, empty: {} })).toEqual(["entity out of range"]);
    expect(faultsOf({ me: ownLeg }, undefined, { near: { x: 1050, y: 1000 } })).toEqual([
      "neighbour missing",
    ]);
  });
});
