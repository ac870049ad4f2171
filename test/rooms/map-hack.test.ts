import { t } from "@colyseus/schema";
import { expect, onTestFinished, test, vi } from "vitest";
import { distance, Grid, lineBlocked, Terrain } from "../../shared/index.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { SightLines } from "../../shared/sight/sight-lines.js";
import { defineMapState, Entity, MapRoom } from "../../src/index.js";
import { SimulatedSocket } from "../../src/testing/simulated-socket.js";
import { measurePopIn } from "../checks/lag/sight.js";
import { openMap } from "../support/maps.js";
import { runs } from "../support/runs.js";
import { LAG, openWorld } from "../support/world.js";

const SIDE = 36;
const HALF_SECOND_UNITS = 16;
const DOOR = [16, 17, 18].map((y) => ({ x: 18, y }));
const State = defineMapState(Entity.extend({ mood: t.string() }));

/** A wall with a door down the middle, pillars, and four bushes. */
const ROWS = Array.from({ length: SIDE }, (_, y) =>
  Array.from({ length: SIDE }, (_, x) => {
    if (x === 18) return y >= 16 && y <= 18 ? "." : "#";
    if (x % 9 >= 6 && x % 9 <= 7 && y % 9 >= 6 && y % 9 <= 7) return "#";
    return x % 18 >= 10 && x % 18 <= 14 && y % 18 >= 9 && y % 18 <= 13 ? "b" : ".";
  }).join(""),
);
const mapOf = (name) => ({
  ...openMap(name, 1, 1),
  grid: Grid.fromRows(ROWS),
  terrain: Terrain.fromRows(ROWS, { b: { name: "bush", conceals: true } }),
  spawns: [3, 32].flatMap((x) => [3, 32].map((y) => ({ name: "", x, y }))),
});

function bushAt({ x, y }) {
  return ROWS[Math.floor(y / 8)]?.[Math.floor(x / 8)] === "b" ? `${x < 144} ${y < 144}` : undefined;
}

/** The places that half a second's walk leads to, so many units apart. */
function placesAround(walls, { x, y }, spacing) {
  const offsets = Array.from(
    { length: (2 * HALF_SECOND_UNITS) / spacing + 1 },
    (_, index) => index * spacing - HALF_SECOND_UNITS,
  );
  return offsets
    .flatMap((dx) => offsets.map((dy) => ({ x: x + dx, y: y + dy })))
    .filter(
      (place) => distance(place, { x, y }) <= HALF_SECOND_UNITS && !lineBlocked(walls, { x, y }, place),
    );
}

/** The promise, by brute force and with no part of the room's own sight. */
function couldSoonSee({ walls, actors }, viewer, other) {
  if (other === viewer) return true;
  if (other.hidden) return false;
  if (viewer.team !== undefined && other.team === viewer.team) return true;
  const seers = [...actors.values()].filter(
    (each) =>
      each === viewer || (viewer.team !== undefined && each.team === viewer.team && each.sight !== undefined),
  );
  return [32, 8, 2].some((spacing) =>
    seers.some(({ position, sight }) => {
      if (distance(position, other.position) > sight + 2 * HALF_SECOND_UNITS) return false;
      const around = (point) => (spacing > 16 ? [point] : placesAround(walls, point, spacing));
      const targets = around(other.position);
      return around(position).some((from) =>
        targets.some(
          (to) =>
            distance(from, to) <= sight &&
            (bushAt(to) === undefined || bushAt(to) === bushAt(from)) &&
            !lineBlocked(walls, from, to),
        ),
      );
    }),
  );
}

/** Every number that can be read at any offset, as a float32. */
function numbersIn(bytes) {
  const numbers = new Set();
  for (let at = 0; at + 4 <= bytes.length; at++) {
    numbers.add(bytes.readFloatLE(at)).add(bytes.readFloatBE(at));
    if (at + 8 <= bytes.length)
      numbers.add(Math.fround(bytes.readDoubleLE(at))).add(Math.fround(bytes.readDoubleBE(at)));
  }
  return numbers;
}

/** Plays, and reads every message for each client as it is sent. Returns what it found there that should not be. */
async function scanForLeaks(seed, ticks, plant = () => {}) {
  const random = seededRandom(seed);
  const rooms = [];
  /** The places that actors have been at or are going to, by their x as a float32. */
  const places = new Map();
  const leaks = new Set();
  const counts = { traces: 0, unseen: 0, travels: 0 };
  const anywhere = ({ walls }) => {
    const place = { x: random() * SIDE * 8, y: random() * SIDE * 8 };
    return lineBlocked(walls, place, place) ? anywhere({ walls }) : place;
  };
  const notePlace = (actor, { x, y }) => {
    // Cells' centres are anybody's.
    if (Math.fround(x) % 4 !== 0 && Math.fround(y) % 4 !== 0) places.set(Math.fround(x), { actor, x, y });
  };
  let count = 0;
  const christen = (actor) => {
    actor.entity.name = `«${actor.id}»`;
    actor.teleport(anywhere(rooms.find(({ actors }) => actors.has(actor.id))));
  };

  class Game extends MapRoom {
    state = new State();
    onReady() {
      rooms.push(this);
      for (let index = 0; index < 8; index++) christen(this.spawnNpc({ name: "" }));
    }
    onEnter(player, { team }) {
      player.setTeam(team);
      player.setSight(72);
      christen(player);
    }
    onTick() {
      for (const actor of this.actors.values()) {
        const roll = random();
        if (roll < 0.3) actor.entity.mood = `«${actor.id}» ${count++}`;
        if (roll < 0.006) actor.teleport(anywhere(this));
        else if (roll < 0.012) actor.setHidden(!actor.hidden && random() < 0.5);
        else if (roll < 0.02) actor.setTeam(pick(["red", "blue", undefined], random));
        else if (roll < 0.03)
          actor.setSight(pick([40, 72, 120, ...(actor.isPlayer ? [] : [undefined, undefined])], random));
        else if (roll < 0.033 && actor.isPlayer)
          this.travel(actor, { map: pick(["east", "west"], random) }).then(() => counts.travels++);
        else if (
          (roll < 0.05 || !actor.moving) &&
          actor.walkTo(anywhere(this), { exact: true }) &&
          actor.destination
        )
          notePlace(actor, actor.destination);
        notePlace(actor, actor.position);
      }
      if (random() < 0.03) this[pick(["closeCells", "openCells"], random)](DOOR);
      plant(this);
    }
  }

  function scan(socket, bytes) {
    const room = rooms.find(({ clients }) => clients.some(({ ref }) => ref === socket));
    const viewer = room?.actors.get(room.clients.find(({ ref }) => ref === socket).sessionId);
    if (!viewer) return;
    const traces = new Map();
    const text = bytes.toString();
    // A name, a field and a key all hold the id. Each room has an npc:1 of its own.
    for (const other of rooms.flatMap((each) =>
      [...each.actors.values()].filter((one) => each === room || one.isPlayer),
    ))
      if (text.includes(other.id)) traces.set(other, "name or field");
    for (const other of room.actors.values()) {
      const { fromX, fromY, toX, toY } = other.entity;
      notePlace(other, { x: fromX, y: fromY });
      notePlace(other, { x: toX, y: toY });
    }
    const numbers = numbersIn(bytes);
    for (const { actor, x, y } of [...numbers].flatMap((number) => places.get(number) ?? [])) {
      if (!numbers.has(Math.fround(y)) || actor === viewer || room.actors.get(actor.id) !== actor) continue;
      traces.set(actor, "position");
      const ticksAway = actor.destination?.x === x ? actor.body.motion.track.at(-1).tick - room.tick : 0;
      if (ticksAway > 21) leaks.add("route");
    }
    for (const [other, what] of traces) {
      // It is named once more when it leaves a team.
      const isFarewell = text.includes(`["${other.id}",null]`);
      if (!isFarewell && !(room.actors.has(other.id) && couldSoonSee(room, viewer, other))) leaks.add(what);
    }
    counts.traces += traces.size;
  }

  const { send } = SimulatedSocket.prototype;
  const tap = vi.spyOn(SimulatedSocket.prototype, "send").mockImplementation(function (data, ...rest) {
    scan(this, Buffer.from(data));
    send.call(this, data, ...rest);
  });
  onTestFinished(() => tap.mockRestore());
  const world = await openWorld({ maps: [mapOf("east"), mapOf("west")], room: Game, seed });
  const players = [];
  for (const team of ["red", "red", "blue", undefined, undefined])
    players.push(
      await world.join({ map: "east", joinOptions: { team }, network: pick([LAG, undefined], random) }),
    );
  for (let tick = 0; tick < ticks; tick++) {
    if (random() < 0.03) world.cut(pick(players, random), 200);
    await world.step();
    for (const { others, map } of players)
      counts.unseen += world.room(map.name).actors.size - 1 - others.size;
  }
  expect(world.logs.filter(({ level }) => level === "error")).toEqual([]);
  await world.close();
  tap.mockRestore();
  return { leaks: [...leaks].sort(), ...counts };
}

test("no byte tells a client of anyone whom it could not soon see, or of more than a second of their way", async () => {
  for (let seed = 1; seed <= runs(12, 1 / 12); seed++) {
    const { leaks, traces, unseen, travels } = await scanForLeaks(seed, 400);
    expect({ seed, leaks }).toEqual({ seed, leaks: [] });
    expect([traces > 1000, unseen > 1000, travels > 0]).toEqual([true, true, true]);
  }
}, 240_000);

test("the scan finds leaks that are planted", async () => {
  const npc = ({ actors }) => actors.get("npc:1");
  const leaksWith = async (plant) => (await scanForLeaks(1, 12, plant)).leaks;
  expect(await leaksWith((room) => room.broadcast("radar", npc(room).position))).toEqual(["position"]);
  expect(await leaksWith((room) => room.broadcast("plans", npc(room).destination))).toContain("route");
  const seesThroughWalls = vi.spyOn(SightLines.prototype, "isClear").mockReturnValue(true);
  onTestFinished(() => seesThroughWalls.mockRestore());
  expect(await leaksWith((room) => npc(room).setTeam("red") ?? npc(room).setSight(512))).not.toEqual([]);
});

test("at 150 ms with jitter, among pillars, someone in clear sight is missing in under 1% of frames", async () => {
  const { frames, missingShare } = await measurePopIn(LAG, runs(4, 1 / 4), 1);
  expect(frames).toBeGreaterThan(2000);
  expect(missingShare).toBeLessThan(0.01);
});
