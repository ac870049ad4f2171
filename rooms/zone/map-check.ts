import { z } from "zod";
import { CELLS_PER_TILE, type GameMap } from "../../shared/map/game-map.js";
import { Grid } from "../../shared/map/grid.js";
import { Ground } from "../../shared/map/ground.js";
import type { MovementProfile } from "../../shared/map/profile.js";
import { Sides } from "../../shared/map/sides.js";
import { anyPlace } from "./placement.js";

const MAX_SIDE_CELLS = 4096;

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
  parts: z
    .array(cell.extend({ name: z.string(), width: side, height: side, origin: cell.optional() }))
    .optional(),
  steps: z.literal([4, 8], { error: "must be 4 or 8" }).optional(),
  sides: z.instanceof(Sides, { error: "must be a Sides from truestep/shared" }).optional(),
  cellsPerTile: z.literal(CELLS_PER_TILE).optional(),
  objects: z
    .array(
      z.object({
        x: z.number(),
        y: z.number(),
        width: z.number(),
        height: z.number(),
        contains: z.custom((value) => typeof value === "function", "must be a function"),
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

/** Why no room could run on a map that arrives while the server runs, if there is a reason. */
export function mapFault(
  map: Pick<GameMap, "grid" | "terrain" | "spawns" | "steps" | "sides">,
  profile: MovementProfile,
): string | undefined {
  const shapeFault = faultBy(mapSchema, map, []);
  if (shapeFault) return shapeFault;
  const { grid, terrain, spawns } = map;
  const { width, height, origin } = grid;
  const last = { x: origin.x + width - 1, y: origin.y + height - 1 };
  const extentFault = faultBy(extentSchema, { width, height, origin, "last cell": last }, ["grid"]);
  if (extentFault) return extentFault;
  const walled = spawns.find(({ x, y }) => grid.blocked(x, y));
  if (walled) return `the spawn at (${walled.x}, ${walled.y}) is not a free cell`;
  if (!anyPlace(new Ground(grid, terrain, profile, map)))
    return `a body of radius ${profile.radius} fits nowhere on it`;
  return undefined;
}

/** Players are saved by part, so a wrong one would lose their places. */
export function partsFault({ parts }: GameMap): string | undefined {
  return faultBy(mapSchema.shape.parts, parts, ["parts"]);
}

function faultBy(schema: z.ZodType, value: unknown, parents: readonly string[]): string | undefined {
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  return issue && `${[...parents, ...issue.path].join(".") || "the value"}: ${issue.message}`;
}

/** A name that two of the maps or their parts have. Players are saved and sent by these names. */
export function nameGivenTwice(maps: readonly GameMap[], others: Iterable<string> = []): string | undefined {
  const seen = new Set(others);
  return maps
    .flatMap(({ name, parts = [] }) => [name, ...parts.map((part) => part.name)])
    .find((name) => seen.has(name) || !seen.add(name));
}
