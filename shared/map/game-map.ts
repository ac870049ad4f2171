import type { Cell } from "../math/geometry.js";
import type { Grid } from "./grid.js";
import type { MapObject, Properties } from "./map-object.js";
import type { MapPart } from "./parts.js";
import type { Sides } from "./sides.js";
import type { Steps } from "./steps.js";
import type { Terrain } from "./terrain.js";

/** A free cell on which players appear. */
export interface Spawn extends Cell {
  /** What a portal calls it; empty when it has no name. */
  readonly name: string;
  /** Players come here only by its name, while the map has a free spawn without this. */
  readonly arrivalOnly?: boolean;
  /** In a world, the name of its part. By default the part that it lies on. */
  readonly part?: string;
  /** @internal Though `arrivalOnly`, it is where those arrive who are sent to its part. */
  readonly startsPart?: boolean;
}

/** A rectangle of cells, with its top-left at `x, y`, that sends players elsewhere. */
export interface Portal extends Cell {
  readonly width: number;
  readonly height: number;
  /** The name of the map that it leads to, or of a world's part. */
  readonly map: string;
  /** The name of a spawn or an object there. With neither this nor `cell`, any start. */
  readonly spawn?: string;
  /** On a part, as that part has it when it is read alone. */
  readonly cell?: Cell;
}

/** How cells appear in the map editor's picture of the map. With `cellsPerTile`, the sizes are still a cell's. */
export interface TileGeometry {
  readonly orientation: "orthogonal" | "isometric";
  readonly tileWidthPx: number;
  readonly tileHeightPx: number;
  /** Where the corner of cell (0, 0) is drawn; on an isometric map that is the diamond's top. */
  readonly originXPx: number;
}

/** The values that `cellsPerTile` may have. */
export const CELLS_PER_TILE = [1, 2, 4];

/** What every map format is read into. */
export interface GameMap {
  readonly name: string;
  readonly grid: Grid;
  /** Terrain of speed 0 is free in `grid`, since it is a wall only to those whose factor for it is 0. */
  readonly terrain?: Terrain;
  /** Ledges, and other sides of cells that are crossed one way or not at all. */
  readonly sides?: Sides;
  /** Makes everyone walk from centre to centre. It wins over the world's option. */
  readonly steps?: Steps;
  /** Never empty. */
  readonly spawns: readonly Spawn[];
  readonly portals: readonly Portal[];
  readonly tiles: TileGeometry;
  /** Cells along the side of one of the editor's tiles: 1 (the default), 2 or 4. */
  readonly cellsPerTile?: number;
  /** The maps that it is made of, if it is a world. */
  readonly parts?: readonly MapPart[];
  partAt?(cell: Cell): MapPart | undefined;
  /** For the game on the server. Clients never get them. */
  readonly objects?: readonly MapObject[];
  /** The properties of the tiles on a cell, the topmost winning. On the server only. */
  tileProperties?(cell: Cell): Properties;
}
