import type { ArtLayer } from "../../../shared/art/manifest.js";
import { isTrue } from "../tiled/flags.js";
import type { Layer } from "../tiled/layers.js";
import type { Project } from "../tiled/project.js";
import type { PropertySet } from "../tiled/properties.js";
import type { TiledLayer } from "../tiled/schema.js";
import { multiplyColors, parseColor } from "./colors.js";

const ROOF_WORDS = ["above", "over", "overhead", "roof", "roofs", "foreground"];

export type Look = Pick<ArtLayer, "above" | "opacity" | "tint" | "offsetPx">;

/** The layers and groups that the editor shows, lowest first, each with what it inherits. */
export function visibleLayers(layers: readonly Layer[], project: Project): Map<Layer, Look> {
  const looks = new Map<Layer, Look>();
  for (const layer of layers) {
    const { source, group, offsetPx } = layer;
    const inherited: Omit<Look, "offsetPx"> | undefined = group
      ? looks.get(group)
      : { above: false, opacity: 1 };
    if (!inherited) continue;
    const look: Look = {
      above:
        isAbove(source.name, project.complete(source.class, source.properties, "layer")) ?? inherited.above,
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

function isAbove(name: string, properties: PropertySet): boolean | undefined {
  if (properties.has("above")) return isTrue(properties.get("above"));
  const words = name.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})/gu) ?? [];
  return words.some((word) => ROOF_WORDS.includes(word.toLowerCase())) || undefined;
}
