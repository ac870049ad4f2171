import type { GameMap, Portal } from "../../../shared/map/game-map.js";
import { type Cell, cellOf, dot, type Point } from "../../../shared/math/geometry.js";
import { holds } from "../../../shared/pathfinding/avoid.js";
import type { Pursuit } from "./pursuit.js";

/** A portal further from the arrival than this is not the way back, but one that the player is heading for. */
const RETURN_PORTAL_CELLS = 6;
/** A stick is never held quite still. */
const SAME_HOLD_COSINE = 0.9;

/** What the player wants. It outlives refusals and reconnections. */
export type Intent =
  | { readonly kind: "route"; readonly target: Cell }
  | { readonly kind: "follow"; readonly pursuit: Pursuit }
  | SteerIntent
  | { readonly kind: "stop" };

export interface SteerIntent {
  readonly kind: "steer";
  readonly direction: Point;
  /** Set when the key has been held since a portal: the direction then, and the portals that lead straight back. */
  readonly sincePortal?: { readonly direction: Point; readonly avoid: readonly Portal[] };
}

/** The same held key, which will not carry the player from `at` back to the map that they came from. */
export function afterPortal(
  { direction }: SteerIntent,
  portals: readonly Portal[],
  at: Point,
  cameFrom: Pick<GameMap, "name" | "parts">,
): SteerIntent {
  const cell = cellOf(at);
  const margin = RETURN_PORTAL_CELLS;
  const isNear = ({ x, y, width, height }: Portal): boolean =>
    holds({ x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin }, cell);
  const names = [cameFrom, ...(cameFrom.parts ?? [])].map(({ name }) => name);
  const avoid = portals.filter(
    (portal) => names.includes(portal.map) && isNear(portal) && !holds(portal, cell),
  );
  return { kind: "steer", direction, sincePortal: { direction, avoid } };
}

export function steerIntent(direction: Point, before: Intent | undefined): SteerIntent {
  const held = before?.kind === "steer" ? before.sincePortal : undefined;
  return {
    kind: "steer",
    direction,
    sincePortal: held && dot(held.direction, direction) > SAME_HOLD_COSINE ? held : undefined,
  };
}

/** The cell that a click or a `follow` is heading for. */
export function destinationOf(intent: Intent | undefined): Cell | undefined {
  return intent?.kind === "follow"
    ? cellOf(intent.pursuit.target)
    : intent?.kind === "route"
      ? intent.target
      : undefined;
}
