import { lineBlocked } from "../../shared/map/line.js";
import {
  along,
  type Cell,
  cellOf,
  directionOf,
  distance,
  GRID_SIZE,
  type Point,
  samePlace,
} from "../../shared/math/geometry.js";
import { lastWaypoint } from "../../shared/movement/track.js";
import { entersAny } from "../../shared/pathfinding/avoid.js";
import { Budget } from "../../shared/pathfinding/budget.js";
import { CellRouter } from "../../shared/pathfinding/cell-route.js";
import { type CellPath, pointOfCell, searchCells } from "../../shared/pathfinding/cell-search.js";
import { type Aim, LOOKAHEAD_TICKS, MARGIN_TICKS } from "./aim.js";
import { WORK } from "./budget.js";
import type { Follower } from "./follower.js";
import type { Planning } from "./planning.js";

// Where there are steps, one-way sides or solid actors in the way, a follower's place and route come from one search
// over cells. One whose target is too far for that is led along the route that the long searches find.

const SEARCH_EXPANSIONS = 4_000;
/** The way round a ledge has no other search to find it. */
const ONE_WAY_SEARCH_EXPANSIONS = 20_000;
const DETOUR_EXPANSIONS = 1_500;
const WORK_PER_EXPANSION = 3 * WORK.expansion;
const GUIDED_UNITS = 24 * GRID_SIZE;
/** A route is kept while the target has moved by less than this share of the way to it. */
const DRIFT_SHARE = 0.2;
const WAIT_TICKS = 10;
/** An NPC reserves its cell, whatever its body. */
const LEAST_RADIUS = GRID_SIZE / 4;

/** One follower's part of a round. */
export function routeByCells(aim: Aim, follower: Follower): void {
  const { planning, pack, anchor, tick } = aim;
  const { body, walker, range } = follower;
  const { ground } = body;
  if (keepsRoute(aim, follower)) return;
  const from = follower.startAt(tick);
  const router = routerFor(planning, follower, from);
  const radius = Math.max(ground.radius, LEAST_RADIUS);
  const keepsClear = range >= GRID_SIZE && ground.steps;
  // It would be in the target's way there.
  const beyond = aim.goesOn ? cellOf(along(anchor, pack.target.body.heading, GRID_SIZE)) : undefined;
  const miss = (x: number, y: number): number => {
    const point = pointOfCell(ground, { x, y });
    const isTaken =
      router.heldCostAt(x, y) > 0 ||
      (keepsClear && (samePlace(cellOf(anchor), { x, y }) || (beyond && samePlace(beyond, { x, y })))) ||
      (walker.isPlayer
        ? entersAny(planning.portals, point, point)
        : distance(point, anchor) < GUIDED_UNITS &&
          planning.reservations.overlaps(point.x, point.y, radius, body.id));
    if (isTaken) return Number.POSITIVE_INFINITY;
    const units = distance(point, anchor);
    return units <= range && !lineBlocked(ground.grid, point, anchor) ? 0 : 1 + units;
  };
  const path = search(planning, follower, router, cellOf(anchor), miss);
  follower.anchorX = anchor.x;
  follower.anchorY = anchor.y;
  if (
    path.outcome === "found" ||
    path.outcome === "near" ||
    (path.outcome === "apart" && aim.anchorTick > tick)
  ) {
    const keepsStep = aim.anchorTick > tick && follower.reached;
    walk(planning, follower, router, path, keepsStep ? Math.ceil(aim.anchorTick) : undefined);
    const end = pointOfCell(ground, path.cells[path.cells.length - 1]);
    if (!walker.isPlayer) planning.reservations.reserve(body.id, end.x, end.y, radius);
    follower.placeInRange = path.outcome === "found";
    // Wherever the target is going, it may be out of reach for good once it is there.
    if (path.outcome === "apart") pack.wakeBy(aim.anchorTick + 1);
    return;
  }
  const foothold = path.outcome === "limit" ? aim.surroundingsOf(follower).foothold : undefined;
  follower.place = foothold;
  if (foothold) planning.longSearches.add(follower);
  else if (!follower.reached) noteUnreachable(follower, tick);
}

/** Sends a follower some way along a route that knows neither steps nor sides. */
export function followGuide(
  planning: Planning,
  follower: Follower,
  from: Point,
  corners: readonly Point[],
): void {
  const { tick } = planning.simulation;
  const wasByCells = follower.goesByCellsAt(tick);
  follower.preferCells(tick);
  let [goal, unitsLeft] = [from, GUIDED_UNITS];
  for (const corner of corners) {
    const units = distance(goal, corner);
    goal = units <= unitsLeft ? corner : along(goal, directionOf(goal, corner), unitsLeft);
    unitsLeft -= units;
    if (unitsLeft <= 0) break;
  }
  const router = routerFor(planning, follower, from);
  const towards = cellOf(goal);
  const path = search(planning, follower, router, towards, (x, y) => distance({ x, y }, towards));
  if (wasByCells && path.cells.length === 1 && path.outcome !== "found") {
    noteUnreachable(follower, tick);
    return;
  }
  follower.placeInRange = false;
  walk(planning, follower, router, path);
  follower.pack.wakeBy(lastWaypoint(follower.body.motion.track).tick - MARGIN_TICKS);
}

function keepsRoute(aim: Aim, follower: Follower): boolean {
  const { routedAtTick, body, placeInRange } = follower;
  const endTick = lastWaypoint(body.motion.track).tick;
  if (routedAtTick === undefined || routedAtTick <= aim.planning.cellsOpenedAtTick) return false;
  const drift = aim.driftOf(follower);
  if (drift === 0 && placeInRange && !follower.isHeldUp) return true;
  const isFar = endTick > aim.tick + LOOKAHEAD_TICKS;
  if (!isFar || drift > DRIFT_SHARE * distance(body.mover.pos, aim.anchor)) return false;
  aim.pack.wakeBy(endTick - LOOKAHEAD_TICKS);
  return true;
}

function routerFor({ portals }: Planning, { body, walker }: Follower, from: Point): CellRouter {
  return new CellRouter(body.ground, from, {
    avoid: walker.isPlayer ? portals : undefined,
    held: walker.heldCost,
  });
}

function search(
  { budget }: Planning,
  { body: { ground } }: Follower,
  { start }: CellRouter,
  towards: Cell,
  miss: (x: number, y: number) => number,
): CellPath {
  const maxExpansions = ground.sides ? ONE_WAY_SEARCH_EXPANSIONS : SEARCH_EXPANSIONS;
  const path = searchCells({ ground, from: start, towards, miss, maxExpansions });
  budget.spend(WORK.setUp + path.expansions * WORK_PER_EXPANSION);
  return path;
}

/** Up to the first held cell that it cannot go round, where it waits. */
function walk(
  planning: Planning,
  follower: Follower,
  router: CellRouter,
  path: CellPath,
  endTick?: number,
): void {
  const { tick } = planning.simulation;
  const { body, pack } = follower;
  const detour = new Budget();
  const cells = router.goRound(path, detour, DETOUR_EXPANSIONS);
  planning.budget.spend(detour.expansions * WORK_PER_EXPANSION);
  const heldUp = router.heldUp(cells);
  const corners = heldUp?.corners ?? router.cornersOf(cells);
  const end = lastWaypoint(body.motion.track);
  follower.place = undefined;
  follower.isHeldUp = heldUp !== undefined;
  if (end.tick > tick || !corners.every((corner) => samePlace(corner, end)))
    planning.give(follower, corners, heldUp ? undefined : endTick);
  follower.routedAtTick = tick;
  if (!heldUp) return;
  follower.preferCells(tick);
  pack.wakeBy(Math.max(lastWaypoint(body.motion.track).tick - MARGIN_TICKS, tick + WAIT_TICKS));
}

function noteUnreachable(follower: Follower, tick: number): void {
  follower.unreachable = true;
  follower.pack.lookTicks[follower.index] = 0;
  follower.pack.watchUntil(tick + 1);
}
