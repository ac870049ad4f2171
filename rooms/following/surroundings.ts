import { along, distance, GRID_SIZE, length, type Point } from "../../shared/math/geometry.js";
import { entersAny } from "../../shared/pathfinding/avoid.js";
import type { Region } from "../../shared/pathfinding/region-graph.js";
import { type Job, WORK } from "./budget.js";
import type { Follower, Pack } from "./follower.js";
import type { Reach } from "./moves.js";
import type { Navigator } from "./navigator.js";
import { OuterPlaces } from "./outer-places.js";
import type { Planning } from "./planning.js";
import { moveAlong, newProbe, pointAt } from "./probe.js";
import { GAP_UNITS } from "./reservations.js";

const BEARINGS = 64;
const DIRECTIONS: readonly Point[] = Array.from({ length: BEARINGS }, (_, index) => ({
  x: Math.cos((2 * Math.PI * index) / BEARINGS),
  y: Math.sin((2 * Math.PI * index) / BEARINGS),
}));
/** Whoever has a longer range comes this near, which bounds the search for a place. */
const MAX_RING_UNITS = 32 * GRID_SIZE;
/** The first ring lies this far inside the range, so that a step by the target does not break it at once. */
const RANGE_MARGIN_UNITS = 1;
const ROUNDING_UNITS = 1e-3;
const MAX_RINGS = 8;
/** A pack spreads round the whole ring, but nobody walks further round than this to leave a gap. */
const MAX_SPACING_UNITS = 3 * GRID_SIZE;
const SPACING_SHARE = 0.75;

/** A larger pack would stand in circles. */
const MAX_RINGED_PACK = 24;
const OUTSIDE_RINGS = 2;

const probe = newProbe();
/** The bearings of the rays that no wall has stopped yet. */
const rays = new Uint8Array(BEARINGS);

/** The places round one anchor, for the followers of a round who have the same kind, ground, range and region. */
export class Surroundings {
  readonly navigator: Navigator;
  readonly anchor: Point;
  readonly region: Region | undefined;
  readonly #planning: Planning;
  readonly #range: number;
  readonly #isPlayer: boolean;
  /** 0 for those who take no room. */
  readonly #radius: number;
  /** How far they keep from the anchor on one axis or the other. */
  readonly #clearance: number;
  readonly #ringUnits: number;
  readonly #packSize: number;
  /** The bearings that are too near a place that is taken, while there are others. */
  #crowded: Uint8Array | undefined;
  #hasGaps = true;
  /** The rings before this one have no room. */
  #firstOpenRing = 0;
  #foothold: Point | undefined | null = null;
  #outer: OuterPlaces | undefined;

  constructor(
    planning: Planning,
    navigator: Navigator,
    { target, members }: Pack,
    anchor: Point,
    first: Follower,
    region?: Region,
  ) {
    this.#planning = planning;
    this.navigator = navigator;
    this.anchor = anchor;
    this.region = region;
    this.#range = first.range;
    this.#isPlayer = first.isPlayer;
    this.#radius = first.takesRoom ? navigator.ground.radius : 0;
    this.#packSize = members.length;
    this.#ringUnits = Math.min(first.range - Math.min(RANGE_MARGIN_UNITS, first.range / 8), MAX_RING_UNITS);
    const touching = this.#radius + target.body.ground.radius + GAP_UNITS;
    // Only NPCs' bodies may never overlap. To others, reaching the target matters more.
    const mustKeepClear = !target.isPlayer && target.body.ground.radius > 0;
    this.#clearance = this.#radius > 0 && (mustKeepClear || touching < this.#ringUnits) ? touching : 0;
  }

  suits(follower: Follower, region: Region | undefined): boolean {
    const { body, range, isPlayer } = follower;
    return (
      body.ground === this.navigator.ground &&
      range === this.#range &&
      isPlayer === this.#isPlayer &&
      region === this.region
    );
  }

  /** The nearest point in range that they may be able to walk to, were nobody else there. */
  get foothold(): Point | undefined {
    if (this.#foothold === null || (this.#foothold && !this.#canStand(this.#foothold))) {
      this.#foothold = this.#findFoothold();
      this.#outer = undefined;
    }
    return this.#foothold;
  }

  isInRange(point: Point): boolean {
    return distance(point, this.anchor) <= this.#range && this.navigator.hasClearLine(point, this.anchor);
  }

  isFree(point: Point, { body }: Follower): boolean {
    const { anchor } = this;
    if (Math.abs(point.x - anchor.x) < this.#clearance && Math.abs(point.y - anchor.y) < this.#clearance)
      return false;
    if (this.#radius > 0 && this.#planning.reservations.overlaps(point.x, point.y, this.#radius, body.id))
      return false;
    return this.#canStand(point) && !(this.#isPlayer && entersAny(this.#planning.portals, point, point));
  }

  /** Notes a place in range, so that the next ones go elsewhere on the ring. */
  noteTaken(place: Point): void {
    if (this.#radius === 0 || this.#packSize < 2) return;
    const circleUnits = 2 * Math.PI * this.#ringUnits;
    const share = Math.min(SPACING_SHARE / this.#packSize, MAX_SPACING_UNITS / circleUnits);
    const bearing = bearingOf(place.x - this.anchor.x, place.y - this.anchor.y);
    const turns = Math.floor(share * BEARINGS);
    this.#crowded ??= new Uint8Array(BEARINGS);
    for (let turn = -turns; turn <= turns; turn++) this.#crowded[(bearing + turn) & (BEARINGS - 1)] = 1;
  }

  /** A free place in range, as near as can be to the follower's `offset` from the target. */
  placeInRange(follower: Follower, offset: Point, reach?: Reach): Point | undefined {
    const units = length(offset.x, offset.y);
    const comesFromOutside = units > this.#range;
    let bearing = bearingOf(offset.x, offset.y);
    let wish = along(this.anchor, offset, comesFromOutside ? this.#ringUnits / units : 1);
    if (this.#radius === 0 && !this.#isPlayer && this.#packSize > 1 && comesFromOutside) {
      // These take no places of their own, but they need not all end on one point.
      const turn = (follower.bias - 0.5) * Math.min(this.#packSize / 6, 1);
      const angle = 2 * Math.PI * (bearing / BEARINGS + turn);
      const inwards = 1 - ((follower.bias * BEARINGS) % 1) * Math.min(this.#packSize / 40, 0.5);
      wish = along(this.anchor, { x: Math.cos(angle), y: Math.sin(angle) }, this.#ringUnits * inwards);
      bearing = bearingOf(wish.x - this.anchor.x, wish.y - this.anchor.y);
    }
    if (!this.#crowded?.[bearing] && this.#isPlace(wish, follower, reach)) return wish;
    if (this.#hasGaps && this.#firstOpenRing === 0) {
      const spaced = this.#onRing(follower, this.#ringUnits, bearing, true, reach);
      if (spaced) return spaced;
      if (!reach) this.#hasGaps = false;
    }
    if (this.#crowded?.[bearing] && this.#isPlace(wish, follower, reach)) return wish;
    for (let ring = this.#firstOpenRing; ring <= (reach ? 1 : MAX_RINGS); ring++) {
      const ringUnits = this.#unitsOfRing(ring);
      const place =
        ringUnits >= this.#clearance ? this.#onRing(follower, ringUnits, bearing, false, reach) : undefined;
      if (place) return place;
      if (!reach) this.#firstOpenRing++;
    }
    const foothold = reach ? undefined : this.foothold;
    return foothold && this.isFree(foothold, follower) ? foothold : undefined;
  }

  /** For a small pack, a place to wait with a line to the anchor, which is quicker to find than by a flood. */
  placeJustOutside(follower: Follower, offset: Point, reach?: Reach): Point | undefined {
    if (this.#packSize > MAX_RINGED_PACK || this.#radius === 0 || this.foothold !== this.anchor)
      return undefined;
    for (let ring = 1; ring <= OUTSIDE_RINGS; ring++) {
      const ringUnits =
        Math.max(this.#ringUnits, this.#clearance) + (2 * ring + follower.bias) * this.#radius;
      const place = this.#onRing(follower, ringUnits, bearingOf(offset.x, offset.y), false, reach);
      if (place) return place;
    }
    return undefined;
  }

  /** A place to wait: the present one if it is still good. There must be a foothold. */
  *placeFurtherOut(follower: Follower, wish: Point): Job<Point | undefined> {
    const { budget, random } = this.#planning;
    this.#outer ??= new OuterPlaces(this.navigator, budget, random, this.foothold as Point);
    const outer = this.#outer;
    const isFree = (point: Point): boolean => this.isFree(point, follower);
    const { place } = follower;
    if (place) {
      yield* outer.skipFull(isFree);
      if ((yield* outer.isWellPlaced(place)) && isFree(place)) return place;
    }
    return yield* outer.take(wish, isFree);
  }

  /** From the first ring inwards, and at last the very edge of the range. */
  #unitsOfRing(ring: number): number {
    if (ring === MAX_RINGS) return Math.min(this.#range, MAX_RING_UNITS) - ROUNDING_UNITS;
    return this.#ringUnits - ring * Math.max(this.#ringUnits / MAX_RINGS, this.#radius, 2);
  }

  #onRing(
    follower: Follower,
    ringUnits: number,
    bearing: number,
    onlyGaps: boolean,
    reach?: Reach,
  ): Point | undefined {
    // Candidates lie about a radius apart. A power of two keeps the four axes among them, where squares come nearest.
    const arcUnits = (2 * Math.PI * ringUnits) / BEARINGS;
    let stride = 1;
    while (stride < BEARINGS / 8 && 2 * stride * arcUnits <= Math.max(this.#radius, 2)) stride *= 2;
    const first = Math.round(bearing / stride) * stride;
    const { x: anchorX, y: anchorY } = this.anchor;
    const side = follower.bias < 0.5 ? stride : -stride;
    for (let count = 0; count < BEARINGS / stride; count++) {
      const index = (first + (count & 1 ? side : -side) * ((count + 1) >> 1)) & (BEARINGS - 1);
      if (onlyGaps && this.#crowded?.[index]) continue;
      const x = anchorX + DIRECTIONS[index].x * ringUnits;
      const y = anchorY + DIRECTIONS[index].y * ringUnits;
      if (reach && !reach.includes(x, y)) continue;
      probe.x = x;
      probe.y = y;
      if (this.#isPlace(probe, follower, undefined)) return pointAt(probe);
    }
    return undefined;
  }

  #isPlace(point: Point, follower: Follower, reach: Reach | undefined): boolean {
    if (reach && !reach.includes(point.x, point.y)) return false;
    return this.isFree(point, follower) && this.navigator.hasClearLine(point, this.anchor);
  }

  #canStand(point: Point): boolean {
    return this.navigator.fits(point) && this.navigator.regionOf(point) === this.region;
  }

  /** The target may be in a boat, or in a gap too narrow for them. Rays from it find the shore. */
  #findFoothold(): Point | undefined {
    const { anchor, navigator } = this;
    if (this.#canStand(anchor)) return anchor;
    const farthest = Math.min(this.#range, MAX_RING_UNITS) - ROUNDING_UNITS;
    const stepCount = Math.max(Math.ceil(farthest / (GRID_SIZE / 2)), 3);
    const { grid } = navigator.ground;
    for (let bearing = 0; bearing < BEARINGS; bearing++) rays[bearing] = bearing;
    for (let step = 1, rayCount = BEARINGS; step <= stepCount && farthest > 0 && rayCount > 0; step++) {
      this.#planning.budget.spend((WORK.look * rayCount) / 2);
      let openCount = 0;
      for (let ray = 0; ray < rayCount; ray++) {
        moveAlong(probe, anchor, DIRECTIONS[rays[ray]], (farthest * step) / stepCount);
        if (grid.blocked(Math.floor(probe.x / GRID_SIZE), Math.floor(probe.y / GRID_SIZE))) continue;
        if (!this.#canStand(probe)) rays[openCount++] = rays[ray];
        else if (navigator.hasClearLine(probe, anchor)) return pointAt(probe);
      }
      rayCount = openCount;
    }
    return undefined;
  }
}

function bearingOf(x: number, y: number): number {
  return Math.round((Math.atan2(y, x) * BEARINGS) / (2 * Math.PI)) & (BEARINGS - 1);
}
