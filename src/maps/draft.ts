import type { GameMap, Portal, Spawn, TileGeometry } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import type { Terrain } from "../../shared/map/terrain.js";

/** How many cells one rule blocks. A cell can count under several rules. */
export interface RuleCount {
  readonly rule: string;
  readonly cells: number;
}

/** What a format's reader gives: the map as drawn, before its spawns are checked. */
export interface MapDraft extends Pick<GameMap, "objects" | "tileProperties"> {
  readonly format: "text" | "MovingAI" | "Tiled";
  readonly grid: Grid;
  readonly terrain?: Terrain;
  readonly tiles: TileGeometry;
  readonly spawns: readonly Spawn[];
  readonly portals: readonly Portal[];
  readonly blockedBy: readonly RuleCount[];
  /** The names of its layers and groups, in a format that has them. */
  readonly layers: readonly string[];
  /** The absolute paths of the other files that it was read from. */
  readonly sources?: readonly string[];
  readonly warnings: readonly string[];
}
