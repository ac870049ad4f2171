import { maskOf, maskWithin, SIDES, type Side, Sides } from "../../../shared/map/sides.js";
import type { Steps } from "../../../shared/map/steps.js";
import { MapError, type Place } from "../map-error.js";
import type { Extent } from "../scale.js";
import { foldName, quote } from "../wording.js";
import { isFalse, isTrue } from "./flags.js";
import { type PropertySet, propertyText } from "./properties.js";
import { type Tile, tileLabel } from "./tilesets.js";
import type { Walls } from "./walls.js";

/** What a tile does to the sides of the spot that it is on. */
export interface TileSides {
  readonly mask: number;
  /** Tuxemon's lists replace those of the tiles below. grid-engine's flags add to them. */
  readonly replaces: boolean;
}

const GRID_ENGINE_PREFIX = "ge_collide_";
/** grid-engine has flags for corners too. Here a diagonal step goes by the sides that it passes between. */
const CORNER = /^(up|down)-(left|right)$/;
/** No lists give this mask, since an empty `exit_from` counts as none. */
const WALL = 0xff;

/** Whether a property is one that gives a tile its sides. */
export function isSideProperty(name: string): boolean {
  const folded = foldName(name);
  return folded === "enter_from" || folded === "exit_from" || folded.startsWith(GRID_ENGINE_PREFIX);
}

export function sidesOfTile(tile: Tile): TileSides | undefined {
  const { properties, file } = tile;
  if (!properties.list.some(({ name }) => isSideProperty(name))) return undefined;
  const place = { file, at: tileLabel(tile) };
  const [enter, exit] = ["enter_from", "exit_from"].map((name) => listOf(properties, name, place));
  const replaces = properties.has("enter_from") || exit.length > 0;
  if (replaces && enter.length + exit.length === 0) return { mask: WALL, replaces };
  const waysIn = enter.length > 0 ? enter : SIDES.filter((side) => !exit.includes(side));
  const closed = closedByFlags(properties, place);
  const enterFrom = waysIn.filter((side) => !closed.includes(side));
  return { mask: maskOf({ enterFrom, exitFrom: exit.length > 0 ? exit : SIDES }, place.at), replaces };
}

/** The map's own property. */
export function stepsOf(file: string, properties: PropertySet | undefined): Steps | undefined {
  if (!properties?.has("steps")) return undefined;
  const text = propertyText(properties.get("steps"));
  if (text === "4" || text === "8") return Number(text) as Steps;
  throw new MapError({ file, at: 'the map\'s property "steps"' }, `it must be 4 or 8, but is ${quote(text)}`);
}

/** Collects the sides of a map's tiles. A map that has none takes no memory. */
export class SidesPainter {
  readonly #extent: Extent;
  #masks: Uint8Array | undefined;

  /** The extent is in tiles. */
  constructor(extent: Extent) {
    this.#extent = extent;
  }

  paint(x: number, y: number, { mask, replaces }: TileSides): void {
    const { origin, width, height } = this.#extent;
    this.#masks ??= new Uint8Array(width * height);
    const index = (y - origin.y) * width + x - origin.x;
    this.#masks[index] = replaces ? mask : this.#masks[index] | mask;
  }

  /** Tiles with no way in become walls. */
  finish(walls: Walls, cellsPerTile: number): Sides | undefined {
    const masks = this.#masks;
    if (!masks) return undefined;
    const origin = { x: this.#extent.origin.x * cellsPerTile, y: this.#extent.origin.y * cellsPerTile };
    const width = this.#extent.width * cellsPerTile;
    const cells = new Uint8Array(masks.length * cellsPerTile ** 2);
    for (let index = 0; index < masks.length; index++) {
      const mask = masks[index];
      if (mask === 0) continue;
      const left = (index % this.#extent.width) * cellsPerTile;
      const top = Math.floor(index / this.#extent.width) * cellsPerTile;
      if (mask === WALL) walls.blockSquare(origin.x + left, origin.y + top, cellsPerTile, walls.byNoWayIn);
      for (let row = 0; mask !== WALL && row < cellsPerTile; row++)
        for (let column = 0; column < cellsPerTile; column++)
          cells[(top + row) * width + left + column] = maskWithin(mask, column, row, cellsPerTile);
    }
    return cells.some(Boolean) ? new Sides(width, cells.length / width, cells, origin) : undefined;
  }
}

function listOf(properties: PropertySet, name: string, place: Place): Side[] {
  const value = properties.get(name);
  const text = Array.isArray(value) ? value.join() : propertyText(value);
  return text
    .split(/[,\s]+/)
    .filter(Boolean)
    .map((word) => sideNamed(foldName(word), name, place));
}

function closedByFlags({ list }: PropertySet, place: Place): Side[] {
  return list.flatMap(({ name, value }) => {
    const word = foldName(name).slice(GRID_ENGINE_PREFIX.length);
    if (!foldName(name).startsWith(GRID_ENGINE_PREFIX) || CORNER.test(word)) return [];
    const side = sideNamed(word, name, place);
    if (!isTrue(value) && !isFalse(value))
      throw new MapError(
        place,
        `the property ${quote(name)} is ${quote(propertyText(value))}, neither true nor false`,
      );
    return isTrue(value) ? [side] : [];
  });
}

function sideNamed(word: string, property: string, place: Place): Side {
  const side = SIDES.find((each) => each === word);
  if (side) return side;
  throw new MapError(
    place,
    `the property ${quote(property)} names the side ${quote(word)}, but the sides are ${SIDES.join(", ")}`,
  );
}
