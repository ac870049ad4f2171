import type { Cell, Point } from "../../../shared/math/geometry.js";
import type { RefusalReason } from "../../../shared/movement/reasons.js";
import type { RequestName } from "../../../shared/simulation/requests.js";

export interface Correction {
  /** What had been predicted for this moment. */
  readonly from: Point;
  /** What is predicted now. */
  readonly to: Point;
  /** In units. */
  readonly distance: number;
  /** The game moved the player, so the avatar jumps and does not glide. */
  readonly teleported: boolean;
}

export interface RefusedRequest {
  readonly request: RequestName;
  readonly reason: RefusalReason;
  /** Where the server has the player. */
  readonly position: Point;
}

export interface AvatarEvents {
  /** The server moved the avatar from where it was predicted. */
  correction: Correction;
  /** A request was refused. The library plans again by itself. */
  refusal: RefusedRequest;
  /** The server has confirmed the route of a `moveTo`, and the avatar is at its end; or a `follow` has come within range. */
  arrive: Point;
  /** The `moveTo` or `follow` for this cell is given up: its target is gone, the game took over, the player dashed, or the search for a route was too long. */
  abandon: Cell;
}
