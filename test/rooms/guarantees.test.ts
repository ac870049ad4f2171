import fc from "fast-check";
import { expect, test } from "vitest";
import { runTick } from "../../rooms/engine/tick.js";
import { PlainMapState } from "../../rooms/replication/state.js";
import { Zone } from "../../rooms/zone/zone.js";
import { canWalk } from "../../shared/map/line.js";
import { Terrain } from "../../shared/map/terrain.js";
import { along, distance } from "../../shared/math/geometry.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { legPosition } from "../../shared/movement/leg.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { REQUEST_TYPES } from "../../shared/simulation/requests.js";
import { walkCost } from "../checks/cheats/walk-cost.js";
import { randomGround, randomPoint, randomStandingPoint } from "../support/ground.js";
import { oracleBlocked } from "../support/line-oracle.js";
import { openMap } from "../support/maps.js";
import { randomRequest } from "../support/requests.js";
import { runs } from "../support/runs.js";

const RADII = [0, 0, 0.3, 2, 3.9, 4, 7.5, 16];
const ORDINARY = {
  speeds: [5, 32, 32, 77, 400],
  factors: [0, 0.25, 0.4, 1, 1.5, 4],
  maxPaces: [0.1, 0.5, 1, 1.75, 3],
  dashOrPushUnits: [0, 5, 24, 300],
};
const EXTREME = {
  speeds: [5e-324, 1e-300, 1e-12, 1e-3, 32, 1e9, 1e300, Number.MAX_VALUE],
  factors: [0, 0.001, 1, 1000],
  maxPaces: [0.1, 1, 100],
  dashOrPushUnits: [0, 5e-324, 1e-170, 24, 32_000],
};
const ROUNDING_UNITS = 1e-4;

/** One player on a random map, in a game that makes every call there is. It keeps its own account of what it allowed. */
function randomGame(random, { speeds, factors, maxPaces, dashOrPushUnits }) {
  const ground = randomGround(random, pick(RADII, random), { withTerrain: random() < 0.85 });
  const at = randomStandingPoint(random, ground);
  fc.pre(at !== undefined);
  const { width, height, origin } = ground.grid;
  const kinds = ground.terrain?.kinds ?? [];
  const terrain = ground.terrain && new Terrain(width, height, kinds, ground.terrain.cells, origin);
  const game = { dashTicks: [], maxPace: 1, radius: ground.radius, speed: pick(speeds, random) };
  game.terrainSpeeds = Object.fromEntries(kinds.map(({ name }, index) => [name, ground.factors[index + 1]]));
  const ignore = () => {};
  const events = { changedCell: ignore, enteredPortal: ignore, arrived: ignore, ticked: ignore };
  const zone = new Zone({
    map: { ...openMap("map", 1, 1), grid: ground.grid, terrain, spawns: [{ name: "", ...origin }] },
    state: new PlainMapState(),
    aoiBlockCells: 16,
    maxRewindMs: 500,
    random,
    events: { ...events, cellsChanged: ignore, dashed: () => game.dashTicks.push(zone.simulation.tick - 1) },
  });
  const { simulation } = zone;
  simulation.tick = pick([0, 100, 2 ** 26], random);
  const { speed, radius, terrainSpeeds } = game;
  const profile = { radius, terrainSpeeds };
  const actor = zone.add({ key: "a", name: "a", isPlayer: true, at, speed, allowance: Infinity, profile });

  game.factorAt = (x, y) => {
    const kind = kinds[terrain?.cells[(y - origin.y) * width + x - origin.x] - 1];
    return kind ? (game.terrainSpeeds[kind.name] ?? kind.speed) : 1;
  };
  game.walls = { blocked: (x, y) => simulation.grid.blocked(x, y) || game.factorAt(x, y) === 0 };
  const set = (field, call, value) => () => {
    actor[call](value);
    game[field] = value;
  };
  const setDoor = (blocked) => () => {
    const { x, y } = actor.cell;
    const step = () => Math.floor(random() * 7) - 3;
    const cells = [1, 2, 3].map(() => ({ x: x + step(), y: y + step() }));
    zone.setCells(
      cells.filter((cell) => simulation.grid.contains(cell.x, cell.y)),
      blocked,
    );
  };
  const push = () => {
    const [units, angle, ticks] = [pick(dashOrPushUnits, random), random() * 7, pick([1, 4, 15], random)];
    actor.push({ x: units * Math.cos(angle), y: units * Math.sin(angle) }, ticks * 50);
    const velocity = { x: (units * Math.cos(angle)) / ticks, y: (units * Math.sin(angle)) / ticks };
    game.push = { epoch: actor.epoch, endTick: simulation.tick + ticks, velocity };
  };
  game.call = () => {
    const dash = {
      distance: pick(dashOrPushUnits, random),
      durationMs: pick([0, 150, 600], random),
      cooldownMs: pick([0, 400, 1500], random),
    };
    const factor = () => pick(factors, random);
    const calls = [
      set("speed", "setSpeed", random() < 0.1 ? 0 : pick(speeds, random)),
      set("maxPace", "setMaxPace", pick(maxPaces, random)),
      set("maxPace", "setMaxPace", pick(maxPaces, random)),
      set("dash", "allowDash", random() < 0.1 ? undefined : dash),
      set("dash", "allowDash", dash),
      set("radius", "setRadius", pick(RADII, random)),
      set("terrainSpeeds", "setTerrainSpeeds", { swamp: factor(), road: factor(), water: factor() }),
      push,
      setDoor(true),
      setDoor(false),
      () => actor.walkTo(randomPoint(random, ground), { exact: random() < 0.5 }),
      () => actor.teleport(randomPoint(random, ground)),
      () => pick([actor.stop, actor.root], random).call(actor),
      () => actor.unroot(),
      () => actor.unroot(),
    ];
    try {
      pick(calls, random)();
    } catch (error) {
      if (!/fit nowhere|without a free cell|can stand at/.test(error.message)) throw error;
    }
  };
  return { game, actor, zone, simulation };
}

/** The exact test is slow, so it is spared the walls that are plainly out of reach. */
function touchesWall({ walls, radius }, from, to) {
  const isNear = (cell, a, b) => Math.abs(cell * 8 + 4 - (a + b) / 2) < 4.01 + radius + Math.abs(a - b) / 2;
  const blocked = (x, y) => isNear(x, from.x, to.x) && isNear(y, from.y, to.y) && walls.blocked(x, y);
  return oracleBlocked({ blocked }, from, to, radius);
}

function faultOfTrack({ track }) {
  for (const [index, { x, y, tick, allowance, effort = 1 }] of track.entries()) {
    const [before, after] = [track[index - 1], track[index + 1]];
    if (![x, y, tick, allowance, effort].every(Number.isFinite)) return `waypoint ${index} is not finite`;
    if (before && tick <= before.tick) return `the tick of waypoint ${index} does not rise`;
    if (after && !Number.isInteger(tick) && distance(after, { x, y }) > 1e-8)
      return `it turns between two ticks at waypoint ${index}`;
  }
  return undefined;
}

/** Plays one game, and throws at the first broken guarantee. Adds what happened to `seen`. */
function playGame(seed, values, seen) {
  const random = seededRandom(seed);
  const { game, actor, zone, simulation } = randomGame(random, values);
  const { body } = actor;
  const count = (what) => seen.set(what, (seen.get(what) ?? 0) + 1);
  const check = (holds, what) => holds || expect.unreachable(`at tick ${simulation.tick}, ${what}`);
  const checkTrack = () => {
    const fault = faultOfTrack(body.motion);
    check(!fault, fault);
  };
  const usualType = pick([undefined, MessageType.PathClaim], random);
  const callShare = pick([0.02, 0.15, 0.6], random);
  /** The most that any window ending now has gained, in units of plain walking. */
  let lead = 0;
  let earlierCap = 0;
  /** The dash that the latest accepted request is owed, and the one that `onDash` last announced. */
  let granted;
  let dash;
  let walkedWhileRooted;
  const maybeCall = (share = callShare) => {
    if (random() < share) game.call();
    const { push } = game;
    if (push && simulation.tick < push.endTick) {
      const end = along(actor.position, push.velocity, push.endTick - simulation.tick);
      push.meetsWall ||= !canWalk(body.ground, actor.position, end);
    }
    if (actor.rooted && actor.moving) walkedWhileRooted = actor.epoch;
    checkTrack();
  };
  for (let left = 6; left > 0; left--) maybeCall(1);

  for (let left = 250; left > 0; left--) {
    maybeCall();
    const { tick } = simulation;
    const before = actor.position;
    for (let requests = pick([0, 0, 1, 1, 6], random); requests > 0; requests--) {
      const { motion } = body;
      const request = randomRequest(body, tick, random, random() < 0.7 ? usualType : undefined);
      const { admission } = simulation.request(request);
      count(admission.ok ? request.type : admission.reason);
      check(admission.ok || body.motion === motion, "a refusal changed the motion");
      checkTrack();
      if (admission.ok && request.type === MessageType.Dash) granted = game.dash;
    }
    check(distance(before, actor.position) < 1e-8, "a request moved it at once");
    // A wall may have ended the dash early.
    const isDashing = body.ahead(tick)[0]?.effort === 0;
    runTick({ zone });
    simulation.newLegs.length = 0;
    const after = actor.position;
    const units = distance(before, after);
    check(!touchesWall(game, before, after), "its body touched a wall");
    check(distance(legPosition(body.leg, tick + 1), after) < ROUNDING_UNITS, "others see it elsewhere");

    if (game.dashTicks.at(-1) === tick) {
      check(!dash || (tick - dash.tick) * 50 >= granted.cooldownMs, "it dashed inside the cooldown");
      const ticks = Math.max(1, granted.durationMs / 50);
      dash = { tick, endTick: tick + ticks, unitsPerTick: granted.distance / ticks, epoch: actor.epoch };
      granted = undefined;
      count("dash");
    }
    const { push, speed, maxPace } = game;
    let cost = walkCost(game.factorAt, before, after);
    if (push?.epoch === actor.epoch && tick < push.endTick) {
      const pushedUnits = Math.hypot(push.velocity.x, push.velocity.y);
      const share = push.meetsWall && units < pushedUnits ? units / pushedUnits : 1;
      check(
        distance(along(before, push.velocity, share), after) < ROUNDING_UNITS,
        "it left the line of a push",
      );
      cost = 0;
      count("pushed");
    } else if (dash?.epoch === actor.epoch && tick < dash.endTick && isDashing) {
      check(units <= dash.unitsPerTick + ROUNDING_UNITS, "a dash was too fast");
      cost = 0;
    }

    // A hook may change the actor before another reads its pace. Only a lower maximum may lower that.
    const epoch = actor.epoch;
    maybeCall();
    const paceRead = game.maxPace < maxPace ? maxPace : actor.pace;
    check(actor.pace <= game.maxPace, "its pace is past the maximum");
    const pace = Math.max(paceRead, walkedWhileRooted >= epoch ? Math.min(1, maxPace) : 0);
    const cap = speed * 0.5 + 6;
    // What was left of the allowance outlasts a drop in speed, up to the smaller cap.
    if (cap < earlierCap) lead = Math.max(0, cap - (earlierCap - lead));
    earlierCap = cap;
    lead = Math.max(0, lead + cost / pace - speed * 0.05);
    check(lead <= cap + (values === EXTREME ? 1e-2 : ROUNDING_UNITS), `it leads by ${lead}, not ${cap}`);
    if (lead > 0.9 * cap) count("near the cap");
  }
}

const RUNS = Number(process.env.TEST_RUNS ?? runs(100));

test("no requests outrun the pace that the game reads, touch a wall, dash unannounced or leave a push", () => {
  const seen = new Map();
  fc.assert(
    fc.property(fc.noBias(fc.noShrink(fc.nat())), (seed) => playGame(seed, ORDINARY, seen)),
    { numRuns: RUNS },
  );
  const refusals = ["TooFast", "ThroughWall", "BadSpeed", "NotFinite", "ShortPayload", "TooLong", "Expired"];
  for (const what of [...REQUEST_TYPES, ...refusals, "dash", "pushed", "near the cap"])
    expect(seen.get(what), String(what)).toBeGreaterThan(runs(20));
});

test("nor at the most extreme speeds, factors and paces, where tracks still have finite numbers and rising ticks", () => {
  const seen = new Map();
  fc.assert(
    fc.property(fc.noBias(fc.noShrink(fc.nat())), (seed) => playGame(seed, EXTREME, seen)),
    { numRuns: RUNS },
  );
  for (const type of REQUEST_TYPES) expect(seen.get(type), String(type)).toBeGreaterThan(runs(20));
});
