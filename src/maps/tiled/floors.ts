import type { Warn } from "../warnings.js";
import type { RuledLayer } from "./layer-rules.js";
import { propertyText } from "./properties.js";

/** Numbers that engines give the layers of a map with bridges or upper storeys. */
const FLOOR_PROPERTIES = ["z", "layer_index"];
/** grid-engine's. Each floor ends with the layer that has it. */
const FLOOR_END = "ge_charlayer";

/** Movement has one floor, so what lies on higher ones must not block it. */
export class Floors {
  /** The lowest floor above the one that is walked on which something would have blocked. */
  lowestSkipped: number | undefined;
  readonly #upper = new Map<RuledLayer, { readonly floor: number; readonly property: string }>();
  readonly #warn: Warn;

  constructor(layers: readonly RuledLayer[], walked: number, warn: Warn) {
    this.#warn = warn;
    const endCount = layers.filter(({ properties }) => properties.has(FLOOR_END)).length;
    let ends = 0;
    for (const layer of layers) {
      const property = FLOOR_PROPERTIES.find((name) => layer.properties.has(name));
      const own = property
        ? { floor: Number(propertyText(layer.properties.get(property))), property }
        : ((layer.group && this.#upper.get(layer.group)) ?? { floor: ends, property: "ge_charLayer" });
      if (own.floor > walked) this.#upper.set(layer, own);
      if (layer.properties.has(FLOOR_END) && ends < endCount - 1) ends++;
    }
  }

  isUpper(layer: RuledLayer): boolean {
    return this.#upper.has(layer);
  }

  /** Whether a wall on this layer is left out, which it then says. */
  skipsWallOn(layer: RuledLayer): boolean {
    const upper = this.#upper.get(layer);
    if (!upper) return false;
    this.lowestSkipped = Math.min(upper.floor, this.lowestSkipped ?? upper.floor);
    this.#warn(
      layer.place.at,
      `by "${upper.property}" it is on an upper floor, and only the lowest is walked, so its walls block nothing; if they should, rename that property, or decide with wallFrom`,
    );
    return true;
  }
}
