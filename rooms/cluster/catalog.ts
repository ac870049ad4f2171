import { createHash } from "node:crypto";
import type { GameMap } from "../../shared/map/game-map.js";
import type { CellRectangle } from "../../shared/pathfinding/avoid.js";

/** What a process tells the others about itself. */
export interface Catalog {
  /** Of a process of another version, nothing else is read. Release 0.1.0 has none. */
  readonly protocolVersion?: number;
  /** Each map that it serves, with a digest of the content. */
  readonly maps: readonly (readonly [name: string, digest: string, bounds: CellRectangle])[];
  /** The parts of those, each with its own cells. */
  readonly parts?: readonly (readonly [name: string, listing: PartListing])[];
  /** The maps that it can generate. */
  readonly generators: readonly string[];
  /** Where it lets new players begin. */
  readonly entries: readonly string[];
}

export interface PartListing {
  readonly world: string;
  readonly bounds: CellRectangle;
}

export function partsOf(maps: Iterable<GameMap>): Map<string, PartListing> {
  const listings = new Map<string, PartListing>();
  for (const { name: world, parts = [] } of maps) {
    for (const { name, width, height, origin } of parts)
      listings.set(name, { world, bounds: { x: origin?.x ?? 0, y: origin?.y ?? 0, width, height } });
  }
  return listings;
}

export function boundsOf({ grid: { origin, width, height } }: GameMap): CellRectangle {
  return { x: origin.x, y: origin.y, width, height };
}

/** Covers what decides where a player can stand and go, and not how the map is drawn. */
export function digestOf({ grid, terrain, spawns, portals, parts = [], steps, sides }: GameMap): string {
  const outline = [
    [grid.width, grid.origin.x, grid.origin.y, steps],
    terrain?.kinds.map(({ name, speed, conceals }) => [name, speed, conceals]),
    parts.map(({ name, x, y, width, height, origin }) => [name, x, y, width, height, origin?.x, origin?.y]),
    spawns.map(({ name, x, y }) => [name, x, y]),
    portals.map(({ x, y, width, height, map, spawn, cell }) => [
      x,
      y,
      width,
      height,
      map,
      spawn,
      cell?.x,
      cell?.y,
    ]),
  ];
  const hash = createHash("sha256").update(JSON.stringify(outline)).update(grid.cells);
  if (terrain) hash.update(terrain.cells);
  if (sides) hash.update(sides.cells);
  return hash.digest("hex").slice(0, 16);
}
