import type { ZoneEvents } from "../../rooms/zone/zone.js";
import type { GameMap } from "../../shared/map/game-map.js";
import { pointBlocked } from "../../shared/map/line.js";
import {
  type Cell,
  cellCenter,
  cellOf,
  distance,
  normalize,
  type Point,
  samePlace,
} from "../../shared/math/geometry.js";
import { pick } from "../../shared/math/random.js";
import { planRoute, type Route } from "../../shared/pathfinding/plan-route.js";
import type { NetworkConditions } from "../../src/client/connection/bad-network.js";
import type { Correction } from "../../src/client/connection/events.js";
import { SILENCE_MS } from "../../src/client/connection/room-connection.js";
import { type SimulatedClient, SimulatedRoom } from "./simulated-room.js";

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
export function runTrial(options: TrialOptions): TrialResult {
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
  const refused: ZoneEvents["refused"] = (_player, { late, excused }) => {
    if (!late && !excused) result.suspectRefusals++;
  };
  const room = new SimulatedRoom({ ...options, events: { refused } });
  const clients = [room.join(options.network), room.join(options.network)];
  for (const { events } of clients) {
    events.on("refusal", () => result.refusals++);
    events.on("correction", ({ distance: units }: Correction) => {
      result.corrections++;
      result.largestCorrectionUnits = Math.max(result.largestCorrectionUnits, units);
    });
  }
  const scripts = clients.map((client) => play(room, client, options, result));
  while (scripts.filter((script) => !script.next().done).length > 0) {
    room.run(FRAME_MS);
    for (const client of clients) watch(room, client, result);
  }
  return result;
}

function watch(
  { zone }: SimulatedRoom,
  { session, avatar, occupant, flooded, nowMs }: SimulatedClient,
  result: TrialResult,
): void {
  const { grid, tick } = zone.simulation;
  if ([avatar, ...session.others.values()].some(({ position }) => pointBlocked(grid, position)))
    result.framesInWall++;
  result.disconnected ||= flooded || session.clock.silenceMs(nowMs) > SILENCE_MS;
  result.lowestAllowanceUnits = Math.min(result.lowestAllowanceUnits, occupant.body.now(tick).allowance);
}

/** Yields once a frame. */
function* play(
  room: SimulatedRoom,
  client: SimulatedClient,
  { style, minutes }: TrialOptions,
  result: TrialResult,
): Generator<void> {
  const { random } = room;
  const { grid } = room.zone.simulation;
  const click = (): Cell => {
    const { x, y } = cellOf(client.avatar.position);
    const offset = (): number => Math.round((2 * random() - 1) * CLICK_RANGE_CELLS);
    const target = { x: x + offset(), y: y + offset() };
    result.inputs++;
    client.want({ kind: "route", target });
    return target;
  };
  function* wait(ms: number, done = (): boolean => false): Generator<void> {
    for (const endMs = room.nowMs + ms; room.nowMs < endMs && !done(); ) yield;
  }

  for (const endMs = room.nowMs + minutes * 60_000; room.nowMs < endMs; ) {
    for (const spellEndMs = room.nowMs + SPELL_MS; style !== "clicking" && room.nowMs < spellEndMs; ) {
      if (style === "frantic re-clicking") {
        click();
        yield* wait(16 + random() * 250);
      } else {
        const direction = pick(KEY_DIRECTIONS, random);
        result.inputs++;
        client.want(direction.x === 0 && direction.y === 0 ? { kind: "stop" } : { kind: "steer", direction });
        yield* wait(50 + random() * 1500);
      }
    }
    const target = click();
    // Walls are clicked too. Several cells may be equally near one, so it is the nearness that has to match.
    const { corners } = planRoute(grid, client.occupant.cell, target) as Route;
    const nearest = distance(corners[corners.length - 1], target);
    const isThere = (point: Point): boolean => {
      const cell = cellOf(point);
      return distance(cell, target) === nearest && samePlace(point, cellCenter(cell.x, cell.y));
    };
    const arrived = (): boolean =>
      !client.avatar.pilot.intent && isThere(client.avatar.position) && isThere(client.occupant.position);
    yield* wait(ARRIVAL_TIMEOUT_MS, arrived);
    result.destinations++;
    if (arrived()) result.arrivals++;
    yield* wait(random() * 300);
  }
}
