import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Grid } from "../../../shared/map/grid.js";
import { pointBlocked } from "../../../shared/map/line.js";
import { Terrain } from "../../../shared/map/terrain.js";
import { cellCenter, cellOf } from "../../../shared/math/geometry.js";
import { pick, seededRandom } from "../../../shared/math/random.js";
import { paceAt } from "../../../shared/movement/motion.js";
import { MAX_ROUTE_CORNERS } from "../../../shared/movement/route-rule.js";
import { planWalk } from "../../../shared/pathfinding/plan-walk.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../../shared/protocol/path-packet.js";
import { encodeDash, encodePace, encodeRoute } from "../../../shared/protocol/timed-requests.js";
import { Simulation } from "../../../shared/simulation/simulation.js";
import { restoreSnapshot, takeSnapshot } from "../../../shared/simulation/snapshot.js";
import { LEGEND, randomGround, randomPoint, randomStandingPoint } from "../../support/ground.js";
import { randomRequest } from "../../support/requests.js";
import { runs } from "../../support/runs.js";

const DASH = { distance: 24, durationTicks: 4, cooldownTicks: 0 };
const EAST = { x: 1, y: 0 };

function runner(simulation = new Simulation(new Grid(100, 9), 100), fields = {}) {
  const id = simulation.freeId();
  const start = { at: cellCenter(4, 4), speed: 32, allowance: 22, ...fields };
  const body = simulation.add({ op: "add", id, key: `s${id}`, name: "", ...start });
  const control = (op, rest) => simulation.control({ op, id, ...rest });
  const send = (type, payload) =>
    simulation.request({ op: "request", id, type, payload, timed: true, stale: false }).admission.reason ??
    "Ok";
  control("dashRule", { rule: DASH });
  return {
    simulation,
    body,
    control,
    send,
    dash: (startTick, direction = EAST) => send(MessageType.Dash, encodeDash({ startTick, direction })),
    pace: (startTick, pace) => send(MessageType.Pace, encodePace({ startTick, pace })),
    walk: () => send(MessageType.FarMoveReq, encodeMoveReq({ x: 160, y: 36 }, 0)),
    /** Returns the ticks with which a dash began. */
    step: (ticks) => dashTicksOf(simulation, ticks),
  };
}

function dashTicksOf(simulation, ticks) {
  return Array.from({ length: ticks }).flatMap(() => {
    simulation.step();
    return simulation.dashes.map(() => simulation.tick);
  });
}

describe("a dash asked for during a push or another dash", () => {
  test("leaves the push whole when the game slows the player", () => {
    const { body, control, dash, step } = runner();
    control("push", { offset: { x: 80, y: 0 }, ticks: 8 });
    step(1);
    expect([dash(107), dash(108, { x: -1, y: 0 })]).toEqual(["BadSpeed", "Ok"]);
    step(1);
    control("speed", { speed: 4 });
    expect(step(6)).toEqual([]);
    expect(body.mover.pos.x).toBeCloseTo(36 + 80);
    expect(step(4)).toEqual([109]);
    expect(body.mover.pos.x).toBeCloseTo(36 + 80 - 24);
  });

  test("is called off by a speed of 0, and the first is not announced again", () => {
    const { body, control, dash, step } = runner();
    dash(100);
    expect(step(1)).toEqual([101]);
    expect(dash(104)).toBe("Ok");
    control("speed", { speed: 0 });
    expect(step(10)).toEqual([]);
    expect(body.mover.pos.x).toBeCloseTo(36 + 24);
  });
});

test("a dash that has yet to begin is announced by a restored snapshot too", () => {
  const { simulation, dash } = runner();
  dash(103);
  expect(dashTicksOf(restoreSnapshot(simulation.grid, undefined, takeSnapshot(simulation)), 10)).toEqual([
    104,
  ]);
});

describe("pace", () => {
  test("of the step just taken can still be read after a call by the game", () => {
    const { body, control, pace, step } = runner();
    control("maxPace", { maxPace: 2 });
    expect([pace(100, 2), pace(101, 0.1)]).toEqual(["Ok", "Ok"]);
    step(1);
    control("speed", { speed: 30 });
    expect([paceAt(body.motion, 100), paceAt(body.motion, 101)]).toEqual([2, 0.1]);
  });

  test("returns to 1 with the maximum, for a client that never picks one", () => {
    const { body, control, walk, step } = runner();
    walk();
    control("maxPace", { maxPace: 0.5 });
    step(20);
    expect(body.mover.pos.x).toBeCloseTo(36 + 16, 0);
    control("maxPace", { maxPace: 1 });
    step(20);
    expect(body.mover.pos.x).toBeCloseTo(36 + 16 + 32, 0);
  });

  test("of a rooted player whom the game walks keeps to a lowered maximum", () => {
    const { body, control, pace, step } = runner();
    pace(100, 0.2);
    control("root", { rooted: true });
    control("route", { corners: [{ x: 356, y: 36 }] });
    control("maxPace", { maxPace: 0.5 });
    step(20);
    expect(body.mover.pos.x).toBeCloseTo(36 + 16);
  });
});

test("new terrain speeds that leave a leg's cost as it was still change how it is walked", () => {
  const rows = ["~~==...."];
  const simulation = new Simulation(Grid.fromRows(rows), 100, Terrain.fromRows(rows, LEGEND));
  const profileOf = (swamp, road) => ({ radius: 0, terrainSpeeds: { swamp, road } });
  const { body, control, step } = runner(simulation, { at: { x: 8, y: 4 }, profile: profileOf(1, 1) });
  control("route", { corners: [{ x: 32, y: 4 }] });
  control("profile", { profile: profileOf(0.5, 2) });
  step(5);
  expect(body.mover.pos.x).toBeCloseTo(8 + 4);
});

test("a request reads a bounded number of cells and leaves a bounded track, however many came before", () => {
  const side = 600;
  const chequered = Array.from({ length: side }, (_, y) => (y % 2 ? "~=" : "=~").repeat(side / 2));
  const grid = new Grid(side, side);
  const terrain = Terrain.fromRows(chequered, LEGEND);
  let reads = 0;
  for (const [object, method] of [
    [grid, "blocked"],
    [terrain, "numberAt"],
  ]) {
    const read = object[method].bind(object);
    object[method] = (x, y) => {
      reads++;
      return read(x, y);
    };
  }
  const profile = { radius: 16, terrainSpeeds: {} };
  const { simulation, body, control, send, pace, dash } = runner(new Simulation(grid, 100, terrain), {
    at: cellCenter(300, 300),
    profile,
  });
  control("maxPace", { maxPace: 3 });
  control("dashRule", { rule: { ...DASH, cooldownTicks: 40 } });
  const random = seededRandom(1);
  const route = (count, units) => () => {
    const { x, y } = body.mover.pos;
    const corners = Array.from({ length: count }, (_, index) => {
      const away = index % 2 ? 0 : units * 0.7;
      return { x: x + away, y: y + away * 0.99 };
    });
    return send(MessageType.RouteClaim, encodeRoute({ startTick: simulation.tick + 10, corners }));
  };
  /** Each begins later than the last, so that it adds to the track and replaces nothing. */
  const lateClaim = () => {
    const { x, y } = cellOf(body.motion.track.at(-1));
    const first = Math.min(Math.ceil(body.motion.track.at(-1).tick) - simulation.tick, 470);
    const points = Array.from({ length: 128 }, (_, index) => ({ x, y, tick: Math.max(first, 0) + index }));
    const packet = { pathId: body.motion.lastPathId + 1, mapVersion, startTick: simulation.tick, points };
    return send(MessageType.PathClaim, encodePathPacket(packet));
  };
  const mapVersion = grid.version;
  const requests = [
    route(1, 2000),
    route(MAX_ROUTE_CORNERS, 33),
    route(MAX_ROUTE_CORNERS, 2000),
    lateClaim,
    lateClaim,
    () => pace(simulation.tick + Math.floor(random() * 11), 0.1 + 3 * random()),
    () => dash(simulation.tick, { x: random() - 0.5, y: random() - 0.5 }),
    () => simulation.request(randomRequest(body, simulation.tick, random)).admission.reason ?? "Ok",
  ];
  const most = { reads: 0, waypoints: 0, paces: 0 };
  const accepted = new Set();
  for (let count = 0; count < 3000; count++) {
    const request = pick(requests, random);
    reads = 0;
    if (request() === "Ok") accepted.add(request);
    most.reads = Math.max(most.reads, reads);
    most.waypoints = Math.max(most.waypoints, body.motion.track.length);
    most.paces = Math.max(most.paces, body.motion.paces?.length ?? 0);
    if (count % 10 === 9) simulation.step();
  }
  expect(requests.filter((request) => !accepted.has(request))).toEqual([requests[2]]);
  expect(most.reads).toBeGreaterThan(1000);
  expect(most.reads).toBeLessThan(20_000);
  expect(most.waypoints).toBeLessThan(1500);
  expect(most.paces).toBeLessThanOrEqual(13);
});

test("closing cells disturbs exactly the bodies that a scan of all would", () => {
  class Scanning extends Simulation {
    bodiesNear() {
      return this.bodies.filter(Boolean);
    }
  }
  const total = { stopped: 0, pushed: 0, near: 0, bodies: 0 };
  const play = (seed, Kind) => {
    const random = seededRandom(seed);
    const map = randomGround(random, 7, { maxSide: 30 });
    const simulation = new Kind(map.grid, 100, map.terrain);
    const story = [];
    const randomProfile = () => ({
      radius: pick([0, 0, 1, 3.9, 4, 16], random),
      terrainSpeeds: pick([{}, { water: 1 }], random),
    });
    for (let round = 0; round < 120; round++) {
      const profile = randomProfile();
      const ground = simulation.grounds.for(profile);
      const at = randomStandingPoint(random, ground);
      // One who was put on the refuge may not fit there. A room finds each a refuge of their own.
      const bodies = simulation.bodies.filter(Boolean);
      for (const { id, ground, mover } of bodies)
        if (pointBlocked(ground, mover.pos)) simulation.control({ op: "remove", id });
      if (at && bodies.length < 12) runner(simulation, { at, profile });
      const body = pick(simulation.bodies, random);
      if (body) {
        const { id, mover } = body;
        const walk = planWalk(body.ground, mover.pos, randomPoint(random, ground), { exact: true });
        const commands = [
          { op: "route", id, corners: walk.corners ?? [] },
          { op: "route", id, corners: walk.corners ?? [] },
          { op: "push", id, offset: { x: 80 * random() - 40, y: 80 * random() - 40 }, ticks: 10 },
          at
            ? { op: "profile", id, profile, to: pointBlocked(ground, mover.pos) ? at : undefined }
            : undefined,
          { op: "remove", id },
        ];
        for (let left = 3; left > 0; left--) simulation.request(randomRequest(body, simulation.tick, random));
        simulation.control(pick(commands, random) ?? { op: "stop", id });
      }
      simulation.step();
      const cells = Array.from({ length: pick([1, 1, 3], random) }, () =>
        cellOf(randomPoint(random, map)),
      ).filter(({ x, y }) => !map.grid.blocked(x, y));
      const near = simulation.bodiesNear(cells).length;
      const door = { op: "cells", cells, refuge: randomPoint(random, map) };
      const { stopped, pushed } = simulation.setCells({ ...door, blocked: true });
      simulation.setCells({ ...door, blocked: false });
      story.push([stopped, pushed].map((some) => some.map(({ id, mover }) => [id, mover.pos])));
      if (Kind === Scanning) total.bodies += near;
      else total.near += near;
      total.stopped += stopped.length;
      total.pushed += pushed.length;
    }
    return JSON.stringify([story, takeSnapshot(simulation)]);
  };
  fc.assert(
    fc.property(fc.noShrink(fc.nat()), (seed) => play(seed, Simulation) === play(seed, Scanning)),
    { numRuns: runs(40) },
  );
  expect(Math.min(total.stopped, total.pushed)).toBeGreaterThan(runs(200));
  expect(total.near).toBeLessThan(total.bodies / 3);
});
