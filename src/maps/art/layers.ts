import type { ArtLayer } from "../../../shared/art/manifest.js";
import { propertyText } from "../tiled/properties.js";
import type { TiledLayer } from "../tiled/schema.js";
import { multiplyColors, parseColor } from "./colors.js";

const ROOF_WORDS = ["above", "over", "overhead", "roof", "roofs", "foreground"];

export type Look = Pick<ArtLayer, "above" | "opacity" | "tint" | "offsetPx">;

const PLAIN: Look = { above: false, opacity: 1, offsetPx: { x: 0, y: 0 } };

/** The layers and groups that the editor shows, lowest first, each with what it inherits. */
export function visibleLayers(
  sources: readonly TiledLayer[],
  group = PLAIN,
): { source: TiledLayer; look: Look }[] {
  return sources.flatMap((source) => {
    const look: Look = {
      above: isAbove(source) ?? group.above,
      opacity: group.opacity * opacityOf(source),
      tint: multiplyColors(group.tint, parseColor(source.tintcolor)),
      offsetPx: { x: group.offsetPx.x + source.offsetx, y: group.offsetPx.y + source.offsety },
    };
    if (look.opacity === 0 || look.tint?.[3] === 0) return [];
    return [{ source, look }, ...visibleLayers(source.layers ?? [], look)];
  });
}

/** 0 for what is hidden. */
export function opacityOf({ visible = true, opacity = 1 }: Pick<TiledLayer, "visible" | "opacity">): number {
  return visible ? Math.min(1, Math.max(0, opacity)) : 0;
}

function isAbove({ name, properties }: TiledLayer): boolean | undefined {
  if (properties.has("above")) return /^(true|1|yes|on)$/i.test(propertyText(properties.get("above")));
  const words = name.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})/gu) ?? [];
  return words.some((word) => ROOF_WORDS.includes(word.toLowerCase())) || undefined;
}
