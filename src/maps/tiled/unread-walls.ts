import type { Grid } from "../../../shared/map/grid.js";
import type { Cell } from "../../../shared/math/geometry.js";
import { foldName, quote, wordsOf } from "../wording.js";
import type { Context } from "./context.js";
import { isFalse, isTrue } from "./flags.js";
import { deniesCollision, type RuledLayer } from "./layer-rules.js";
import type { PlacedObject } from "./objects.js";
import { type PropertySet, propertyText } from "./properties.js";
import { isSideProperty } from "./sides.js";
import type { Tile } from "./tilesets.js";

const WALL_WORDS =
  /colli[ds]|\b(solids?|walls?|blocked|blocking|blockers?|obstacles?|obstructions?|barriers?|impass[ai]ble|unwalkable|(no|non|not) ?walk(able)?)\b/;
const OPEN_WORDS = /^(is |can )?(walk|walkable|pass|passable|traversable)$/;
const ONE_WAY_WORDS = /^(enter|exit)( from)?$|^one ?way$|colli\w+ (up|down|left|right|top|bottom)\b/;
/** Parts of a picture, such as the tops of walls, that are drawn over or under the players. */
const PICTURE_WORDS = /\b(above|over|overhead|top|tops|upper|shadows?|deco\w*|background|foreground)\b/;
const MAX_SAMPLED_CELLS = 256;

/** An even sample of the cells on which something that looks like a wall is placed. */
export class Sample {
  cells: Cell[] = [];
  #stride = 1;
  #skipping = 0;

  add(x: number, y: number): void {
    if (this.#skipping-- > 0) return;
    if (this.cells.push({ x, y }) > MAX_SAMPLED_CELLS) {
      this.cells = this.cells.filter((_, index) => index % 2 === 0);
      this.#stride *= 2;
    }
    this.#skipping = this.#stride - 1;
  }
}

/** Finds what looks like a wall but is none by the rules. It says so unless other rules block those cells anyway. */
export class UnreadWalls {
  readonly #context: Context;
  readonly #samplesByWarning = new Map<string, Sample>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** For a layer that is not a collision layer. A false flag says that this is meant. */
  ofLayer(layer: RuledLayer): Sample | undefined {
    const { source, place, properties, group } = layer;
    if (this.#context.flags.areIn(properties)) return undefined;
    if (looksLikeWall(source.name) || looksLikeWall(source.class ?? "") || wallProperty(properties)) {
      return this.#sample(
        `${place.at}: it looks like a collision layer, but blocks nothing; give --collision-layer ${quote(source.name)}`,
      );
    }
    return group && this.ofLayer(group);
  }

  /** For a tile that does not block. */
  ofTile({ properties, class: className, tileset }: Tile): Sample | undefined {
    if (this.#context.flags.areIn(properties)) return undefined;
    const oneWay = properties.list.find(
      ({ name, value }) => !isFalse(value) && !isSideProperty(name) && ONE_WAY_WORDS.test(wordsOf(name)),
    );
    if (oneWay) {
      return this.#sample(
        `tiles with the property ${quote(oneWay.name)} look closed on some sides, but are open on all; list the open ones in "enter_from" and "exit_from"`,
      );
    }
    const name = wallProperty(properties);
    if (name) {
      return this.#sample(
        `tiles with the property ${quote(name)} look like walls, but block nothing; give --collision-property ${quote(name)}`,
      );
    }
    const closed = closedProperty(properties);
    const which = closed
      ? `tiles whose property ${quote(closed)} is false`
      : looksLikeWall(className)
        ? `tiles of class ${quote(className)}`
        : /^colli[ds]/.test(foldName(tileset.name)) && `the tiles of tileset ${quote(tileset.name)}`;
    if (!which) return undefined;
    return this.#sample(`${which} look like walls, but block nothing; set "collides" on them`);
  }

  /** For an object that does not block. */
  ofObject({ properties, class: className, name }: PlacedObject, layer: RuledLayer): Sample | undefined {
    if (this.#context.flags.areIn(properties)) return undefined;
    if (!looksLikeWall(className || name) && !wallProperty(properties) && !closedProperty(properties))
      return undefined;
    return this.#sample(
      `${layer.place.at}: some of its objects look like walls, but block nothing; move them to a collision layer, or give --collision-layer ${quote(layer.source.name)}`,
    );
  }

  warnings(gridOnFoot: () => Grid): string[] {
    if (this.#samplesByWarning.size === 0) return [];
    const grid = gridOnFoot();
    const isFree = ({ x, y }: Cell): boolean => !grid.blocked(x, y);
    return [...this.#samplesByWarning]
      .filter(([, { cells }]) => cells.filter(isFree).length * 2 > cells.length)
      .map(([warning]) => warning);
  }

  #sample(warning: string): Sample {
    const sample = this.#samplesByWarning.get(warning) ?? new Sample();
    this.#samplesByWarning.set(warning, sample);
    return sample;
  }
}

function looksLikeWall(name: string): boolean {
  const words = wordsOf(name);
  return WALL_WORDS.test(words) && !PICTURE_WORDS.test(words) && !deniesCollision(name);
}

function wallProperty({ list }: PropertySet): string | undefined {
  return list.find(
    ({ name, value }) =>
      (isTrue(value) || propertyText(value) === "") && looksLikeWall(name) && !isSideProperty(name),
  )?.name;
}

function closedProperty({ list }: PropertySet): string | undefined {
  return list.find(({ name, value }) => isFalse(value) && OPEN_WORDS.test(wordsOf(name)))?.name;
}
