import type { GameMap } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import type { MapObject } from "../../shared/map/map-object.js";
import { GRID_SIZE } from "../../shared/math/geometry.js";
import type { CellRectangle } from "../../shared/pathfinding/avoid.js";
import type { Box } from "../../shared/simulation/route-boxes.js";
import { BucketIndex } from "./bucket-index.js";

const NO_CELLS: CellRectangle = { x: 0, y: 0, width: 0, height: 0 };
const indexes = new WeakMap<GameMap, AreaIndex>();

/** The objects of a map that have an area, by where they are. */
export class AreaIndex {
  readonly #grid: Grid;
  readonly #buckets: BucketIndex<MapObject>;

  /** All the rooms of a map share one. */
  static of(map: GameMap): AreaIndex {
    const index = indexes.get(map) ?? new AreaIndex(map);
    indexes.set(map, index);
    return index;
  }

  /** A game may edit its map's objects in place, and reload it. */
  static forget(map: GameMap): void {
    indexes.delete(map);
  }

  private constructor({ grid, objects = [] }: GameMap) {
    this.#grid = grid;
    this.#buckets = new BucketIndex(
      objects.filter(({ width, height }) => width > 0 && height > 0),
      ({ x, y, width, height }) => this.#cellsOf({ left: x, top: y, right: x + width, bottom: y + height }),
    );
  }

  get isEmpty(): boolean {
    return this.#buckets.isEmpty;
  }

  /** Those whose bounds meet a box on the map. */
  meeting(box: Box): MapObject[] {
    return this.#buckets.near(this.#cellsOf(box), (area) => meets(area, box));
  }

  /** Only those on the map, since an object may be of any size. */
  #cellsOf({ left, top, right, bottom }: Box): CellRectangle {
    const { origin, width, height } = this.#grid;
    const x = Math.max(Math.floor(left / GRID_SIZE), origin.x);
    const y = Math.max(Math.floor(top / GRID_SIZE), origin.y);
    const endX = Math.min(Math.floor(right / GRID_SIZE) + 1, origin.x + width);
    const endY = Math.min(Math.floor(bottom / GRID_SIZE) + 1, origin.y + height);
    return x < endX && y < endY ? { x, y, width: endX - x, height: endY - y } : NO_CELLS;
  }
}

export function meets({ x, y, width, height }: MapObject, { left, top, right, bottom }: Box): boolean {
  return x <= right && y <= bottom && x + width >= left && y + height >= top;
}
