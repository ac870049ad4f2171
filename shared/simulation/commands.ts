import type { MovementProfile } from "../map/profile.js";
import type { Cell, Point } from "../math/geometry.js";
import type { DashRule } from "../movement/motion.js";
import type { RequestType } from "./requests.js";

// Recordings store these. Changing a field or its meaning needs a new recording format version.

export interface AddCommand {
  readonly op: "add";
  readonly id: number;
  /** The entity's key in the replicated state. */
  readonly key: string;
  readonly name: string;
  /** The stored identity, for players who have one. */
  readonly playerId?: string;
  readonly at: Point;
  readonly speed: number;
  readonly allowance: number;
  readonly profile?: MovementProfile;
  /** When the player last dashed, on another map or visit. */
  readonly lastDashTick?: number;
  readonly solid?: boolean;
}

export interface RequestCommand {
  readonly op: "request";
  readonly id: number;
  readonly type: RequestType;
  readonly payload: Uint8Array;
  /** Whether a MoveReq's `clientTimeMs` names the room time at which it starts. */
  readonly timed: boolean;
  /** Whether it was sent before the client knew that the game had moved or stopped its entity. */
  readonly stale: boolean;
}

export interface CellsCommand {
  readonly op: "cells";
  readonly cells: readonly Cell[];
  readonly blocked: boolean;
  /** Where to put someone whom the closing leaves no free cell nearby. */
  readonly refuge: Point;
  /** The same for each of those whose body or terrain speeds may not allow that place. */
  readonly ownRefuges?: readonly { readonly id: number; readonly at: Point }[];
}

export interface RouteCommand {
  readonly op: "route";
  readonly id: number;
  readonly corners: readonly Point[];
  /** The present track is kept until then, and the route begins where that has got to. */
  readonly startTick?: number;
  /** The last leg is walked more slowly if it would otherwise end sooner. */
  readonly endTick?: number;
}

export type MotionCommand =
  | { readonly op: "speed"; readonly id: number; readonly speed: number }
  | { readonly op: "root"; readonly id: number; readonly rooted: boolean }
  | { readonly op: "stop"; readonly id: number }
  | { readonly op: "teleport"; readonly id: number; readonly to: Point }
  /** Only recordings of format 1 have this one. */
  | { readonly op: "walk"; readonly id: number; readonly corners: readonly Cell[] }
  | RouteCommand
  /** `to` is where it is put if it no longer fits where it stands. */
  | { readonly op: "profile"; readonly id: number; readonly profile: MovementProfile; readonly to?: Point }
  | { readonly op: "maxPace"; readonly id: number; readonly maxPace: number }
  | { readonly op: "dashRule"; readonly id: number; readonly rule?: DashRule }
  | { readonly op: "push"; readonly id: number; readonly offset: Point; readonly ticks: number };

export type BodyCommand =
  | MotionCommand
  | { readonly op: "remove"; readonly id: number }
  | { readonly op: "solid"; readonly id: number; readonly solid: boolean };

/** Every input that a simulation has, apart from the passing of ticks. */
export type Command = AddCommand | RequestCommand | CellsCommand | BodyCommand;
