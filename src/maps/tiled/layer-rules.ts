import type { Place } from "../map-error.js";
import { foldName, quote, wordsOf } from "../wording.js";
import type { Context } from "./context.js";
import type { Layer } from "./layers.js";
import type { PropertySet } from "./properties.js";
import type { TiledLayer } from "./schema.js";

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
  const name = foldName(layer.name);
  if (options.collisionLayers.some((named) => foldName(named) === name))
    return "named with --collision-layer";
  if (saysCollision(layer.name)) return 'its name contains "collision"';
  if (saysCollision(layer.class ?? "")) return 'its class contains "collision"';
  if (layer.type === "objectgroup" && (name === "wall" || name === "walls"))
    return "an object layer of that name";
  const flag = flags.trueIn(properties, place.at);
  return flag && `its property ${quote(flag)}`;
}

function saysCollision(name: string): boolean {
  return foldName(name).includes("collision") && !deniesCollision(name);
}

/** As `no-collision` and `NonColliding` do. */
export function deniesCollision(name: string): boolean {
  return /\b(no|non|not|without) ?colli/.test(wordsOf(name));
}
