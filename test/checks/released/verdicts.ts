import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Grid } from "../../../shared/map/grid.js";
import { pointBlocked } from "../../../shared/map/line.js";
import { type Cell, cellCenter, cellOf, type Point } from "../../../shared/math/geometry.js";
import { pick, type Random, seededRandom } from "../../../shared/math/random.js";
import { cornerPoints, timeClaim } from "../../../shared/movement/claims.js";
import { planRoute } from "../../../shared/pathfinding/plan-route.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodePathPacket } from "../../../shared/protocol/path-packet.js";
import type { Body } from "../../../shared/simulation/body.js";
import type { BodyCommand, Command } from "../../../shared/simulation/commands.js";
import { Simulation } from "../../../shared/simulation/simulation.js";
import { randomRequest } from "../../support/requests.js";

const ROOMS = 300;
const TICKS = 400;
const SIDE_CELLS = 20;
const BODIES = 4;
const SPEEDS = [0, 0.01, 5, 11.3, 32, 32, 32, 77, 400, 1e6];

/**
 * Gives the built release's simulation and today's the same random inputs, of the kinds that the release had.
 * Throws at the first verdict, position or leg that differs in any bit. Resolves to a summary.
 */
export async function compareSimulations(folder: string): Promise<string> {
  const load = (file: string) => import(pathToFileURL(join(folder, "dist/shared", file)).href);
  const released = { ...(await load("index.js")), ...(await load("simulation/simulation.js")) };
  const verdicts = new Map<string, number>();
  let calls = 0;
  for (let seed = 1; seed <= ROOMS; seed++) {
    const random = seededRandom(seed);
    const wallShare = pick([0, 0.08, 0.25], random);
    const cells = Uint8Array.from({ length: SIDE_CELLS ** 2 }, () => Number(random() < wallShare));
    const origin = pick([0, -10, 4000], random);
    const gridArgs = () => [SIDE_CELLS, SIDE_CELLS, cells.slice(), { x: origin, y: origin }] as const;
    const firstTick = pick([0, 100, 2 ** 26], random);
    const today = new Simulation(new Grid(...gridArgs()), firstTick);
    const before: Simulation = new released.Simulation(new released.Grid(...gridArgs()), firstTick);

    while (today.tick < firstTick + TICKS) {
      const where = `room ${seed}, tick ${today.tick}`;
      for (let left = pick([0, 1, 1, 5], random); left > 0; left--) {
        const command = randomCommand(today, random);
        const expected = carryOut(before, command);
        assert.deepEqual(
          carryOut(today, asGivenToday(today, command)),
          expected,
          `${where}: ${command.op} differs`,
        );
        if (expected.reason) verdicts.set(expected.reason, (verdicts.get(expected.reason) ?? 0) + 1);
        else calls++;
      }
      assert.deepEqual(stepped(today), stepped(before), `${where}: the positions, legs or arrivals differ`);
    }
  }
  const counts = [...verdicts].sort(([, a], [, b]) => b - a).map(([reason, count]) => `${reason} ${count}`);
  return `the same positions over ${ROOMS * TICKS} ticks with ${calls} calls, and the same verdicts (${counts.join(", ")})`;
}

function carryOut(
  simulation: Simulation,
  command: Command,
): { readonly reason?: string; readonly detail?: unknown } {
  if (command.op === "request") {
    // The first release calls `stale` that.
    const request = { ...command, overtaken: command.stale };
    const { admission, ...detail } = simulation.request(request);
    return { reason: admission.ok ? "Ok" : admission.reason, detail };
  }
  if (command.op === "cells") {
    const { stopped, pushed } = simulation.setCells(command);
    return { detail: [stopped.map(idOf), pushed.map(idOf)] };
  }
  if (command.op === "add") simulation.add(command);
  else simulation.control(command);
  return {};
}

/** `walkTo` now gives its route as positions. Old recordings still give cells. */
function asGivenToday({ bodies, grid, tick }: Simulation, command: Command): Command {
  if (command.op !== "walk" || tick % 2 === 0) return command;
  const { mover } = bodies[command.id] as Body;
  return { op: "route", id: command.id, corners: cornerPoints(grid, mover.pos, command.corners) };
}

function stepped(simulation: Simulation): unknown {
  const moved = [...simulation.step()];
  return {
    moved,
    bodies: simulation.bodies.map((body) => body && [body.now(simulation.tick), { ...body.leg }]),
    newLegs: simulation.newLegs.splice(0).map(idOf),
    arrivals: simulation.arrivals.map(idOf),
  };
}

const idOf = ({ id }: Body): number => id;

function randomCommand(simulation: Simulation, random: Random): Command {
  const { grid, tick } = simulation;
  const anywhere = (): Point => {
    const part = (first: number): number => (first + random() * SIDE_CELLS) * 8;
    const at = { x: part(grid.origin.x), y: part(grid.origin.y) };
    if (pointBlocked(grid, at)) return anywhere();
    return random() < 0.5 ? at : cellCenter(cellOf(at).x, cellOf(at).y);
  };
  const bodies = simulation.bodies.filter((body) => body !== undefined);
  const speed = pick(SPEEDS, random);
  if (bodies.length < BODIES) {
    const id = simulation.freeId();
    return { op: "add", id, key: `s${id}`, name: "", at: anywhere(), speed, allowance: 30 * random() };
  }

  const body = pick(bodies, random);
  const { id, mover, motion } = body;
  const route = (): readonly Cell[] => {
    const planned = planRoute(grid, cellOf(mover.pos), cellOf(anywhere()));
    return planned.ok ? planned.corners : [cellOf(mover.pos)];
  };
  const type = pick([MessageType.MoveReq, MessageType.PathClaim], random);
  const request = randomRequest(body, tick, random, type);
  const roll = random();
  if (roll < 0.6) return request;
  if (roll < 0.75) {
    const pathId = (motion.lastPathId ?? 0) + 1;
    const packet =
      motion.speed > 0 &&
      timeClaim(grid, { start: body.now(tick), corners: route(), speed: motion.speed, pathId });
    return packet ? { ...request, type: MessageType.PathClaim, payload: encodePathPacket(packet) } : request;
  }
  if (roll < 0.82) {
    const { x, y } = cellOf(mover.pos);
    const near = (at: number): number => at + Math.floor(random() * 7) - 3;
    const cells = [1, 2]
      .map(() => ({ x: near(x), y: near(y) }))
      .filter((cell) => grid.contains(cell.x, cell.y));
    return { op: "cells", cells, blocked: random() < 0.4, refuge: anywhere() };
  }
  const calls: BodyCommand[] = [
    { op: "speed", id, speed },
    { op: "speed", id, speed },
    { op: "root", id, rooted: random() < 0.2 },
    { op: "teleport", id, to: anywhere() },
    { op: "walk", id, corners: route() },
    { op: random() < 0.3 ? "remove" : "stop", id },
  ];
  return pick(calls, random);
}
