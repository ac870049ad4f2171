import { z } from "zod";
import type { Portal } from "../../../shared/map/game-map.js";
import type { MapObject } from "../../../shared/map/map-object.js";
import type { Cell } from "../../../shared/math/geometry.js";
import type { FarEnd } from "../draft.js";
import { checkPortalCount, isCoordinate } from "../limits.js";
import { MapError, type Place } from "../map-error.js";
import type { PortalTarget } from "../options.js";
import { type Extent, middleCellOf } from "../scale.js";
import { quote } from "../wording.js";
import type { Context } from "./context.js";
import { destinationByUrl, destinationOf, exitHintOf, looksLikeExits, mapAt } from "./destinations.js";
import type { RuledLayer } from "./layer-rules.js";
import { unionOf } from "./layers.js";
import type { PlacedObject } from "./objects.js";
import type { PropertySet } from "./properties.js";
import type { Rasterizer } from "./raster.js";
import { middleOf, type Shape } from "./shapes.js";

const IN_CODE = "make portals in code, with portalFrom or from map.objects";

const gameTarget = z.object({
  map: z.string().min(1),
  spawn: z.string().optional(),
  cell: z.object({ x: z.int(), y: z.int() }).optional(),
});

type Box = Cell & { width: number; height: number };

/** Collects a map's portals, and warns of what looks like one. */
export class Portals {
  readonly list: Portal[] = [];
  /** Where objects look like exits but are not portals. */
  readonly unread: Cell[] = [];
  readonly farEnds: FarEnd[] = [];
  readonly #context: Context;
  readonly #extent: Extent;
  readonly #rasterizer: Rasterizer;
  readonly #targetsByProperties = new Map<PropertySet, PortalTarget | undefined>();

  constructor(context: Context, extent: Extent, rasterizer: Rasterizer) {
    this.#context = context;
    this.#extent = extent;
    this.#rasterizer = rasterizer;
  }

  /** Returns whether the object is meant as a portal. The game's own rule comes first. */
  readObject(object: PlacedObject, forGame: MapObject, shape: Shape): boolean {
    const target = this.#gameTarget(object.place, forGame) ?? destinationOf(object, this.#context);
    if (target === "far end") this.farEnds.push({ map: this.#context.name, name: object.name });
    if (typeof target !== "object") return target !== undefined;
    const runs: Box[] = [];
    this.#rasterizer.paint(object.place, shape, (y, x, lastX) =>
      runs.push({ x, y, width: lastX - x + 1, height: 1 }),
    );
    const { origin, width, height } = unionOf(runs.length > 0 ? runs : [this.#tileAround(middleOf(shape))]);
    const [column, row] = [origin.x - this.#extent.origin.x, origin.y - this.#extent.origin.y];
    if (column < 0 || row < 0 || column >= this.#extent.width || row >= this.#extent.height) {
      this.#context.warn(object.place.at, "it lies outside the map, so the portal is ignored");
    } else this.#add(object.place, { ...origin, width, height }, target);
    return true;
  }

  /** For an object that is neither a portal nor a spawn. */
  warnIfExit(object: PlacedObject, layer: RuledLayer, shape: Shape): void {
    const named = exitHintOf(object, layer.source.name);
    if (named === undefined) return;
    this.unread.push(middleOf(shape));
    const sign = named ? `names the map ${quote(named)}` : "looks like an exit";
    this.#context.warn(
      object.place.at,
      `it ${sign}, but was not read as a portal; give it the class "portal" and a property "map", or ${IN_CODE}`,
    );
  }

  /** For a tile layer that has tiles, none of which is a portal. */
  warnIfExits({ source, place }: RuledLayer): void {
    if (!looksLikeExits(source.name)) return;
    this.#context.warn(
      place.at,
      'it looks like exits, but their targets are not in the file; give it a property "exitUrl", or add portals in code',
    );
  }

  /** Where a tile or a tile layer with these properties leads. The same object each time. */
  targetOf(properties: PropertySet): PortalTarget | undefined {
    if (!this.#targetsByProperties.has(properties))
      this.#targetsByProperties.set(properties, destinationByUrl(properties, this.#context));
    return this.#targetsByProperties.get(properties);
  }

  /** Makes portals of the tiles of one layer, joining those that form a rectangle. */
  addTiles(place: Place, runs: readonly TileRun[]): void {
    const { cellsPerTile } = this.#context.options;
    const boxes: TileRun[] = [];
    const lastByColumn = new Map<number, TileRun>();
    for (const run of runs) {
      const above = lastByColumn.get(run.x);
      if (above?.target === run.target && above.width === run.width && above.y + above.height === run.y)
        above.height++;
      else lastByColumn.set(run.x, boxes[boxes.push({ ...run }) - 1]);
    }
    for (const box of boxes) {
      const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(
        (tiles) => tiles * cellsPerTile,
      );
      this.#add(place, { x, y, width, height }, box.target);
    }
  }

  #add(place: Place, box: Box, { map, spawn, cell }: PortalTarget): void {
    checkPortalCount(place, this.list.length + 1);
    const arrival = cell && { cell: middleCellOf(cell, this.#context.options.cellsPerTile) };
    if (arrival && !isCoordinate(arrival.cell)) {
      this.#context.warn(place.at, "it leads to a cell that no map can have, so the portal is ignored");
      return;
    }
    this.list.push({ ...box, map, ...(spawn !== undefined && { spawn }), ...arrival });
  }

  #gameTarget(place: Place, object: MapObject): PortalTarget | undefined {
    const answer = this.#context.options.portalFrom?.(object);
    if (!answer) return undefined;
    const { data, error } = gameTarget.safeParse(answer);
    if (data && !data.cell && data.spawn === undefined && "x" in answer)
      this.#context.warn(
        place.at,
        "the x and y that portalFrom returned are not read; return cell: { x, y }",
      );
    if (!error) return { ...data, map: mapAt(this.#context, data.map) };
    const [{ path, message }] = error.issues;
    throw new MapError(place, `portalFrom returned a bad ${path.join(".") || "value"}: ${message}`);
  }

  #tileAround({ x, y }: Cell): Box {
    const side = this.#context.options.cellsPerTile;
    return { x: Math.floor(x / side) * side, y: Math.floor(y / side) * side, width: side, height: side };
  }
}

/** Tiles side by side that lead to one place. */
export interface TileRun extends Box {
  readonly target: PortalTarget;
}

/** Adds a tile to the runs of a layer, which is read row by row. */
export function extendRuns(place: Place, runs: TileRun[], { x, y }: Cell, target: PortalTarget): void {
  const last = runs.at(-1);
  if (last?.target === target && last.y === y && last.x + last.width === x) last.width++;
  else checkPortalCount(place, runs.push({ x, y, width: 1, height: 1, target }));
}
