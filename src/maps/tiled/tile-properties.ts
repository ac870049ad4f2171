import type { Properties } from "../../../shared/map/map-object.js";
import type { Cell } from "../../../shared/math/geometry.js";
import { MAX_PROPERTY_STACKS } from "../limits.js";
import { MapError } from "../map-error.js";
import type { Extent } from "../scale.js";
import { PropertySet } from "./properties.js";

type Numbers = Uint8Array | Uint16Array | Uint32Array;

/** The properties of the tiles that lie on each other somewhere. */
interface Stack {
  readonly properties: PropertySet;
  /** The stack that this becomes under one more tile, by the number of that tile's properties. */
  readonly next: number[];
}

/**
 * Notes which properties the tiles on each spot have. A map has few different stacks of them, so a spot
 * takes one byte however many layers there are, and a map whose tiles have none takes nothing.
 */
export class TilePropertyPainter {
  readonly #file: string;
  readonly #extent: Extent;
  readonly #sets: PropertySet[] = [PropertySet.NONE];
  readonly #setsByContent = new Map<string, number>();
  readonly #stacks: Stack[] = [{ properties: PropertySet.NONE, next: [] }];
  #spots: Numbers | undefined;

  /** The extent is in tiles. */
  constructor(file: string, extent: Extent) {
    this.#file = file;
    this.#extent = extent;
  }

  /** The same for tiles whose properties are equal, and 0 for none. */
  numberOf(properties: PropertySet): number {
    if (properties.list.length === 0) return 0;
    const content = JSON.stringify(properties.record);
    const number = this.#setsByContent.get(content) ?? this.#sets.push(properties) - 1;
    this.#setsByContent.set(content, number);
    return number;
  }

  paint(x: number, y: number, number: number): void {
    const { origin, width, height } = this.#extent;
    this.#spots ??= new Uint8Array(width * height);
    const index = (y - origin.y) * width + x - origin.x;
    const under = this.#stacks[this.#spots[index]];
    const stack = under.next[number] ?? this.#addStack(under, number, this.#spots);
    this.#spots[index] = stack;
  }

  /** Of every property that a painted tile has. */
  names(): string[] {
    return [...new Set(this.#sets.flatMap(({ list }) => list.map(({ name }) => name)))];
  }

  finish(cellsPerTile: number): (cell: Cell) => Properties {
    const records = this.#stacks.map(({ properties }) => properties.record);
    return lookUpIn(this.#spots, records, this.#extent, cellsPerTile);
  }

  #addStack(under: Stack, number: number, spots: Numbers): number {
    const stack = this.#stacks.length;
    if (stack > MAX_PROPERTY_STACKS) {
      throw new MapError(
        { file: this.#file },
        `tiles with properties lie on each other in more than the limit of ${MAX_PROPERTY_STACKS} ways`,
      );
    }
    this.#stacks.push({ properties: this.#sets[number].over(under.properties), next: [] });
    under.next[number] = stack;
    if (stack === 2 ** 8) this.#spots = new Uint16Array(spots);
    if (stack === 2 ** 16) this.#spots = new Uint32Array(spots);
    return stack;
  }
}

/** Apart from the painter, so that the map does not keep it alive. */
function lookUpIn(
  spots: Numbers | undefined,
  records: readonly Properties[],
  { origin, width, height }: Extent,
  cellsPerTile: number,
): (cell: Cell) => Properties {
  return ({ x, y }) => {
    const column = Math.floor(x / cellsPerTile) - origin.x;
    const row = Math.floor(y / cellsPerTile) - origin.y;
    const inside = column >= 0 && row >= 0 && column < width && row < height;
    return records[spots && inside ? spots[row * width + column] : 0];
  };
}
