import type { Portal } from "../../shared/map/game-map.js";
import type { Ground } from "../../shared/map/ground.js";
import type { Cell, Point } from "../../shared/math/geometry.js";
import type { Turn } from "../../shared/movement/facing.js";
import type { PlanningBudget } from "../following/budget.js";
import type { Walker } from "../following/follower.js";
import type { Followers } from "../following/followers.js";
import type { ShotHost } from "./actor-shots.js";

/** What the game, or someone solid, did to an actor. All but an adjustment void its client's requests in flight. */
export type GameChange = "adjusted" | "blocked" | "takenOver" | "teleported";

/** A player's connection, as far as the zone knows it. */
export interface ActorOwner {
  /** As the room has measured it, if it has. */
  readonly roundTripTicks: number | undefined;
  /** Whether its client predicts. */
  readonly predicts: boolean;
  /** The game has changed the actor's motion, which its client cannot have predicted. */
  motionChanged(how: GameChange, bumpedInto?: Cell): void;
  turned(turn: Turn | undefined): void;
}

/** A zone, as far as its actors know it. */
export interface ActorHost<A extends Walker> extends ShotHost {
  readonly portals: readonly Portal[];
  readonly planningBudget: PlanningBudget;
  /** Those with a root that ends by itself. */
  readonly rootedForATime: Set<A>;
  /** None until somebody follows, so that other rooms pay nothing for it. */
  readonly followers: Followers<A> | undefined;
  startFollowers(): Followers<A>;
  /** A spawn, or some other place, at which this ground's body fits. Throws if there is none. */
  refugeOn(ground: Ground): Point;
  changedByGame(actor: A, how: GameChange, bumpedInto?: Cell): void;
}
