import type { GameMap, Spawn } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import type { Cell } from "../../shared/math/geometry.js";

/** How many cells one rule blocks. A cell can count under several rules. */
export interface RuleCount {
  readonly rule: string;
  readonly cells: number;
}

/** How surely a spawn is meant for new players, surest first. They begin on the surest kind that a map has. */
export const SPAWN_KINDS = ["start", "spawn", "spawn layer", "arrival"] as const;

export interface SpawnRule {
  readonly kind: (typeof SPAWN_KINDS)[number];
  /** Why it is a spawn, in words. */
  readonly rule: string;
}

export type DrawnSpawn = Spawn & SpawnRule;

/** An object of a portal's class that leads nowhere, but has a name by which portals may lead to it. */
export interface FarEnd {
  /** The name of its map or part. */
  readonly map: string;
  readonly name: string;
}

/** What a format's reader gives: the map as drawn, before its spawns are checked. */
export interface MapDraft extends Omit<GameMap, "name" | "spawns" | "cellsPerTile" | "partAt"> {
  readonly format: "text" | "MovingAI" | "Tiled" | "LDtk";
  readonly spawns: readonly DrawnSpawn[];
  readonly blockedBy: readonly RuleCount[];
  /** The names of its layers and groups, in a format that has them. */
  readonly layers: readonly string[];
  readonly warnings: readonly string[];
  readonly tiled?: TiledFindings;
}

/** What else the Tiled reader learns, for the steps after it. */
export interface TiledFindings {
  /** The absolute paths of the other files that the map was read from. */
  readonly sources: readonly string[];
  /** The names of the properties of the tiles that it uses. */
  readonly tilePropertyNames: readonly string[];
  /** Those of the option `collisionProperties` that something has, folded. */
  readonly collisionPropertiesFound: readonly string[];
  /** Objects that are called spawns but are not for players, each with the reason. */
  readonly otherSpawns: readonly string[];
  /** Warnings about what looks like a start, for a map that has no other. */
  readonly unreadStarts: readonly string[];
  /** Where objects look like exits but are not portals. */
  readonly unreadExits: readonly Cell[];
  readonly farEnds: readonly FarEnd[];
  /** Whether a tile is drawn on a cell. Absent when that tells no cell from another. */
  readonly isDrawn?: (x: number, y: number) => boolean;
  /** It has a colour of its own, which may be meant as the ground. */
  readonly hasBackground?: boolean;
  /** Reads the walls again. Absent when all of them are whole cells, so that finer ones would change nothing. */
  readonly gridAt?: (cellsPerTile: number) => Grid;
}
