import type { Properties } from "../../../shared/map/map-object.js";
import { MAX_PROPERTY_STACKS } from "../limits.js";
import { MapError } from "../map-error.js";
import type { LoadMapOptions, MapTile } from "../options.js";
import type { Extent } from "../scale.js";
import { cellText } from "../wording.js";
import type { Context } from "./context.js";
import type { RuledLayer } from "./layer-rules.js";
import { PropertySet } from "./properties.js";
import type { Walls } from "./walls.js";

/** Tiles that lie on each other somewhere. */
interface Stack {
  readonly tiles: readonly MapTile[];
  /** The number of the stack that this becomes under one more tile. */
  readonly next: Map<MapTile, number>;
}

/** Notes the tiles on each spot, and then asks the game's `wallFrom` about it. */
export class GameWalls {
  readonly #context: Context;
  readonly #extent: Extent;
  readonly #wallFrom: NonNullable<LoadMapOptions["wallFrom"]>;
  readonly #spots: Uint32Array;
  readonly #stacks: Stack[] = [{ tiles: Object.freeze([]), next: new Map() }];
  readonly #tiles = new Map<RuledLayer, Map<string, MapTile>>();

  /** The extent is in tiles. */
  constructor(context: Context, extent: Extent, wallFrom: NonNullable<LoadMapOptions["wallFrom"]>) {
    this.#context = context;
    this.#extent = extent;
    this.#wallFrom = wallFrom;
    this.#spots = new Uint32Array(extent.width * extent.height);
  }

  /** The same object for tiles that the game could not tell apart, which keeps the stacks few. */
  tileOn(layer: RuledLayer, className = "", properties: Properties = PropertySet.NONE.record): MapTile {
    const known = this.#tiles.get(layer) ?? new Map<string, MapTile>();
    const key = JSON.stringify([className, properties]);
    const { name, nameForGame = name } = layer.source;
    const tile =
      known.get(key) ??
      Object.freeze({
        class: className,
        properties,
        layer: Object.freeze({ name: nameForGame, properties: layer.properties.record }),
      });
    this.#tiles.set(layer, known.set(key, tile));
    return tile;
  }

  add(x: number, y: number, tile: MapTile): void {
    const { origin, width } = this.#extent;
    const index = (y - origin.y) * width + x - origin.x;
    const under = this.#stacks[this.#spots[index]];
    this.#spots[index] = under.next.get(tile) ?? this.#addStack(under, tile);
  }

  /** Call last, since its answers stand over every other rule. */
  applyTo(walls: Walls): void {
    const { file, name, options } = this.#context;
    const { cellsPerTile } = options;
    const { origin, width, height } = this.#extent;
    for (let y = origin.y, index = 0; y < origin.y + height; y++) {
      for (let x = origin.x; x < origin.x + width; x++) {
        const answer: unknown = this.#wallFrom(this.#stacks[this.#spots[index++]].tiles, { x, y }, name);
        if (answer === true)
          walls.blockSquare(x * cellsPerTile, y * cellsPerTile, cellsPerTile, walls.byGame);
        else if (answer === false) walls.freeSquare(x * cellsPerTile, y * cellsPerTile, cellsPerTile);
        else if (answer != null)
          throw new MapError(
            { file, at: `tile ${cellText({ x, y })}` },
            `wallFrom must return true, false or undefined, but returned a value of type ${typeof answer}`,
          );
      }
    }
  }

  #addStack(under: Stack, tile: MapTile): number {
    if (this.#stacks.length > MAX_PROPERTY_STACKS) {
      throw new MapError(
        { file: this.#context.file },
        `tiles lie on each other in more than the limit of ${MAX_PROPERTY_STACKS} ways`,
      );
    }
    under.next.set(tile, this.#stacks.length);
    return this.#stacks.push({ tiles: Object.freeze([...under.tiles, tile]), next: new Map() }) - 1;
  }
}
