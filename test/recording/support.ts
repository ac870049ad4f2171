import { readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { pointBlocked } from "../../shared/map/line.js";
import { Terrain } from "../../shared/map/terrain.js";
import { cellCenter, cellOf } from "../../shared/math/geometry.js";
import { pick } from "../../shared/math/random.js";
import { timeClaim } from "../../shared/movement/claims.js";
import { waypointAt } from "../../shared/movement/track.js";
import { planRoute } from "../../shared/pathfinding/plan-route.js";
import { planWalk } from "../../shared/pathfinding/plan-walk.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../shared/protocol/path-packet.js";
import { Simulation } from "../../shared/simulation/simulation.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import { openRecorder } from "../../src/recording/recorder.js";
import { LEGEND } from "../support/ground.js";
import { mapOf } from "../support/maps.js";
import { randomRequest } from "../support/requests.js";
import { tempFolder } from "../support/temp.js";

export const EPOCH_MS = Date.UTC(2030, 0, 2, 3, 4, 5);

const ROWS = [
  "S...........",
  "..##~~..#.==",
  "..#~~~..#.==",
  "====~~###.==",
  "~~..=.~~..==",
  ".#..#.ww..~~",
  "..#...ww##..",
  "====........",
];
const PROFILES = [
  { radius: 0, terrainSpeeds: {} },
  { radius: 0, terrainSpeeds: { water: 0.7, swamp: 1 } },
  { radius: 2.5, terrainSpeeds: {} },
  { radius: 3.9, terrainSpeeds: { road: 3, water: 1 } },
];
const DOOR = [3, 4, 5].map((x) => ({ x, y: 4 }));

/** A recorder on a real folder, with a wall clock that follows the ticks. */
export async function recording({ folder = tempFolder(), ...options } = {}) {
  const logs = [];
  const keep = (fields, message) => logs.push({ message, ...fields });
  const clock = { unixMs: EPOCH_MS };
  const log = { info: keep, warn: keep, error: keep };
  const recorder = await openRecorder({ folder, log, unixMs: () => clock.unixMs, ...options });
  onTestFinished(() => recorder.close());
  return {
    recorder,
    folder,
    logs,
    clock,
    files: () =>
      readdirSync(folder)
        .sort()
        .map((name) => join(folder, name)),
    /** A simulation that the recorder has been told of. */
    room(name = "yard", map = { ...mapOf(name, ROWS), terrain: Terrain.fromRows(ROWS, LEGEND) }) {
      const simulation = new Simulation(map.grid.clone(), 0, map.terrain);
      recorder.opened({ roomId: "room", map, channel: 1, zone: { simulation } });
      return {
        simulation,
        add: (name, at = cellCenter(0, 0), playerId = undefined, fields = {}) => {
          const id = simulation.freeId();
          return simulation.add({
            op: "add",
            id,
            key: `s${id}`,
            name,
            playerId,
            at,
            speed: 32,
            allowance: 22,
            ...fields,
          });
        },
        request: (id, type, payload, fields = {}) =>
          simulation.request({ op: "request", id, type, payload, timed: false, stale: false, ...fields }),
        step(ticks = 1) {
          for (let count = 0; count < ticks; count++) {
            clock.unixMs += TICK_MS;
            simulation.step();
            simulation.newLegs.length = 0;
          }
        },
      };
    },
  };
}

/** One random input, of any kind that there is. */
export function meddle(room, random) {
  const { simulation } = room;
  const { grid, tick } = simulation;
  const bodies = simulation.bodies.filter(Boolean);
  const profile = pick(PROFILES, random);
  if (bodies.length < 6) {
    const fields = random() < 0.5 ? { profile, lastDashTick: tick - 5 } : {};
    return room.add(`Bot ${tick}`, undefined, random() < 0.5 ? `account:${tick}` : undefined, fields);
  }

  const body = pick(bodies, random);
  const { id, mover, motion } = body;
  const target = { x: Math.floor(random() * grid.width), y: Math.floor(random() * grid.height) };
  const { corners } = planRoute(grid, cellOf(mover.pos), target);
  const goal = { x: mover.pos.x + 40 * (random() - 0.5), y: mover.pos.y + 40 * (random() - 0.5) };
  const move = (fields) =>
    room.request(id, MessageType.MoveReq, encodeMoveReq(goal, (tick + 3) * TICK_MS), fields);
  const claim = () => {
    const pathId = Math.floor(tick + random() * 100);
    const packet = timeClaim(grid, { start: body.now(tick), corners, speed: motion.speed, pathId });
    if (packet) room.request(id, MessageType.PathClaim, encodePathPacket(packet));
  };
  const control = (command) => () => simulation.control({ id, ...command });
  const blocked = !grid.blocked(DOOR[0].x, DOOR[0].y);
  const request = (type) => () => simulation.request(randomRequest(body, tick, random, type));
  const dash = () => {
    const rule = { distance: 40 * random(), durationTicks: 8, cooldownTicks: 4 };
    if (!motion.dashRule) control({ op: "dashRule", rule })();
    request(MessageType.Dash)();
  };
  const refuge = cellCenter(0, 0);
  const fits = !pointBlocked(simulation.grounds.for(profile), mover.pos);
  return pick(
    [
      move,
      claim,
      claim,
      () => move({ timed: true }),
      () => move({ stale: random() < 0.5 }),
      control({ op: "speed", speed: 5 + random() * 60 }),
      control({ op: "root", rooted: random() < 0.3 }),
      control({ op: "teleport", to: { x: 4 + random() * 88, y: 3.95 + random() * 0.1 } }),
      control({ op: "walk", corners: body.ground.hasTerrainWalls || body.ground.radius > 0 ? [] : corners }),
      control({ op: random() < 0.3 ? "remove" : "stop" }),
      () =>
        simulation.setCells({ op: "cells", cells: DOOR, blocked, refuge, ownRefuges: [{ id, at: refuge }] }),
      request(),
      request(MessageType.RouteClaim),
      request(MessageType.FarMoveReq),
      request(MessageType.Pace),
      dash,
      dash,
      control({
        op: "route",
        corners: planWalk(body.ground, mover.pos, goal, { exact: true }).corners ?? [],
      }),
      () => {
        const startTick = tick + 3;
        const from = waypointAt(motion.track, startTick, motion.speed);
        const { corners = [] } = planWalk(body.ground, from, goal);
        simulation.control({ op: "route", id, corners, startTick, endTick: tick + 20 });
      },
      control({ op: "profile", profile, to: fits ? undefined : refuge }),
      control({ op: "maxPace", maxPace: 0.5 + 2 * random() }),
      control({ op: "dashRule", rule: undefined }),
      control({ op: "push", offset: { x: goal.x - mover.pos.x, y: goal.y - mover.pos.y }, ticks: 9 }),
    ],
    random,
  )();
}

/** Plays at random, letting the disk keep up. */
export async function play({ recorder }, room, random, ticks, afterTick = () => {}) {
  for (let count = 0; count < ticks; count++) {
    if (random() < 0.7) meddle(room, random);
    room.step();
    afterTick();
    await recorder.drained();
  }
}
