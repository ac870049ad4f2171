import type { Portal } from "../../../shared/map/game-map.js";
import { stepTowards } from "../../../shared/map/steps.js";
import { type Cell, cellCenter, distance, type Point, samePlace } from "../../../shared/math/geometry.js";
import { bumpOf, firstBump } from "../../../shared/movement/bump.js";
import { cornersAfter, lastWaypoint, type Waypoint } from "../../../shared/movement/track.js";
import type { HeldUp } from "../../../shared/pathfinding/cell-route.js";
import { planWalk } from "../../../shared/pathfinding/plan-walk.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import { leavingRoom, patienceTicks, placeAside } from "./giving-way.js";
import type { Holders } from "./holders.js";
import type { Predictor } from "./predictor.js";
import type { Pursuit } from "./pursuit.js";
import { firstPiece } from "./route-pieces.js";
import type { Outset, StepperHost } from "./stepper.js";

/** How long before a piece of a long route ends the next is sent: enough to ride out a stall. */
const RENEW_TICKS = 5 * TICK_HZ;
/** How far ahead the route is checked for held cells. */
const LOOKAHEAD_TICKS = TICK_HZ;
/** Time for the other to hear of it, and to take the cell. */
const MAKING_WAY_TICKS = 12;

/** The part of a route that has been sent. */
interface Piece {
  readonly end: Point;
  /** The rest of the route. Empty in its last piece. */
  readonly unsent: readonly Point[];
  /** Whether the route leads to its target, and not only as near as it can. */
  readonly reached: boolean;
  readonly renewTicks: number;
  /** Set if the route ends before a held cell. */
  readonly heldUp: HeldUp | undefined;
  readonly holdersDigest: number;
}

export interface RouteHost extends StepperHost {
  portals(): readonly Portal[];
  /** Where someone else is drawn, while they are in view. */
  positionOf(id: string): Point | undefined;
  /** The tick of the track that is on the screen. */
  drawnTick(ownTick: number): number;
  arrived(at: Point, isDone: boolean): void;
  gaveUp(target: Point): void;
}

/** Walks a click or a `follow`: in pieces, and round or behind whoever is solid. */
export class RouteWalker {
  readonly #predictor: Predictor;
  readonly #holders: Holders;
  readonly #host: RouteHost;
  #piece: Piece | undefined;
  #lookedAtTick = -1;
  #madeWayAtTick = Number.NEGATIVE_INFINITY;
  #waitingSince: Waypoint | undefined;

  constructor(predictor: Predictor, holders: Holders, host: RouteHost) {
    this.#predictor = predictor;
    this.#holders = holders;
    this.#host = host;
  }

  /** What is planned beyond the piece that is being walked. */
  get unsentCorners(): readonly Point[] {
    return this.#piece?.unsent ?? [];
  }

  get reachesTarget(): boolean {
    return this.#piece?.reached === true;
  }

  planAgain(): void {
    this.#piece = undefined;
    this.#waitingSince = undefined;
  }

  walkTo(target: Cell, start: Waypoint, outset: Outset, ownTick: number): void {
    const piece = this.#piece;
    if (piece && start.tick < this.#madeWayAtTick + MAKING_WAY_TICKS) return;
    const { motion, hasPending } = this.#predictor;
    if (!piece || this.#needsNextPiece(piece, ownTick) || this.#holdersMatter(piece, start, outset)) {
      this.#plan(start, outset, cellCenter(target.x, target.y));
    }
    const { end, unsent, heldUp } = this.#piece ?? {};
    const isAtEnd = motion === this.#predictor.motion && ownTick >= lastWaypoint(motion.track).tick;
    if (!isAtEnd) this.#waitingSince = undefined;
    if (!end || !isAtEnd || hasPending || unsent?.length) return;
    if (heldUp && !heldUp.atGoal) this.#wait(start, heldUp.next);
    else this.#host.arrived(end, true);
  }

  pursue(pursuit: Pursuit, start: Waypoint, outset: Outset, ownTick: number): void {
    const target = this.#host.positionOf(pursuit.id);
    if (!target) {
      this.#host.gaveUp(pursuit.target);
      return;
    }
    pursuit.target = target;
    const { ground, motion } = this.#predictor;
    const piece = this.#piece;
    const needsPlan =
      !piece ||
      this.#needsNextPiece(piece, ownTick) ||
      pursuit.needsPlan(ground, piece.end, start.tick) ||
      this.#holdersMatter(piece, start, outset);
    if (needsPlan) this.#plan(start, outset, target, pursuit);
    const { x, y } = this.#predictor.at(this.#host.drawnTick(ownTick));
    if (pursuit.arrives(ground, { x, y }, lastWaypoint(motion.track).tick > ownTick))
      this.#host.arrived({ x, y }, false);
  }

  /** Also when the room has changed the route, so that it no longer ends where it was sent to. */
  #needsNextPiece({ end, unsent, renewTicks }: Piece, ownTick: number): boolean {
    const last = lastWaypoint(this.#predictor.motion.track);
    return !samePlace(end, last) || (unsent.length > 0 && ownTick >= last.tick - renewTicks);
  }

  #holdersMatter({ heldUp, holdersDigest }: Piece, start: Waypoint, outset: Outset): boolean {
    if (start.tick === this.#lookedAtTick) return false;
    this.#lookedAtTick = start.tick;
    return (heldUp && holdersDigest !== this.#holders.digest) || this.#runsIntoHolder(outset);
  }

  #runsIntoHolder({ keptUntilTick }: Outset): boolean {
    const { ground, motion } = this.#predictor;
    const { cost, isHeld } = this.#holders;
    return !!cost && !!firstBump(ground, isHeld, motion, keptUntilTick, keptUntilTick + LOOKAHEAD_TICKS);
  }

  #plan(start: Waypoint, outset: Outset, target: Point, pursuit?: Pursuit): void {
    const { ground } = this.#predictor;
    const { cost, isHeld, digest } = this.#holders;
    const { from } = outset;
    const route = planWalk(ground, from, target, {
      avoid: this.#host.portals(),
      held: cost,
      exact: pursuit !== undefined,
    });
    if (!route.ok) {
      // NoPath means that a door has closed on the predicted position; the room is about to move it.
      if (route.reason !== "NoPath") this.#host.gaveUp(target);
      return;
    }
    const { reached, heldUp } = route;
    const unheld = heldUp?.corners ?? route.corners;
    const waits = ground.steps && heldUp && !heldUp.atGoal;
    const free = waits ? leavingRoom(this.#holders, from, unheld, heldUp.next) : unheld;
    const touch =
      pursuit && heldUp && !ground.steps && bumpOf(ground, isHeld, free[free.length - 1], heldUp.next)?.at;
    const ahead =
      pursuit?.shorten(ground, { ...from, tick: start.tick }, touch ? [...free, touch] : free) ?? free;
    const corners = [...outset.kept, ...ahead];
    const sent = firstPiece(ground, start, corners);
    if (!(this.#piece && cost && this.#isUnderWay(start, outset, sent))) this.#host.sendRoute(start, sent);
    const { x, y, tick } = lastWaypoint(this.#predictor.motion.track);
    const isLast = samePlace({ x, y }, corners[corners.length - 1]);
    // A piece may end partway along a leg, and then that leg's corner is still to come.
    const lastSent = Math.max(0, sent.length - 1);
    const firstUnsent = samePlace({ x, y }, corners[lastSent]) ? lastSent + 1 : lastSent;
    this.#piece = {
      end: { x, y },
      unsent: isLast ? [] : corners.slice(firstUnsent),
      reached,
      renewTicks: Math.min(RENEW_TICKS, (tick - start.tick) / 2),
      heldUp,
      holdersDigest: digest,
    };
  }

  /** Whether the present route is as good: in a crowd, plans are made far more often than they change. */
  #isUnderWay(start: Waypoint, outset: Outset, corners: readonly Point[]): boolean {
    const { track } = this.#predictor.motion;
    const lengthOf = (points: readonly Point[]): number =>
      points.reduce((sum, point, index) => sum + distance(points[index - 1] ?? start, point), 0);
    return (
      samePlace(lastWaypoint(track), corners[corners.length - 1] ?? start) &&
      Math.abs(lengthOf(cornersAfter(track, start.tick)) - lengthOf(corners)) < 1e-6 &&
      !this.#runsIntoHolder(outset)
    );
  }

  /** Faces whoever is in the way. If each waits for the other, one of them has to step aside. */
  #wait(start: Waypoint, next: Point): void {
    const { ground } = this.#predictor;
    if (this.#waitingSince === undefined) this.#host.bumped(stepTowards(start, next));
    this.#waitingSince ??= start;
    const isPatient =
      start.tick < this.#waitingSince.tick + patienceTicks(this.#holders, this.#waitingSince, next);
    const aside =
      ground.steps && !isPatient && placeAside(ground, this.#holders, this.#host.portals(), start, next);
    if (!aside) return;
    this.#madeWayAtTick = start.tick;
    this.#host.sendRoute(start, [aside]);
  }
}
