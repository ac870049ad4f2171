import type { Portal } from "../../../shared/map/game-map.js";
import { mapNameOf } from "../map-files.js";
import type { Warn } from "../warnings.js";
import { foldName, quote } from "../wording.js";
import type { PlacedObject } from "./objects.js";
import { propertyText } from "./properties.js";

export function isPortal(object: PlacedObject): boolean {
  return ["portal", "warp"].includes(foldName(object.class));
}

/** Where a portal leads. One that does not say clearly gets a warning and no destination. */
export function destinationOf(
  object: PlacedObject,
  warn: Warn,
): Pick<Portal, "map" | "spawn" | "cell"> | undefined {
  const read = (name: string): string =>
    propertyText(object.properties.get(name)) || propertyText(object.properties.get(`dest_${name}`));
  const ignore = (cause: string): undefined =>
    void warn(object.place.at, `${cause}, so the portal is ignored`);

  // A property of type "file" holds a path.
  const map = mapNameOf(read("map").replaceAll("\\", "/"));
  const [spawn, x, y] = [read("spawn"), read("x"), read("y")];
  if (!map) return ignore('it has no "map" property');
  if (spawn) {
    if (x || y) warn(object.place.at, "the portal names both a spawn and a cell; the spawn is used");
    return { map, spawn };
  }
  if (!x && !y) return { map };
  const cell = { x: Number(x), y: Number(y) };
  if (x && y && Number.isInteger(cell.x) && Number.isInteger(cell.y)) return { map, cell };
  return ignore(`x and y must both be whole cells, but are ${quote(x)} and ${quote(y)}`);
}
