import type { Cell, Point } from "../math/geometry.js";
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
}

export type BodyCommand =
  | { readonly op: "remove"; readonly id: number }
  | { readonly op: "speed"; readonly id: number; readonly speed: number }
  | { readonly op: "root"; readonly id: number; readonly rooted: boolean }
  | { readonly op: "stop"; readonly id: number }
  | { readonly op: "teleport"; readonly id: number; readonly to: Point }
  | { readonly op: "walk"; readonly id: number; readonly corners: readonly Cell[] };

/** Every input that a simulation has, apart from the passing of ticks. */
export type Command = AddCommand | RequestCommand | CellsCommand | BodyCommand;
