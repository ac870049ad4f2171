import { distance, dot, GRID_SIZE, lerp, type Point } from "../../../shared/math/geometry.js";
import {
  headingAt,
  indexAfter,
  lastWaypoint,
  type Track,
  type Waypoint,
} from "../../../shared/movement/track.js";
import { FIRST_HEADING } from "../../../shared/protocol/entity.js";
import { TICK_MS } from "../../../shared/time/ticks.js";
import { Blend } from "../interpolation/blend.js";
import type { Predictor } from "./predictor.js";

/** How much slower than its true speed the avatar is drawn while it is ahead, and how much faster while behind. */
const SLOWING_SHARE = 0.6;
const HURRYING_SHARE = 0.5;
const SHORTEST_LEAD_TICKS = 3;
const MAX_LEAD_UNITS = 16 * GRID_SIZE;
/** A track that doubles back passes the avatar more than once. A pass counts within this many times the straight way. */
const MAX_DETOUR = 2;
/** After a longer gap, as in a background tab, the screen shows the present. */
const LONGEST_FRAME_MS = 100;
/** Smaller differences are rounding. */
export const NOTICEABLE_UNITS = 1e-3;

/** At `fromTick` the avatar is drawn `ticks` further along its track, or less far if negative; by `untilTick` no longer. */
interface Lead {
  readonly ticks: number;
  readonly fromTick: number;
  readonly untilTick: number;
}

const NO_LEAD: Lead = { ticks: 0, fromTick: 0, untilTick: 0 };

/**
 * Keeps the drawn avatar from jumping when its prediction changes. A difference along the route is made up
 * by drawing it slower or faster for a moment, and never backwards. What is left over, to the side, fades.
 */
export class Smoothing {
  readonly #predictor: Predictor;
  readonly #blend = new Blend();
  #lead = NO_LEAD;
  #drawnAtMs = 0;
  /** The heading before the present track, which may have no leg of its own. */
  earlierHeading = FIRST_HEADING;

  constructor(predictor: Predictor) {
    this.#predictor = predictor;
  }

  /** The tick of the track that is drawn at `ownTick`. */
  drawnTick(ownTick: number): number {
    const { ticks, fromTick, untilTick } = this.#lead;
    if (ownTick >= untilTick) return ownTick;
    return ownTick + (ticks * (untilTick - Math.max(ownTick, fromTick))) / (untilTick - fromTick);
  }

  heading(ownTick: number): Point {
    return this.#headingAt(this.drawnTick(ownTick));
  }

  position(ownTick: number, nowMs: number): Point {
    // After a turn, what is left over may have come to lie ahead. Fading that would draw the avatar backwards.
    const justDrawn = nowMs - this.#drawnAtMs < LONGEST_FRAME_MS;
    if (
      justDrawn &&
      this.#blend.isActive(this.#drawnAtMs) &&
      this.drawnTick(ownTick) < lastWaypoint(this.#predictor.motion.track).tick
    ) {
      const unfaded = this.#positionAt(ownTick, this.#drawnAtMs);
      if (this.#isAhead(unfaded, this.drawnTick(ownTick))) this.#absorb(unfaded, ownTick, nowMs);
    }
    this.#drawnAtMs = nowMs;
    return this.#positionAt(ownTick, nowMs);
  }

  /** Call after a change, with where the avatar was drawn just before. `resumeTick` is when a push gives control back. */
  keepAt(drawn: Point, ownTick: number, nowMs: number, resumeTick?: number): void {
    if (distance(drawn, this.#positionAt(ownTick, nowMs)) > NOTICEABLE_UNITS)
      this.#absorb(drawn, ownTick, nowMs, resumeTick);
  }

  clear(): void {
    this.#lead = NO_LEAD;
    this.#blend.clear();
  }

  #headingAt(tick: number): Point {
    return headingAt(this.#predictor.motion.track, tick) ?? this.earlierHeading;
  }

  #positionAt(ownTick: number, nowMs: number): Point {
    const predictor = this.#predictor;
    return this.#blend.apply(predictor.ground, predictor.at(this.drawnTick(ownTick)), nowMs);
  }

  #absorb(drawn: Point, ownTick: number, nowMs: number, resumeTick?: number): void {
    const { track } = this.#predictor.motion;
    const truth = this.#predictor.at(ownTick);
    const shown = this.#predictor.at(this.drawnTick(ownTick));
    const ticks = distance(drawn, truth) > MAX_LEAD_UNITS ? 0 : nearestTick(track, drawn, shown) - ownTick;
    const mostTicks = (resumeTick ?? Number.POSITIVE_INFINITY) - ownTick;
    const easedTicks = Math.max(
      ticks > 0 ? ticks / SLOWING_SHARE : -ticks / HURRYING_SHARE,
      SHORTEST_LEAD_TICKS,
    );
    this.#lead = {
      ticks,
      fromTick: ownTick,
      untilTick: ownTick + (ticks > 0 ? easedTicks : Math.min(easedTicks, mostTicks)),
    };

    // Past the end of its track the avatar waits, since a held key is about to take the track further.
    const waits = this.#isAhead(drawn, ownTick + ticks);
    const waitTicks = resumeTick === undefined ? Math.max(ticks, 0) + 1 : Math.max(ticks, mostTicks) + 1;
    const timing = waits ? { waitMs: waitTicks * TICK_MS } : { mostMs: mostTicks * TICK_MS };
    this.#blend.absorb(drawn, this.#predictor.at(ownTick + ticks), nowMs, timing);
  }

  #isAhead(drawn: Point, tick: number): boolean {
    const { x, y } = this.#predictor.at(tick);
    return dot({ x: drawn.x - x, y: drawn.y - y }, this.#headingAt(tick)) > NOTICEABLE_UNITS;
  }
}

/** The tick at which the track, not far before or after `start`, is nearest to `point`. Onwards wins a tie. */
function nearestTick(track: Track, point: Point, start: Waypoint): number {
  const next = indexAfter(track, start.tick);
  let nearest = { tick: start.tick, units: distance(point, start) };
  const reachUnits = MAX_DETOUR * nearest.units;
  for (const waypoints of [track.slice(next), track.slice(0, next).reverse()]) {
    let [from, walked] = [start, 0];
    for (const to of waypoints) {
      if (walked >= reachUnits) break;
      const leg = { x: to.x - from.x, y: to.y - from.y };
      const mostShare = Math.min((reachUnits - walked) / distance(from, to), 1);
      const share = Math.min(
        dot({ x: point.x - from.x, y: point.y - from.y }, leg) / dot(leg, leg),
        mostShare,
      );
      // A wait has no share.
      const units = share > 0 ? distance(point, lerp(from, to, share)) : Number.POSITIVE_INFINITY;
      if (units < nearest.units - NOTICEABLE_UNITS)
        nearest = { tick: from.tick + share * (to.tick - from.tick), units };
      walked += distance(from, to);
      from = to;
    }
  }
  return nearest.tick;
}
