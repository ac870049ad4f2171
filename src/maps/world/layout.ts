import type { TileGeometry } from "../../../shared/map/game-map.js";
import { pixelsToUnits } from "../../../shared/map/tiles.js";
import { type Cell, GRID_SIZE } from "../../../shared/math/geometry.js";
import type { MapDraft } from "../draft.js";
import { MAX_PARTS, MAX_SIDE_CELLS } from "../limits.js";
import { MapError } from "../map-error.js";
import type { TiledMap } from "../tiled/schema.js";
import { counted, quote } from "../wording.js";

/** One of a world's maps, not yet read. */
export interface PartSource {
  readonly name: string;
  readonly file: string;
  /** Where the editor puts the top-left of its picture. */
  readonly xPx: number;
  readonly yPx: number;
  /** The map as the rules read it, and as it is drawn. */
  document(): TiledMap;
  picture(): TiledMap;
}

/** Which maps make a world, and where they lie. */
export interface Layout {
  readonly format: MapDraft["format"];
  readonly file: string;
  readonly name: string;
  /** Never empty. */
  readonly parts: readonly PartSource[];
  readonly warnings: readonly string[];
  /** The absolute paths of what it depends on. */
  readonly sources: readonly string[];
}

/** The grid of tiles that a world's parts share. The first part sets it. */
export class WorldGrid {
  /** Of whole tiles. */
  readonly tiles: TileGeometry;
  readonly #layout: Layout;

  /** Refuses a world that is too large by its parts' places alone, before any more is read. */
  constructor(layout: Layout, first: TileGeometry, cellsPerTile: number) {
    const { file, parts } = layout;
    const { orientation, tileWidthPx, tileHeightPx, originXPx } = first;
    // Any column of pixels may hold the tips of an isometric grid, so the first part says which.
    const halves = Math.round((2 * parts[0].yPx) / tileHeightPx);
    const tipXPx = parts[0].xPx + originXPx - (halves * tileWidthPx) / 2;
    this.tiles = { ...first, originXPx: orientation === "isometric" ? tipXPx : 0 };
    this.#layout = layout;
    if (parts.length > MAX_PARTS)
      throw new MapError(
        { file },
        `the world has ${counted(parts.length, "part")}; the limit is ${MAX_PARTS}`,
      );
    if (orientation === "isometric") return;
    for (const [axis, tilePx] of [["xPx", tileWidthPx] as const, ["yPx", tileHeightPx] as const]) {
      const inOrder = parts.toSorted((a, b) => a[axis] - b[axis]);
      const [from, to] = [inOrder[0], inOrder[inOrder.length - 1]];
      const cells = Math.round((to[axis] - from[axis]) / tilePx) * cellsPerTile;
      if (cells < MAX_SIDE_CELLS) continue;
      throw new MapError(
        { file },
        `the world is too large: ${quote(from.name)} and ${quote(to.name)} are ${counted(cells, "cell")} apart, and the limit is ${MAX_SIDE_CELLS} a side`,
      );
    }
  }

  /** The world's tile that is a part's tile (0, 0), and whether the editor has it exactly there. */
  place(part: PartSource, own: TileGeometry): { tile: Cell; isExact: boolean } {
    if (describe(own) !== describe(this.tiles)) {
      const [first] = this.#layout.parts;
      throw new MapError(
        { file: this.#layout.file },
        `${quote(part.name)} has ${describe(own)}, but ${quote(first.name)} has ${describe(this.tiles)}; all parts need the same`,
      );
    }
    const units = pixelsToUnits(this.tiles, { x: part.xPx + own.originXPx, y: part.yPx });
    const [x, y] = [units.x / GRID_SIZE, units.y / GRID_SIZE];
    // Adding 0 turns -0 into 0.
    const tile = { x: Math.round(x) + 0, y: Math.round(y) + 0 };
    return { tile, isExact: Math.abs(x - tile.x) + Math.abs(y - tile.y) < 1e-6 };
  }
}

function describe({ orientation, tileWidthPx, tileHeightPx }: TileGeometry): string {
  return `${orientation} tiles of ${tileWidthPx}x${tileHeightPx} px`;
}
