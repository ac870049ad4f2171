import type { ZoneActor } from "../../../rooms/zone/zone-actor.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import { pointBlocked } from "../../../shared/map/line.js";
import {
  type Cell,
  cellCenter,
  cellOf,
  distance,
  normalize,
  type Point,
  samePlace,
} from "../../../shared/math/geometry.js";
import { pick, type Random, seededRandom } from "../../../shared/math/random.js";
import { planRoute, type Route } from "../../../shared/pathfinding/plan-route.js";
import { TICK_MS } from "../../../shared/time/ticks.js";
import type { NetworkConditions } from "../../../src/client/connection/bad-network.js";
import type { Player } from "../../../src/client/index.js";
import { type Actor, MapRoom, type Refusal } from "../../../src/index.js";
import { testWorld } from "../../../src/testing/index.js";

export const NETWORKS = {
  fair: { roundTripMs: 150, jitterMs: 30 },
  bad: { roundTripMs: 400, jitterMs: 100, stallMs: 2000, stallEveryMs: 20_000 },
} satisfies Record<string, NetworkConditions>;

export const STYLES = ["clicking", "frantic re-clicking", "held keys"] as const;
export type Style = (typeof STYLES)[number];

export interface TrialResult {
  inputs: number;
  refusals: number;
  /** Refusals that reached the game's hook as neither late nor excused. */
  suspectRefusals: number;
  corrections: number;
  largestCorrectionUnits: number;
  destinations: number;
  arrivals: number;
  /** Frames on which either player drew either in or on a wall. */
  framesInWall: number;
  /** Whether either player lost its connection, or its entity. */
  disconnected: boolean;
  /** The least that the server's allowance for the player ever was. */
  lowestAllowanceUnits: number;
}

const FRAME_MS = 16;
/** How long frantic clicking or held keys go on before a last click that has to be reached. */
const SPELL_MS = 60_000;
const ARRIVAL_TIMEOUT_MS = 180_000;
const CLICK_RANGE_CELLS = 20;
const KEY_DIRECTIONS = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => normalize({ x, y })));

export interface TrialOptions {
  readonly map: GameMap;
  readonly style: Style;
  readonly network: NetworkConditions;
  readonly minutes: number;
  readonly seed: number;
  readonly speed?: number;
}

/** Two players on the same network play in one style, and watch each other on every frame. */
export async function runTrial(options: TrialOptions): Promise<TrialResult> {
  const result: TrialResult = {
    inputs: 0,
    refusals: 0,
    suspectRefusals: 0,
    corrections: 0,
    largestCorrectionUnits: 0,
    destinations: 0,
    arrivals: 0,
    framesInWall: 0,
    disconnected: false,
    lowestAllowanceUnits: Number.POSITIVE_INFINITY,
  };
  class TrialRoom extends MapRoom {
    override onRefusal(_player: Actor, { late, excused }: Refusal): void {
      if (!late && !excused) result.suspectRefusals++;
    }
  }
  const { map, speed, seed, network } = options;
  const world = await testWorld({ maps: [{ ...map, portals: [] }], room: TrialRoom, speed, seed });
  const room = world.room();
  const random = seededRandom(seed);
  const players = [await world.join({ network }), await world.join({ network })];
  const scripts = players.map((player) => {
    const actor = room.actors.get(player.id) as ZoneActor;
    const connection = player.room;
    player.on("refusal", () => result.refusals++);
    player.on("correction", ({ distance: units }) => {
      result.corrections++;
      result.largestCorrectionUnits = Math.max(result.largestCorrectionUnits, units);
    });
    const watch = (): void => {
      if ([player, ...player.others.values()].some(({ position }) => pointBlocked(room.walls, position)))
        result.framesInWall++;
      result.disconnected ||= player.room !== connection || !connection.connection.isOpen || !actor.present;
      result.lowestAllowanceUnits = Math.min(
        result.lowestAllowanceUnits,
        actor.body.now(room.tick).allowance,
      );
    };
    return {
      watch,
      frames: play({ player, actor, random, nowMs: () => world.clock.nowMs() }, options, result),
    };
  });
  while (scripts.filter(({ frames }) => !frames.next().done).length > 0) {
    await world.step(FRAME_MS / TICK_MS);
    for (const { watch } of scripts) watch();
  }
  await world.close();
  return result;
}

interface Seat {
  readonly player: Player;
  readonly actor: Actor;
  readonly random: Random;
  nowMs(): number;
}

/** Yields once a frame. */
function* play(
  { player, actor, random, nowMs }: Seat,
  { map: { grid }, style, minutes }: TrialOptions,
  result: TrialResult,
): Generator<void> {
  let announcedArrival = false;
  player.on("arrive", () => {
    announcedArrival = true;
  });
  const click = (): Cell => {
    const { x, y } = cellOf(player.position);
    const offset = (): number => Math.round((2 * random() - 1) * CLICK_RANGE_CELLS);
    const target = { x: x + offset(), y: y + offset() };
    result.inputs++;
    announcedArrival = false;
    player.moveTo(cellCenter(target.x, target.y));
    return target;
  };
  function* wait(ms: number, done = (): boolean => false): Generator<void> {
    for (const endMs = nowMs() + ms; nowMs() < endMs && !done(); ) yield;
  }

  for (const endMs = nowMs() + minutes * 60_000; nowMs() < endMs; ) {
    for (const spellEndMs = nowMs() + SPELL_MS; style !== "clicking" && nowMs() < spellEndMs; ) {
      if (style === "frantic re-clicking") {
        click();
        yield* wait(16 + random() * 250);
      } else {
        const direction = pick(KEY_DIRECTIONS, random);
        result.inputs++;
        if (direction.x === 0 && direction.y === 0) player.stop();
        else player.steer(direction);
        yield* wait(50 + random() * 1500);
      }
    }
    const target = click();
    // Walls are clicked too. Several cells may be equally near one, so it is the nearness that has to match.
    const { corners } = planRoute(grid, actor.cell, target) as Route;
    const nearest = distance(corners[corners.length - 1], target);
    const isThere = (point: Point): boolean => {
      const cell = cellOf(point);
      return distance(cell, target) === nearest && samePlace(point, cellCenter(cell.x, cell.y));
    };
    const arrived = (): boolean => announcedArrival && isThere(player.position) && isThere(actor.position);
    yield* wait(ARRIVAL_TIMEOUT_MS, arrived);
    result.destinations++;
    if (arrived()) result.arrivals++;
    yield* wait(random() * 300);
  }
}
