import { distance, GRID_SIZE, length, type Point, samePlace } from "../../shared/math/geometry.js";
import { standpoint } from "../../shared/movement/motion.js";
import { lastWaypoint, waypointAt } from "../../shared/movement/track.js";
import { TICK_SECONDS } from "../../shared/time/ticks.js";
import { type Job, WORK } from "./budget.js";
import type { Follower, Pack } from "./follower.js";
import { Moves } from "./moves.js";
import type { Navigator } from "./navigator.js";
import type { Planning } from "./planning.js";
import { type Allows, Surroundings } from "./surroundings.js";
import { trailingPlace } from "./trailing.js";

/** Followers aim for where the target will be after this long, so that one leg lasts about as long. */
export const LOOKAHEAD_TICKS = 20;
/** Beyond this, a search is left to the queue of long ones. */
const SHORT_SEARCH_UNITS = 32 * GRID_SIZE;
const SHORT_SEARCH_EXPANSIONS = 150;
/** A long route is kept while the target has moved by less than this share of what is left of it. */
const DRIFT_SHARE = 0.2;
/** Meeting the target on the way costs a leg, so it has to come this much sooner. */
const INTERCEPT_GAIN_TICKS = 6;
/** The pack is sorted by keys that hold a distance above an index. */
const INDEX_RANGE = 2 ** 22;
/** A place that is this much too far to get to in time will do. */
const REACH_SLACK_UNITS = 2;
/** On the way, bodies may brush each other. */
const PASSING_GAP_RADII = 1.25;
const MAX_KINDS = 32;

/** Gives some of a pack's followers their places round one anchor, and their routes. */
export class Round {
  readonly #planning: Planning;
  readonly #pack: Pack;
  readonly #anchor: Point;
  readonly #anchorTick: number;
  /** Whether the target goes on beyond the anchor, so that another round follows. */
  readonly #goesOn: boolean;
  /** How far the target has to go to the anchor. */
  readonly #travelUnits: number;
  readonly #moves = new Moves();
  readonly #surroundings: Surroundings[] = [];

  constructor(planning: Planning, pack: Pack, anchorTick: number) {
    const { ground, motion, mover } = pack.target.body;
    const { x, y } = standpoint(ground, motion, anchorTick);
    this.#planning = planning;
    this.#pack = pack;
    this.#anchor = { x, y };
    this.#anchorTick = anchorTick;
    this.#goesOn = anchorTick > planning.simulation.tick && lastWaypoint(motion.track).tick > anchorTick;
    this.#travelUnits = length(x - mover.rawX, y - mover.rawY);
    planning.budget.spend(WORK.setUp);
  }

  get anchor(): Point {
    return this.#anchor;
  }

  /** Places that still serve are kept, then those who march along keep their side, and the rest choose nearest first. */
  *run(members: readonly Follower[]): Job {
    const { budget, simulation } = this.#planning;
    const active: Follower[] = [];
    const offsets: (Point | undefined)[] = [];
    for (const follower of this.#nearestFirst(members)) {
      if (budget.exhausted) yield;
      const navigator = this.#planning.navigatorFor(follower.body.ground);
      if (!navigator.ready) yield* navigator.prepare();
      if (!this.#isActive(follower)) continue;
      active.push(follower);
      offsets.push(this.#review(follower));
    }
    for (let index = 0; index < active.length; index++) {
      if (budget.exhausted) yield;
      const offset = offsets[index];
      if (offset && this.#isActive(active[index])) this.#keepSide(active[index], offset);
    }
    for (const follower of active) {
      if (budget.exhausted) yield;
      if (!this.#isActive(follower) || this.#keepsLongRoute(follower)) continue;
      if (!(follower.place && follower.placeInRange) && !this.#takeNearbyPlace(follower)) {
        const around = this.#surroundingsOf(follower);
        if (!around.foothold) {
          // Wherever the target is going, it may be within reach now.
          if (this.#anchorTick > simulation.tick)
            yield* new Round(this.#planning, this.#pack, simulation.tick).run([follower]);
          else this.#findUnreachable(follower);
          continue;
        }
        const place = yield* around.placeFurtherOut(follower, this.#wishOf(follower));
        if (!this.#isActive(follower) || follower.body.ground !== around.navigator.ground) continue;
        // With no room anywhere, it stays where it is.
        const settled = place ?? follower.startAt(simulation.tick);
        this.#take(follower, settled, around.isInRange(settled));
      }
      this.#route(follower);
    }
  }

  #nearestFirst(members: readonly Follower[]): Follower[] {
    const { mover } = this.#pack.target.body;
    const keys = new Float64Array(members.length);
    for (let index = 0; index < members.length; index++) {
      const own = members[index].body.mover;
      keys[index] = Math.round(length(own.rawX - mover.rawX, own.rawY - mover.rawY)) * INDEX_RANGE + index;
    }
    this.#planning.budget.spend(WORK.look * members.length);
    const sorted: Follower[] = [];
    for (const key of keys.sort()) sorted.push(members[key % INDEX_RANGE]);
    return sorted;
  }

  /** Asked again after each pause, since the game has run meanwhile. */
  #isActive(follower: Follower): boolean {
    const planning = this.#planning;
    planning.budget.spend(WORK.look);
    if (follower.ended || follower.unreachable) return false;
    const { tick } = planning.simulation;
    if (follower.canWalkAt(tick)) return planning.navigatorFor(follower.body.ground).ready;
    const endTick = follower.body.motion.thrust?.endTick ?? 0;
    if (endTick > tick) this.#pack.wakeBy(endTick);
    return false;
  }

  /** Gives up a place that no longer serves. Returns its offset from the target, if that is worth keeping. */
  #review(follower: Follower): Point | undefined {
    const { place, placeInRange, anchorX, anchorY, range, body } = follower;
    if (place) {
      const around = this.#surroundingsOf(follower);
      const serves = placeInRange
        ? !this.#marches(follower) && around.isInRange(place)
        : length(this.#anchor.x - anchorX, this.#anchor.y - anchorY) < GRID_SIZE;
      if (serves && around.isFree(place, follower)) {
        if (placeInRange) around.noteTaken(place);
        return undefined;
      }
    }
    follower.place = undefined;
    this.#planning.reservations.release(body.id);
    if (!place || !placeInRange) return undefined;
    const offset = { x: place.x - anchorX, y: place.y - anchorY };
    return distance(this.#offsetOf(follower), offset) <= range + 2 * GRID_SIZE ? offset : undefined;
  }

  #keepSide(follower: Follower, offset: Point): void {
    const around = this.#surroundingsOf(follower);
    const place = { x: this.#anchor.x + offset.x, y: this.#anchor.y + offset.y };
    const here = follower.startAt(this.#planning.simulation.tick);
    if (this.#marches(follower) && !this.#allowsFrom(follower, here)(place)) return;
    if (!around.isFree(place, follower) || !around.isInRange(place)) return;
    this.#take(follower, place, true);
    this.#moves.add(here, place);
    around.noteTaken(place);
  }

  /** Takes a place that needs no flood to find, if there is one. */
  #takeNearbyPlace(follower: Follower): boolean {
    const around = this.#surroundingsOf(follower);
    const here = follower.startAt(this.#planning.simulation.tick);
    const offset = this.#offsetOf(follower);
    let place: Point | undefined;
    if (this.#marches(follower)) {
      const allows = this.#allowsFrom(follower, here);
      const reachUnits = this.#reachOf(follower);
      const shortUnits = distance(here, this.#anchor) - reachUnits;
      if (shortUnits < follower.range) place = around.placeInRange(follower, offset, allows);
      if (!place && shortUnits < -follower.range) place = around.placeJustOutside(follower, offset, allows);
      if (!place && this.#goesOn && around.navigator.isDirect(here, this.#anchor)) place = trailingPlace(follower, around, here, reachUnits, allows);
    } else if (follower.reached && around.isInRange(here) && around.isFree(here, follower)) place = here;
    place ??= around.placeInRange(follower, offset) ?? (follower.place ? undefined : around.placeJustOutside(follower, offset));
    if (!place) return false;
    const inRange = around.isInRange(place);
    this.#take(follower, place, inRange);
    this.#moves.add(here, place);
    if (inRange) around.noteTaken(place);
    return true;
  }

  /** Whether it keeps clear of its pack on the way. One that stood still would then have the others walk through it. */
  #marches(follower: Follower): boolean {
    return follower.takesRoom && this.#pack.members.length > 1 && this.#travelUnits > Math.max(follower.range / 2, GRID_SIZE);
  }

  #allowsFrom(follower: Follower, here: Point): Allows {
    const units = this.#reachOf(follower) + REACH_SLACK_UNITS;
    const gapUnits = PASSING_GAP_RADII * follower.body.ground.radius;
    return (point) => distance(here, point) <= units && !this.#moves.crosses(here, point, gapUnits);
  }

  /** How far it gets before the target is at the anchor. Where that does not matter, there is no limit. */
  #reachOf(follower: Follower): number {
    if (!this.#goesOn) return Infinity;
    const { ground, motion, mover } = follower.body;
    const factor = ground.factorAt(Math.floor(mover.rawX / GRID_SIZE), Math.floor(mover.rawY / GRID_SIZE));
    const ticks = Math.max(this.#anchorTick - this.#planning.simulation.tick, LOOKAHEAD_TICKS / 2);
    return motion.speed * factor * TICK_SECONDS * ticks;
  }

  #take(follower: Follower, place: Point, inRange: boolean): void {
    const { id, ground } = follower.body;
    follower.place = place;
    follower.placeInRange = inRange;
    follower.anchorX = this.#anchor.x;
    follower.anchorY = this.#anchor.y;
    if (follower.takesRoom) this.#planning.reservations.reserve(id, place.x, place.y, ground.radius);
  }

  /** Someone with far to go needs no new route for each step of the target, nor a place yet. */
  #keepsLongRoute(follower: Follower): boolean {
    const { track, speed } = follower.body.motion;
    const end = lastWaypoint(track);
    const ticksLeft = end.tick - this.#planning.simulation.tick;
    if (ticksLeft <= 2 * LOOKAHEAD_TICKS || !this.#routeHolds(follower)) return false;
    const drift = length(this.#anchor.x - follower.anchorX, this.#anchor.y - follower.anchorY);
    if (drift > DRIFT_SHARE * ticksLeft * speed * TICK_SECONDS) return false;
    if (!follower.place || !follower.placeInRange || !samePlace(follower.place, end))
      this.#pack.wakeBy(end.tick - 2 * LOOKAHEAD_TICKS);
    return true;
  }

  /** A door that has opened may be a shortcut. */
  #routeHolds({ routedAtTick, body }: Follower): boolean {
    if (routedAtTick === undefined) return false;
    const { track } = body.motion;
    const turnsAhead = track.length > 2 && track[track.length - 2].tick > this.#planning.simulation.tick;
    return routedAtTick > this.#planning.cellsOpenedAtTick || !turnsAhead;
  }

  #findUnreachable(follower: Follower): void {
    // It may have a line to the target from a spot that the rays have missed.
    if (follower.reached) this.#pack.wakeBy(this.#planning.simulation.tick + LOOKAHEAD_TICKS);
    else follower.unreachable = true;
    this.#pack.watchUntil(this.#planning.simulation.tick + 1);
  }

  #route(follower: Follower): void {
    const planning = this.#planning;
    const { tick } = planning.simulation;
    const place = follower.place as Point;
    const end = lastWaypoint(follower.body.motion.track);
    if (samePlace(end, place) && (end.tick <= tick || this.#routeHolds(follower))) {
      planning.longSearches.delete(follower);
      return;
    }
    const navigator = planning.navigatorFor(follower.body.ground);
    const from = follower.startAt(tick);
    let endTick = this.#anchorTick > tick ? Math.ceil(this.#anchorTick) : undefined;
    let corners: Point[] | undefined;
    if (samePlace(from, place)) corners = [];
    else if (navigator.isDirect(from, place)) {
      const closing = follower.placeInRange && !follower.reached;
      const meeting = closing ? this.#meetingPoint(follower, navigator, from, place) : undefined;
      corners = meeting ? [meeting, place] : [place];
    } else if (distance(from, place) <= SHORT_SEARCH_UNITS) {
      corners = navigator.search(from, place, SHORT_SEARCH_EXPANSIONS);
      if (corners) planning.spreadOut(follower, navigator, from, corners);
      if (!follower.reached) endTick = undefined;
    }
    if (corners) {
      planning.longSearches.delete(follower);
      planning.send(follower, navigator, from, corners, endTick);
    } else planning.longSearches.add(follower);
  }

  /** Where a follower can take its side of a moving target well before that gets to the anchor. */
  #meetingPoint(follower: Follower, navigator: Navigator, from: Point, place: Point): Point | undefined {
    const { track, speed } = this.#pack.target.body.motion;
    const startTick = this.#planning.simulation.tick + follower.walker.noticeTicks;
    const unitsPerTick = follower.body.motion.speed * TICK_SECONDS;
    for (let ticks = 2; startTick + ticks <= this.#anchorTick - INTERCEPT_GAIN_TICKS; ticks += 3) {
      const { x, y } = waypointAt(track, startTick + ticks, speed);
      const point = { x: x + place.x - this.#anchor.x, y: y + place.y - this.#anchor.y };
      if (distance(from, point) > ticks * unitsPerTick) continue;
      return navigator.isDirect(from, point) && navigator.isDirect(point, place) ? point : undefined;
    }
    return undefined;
  }

  #offsetOf({ body: { mover } }: Follower): Point {
    const target = this.#pack.target.body.mover;
    return { x: mover.rawX - target.rawX, y: mover.rawY - target.rawY };
  }

  /** Where it would be if it only marched along with the target. */
  #wishOf(follower: Follower): Point {
    const { x, y } = this.#offsetOf(follower);
    return { x: this.#anchor.x + x, y: this.#anchor.y + y };
  }

  #surroundingsOf(follower: Follower): Surroundings {
    const navigator = this.#planning.navigatorFor(follower.body.ground);
    const region = navigator.graph.hasRegions ? navigator.regionOf(follower.body.mover.pos) : undefined;
    const all = this.#surroundings;
    for (let index = all.length - 1; index >= 0; index--)
      if (all[index].suits(follower, region)) return all[index];
    const around = new Surroundings(this.#planning, navigator, this.#pack, this.#anchor, follower, region);
    // A pack whose members all differ would otherwise take quadratic time.
    if (all.push(around) > MAX_KINDS) all.shift();
    return around;
  }
}
