import { distance, dot, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { headingAt, indexAfter, lastWaypoint, type Waypoint } from "../../../shared/movement/track.js";
import { Blend } from "../interpolation/blend.js";
import type { Predictor } from "./predictor.js";

/** While it is ahead, the avatar is drawn at this much less than its true speed, at most. */
const SLOWING_SHARE = 0.6;
const SHORTEST_SLOWING_TICKS = 3;
const MAX_LEAD_UNITS = 16 * GRID_SIZE;
const NOTICEABLE_UNITS = 1e-3;

/**
 * Keeps the drawn avatar from jumping when its prediction changes. If it has been drawn too far along its
 * route, it goes on more slowly until the truth has caught up, and never backwards. Any other difference fades.
 */
export class Smoothing {
  readonly #predictor: Predictor;
  readonly #blend = new Blend();
  /** At `fromTick` the avatar is drawn `ticks` further along its track, and by `untilTick` no longer. */
  #lead = { ticks: 0, fromTick: 0, untilTick: 0 };

  constructor(predictor: Predictor) {
    this.#predictor = predictor;
  }

  /** The tick of the track that is drawn at `ownTick`. */
  drawnTick(ownTick: number): number {
    const { ticks, fromTick, untilTick } = this.#lead;
    return ownTick < untilTick
      ? ownTick + (ticks * (untilTick - Math.max(ownTick, fromTick))) / (untilTick - fromTick)
      : ownTick;
  }

  position(ownTick: number, nowMs: number): Point {
    const predictor = this.#predictor;
    return this.#blend.apply(predictor.ground, predictor.at(this.drawnTick(ownTick)), nowMs);
  }

  /** Call after a change, with where the avatar was drawn just before. What fades is gone within `mostMs`. */
  keepAt(drawn: Point, ownTick: number, nowMs: number, mostMs?: number): void {
    if (distance(drawn, this.position(ownTick, nowMs)) > NOTICEABLE_UNITS)
      this.#absorb(drawn, ownTick, nowMs, mostMs);
  }

  /** After a sharp turn, what is still fading may have come to lie ahead. */
  update(ownTick: number, nowMs: number): void {
    if (!this.#blend.isFading(nowMs)) return;
    const { track } = this.#predictor.motion;
    const tick = this.drawnTick(ownTick);
    const [drawn, onTrack] = [this.position(ownTick, nowMs), this.#predictor.at(tick)];
    const heading = headingAt(track, tick);
    const isAhead =
      heading && dot({ x: drawn.x - onTrack.x, y: drawn.y - onTrack.y }, heading) > NOTICEABLE_UNITS;
    if (isAhead && tick < lastWaypoint(track).tick) this.#absorb(drawn, ownTick, nowMs);
  }

  clear(): void {
    this.#lead = { ticks: 0, fromTick: 0, untilTick: 0 };
    this.#blend.clear();
  }

  #absorb(drawn: Point, ownTick: number, nowMs: number, mostMs?: number): void {
    const truth = this.#predictor.at(ownTick);
    const ticks = distance(drawn, truth) > MAX_LEAD_UNITS ? 0 : this.#nearestTick(drawn, truth) - ownTick;
    const untilTick = ownTick + Math.max(ticks / SLOWING_SHARE, SHORTEST_SLOWING_TICKS);
    this.#lead = { ticks, fromTick: ownTick, untilTick };
    this.#blend.absorb(drawn, this.#predictor.at(ownTick + ticks), nowMs, mostMs);
  }

  /** Goes along the track from `start` for as long as that brings it nearer to `point`. */
  #nearestTick(point: Point, start: Waypoint): number {
    const { track } = this.#predictor.motion;
    let from: Point & { readonly tick: number } = start;
    for (const to of track.slice(indexAfter(track, start.tick))) {
      const leg = { x: to.x - from.x, y: to.y - from.y };
      const share = dot({ x: point.x - from.x, y: point.y - from.y }, leg) / dot(leg, leg);
      // A wait has no share, and ends the search too.
      if (!(share > 0)) break;
      if (share < 1) return from.tick + share * (to.tick - from.tick);
      from = to;
    }
    return from.tick;
  }
}
