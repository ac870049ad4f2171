import type { Cell } from "../../../shared/math/geometry.js";
import type { MapTile, PortalTarget } from "../options.js";
import { middleCellOf } from "../scale.js";
import { cellText, quote } from "../wording.js";
import type { RuledLayer } from "./layer-rules.js";
import { extendRuns, type TileRun } from "./portals.js";
import type { Stamp } from "./raster.js";
import type { Reading } from "./reading.js";
import { sidesOfTile, type TileSides } from "./sides.js";
import { TERRAIN_UNDER_WALL } from "./terrain.js";
import { decodeTiles, withoutFlags } from "./tile-data.js";
import type { Tile } from "./tilesets.js";
import type { Sample } from "./unread-walls.js";
import type { WallRule } from "./walls.js";

/** What a tile does wherever it is placed on one layer. */
interface TileEffect {
  /** The rules under which it blocks: the cells of its shapes if it has any, or else its own. */
  readonly rules: readonly WallRule[];
  readonly stamp?: Stamp;
  /** The number of its terrain, or 0. */
  readonly terrain: number;
  /** The number of its properties, or 0. */
  readonly properties: number;
  readonly target?: PortalTarget;
  /** Where to note it, if it only looks like a wall. */
  readonly sample?: Sample;
  /** It has a false flag, which some engines take to open the walls under it. */
  readonly saysOpen?: boolean;
  readonly forGame?: MapTile;
  readonly sides?: TileSides;
}

/** Garbage data can hold millions of distinct ids. */
const MAX_REMEMBERED_TILES = 2 ** 16;

export function readTileLayer(reading: Reading, layer: RuledLayer, rule?: WallRule): void {
  const { walls, terrain, tileProperties, rasterizer, portals, anyTiles, gameWalls } = reading;
  const { cellsPerTile } = reading.options;
  const effects = new TileEffects(reading, layer, rule);
  const addSpawn = reading.starts.ofTileLayer(layer);
  const ground = layer.collision || layer.source.visible === false ? undefined : reading.ground;
  let firstBridge: Cell | undefined;
  const exits: TileRun[] = [];

  const apply = (effect: TileEffect, x: number, y: number): void => {
    const { rules, stamp } = effect;
    const left = x * cellsPerTile;
    const top = y * cellsPerTile;
    for (let index = 0; index < rules.length; index++) {
      if (stamp) rasterizer.stamp(layer.place, stamp, left, top, walls.painter(rules[index]));
      else walls.blockSquare(left, top, cellsPerTile, rules[index]);
    }
    if (effect.terrain) {
      for (let row = top; row < top + cellsPerTile; row++)
        terrain.paint(row, left, left + cellsPerTile - 1, effect.terrain);
    }
    if (effect.properties) tileProperties.paint(x, y, effect.properties);
    if (effect.sides) reading.sides.paint(x, y, effect.sides);
    if (effect.target) extendRuns(layer.place, exits, { x, y }, effect.target);
    effect.sample?.add(left, top);
    if (effect.saysOpen && walls.has(left, top, walls.byTileFlag)) firstBridge ??= { x: left, y: top };
    if (effect.forGame) gameWalls?.add(x, y, effect.forGame);
    ground?.draw(x, y, rules.length === 0);
    anyTiles?.draw(x, y, true);
    addSpawn?.(middleCellOf({ x, y }, cellsPerTile));
  };

  // Neighbours are often the same tile, which saves most look-ups.
  let previousGid = 0;
  let effect: TileEffect | undefined;
  for (const chunk of layer.chunks) {
    const gids = decodeTiles(chunk.place, layer.source, chunk, true);
    for (let y = chunk.y, index = 0; y < chunk.y + chunk.height; y++) {
      for (let x = chunk.x; x < chunk.x + chunk.width; x++) {
        const gid = gids[index++];
        if (withoutFlags(gid) === 0) continue;
        if (gid !== previousGid || !effect) {
          previousGid = gid;
          effect = effects.of(gid);
        }
        apply(effect, x, y);
      }
    }
  }
  if (firstBridge && !gameWalls) {
    reading.warn(
      layer.place.at,
      `a tile with a false flag lies over a wall at ${cellText(firstBridge)}, which stays one; if the top tile should decide, say so with wallFrom`,
    );
  }
  if (exits.length > 0) portals.addTiles(layer.place, exits);
  else if (effect && !addSpawn) portals.warnIfExits(layer);
}

class TileEffects {
  readonly #reading: Reading;
  readonly #layer: RuledLayer;
  /** That of a tile which adds nothing to what its layer does. */
  readonly #ofLayer: TileEffect;
  readonly #byGid = new Map<number, TileEffect>();

  constructor(reading: Reading, layer: RuledLayer, rule?: WallRule) {
    this.#reading = reading;
    this.#layer = layer;
    const isUpper = reading.floors.isUpper(layer);
    const terrain = isUpper ? 0 : reading.terrain.numberOf(layer.properties, layer.place);
    if (rule && terrain) reading.warn(layer.place.at, TERRAIN_UNDER_WALL);
    this.#ofLayer = {
      rules: rule ? [rule] : [],
      stamp: undefined,
      terrain,
      properties: 0,
      target: reading.portals.targetOf(layer.properties),
      sample: rule || isUpper ? undefined : reading.unreadWalls.ofLayer(layer),
      forGame: reading.gameWalls?.tileOn(layer),
    };
  }

  of(gid: number): TileEffect {
    let effect = this.#byGid.get(gid);
    if (effect) return effect;
    const tile = this.#reading.tilesets.tile(gid);
    if (!tile)
      this.#reading.warn(undefined, "some tiles belong to no tileset, so they may be walls that were missed");
    effect = tile ? this.#ofTile(tile, gid) : this.#ofLayer;
    this.#warnIfOffset(effect);
    if (tile?.details || this.#byGid.size < MAX_REMEMBERED_TILES) this.#byGid.set(gid, effect);
    return effect;
  }

  #ofTile(tile: Tile, gid: number): TileEffect {
    const { walls, tileShapes, rasterizer, portals, tileProperties, unreadWalls } = this.#reading;
    const ofLayer = this.#ofLayer;
    const layer = this.#layer;
    const { floors, flags, gameWalls } = this.#reading;
    const shapes = tileShapes.onLayer(tile, gid, layer.offsetPx);
    const always = {
      properties: tileProperties.numberOf(tile.properties),
      target: portals.targetOf(tile.properties) ?? ofLayer.target,
      forGame: gameWalls?.tileOn(layer, tile.class, tile.properties.record),
    };
    const isLifted =
      tile.flag || shapes.length > 0 ? layer.isOpen || floors.skipsWallOn(layer) : floors.isUpper(layer);
    if (isLifted) return { ...ofLayer, ...always };
    const terrain = this.#reading.terrain.numberOfTile(tile);
    const rules = [...ofLayer.rules];
    // The flag of a tile with terrain makes that terrain's speed 0, which a boat or a key can lift.
    if (tile.flag && !terrain) rules.push(walls.byTileFlag);
    if (shapes.length > 0) rules.push(walls.byTileShape);
    else if (rules.length > 0) this.#warnIfWide(tile);
    for (const shape of shapes) walls.noteShape(shape);
    const ownSample = rules.length > 0 || terrain ? undefined : unreadWalls.ofTile(tile);
    return {
      rules,
      stamp: shapes.length > 0 ? rasterizer.stampOf(this.#layer.place, shapes) : undefined,
      terrain: terrain || ofLayer.terrain,
      ...always,
      sides: layer.isOpen ? undefined : sidesOfTile(tile),
      saysOpen: rules.length === 0 && flags.areFalseIn(tile.properties),
      sample: shapes.length > 0 ? undefined : (ownSample ?? ofLayer.sample),
    };
  }

  /** A tall tile is taken to stand on its cell. A wide one cannot. */
  #warnIfWide(tile: Tile): void {
    const { tileShapes, projection, warn } = this.#reading;
    if (tileShapes.sizeOnLayer(tile).width < 2 * projection.tiles.tileWidthPx) return;
    warn(
      this.#layer.place.at,
      `tiles of tileset ${quote(tile.tileset.name)} are wider than the map's, but block only where they are placed; draw collision shapes on them`,
    );
  }

  #warnIfOffset({ rules, stamp, terrain }: TileEffect): void {
    const { tileWidthPx, tileHeightPx } = this.#reading.projection.tiles;
    const { x, y } = this.#layer.offsetPx;
    const blocks = rules.length > 0 && !stamp;
    if ((!blocks && !terrain) || (Math.abs(x) < tileWidthPx / 2 && Math.abs(y) < tileHeightPx / 2)) return;
    this.#reading.warn(
      this.#layer.place.at,
      `it is drawn offset by (${x}, ${y}) px, but its tiles ${blocks ? "block" : "give terrain to"} their own cells`,
    );
  }
}
