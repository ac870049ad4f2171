import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createLog } from "../../rooms/base/log.js";
import { cellCenter, distance, MessageType } from "../../shared/index.js";
import { canWalk } from "../../shared/map/line.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { encodeRoute } from "../../shared/protocol/timed-requests.js";
import { openRecorder } from "../../src/recording/recorder.js";
import { replayFile } from "../../src/recording/replay.js";
import { randomRequest } from "../support/requests.js";
import { runs } from "../support/runs.js";
import { tempFolder } from "../support/temp.js";
import { isOnLines, tileMap, town } from "./support.js";

const SEED = Number(process.env.TEST_SEED ?? 1);
const SIDE = 12;
const TICKS = 500;
const AGAINST = { v: [0, -1], "^": [0, 1], ">": [-1, 0], "<": [1, 0] };

/** A crowd that sends anything, while the game adds, removes, hides, teleports, pushes and shuts doors on it. */
async function play(seed, steps) {
  const random = seededRandom(seed);
  const below = (count) => Math.floor(random() * count);
  const rows = Array.from({ length: SIDE }, (_, y) =>
    Array.from({ length: SIDE }, (_, x) =>
      x + y === 0 ? "S" : pick([..."..............................###~~==v^<>"], random),
    ).join(""),
  );
  const folder = tempFolder();
  const recorder = await openRecorder({ folder, log: createLog("error") });
  const { world, room, told } = await town(rows, {
    steps,
    solid: true,
    observers: [recorder],
    speed: pick([20, 32, 75], random),
  });
  const { simulation } = room.engine.zone;
  const anyCell = () => ({ x: below(SIDE), y: below(SIDE) });
  const freePlace = () => {
    const { x, y } = anyCell();
    return room.walls.blocked(x, y) ? freePlace() : cellCenter(x, y);
  };
  const spawn = () => {
    const actor = room.spawnNpc({
      name: "",
      at: freePlace(),
      solid: random() < 0.85,
      radius: pick([0, 0, 3], random),
    });
    actor.allowDash({ distance: 8 + below(30), durationMs: 50 + below(200), cooldownMs: 500 });
    actor.setMaxPace(2);
  };
  for (let count = 0; count < 16; count++) spawn();
  const door = anyCell();
  const inLine = (actor) => {
    let { x, y } = actor.cell;
    const corners = [0, 1, 2].map(() => {
      const count = below(4);
      [x, y] = [x + count * (below(3) - 1), y + count * (below(3) - 1)];
      return cellCenter(x, y);
    });
    const payload = encodeRoute({ startTick: room.tick + below(3), corners: corners.slice(0, 1 + below(3)) });
    return {
      op: "request",
      id: actor.body.id,
      type: MessageType.RouteClaim,
      payload,
      timed: true,
      stale: false,
    };
  };
  const calls = [
    (actor) => actor.teleport(freePlace()),
    (actor) => actor.push({ x: below(60) - 30, y: below(60) - 30 }, below(400)),
    (actor) => actor.walkTo(freePlace()),
    (actor) => actor.walkTo(freePlace()),
    (actor) => actor.stop(),
    (actor) => actor.root(below(300)),
    (actor) => actor.setSpeed(pick([0, 5, 32, 32, 32, 100, 500], random)),
    (actor) => actor.setMaxPace(pick([0.5, 2], random)),
    (actor) => actor.setRadius(pick([0, 3], random)),
    (actor) => actor.setTerrainSpeeds({ swamp: pick([0.2, 2], random) }),
    (actor) => actor.setHidden(!actor.hidden && random() < 0.5),
    (actor) => actor.setSolid(random() < 0.8),
    (actor, other) => actor === other || actor.follow(other),
    (actor) => [room.removeNpc(actor), spawn()],
    () => door.x + door.y > 0 && (random() < 0.5 ? room.closeCells([door]) : room.openCells([door])),
    (actor) =>
      rows[actor.cell.y][actor.cell.x] === "." &&
      random() < 0.2 && [room.openCells([door]), Object.assign(door, actor.cell), room.closeCells([door])],
  ];

  const heldCell = ({ position: { x, y }, heading, moving }) => {
    const ahead = (units, towards) => {
      const cells = units / 8 - 0.5;
      if (!moving || Math.abs(cells - Math.round(cells)) < 1e-7) return Math.round(cells);
      return towards > 0 ? Math.ceil(cells) : Math.floor(cells);
    };
    return { x: ahead(x, heading.x), y: ahead(y, heading.y) };
  };
  let walked = 0;
  let shared = [];
  for (let tick = 0; tick < TICKS; tick++) {
    const anyone = () => pick([...room.actors.values()], random);
    for (let count = 0; count < 3; count++) {
      const actor = anyone();
      simulation.request(random() < 0.5 ? inLine(actor) : randomRequest(actor.body, room.tick, random));
    }
    if (random() < 0.7) pick(calls, random)(anyone(), anyone());
    // A recording that begins in the thick of it has to hold the same cells.
    if (tick === TICKS / 2) await world.reloadMap(tileMap(rows));
    const actors = [...room.actors.values()];
    const holders = actors.filter(({ solid, hidden }) => solid && !hidden);
    const before = actors.map((actor) => ({ position: actor.position, cell: actor.cell }));
    const standing = holders.filter(({ moving }) => !moving).map((actor) => ({ actor, cell: actor.cell }));
    await world.step();

    const where = `seed ${seed}, tick ${tick}`;
    for (const [index, actor] of actors.entries()) {
      const { position, cell } = actor;
      const from = before[index];
      walked += distance(from.position, position);
      if (room.walls.blocked(cell.x, cell.y)) expect.fail(`${where}: in a wall`);
      if (steps && !isOnLines(position, steps))
        expect.fail(`${where}: off the lines at ${position.x}, ${position.y}`);
      if (steps && !actor.moving && distance(position, cellCenter(cell.x, cell.y)) > 0)
        expect.fail(`${where}: rests off a centre`);
      const [dx, dy] = [cell.x - from.cell.x, cell.y - from.cell.y];
      for (const { x, y } of Math.abs(dx) + Math.abs(dy) === 1 ? [cell, from.cell] : []) {
        const against = AGAINST[rows[y][x]];
        if (against && (dx !== -against[0] || dy !== -against[1]))
          expect.fail(`${where}: the wrong way at ${x}, ${y}`);
      }
      const guard = standing.find(
        (each) =>
          !each.actor.moving && distance(each.cell, each.actor.cell) + distance(each.cell, cell) === 0,
      );
      // With steps, someone who is not solid may have been stepping there before the other came.
      const mayEnter = steps ? !holders.includes(actor) : actor.radius > 0;
      if (guard && guard.actor !== actor && (dx || dy) && !mayEnter)
        expect.fail(`${where}: entered a held cell`);
    }
    if (!steps) continue;
    const cells = holders.map(heldCell);
    const twice = cells.filter(
      (cell, index) => cells.findIndex((other) => distance(cell, other) === 0) !== index,
    );
    for (const cell of twice)
      if (
        !shared.some((known) => distance(known, cell) === 0) &&
        !isShutIn(holders[0].body.ground, cell, cells)
      )
        expect.fail(`${where}: two hold ${cell.x}, ${cell.y}`);
    shared = twice;
  }
  expect([walked > 1500, told("blocked").length > 3]).toEqual([true, true]);
  expect(world.logs.filter(({ level }) => level === "error")).toEqual([]);
  await world.close();
  await recorder.close();
  const outcomes = readdirSync(folder).map((name) => replayFile(join(folder, name)).outcome.kind);
  expect(outcomes).toEqual(["ended", "ended"]);
}

/** Whether every cell that can be walked to from this one is held, as on a ledge that leads into a wall. */
function isShutIn(ground, start, held) {
  const region = [start];
  for (const { x, y } of region) {
    for (const [dx, dy] of Object.values(AGAINST)) {
      const next = { x: x + dx, y: y + dy };
      const isNew = region.every((cell) => distance(cell, next) > 0);
      if (isNew && canWalk(ground, cellCenter(x, y), cellCenter(next.x, next.y))) region.push(next);
    }
  }
  return region.every((cell) => held.some((other) => distance(cell, other) === 0));
}

test.each([4, 8, undefined])(
  "with steps %s, nobody leaves the lines, climbs a ledge or shares a held cell, and it all replays",
  async (steps) => {
    for (let game = 0; game < runs(40, 1 / 20); game++) await play(SEED * 1000 + game, steps);
  },
  300_000,
);
