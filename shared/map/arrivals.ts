import { type Cell, cellOf } from "../math/geometry.js";
import type { GameMap, Spawn } from "./game-map.js";
import { type MapPart, partAt } from "./parts.js";

type Places = Pick<GameMap, "spawns" | "objects" | "parts">;

/** The cells that a name stands for on a map or one of its parts: its spawns of that name, or else its objects. */
export function cellsNamed(map: Places, name: string, part?: MapPart): Cell[] {
  const wanted = name.toLowerCase();
  const spawns = spawnsOf(map, part).filter((spawn) => spawn.name.toLowerCase() === wanted);
  if (spawns.length > 0 || !name) return spawns;
  return (map.objects ?? [])
    .filter((object) => object.name?.trim().toLowerCase() === wanted)
    .map(({ x, y, width, height, part }) => ({ ...cellOf({ x: x + width / 2, y: y + height / 2 }), part }))
    .filter((cell) => isOn(map, part, cell));
}

/** All of a map's spawns, or those of one part. */
export function spawnsOf(map: Places, part?: MapPart): Spawn[] {
  return map.spawns.filter((spawn) => isOn(map, part, spawn));
}

function isOn({ parts }: Places, part: MapPart | undefined, place: Cell & { part?: string }): boolean {
  return !part || (place.part ?? partAt(parts, place)?.name) === part.name;
}
