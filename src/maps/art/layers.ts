import type { ArtLayer } from "../../../shared/art/manifest.js";
import { isTrue } from "../tiled/flags.js";
import type { Layer } from "../tiled/layers.js";
import type { Project } from "../tiled/project.js";
import type { TiledLayer } from "../tiled/schema.js";
import { quote, wordsOf } from "../wording.js";
import { multiplyColors, parseColor } from "./colors.js";

const ROOF_WORDS = [
  "above",
  "over",
  "overhead",
  "roof",
  "roofs",
  "foreground",
  "canopy",
  "treetop",
  "treetops",
];

export type Look = Pick<ArtLayer, "above" | "flat" | "opacity" | "tint" | "offsetPx">;

/** The layers and groups that the editor shows, lowest first, each with what it inherits. */
export function visibleLayers(layers: readonly Layer[], project: Project): Map<Layer, Look> {
  const looks = new Map<Layer, Look>();
  for (const layer of layers) {
    const { source, group, offsetPx } = layer;
    const inherited: Omit<Look, "offsetPx"> | undefined = group
      ? looks.get(group)
      : { above: false, opacity: 1 };
    if (!inherited) continue;
    const properties = project.complete(source.class, source.properties, "layer");
    const look: Look = {
      above: roofRuleOf(source, project)?.above ?? inherited.above,
      flat: properties.has("flat") ? isTrue(properties.get("flat")) : inherited.flat,
      opacity: inherited.opacity * opacityOf(source),
      tint: multiplyColors(inherited.tint, parseColor(source.tintcolor)),
      offsetPx,
    };
    if (look.opacity > 0 && look.tint?.[3] !== 0) looks.set(layer, look);
  }
  return looks;
}

/** 0 for what is hidden. */
export function opacityOf({ visible = true, opacity = 1 }: Pick<TiledLayer, "visible" | "opacity">): number {
  return visible ? Math.min(1, Math.max(0, opacity)) : 0;
}

/** What a layer itself says about being drawn over the players. If nothing, its group decides. */
export function roofRuleOf(
  layer: TiledLayer,
  project: Project,
): { above: boolean; reason: string } | undefined {
  const properties = project.complete(layer.class, layer.properties, "layer");
  if (properties.has("above"))
    return { above: isTrue(properties.get("above")), reason: 'its property "above"' };
  const word = wordsOf(layer.name)
    .split(" ")
    .find((word) => ROOF_WORDS.includes(word));
  return word ? { above: true, reason: `the word ${quote(word)} in its name` } : undefined;
}
