import { distance, GRID_SIZE, type Point, samePlace } from "../../shared/math/geometry.js";
import { lastWaypoint } from "../../shared/movement/track.js";
import { TICK_SECONDS } from "../../shared/time/ticks.js";
import { type Aim, LOOKAHEAD_TICKS, MARGIN_TICKS, REACH_SLACK_UNITS } from "./aim.js";
import type { Follower } from "./follower.js";
import type { Navigator } from "./navigator.js";
import { moveOnTrack, newProbe, pointAt } from "./probe.js";
import { lengthOf, trailingRoute } from "./trailing.js";

/** Beyond this, a search is left to the queue of long ones. */
const SHORT_SEARCH_UNITS = 32 * GRID_SIZE;
const SHORT_SEARCH_EXPANSIONS = 250;
/** A long route is kept while the target has moved by less than this share of what is left of it. */
const DRIFT_SHARE = 0.2;
/** Meeting the target on the way costs a leg, so it has to come this much sooner. */
const INTERCEPT_GAIN_TICKS = 6;
/** A smaller pack walks all the way to a target that stands, since it blocks no doorway. */
const CROWD_SIZE = 16;
/** After waiting this many rounds for room ahead, a follower goes through the others. */
const MAX_ROUNDS_WAITED = 3;

const probe = newProbe();

/** Someone with far to go needs no new route for each step of the target, nor a place yet. */
export function keepsLongRoute(aim: Aim, follower: Follower): boolean {
  const { track, speed } = follower.body.motion;
  const end = lastWaypoint(track);
  const ticksLeft = end.tick - aim.tick;
  if (ticksLeft <= 2 * LOOKAHEAD_TICKS || !routeHolds(aim, follower)) return false;
  if (aim.driftOf(follower) > DRIFT_SHARE * ticksLeft * speed * TICK_SECONDS) return false;
  if (!follower.place || !follower.placeInRange || !samePlace(follower.place, end))
    aim.pack.wakeBy(end.tick - 2 * LOOKAHEAD_TICKS);
  return true;
}

/** Sends a follower towards its place, or queues it for a long search. */
export function routeToPlace(aim: Aim, follower: Follower, place: Point): void {
  const { planning, tick } = aim;
  const end = lastWaypoint(follower.body.motion.track);
  if (samePlace(end, place) && (end.tick <= tick || routeHolds(aim, follower))) {
    planning.longSearches.delete(follower);
    return;
  }
  const navigator = planning.navigatorFor(follower.body.ground);
  const from = follower.startAt(tick);
  const corners = shortRoute(aim, follower, navigator, from, place);
  if (!corners) {
    planning.longSearches.add(follower);
    return;
  }
  const keepsApart =
    follower.takesRoom && (aim.goesOn ? aim.marches(follower) : aim.pack.members.length >= CROWD_SIZE);
  if (
    keepsApart &&
    lengthOf(from, corners) > aim.reachOf(follower) + 2 * REACH_SLACK_UNITS &&
    trail(aim, follower, from, corners)
  )
    return;

  const closing = follower.placeInRange && !follower.reached;
  const meeting =
    closing && corners.length === 1 ? meetingPoint(aim, follower, navigator, from, place) : undefined;
  const keepsStep = aim.anchorTick > tick && !(closing && corners.length > 1);
  follower.roundsWaited = 0;
  planning.send(
    follower,
    navigator,
    from,
    meeting ? [meeting, place] : corners,
    keepsStep ? Math.ceil(aim.anchorTick) : undefined,
  );
}

/** Sends a follower one round's way along a route, or has it wait for room. Returns false if it can do neither. */
export function trail(aim: Aim, follower: Follower, from: Point, corners: readonly Point[]): boolean {
  const { planning, tick } = aim;
  const { id, ground } = follower.body;
  const around = aim.surroundingsOf(follower);
  const piece = trailingRoute(
    follower,
    around,
    from,
    corners,
    aim.reachOf(follower),
    aim.reachFrom(follower, from),
  );
  if (!piece && !(corners.length > 1 && follower.roundsWaited < MAX_ROUNDS_WAITED)) return false;
  const spot = piece?.[piece.length - 1] ?? from;
  follower.roundsWaited = piece ? 0 : follower.roundsWaited + 1;
  follower.place = undefined;
  planning.reservations.reserve(id, spot.x, spot.y, ground.radius);
  aim.moves.add(from, spot);
  aim.pack.wakeBy(tick + LOOKAHEAD_TICKS - MARGIN_TICKS);
  planning.send(
    follower,
    around.navigator,
    from,
    piece ?? [],
    Math.max(Math.ceil(aim.anchorTick), tick + LOOKAHEAD_TICKS),
  );
  return true;
}

function shortRoute(
  aim: Aim,
  follower: Follower,
  navigator: Navigator,
  from: Point,
  place: Point,
): Point[] | undefined {
  if (samePlace(from, place)) return [];
  if (navigator.isDirect(from, place)) return [place];
  const corners =
    distance(from, place) <= SHORT_SEARCH_UNITS && navigator.search(from, place, SHORT_SEARCH_EXPANSIONS);
  // Of a very long path, a search gives only the beginning.
  if (!corners || !samePlace(corners[corners.length - 1], place)) return undefined;
  return aim.planning.spreadOut(follower, navigator, from, corners);
}

/** A door that has opened may be a shortcut. */
function routeHolds({ tick, planning }: Aim, { routedAtTick, body }: Follower): boolean {
  if (routedAtTick === undefined) return false;
  const { track } = body.motion;
  const turnsAhead = track.length > 2 && track[track.length - 2].tick > tick;
  return routedAtTick > planning.cellsOpenedAtTick || !turnsAhead;
}

/** Where a follower can take its side of a moving target well before that gets to the anchor. */
function meetingPoint(
  aim: Aim,
  follower: Follower,
  navigator: Navigator,
  from: Point,
  place: Point,
): Point | undefined {
  const { track } = aim.pack.target.body.motion;
  const startTick = aim.tick + follower.walker.noticeTicks;
  const unitsPerTick = follower.body.motion.speed * TICK_SECONDS;
  for (let ticks = 2; startTick + ticks <= aim.anchorTick - INTERCEPT_GAIN_TICKS; ticks += 3) {
    moveOnTrack(probe, track, startTick + ticks);
    probe.x = probe.x + place.x - aim.anchor.x;
    probe.y = probe.y + place.y - aim.anchor.y;
    if (distance(from, probe) > ticks * unitsPerTick) continue;
    const point = pointAt(probe);
    return navigator.isDirect(from, point) && navigator.isDirect(point, place) ? point : undefined;
  }
  return undefined;
}
