import { distance, GRID_SIZE, length, type Point } from "../../shared/math/geometry.js";
import { Aim, LOOKAHEAD_TICKS } from "./aim.js";
import { type Job, WORK } from "./budget.js";
import { routeByCells } from "./by-cells.js";
import type { Follower } from "./follower.js";
import { keepsLongRoute, routeToPlace, trail } from "./routing.js";
import type { Surroundings } from "./surroundings.js";

/** The pack is sorted by keys that hold a distance above an index. */
const INDEX_RANGE = 2 ** 22;
/** A typed array takes longer to make than a small pack takes to sort. */
const keysBySize = Array.from({ length: 64 }, (_, size) => new Float64Array(size));

/**
 * Gives followers their places round the anchor, and their routes. Places that still serve are kept, then those
 * who march along keep their side of the target, and the rest choose, nearest first.
 */
export function* planRound(aim: Aim, members: readonly Follower[]): Job {
  const { planning } = aim;
  const { budget } = planning;
  const active: Follower[] = [];
  const offsets: (Point | undefined)[] = [];
  for (const follower of nearestFirst(aim, members)) {
    if (budget.exhausted) yield;
    const navigator = planning.navigatorFor(follower.body.ground);
    if (!navigator.ready) yield* navigator.prepare();
    if (!isActive(aim, follower)) continue;
    if (follower.goesByCellsAt(aim.tick)) {
      routeByCells(aim, follower);
      continue;
    }
    active.push(follower);
    offsets.push(review(aim, follower));
  }
  for (let index = 0; index < active.length; index++) {
    if (budget.exhausted) yield;
    const offset = offsets[index];
    if (offset && isActive(aim, active[index])) keepSide(aim, active[index], offset);
  }
  for (const follower of active) {
    if (budget.exhausted) yield;
    if (!isActive(aim, follower) || keepsLongRoute(aim, follower)) continue;
    if (follower.place && follower.placeInRange) routeToPlace(aim, follower, follower.place);
    else if (!goNear(aim, follower)) yield* goFurtherOut(aim, follower);
  }
}

function nearestFirst(aim: Aim, members: readonly Follower[]): Follower[] {
  aim.planning.budget.spend(WORK.look * members.length);
  // A pet or a lone chaser is the usual pack.
  if (members.length === 1) return [members[0]];
  const keys =
    members.length < keysBySize.length ? keysBySize[members.length] : new Float64Array(members.length);
  const { rawX, rawY } = aim.pack.targetMover;
  for (let index = 0; index < members.length; index++) {
    const { mover } = members[index];
    keys[index] = Math.round(length(mover.rawX - rawX, mover.rawY - rawY)) * INDEX_RANGE + index;
  }
  keys.sort();
  return members.map((_, index) => members[keys[index] % INDEX_RANGE]);
}

/** Asked again after each pause, since the game has run meanwhile. */
function isActive({ planning, pack, tick }: Aim, follower: Follower): boolean {
  planning.budget.spend(WORK.look);
  if (follower.ended || follower.unreachable) return false;
  if (follower.canWalkAt(tick)) return planning.navigatorFor(follower.body.ground).ready;
  const endTick = follower.body.motion.dashOrPush?.endTick ?? 0;
  if (endTick > tick) pack.wakeBy(endTick + 1);
  return false;
}

/** Gives up a place that no longer serves. Returns its offset from the target, if that is worth keeping. */
function review(aim: Aim, follower: Follower): Point | undefined {
  const { place, placeInRange, anchorX, anchorY, range, body } = follower;
  if (place && !(placeInRange ? aim.marches(follower) : aim.driftOf(follower) >= GRID_SIZE)) {
    const around = aim.surroundingsOf(follower);
    if ((!placeInRange || around.isInRange(place)) && around.isFree(place, follower)) {
      if (placeInRange) around.noteTaken(place);
      return undefined;
    }
  }
  follower.place = undefined;
  aim.planning.reservations.release(body.id);
  if (!place || !placeInRange) return undefined;
  const offset = { x: place.x - anchorX, y: place.y - anchorY };
  return distance(aim.offsetOf(follower), offset) <= range + 2 * GRID_SIZE ? offset : undefined;
}

function keepSide(aim: Aim, follower: Follower, offset: Point): void {
  const around = aim.surroundingsOf(follower);
  const place = { x: aim.anchor.x + offset.x, y: aim.anchor.y + offset.y };
  const here = follower.startAt(aim.tick);
  if (aim.marches(follower) && !aim.reachFrom(follower, here).includes(place.x, place.y)) return;
  if (around.isFree(place, follower) && around.isInRange(place))
    take(aim, follower, around, here, place, true);
}

/** Sends it to a place that needs no flood to find, if there is one. */
function goNear(aim: Aim, follower: Follower): boolean {
  const around = aim.surroundingsOf(follower);
  const here = follower.startAt(aim.tick);
  const offset = aim.offsetOf(follower);
  let place: Point | undefined;
  if (aim.marches(follower)) {
    const reach = aim.reachFrom(follower, here);
    const shortUnits = aim.goesOn ? distance(here, aim.anchor) - aim.reachOf(follower) : -Infinity;
    if (shortUnits < follower.range) place = around.placeInRange(follower, offset, reach);
    if (!place && shortUnits < -follower.range) place = around.placeJustOutside(follower, offset, reach);
    const mayTrail = !place && aim.goesOn && around.navigator.isDirect(here, aim.anchor);
    if (mayTrail && trail(aim, follower, here, [aim.anchor])) return true;
  } else if (follower.reached && around.isInRange(here) && around.isFree(here, follower)) place = here;
  place ??= around.placeInRange(follower, offset);
  if (!follower.place) place ??= around.placeJustOutside(follower, offset);
  if (!place) return false;
  take(aim, follower, around, here, place, around.isInRange(place));
  routeToPlace(aim, follower, place);
  return true;
}

function* goFurtherOut(aim: Aim, follower: Follower): Job {
  const { planning, pack, anchor } = aim;
  const around = aim.surroundingsOf(follower);
  if (!around.foothold) {
    // Wherever the target is going, it may be within reach now.
    if (aim.anchorTick > aim.tick) return yield* planRound(new Aim(planning, pack, aim.tick), [follower]);
    // It may have a line to the target from a spot that the rays have missed.
    if (follower.reached) pack.wakeBy(aim.tick + LOOKAHEAD_TICKS);
    else follower.unreachable = true;
    pack.lookTicks[follower.index] = 0;
    pack.watchUntil(aim.tick + 1);
    return;
  }
  const offset = aim.offsetOf(follower);
  const found = yield* around.placeFurtherOut(follower, { x: anchor.x + offset.x, y: anchor.y + offset.y });
  if (!isActive(aim, follower) || follower.body.ground !== around.navigator.ground) return;
  const here = follower.startAt(aim.tick);
  // With no room anywhere, it stays where it is.
  const place = found ?? here;
  take(aim, follower, around, here, place, around.isInRange(place));
  routeToPlace(aim, follower, place);
}

function take(
  aim: Aim,
  follower: Follower,
  around: Surroundings,
  here: Point,
  place: Point,
  inRange: boolean,
): void {
  const { id, ground } = follower.body;
  follower.place = place;
  follower.placeInRange = inRange;
  follower.anchorX = aim.anchor.x;
  follower.anchorY = aim.anchor.y;
  if (!follower.takesRoom) return;
  aim.planning.reservations.reserve(id, place.x, place.y, ground.radius);
  aim.moves.add(here, place);
  if (inRange) around.noteTaken(place);
}
