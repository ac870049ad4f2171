import { roofRuleOf, visibleLayers } from "../maps/art/layers.js";
import type { LoadedMap } from "../maps/load.js";
import { MapError } from "../maps/map-error.js";
import { LinkedFiles } from "../maps/tiled/document.js";
import { listLayers } from "../maps/tiled/layers.js";
import { Project } from "../maps/tiled/project.js";
import { quote } from "../maps/wording.js";

export interface DrawnLayers {
  /** By quoted name, the reason why each is drawn over the players. */
  readonly above: ReadonlyMap<string, string>;
  readonly others: readonly string[];
}

/** The visible layers of a map or a world's parts, each name once. Undefined if its format has no picture. */
export function drawnLayersOf({ pictures }: LoadedMap): DrawnLayers | undefined {
  if (!pictures) return undefined;
  const above = new Map<string, string>();
  const others = new Set<string>();
  const linked = new LinkedFiles();
  try {
    for (const { file, document } of pictures()) {
      const project = new Project(file, linked);
      for (const [{ source, group }, look] of visibleLayers(listLayers(file, document), project)) {
        const rule = roofRuleOf(source, project);
        const isMarkers = source.type === "objectgroup" && !source.objects.some((o) => o.gid || o.template);
        if (!source.name || isMarkers) continue;
        if (!look.above) others.add(source.name);
        else above.set(quote(source.name), rule?.reason ?? `it is in ${quote(group?.source.name ?? "")}`);
      }
    }
  } catch (error) {
    // A picture that cannot be read leaves the map playable.
    if (error instanceof MapError) return undefined;
    throw error;
  }
  return { above, others: [...others] };
}

export function howToChangeLayers({ format }: LoadedMap): string {
  return /ldtk/i.test(format)
    ? 'To change that, put a word such as "above" or "roof" in a layer\'s name, or take it out.'
    : 'To change that, give a layer the bool property "above", true or false.';
}
