import type { ZoneActor } from "../../../rooms/zone/zone-actor.js";
import {
  cellCenter,
  cellOf,
  distance,
  normalize,
  type Point,
  samePlace,
} from "../../../shared/math/geometry.js";
import { pick, type Random } from "../../../shared/math/random.js";
import { planWalk } from "../../../shared/pathfinding/plan-walk.js";
import type { Player } from "../../../src/client/index.js";

export const STYLES = ["clicking", "frantic re-clicking", "held keys", "taps, keys and clicks"] as const;
export type Style = (typeof STYLES)[number];

/** How long frantic clicking or held keys go on before a last click that has to be reached. */
const SPELL_MS = 60_000;
const ARRIVAL_TIMEOUT_MS = 180_000;
const CLICK_RANGE_CELLS = 20;
const KEY_DIRECTIONS = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => normalize({ x, y })));

export interface PlayTally {
  inputs: number;
  destinations: number;
  arrivals: number;
}

export interface PlayOptions {
  readonly player: Player;
  readonly actor: ZoneActor;
  readonly style: Style;
  readonly minutes: number;
  readonly random: Random;
  nowMs(): number;
}

/** Plays as a person would, and yields once a frame. */
export function* play(
  { player, actor, style, minutes, random, nowMs }: PlayOptions,
  tally: PlayTally,
): Generator<void> {
  let arrivedAt: Point | undefined;
  player.on("arrive", (point) => {
    arrivedAt = point;
  });
  // A dash or a push ends a click, and a person clicks again.
  player.on("abandon", ({ x, y }) => player.moveTo(cellCenter(x, y)));
  const click = (): Point => {
    const { x, y } = cellOf(player.position);
    const offset = (): number => Math.round((2 * random() - 1) * CLICK_RANGE_CELLS);
    const target = cellCenter(x + offset(), y + offset());
    tally.inputs++;
    arrivedAt = undefined;
    player.moveTo(target);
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
      } else if (style === "taps, keys and clicks" && random() < 0.2) {
        click();
        yield* wait(16 + random() * 2000);
      } else if (style === "taps, keys and clicks" && random() < 0.7) {
        tally.inputs++;
        player.steer(pick(KEY_DIRECTIONS, random));
        yield* wait(random() * 120);
        player.steer({ x: 0, y: 0 });
        yield* wait(random() * 400);
      } else {
        const direction = pick(KEY_DIRECTIONS, random);
        tally.inputs++;
        if (direction.x === 0 && direction.y === 0) player.stop();
        else player.steer(direction);
        yield* wait(50 + random() * 1500);
      }
    }
    const target = click();
    // Walls are clicked too. Several places may be equally near one, so it is the nearness that has to match.
    const nearest = (): number => {
      const route = planWalk(actor.body.ground, actor.position, target, { held: actor.heldCost });
      return route.ok ? distance((route.heldUp ?? route).corners.at(-1) as Point, target) : 0;
    };
    const nearestAtClick = nearest();
    let arrived = false;
    yield* wait(ARRIVAL_TIMEOUT_MS, () => {
      if (!arrivedAt) return false;
      arrived = [player, actor].every(({ position }) => samePlace(position, arrivedAt as Point));
      // It may have been pushed off, or have dashed, in the moment of arriving.
      if (!arrived && !player.moving && !actor.moving && samePlace(player.position, actor.position)) {
        arrivedAt = undefined;
        player.moveTo(target);
      }
      return arrived;
    });
    tally.destinations++;
    if (arrived && distance(actor.position, target) <= Math.max(nearestAtClick, nearest())) tally.arrivals++;
    yield* wait(random() * 300);
  }
}
