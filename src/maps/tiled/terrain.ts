import {
  checkTerrainSpeed,
  MAX_TERRAIN_KINDS,
  Terrain,
  type TerrainKind,
} from "../../../shared/map/terrain.js";
import { MapError, type Place } from "../map-error.js";
import type { Extent } from "../scale.js";
import type { Warn } from "../warnings.js";
import { foldName, quote } from "../wording.js";
import { isFalse, isTrue } from "./flags.js";
import { type PropertySet, propertyText } from "./properties.js";
import { type Tile, tileLabel } from "./tilesets.js";

export const TERRAIN_UNDER_WALL =
  "a collision layer blocks everyone, whatever its terrain; for a wall that some may pass, use another layer and a speed of 0";

const NO_TERRAIN = 0;

interface DeclaredKind extends TerrainKind {
  readonly number: number;
  /** Its speed and where that was first given, in words. */
  readonly source: string;
  readonly at: string | undefined;
}

/** Empty when the properties name no terrain. */
export function terrainName(properties: PropertySet): string {
  return propertyText(properties.get("terrain"));
}

/** Collects a map's kinds of terrain and their cells. Whatever is painted later lies on top. */
export class TerrainPainter {
  readonly #file: string;
  readonly #extent: Extent;
  readonly #warn: Warn;
  readonly #kinds = new Map<string, DeclaredKind>();
  #cells: Uint8Array | undefined;

  constructor(file: string, extent: Extent, warn: Warn) {
    this.#file = file;
    this.#extent = extent;
    this.#warn = warn;
  }

  numberOfTile(tile: Tile): number {
    if (!tile.properties.has("terrain") && !tile.properties.has("conceals")) return NO_TERRAIN;
    return this.numberOf(tile.properties, { file: this.#file, at: tileLabel(tile) }, tile.flag);
  }

  /** The number of the terrain that the properties name, or 0. A tile's wall flag makes its speed 0. */
  numberOf(properties: PropertySet, place: Place, flag?: string): number {
    const name = terrainName(properties);
    if (!name && isTrue(properties.get("conceals")))
      this.#warn(place.at, '"conceals" does nothing without a "terrain" beside it, such as terrain = bush');
    if (!name) return NO_TERRAIN;
    const conceals = parseConceals(properties, place);
    const written = propertyText(properties.get("speed"));
    const stated = written ? parseSpeed(name, written, place) : 1;
    const speed = flag ? 0 : stated;
    const how = flag ? ` (by its property "${flag}")` : written ? "" : " (by default)";

    const known = this.#kinds.get(name);
    if (!known)
      return this.#declare(
        {
          name,
          speed,
          conceals,
          number: this.#kinds.size + 1,
          source: `${speed}${how} on ${place.at}`,
          at: place.at,
        },
        place,
      );
    if (known.conceals !== conceals)
      throw new MapError(
        place,
        `terrain ${quote(name)} ${conceals ? "conceals here, but not" : "does not conceal here, but does"} on ${known.at}`,
      );
    if (known.speed === speed) return known.number;
    throw new MapError(
      place,
      `terrain ${quote(name)} has two speeds: ${speed}${how} here, and ${known.source}`,
    );
  }

  paint(y: number, firstX: number, lastX: number, number: number): void {
    const { origin, width, height } = this.#extent;
    this.#cells ??= new Uint8Array(width * height);
    const rowStart = (y - origin.y) * width - origin.x;
    for (let x = firstX; x <= lastX; x++) this.#cells[rowStart + x] = number;
  }

  /** The fields to add to the map: none if no cell has terrain. */
  finish(): { terrain?: Terrain } {
    const { origin, width, height } = this.#extent;
    return this.#cells
      ? { terrain: new Terrain(width, height, [...this.#kinds.values()], this.#cells, origin) }
      : {};
  }

  #declare(kind: DeclaredKind, place: Place): number {
    const { name, number } = kind;
    if (number > MAX_TERRAIN_KINDS) {
      throw new MapError(
        place,
        `terrain ${quote(name)} is one more than the limit of ${MAX_TERRAIN_KINDS} kinds`,
      );
    }
    const alike = [...this.#kinds.keys()].find((other) => foldName(other) === foldName(name));
    if (alike)
      this.#warn(
        place.at,
        `${quote(name)} and ${quote(alike)} count as two terrains; spell them alike to make them one`,
      );
    this.#kinds.set(name, kind);
    return number;
  }
}

function parseConceals(properties: PropertySet, place: Place): boolean {
  const written = propertyText(properties.get("conceals"));
  if (written === "" || isTrue(written) || isFalse(written)) return isTrue(written);
  throw new MapError(place, `the property "conceals" is ${quote(written)}, neither true nor false`);
}

function parseSpeed(name: string, written: string, place: Place): number {
  // Adding 0 turns -0 into 0.
  const speed = Number(written) + 0;
  try {
    checkTerrainSpeed(name, Number.isNaN(speed) ? written : speed);
  } catch (error) {
    throw new MapError(place, (error as RangeError).message);
  }
  return speed;
}
