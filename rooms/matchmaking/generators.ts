import { z } from "zod";
import type { GameMap, TileGeometry } from "../../shared/map/game-map.js";
import { Grid } from "../../shared/map/grid.js";
import { Ground } from "../../shared/map/ground.js";
import type { MovementProfile } from "../../shared/map/profile.js";
import { anyPlace } from "../zone/placement.js";

type OptionalField = "name" | "portals" | "tiles";

/** A map that a generator returns. It is named after the generator, whatever `name` says. */
export type GeneratedMap = Omit<GameMap, OptionalField> & Partial<Pick<GameMap, OptionalField>>;

/** Makes the map of one instance. */
export type MapGenerator = (instance: string) => GeneratedMap | Promise<GeneratedMap>;

const MAX_SIDE_CELLS = 4096;
const NO_PORTALS: GameMap["portals"] = [];
const PLAIN_TILES: TileGeometry = {
  orientation: "orthogonal",
  tileWidthPx: 32,
  tileHeightPx: 32,
  originXPx: 0,
};

/** Cell coordinates travel as i16. */
const coordinate = z.int().min(-32768).max(32767);
const cell = z.object({ x: coordinate, y: coordinate });
const side = z.int().min(1).max(MAX_SIDE_CELLS);

const mapSchema = z.object({
  grid: z.instanceof(Grid, { error: "must be a Grid from truestep/shared" }),
  spawns: z.array(cell.extend({ name: z.string() })).min(1, "must have at least one spawn"),
  portals: z
    .array(
      cell.extend({
        width: side,
        height: side,
        map: z.string(),
        spawn: z.string().optional(),
        cell: cell.optional(),
      }),
    )
    .optional(),
  tiles: z
    .object({
      orientation: z.enum(["orthogonal", "isometric"]),
      tileWidthPx: z.number().positive(),
      tileHeightPx: z.number().positive(),
      originXPx: z.number(),
    })
    .optional(),
});
const extentSchema = z.object({ width: side, height: side, origin: cell, "last cell": cell });

export function checkedGenerators(
  given: Readonly<Record<string, MapGenerator>>,
  mapNames: readonly string[],
): Map<string, MapGenerator> {
  for (const [name, generator] of Object.entries(given)) {
    if (typeof generator !== "function") throw new TypeError(`the generator "${name}" must be a function`);
    if (mapNames.includes(name)) throw new RangeError(`a map and a generator are both named "${name}"`);
  }
  return new Map(Object.entries(given));
}

/** What a generator returned, as a map that a room can run on. Throws if it is not one. */
export function checkedMap(name: string, made: GeneratedMap, profile: MovementProfile): GameMap {
  check(mapSchema, made, []);
  const { grid, terrain, spawns, portals = NO_PORTALS, tiles = PLAIN_TILES } = made;
  const { width, height, origin } = grid;
  const last = { x: origin.x + width - 1, y: origin.y + height - 1 };
  check(extentSchema, { width, height, origin, "last cell": last }, ["grid"]);
  const walled = spawns.find(({ x, y }) => grid.blocked(x, y));
  if (walled) throw badMap(`the spawn at (${walled.x}, ${walled.y}) is not a free cell`);
  if (!anyPlace(new Ground(grid, terrain, profile)))
    throw badMap(`a body of radius ${profile.radius} fits nowhere on it`);
  // The generator may go on to draw the next instance on the same grid.
  return { ...made, name, grid: grid.share(), portals, tiles };
}

function check(schema: z.ZodType, value: unknown, parents: readonly string[]): void {
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  if (issue) throw badMap(`${[...parents, ...issue.path].join(".") || "the value"}: ${issue.message}`);
}

function badMap(fault: string): Error {
  return new Error(`the generator returned a bad map: ${fault}`);
}
