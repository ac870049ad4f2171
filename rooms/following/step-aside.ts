import type { Point } from "../../shared/math/geometry.js";
import { type Job, WORK } from "./budget.js";
import type { Walker } from "./follower.js";
import { OuterPlaces } from "./outer-places.js";
import type { Planning } from "./planning.js";

const STEP_ASIDE_EXPANSIONS = 1_000;

/** Moves an NPC that has given up off any other, unless the game has given it something to do meanwhile. */
export function* stepAside(planning: Planning, walker: Walker, isIdle: () => boolean): Job {
  const { budget, reservations, random } = planning;
  budget.spend(WORK.look);
  if (!isIdle()) return;
  const { id, ground, mover } = walker.body;
  const navigator = planning.navigatorFor(ground);
  const isFree = (point: Point): boolean =>
    !reservations.overlaps(point.x, point.y, ground.radius, id) && navigator.fits(point);
  if (!navigator.ready) yield* navigator.prepare();
  const from = mover.pos;
  if (!isIdle() || isFree(from)) return;
  const place = yield* new OuterPlaces(navigator, budget, random, from).take(from, isFree);
  const corners = place && isIdle() && navigator.search(from, place, STEP_ASIDE_EXPANSIONS);
  if (!corners) return;
  walker.takeRoute({ op: "route", id, corners });
  planning.reserveDestination(walker);
  budget.spend(WORK.route);
}
