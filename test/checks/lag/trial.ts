import type { ZoneActor } from "../../../rooms/zone/zone-actor.js";
import { pointBlocked } from "../../../shared/map/line.js";
import { directionOf, distance, dot, type Point } from "../../../shared/math/geometry.js";
import { seededRandom } from "../../../shared/math/random.js";
import { TICK_MS } from "../../../shared/time/ticks.js";
import type { NetworkConditions, Player } from "../../../src/client/index.js";
import { type Actor, MapRoom, type Refusal } from "../../../src/index.js";
import { testWorld } from "../../../src/testing/index.js";
import { type PlayTally, play, type Style } from "./play.js";
import type { Scenario } from "./scenarios.js";

export const NETWORKS = {
  fair: { roundTripMs: 150, jitterMs: 30 },
  bad: { roundTripMs: 400, jitterMs: 100, stallMs: 2000, stallEveryMs: 20_000 },
} satisfies Record<string, NetworkConditions>;

export interface TrialResult extends PlayTally {
  refusals: number;
  /** Refusals that reached the game's hook as neither late nor excused. */
  suspectRefusals: number;
  corrections: number;
  largestCorrectionUnits: number;
  /** Frames on which a player's own body, or the other's centre, was drawn in or on a wall. */
  framesInWall: number;
  /** Frames on which a moving avatar was drawn going against its own heading, and against the server's about then. */
  framesBackwards: number;
  /** Whether either player lost its connection, or its entity. */
  disconnected: boolean;
  /** The least that the server's allowance for the player ever was. */
  lowestAllowanceUnits: number;
}

export interface TrialOptions extends Scenario {
  readonly style: Style;
  readonly network: NetworkConditions;
  readonly minutes: number;
  readonly seed: number;
  readonly speed?: number;
}

const FRAME_MS = 16;
const ACTS_PER_FRAME = FRAME_MS / 500;
/** How long before its own tick a client may not yet have heard of a push: a fair round trip, with its margins. */
const UNHEARD_TICKS = 8;
const VISIBLE_STEP_UNITS = 0.01;
/** A step at a right angle is a slide onto the route, not a step back. */
const BACKWARDS_COSINE = -0.1;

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
    framesBackwards: 0,
    disconnected: false,
    lowestAllowanceUnits: Number.POSITIVE_INFINITY,
  };
  const { map, speed, radius, seed, network } = options;
  const random = seededRandom(seed);
  const headings = new Map<Actor, Point[]>();
  class TrialRoom extends MapRoom {
    override onReady(): void {
      options.ready?.(this);
    }

    override onEnter(player: Actor): void {
      headings.set(player, []);
      options.enter?.(this, player, random);
    }

    override onTick(tick: number): void {
      for (const [player, byTick] of headings) byTick[tick] = player.heading;
    }

    override onRefusal(_player: Actor, { late, excused }: Refusal): void {
      if (!late && !excused) result.suspectRefusals++;
    }
  }
  const world = await testWorld({ maps: [{ ...map, portals: [] }], room: TrialRoom, speed, radius, seed });
  const room = world.room();
  const players = [await world.join({ network }), await world.join({ network })];
  const nowMs = (): number => world.clock.nowMs();
  const seats = players.map((player) => {
    const actor = room.actors.get(player.id) as ZoneActor;
    return {
      player,
      actor,
      watcher: new Watcher(room, player, actor, result),
      frames: play({ ...options, player, actor, random, nowMs }, result),
    };
  });
  while (seats.filter(({ frames }) => !frames.next().done).length > 0) {
    await world.step(FRAME_MS / TICK_MS);
    for (const { player, watcher } of seats) {
      watcher.frame();
      if (options.act && random() < ACTS_PER_FRAME) options.act(player, random);
    }
  }
  await world.step(UNHEARD_TICKS);
  for (const { actor, watcher } of seats)
    result.framesBackwards += watcher.framesAgainst(headings.get(actor) ?? []);
  await world.close();
  return result;
}

/** Measures what one player's screen shows. */
class Watcher {
  readonly #room: MapRoom;
  readonly #player: Player;
  readonly #actor: ZoneActor;
  readonly #result: TrialResult;
  readonly #connection: Player["room"];
  readonly #steps: { readonly tick: number; readonly direction: Point }[] = [];
  #drawn: Point;
  #heading: Point;
  #moving = false;

  constructor(room: MapRoom, player: Player, actor: ZoneActor, result: TrialResult) {
    this.#room = room;
    this.#player = player;
    this.#actor = actor;
    this.#result = result;
    this.#connection = player.room;
    this.#drawn = player.position;
    this.#heading = player.heading;
    player.on("refusal", () => result.refusals++);
    player.on("correction", ({ distance: units }) => {
      result.corrections++;
      result.largestCorrectionUnits = Math.max(result.largestCorrectionUnits, units);
    });
  }

  frame(): void {
    const { position, heading, moving, others, room, debug } = this.#player;
    const { body, present } = this.#actor;
    const { walls, tick } = this.#room;
    const result = this.#result;
    const ownWalls = { blocked: walls.blocked.bind(walls), bodyRadius: body.ground.radius };
    if (
      pointBlocked(ownWalls, position) ||
      [...others.values()].some((other) => pointBlocked(walls, other.position))
    )
      result.framesInWall++;
    result.disconnected ||= room !== this.#connection || !room.connection.isOpen || !present;
    result.lowestAllowanceUnits = Math.min(result.lowestAllowanceUnits, body.now(tick).allowance);
    // An avatar that obeys a key is not going backwards, even if a push that it has yet to hear of voids the key.
    const direction = directionOf(this.#drawn, position);
    const againstItself =
      this.#moving &&
      moving &&
      [this.#heading, heading].every((own) => dot(own, direction) < BACKWARDS_COSINE);
    if (againstItself && distance(this.#drawn, position) > VISIBLE_STEP_UNITS)
      this.#steps.push({ tick: debug.tick, direction });
    this.#drawn = position;
    this.#heading = heading;
    this.#moving = moving;
  }

  /** `headings` are the server's, by tick. */
  framesAgainst(headings: readonly Point[]): number {
    return this.#steps.filter(({ tick, direction }) =>
      headings
        .slice(Math.max(0, tick - UNHEARD_TICKS), tick + 2)
        .every((heading) => dot(heading, direction) < BACKWARDS_COSINE),
    ).length;
  }
}
