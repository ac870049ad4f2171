import type { Place } from "../map-error.js";
import type { ReadOptions } from "../options.js";
import { foldName, quote, wordsOf } from "../wording.js";
import type { Context } from "./context.js";
import type { Layer } from "./layers.js";
import type { PropertySet } from "./properties.js";
import type { TiledLayer } from "./schema.js";

/** The class of the layers that are made from LDtk's IntGrid layers and values. */
export const INT_GRID = "IntGrid";

/** A layer with what the rules make of it. */
export interface RuledLayer extends Layer {
  readonly group?: RuledLayer;
  /** With the defaults of its class. */
  readonly properties: PropertySet;
  /** Why it is a collision layer, if it is one. */
  readonly collision?: string;
  /** It or its group has a false flag, and is no collision layer. What is on it then blocks by no flag or shape of a tile. */
  readonly isOpen: boolean;
}

/** Each group comes before its layers. */
export function withRules(context: Context, layers: readonly Layer[]): RuledLayer[] {
  const ruled = new Map<Layer, RuledLayer>();
  for (const layer of layers) {
    const { source, place } = layer;
    const group = layer.group && ruled.get(layer.group);
    const properties = context.project.complete(source.class, source.properties, "layer");
    const collision =
      collisionReason(context, source, properties, place) ?? (group?.collision && `in ${group.place.at}`);
    const isOpen = !collision && (context.flags.areFalseIn(properties) || group?.isOpen === true);
    ruled.set(layer, { ...layer, group, properties, collision, isOpen });
  }
  return [...ruled.values()];
}

function collisionReason(
  { options, flags }: Context,
  layer: TiledLayer,
  properties: PropertySet,
  place: Place,
): string | undefined {
  const byName = namesCollision(
    options,
    layer.name,
    layer.type === "objectgroup" || layer.class === INT_GRID,
  );
  if (byName) return byName;
  if (saysCollision(layer.class ?? "")) return 'its class contains "collision"';
  const flag = flags.trueIn(properties, place.at);
  return flag && `its property ${quote(flag)}`;
}

/** Why a name makes a collision layer, if it does. Tiles on a layer called `walls` may be only their picture. */
export function namesCollision(options: ReadOptions, name: string, hasNoTiles: boolean): string | undefined {
  if (options.collisionLayers.some((named) => foldName(named) === foldName(name)))
    return "named with --collision-layer";
  if (saysCollision(name)) return 'its name contains "collision"';
  return hasNoTiles && /^walls?$/.test(foldName(name)) ? "by that name" : undefined;
}

function saysCollision(name: string): boolean {
  return foldName(name).includes("collision") && !deniesCollision(name);
}

/** As `no-collision` and `NonColliding` do. */
export function deniesCollision(name: string): boolean {
  return /\b(no|non|not|without) ?colli/.test(wordsOf(name));
}
