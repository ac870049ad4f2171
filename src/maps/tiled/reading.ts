import type { Context } from "./context.js";
import type { DrawnTiles } from "./drawn-tiles.js";
import type { Floors } from "./floors.js";
import type { GameObject } from "./game-objects.js";
import type { GameWalls } from "./game-walls.js";
import type { ObjectReader } from "./objects.js";
import type { Portals } from "./portals.js";
import type { Rasterizer } from "./raster.js";
import type { Projection } from "./shapes.js";
import type { SidesPainter } from "./sides.js";
import type { Starts } from "./starts.js";
import type { TerrainPainter } from "./terrain.js";
import type { TilePropertyPainter } from "./tile-properties.js";
import type { TileShapes } from "./tile-shapes.js";
import type { Tilesets } from "./tilesets.js";
import type { UnreadWalls } from "./unread-walls.js";
import type { Walls } from "./walls.js";

/** What the layers are read with, and into. */
export interface Reading extends Context {
  readonly projection: Projection;
  readonly tilesets: Tilesets;
  readonly objects: ObjectReader;
  readonly tileShapes: TileShapes;
  readonly rasterizer: Rasterizer;
  readonly walls: Walls;
  readonly unreadWalls: UnreadWalls;
  readonly floors: Floors;
  /** The tiles that players see, apart from those of collision layers. */
  readonly ground: DrawnTiles;
  /** Every tile, on a map whose cells without one are blocked. */
  readonly anyTiles?: DrawnTiles;
  readonly gameWalls?: GameWalls;
  readonly sides: SidesPainter;
  readonly terrain: TerrainPainter;
  readonly tileProperties: TilePropertyPainter;
  readonly gameObjects: GameObject[];
  readonly starts: Starts;
  readonly portals: Portals;
}
