import type { Rgba } from "../../../shared/art/manifest.js";

/** Tiled writes `#RRGGBB` or `#AARRGGBB`, and in places no `#`. */
export function parseColor(text: string | undefined): Rgba | undefined {
  const [, alpha = "ff", ...channels] =
    /^#?([\da-f]{2})?([\da-f]{2})([\da-f]{2})([\da-f]{2})$/i.exec(text?.trim() ?? "") ?? [];
  if (channels.length === 0) return undefined;
  const [red, green, blue] = channels.map((hex) => Number.parseInt(hex, 16));
  return [red, green, blue, Number.parseInt(alpha, 16)];
}

export function multiplyColors(a: Rgba | undefined, b: Rgba | undefined): Rgba | undefined {
  if (!a || !b) return a ?? b;
  const channel = (index: number): number => Math.round((a[index] * b[index]) / 255);
  return [channel(0), channel(1), channel(2), channel(3)];
}
